//! Attributes by the names that artists type, on whichever domain a node needs them.

use glam::{Vec3, Vec4};
use kiln_graph::error::suggestion;
use kiln_graph::value::Mesh;
use kiln_graph::value::field::MAX_NUMBER;
use kiln_graph::value::mesh::{Attribute, Domain, Values, names};
use kiln_graph::{Result, fail};
use rayon::prelude::*;

use crate::random::Random;

pub const POSITION: &str = "position";
/// What every mesh has, without storing it. `random` is from 0 to 1 for each part, or else for each point.
const IMPLIED: [&str; 4] = [POSITION, names::NORMAL, "index", "random"];
/// The ids and edge data that other nodes rely on.
const RESERVED: [&str; 7] =
    [names::MATERIAL, names::OBJECT, names::PART, names::PART_COLOR, names::BRANCH, names::HOLE, names::CREASE];

/// Each name that [`read`] takes.
pub fn names_in(mesh: &Mesh) -> Vec<&str> {
    let stored = mesh
        .visible_attributes()
        .filter(|(name, attribute)| attribute.domain != Domain::Edge && !IMPLIED.contains(&name.as_str()));
    stored.map(|(name, _)| name.as_str()).chain(IMPLIED).collect()
}

pub fn build(mesh: &Mesh, domain: Domain, width: usize, value: impl Fn(usize) -> Vec4 + Sync) -> Attribute {
    let mut data = vec![0.0; mesh.count(domain) * width];
    data.par_chunks_mut(width).with_min_len(4096).enumerate().for_each(|(element, out)| {
        out.iter_mut().zip(value(element).to_array()).for_each(|(out, value)| *out = value);
    });
    Attribute { domain, values: Values::Floats { width, data: data.into() } }
}

/// An attribute, or one number of it as in `position.y`.
pub fn read(mesh: &Mesh, name: &str) -> Result<Attribute> {
    let name = name.trim();
    if let Some(attribute) = mesh.attribute(name).filter(|attribute| attribute.domain != Domain::Edge) {
        return Ok(attribute.clone());
    }
    if let Some((whole, axis)) = name.rsplit_once('.')
        && let Some(axis) = ["x", "y", "z", "w", "r", "g", "b", "a"].iter().position(|known| *known == axis)
    {
        let attribute = read(mesh, whole)?;
        return Ok(build(mesh, attribute.domain, 1, |element| Vec4::splat(attribute.get(element)[axis % 4])));
    }
    let random = |id: usize| Vec4::splat(Random::new(id as u64).unit());
    Ok(match (name, mesh.ids(names::PART, Domain::Face).or(mesh.ids(names::OBJECT, Domain::Face))) {
        (POSITION, _) => Attribute::floats(Domain::Point, mesh.positions.to_vec()),
        (names::NORMAL, _) => Attribute::floats(Domain::Point, mesh.point_normals()),
        ("index", _) => Attribute::ids(Domain::Point, (0..mesh.positions.len() as u32).collect()),
        ("random", Some(parts)) if parts.iter().any(|part| *part != parts[0]) => {
            build(mesh, Domain::Face, 1, |face| random(parts[face] as usize))
        }
        ("random", _) => build(mesh, Domain::Point, 1, random),
        ("", _) => fail!("choose an attribute"),
        _ => fail!("the mesh has no attribute \"{name}\"; {}", suggestion(name, names_in(mesh))),
    })
}

/// An attribute on another domain, averaged where several of its elements meet in one.
pub fn moved_to(mesh: &Mesh, attribute: &Attribute, domain: Domain) -> Attribute {
    match domain {
        _ if attribute.domain == domain => attribute.clone(),
        Domain::Corner | Domain::Edge => mesh.on_corners(attribute),
        Domain::Face => build(mesh, domain, attribute.width(), |face| {
            let corners = mesh.faces.range(face);
            corners.clone().map(|corner| attribute.get(mesh.element(attribute.domain, face, corner))).sum::<Vec4>()
                / corners.len() as f32
        }),
        Domain::Point => {
            let mut sums = vec![(Vec4::ZERO, 0.0f32); mesh.positions.len()];
            for (face, corner) in
                (0..mesh.faces.len()).flat_map(|face| mesh.faces.range(face).map(move |corner| (face, corner)))
            {
                let (sum, count) = &mut sums[mesh.faces.corners[corner] as usize];
                (*sum, *count) = (*sum + attribute.get(mesh.element(attribute.domain, face, corner)), *count + 1.0);
            }
            build(mesh, domain, attribute.width(), |point| sums[point].0 / sums[point].1.max(1.0))
        }
    }
}

/// The first number of an attribute, for each face.
pub fn on_faces(mesh: &Mesh, name: &str) -> Result<Vec<f32>> {
    let attribute = moved_to(mesh, &read(mesh, name)?, Domain::Face);
    Ok((0..mesh.faces.len()).map(|face| attribute.get(face).x).collect())
}

/// An element with a single number repeated, and with the fourth number 1 if it has none.
pub fn spread(attribute: &Attribute, element: usize) -> Vec4 {
    match attribute.width() {
        1 => Vec4::splat(attribute.get(element).x).with_w(1.0),
        4 => attribute.get(element),
        _ => attribute.get(element).with_w(1.0),
    }
}

/// Stores an attribute. One that Kiln gives a meaning to gets the width and the domain that its readers expect.
pub fn write(mesh: &mut Mesh, name: &str, attribute: Attribute) -> Result<()> {
    let name = name.trim();
    if name.is_empty() || name.contains('.') || RESERVED.contains(&name) {
        fail!("\"{name}\" cannot name a result: use a name with no dot, other than {}", RESERVED.join(", "));
    }
    let (width, domain) = match name {
        POSITION => (3, Domain::Point),
        names::NORMAL => (3, attribute.domain),
        names::CURVE_U | names::LEAF | names::CORNER_SHARPNESS => (1, Domain::Point),
        _ if name == names::TANGENT || (0..names::MAX_COLOR_SETS).any(|set| names::color(set) == name) => {
            (4, attribute.domain)
        }
        _ if (0..names::MAX_UV_SETS).any(|set| names::uv(set) == name) => (2, attribute.domain),
        _ => (attribute.width(), attribute.domain),
    };
    let attribute = moved_to(mesh, &attribute, domain);
    let fit = |value: Vec4| {
        if name == names::NORMAL {
            value.truncate().normalize_or(Vec3::Y).extend(0.0)
        } else {
            value.clamp(Vec4::splat(-MAX_NUMBER), Vec4::splat(MAX_NUMBER))
        }
    };
    let attribute = build(mesh, domain, width, |element| fit(spread(&attribute, element)));
    if name == POSITION {
        mesh.positions = attribute.as_floats::<Vec3>().unwrap_or_default().to_vec().into();
        // Normals and tangents described the old shape.
        mesh.attributes.retain(|name, _| name != names::NORMAL && name != names::TANGENT);
    } else {
        mesh.set(name, attribute);
    }
    Ok(())
}
