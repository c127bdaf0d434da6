use glam::{Affine3A, Vec3, vec3};
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType, Table};
use kiln_graph::value::field::{Expr, Field, Function, Input as Read, NumberTable, Rate};
use kiln_graph::value::layer::{Layer, Motion};
use kiln_graph::value::{Mesh, Type, Value};
use kiln_graph::{Result, fail};
use serde::Deserialize;

use super::impact_sum::{IMPACT_PUSH, IMPACT_SUM, IMPACTS};
use crate::geometry::sampling::samples;
use crate::layers::FieldEffect;

/// Each vertex or pixel visits them all.
const MAX_TIMED: usize = 256;
/// The second of each trial, the place in the mesh's box that it is aimed at, and the way that it goes.
const TRIALS: [(f64, Vec3, Vec3); 3] = [
    (0.5, vec3(0.55, 0.45, 1.0), vec3(-0.5, 0.0, -0.85)),
    (1.7, vec3(0.9, 0.75, 0.7), vec3(-0.95, -0.1, -0.3)),
    (2.9, vec3(0.3, 0.65, 1.0), vec3(0.8, 0.0, -0.6)),
];

/// A row of a table of hits.
#[derive(Deserialize)]
struct Impact {
    time: f64,
    point: [f32; 3],
    #[serde(default)]
    direction: [f32; 3],
    strength: f32,
}

pub fn node() -> NodeType {
    let help = "Sums the points where a game or a click has struck the mesh, by their age and distance: dents, ripples and scorch marks.";
    let metres = |id, label, default| Input::number(id, label, default, 0.0..=1e6).slider(0.0..=3.0).unit("m").field();
    NodeType::new("field.impacts", "Impacts", Category::Field, help)
        .input(metres("radius", "Radius", 0.5).help("How far a spot reaches."))
        .input(metres("speed", "Speed", 1.5).unit("m/s").help("How fast a ring spreads."))
        .input(metres("width", "Ring width", 0.25).help("How far a ring reaches to each side of its crest."))
        .input(
            Input::number("lifetime", "Lifetime", 1.5, 0.0..=1e6)
                .slider(0.0..=10.0)
                .unit("s")
                .field()
                .help("How long each takes to fade. At 0 they stay."),
        )
        .input(
            Input::number("frequency", "Wobble", 0.0, 0.0..=100.0)
                .slider(0.0..=10.0)
                .unit("/s")
                .field()
                .help("How often a push swings back and forth as it fades."),
        )
        .input(
            Input::table("impacts", "Impacts", Table::Hits)
                .help("Those on the timeline. Click the model to add one. A game adds its own with add_impact."),
        )
        .input(Input::wire("mesh", "Try on", Type::Mesh).optional().help(
            "While none is listed, three trials land on this mesh, whatever its shape. In a game they wait for play or seek.",
        ))
        .field(
            "spot",
            "Spot",
            Type::Number,
            "The strength at each point of impact, falling to 0 at the radius.",
            |cx| Ok(sums(cx)?.component(0)),
        )
        .field("ring", "Ring", Type::Number, "A crest that spreads from it.", |cx| Ok(sums(cx)?.component(1)))
        .field("ripple", "Ripple", Type::Number, "The same with a trough on each side, for heights.", |cx| {
            Ok(sums(cx)?.component(2))
        })
        .field("push", "Push", Type::Vector, "The spot, times the way that each impact went.", |cx| {
            let pushes = call(cx, &IMPACT_PUSH, "frequency")?;
            Ok(pushes.member(0) + pushes.member(1).through(&[0, 1, 2].map(|axis| Read::PlacedAxis(axis).into())))
        })
}

/// Where a point of a mesh lay before the Transform or Scatter that has moved its impacts' layer.
pub fn impact_place(mesh: &Mesh, point: Vec3) -> Vec3 {
    let Some(layer) = mesh.layers.iter().find(|layer| !calls_of(layer).is_empty()) else { return point };
    let away = |placement: &&Affine3A| point.distance(placement.translation.into());
    let nearest = layer.placements.iter().min_by(|a, b| away(a).total_cmp(&away(b)));
    let place = nearest.map_or(point, |placement| placement.inverse().transform_point3(point));
    if place.is_finite() { place } else { point }
}

fn calls_of(layer: &Layer) -> Vec<&Field> {
    let Some(FieldEffect { fields, .. }) = layer.effect() else { return Vec::new() };
    let mut all = Vec::from_iter(fields.of_surface());
    if let Motion::Stretch { offset, .. } | Motion::Shift { offset } = &fields.motion {
        all.push(offset);
    }
    let mut terms = Field::terms(all);
    terms.retain(|term| matches!(term.expr(), Expr::Call(function) if function.event_list == Some(&IMPACTS)));
    terms
}

/// The seconds after which no impact shows on the mesh, if that is known. A game's shader then stops visiting it.
pub fn impact_lifetime(mesh: &Mesh) -> Option<f32> {
    if mesh.has_particles() || mesh.layers.iter().any(|layer| layer.effect::<FieldEffect>().is_none()) {
        return None;
    }
    let mut longest = 0.0f32;
    for call in mesh.layers.iter().flat_map(calls_of) {
        let lifetime = call.operands()[4].component(3);
        if lifetime.rate() != Rate::Constant || lifetime.at(0.0).x == 0.0 {
            return None;
        }
        longest = longest.max(lifetime.at(0.0).x);
    }
    Some(longest)
}

fn sums(cx: &mut Context) -> Result<Field> {
    Ok(Field::clone(&*cx.shared(|cx| call(cx, &IMPACT_SUM, "speed"))?))
}

fn trials(mesh: &Mesh) -> Vec<Impact> {
    let [min, max] = mesh.bounds().unwrap_or_default();
    let places = Vec::from_iter(samples(mesh, 2048, |_| 1.0, |_| 0).iter().map(|sample| sample.position(mesh)));
    let mut impacts = Vec::new();
    for (time, share, direction) in TRIALS {
        let aim = min + (max - min) * share;
        if let Some(point) = places.iter().min_by(|a, b| a.distance(aim).total_cmp(&b.distance(aim))) {
            impacts.push(Impact { time, point: point.to_array(), direction: direction.into(), strength: 1.0 });
        }
    }
    impacts
}

/// `pace` is the input that says how the function's result changes with an impact's age.
fn call(cx: &mut Context, function: &'static Function, pace: &str) -> Result<Field> {
    let mut impacts: Vec<Impact> = cx.parsed("impacts")?;
    if impacts.len() > MAX_TIMED {
        fail!("{} impacts on the timeline are past the limit of {MAX_TIMED}", impacts.len());
    }
    let mut seconds = Field::time();
    if impacts.is_empty()
        && let Some(Value::Mesh(mesh)) = cx.optional_value_at("mesh", 0.0)?
    {
        impacts = trials(&mesh);
        seconds = Field::cued_time();
    }
    let mut table = NumberTable::default();
    table.push_whole(impacts.len() as u32);
    for impact in impacts {
        table.extend(impact.point);
        table.push_time(impact.time);
        table.extend(Vec3::from(impact.direction).normalize_or(Vec3::Y).to_array());
        table.push(impact.strength);
    }
    let shape = [cx.field("radius")?, cx.field(pace)?, cx.field("width")?, cx.field("lifetime")?];
    let placed = Field::quaternion(&Read::PlacedPosition.into(), Read::PlacedScale.into());
    let table = table.into_texture("kiln_timed_impacts").into();
    Ok(Field::call(function, [table, Read::Position.into(), placed, seconds, Field::vector(shape), Read::Delay.into()]))
}
