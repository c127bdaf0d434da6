//! What a field can read of the part or the branch that it is on.

use glam::Vec3;
use kiln_graph::node::{Category, NodeType};
use kiln_graph::value::field::{Derived, Field, Input};
use kiln_graph::value::mesh::{Attribute, Branch, Domain, names};
use kiln_graph::value::{Mesh, Type};
use kiln_graph::{Result, fail};

use crate::geometry::parts::Parts;
use crate::random::Random;

pub fn nodes() -> [NodeType; 2] {
    let node = |id, label, help| NodeType::new(id, label, Category::Field, help);
    [
        node(
            "field.part_info",
            "Part Info",
            "About the part that each face belongs to. A mesh with no parts has one for each object.",
        )
        .field("centre", "Centre", Type::Vector, "The middle of its box, at rest.", |_| {
            derived("part_centre", 3, |mesh| of_parts(mesh, |_, [min, max]| min.midpoint(max)))
        })
        .field("size", "Size", Type::Vector, "The extent of that box.", |_| {
            derived("part_size", 3, |mesh| of_parts(mesh, |_, [min, max]| max - min))
        })
        .field(
            "health",
            "Health",
            Type::Number,
            "From a Visibility Mask upstream, or else 1. It follows the game.",
            |_| Ok(Input::Health.into()),
        )
        .field("random", "Random", Type::Number, "Its own number from 0 to 1.", |_| {
            derived("part_random", 1, |mesh| of_parts(mesh, |part, _| random(part)))
        }),
        node(
            "field.branch_info",
            "Branch Info",
            "About the branch that each vertex belongs to, on a mesh with a hierarchy.",
        )
        .field("pivot", "Pivot", Type::Vector, "Its base, at rest.", |_| {
            derived("branch_pivot", 3, |mesh| of_branches(mesh, |_, branch| branch.pivot))
        })
        .field("direction", "Direction", Type::Vector, "Which way it leaves its base.", |_| {
            derived("branch_direction", 3, |mesh| of_branches(mesh, |_, branch| branch.direction))
        })
        .field("along", "Along", Type::Number, "From 0 at its base to 1 at its tip.", |_| {
            derived("branch_along", 1, |mesh| of_points(mesh, names::CURVE_U, |along| along))
        })
        .field("level", "Level", Type::Number, "0 for a trunk, 1 for its children, and so on.", |_| {
            derived("branch_level", 1, |mesh| of_branches(mesh, |_, branch| branch.level as f32))
        })
        .field("length", "Length", Type::Number, "In metres.", |_| {
            derived("branch_length", 1, |mesh| of_branches(mesh, |_, branch| branch.length))
        })
        .field("leaf", "Leaf", Type::Number, "1 on leaves, and 0 on bark.", |_| {
            derived("branch_leaf", 1, |mesh| of_points(mesh, names::LEAF, |leaf| f32::from(leaf > 0.0)))
        })
        .field("random", "Random", Type::Number, "Its own number from 0 to 1.", |_| {
            derived("branch_random", 1, |mesh| of_branches(mesh, |branch, _| random(branch)))
        }),
    ]
}

fn derived(name: &'static str, width: usize, make: fn(&Mesh) -> Result<Attribute>) -> Result<Field> {
    Ok(Input::Derived(Derived::new(name, width, make)).into())
}

fn random(id: usize) -> f32 {
    Random::new(id as u64).unit()
}

/// Faces that no part owns get zeros.
fn of_parts<T: bytemuck::Pod>(mesh: &Mesh, value: impl Fn(usize, [Vec3; 2]) -> T) -> Result<Attribute> {
    let parts = Parts::of(mesh);
    let values = Vec::from_iter(parts.bounds(mesh).into_iter().enumerate().map(|(part, bounds)| value(part, bounds)));
    let of_faces = parts.of_faces.iter().map(|&part| values.get(part as usize).copied().unwrap_or(T::zeroed()));
    Ok(Attribute::floats(Domain::Face, of_faces.collect()))
}

fn no_hierarchy<T>() -> Result<T> {
    fail!("Branch Info needs a hierarchy; put Extract Hierarchy before this node")
}

fn of_branches<T: bytemuck::Pod>(mesh: &Mesh, value: impl Fn(usize, &Branch) -> T) -> Result<Attribute> {
    let Some((hierarchy, ids)) = mesh.hierarchy.as_ref().zip(mesh.ids(names::BRANCH, Domain::Point)) else {
        return no_hierarchy();
    };
    let values = Vec::from_iter(hierarchy.branches.iter().enumerate().map(|(index, branch)| value(index, branch)));
    let of_points = ids.iter().map(|&branch| values.get(branch as usize).copied().unwrap_or(T::zeroed()));
    Ok(Attribute::floats(Domain::Point, of_points.collect()))
}

fn of_points(mesh: &Mesh, name: &str, value: fn(f32) -> f32) -> Result<Attribute> {
    let Some(attribute) = mesh.attribute(name).filter(|_| mesh.hierarchy.is_some()) else { return no_hierarchy() };
    let values = (0..mesh.count(attribute.domain)).map(|element| value(attribute.get(element).x));
    Ok(Attribute::floats(attribute.domain, values.collect()))
}
