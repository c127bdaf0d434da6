//! Gives the faces of pieces the model's attributes.

use std::sync::Arc;

use glam::{Vec3, Vec4, Vec4Swizzles};
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Attribute, Domain, names};

use super::inputs::Tint;
use super::interior::Interior;
use super::model::{Model, Spot};
use super::solid::Origin;
use crate::geometry::column::build;
use crate::geometry::packed::Packed;

/// They describe the old faces, or are written anew.
const LEFT_BEHIND: [&str; 6] =
    [names::MATERIAL, names::OBJECT, names::PART, names::PART_COLOR, names::CORNER_SHARPNESS, names::HOLE];

#[derive(Clone, Copy)]
pub struct FaceLook {
    pub origin: Origin,
    pub normal: Vec3,
    /// On a cut, the directions of U and V.
    pub uv_axes: [Vec3; 2],
    pub tint: Vec3,
}

/// Which attributes follow the nearest surface onto new faces.
pub struct Carried {
    /// The attributes that layers move vertices by, so that a piece does not tear, and ids, which have no neutral value.
    nearest: Vec<String>,
}

impl Carried {
    pub fn of(mesh: &Mesh, packed: &Packed) -> Self {
        let mut moving = Vec::new();
        if mesh.hierarchy.is_some() {
            moving.extend([names::CURVE_U, names::LEAF].map(String::from));
        }
        if packed.has_eight_uvs {
            moving.extend((1..names::MAX_UV_SETS).map(names::uv));
        }
        let follows = |(name, attribute): &(&String, &Attribute)| {
            name.starts_with('.') || attribute.as_ids().is_some() || moving.contains(name)
        };
        Self { nearest: kept(mesh).filter(follows).map(|(name, _)| name.clone()).collect() }
    }

    pub fn needs_nearest_surface(&self) -> bool {
        !self.nearest.is_empty()
    }

    /// `spots` has, for each corner, the nearest point of the model.
    pub fn give(&self, mesh: &mut Mesh, looks: &[FaceLook], spots: &[Spot], model: &Model, interior: &Interior) {
        let corners = Corners { face_of: mesh.faces.face_of_corners(), mesh, looks, spots, interior };
        let mut attributes = Vec::new();
        for (name, source) in kept(&model.mesh) {
            let attribute = if !self.nearest.contains(name) {
                corners.painted(name, source.width(), |spot| model.value(source, spot))
            } else if source.as_ids().is_some() || source.domain == Domain::Face {
                let element = |face| model.element(source, spots[mesh.faces.range(face).start].triangle, 0) as u32;
                source.gather(Domain::Face, &Vec::from_iter((0..looks.len()).map(element)))
            } else {
                build(mesh, Domain::Corner, source.width(), |corner| model.value(source, spots[corner]))
            };
            attributes.push((name.clone(), attribute));
        }

        let has_cuts = looks.iter().any(|look| look.origin.triangle().is_none());
        let lacks = |name: &str| has_cuts && model.mesh.attribute(name).is_none();
        if interior.tint == Tint::Surface && lacks(names::COLOR) {
            attributes.push((names::COLOR.to_owned(), corners.painted(names::COLOR, 4, |_| Vec4::ONE)));
        }
        if interior.material.base_color_map.is_some() && lacks(&names::uv(0)) {
            attributes.push((names::uv(0), corners.painted(&names::uv(0), 2, |_| Vec4::ZERO)));
        }
        mesh.attributes.extend(attributes);

        mesh.materials.clone_from(&model.mesh.materials);
        mesh.materials.resize_with(mesh.materials.len().max(1), || model.mesh.plain_material().into());
        let (model_ids, inside) = (model.mesh.ids(names::MATERIAL, Domain::Face), mesh.materials.len() as u32);
        let material = |look: &FaceLook| match look.origin.triangle() {
            Some(triangle) => model_ids.map_or(0, |model_ids| model_ids[triangle].min(inside - 1)),
            None => inside,
        };
        mesh.set(names::MATERIAL, Attribute::ids(Domain::Face, looks.iter().map(material).collect()));
        mesh.materials.extend(has_cuts.then(|| Arc::new(interior.material.clone())));
    }
}

fn kept(mesh: &Mesh) -> impl Iterator<Item = (&String, &Attribute)> {
    let off_edges = mesh.attributes.iter().filter(|(_, attribute)| attribute.domain != Domain::Edge);
    off_edges.filter(|(name, _)| !LEFT_BEHIND.contains(&name.as_str()))
}

struct Corners<'a> {
    mesh: &'a Mesh,
    face_of: Vec<u32>,
    looks: &'a [FaceLook],
    spots: &'a [Spot],
    interior: &'a Interior,
}

/// What an attribute says about a face.
#[derive(Clone, Copy)]
enum Meaning {
    Normal,
    Tangent,
    Color,
    FirstUv,
    Other,
}

impl Corners<'_> {
    /// An attribute that is part of a face's look.
    fn painted(&self, name: &str, width: usize, on_model: impl Fn(Spot) -> Vec4 + Sync) -> Attribute {
        let meaning = match name {
            names::NORMAL => Meaning::Normal,
            names::TANGENT => Meaning::Tangent,
            names::COLOR => Meaning::Color,
            _ if name == names::uv(0) => Meaning::FirstUv,
            _ => Meaning::Other,
        };
        build(self.mesh, Domain::Corner, width, |corner| {
            let look = &self.looks[self.face_of[corner] as usize];
            let at = self.mesh.positions[self.mesh.faces.corners[corner] as usize];
            let [u, v] = look.uv_axes;
            let here = || on_model(self.spots[corner]);
            let unit = |value: Vec4, otherwise: Vec3| value.xyz().normalize_or(otherwise);
            match (look.origin, meaning) {
                (Origin::Front(_), Meaning::Normal) => unit(here(), look.normal).extend(0.0),
                (Origin::Back(_), Meaning::Normal) => unit(-here(), look.normal).extend(0.0),
                (Origin::Front(_) | Origin::Back(_), Meaning::Tangent) => unit(here(), u).extend(here().w.signum()),
                (Origin::Front(_) | Origin::Back(_), _) => here(),
                (_, Meaning::Normal) => look.normal.extend(0.0),
                (_, Meaning::Tangent) => u.reject_from_normalized(look.normal).normalize_or(v).extend(1.0),
                // One place, since a cap's corners may lie on different islands of a texture.
                (Origin::Patch(triangle), _) => on_model(Spot::middle_of(triangle as usize)),
                (_, Meaning::Color) => look.tint.extend(1.0),
                (_, Meaning::FirstUv) => Vec4::new(at.dot(u), at.dot(v), 0.0, 0.0) / self.interior.scale,
                (_, Meaning::Other) => Vec4::ZERO,
            }
        })
    }
}
