use std::sync::Arc;

use glam::DVec3;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Handle, Input, NodeType, Table};
use kiln_graph::text::{counted, grouped};
use kiln_graph::value::field::{Field, NumberTable, Pace, Rate};
use kiln_graph::value::{Summarized, Type, Value};
use kiln_graph::{Result, fail};
use serde::{Deserialize, Serialize};

use super::birthplaces::Birthplaces;
use super::functions::NUMBERS_AN_EVENT;
use super::probe;
use super::schedule::{EventPlan, Schedule, Stream, Trigger};
use super::slots::MAX_PARTICLES;
use super::system::{Launch, Milestones, System, Volume, unless_zero};
use crate::choice::choice;
use crate::events::{Event, Events};
use crate::inputs::any_number;
use crate::layers::{self, vertex_field};

pub const EMIT: &str = "particles.emit";
/// The longest time from an event to the death of the last particle that it causes. Logs hold times within one lap of
/// the timeline, so they cannot tell much greater ages apart.
const MAX_SECONDS: f32 = 400.0;

choice! {
    enum Shape {
        Point("point", "Point"),
        Sphere("sphere", "Sphere"),
        Disc("disc", "Disc"),
        Ring("ring", "Ring"),
        Box("box", "Box"),
    }
}

/// A row of Emit's table of events.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Burst {
    pub time: f64,
    #[serde(default)]
    pub point: [f64; 3],
    #[serde(default = "upward")]
    pub direction: [f64; 3],
    #[serde(default = "one")]
    pub strength: f64,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub radius: f64,
}

fn upward() -> [f64; 3] {
    [0.0, 1.0, 0.0]
}

fn one() -> f64 {
    1.0
}

fn is_zero(number: &f64) -> bool {
    *number == 0.0
}

pub fn node() -> NodeType {
    let help = "Bears particles: in a stream, or in a burst for each event. Its fields are read at each one's birth. Wire it to Draw.";
    let share = |id, label, default| Input::number(id, label, default, 0.0..=1.0).field();
    let seconds = |id, label, default, most| {
        Input::number(id, label, default, 0.0..=f64::from(MAX_SECONDS)).slider(0.0..=most).unit("s")
    };
    NodeType::new(EMIT, "Emit", Category::Particles, help)
        .input(Input::wire("mesh", "Mesh", Type::Mesh).optional().help("They are born evenly over it, as its effects hold it at that moment."))
        .input(Input::wire("trigger", "Trigger", Type::Events).optional().help("Hits, damage, landings or the like. Each bears a burst, in the game too."))
        .input(
            Input::number("rate", "Rate", 30.0, 0.0..=1e9)
                .slider(0.0..=500.0)
                .unit("/s")
                .live()
                .help("For a stream. When it falls to 0, the living finish."),
        )
        .input(seconds("lifetime", "Lifetime", 1.5, 6.0).field().help("How long each lives."))
        .input(Input::vector("velocity", "Velocity", [0.0, 2.0, 0.0]).unit("m/s").handle(Handle::Direction(Some("point"))).field().help("How each sets off."))
        .input(Input::number("spread", "Spread", 20.0, 0.0..=180.0).unit("°").field().help("How far its direction may stray. 180 is every way."))
        .input(any_number("outward", "Outward", 0.0).slider(-5.0..=10.0).unit("m/s").field().help("More speed: along the mesh's normal, out of the shape, or else the way that its event points."))
        .input(share("speed_spread", "Speed spread", 0.3).help("The share by which its speed may be more or less."))
        .input(share("lifetime_spread", "Lifetime spread", 0.2).help("The same for its lifetime."))
        .input(Input::vector("point", "Point", [0.0; 3]).unit("m").handle(Handle::Point).field().help("Where they start. With a mesh or events, it shifts them from there."))
        .input(Input::choice("shape", "Shape", Shape::OPTIONS).help("What they fill around that place."))
        .input(
            Input::number("radius", "Radius", 0.25, 0.0..=1e6)
                .slider(0.0..=3.0)
                .unit("m")
                .field()
                .when("shape", &["sphere", "disc", "ring"])
                .help("The shape's."),
        )
        .input(Input::vector("axis", "Axis", [0.0, 1.0, 0.0]).field().when("shape", &["disc", "ring"]).help("The way that it faces."))
        .input(Input::vector("size", "Size", [1.0; 3]).unit("m").field().when("shape", &["box"]).help("The box's sides."))
        .input(share("selection", "Selection", 1.0).help("Each one's chance to be born. It can follow a front over the mesh."))
        .input(
            Input::number("density", "Density", 1.0, 0.0..=1e6)
                .slider(0.0..=1.0)
                .field()
                .help("Where on the mesh they gather, such as on its leaves. It never changes, and takes none away."),
        )
        .input(Input::text("event", "Event", "").help("With a name, there is no stream: the game's emit of that name bears a burst."))
        .input(Input::table("events", "Events", Table::Bursts).help("The bursts on the timeline. Click in the viewport to add one."))
        .input(Input::whole("count", "Count", 30, 1..=1_000_000_000).slider(1.0..=200.0).help("How many a burst has."))
        .input(seconds("over", "Over", 0.0, 2.0).help("How long a burst takes to come out."))
        .input(
            Input::number("repeat", "Repeat", 0.0, 0.0..=1e4)
                .slider(0.0..=10.0)
                .unit("s")
                .help("The timeline's bursts are a loop of this length, and later ones wrap round. With none listed, there is one at the start."),
        )
        .input(Input::whole("overlap", "Overlap", 64, 1..=1024).slider(1.0..=128.0).help("How many of a game's bursts can show at once. Fewer cost less."))
        .input(Input::switch("waits", "Wait for play", false).help("In a game, the listed bursts wait for play or seek, so that it can fire only its own."))
        .input(Input::switch("starts_full", "Start full", false).help("The stream has always been running."))
        .input(
            Input::number("max_rate", "Max rate", 100.0, 0.0..=1e9)
                .slider(0.0..=1000.0)
                .unit("/s")
                .optional()
                .help("The most that a changing Rate comes to. Unless it is set, the timeline's most, or twice that for a Game Value."),
        )
        .input(Input::switch("tied", "Tie to node", false).help("In a game they move and turn with the effect's node, and do not stay in the world."))
        .input(Input::whole("seed", "Seed", 0, 0..=1_000_000).help("Each gives other chances."))
        .output("particles", "Particles", Type::Particles, "For Draw, Trail or Forces.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let mut system = System {
        schedule: schedule(cx)?,
        surface: None,
        launch: launch(cx)?,
        longest_life: MAX_SECONDS,
        seed: cx.count("seed")? as u32,
        is_tied: cx.switch("tied")?,
        forces: None,
        ground: None,
        steering: Vec::new(),
    };
    let Launch { lifetime, lifetime_spread, .. } = system.launch.clone();
    let longest = lifetime_spread.map_or(lifetime.clone(), |spread| lifetime * (spread + 1.0));
    if !longest.varies() {
        system.longest_life = probe::peak(&longest);
        check_limits(&system)?;
    }
    system.surface = surface(cx, &system)?;
    system.longest_life = probe::peak_at_birth(&system, &longest)?;
    check_limits(&system)?;
    cx.note(match &system.schedule {
        Schedule::Stream(Stream { top_rate, rate: Some(_), .. }) => format!("{}, at {top_rate:.0}/s", system.summary()),
        _ => system.summary(),
    });
    Ok(system.into())
}

fn check_limits(system: &System) -> Result<()> {
    if system.memory() > MAX_SECONDS {
        fail!(
            "particles that last {:.0} s from their first cause are past the limit of {MAX_SECONDS} s; lower Lifetime or its spread",
            system.memory()
        );
    }
    if system.slot_count() > MAX_PARTICLES {
        let remedy =
            if matches!(system.schedule, Schedule::Stream(_)) { "Rate or Lifetime" } else { "Count or Overlap" };
        fail!(
            "{} at once are past the limit of {}; lower {remedy}",
            counted(system.slot_count(), "particle"),
            grouped(MAX_PARTICLES)
        );
    }
    Ok(())
}

fn schedule(cx: &mut Context) -> Result<Schedule> {
    let Some(cause) = trigger(cx)? else { return Ok(Schedule::Stream(stream(cx)?)) };
    Ok(Schedule::Bursts { cause, count: cx.count("count")?, seconds: cx.float("over")? })
}

fn stream(cx: &mut Context) -> Result<Stream> {
    let rate = cx.uniform_field("rate")?;
    let starts_full = cx.switch("starts_full")?;
    if rate.rate() == Rate::Constant && !rate.is_zero() {
        // A float's rounding of the rate would put a day's particles out of place.
        return Ok(Stream { top_rate: cx.number("rate")?.max(1e-6), rate: None, starts_full });
    }
    let top_rate = cx.optional_number("max_rate")?.unwrap_or(probe::peak(&rate).into());
    Ok(Stream { top_rate: top_rate.max(1e-3), rate: Some(rate), starts_full })
}

/// `None` for a stream.
fn trigger(cx: &mut Context) -> Result<Option<Trigger>> {
    let name = cx.text("event")?.trim().to_owned();
    let listed = listed_events(cx)?;
    let period = Some(cx.number("repeat")?).filter(|seconds| *seconds > 0.0).map(|seconds| seconds.max(1e-3));
    let mut events = match cx.values("trigger")?.pop() {
        Some(Value::Events(recipe)) => match (recipe.get::<Milestones>(), recipe.get::<Events>()) {
            (Some(milestones), _) => {
                if !name.is_empty() || !listed.is_empty() || period.is_some() {
                    cx.warn(
                        "particles born of others ignore Event, Events and Repeat; give those an Emit of their own"
                            .into(),
                    );
                }
                return Ok(Some(Trigger::Milestones(milestones.clone())));
            }
            (_, Some(events)) => events.clone(),
            _ => fail!("internal error: Trigger holds no events"),
        },
        _ if name.is_empty() && listed.is_empty() && period.is_none() => return Ok(None),
        _ => Events::new(Vec::new(), if cx.switch("waits")? { Pace::Cued } else { Pace::Timeline }),
    };
    if !name.is_empty() {
        events.name = Some(name);
    }
    if !listed.is_empty() || period.is_some() {
        let mut timed = [&events.timed[..], &listed].concat();
        if let Some(period) = period {
            if timed.is_empty() {
                timed.push(Event::new(0.0, glam::Vec3::ZERO));
            }
            for event in &mut timed {
                event.time = event.time.rem_euclid(period);
            }
        }
        events.timed = Events::new(timed, events.pace).timed;
    }
    NumberTable::check_length(NUMBERS_AN_EVENT * events.timed.len(), "the events")?;
    Ok(Some(Trigger::Events(EventPlan { events, period, overlap: cx.count("overlap")? })))
}

fn listed_events(cx: &mut Context) -> Result<Vec<Event>> {
    let mut events = Vec::new();
    for Burst { time, point, direction, strength, radius } in cx.parsed::<Vec<Burst>>("events")? {
        if [time, strength, radius].iter().chain(&point).any(|number| number.abs() > 1e9) {
            fail!("Events: the one at {time} s has a number past a billion");
        }
        events.push(Event {
            direction: DVec3::from(direction).normalize_or(DVec3::Y).as_vec3(),
            strength: strength as f32,
            radius: radius as f32,
            ..Event::new(time, DVec3::from(point).as_vec3())
        });
    }
    Ok(events)
}

fn launch(cx: &mut Context) -> Result<Launch> {
    let volume = match Shape::read(cx, "shape")? {
        Shape::Point => Volume::Point,
        Shape::Sphere => Volume::Sphere { radius: vertex_field(cx, "radius")? },
        Shape::Disc => Volume::Disc { radius: vertex_field(cx, "radius")?, axis: vertex_field(cx, "axis")? },
        Shape::Ring => Volume::Ring { radius: vertex_field(cx, "radius")?, axis: vertex_field(cx, "axis")? },
        Shape::Box => Volume::Box { size: vertex_field(cx, "size")? },
    };
    Ok(Launch {
        point: vertex_field(cx, "point")?,
        volume,
        selection: if cx.is_set("selection")? { Some(vertex_field(cx, "selection")?) } else { None },
        lifetime: vertex_field(cx, "lifetime")?,
        lifetime_spread: unless_zero(cx, "lifetime_spread")?,
        velocity: vertex_field(cx, "velocity")?,
        outward: unless_zero(cx, "outward")?,
        spread: unless_zero(cx, "spread")?,
        speed_spread: unless_zero(cx, "speed_spread")?,
    })
}

fn surface(cx: &mut Context, system: &System) -> Result<Option<Arc<Birthplaces>>> {
    // Asking for time 0 keeps the work cached while the timeline plays. The mesh's layers are read at each birth.
    let Some(Value::Mesh(mesh)) = cx.optional_value_at("mesh", 0.0)? else { return Ok(None) };
    if mesh.is_drawn_apart() {
        fail!("the mesh is itself particles; to bear particles of those, wire Particle Events into Trigger");
    }
    let mut density = None;
    if cx.is_set("density")? {
        let field: Field = cx.field("density")?;
        let mut at_rest = kiln_graph::value::Mesh::clone(&mesh);
        layers::remove(&mut at_rest, |layer| layer.effect.moves());
        density = Some(layers::evaluated_on_faces(cx, &field, "Density", &at_rest)?);
    }
    let grouping = match &system.schedule {
        Schedule::Bursts { cause: Trigger::Events(plan), .. } => plan.events.grouping,
        _ => None,
    };
    let slots = system.schedule.slot_count(system.longest_life.min(10.0));
    Ok(Some(Arc::new(Birthplaces::new(&mesh, slots, density.as_deref(), grouping)?)))
}
