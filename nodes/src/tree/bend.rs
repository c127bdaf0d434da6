use glam::{DVec3, Vec3};
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Handle, Input, NodeType, Table};
use kiln_graph::value::effect::{Bend, Hit};
use kiln_graph::value::{Mesh, Type, Value};
use serde::{Deserialize, Serialize};

use super::rig::Rig;
use super::target::Target;
use crate::geometry::hierarchy::branch_points_of;
use crate::geometry::pose::{Pose, branch_table, first_peak};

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
                .help("Timed hits, each with a point, a direction and a strength. Up to 32 swing at once."),
        )
        .output("mesh", "Mesh", Type::Mesh, "The mesh, swinging on the GPU.", swinging)
        .output(
            "peak",
            "Peak",
            Type::Mesh,
            "The mesh at the first peak of the one hit above, with no other hit and no wind.",
            peak,
        )
}

pub(super) fn axis_input() -> Input {
    Input::vector("axis", "Axis", [0.0, 1.0, 0.0])
        .help("For a mesh with no hierarchy: the way from its fixed end to its free one.")
}

/// The input mesh, with a hierarchy of one branch if it had none.
pub(super) fn bendable(cx: &mut Context) -> Result<Mesh> {
    let mesh = cx.mesh("mesh")?;
    if mesh.hierarchy.is_some() && branch_points_of(&mesh).is_some() {
        return Ok(Mesh::clone(&mesh));
    }
    cx.note("Bends along the axis; for a tree, add Extract Hierarchy".into());
    Ok(Rig::along_axis(&crate::effects::pose(cx, mesh), cx.vector("axis")?).finish())
}

fn target(cx: &mut Context) -> Result<Target> {
    Ok(Target::new(&*cx.shared(bendable)?))
}

fn own_hit(cx: &mut Context) -> Result<HitEvent> {
    let [point, direction] =
        [cx.vector("hit_point")?, cx.vector("hit_direction")?].map(|vector| vector.as_dvec3().into());
    Ok(HitEvent { time: cx.number("hit_time")?, point, direction, strength: cx.number("hit_strength")? })
}

/// The mesh, and the record of what `events` do to it.
fn struck(cx: &mut Context, mut events: Vec<HitEvent>) -> Result<(Mesh, Bend)> {
    let mesh = Mesh::clone(&*cx.shared(bendable)?);
    let (flexibility, speed) = (cx.float("flexibility")?, cx.float("speed")?);
    let mut bend = Bend { damping: cx.float("damping")?, flexibility, speed, ..Bend::default() };
    events.retain(|event| event.strength != 0.0);
    if let Some(hierarchy) = mesh.hierarchy.as_ref().filter(|_| !events.is_empty()) {
        let (target, table) = (cx.shared(target)?, branch_table(hierarchy));
        let hit = |event: &HitEvent| {
            let (point, branch_point) = target.nearest(DVec3::from(event.point).as_vec3())?;
            let branch = table.get(branch_point.limb as usize)?;
            let direction = DVec3::from(event.direction).normalize_or_zero().as_vec3();
            // Leverage: a hit near the base does less, and one along the branch nothing.
            let force = event.strength as f32 * flexibility * (0.12 + 0.88 * branch_point.u);
            let turn = Vec3::from(branch.chord).cross(direction)
                * FURTHEST_TURN
                * libm::tanhf(force * branch.give / FURTHEST_TURN);
            Some(Hit {
                time: event.time,
                branch: branch_point.limb,
                turn,
                pace: branch.pace * speed,
                point,
                direction,
                force,
            })
        };
        events.sort_by(|a, b| a.time.total_cmp(&b.time));
        bend.hits = events.iter().filter_map(hit).collect();
    }
    Ok((mesh, bend))
}

fn swinging(cx: &mut Context) -> Result<Value> {
    let mut events: Vec<HitEvent> = cx.parsed("hits")?;
    events.push(own_hit(cx)?);
    let (mut mesh, mut bend) = struck(cx, events)?;
    // The wind and hits of a node upstream go on.
    if let Some(earlier) = mesh.effects.bend.take() {
        let mut hits = [&earlier.hits[..], &bend.hits[..]].concat();
        hits.sort_by(|a, b| a.time.total_cmp(&b.time));
        (bend.hits, bend.wind) = (hits.into(), earlier.wind);
    }
    mesh.effects.bend = Some(bend);
    Ok(mesh.into())
}

fn peak(cx: &mut Context) -> Result<Value> {
    let event = HitEvent { time: 0.0, ..own_hit(cx)? };
    let (mut mesh, bend) = struck(cx, vec![event])?;
    let time = bend.hits.first().map_or(0.0, |hit| first_peak(bend.damping) / hit.pace);
    mesh.effects.bend = Some(bend);
    Ok(Pose::of(&mesh, time.into()).map_or_else(|| mesh.clone(), |pose| pose.apply(&mesh)).into())
}
