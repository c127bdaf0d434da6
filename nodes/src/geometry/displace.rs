//! The Rust twin of `displace.wgsl`.

use glam::{Vec3, Vec4Swizzles};
use kiln_graph::value::effect::DisplaceSpace;
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::value::{Image, Mesh};
use rayon::prelude::*;

/// The mesh as its displacement moves it, as plain geometry.
pub fn displaced(mesh: &Mesh) -> Mesh {
    let mut moved = mesh.clone();
    let Some(effect) = moved.effects.displace.take() else { return moved };
    let column = |name: &str| mesh.attribute(name).filter(|attribute| attribute.domain == Domain::Point);
    let [uvs, normal_uvs, normals, tangents] =
        [&*names::uv(effect.uv_set), &names::uv(effect.normal_uv_set), names::NORMAL, names::TANGENT].map(column);
    let at = |column: Option<&Attribute>, point: usize| column.map_or(glam::Vec4::ZERO, |column| column.get(point));
    let placement = mesh.placement.linear;
    let undo = mesh.placement.inverse();
    let read = |map: &Image, uv: glam::Vec4| map.sample(map.udim.to_image(uv.xy())).truncate();

    let place = |(point, position): (usize, &Vec3)| {
        let value = read(&effect.map, at(uvs, point)) * effect.scale + effect.bias;
        let tangent = at(tangents, point);
        // The frame as it was when the map was baked.
        let normal = (placement.transpose() * at(normals, point).truncate()).normalize_or_zero();
        let along = (undo * tangent.truncate()).normalize_or_zero();
        let offset = match effect.space {
            DisplaceSpace::Object => value,
            DisplaceSpace::Tangent => {
                along * value.x
                    + normal * value.y
                    + normal.cross(along) * (tangent.w * placement.determinant()).signum() * value.z
            }
            DisplaceSpace::Normal => normal * value.x,
        };
        position + placement * offset * effect.blend
    };
    moved.positions = mesh.positions.par_iter().enumerate().map(place).collect::<Vec<_>>().into();
    moved.attributes.remove(names::TANGENT);
    moved.attributes.remove(names::NORMAL);
    if let Some(map) = &effect.normal_map {
        let smooth =
            |point: usize| (undo.transpose() * (read(map, at(normal_uvs, point)) * 2.0 - 1.0)).normalize_or_zero();
        let blended = (0..mesh.positions.len()).into_par_iter().map(|point| {
            at(normals, point).truncate().lerp(smooth(point), effect.blend.clamp(0.0, 1.0)).normalize_or(Vec3::Y)
        });
        moved.set(names::NORMAL, Attribute::floats(Domain::Point, blended.collect()));
    }
    moved
}
