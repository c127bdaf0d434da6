//! The collapse preset's tower. Its stones lie on one another with no gap, so that Support bonds them.

use std::f32::consts::TAU;

use glam::{Quat, Vec3, vec3};
use kiln_graph::value::Mesh;
use kiln_nodes::geometry::shapes;

use crate::site::{COURSE, Site, Substance};

const RADIUS: f32 = 1.5;
const STONES: usize = 14;
const COURSES: usize = 21;
const POSTS: usize = 7;
const DECK: f32 = COURSES as f32 * COURSE + 0.12;
const EAVES: f32 = DECK + 1.4;
const ROOF_RADIUS: f32 = 2.45;
const ROOF_RISE: f32 = 2.7;

pub fn build() -> Site {
    let mut site = Site::new();
    for course in 0..COURSES {
        masonry(&mut site, course);
    }
    lookout(&mut site);
    roof(&mut site);
    site
}

fn around(index: f32, count: usize) -> Quat {
    Quat::from_rotation_y(index * TAU / count as f32)
}

/// A box that narrows toward -Z, so that `count` of them make a ring of that radius.
fn wedge(count: usize, radius: f32, height: f32, depth: f32, joint: f32) -> Mesh {
    let mut mesh = shapes::cuboid(vec3(2.0, height, depth));
    let half_width = |z: f32| (radius + z) * (TAU / 2.0 / count as f32).tan() - joint / 2.0;
    mesh.positions = mesh.positions.iter().map(|point| point.with_x(point.x * half_width(point.z))).collect();
    mesh
}

fn masonry(site: &mut Site, course: usize) {
    let flare = 0.1 * (2usize.saturating_sub(course) + course.saturating_sub(COURSES - 4)) as f32;
    let height = (course as f32 + 0.5) * COURSE;
    for stone in 0..STONES {
        let turn = around(stone as f32 + 0.5 * (course % 2) as f32, STONES);
        let is_window = matches!(course, 8 | 14) && (stone + course / 7) % 4 == 1;
        let radius = RADIUS + flare + site.random.between(-0.025, 0.025);
        let (name, substance, depth) =
            if is_window { ("window", Substance::Glass, 0.1) } else { ("tower_stone", Substance::Stone, 0.5) };
        site.place(name, substance, wedge(STONES, radius, COURSE, depth, 0.03), turn * vec3(0.0, height, radius), turn);
    }
}

fn lookout(site: &mut Site) {
    for side in 0..POSTS {
        let turn = around(side as f32, POSTS);
        let corner = around(side as f32 + 0.5, POSTS);
        let mut ring = |name, radius, height, depth, y| {
            site.place(
                name,
                Substance::Wood,
                wedge(POSTS, radius, height, depth, 0.0),
                turn * vec3(0.0, y, radius),
                turn,
            );
        };
        ring("deck", 1.05, 0.12, 2.0, DECK - 0.06);
        ring("rail", 1.75, 0.55, 0.07, DECK + 0.275);
        ring("beam", 1.72, 0.16, 0.24, EAVES + 0.08);
        let post = shapes::cuboid(vec3(0.18, EAVES - DECK, 0.18));
        site.place("post", Substance::Wood, post, corner * vec3(0.0, (DECK + EAVES) / 2.0, 1.88), corner);
    }
}

/// Rings of tiles, each of which laps over the one below.
fn roof(site: &mut Site) {
    const RINGS: [usize; 6] = [21, 18, 15, 12, 9, 6];
    let pitch = (ROOF_RISE / ROOF_RADIUS).atan();
    let length = ROOF_RISE.hypot(ROOF_RADIUS) / RINGS.len() as f32 * 1.15;
    let base = EAVES - 0.5;
    for (ring, count) in RINGS.into_iter().enumerate() {
        let share = (ring as f32 + 0.45) / RINGS.len() as f32;
        let radius = ROOF_RADIUS * (1.0 - share);
        for tile in 0..count {
            let turn = around(tile as f32 + 0.5 * (ring % 2) as f32, count);
            let mut mesh = shapes::cuboid(vec3(2.0, 0.09, length));
            let half_width = |z: f32| ((radius + z * pitch.cos()) * (TAU / 2.0 / count as f32).tan()).max(0.02);
            mesh.positions = mesh.positions.iter().map(|point| point.with_x(point.x * half_width(point.z))).collect();
            let at = turn * vec3(0.0, base + ROOF_RISE * share, radius);
            site.place("shingle", Substance::Tile, mesh, at, turn * Quat::from_rotation_x(pitch - 0.1));
        }
    }
    site.block("finial", Substance::Wood, vec3(0.16, 0.9, 0.16), Vec3::Y * (base + ROOF_RISE + 0.1), Quat::IDENTITY);
}
