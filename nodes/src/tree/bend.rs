use glam::{DVec3, Vec3};
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Handle, Input, NodeType, Table};
use kiln_graph::value::field::Pace;
use kiln_graph::value::{Mesh, Type, Value};
use kiln_graph::{Result, fail};
use serde::{Deserialize, Serialize};

use super::effect::{BendEffect, BranchMotion, LEVERAGE_AT_BASE, branch_table, plays_timed_hits};
use super::forces::Hit;
use super::pose::{Pose, first_peak};
use super::rig::Rig;
use super::target::Target;
use crate::events::{Event, Events, Grouping, HIT};
use crate::geometry::hierarchy::branch_points_of;
use crate::layers;

/// However hard the hit, a tip turns by less than this many radians.
const FURTHEST_TURN: f32 = 1.4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HitEvent {
    pub time: f64,
    pub point: [f64; 3],
    pub direction: [f64; 3],
    pub strength: f64,
}

pub fn node() -> NodeType {
    let help =
        "Makes branches swing when they are hit, each as a damped spring. Click the tree in the viewport to hit it.";
    NodeType::new("tree.bend", "Bend", Category::Tree, help)
        .input(
            Input::wire("mesh", "Mesh", Type::Mesh)
                .help("A mesh with a hierarchy. One without bends along the axis, as a pole does."),
        )
        .input(
            Input::number("flexibility", "Flexibility", 1.0, 0.0..=100.0)
                .slider(0.0..=4.0)
                .help("Scales how far a hit bends a branch."),
        )
        .input(
            Input::number("speed", "Speed", 1.0, 0.01..=100.0)
                .slider(0.2..=3.0)
                .unit("×")
                .help("Scales how fast branches swing."),
        )
        .input(
            Input::number("damping", "Damping", 0.13, 0.005..=5.0)
                .slider(0.02..=0.6)
                .help("How soon a swing dies down."),
        )
        .input(axis_input())
        .input(
            Input::vector("hit_point", "Hit point", [0.0, 1.0, 0.0])
                .handle(Handle::Point)
                .unit("m")
                .help("One hit that can be wired or exposed. It takes the branch whose surface is nearest."),
        )
        .input(
            Input::vector("hit_direction", "Hit direction", [1.0, 0.0, 0.0])
                .handle(Handle::Direction(Some("hit_point")))
                .help("Which way that hit pushes."),
        )
        .input(
            Input::number("hit_strength", "Hit strength", 0.0, -100.0..=100.0)
                .slider(0.0..=3.0)
                .help("How hard that hit is; 0 for none."),
        )
        .input(
            Input::number("hit_time", "Hit time", 0.5, 0.0..=1e6)
                .slider(0.0..=10.0)
                .unit("s")
                .help("When that hit lands."),
        )
        .input(
            Input::table("hits", "Hits", Table::Hits)
                .help("Timed hits, each with a point, a direction and a strength."),
        )
        .output("mesh", "Mesh", Type::Mesh, "The mesh, swinging on the GPU.", swinging)
        .output(
            "peak",
            "Peak",
            Type::Mesh,
            "The mesh at the first peak of the one hit above, with no other hit and no wind.",
            peak,
        )
        .output("events", "Hits", Type::Events, "Each hit, the game's too. An Emit on this tree bears its particles on the struck branch and all that grows on it.", events)
}

pub(super) fn axis_input() -> Input {
    Input::vector("axis", "Axis", [0.0, 1.0, 0.0])
        .help("For a mesh with no hierarchy: the way from its fixed end to its free one.")
}

/// The input mesh, with a hierarchy of one branch if it had none.
pub(super) fn bendable(cx: &mut Context) -> Result<Mesh> {
    let mesh = layers::still_input(cx, "mesh")?;
    if mesh.hierarchy.is_some() && branch_points_of(&mesh).is_some() {
        return Ok(mesh);
    }
    cx.note("Bends along the axis; for a tree, add Extract Hierarchy".into());
    Ok(Rig::along_axis(&layers::settled(mesh), cx.vector("axis")?).finish())
}

/// Changes the bend that covers the whole mesh, or adds one.
pub(super) fn with_bend(mut mesh: Mesh, change: impl FnOnce(&mut BendEffect)) -> Result<Value> {
    let whole = mesh.layers.iter().rposition(|layer| layers::is::<BendEffect>(layer) && layer.copies(&mesh).is_none());
    let mut effect = whole.and_then(|index| mesh.layers[index].effect().cloned()).unwrap_or_default();
    change(&mut effect);
    match whole {
        Some(index) => layers::replace(&mut mesh, index, effect),
        None => layers::add(&mut mesh, effect, Vec::new(), None)?,
    }
    Ok(mesh.into())
}

/// What a push does to a branch.
fn landed(hit: Hit, branch: &BranchMotion, speed: f32) -> Hit {
    let angle = FURTHEST_TURN * libm::tanhf(hit.force * branch.give / FURTHEST_TURN);
    Hit { turn: branch.chord.cross(hit.direction) * angle, pace: branch.pace * speed, ..hit }
}

/// A mesh whose hierarchy is new, with each earlier hit on the branch that is now where it landed.
pub(super) fn with_hits_aimed_anew(mut mesh: Mesh) -> Mesh {
    let Some(branches) = mesh.hierarchy.as_ref().map(branch_table) else { return mesh };
    for (index, layer) in mesh.layers.clone().iter().enumerate() {
        let Some(mut effect) = layer.effect::<BendEffect>().filter(|bend| !bend.hits.is_empty()).cloned() else {
            continue;
        };
        let target = Target::new(&mesh);
        let aimed = |hit: &Hit| {
            let branch = target.nearest(hit.point)?.1.limb;
            Some(landed(Hit { branch, ..*hit }, branches.get(branch as usize)?, effect.speed))
        };
        effect.hits = effect.hits.iter().filter_map(aimed).collect();
        layers::replace(&mut mesh, index, effect);
    }
    mesh
}

fn target(cx: &mut Context) -> Result<Target> {
    Ok(Target::new(&*cx.shared(bendable)?))
}

/// The hit that the node's plain inputs give, beside those of its table.
fn single_hit(cx: &mut Context) -> Result<HitEvent> {
    let [point, direction] =
        [cx.vector("hit_point")?, cx.vector("hit_direction")?].map(|vector| vector.as_dvec3().into());
    Ok(HitEvent { time: cx.number("hit_time")?, point, direction, strength: cx.number("hit_strength")? })
}

/// The mesh, and the effect that plays `events` on it.
fn struck(cx: &mut Context, mut events: Vec<HitEvent>) -> Result<(Mesh, BendEffect)> {
    let mesh = Mesh::clone(&*cx.shared(bendable)?);
    let [flexibility, speed] = [cx.float("flexibility")?, cx.float("speed")?];
    let mut bend = BendEffect { damping: cx.float("damping")?, flexibility, speed, ..BendEffect::default() };
    events.retain(|event| event.strength != 0.0);
    if let Some(hierarchy) = mesh.hierarchy.as_ref().filter(|_| !events.is_empty()) {
        let (target, table) = (cx.shared(target)?, branch_table(hierarchy));
        let hit = |event: &HitEvent| {
            let (point, branch_point) = target.nearest(DVec3::from(event.point).as_vec3())?;
            let branch = table.get(branch_point.limb as usize)?;
            let direction = DVec3::from(event.direction).normalize_or_zero().as_vec3();
            // Leverage: a hit near the base does less, and one along the branch nothing.
            let leverage = LEVERAGE_AT_BASE + (1.0 - LEVERAGE_AT_BASE) * branch_point.u;
            let force = event.strength as f32 * flexibility * leverage;
            let hit = Hit {
                time: event.time,
                branch: branch_point.limb,
                turn: Vec3::ZERO,
                pace: 0.0,
                point,
                direction,
                strength: event.strength as f32,
                force,
            };
            Some(landed(hit, branch, speed))
        };
        events.sort_by(|a, b| a.time.total_cmp(&b.time));
        bend.hits = events.iter().filter_map(hit).collect();
    }
    Ok((mesh, bend))
}

fn swinging(cx: &mut Context) -> Result<Value> {
    let mut events: Vec<HitEvent> = cx.parsed("hits")?;
    events.push(single_hit(cx)?);
    let (mesh, bend) = struck(cx, events)?;
    // The wind and hits of a node upstream go on.
    with_bend(mesh, |effect| {
        let mut hits = [&effect.hits[..], &bend.hits[..]].concat();
        hits.sort_by(|a, b| a.time.total_cmp(&b.time));
        *effect = BendEffect { hits: hits.into(), wind: effect.wind.take(), ..bend };
    })
}

fn events(cx: &mut Context) -> Result<Value> {
    let Value::Mesh(mesh) = swinging(cx)? else { fail!("internal error: Bend gave no mesh") };
    let mut events = Vec::new();
    for hit in mesh.effect::<BendEffect>().iter().flat_map(|effect| effect.hits.iter()) {
        events.push(Event {
            direction: hit.direction.normalize_or(Vec3::Y),
            strength: hit.strength,
            group: Some(hit.branch),
            ..Event::new(hit.time, hit.point)
        });
    }
    let events = Events::new(events, Pace::Timeline).named(HIT).grouped_by(Grouping::Branch);
    Ok(Events { plays: plays_timed_hits(), ..events }.into())
}

fn peak(cx: &mut Context) -> Result<Value> {
    let event = HitEvent { time: 0.0, ..single_hit(cx)? };
    let (mut mesh, bend) = struck(cx, vec![event])?;
    let time = bend.hits.first().map_or(0.0, |hit| first_peak(bend.damping) / hit.pace);
    layers::remove(&mut mesh, layers::is::<BendEffect>);
    Ok(match &mesh.hierarchy {
        Some(hierarchy) => Pose::at(hierarchy, &bend, time.into()).apply(&mesh, |_| 1.0).into(),
        None => mesh.into(),
    })
}
