//! The particle in a slot: its birth as fields, and what an artist's fields read of it.
//!
//! Its places are in the frame that the copy had at its birth, until [`Particle::placed`] brings them to the present.

use std::f32::consts::TAU;

use glam::Vec3;
use kiln_graph::value::field::{Expr, Field, Input, Op};
use kiln_graph::{Result, fail};

use super::birthplaces::Birthplace;
use super::frame::{Frame, Stage};
use super::functions::CHANCES;
use super::info::Fact;
use super::logs::earlier_clock;
use super::schedule::{Birth, Block, Cause, Schedule, Trigger, divided};
use super::skins::HostPlace;
use super::system::{Milestone, Milestones, System, Volume};
use crate::events::Grouping;

/// Hashed with a particle's number, each gives three random numbers for one purpose.
#[derive(Clone, Copy)]
pub enum Salt {
    /// Two for its direction, and one for its speed.
    Throw,
    /// Its lifetime, whether it is selected, and its row of the birthplaces.
    Fate,
    Volume,
    /// The artist's.
    Random,
    RandomVector,
    /// Its size, its turn and its spin.
    Look,
    Tumble,
    Steering,
    Offspring,
    /// Its place on a model that the effect is attached to.
    Host,
    /// Whether it is drawn from far away.
    Thinning,
}

pub struct Particle<'a> {
    pub system: &'a System,
    pub stage: &'a Stage,
    /// Where the copy stood at its birth. `None` for a particle that is tied to the copy.
    frame: Option<Frame<'a>>,
    parent: Option<Box<Particle<'a>>>,
    number: Field,
    /// The seconds since its birth, within its life or not.
    elapsed: Field,
    pub exists: Field,
    pub lifetime: Field,
    pub start: Field,
    /// On a rig, the way from its birthplace to that place in the saved pose.
    to_saved_pose: Option<Field>,
    pub velocity: Field,
    /// The surface's normal, the way out of the shape, or else the event's direction.
    pub direction: Field,
    health: Field,
    cause: Option<Cause>,
    birthplace: Option<Birthplace>,
}

/// What a field is read for.
#[derive(Clone)]
pub struct Moment {
    pub age: Field,
    pub position: Field,
    pub velocity: Field,
    /// From 0 at the head of a trail to 1 at its tail.
    pub along: Field,
    /// The seconds before now; `None` for now.
    pub delay: Option<Field>,
    /// Whether Game Values are read as they were then, and not as they are.
    pub recalls_game: bool,
}

impl<'a> Particle<'a> {
    /// The particle in `slot`, where each keeps its slot until the age `span`. `is_by_age` puts the oldest first.
    pub fn new(system: &'a System, stage: &'a Stage, slot: &Field, span: f32, is_by_age: bool) -> Result<Self> {
        let mut parent = None;
        let birth = match &system.schedule {
            Schedule::Stream(stream) => {
                stream.birth(slot, system.schedule.slot_count(span), is_by_age, &stage.copy(), &stage.logs)
            }
            Schedule::Bursts { cause, count, seconds } => {
                let [block, index] = divided(slot, *count);
                let span = span + seconds;
                let block = match cause {
                    Trigger::Events(plan) => plan.block(&block, span, system.is_tied, &stage.copy(), &stage.logs),
                    Trigger::Milestones(Milestones { system: theirs, milestone }) => {
                        let source = Self::new(theirs, stage, &block, theirs.longest_life + span, is_by_age)?;
                        parent.insert(Box::new(source)).event(*milestone)?
                    }
                };
                let age = block.age - &index * Field::number(seconds / *count as f32);
                let number = Field::vector([index, block.serial, Field::number(*count as f32), block.copy]);
                Birth { exists: block.exists * age.reaches(0.0), age, number, cause: Some(block.cause) }
            }
        };
        let frame = match &parent {
            Some(parent) => parent.frame.clone(),
            None => (!system.is_tied).then(|| stage.earlier(&birth.age)),
        };
        let zero = Field::from(Vec3::ZERO);
        let mut particle = Self {
            system,
            stage,
            frame,
            parent,
            number: birth.number,
            elapsed: birth.age,
            exists: birth.exists,
            lifetime: Field::number(system.longest_life),
            start: zero.clone(),
            to_saved_pose: None,
            velocity: zero,
            direction: Vec3::Y.into(),
            health: 1.0.into(),
            cause: birth.cause,
            birthplace: None,
        };
        particle.find_origin()?;
        particle.scatter()?;
        particle.throw()?;
        Ok(particle)
    }

    /// Starts it on the mesh, or at its event.
    fn find_origin(&mut self) -> Result<()> {
        if let Some(cause) = &self.cause {
            self.start = cause.point.clone();
            self.direction = cause.direction.clone();
            if let Some(is_of_game) = &cause.is_of_game {
                let space = &self.stage.space;
                let (point, direction) = match &self.frame {
                    Some(frame) => (frame.own_position(&cause.point), frame.own_offset(&cause.direction)),
                    None => (space.own_position(&cause.point), space.own_offset(&cause.direction)),
                };
                self.start = self.start.mix(point, is_of_game);
                self.direction = self.direction.mix(direction.normalized(), is_of_game);
            }
        }
        if let Some(surface) = &self.system.surface {
            let group = self.cause.as_ref().map(|cause| &cause.group);
            let row = self.chances(Salt::Fate).component(2);
            let host = HostPlace::new(&self.chances(Salt::Host), &self.elapsed, &self.stage.space);
            let birthplace = Birthplace::new(surface, &row, group, host)?;
            let saved;
            [self.start, saved, self.direction, self.health] =
                birthplace.vertex(|term| self.stage.logs.earlier(term, &self.elapsed));
            self.to_saved_pose = (saved != self.start).then(|| saved - &self.start);
            self.exists = &self.exists * &birthplace.exists;
            // A part's own events bear particles of it even as they destroy it.
            if surface.grouping != Some(Grouping::Part) {
                self.exists = &self.exists * self.health.reaches(1e-6);
            }
            self.birthplace = Some(birthplace);
        }
        Ok(())
    }

    /// Moves its start by Emit's point, and into Emit's shape.
    fn scatter(&mut self) -> Result<()> {
        let launch = &self.system.launch;
        let chances = self.chances(Salt::Volume);
        let around = |axis: &Field| -> Result<Field> {
            Ok(direction_about(&self.at_birth(axis)?.normalized(), &0.0.into(), &chances.component(0)))
        };
        let offset = match &launch.volume {
            Volume::Point => None,
            Volume::Sphere { radius } => {
                let way = direction_about(&Vec3::Y.into(), &(chances.component(1) * 2.0 - 1.0), &chances.component(0));
                Some(way * (self.at_birth(radius)? * chances.component(2).with(Op::Power, 1.0 / 3.0)))
            }
            Volume::Disc { radius, axis } => {
                Some(around(axis)? * (self.at_birth(radius)? * chances.component(1).then(Op::Root)))
            }
            Volume::Ring { radius, axis } => Some(around(axis)? * self.at_birth(radius)?),
            Volume::Box { size } => Some((&chances - 0.5) * self.at_birth(size)?),
        };
        self.start = &self.start + self.at_birth(&launch.point)?;
        if let Some(offset) = offset {
            self.start = &self.start + &offset;
            if self.birthplace.is_none() {
                self.direction = offset.normalized();
            }
        }
        Ok(())
    }

    /// Decides whether it is born, how long it lives, and how it sets off.
    fn throw(&mut self) -> Result<()> {
        let launch = &self.system.launch;
        let fate = self.chances(Salt::Fate);
        let throw = self.chances(Salt::Throw);
        let varied = |spread: Field, chance: Field| spread * (chance * 2.0 - 1.0) + 1.0;
        let mut lifetime = self.at_birth(&launch.lifetime)?;
        if let Some(spread) = &launch.lifetime_spread {
            lifetime = lifetime * varied(self.at_birth(spread)?, fate.component(0));
        }
        self.lifetime = lifetime.with(Op::Minimum, &self.lifetime);
        if let Some(selection) = &launch.selection {
            self.exists = &self.exists * fate.component(1).reaches(self.at_birth(selection)?).complement();
        }
        let mut velocity = self.at_birth(&launch.velocity)?;
        if let Some(outward) = &launch.outward {
            velocity = velocity + &self.direction * self.at_birth(outward)?;
        }
        if let Some(spread) = &launch.spread {
            let least_cosine = (self.at_birth(spread)? * 1f32.to_radians()).then(Op::Cosine);
            let cosine = Field::from(1.0).mix(least_cosine, throw.component(1));
            velocity =
                direction_about(&velocity.normalized(), &cosine, &throw.component(0)) * velocity.then(Op::Length);
        }
        if let Some(spread) = &launch.speed_spread {
            velocity = velocity * varied(self.at_birth(spread)?, throw.component(2));
        }
        self.velocity = velocity;
        Ok(())
    }

    /// A moment of its life, as the event that other particles are born of.
    fn event(&self, milestone: Milestone) -> Result<Block> {
        let age = match milestone {
            Milestone::Death => self.lifetime.clone(),
            Milestone::Landing => self.flight(&self.lifetime)?.landing,
        };
        let moment = self.moment(&age.with(Op::Minimum, &self.lifetime))?;
        let cause = Cause {
            point: moment.position,
            direction: if milestone == Milestone::Landing { self.up() } else { moment.velocity.normalized() },
            strength: self.fact(Fact::Strength, &self.birth()),
            radius: self.fact(Fact::Radius, &self.birth()),
            group: (-1.0).into(),
            is_of_game: None,
        };
        let serial = (self.chances(Salt::Offspring).component(0) * 16_777_216.0).then(Op::Floor);
        let exists = &self.exists * self.lifetime.reaches(&age);
        Ok(Block { exists, age: &self.elapsed - age, serial, copy: self.number.component(3), cause })
    }

    pub fn chances(&self, salt: Salt) -> Field {
        let key = Field::from((16 * self.system.seed + salt as u32) as f32);
        Field::call(&CHANCES, [self.number.clone(), key])
    }

    /// Within its life, so that a slot which shows nothing still gives finite places.
    pub fn age(&self) -> Field {
        self.elapsed.clamp(0.0, &self.lifetime)
    }

    pub fn is_alive(&self) -> Field {
        &self.exists * self.elapsed.reaches(&self.lifetime).complement()
    }

    pub fn birth(&self) -> Moment {
        Moment {
            age: 0.0.into(),
            position: self.start.clone(),
            velocity: self.velocity.clone(),
            along: 0.0.into(),
            delay: Some(self.elapsed.clone()),
            recalls_game: true,
        }
    }

    /// The seconds since it had an age.
    pub fn delay_since(&self, age: &Field) -> Field {
        &self.elapsed - age
    }

    pub fn at_birth(&self, field: &Field) -> Result<Field> {
        self.bound(field, &self.birth())
    }

    /// An artist's field, as it is for this particle at a moment.
    pub fn bound(&self, field: &Field, moment: &Moment) -> Result<Field> {
        super::info::rewritten(field, |term| self.read(term, moment))
    }

    /// What stands for one of the terms of an artist's field, if anything does.
    pub fn read(&self, term: &Field, moment: &Moment) -> Result<Option<Field>> {
        let earlier = |delay: &Field| match moment.recalls_game {
            true => self.stage.logs.earlier(term, delay),
            false => earlier_clock(term, delay),
        };
        if let Some(earlier) = moment.delay.as_ref().and_then(earlier) {
            return Ok(Some(earlier));
        }
        let Expr::Input(input) = term.expr() else { return Ok(None) };
        Ok(Some(match input {
            Input::Position => self.in_saved_pose(moment),
            Input::Posed => moment.position.clone(),
            Input::PlacedPosition => self.stage.space.placed_position(&self.in_saved_pose(moment)),
            Input::WorldPosition => self.frame.clone().unwrap_or(self.stage.now()).in_world(&moment.position),
            Input::Normal => self.direction.clone(),
            Input::Health => self.health.clone(),
            Input::Provided(name, _) => return Ok(Fact::named(name).map(|fact| self.fact(fact, moment))),
            Input::Attribute(..) | Input::Derived(_) | Input::Least | Input::Greatest => {
                match self.nearest_birthplace() {
                    Some(birthplace) => return birthplace.read(input),
                    None => {
                        fail!("a field reads an attribute or the mesh's size, but Emit has no mesh to read it from")
                    }
                }
            }
            _ => return Ok(None),
        }))
    }

    /// At its birth it reads the patterns of the skin, which lie in the saved pose.
    fn in_saved_pose(&self, moment: &Moment) -> Field {
        match &self.to_saved_pose {
            Some(way) if moment.age.is_zero() => &moment.position + way,
            _ => moment.position.clone(),
        }
    }

    /// Its own, or that of the particle that it was born of.
    fn nearest_birthplace(&self) -> Option<&Birthplace> {
        self.birthplace.as_ref().or_else(|| self.parent.as_ref()?.nearest_birthplace())
    }

    pub fn fact(&self, fact: Fact, moment: &Moment) -> Field {
        let cause = self.cause.as_ref();
        match fact {
            Fact::Age => moment.age.clone(),
            Fact::Life => &moment.age / &self.lifetime,
            Fact::Lifetime => self.lifetime.clone(),
            Fact::Random => self.chances(Salt::Random).component(0),
            Fact::RandomVector => self.chances(Salt::RandomVector) * 2.0 - 1.0,
            Fact::Position => moment.position.clone(),
            Fact::Velocity => moment.velocity.clone(),
            Fact::Birthplace => self.start.clone(),
            Fact::Direction => self.direction.clone(),
            Fact::Color => self.nearest_birthplace().map_or(Vec3::ONE.into(), Birthplace::color),
            Fact::Strength => cause.map_or(1.0.into(), |cause| cause.strength.clone()),
            Fact::Radius => cause.map_or(0.0.into(), |cause| cause.radius.clone()),
            Fact::Along => moment.along.clone(),
        }
    }

    /// The world's up.
    pub fn up(&self) -> Field {
        self.frame.as_ref().map_or(Vec3::Y.into(), Frame::up)
    }

    /// A vector of the world, such as gravity.
    pub fn levelled(&self, vector: Field) -> Field {
        self.frame.as_ref().map_or(vector.clone(), |frame| frame.levelled(&vector))
    }

    /// One of its places, as the copy sees that now.
    pub fn placed(&self, position: &Field) -> Field {
        self.frame.as_ref().map_or(position.clone(), |frame| frame.position_in(&self.stage.now(), position))
    }

    pub fn placed_offset(&self, offset: &Field) -> Field {
        self.frame.as_ref().map_or(offset.clone(), |frame| frame.offset_in(&self.stage.now(), offset))
    }

    /// The inverse of [`Self::placed`].
    pub fn in_own_frame(&self, position: &Field) -> Field {
        self.frame.as_ref().map_or(position.clone(), |frame| self.stage.now().position_in(frame, position))
    }

    /// Call it with all the fields that were made of it, once no more will be.
    pub fn finish(&self, fields: &mut [&mut Field]) -> Result<()> {
        if let Some(birthplace) = &self.birthplace {
            birthplace.finish(fields)?;
        }
        self.parent.as_ref().map_or(Ok(()), |parent| parent.finish(fields))
    }
}

/// The unit direction with this cosine to a unit axis, at a share of the way round it.
fn direction_about(axis: &Field, cosine: &Field, share: &Field) -> Field {
    let [along, across] = axis.perpendiculars();
    let angle = share * TAU;
    let sine = (cosine * cosine).complement().then(Op::Root);
    axis * cosine + (along * angle.then(Op::Cosine) + across * angle.then(Op::Sine)) * sine
}
