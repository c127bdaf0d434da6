use glam::{Vec3, Vec4};
use kiln_graph::eval::{Context, Progress};
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::text::{counted, grouped};
use kiln_graph::value::mesh::{Attribute, Domain, Groups, Vertices, names};
use kiln_graph::value::{Mesh, Type, Value};
use kiln_graph::{Error, Result, memory};
use meshopt::{SimplifyOptions, SimplifyVertex, VertexDataAdapter};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::geometry::parts::Parts;
use crate::geometry::rebuild::{faces_by_id, from_corners, weld_tolerance};
use crate::geometry::seams::seam_vertices;
use crate::layers;

/// No part is brought below this.
const FEWEST_TRIANGLES: usize = 4;

pub fn node() -> NodeType {
    let help = "Reduces the triangles of each part on its own, with meshoptimizer. No part disappears, and no gap opens where two meet.";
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
                .help("Keeps all open edges in place, so that other meshes which meet there leave no gap."),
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
    let ratio = cx.float("ratio")?;
    let error = size * cx.float("error")? / 100.0;
    let borders = if cx.switch("lock_borders")? { SimplifyOptions::LockBorder } else { SimplifyOptions::None };
    memory::check(mesh.faces.corners.len(), 160)?;
    let simpler = simplify(&mesh, Goal { ratio, error, borders }, cx.progress())?;

    let before = mesh.faces.triangle_count();
    let after = simpler.faces.len();
    cx.note(format!("{} to {}", grouped(before), counted(after, "triangle")));
    // To keep none is to leave it to the largest error.
    let wanted = (before as f32 * ratio) as usize;
    if ratio > 0.0 && after > wanted + wanted / 10 + FEWEST_TRIANGLES {
        cx.warn(format!(
            "{} are left, not the {} aimed for; raise Largest error, though seams and the edges where parts meet always stay",
            counted(after, "triangle"),
            grouped(wanted)
        ));
    }
    Ok(simpler.into())
}

#[derive(Clone, Copy)]
struct Goal {
    ratio: f32,
    /// In metres.
    error: f32,
    borders: SimplifyOptions,
}

/// A mesh as triangles, over vertices that each belong to one part.
struct Source {
    vertices: Vertices,
    positions: Vec<Vec3>,
    normals: Option<Attribute>,
    /// The attributes whose seams stay. Hard edges may collapse, or a flat-shaded mesh could not be simplified at all.
    seamed: [Option<Attribute>; 3],
    part_of_triangles: Vec<u32>,
    by_part: Groups,
}

impl Source {
    fn of(mesh: &Mesh) -> Self {
        let parts = Parts::of(mesh);
        let part_ids = Attribute::ids(Domain::Face, parts.of_faces.clone());
        let vertices = Vertices::new(mesh, &mesh.attributes.values().chain([&part_ids]).collect::<Vec<_>>());
        let gathered = |name: &str| mesh.attribute(name).and_then(|attribute| vertices.gather(attribute));
        let part_of_triangles =
            Vec::from_iter(vertices.triangle_faces.iter().map(|&face| parts.of_faces[face as usize]));
        Self {
            positions: vertices.positions(mesh),
            normals: gathered(names::NORMAL),
            seamed: [gathered(&names::uv(0)), gathered(names::MATERIAL), gathered(names::BRANCH)],
            by_part: faces_by_id(&part_of_triangles, parts.names.len()),
            part_of_triangles,
            vertices,
        }
    }

    /// What each of `vertices` may do. All those in one place are treated alike.
    fn locks(&self, vertices: &[u32], meets_a_part: &[bool]) -> Vec<SimplifyVertex> {
        let place = |vertex: u32| self.positions[vertex as usize].to_array().map(|x| (x + 0.0).to_bits());
        let mut places = FxHashMap::default();
        for &vertex in vertices {
            let look = self.seamed.each_ref().map(|column| read(column, vertex));
            let (first_look, lock) = places.entry(place(vertex)).or_insert((look, SimplifyVertex::None));
            if *first_look != look {
                *lock |= SimplifyVertex::Protect;
            }
            if meets_a_part[vertex as usize] {
                *lock |= SimplifyVertex::Lock;
            }
        }
        vertices.iter().map(|&vertex| places[&place(vertex)].1).collect()
    }

    /// Three vertices for each triangle that is left of a part.
    fn reduce(&self, part: usize, meets_a_part: &[bool], goal: Goal) -> Result<Vec<u32>> {
        let triangles = self.by_part.get(part);
        let original =
            Vec::from_iter(triangles.iter().flat_map(|&triangle| self.vertices.triangles[triangle as usize]));
        let mut own = original.clone();
        own.sort_unstable();
        own.dedup();
        if own.len() <= 4 {
            return Ok(original);
        }
        let indices = Vec::from_iter(original.iter().map(|vertex| own.partition_point(|other| other < vertex) as u32));
        let points = Vec::from_iter(own.iter().map(|&vertex| self.positions[vertex as usize]));
        let facing = Vec::from_iter(own.iter().flat_map(|&vertex| read(&self.normals, vertex).truncate().to_array()));
        let target = ((triangles.len() as f32 * goal.ratio) as usize).max(FEWEST_TRIANGLES).min(triangles.len());
        let kept = meshopt::simplify_with_attributes_and_locks(
            &indices,
            &VertexDataAdapter::new(bytemuck::cast_slice(&points), 12, 0).map_err(Error::from_cause)?,
            &facing,
            &[0.25; 3],
            12,
            &self.locks(&own, meets_a_part),
            3 * target,
            goal.error,
            goal.borders | SimplifyOptions::ErrorAbsolute | SimplifyOptions::Permissive,
            None,
        );
        Ok(if kept.is_empty() { original } else { kept.into_iter().map(|index| own[index as usize]).collect() })
    }
}

fn read(column: &Option<Attribute>, vertex: u32) -> Vec4 {
    column.as_ref().map_or(Vec4::ZERO, |column| column.get(vertex as usize))
}

fn simplify(mesh: &Mesh, goal: Goal, progress: &Progress) -> Result<Mesh> {
    let source = Source::of(mesh);
    progress.check()?;
    let Source { vertices, positions, part_of_triangles, by_part, .. } = &source;
    let tolerance = 10.0 * weld_tolerance(mesh);
    let meets_a_part = seam_vertices(positions, &vertices.triangles, part_of_triangles, tolerance, progress)?;
    let reduce = |part: usize| {
        progress.check()?;
        source.reduce(part, &meets_a_part, goal)
    };
    let kept = (0..by_part.len()).into_par_iter().map(reduce).collect::<Result<Vec<_>>>()?.concat();
    let corners: Vec<u32> = kept.iter().map(|&vertex| vertices.corners[vertex as usize]).collect();
    let faces: Vec<u32> = kept.iter().step_by(3).map(|&vertex| vertices.faces[vertex as usize]).collect();
    Ok(from_corners(mesh, &vec![3; faces.len()], &corners, &faces))
}
