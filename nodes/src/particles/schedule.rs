//! Which particle a slot holds now, and how long ago that was born.
//!
//! A stream's slots hold its latest particles. For events, a block of slots holds those of one event: first come the
//! blocks of the timeline's latest events, and then one for each row of the game's log.

use glam::{Vec3, Vec4};
use kiln_graph::value::Buffer;
use kiln_graph::value::field::{Clock, Field, LAP, NumberTable, Op, Pace, Reading, Texture, Uniform};

use super::functions::{EVENTS_UNTIL, NUMBERS_AN_EVENT, RANK};
use super::logs::{Kind, Logs};
use super::system::Milestones;
use crate::events::{Event, Events};

/// Sets the particles of a game's events apart from those of the timeline's with the same numbers.
const GAME_COPY: f32 = 4_000_000.0;

#[derive(Clone, Debug)]
pub enum Schedule {
    Stream(Stream),
    Bursts { cause: Trigger, count: usize, seconds: f32 },
}

#[derive(Clone, Debug)]
pub struct Stream {
    /// Particle n is born at n / this, if at all.
    pub top_rate: f64,
    /// A rate that changes, which leaves some of those out.
    pub rate: Option<Field>,
    pub starts_full: bool,
}

#[derive(Clone, Debug)]
pub enum Trigger {
    Events(EventPlan),
    Milestones(Milestones),
}

#[derive(Clone, Debug)]
pub struct EventPlan {
    pub events: Events,
    /// The seconds after which the timeline's come again. They all lie within those.
    pub period: Option<f64>,
    /// How many of the game's can show at once.
    pub overlap: usize,
}

/// A slot's particle.
pub struct Birth {
    /// 1 unless the slot is empty.
    pub exists: Field,
    pub age: Field,
    /// What `kiln_particle_chances` takes.
    pub number: Field,
    pub cause: Option<Cause>,
}

/// The event that bore a particle.
#[derive(Clone)]
pub struct Cause {
    pub point: Field,
    pub direction: Field,
    pub strength: Field,
    pub radius: Field,
    /// -1 for none.
    pub group: Field,
    /// 1 where the point and the direction are in the world, and not in the layer's own space.
    pub is_of_game: Option<Field>,
}

impl Schedule {
    /// How many slots hold each particle until the age `span`. The count saturates.
    pub fn slot_count(&self, span: f32) -> usize {
        match self {
            Self::Stream(stream) => ((stream.top_rate * f64::from(span) - 1e-4).ceil() as usize).max(1),
            Self::Bursts { cause, count, seconds } => {
                let blocks = match cause {
                    Trigger::Events(plan) => plan.timed_blocks(span + seconds).saturating_add(plan.game_blocks()),
                    Trigger::Milestones(Milestones { system, .. }) => {
                        system.schedule.slot_count(system.longest_life + seconds + span)
                    }
                };
                blocks.max(1).saturating_mul(*count)
            }
        }
    }

    /// The most seconds from a first cause to a birth.
    pub fn lead(&self) -> f32 {
        match self {
            Self::Stream(_) => 0.0,
            Self::Bursts { cause: Trigger::Events(_), seconds, .. } => *seconds,
            Self::Bursts { cause: Trigger::Milestones(parent), seconds, .. } => seconds + parent.system.memory(),
        }
    }

    /// The timeline's events that its particles go back to.
    pub fn timed_events(&self) -> &[Event] {
        match self {
            Self::Stream(_) => &[],
            Self::Bursts { cause: Trigger::Events(plan), .. } => &plan.events.timed,
            Self::Bursts { cause: Trigger::Milestones(parent), .. } => parent.system.schedule.timed_events(),
        }
    }
}

/// The whole periods that have passed, and the share of the next. Kept apart, both stay precise after days.
fn cycles(pace: Pace, period: f64) -> [Field; 2] {
    let clock = Clock::new(pace, LAP / period);
    let whole = Uniform::clock("kiln_cycles", clock.reading(Reading::Laps));
    [whole, Uniform::clock("kiln_cycle_time", clock.reading(Reading::WithinLap)) * LAP.recip() as f32]
}

/// The quotient, rounded down, and the remainder of whole numbers.
pub fn divided(whole: &Field, by: usize) -> [Field; 2] {
    let quotient = ((whole + 0.5) * Field::number((by as f32).recip())).then(Op::Floor);
    let remainder = whole - &quotient * Field::number(by as f32);
    [quotient, remainder]
}

impl Stream {
    /// `is_by_age` puts the oldest in the first slot. Otherwise a particle keeps its slot for life.
    pub fn birth(&self, slot: &Field, slots: usize, is_by_age: bool, copy: &Field, logs: &Logs) -> Birth {
        let [cycle, share] = cycles(Pace::Timeline, slots as f64 / self.top_rate);
        let count = Field::number(slots as f32);
        let head = share * &count;
        let latest = head.then(Op::Floor).with(Op::Minimum, &count - 1.0);
        let (index, is_from_last_cycle) = if is_by_age {
            let unwrapped = &latest + 1.0 + slot;
            let is_from_this_cycle = unwrapped.reaches(&count - 0.5);
            (unwrapped - &count * &is_from_this_cycle, is_from_this_cycle.complement())
        } else {
            (slot.clone(), slot.reaches(latest + 0.5))
        };
        let age = (head - &index + &count * &is_from_last_cycle) * Field::number(self.top_rate.recip() as f32);
        let cycle = cycle - is_from_last_cycle;
        let mut exists = if self.starts_full { 1.0.into() } else { cycle.reaches(-0.5) };
        let number = Field::vector([index, cycle, count, copy.clone()]);
        if let Some(rate) = &self.rate {
            let then = rate.rewritten(|term| logs.earlier(term, &age));
            let share = then * Field::number(self.top_rate.recip() as f32);
            exists = exists * share.reaches(Field::call(&RANK, [number.clone()]) + 5e-4);
        }
        Birth { exists, age, number, cause: None }
    }
}

/// The event that a block holds.
pub struct Block {
    pub exists: Field,
    pub age: Field,
    /// With `copy`, it gives the particles of each event their own random numbers.
    pub serial: Field,
    pub copy: Field,
    pub cause: Cause,
}

impl EventPlan {
    fn game_blocks(&self) -> usize {
        if self.events.name.is_some() { self.overlap } else { 0 }
    }

    /// The most of the timeline's events that lie within a span of seconds.
    fn timed_blocks(&self, span: f32) -> usize {
        let mut times = Vec::from_iter(self.events.timed.iter().map(|event| event.time));
        let count = times.len();
        let mut span = f64::from(span);
        let mut whole_periods = 0;
        if let Some(period) = self.period {
            whole_periods = (span / period) as usize;
            span %= period;
            times.extend(self.events.timed.iter().map(|event| event.time + period));
        }
        let within = |first: usize| times.partition_point(|&time| time < times[first] + span).saturating_sub(first);
        (0..count).map(within).max().unwrap_or(0).saturating_add(whole_periods.saturating_mul(count))
    }

    pub fn block(&self, block: &Field, span: f32, is_tied: bool, copy: &Field, logs: &Logs) -> Block {
        let timed_blocks = self.timed_blocks(span);
        let timed = self.timed_block(block, timed_blocks, copy);
        let Some(name) = self.events.name.clone() else { return timed };
        let kind = if is_tied { Kind::OwnEvents(name) } else { Kind::WorldEvents(name) };
        let row = block - Field::number(timed_blocks as f32);
        let logged = logs.event(kind, self.overlap, &row);
        let facts = logged.member(3);
        // A game's event has a place of its own, so only the first of several copies shows it.
        let exists = logged.member(0).reaches(0.0) * copy.reaches(0.5).complement();
        let is_of_game = if timed_blocks == 0 { 1.0.into() } else { row.reaches(-0.5) };
        let either = |timed: &Field, of_game: Field| match timed_blocks {
            0 => of_game,
            _ => timed.mix(of_game, &is_of_game),
        };
        Block {
            exists: either(&timed.exists, exists),
            age: either(&timed.age, logged.member(0)),
            serial: either(&timed.serial, facts.component(3)),
            copy: either(copy, GAME_COPY.into()),
            cause: Cause {
                point: either(&timed.cause.point, logged.member(1)),
                direction: either(&timed.cause.direction, logged.member(2)),
                strength: either(&timed.cause.strength, facts.component(0)),
                radius: either(&timed.cause.radius, facts.component(1)),
                group: either(&timed.cause.group, facts.component(2)),
                is_of_game: Some(is_of_game.clone()),
            },
        }
    }

    fn timed_block(&self, block: &Field, blocks: usize, copy: &Field) -> Block {
        let Events { timed, pace, plays, .. } = &self.events;
        let table = event_table(timed);
        let count = Field::number(timed.len() as f32);
        let (cycle, seconds) = match self.period {
            Some(period) => {
                let [cycle, share] = cycles(*pace, period);
                (cycle, share * Field::number(period as f32))
            }
            None if *pace == Pace::Timeline => (0.0.into(), Field::time()),
            None => (0.0.into(), Uniform::clock("kiln_event_time", Clock::new(*pace, 1.0))),
        };
        let happened = Field::call(&EVENTS_UNTIL, [table.clone().into(), count.clone(), seconds.clone()]);
        let [cycles_back, row] = divided(&(happened - Field::number(blocks as f32) + block), timed.len().max(1));
        let first = &row * NUMBERS_AN_EVENT as f32;
        let number = |index: usize| table.number(&first + index as f32);
        let triple = |index: usize| Field::vector([0, 1, 2].map(|axis| number(index + axis)));
        let period = Field::number(self.period.unwrap_or(0.0) as f32);
        let age = &seconds - (number(0) + number(1)) - &cycles_back * period;
        let cycle = cycle + cycles_back;
        let mut exists = cycle.reaches(-0.5) * plays * f32::from(!timed.is_empty());
        if *pace == Pace::Cued {
            // A clock that waits stands at 0, where an event at the start would hang in the air.
            exists = exists * (&cycle + seconds).reaches(1e-6);
        }
        let cause = Cause {
            point: triple(2) + triple(5),
            direction: triple(8),
            strength: number(11),
            radius: number(12),
            group: number(13),
            is_of_game: None,
        };
        Block { exists, age, serial: cycle * count + row, copy: copy.clone(), cause }
    }
}

/// A table's numbers keep five digits, so a time and a place are each two that add up to it.
fn event_table(events: &Buffer<Event>) -> Texture {
    let events = events.clone();
    NumberTable::lazy("kiln_events", events.id(), NUMBERS_AN_EVENT * events.len().max(1), move |table| {
        for event in events.iter() {
            let exact = event.point.extend(event.time as f32);
            let coarse = exact.map(NumberTable::rounded);
            let fine: Vec4 = exact - coarse;
            table.extend([coarse.w, fine.w]);
            table.extend([coarse.truncate(), fine.truncate(), event.direction].iter().flat_map(Vec3::to_array));
            table.extend([event.strength, event.radius, event.group.map_or(-1.0, |group| group as f32)]);
        }
    })
}
