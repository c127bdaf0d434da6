//! A mesh as its layers have moved it, on the CPU.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use kiln_graph::Result;
use kiln_graph::eval::{Context, Progress};
use kiln_graph::value::Mesh;
use kiln_graph::value::field::{Dependence, Field, MAX_NUMBER, Op, evaluate};
use kiln_graph::value::layer::{Layer, Motion, compose_posed};
use kiln_graph::value::mesh::{Attribute, Domain, names};

use super::fields::{attributes_read, reads_normals};
use super::rigged::{pose_at, pose_of};
use super::{FieldEffect, TransformEffect, is, remove};
use crate::geometry::rebuild::split_by;

fn offset_of(layer: &Layer) -> Option<&Field> {
    match &layer.effect::<FieldEffect>()?.fields.motion {
        Motion::Stretch { offset, .. } => Some(offset),
        _ => None,
    }
}

/// Whether it comes from Set Position.
pub fn has_offset(layer: &Layer) -> bool {
    offset_of(layer).is_some()
}

/// Whether it is the mesh's shape rather than its motion.
pub fn is_shape(layer: &Layer) -> bool {
    layer.effect.settler().is_some()
}

fn moves_by_fields(layer: &Layer) -> bool {
    moves(layer) && layer.effect.poser().is_none()
}

fn gives_health(layer: &Layer) -> bool {
    layer.effect.gives_health()
}

fn moves(layer: &Layer) -> bool {
    layer.effect.moves()
}

/// The time to pose a mesh at. A node that bakes a moving one freezes it.
pub fn time_for(cx: &mut Context, mesh: &Mesh) -> f64 {
    let has_own_motion = mesh.layers.iter().any(has_offset);
    let matters = |layer: &&Layer| moves(layer) || has_own_motion && gives_health(layer);
    let effects = || mesh.with_companions().flat_map(|own| &own.layers).filter(matters).map(|layer| &layer.effect);
    let time = effects().any(|effect| effect.follows_time());
    let game = effects().any(|effect| effect.follows_game());
    cx.frozen_time(Dependence { time, game, ..Dependence::default() })
}

/// The mesh at an input, as its layers have moved it by now. Its particles stay as they are.
pub fn posed(cx: &mut Context, input: &str) -> Result<Arc<Mesh>> {
    let mesh = cx.mesh(input)?;
    let time = if mesh.plays_clip() { cx.time() } else { time_for(cx, &mesh) };
    pose_at(mesh, time, cx.progress())
}

/// The posed mesh on the points that it had, so that its attributes still fit. A rig stays, in its saved pose.
pub fn posed_in_place(cx: &mut Context, mesh: &Mesh) -> Result<Mesh> {
    let rest = Arc::new(mesh.clone());
    let posed = moved_by_layers(rest.clone(), time_for(cx, &rest), cx.progress())?;
    if posed.positions.len() == mesh.positions.len() {
        return Ok(Arc::unwrap_or_clone(posed));
    }
    let mut whole = Arc::unwrap_or_clone(rest);
    remove(&mut whole, moves);
    // Copies of points come after the points themselves.
    whole.positions = posed.positions[..mesh.positions.len()].to_vec().into();
    whole.attributes.remove(names::NORMAL);
    whole
        .attributes
        .extend(posed.attribute(names::NORMAL).map(|own| (names::NORMAL.to_owned(), posed.on_corners(own))));
    Ok(whole)
}

/// The layers that move it are applied and go. The others stay.
pub(super) fn moved_by_layers(rest: Arc<Mesh>, time: f64, progress: &Progress) -> Result<Arc<Mesh>> {
    if !rest.layers.iter().any(moves) {
        return Ok(rest);
    }
    let mut mesh = Mesh::clone(&rest);
    // Fields that follow each other run as one program, with the masks whose health they can read.
    let mut waiting: Vec<Layer> = Vec::new();
    for layer in &rest.layers {
        if let Some(pose) = layer.effect.poser() {
            apply_fields(&mut mesh, &waiting, time, progress)?;
            waiting.retain(gives_health);
            pose(&mut mesh, layer, time, progress)?;
        } else if moves(layer) || gives_health(layer) {
            waiting.push(layer.clone());
        }
    }
    apply_fields(&mut mesh, &waiting, time, progress)?;
    remove(&mut mesh, moves);
    Ok(Arc::new(mesh))
}

/// The mesh with its displacement in its points, for a node that needs its true shape.
pub fn settled(mut mesh: Mesh) -> Mesh {
    for index in 0..mesh.layers.len() {
        if let Some(settle) = mesh.layers[index].effect.settler() {
            settle(&mut mesh, index);
        }
    }
    mesh
}

/// The bounds of a mesh as its displacement shapes it.
pub fn settled_bounds(mesh: &Mesh) -> Option<[Vec3; 2]> {
    settled(mesh.clone()).bounds()
}

/// How far Set Position and Transform take any point outside the mesh's box, at a few moments of the first minute.
pub fn reach_of_offsets(mesh: &Mesh, progress: &Progress) -> Result<f32> {
    let is_free = |layer: &Layer| has_offset(layer) || is::<TransformEffect>(layer);
    let Some([min, max]) = mesh.bounds().filter(|_| mesh.layers.iter().any(is_free)) else { return Ok(0.0) };
    let mut bare = mesh.clone();
    for name in [names::NORMAL, names::TANGENT] {
        bare.attributes.remove(name);
    }
    let mut reach = 0.0f32;
    for time in [0.0, 0.7, 1.9, 4.3, 9.1, 23.0, 60.0] {
        let mut moved = bare.clone();
        let layers = mesh.layers.iter().filter(|layer| is_free(layer) || gives_health(layer));
        apply_fields(&mut moved, &Vec::from_iter(layers.cloned()), time, progress)?;
        let [least, most] = moved.bounds().unwrap_or([min, max]);
        reach = reach.max((min - least).max(most - max).max_element());
    }
    Ok(reach)
}

fn apply_fields(mesh: &mut Mesh, layers: &[Layer], time: f64, progress: &Progress) -> Result<()> {
    if !layers.iter().any(moves_by_fields) {
        return Ok(());
    }
    let mut composed = compose_posed(mesh, layers, pose_of(mesh))?;
    if reads_normals(&composed.position) {
        *mesh = mesh.with_normals();
    }
    // A shader moves each vertex by itself, so a point comes apart where what its offset reads does.
    let mut apart = attributes_read([&composed.position], mesh);
    apart.retain(|attribute| attribute.domain != Domain::Point);
    if !apart.is_empty() {
        *mesh = split_by(mesh, &apart);
        composed = compose_posed(mesh, layers, pose_of(mesh))?;
    }

    let mut fields = vec![within_reach(&composed.position)];
    let has_normals = mesh.attribute(names::NORMAL).is_some();
    let tangents = mesh.attribute(names::TANGENT).filter(|_| has_normals).cloned();
    fields.extend(has_normals.then(|| unit_or_up(&composed.normal)));
    if let Some(tangents) = &tangents {
        let side = Field::from(kiln_graph::value::field::Column::of(tangents)).component(3);
        fields.push(Field::quaternion(&composed.tangent, side));
    }
    let is_on_points = attributes_read(&fields, mesh).iter().all(|attribute| attribute.domain == Domain::Point);
    let domain = if is_on_points { Domain::Point } else { Domain::Corner };
    let mut results = evaluate(&fields, mesh, domain, time, progress)?.into_iter();

    let places = vectors(results.next().unwrap_or_default());
    mesh.positions = if is_on_points { places } else { on_points(mesh, &places) }.into();
    if let Some(normals) = results.next() {
        mesh.set(names::NORMAL, Attribute::floats(domain, vectors(normals)));
    }
    if let Some(tangents) = results.next() {
        mesh.set(
            names::TANGENT,
            Attribute::floats(domain, tangents.chunks(4).map(Vec4::from_slice).map(<[f32; 4]>::from).collect()),
        );
    }
    Ok(())
}

/// A place that has overflowed still has no answer, since infinity less itself has none.
fn within_reach(position: &Field) -> Field {
    position.clamp(-MAX_NUMBER, MAX_NUMBER) + position.with(Op::Subtract, position)
}

/// Up stands in for a direction that is zero or has no answer.
fn unit_or_up(direction: &Field) -> Field {
    let unit = direction.normalized();
    let least_y = Field::from(1.0) - unit.dot(&unit).reaches(0.5) * 2.0;
    Field::vector([unit.component(0), least_y.with(Op::Maximum, unit.component(1)), unit.component(2)])
}

fn vectors(numbers: Vec<f32>) -> Vec<Vec3> {
    bytemuck::try_cast_vec(numbers).unwrap_or_else(|(_, numbers)| bytemuck::cast_slice(&numbers).to_vec())
}

/// Points that no corner uses stay where they are.
fn on_points(mesh: &Mesh, of_corners: &[Vec3]) -> Vec<Vec3> {
    let mut positions = mesh.positions.to_vec();
    for (&point, &place) in mesh.faces.corners.iter().zip(of_corners) {
        positions[point as usize] = place;
    }
    positions
}
