//! A Displace layer on the CPU: the reference for the shader's.

use std::sync::Arc;

use glam::{Mat3, Vec3, Vec4, Vec4Swizzles};
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::layer::Layer;
use kiln_graph::value::mesh::{Attribute, Domain, Placement, names};
use kiln_graph::value::{Image, Mesh};
use rayon::prelude::*;

use super::effect::{Displace, DisplaceEffect, DisplaceSpace, MAP_UV, NORMAL_UV, OFFSET, TANGENT};
use crate::geometry::column::moved_to;
use crate::layers::copies_of_points;

/// For each point, how its copy has been turned and scaled since the layer was made; `None` where it is not covered.
fn turns(mesh: &Mesh, layer: &Layer) -> impl Fn(usize) -> Option<Mat3> + Sync + use<> {
    let copies = copies_of_points(mesh, layer);
    let layer = layer.clone();
    move |point| {
        let copy = copies.as_ref().map_or(0, |copies| copies[point]);
        (copy != Attribute::NO_ID).then(|| layer.placement(copy as usize).matrix3.into())
    }
}

/// How a point has been turned and scaled since the bake; `None` for one that is not displaced.
type PlacementOf<'a> = &'a (dyn Fn(usize) -> Option<Placement> + Sync);

fn at(attribute: &Option<Attribute>, element: usize) -> Vec4 {
    attribute.as_ref().map_or(Vec4::ZERO, |attribute| attribute.get(element))
}

fn read(map: &Image, uv: Vec4) -> Vec3 {
    map.sample(map.udim.to_image(uv.xy())).truncate()
}

/// Each point's way to the smooth surface.
fn offsets_from_map(mesh: &Mesh, layer: &Layer, record: &Displace, placement_of: PlacementOf) -> Vec<Vec3> {
    let uvs = layer.attribute(mesh, MAP_UV).map(|uvs| moved_to(mesh, uvs, Domain::Point));
    let [normals, tangents] = [names::NORMAL, names::TANGENT].map(|name| {
        Some(moved_to(mesh, mesh.attribute(name).filter(|_| record.space != DisplaceSpace::Object)?, Domain::Point))
    });
    let offset = |point: usize| {
        let Some(placement) = placement_of(point) else { return Vec3::ZERO };
        let value = read(&record.map, at(&uvs, point)) * record.scale + record.bias;
        // The frame as it was when the map was baked.
        let normal = || (placement.linear.transpose() * at(&normals, point).truncate()).normalize_or_zero();
        let offset = match record.space {
            DisplaceSpace::Object => value,
            DisplaceSpace::Normal => normal() * value.x,
            DisplaceSpace::Tangent => {
                let tangent = at(&tangents, point);
                let along = (placement.inverse() * tangent.truncate()).normalize_or_zero();
                let side = (tangent.w * placement.linear.determinant()).signum();
                along * value.x + normal() * value.y + normal().cross(along) * side * value.z
            }
        };
        Some(placement.linear * offset).filter(|offset| offset.is_finite()).unwrap_or_default()
    };
    (0..mesh.positions.len()).into_par_iter().map(offset).collect()
}

/// Gives a mesh whose points have been moved its normals at `blend`.
fn shade(mesh: &mut Mesh, layer: &Layer, normal_map: Option<&Image>, placement_of: PlacementOf, blend: f32) {
    mesh.attributes.remove(names::TANGENT);
    let Some(flat) = mesh.attributes.remove(names::NORMAL) else { return };
    let is_whole = (0..mesh.positions.len()).all(|point| placement_of(point).is_some());
    if is_whole && normal_map.is_none() {
        return;
    }
    let uvs = layer.attribute(mesh, NORMAL_UV);
    let is_on_points = flat.domain == Domain::Point && uvs.is_none_or(|uvs| uvs.domain == Domain::Point);
    let domain = if is_on_points && normal_map.is_some() { Domain::Point } else { Domain::Corner };
    let flat = moved_to(mesh, &flat, domain);
    let uvs = uvs.map(|uvs| moved_to(mesh, uvs, domain));
    let of_faces = normal_map.is_none().then(|| mesh.with_normals().attributes.remove(names::NORMAL)).flatten();
    let normal = |element: usize| {
        let point = if domain == Domain::Point { element } else { mesh.faces.corners[element] as usize };
        let flat = flat.get(element).truncate();
        match (placement_of(point), normal_map) {
            (None, _) => flat,
            (Some(_), None) => at(&of_faces, element).truncate(),
            (Some(placement), Some(map)) => {
                let smooth = placement.inverse().transpose() * (read(map, at(&uvs, element)) * 2.0 - 1.0);
                flat.lerp(smooth.normalize_or_zero(), blend.clamp(0.0, 1.0)).normalize_or(Vec3::Y)
            }
        }
    };
    let normals = (0..mesh.count(domain)).into_par_iter().map(normal).collect();
    mesh.set(names::NORMAL, Attribute::floats::<Vec3>(domain, normals));
}

/// Moves the points to `blend`, and gives each one's whole offset.
fn apply(mesh: &mut Mesh, layer: &Layer, effect: &DisplaceEffect, blend: f32) -> Vec<Vec3> {
    let turn = turns(mesh, layer);
    let placement_of = |point| Some(Placement { linear: turn(point)? * effect.placement.linear });
    let offsets = match layer.attribute(mesh, OFFSET) {
        Some(kept) => {
            let kept = moved_to(mesh, kept, Domain::Point);
            let offset = |point| turn(point).map_or(Vec3::ZERO, |turn| turn * kept.get(point).truncate());
            (0..mesh.positions.len()).map(offset).collect()
        }
        None => offsets_from_map(mesh, layer, &effect.record, &placement_of),
    };
    if effect.applied != Some(blend) {
        let share = blend - effect.applied.unwrap_or(0.0);
        mesh.positions = mesh.positions.iter().zip(&offsets).map(|(&at, &offset)| at + offset * share).collect();
        shade(mesh, layer, effect.record.normal_map.as_ref(), &placement_of, blend);
    }
    offsets
}

pub(super) fn pose(mesh: &mut Mesh, layer: &Layer, time: f64, _: &Progress) -> Result<()> {
    if let Some(effect) = layer.effect::<DisplaceEffect>() {
        apply(mesh, layer, effect, effect.blend.at(time).x);
    }
    Ok(())
}

/// The layer stays, and from then on moves the points only as far as its blend changes.
pub(super) fn settle(mesh: &mut Mesh, index: usize) {
    let layer = mesh.layers[index].clone();
    let Some(effect) = layer.effect::<DisplaceEffect>().filter(|effect| effect.applied.is_none()) else { return };
    let blend = effect.record.blend;
    let offsets = apply(mesh, &layer, effect, blend);
    let turn = turns(mesh, &layer);
    let unturned = |(point, &offset): (usize, &Vec3)| {
        turn(point).map_or(Vec3::ZERO, |linear| Placement { linear }.inverse() * offset)
    };
    let offsets = offsets.iter().enumerate().map(unturned).collect();
    mesh.set(layer.attribute_name(OFFSET), Attribute::floats(Domain::Point, offsets));
    for name in [MAP_UV, TANGENT] {
        mesh.attributes.remove(&layer.attribute_name(name));
    }
    mesh.layers[index].effect = Arc::new(DisplaceEffect { applied: Some(blend), ..effect.clone() });
}
