use crate::destruction;
use std::cell::LazyCell;
use std::ops::RangeInclusive;

use crate::collapse::effect::{CollapseEffect, Impact, TRACK};
use crate::destruction::effect::VisibilityEffect;
use glam::DVec3;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType, Table};
use kiln_graph::text::counted;
use kiln_graph::value::layer::Layer;
use kiln_graph::value::mesh::{Attribute, Domain};
use kiln_graph::value::{Json, Mesh, Type, Value};
use kiln_graph::{Result, fail, memory};
use serde_json::json;

use super::events::{Blast, Burst, Events};
use super::scene::{PhysicsMaterial, Piece, RATE, Scene};
use super::simulation::simulate;
use crate::collapse::SupportEffect;
use crate::collapse::SupportSettings;
use crate::destruction::HORIZON;
use crate::events::{Event, LANDING};
use crate::geometry::hulls;
use crate::geometry::parts::Parts;
use crate::geometry::struck::Targets;
use crate::geometry::structure::Structure;
use crate::layers::{self, SolvedOnce};
use kiln_graph::value::field::Pace;

pub const COLLAPSE: &str = "destruction.collapse";
const MAX_FALLING: usize = 20_000;
/// Its hulls, contacts and poses.
const BYTES_A_BODY: usize = 40_000;
/// Floats tell a hundredth of a part from its neighbour up to this many of its sizes away.
const WIDEST: f32 = 1e5;

const WEIGHT: RangeInclusive<f64> = 1.0..=25_000.0;
const FRICTION: RangeInclusive<f64> = 0.0..=2.0;
const BOUNCE: RangeInclusive<f64> = 0.0..=0.95;
const STRENGTH: RangeInclusive<f64> = 0.0..=1e6;
const LET_GO: RangeInclusive<f64> = -1e9..=1e9;

pub fn node() -> NodeType {
    let help = "Simulates the parts that lose their support or are thrown by a blast, once. The timeline and games then play it.";
    let of_parts = |id, label, default, range| Input::number(id, label, default, range).field().fixed();
    let number = |id, label, default, range| Input::number(id, label, default, range).fixed();
    NodeType::new(COLLAPSE, "Collapse", Category::Destruction, help)
        .input(Input::wire("mesh", "Mesh", Type::Mesh).help("From Support, or straight from the Visibility Mask whose damage takes parts away."))
        .input(of_parts("weight", "Weight", 2000.0, WEIGHT).slider(100.0..=8000.0).unit("kg/m³").help("Heavy parts push light ones aside. Stone has about 2,400, and wood 600."))
        .input(of_parts("friction", "Friction", 0.7, FRICTION).help("Low values let rubble slide, and high ones heap it."))
        .input(of_parts("bounce", "Bounce", 0.1, BOUNCE).help("The share of its speed that a part keeps after an impact."))
        .input(of_parts("strength", "Strength", 0.3, STRENGTH).slider(0.0..=5.0).help("How well parts cling together in an impact. At 0 each falls alone; at 1 they survive a drop of about four times their size."))
        .input(of_parts("let_go", "Let go at", -1.0, LET_GO).slider(-1.0..=10.0).unit("s").help("The second at which a part falls even though it is held. Below 0, never."))
        .input(number("tumble", "Tumble", 0.15, 0.0..=10.0).slider(0.0..=1.0).help("How much what falls turns from the start."))
        .input(number("gravity", "Gravity", 9.81, 0.0..=1e5).slider(0.0..=30.0).unit("m/s²").help("Less of it makes a small model fall like a large one."))
        .input(number("drop", "Ground below", 0.0, 0.0..=1e4).slider(0.0..=10.0).unit("m").help("How far under the mesh's lowest point the rubble lands."))
        .input(number("settle", "Settle", 8.0, 0.1..=120.0).slider(1.0..=30.0).unit("s").help("How long rubble may creep after an event. What still falls or topples then goes on until it lies."))
        .input(number("dust", "Dust", 1.0, 0.0..=10.0).slider(0.0..=3.0).unit("×").help("Scales each impact's radius, which dust can follow."))
        .input(Input::whole("seed", "Seed", 0, 0..=1_000_000).fixed().help("Each gives another collapse."))
        .input(Input::table("blasts", "Blasts", Table::Damage).help("Timed events that tear parts loose and throw them, each with a point, a radius and a strength."))
        .output("mesh", "Mesh", Type::Mesh, "The mesh, with its parts moved on the GPU.", |cx| {
            Ok(cx.shared(collapsed)?.now(cx, "mesh")?.into())
        })
        .output("impacts", "Impacts", Type::Data, "The hardest impacts, in order of time, for dust and sound. The Impacts node takes them.", impacts)
        .output("landings", "Landings", Type::Events, "The same for Emit, with those of the parts that a game brings down.", landings)
}

fn collapsed(cx: &mut Context) -> Result<SolvedOnce> {
    let mut lasting = SolvedOnce::start(cx, "mesh")?;
    let mesh = &mut lasting.after;
    if mesh.layers.iter().any(layers::is::<CollapseEffect>) {
        cx.warn("it takes the place of the Collapse before it; put all blasts into one".into());
        layers::remove(mesh, layers::is::<CollapseEffect>);
    }
    if !mesh.layers.iter().any(layers::is::<SupportEffect>) {
        super::support::add(cx, mesh, &SupportSettings::default())?;
    }
    let parts = Parts::of(mesh);
    let Some(structure) = super::structure(mesh, cx.progress())? else { fail!("internal error: it has no Support") };
    let effect = effect(cx, &*super::standing(mesh, cx.progress())?, &parts, &structure)?;
    let tracks = Attribute::ids(Domain::Face, parts.of_faces);
    layers::add(mesh, effect, vec![(TRACK.to_owned(), tracks)], None)?;
    Ok(lasting)
}

fn effect(cx: &mut Context, mesh: &Mesh, parts: &Parts, structure: &Structure) -> Result<CollapseEffect> {
    let mut events = events(cx, mesh, parts)?;
    let moving = events.find_falls(structure, cx.progress())?;
    if moving.len() > MAX_FALLING {
        fail!("{} would fall, which is past the limit of {MAX_FALLING}", counted(moving.len(), "part"));
    }
    memory::check(moving.len(), BYTES_A_BODY)?;
    if moving.is_empty() {
        cx.note("nothing falls".into());
        return Ok(CollapseEffect {
            rate: RATE,
            tracks: vec![Default::default(); parts.names.len()].into(),
            ..Default::default()
        });
    }
    let lowest = structure.bounds.iter().map(|[min, _]| min.y).fold(f32::INFINITY, f32::min);
    let usual_length = hulls::usual_length(moving.iter().map(|&part| structure.bounds[part as usize]));
    let scene = Scene {
        pieces: pieces(cx, mesh, parts, usual_length)?,
        structure,
        ground: lowest - cx.float("drop")?,
        gravity: cx.float("gravity")?,
        tumble: cx.float("tumble")?,
        settling_frames: (cx.number("settle")? * RATE).ceil() as usize,
        seed: cx.count("seed")? as u64,
    };
    let furthest =
        moving.iter().map(|&part| scene.pieces[part as usize].centre.abs().max_element()).fold(0.0, f32::max);
    if furthest > WIDEST * scene.usual_size(&moving) {
        fail!("parts fall {furthest:.0} m from the origin, which is past the limit of {WIDEST} times their size");
    }
    let outcome = simulate(&scene, &events, &moving, cx.progress())?;
    if outcome.unsettled > 0 {
        cx.warn(format!(
            "{} never came to rest, and stopped on the way; raise Gravity, or let fewer parts fall",
            counted(outcome.unsettled, "part")
        ));
    }
    let mut effect = outcome.effect;
    let dust = cx.float("dust")?;
    effect.impacts = effect.impacts.iter().map(|impact| Impact { radius: dust * impact.radius, ..*impact }).collect();
    let last_frame = effect.tracks.iter().filter_map(|track| track.frames()).map(|[_, last]| last).max().unwrap_or(0);
    cx.note(format!("{} down by {:.1} s", counted(moving.len(), "part"), last_frame as f64 / effect.rate));
    Ok(effect)
}

/// A field's average over each part.
fn of_parts(cx: &mut Context, id: &str, label: &str, mesh: &Mesh, parts: &Parts) -> Result<Vec<f64>> {
    let field = cx.field(id)?;
    if field.depends().time || field.depends().game {
        fail!("{label} cannot follow time or a Game Value, as the collapse is simulated once");
    }
    if !field.varies() {
        return Ok(vec![field.at(0.0).x.into(); parts.names.len()]);
    }
    let mut sums = vec![(0.0, 0.0f64); parts.names.len()];
    for (&part, value) in parts.of_faces.iter().zip(layers::evaluated_on_faces(cx, &field, label, mesh)?) {
        if let Some((sum, count)) = sums.get_mut(part as usize).filter(|_| value.is_finite()) {
            *sum += f64::from(value);
            *count += 1.0;
        }
    }
    Ok(sums.into_iter().map(|(sum, count)| sum / count.max(1.0)).collect())
}

fn pieces(cx: &mut Context, mesh: &Mesh, parts: &Parts, usual_length: f32) -> Result<Vec<Piece>> {
    let mut read = |id, label, range: RangeInclusive<f64>| -> Result<Vec<f32>> {
        let values = of_parts(cx, id, label, mesh, parts)?;
        Ok(values.into_iter().map(|value| value.clamp(*range.start(), *range.end()) as f32).collect())
    };
    let weight = read("weight", "Weight", WEIGHT)?;
    let friction = read("friction", "Friction", FRICTION)?;
    let bounce = read("bounce", "Bounce", BOUNCE)?;
    let strength = read("strength", "Strength", STRENGTH)?;
    let material = |part: usize| PhysicsMaterial {
        weight: weight[part],
        friction: friction[part],
        bounce: bounce[part],
        strength: strength[part],
    };
    let hulls = hulls::of_parts(mesh, parts, usual_length, cx.progress())?;
    Ok(hulls.into_iter().enumerate().map(|(part, hulls)| Piece::new(hulls, material(part))).collect())
}

fn events(cx: &mut Context, mesh: &Mesh, parts: &Parts) -> Result<Events> {
    let mut events = Events::default();
    let mut is_late = false;
    if let Some(mask) = mesh.layers.iter().find_map(Layer::effect::<VisibilityEffect>) {
        if mask.harms.iter().any(|harm| harm.amount.depends().game) {
            cx.warn("the mask's Harm follows a Game Value, but the collapse is of the value that it has now".into());
        }
        is_late |= mask.wounds.iter().any(|wound| wound.time >= HORIZON);
    }
    for (part, death) in (0..parts.names.len() as u32).zip(destruction::deaths(mesh, RATE, cx.progress())?) {
        if let Some(moment) = death.and_then(|seconds| events.at(seconds)) {
            moment.destroyed.push(part);
        }
    }
    for (part, seconds) in (0..).zip(of_parts(cx, "let_go", "Let go at", mesh, parts)?) {
        if seconds >= 0.0 {
            match events.at(seconds) {
                Some(moment) => moment.falling.push(part),
                None => is_late = true,
            }
        }
    }
    let targets = LazyCell::new(|| Targets::new(mesh, parts));
    let mut strays = 0;
    for blast in cx.parsed::<Vec<Blast>>("blasts")? {
        if !(0.0..=1e6).contains(&blast.radius) || !(0.0..=100.0).contains(&blast.strength) {
            fail!("Blasts: the one at {} s needs a radius of 0 to a million, and a strength of 0 to 100", blast.time);
        }
        let place_at_rest = DVec3::from(blast.fell_from.unwrap_or(blast.point)).as_vec3();
        let struck = blast.part.as_ref().and_then(|name| targets.struck(name, place_at_rest));
        if blast.part.is_some() && struck.is_none() {
            strays += 1;
            continue;
        }
        let time = blast.time.max(0.0);
        let point = DVec3::from(blast.point).as_vec3();
        match events.at(time) {
            Some(moment) => moment.bursts.push(Burst {
                time,
                point,
                radius: blast.radius as f32,
                strength: blast.strength as f32,
                struck,
            }),
            None => is_late = true,
        }
    }
    if strays > 0 {
        cx.note(format!("{} for another mesh", counted(strays, "blast")));
    }
    if is_late {
        cx.warn(format!("events from {HORIZON} s on bring nothing down"));
    }
    Ok(events)
}

fn impacts(cx: &mut Context) -> Result<Value> {
    let mesh = &cx.shared(collapsed)?.after;
    let parts = Parts::of(mesh);
    let rounded = |number: f32| (f64::from(number) * 1e4).round() / 1e4;
    let mut rows = Vec::new();
    for impact in super::impacts(mesh, &parts) {
        rows.push(json!({
            "time": rounded(impact.time as f32),
            "point": impact.point.to_array().map(rounded),
            "strength": rounded(impact.strength),
            "radius": rounded(impact.radius),
            "speed": rounded(impact.speed),
            "energy": rounded(impact.energy),
            "part": parts.names[impact.part as usize],
        }));
    }
    Ok(Json::from(rows).into())
}

fn landings(cx: &mut Context) -> Result<Value> {
    let mesh = &cx.shared(collapsed)?.after;
    let mut landings = Vec::new();
    for Impact { time, point, part, strength, radius, .. } in super::impacts(mesh, &Parts::of(mesh)) {
        landings.push(Event { strength, radius, group: Some(part), ..Event::new(time, point) });
    }
    Ok(crate::events::Events::new(landings, Pace::Cued).named(LANDING).into())
}
