//! Simple shapes, as quads with normals and UVs.

use glam::{Vec2, Vec3};
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Attribute, Boundary, Domain, Faces, names};
use rayon::prelude::*;

/// A value for each column of each row.
fn grid<A: Copy + Sync, T: bytemuck::Zeroable + Send>(
    columns: &[A],
    rows: &[A],
    value: impl Fn(A, A) -> T + Sync,
) -> Vec<T> {
    let mut values = bytemuck::zeroed_vec(columns.len() * rows.len());
    values.par_chunks_mut(columns.len()).zip(rows).with_min_len(64).for_each(|(values, &row)| {
        for (cell, &column) in values.iter_mut().zip(columns) {
            *cell = value(column, row);
        }
    });
    values
}

/// A grid on the ground around the origin. An image on it reads upright from +Z.
pub fn plane(size: Vec2, columns: u32, rows: u32) -> Mesh {
    let [us, vs] = [columns, rows].map(|cells| Vec::from_iter((0..=cells).map(|line| line as f32 / cells as f32)));
    let uvs = grid(&us, &vs, Vec2::new);
    let positions = grid(&us, &vs, |u, v| Vec3::new((u - 0.5) * size.x, 0.0, (v - 0.5) * size.y));
    let stride = columns + 1;
    let quad = |column, row| [0, stride, stride + 1, 1].map(|step| row * stride + column + step);
    let quads = grid(&Vec::from_iter(0..columns), &Vec::from_iter(0..rows), quad);
    let mut mesh = Mesh::new(positions, Faces::uniform(4, quads.into_flattened()));
    // So that it stays square when it is subdivided.
    mesh.rules.boundary = Boundary::EdgesAndCorners;
    mesh.set(names::NORMAL, Attribute::floats(Domain::Point, grid(&us, &vs, |_, _| Vec3::Y)));
    mesh.set(names::uv(0), Attribute::floats(Domain::Point, uvs));
    mesh
}

/// A box around the origin. Its sides fill a UV grid of three by two.
pub fn cuboid(size: Vec3) -> Mesh {
    const SIDES: [[u32; 4]; 6] = [[5, 1, 3, 7], [0, 4, 6, 2], [6, 7, 3, 2], [0, 1, 5, 4], [4, 5, 7, 6], [1, 0, 2, 3]];
    let corner = |bits: u32| (glam::uvec3(bits & 1, bits >> 1 & 1, bits >> 2).as_vec3() - 0.5) * size;
    let mut mesh = Mesh::new((0..8).map(corner).collect(), Faces::uniform(4, SIDES.concat()));
    let island = |side: u32| {
        [(0.03, 0.97), (0.97, 0.97), (0.97, 0.03), (0.03, 0.03)]
            .map(|at| (Vec2::from(at) + glam::uvec2(side % 3, side / 3).as_vec2()) / Vec2::new(3.0, 2.0))
    };
    mesh.set(names::uv(0), Attribute::floats(Domain::Corner, (0..6).flat_map(island).collect()));
    mesh.with_normals()
}

pub fn sphere(radius: f32, segments: usize, rings: usize) -> Mesh {
    let latitude = |ring: usize| {
        let (sin, cos) = libm::sincosf(std::f32::consts::PI * ring as f32 / rings as f32);
        Vec2::new(if ring.is_multiple_of(rings) { 0.0 } else { sin }, -cos) * radius
    };
    let mut mesh = lathe(&(0..=rings).map(latitude).collect::<Vec<_>>(), segments);
    let normals = mesh.positions.iter().map(|point| point.normalize_or(Vec3::Y)).collect();
    mesh.set(names::NORMAL, Attribute::floats(Domain::Point, normals));
    mesh
}

pub fn cylinder(radius: f32, height: f32, segments: usize, rings: usize) -> Mesh {
    let side = (0..=rings).map(|ring| Vec2::new(radius, height * ring as f32 / rings as f32));
    lathe(&[Vec2::ZERO].into_iter().chain(side).chain([Vec2::new(0.0, height)]).collect::<Vec<_>>(), segments)
        .with_normals()
}

/// Spins a profile of radius and height about Y. Where the radius is 0 it makes a pole. V follows the profile's length.
pub fn lathe(profile: &[Vec2], segments: usize) -> Mesh {
    let (mut positions, mut firsts, mut lengths) = (Vec::new(), Vec::new(), vec![0.0]);
    for point in profile {
        firsts.push(positions.len());
        positions.extend((0..if point.x == 0.0 { 1 } else { segments }).map(|segment| {
            let (sin, cos) = libm::sincosf(std::f32::consts::TAU * segment as f32 / segments as f32);
            Vec3::new(point.x * sin, point.y, point.x * cos)
        }));
    }
    profile.windows(2).for_each(|pair| lengths.push(lengths[lengths.len() - 1] + pair[0].distance(pair[1])));
    let (mut sizes, mut corners, mut uvs) = (Vec::new(), Vec::new(), Vec::new());
    for (ring, segment) in (1..profile.len()).flat_map(|ring| (0..segments).map(move |segment| (ring, segment))) {
        let before = corners.len();
        for (ring, step) in [(ring - 1, 0), (ring - 1, 1), (ring, 1), (ring, 0)] {
            let is_pole = profile[ring].x == 0.0;
            if !is_pole || step == 0 {
                corners.push((firsts[ring] + if is_pole { 0 } else { (segment + step) % segments }) as u32);
                let around = segment as f32 + if is_pole { 0.5 } else { step as f32 };
                uvs.push(Vec2::new(around / segments as f32, 1.0 - lengths[ring] / lengths[profile.len() - 1]));
            }
        }
        sizes.push((corners.len() - before) as u32);
    }
    let mut mesh = Mesh::new(positions, Faces::from_sizes(&sizes, corners));
    mesh.set(names::uv(0), Attribute::floats(Domain::Corner, uvs));
    mesh
}
