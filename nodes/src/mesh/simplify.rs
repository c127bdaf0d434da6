use glam::Vec3;
use kiln_graph::eval::{Context, Progress};
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::text::{counted, grouped};
use kiln_graph::value::mesh::{Attribute, Domain, Vertices, names};
use kiln_graph::value::{Mesh, Type, Value};
use kiln_graph::{Error, Result};
use meshopt::{SimplifyOptions, SimplifyVertex, VertexDataAdapter};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::geometry::parts::Parts;
use crate::geometry::rebuild::{faces_by_id, from_corners};
use crate::layers;

pub fn node() -> NodeType {
    let help = "Reduces the triangles of each part on its own, with meshoptimizer. No part disappears.";
    NodeType::new("mesh.simplify", "Simplify", Category::Mesh, help)
        .input(Input::wire("mesh", "Mesh", Type::Mesh).help("The mesh. Without parts, each object is one."))
        .input(Input::switch("enabled", "Enabled", true).help("Off passes the mesh through unchanged."))
        .input(Input::number("ratio", "Keep", 0.5, 0.0..=1.0).help("The share of the triangles to aim for."))
        .input(
            Input::number("error", "Largest error", 1.0, 0.0..=100.0)
                .slider(0.0..=5.0)
                .unit("%")
                .help("It stops early rather than stray further than this share of the whole mesh's size."),
        )
        .input(
            Input::switch("lock_borders", "Lock borders", false)
                .help("Keeps open edges in place, so that parts which meet there leave no gap."),
        )
        .output("mesh", "Mesh", Type::Mesh, "The simpler mesh, as triangles.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    if !cx.switch("enabled")? {
        cx.note("Off".into());
        return cx.value("mesh");
    }
    let mesh = layers::settled(layers::input(cx, "mesh")?).with_normals();
    if mesh.layers.iter().any(layers::has_offset) {
        cx.warn("Set Position is left with fewer points to move, as Simplify sees the mesh at rest".into());
    }
    let size = mesh.bounds().map_or(0.0, |[min, max]| min.distance(max));
    let borders = if cx.switch("lock_borders")? { SimplifyOptions::LockBorder } else { SimplifyOptions::None };
    let simpler = simplify(&mesh, cx.float("ratio")?, size * cx.float("error")? / 100.0, borders, cx.progress())?;
    cx.note(format!("{} to {}", grouped(mesh.faces.triangle_count()), counted(simpler.faces.len(), "triangle")));
    Ok(simpler.into())
}

fn simplify(mesh: &Mesh, ratio: f32, error: f32, options: SimplifyOptions, progress: &Progress) -> Result<Mesh> {
    let parts = Parts::of(mesh);
    let part_ids = Attribute::ids(Domain::Face, parts.of_faces.clone());
    let vertices = Vertices::new(mesh, &mesh.attributes.values().chain([&part_ids]).collect::<Vec<_>>());
    let positions = vertices.positions(mesh);
    let gathered = |name: &str| mesh.attribute(name).and_then(|attribute| vertices.gather(attribute));
    let (normals, uvs, materials) = (gathered(names::NORMAL), gathered(&names::uv(0)), gathered(names::MATERIAL));
    let branches = gathered(names::BRANCH);
    let part_of_triangles: Vec<u32> =
        vertices.triangle_faces.iter().map(|&face| parts.of_faces[face as usize]).collect();
    let by_part = faces_by_id(&part_of_triangles, parts.names.len());

    let reduce = |part: usize| -> Result<Vec<u32>> {
        progress.check()?;
        let original: Vec<u32> =
            by_part.get(part).iter().flat_map(|&triangle| vertices.triangles[triangle as usize]).collect();
        let mut own = original.clone();
        own.sort_unstable();
        own.dedup();
        if own.len() <= 4 {
            return Ok(original);
        }
        let indices: Vec<u32> =
            original.iter().map(|vertex| own.partition_point(|other| other < vertex) as u32).collect();
        let points: Vec<Vec3> = own.iter().map(|&vertex| positions[vertex as usize]).collect();
        let read = |column: &Option<Attribute>, vertex: u32| {
            column.as_ref().map_or(glam::Vec4::ZERO, |column| column.get(vertex as usize))
        };
        let facing: Vec<f32> = own.iter().flat_map(|&vertex| read(&normals, vertex).truncate().to_array()).collect();

        // Hard edges may collapse, or a flat-shaded mesh could not be simplified at all. UV, material and branch seams may not.
        let mut looks: FxHashMap<[u32; 3], (_, bool)> = FxHashMap::default();
        let place = |point: &Vec3| point.to_array().map(|x| (x + 0.0).to_bits());
        for (point, &vertex) in points.iter().zip(&own) {
            let look = (read(&uvs, vertex), read(&materials, vertex), read(&branches, vertex));
            let (first, is_seam) = looks.entry(place(point)).or_insert((look, false));
            *is_seam |= *first != look;
        }
        let locks: Vec<_> = points
            .iter()
            .map(|point| if looks[&place(point)].1 { SimplifyVertex::Protect } else { SimplifyVertex::None })
            .collect();

        let adapter = VertexDataAdapter::new(bytemuck::cast_slice(&points), 12, 0).map_err(Error::from_cause)?;
        let target = ((indices.len() / 3) as f32 * ratio).max(4.0) as usize * 3;
        let options = options | SimplifyOptions::ErrorAbsolute | SimplifyOptions::Permissive;
        let kept = meshopt::simplify_with_attributes_and_locks(
            &indices,
            &adapter,
            &facing,
            &[0.25; 3],
            12,
            &locks,
            target.min(indices.len()),
            error,
            options,
            None,
        );
        Ok(if kept.is_empty() { original } else { kept.into_iter().map(|index| own[index as usize]).collect() })
    };
    let kept = (0..by_part.len()).into_par_iter().map(reduce).collect::<Result<Vec<_>>>()?.concat();
    let corners: Vec<u32> = kept.iter().map(|&vertex| vertices.corners[vertex as usize]).collect();
    let faces: Vec<u32> = kept.iter().step_by(3).map(|&vertex| vertices.faces[vertex as usize]).collect();
    Ok(from_corners(mesh, &vec![3; faces.len()], &corners, &faces))
}
