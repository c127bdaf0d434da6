//! Chains directed edges into rings, and fills rings with triangles that leave no edge open.

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use crate::geometry::edge_order::sort_by_edge;
use crate::geometry::rebuild::{sides, undirected};

pub type Ring = Vec<u32>;
/// An outline, then its holes.
pub type Shape = Vec<Ring>;

/// The edges that no other runs back along. Those of any set of faces form closed rings.
pub fn unmatched(edges: impl Iterator<Item = [u32; 2]>) -> Vec<[u32; 2]> {
    let mut signed = Vec::from_iter(edges.map(|[a, b]| (undirected(a, b), if a < b { 1i32 } else { -1 })));
    sort_by_edge(&mut signed, |&side| side);
    let mut left = Vec::new();
    for uses in signed.chunk_by(|a, b| a.0 == b.0) {
        let [low, high] = uses[0].0;
        let surplus: i32 = uses.iter().map(|(_, sign)| sign).sum();
        let edge = if surplus > 0 { [low, high] } else { [high, low] };
        if low != high {
            left.extend(std::iter::repeat_n(edge, surplus.unsigned_abs() as usize));
        }
    }
    left
}

/// No ring passes a point twice. Rings of two edges, which enclose nothing and close each other, are left out.
pub fn rings(edges: &[[u32; 2]]) -> Vec<Ring> {
    if let Some(ring) = short_ring(edges) {
        return vec![ring];
    }
    let mut edges = edges.to_vec();
    edges.sort_unstable();
    let first_from = |point: u32| edges.partition_point(|edge| edge[0] < point);
    // Each is kept at the first edge that leaves a point.
    let mut taken = vec![0; edges.len() + 1];
    let mut place_in_path: Vec<Option<usize>> = vec![None; edges.len() + 1];
    let mut rings = Vec::new();
    let mut path: Vec<u32> = Vec::new();
    for &[start, _] in &edges {
        let mut point = start;
        loop {
            let first = first_from(point);
            if let Some(place) = place_in_path[first].filter(|&place| path.get(place) == Some(&point)) {
                let ring = path.split_off(place);
                rings.extend((ring.len() >= 3).then_some(ring));
            }
            let Some(&[_, next]) = edges.get(first + taken[first]).filter(|edge| edge[0] == point) else { break };
            taken[first] += 1;
            place_in_path[first] = Some(path.len());
            path.push(point);
            point = next;
        }
        path.clear();
    }
    rings
}

/// The usual face: a few edges that form one ring.
fn short_ring(edges: &[[u32; 2]]) -> Option<Ring> {
    if !(3..=12).contains(&edges.len()) {
        return None;
    }
    let mut ring = Vec::with_capacity(edges.len());
    let mut point = edges[0][0];
    while !ring.contains(&point) {
        ring.push(point);
        point = edges.iter().find(|edge| edge[0] == point)?[1];
    }
    (ring.len() == edges.len() && point == ring[0]).then_some(ring)
}

/// Coordinates on a plane, in which what turns counter-clockwise about the normal has a positive area.
pub fn flattener(origin: DVec3, normal: DVec3) -> impl Fn(DVec3) -> DVec2 + Copy {
    let across = normal.any_orthonormal_vector();
    let up = normal.cross(across);
    move |point| DVec2::new((point - origin).dot(across), (point - origin).dot(up))
}

/// The rings of a flat face, with each hole after the smallest outline around it.
pub fn shapes(edges: &[[u32; 2]], points: &[DVec3], normal: DVec3) -> Vec<Shape> {
    let rings = rings(edges);
    if rings.len() < 2 {
        return rings.into_iter().map(|ring| vec![ring]).collect();
    }
    let flatten = flattener(points[rings[0][0] as usize], normal);
    let flat = |point: u32| flatten(points[point as usize]);
    let holds = |ring: &[u32], at: DVec2| {
        let crosses =
            |[a, b]: &[DVec2; 2]| (a.y > at.y) != (b.y > at.y) && at.x < a.x + (at.y - a.y) / (b.y - a.y) * (b.x - a.x);
        sides(ring).map(|side| side.map(flat)).filter(crosses).count() % 2 == 1
    };
    let mut by_area = Vec::from_iter(rings.into_iter().map(|ring| (twice_area(&ring, flat), ring)));
    by_area.sort_by(|a, b| a.0.total_cmp(&b.0));
    let outlines = by_area.split_off(by_area.partition_point(|(area, _)| *area < 0.0));
    let mut shapes: Vec<Shape> = outlines.into_iter().map(|(_, outline)| vec![outline]).collect();
    for (_, hole) in by_area {
        match shapes.iter_mut().find(|shape| holds(&shape[0], flat(hole[0]))) {
            Some(shape) => shape.push(hole),
            None => shapes.push(vec![hole]),
        }
    }
    shapes
}

fn twice_area(ring: &[u32], flat: impl Fn(u32) -> DVec2) -> f64 {
    sides(ring).map(|[a, b]| flat(a).perp_dot(flat(b))).sum()
}

pub fn fan(ring: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    (2..ring.len()).map(|corner| [ring[0], ring[corner - 1], ring[corner]])
}

/// Whether a fan from the first corner fills the ring, with no triangle so thin that rounding could turn it over.
pub fn is_fan(ring: &[u32], points: &[DVec3], normal: DVec3) -> bool {
    fan(ring).all(|triangle| {
        let [a, b, c] = triangle.map(|point| points[point as usize]);
        let rounding = 1e-6 * a.abs().max_element().max(c.abs().max_element());
        (b - a).cross(c - a).dot(normal) > rounding * (a.distance(b) + a.distance(c))
    })
}

/// Triangles whose open edges are exactly the shape's rings, even where those cross themselves.
pub fn fill(shape: &[Ring], points: &[DVec3], normal: DVec3) -> Vec<[u32; 3]> {
    let corners = shape.concat();
    let flatten = flattener(points[corners[0] as usize], normal);
    let flat = |point: u32| flatten(points[point as usize]);
    let mut hole_starts = Vec::new();
    for ring in &shape[..shape.len() - 1] {
        hole_starts.push(hole_starts.last().unwrap_or(&0) + ring.len() as u32);
    }
    let mut ears: Vec<u32> = Vec::new();
    earcut::Earcut::new().earcut(corners.iter().map(|&point| flat(point).to_array()), &hole_starts, &mut ears);
    let mut triangles: Vec<[u32; 3]> =
        ears.as_chunks().0.iter().map(|ear: &[u32; 3]| ear.map(|corner| corners[corner as usize])).collect();
    let filled: f64 = triangles.iter().map(|triangle| twice_area(triangle, flat)).sum();
    if filled * twice_area(&shape[0], flat) < 0.0 {
        triangles.iter_mut().for_each(|triangle| triangle.reverse());
    }

    // Ear clipping skips points on straight lines. They are put back, by dividing the triangle beside them.
    let inner = triangles.iter().flat_map(|triangle| sides(triangle)).map(|[a, b]| [b, a]);
    let gaps = rings(&unmatched(shape.iter().flat_map(|ring| sides(ring)).chain(inner)));
    if gaps.is_empty() {
        return triangles;
    }
    let mut owners = FxHashMap::default();
    for (index, triangle) in triangles.iter().enumerate() {
        owners.extend(sides(triangle).map(|side| (side, index)));
    }
    for mut gap in gaps {
        let beside = sides(&gap).enumerate().find_map(|(place, [a, b])| {
            let owner = *owners.get(&[b, a])?;
            let corner = sides(&triangles[owner]).position(|side| side == [b, a])?;
            Some((place, owner, triangles[owner][(corner + 2) % 3]))
        });
        let Some((place, owner, apex)) = beside else {
            triangles.extend(fan(&gap));
            continue;
        };
        gap.rotate_left(place + 1);
        for (step, pair) in gap.windows(2).enumerate() {
            let triangle = [apex, pair[0], pair[1]];
            let index = if step == 0 { owner } else { triangles.len() };
            triangles.resize(triangles.len().max(index + 1), triangle);
            triangles[index] = triangle;
            owners.extend(sides(&triangle).map(|side| (side, index)));
        }
    }
    triangles
}
