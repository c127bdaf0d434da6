//! What a player needs to find where a part that a game has brought down comes to rest.

use std::cell::RefCell;

use glam::{UVec2, Vec2, Vec3Swizzles};
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::Mesh;

use crate::collapse::falls::{Body, bodies};
use crate::game::Tables;
use crate::geometry::boxes::around;
use crate::geometry::bvh::Bvh;
use crate::geometry::parts::Parts;

/// A part can come to rest on this many of those that lie in its way.
const MAX_OBSTACLES: usize = 24;
/// The heap's grid has at most this many cells along a side.
const MAX_CELLS: f32 = 48.0;
/// The share of its box that a part takes up in a heap.
const BULK: f32 = 0.7;

pub fn add(tables: &mut Tables, mesh: &Mesh, parts: &Parts, progress: &Progress) -> Result<()> {
    let engine = tables.engine;
    let bodies = bodies(mesh, parts.names.len());
    tables.vectors("fall_ends", bodies.iter().map(|body| engine.place(body.middle + body.way)));
    tables.numbers("fall_heights", bodies.iter().map(|body| f64::from(-body.way.y).max(1e-6)));
    add_heap(tables, &bodies);

    let triangles = mesh.triangles();
    let bvh = Bvh::new(&mesh.positions, &mesh.triangle_points(&triangles));
    let part_of = |triangle: usize| parts.of_faces[triangles.faces[triangle] as usize];
    let mut first_obstacles = vec![0];
    let mut obstacles = Vec::new();
    for (part, body) in (0..).zip(&bodies) {
        progress.check()?;
        let mut met = obstacles_of(body, &bvh, part_of);
        met.retain(|(other, _)| *other != part && (*other as usize) < bodies.len());
        obstacles.extend(met.into_iter().take(MAX_OBSTACLES));
        first_obstacles.push(obstacles.len() as u32);
    }
    tables.integers("first_obstacles", first_obstacles);
    tables.integers("obstacles", obstacles.iter().map(|(part, _)| *part));
    tables.numbers("obstacle_shares", obstacles.iter().map(|(_, share)| f64::from(*share)));
    Ok(())
}

/// The parts that lie in a body's way, the nearest first, each with the share of the way at which it would stop it.
fn obstacles_of(body: &Body, bvh: &Bvh, part_of: impl Fn(usize) -> u32) -> Vec<(u32, f32)> {
    let Some(direction) = body.way.try_normalize() else { return Vec::new() };
    let met = RefCell::new(Vec::new());
    bvh.cast(body.middle, direction, |contact| {
        let share = (contact.distance - body.size.min_element() / 2.0) / body.way.length();
        met.borrow_mut().push((part_of(contact.triangle), share.clamp(0.0, 1.0)));
        false
    });
    let mut met = met.into_inner();
    met.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    met.dedup_by_key(|(part, _)| *part);
    met.sort_by(|a, b| a.1.total_cmp(&b.1));
    met
}

/// A grid over the ground, with a border of one cell. What lands in a cell raises it and those around it.
fn add_heap(tables: &mut Tables, bodies: &[Body]) {
    let [min, max] = around(bodies.iter().map(|body| body.middle + body.way));
    let usual_size = bodies.iter().map(|body| body.size.length()).sum::<f32>() / bodies.len().max(1) as f32;
    let side = usual_size.max((max - min).max_element() / MAX_CELLS).max(1e-6);
    let cell = |place: Vec2| ((place - min.xz()) / side).as_uvec2() + 1;
    let size = cell(max.xz()) + UVec2::splat(2);
    tables.integers("heap_size", size.to_array());
    let cells = bodies.iter().map(|body| cell((body.middle + body.way).xz()));
    tables.integers("heap_cells", cells.map(|cell| cell.y * size.x + cell.x));
    tables
        .numbers("heap_rises", bodies.iter().map(|body| f64::from(BULK * body.size.element_product() / (side * side))));
}
