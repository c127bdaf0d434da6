//! Finds the loose pieces among some triangles of a model.
//!
//! Triangles join across edges, not corners. Where more than two meet at an edge, each joins the one that encloses the
//! same space, so bricks that share their corners still come apart.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3};
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::Groups;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::caps::folds_back;
use super::polygons::flattener;
use super::shell::{Shell, Triangle};
use super::solid::Origin;
use super::space::Bounds;
use crate::geometry::edge_order::sort_by_edge;
use crate::geometry::rebuild::{coincident_points, pieces, sides, undirected};

/// Faces that meet at less than this, in radians, lie on each other.
const COINCIDENT: f64 = 1e-3;

/// A shell as the model has it.
pub struct Loose {
    pub shell: Shell,
    /// Its other side, if the model has that as a second sheet on the same points.
    pub back: Vec<Triangle>,
}

#[derive(Clone, Copy)]
struct Side {
    ends: [u32; 2],
    triangle: u32,
    apex: u32,
}

/// The mesh must be of triangles. Those that repeat another, or have two corners in one place, are left out.
pub fn loose_pieces(mesh: &Mesh, faces: &[u32]) -> Vec<Loose> {
    let (points, mut triangles) = welded(mesh, faces);
    let links = links(&points, &triangles);
    let (shell_of, count) = pieces(triangles.len(), links.iter().map(|link| link.triangles));
    let members = Groups::new(count, shell_of.iter().copied());
    if links.iter().any(|link| link.is_crossed) {
        orient(&mut triangles, &links, &members);
    }

    let mut found: Vec<Loose> = Vec::new();
    let mut sheets: FxHashMap<Vec<u32>, usize> = FxHashMap::default();
    let mut number_in_shell = vec![0; points.len()];
    for members in members.iter() {
        let mut of_shell = Vec::from_iter(members.iter().map(|&triangle| triangles[triangle as usize]));
        let mut used = Vec::from_iter(of_shell.iter().flat_map(|triangle| triangle.points));
        used.par_sort_unstable();
        used.dedup();
        for (number, &point) in (0..).zip(&used) {
            number_in_shell[point as usize] = number;
        }
        for triangle in &mut of_shell {
            triangle.points = triangle.points.map(|point| number_in_shell[point as usize]);
        }
        let shell = Shell::new(used.iter().map(|&point| points[point as usize]).collect(), of_shell);
        let first = *sheets.entry(used).or_insert(found.len());
        match found.get_mut(first) {
            Some(front) if front.back.is_empty() && are_two_sides(&front.shell, &shell) => {
                front.back = shell.triangles().to_vec();
            }
            _ => found.push(Loose { shell, back: Vec::new() }),
        }
    }
    found
}

fn are_two_sides(front: &Shell, back: &Shell) -> bool {
    !front.open_edges().is_empty()
        && front.with_triangles([front.triangles(), back.triangles()].concat()).open_edges().is_empty()
}

fn welded(mesh: &Mesh, faces: &[u32]) -> (Vec<DVec3>, Vec<Triangle>) {
    let mut positions: Vec<Vec3> = Vec::new();
    let mut numbers: FxHashMap<u32, u32> = FxHashMap::default();
    let mut corners = Vec::with_capacity(3 * faces.len());
    for &point in faces.iter().flat_map(|&face| mesh.faces.points(face as usize)) {
        corners.push(*numbers.entry(point).or_insert_with(|| {
            positions.push(mesh.positions[point as usize]);
            positions.len() as u32 - 1
        }));
    }
    let points = Vec::from_iter(positions.iter().map(|point| point.as_dvec3()));
    let bounds = Bounds::of(&points);
    let precision = bounds.min.abs().max(bounds.max.abs()).max_element() * 1.5e-7;
    let firsts = coincident_points(&positions, (bounds.diagonal() * 1e-6).max(precision) as f32);

    let mut seen = FxHashSet::with_capacity_and_hasher(faces.len(), Default::default());
    let mut triangles = Vec::with_capacity(faces.len());
    for (corners, &face) in corners.as_chunks::<3>().0.iter().zip(faces) {
        let points @ [a, b, c] = corners.map(|point| firsts[point as usize]);
        if a != b && b != c && c != a && seen.insert(points.min([b, c, a]).min([c, a, b])) {
            triangles.push(Triangle { points, origin: Origin::Front(face) });
        }
    }
    (points, triangles)
}

struct Link {
    triangles: [u32; 2],
    /// One of the two faces the wrong way.
    is_crossed: bool,
}

fn links(points: &[DVec3], triangles: &[Triangle]) -> Vec<Link> {
    let mut all = Vec::with_capacity(3 * triangles.len());
    for (triangle, Triangle { points, .. }) in (0..).zip(triangles) {
        all.extend(sides(points).enumerate().map(|(k, ends)| Side { ends, triangle, apex: points[(k + 2) % 3] }));
    }
    let edge_of = |side: &Side| undirected(side.ends[0], side.ends[1]);
    sort_by_edge(&mut all, |side| (edge_of(side), side.triangle));

    let mut links = Vec::new();
    let mut alone = Vec::new();
    let link = |a: &Side, b: &Side| Link { triangles: [a.triangle, b.triangle], is_crossed: a.ends == b.ends };
    for around in all.chunk_by(|a, b| edge_of(a) == edge_of(b)) {
        match around {
            [side] => alone.push(*side),
            [a, b] if lie_on_each_other(points, a, b) => {}
            [a, b] => links.push(link(a, b)),
            _ => links.extend(enclosing_pairs(points, around).iter().map(|[a, b]| link(a, b))),
        }
    }

    // At a T-junction, an open edge runs back along part of another.
    let leaving = Groups::new(points.len(), alone.iter().map(|side| side.ends[0]));
    for side in &alone {
        for next in leaving.get(side.ends[1] as usize).iter().take(16).map(|&next| &alone[next as usize]) {
            if folds_back([side.ends[0], side.ends[1], next.ends[1]].map(|point| points[point as usize])) {
                links.push(link(side, next));
            }
        }
    }
    links
}

/// From the edge toward the triangle's third corner, at a right angle to the edge.
fn wing(points: &[DVec3], side: &Side) -> DVec3 {
    let [from, to, apex] = [side.ends[0], side.ends[1], side.apex].map(|point| points[point as usize]);
    (apex - from).reject_from(to - from)
}

fn lie_on_each_other(points: &[DVec3], a: &Side, b: &Side) -> bool {
    let [from, to] = a.ends.map(|point| points[point as usize]);
    let [first, second] = [a, b].map(|side| wing(points, side));
    // A triangle with no area points nowhere.
    let is_sliver = first.length().min(second.length()) < 1e-4 * from.distance(to);
    !is_sliver && first.normalize_or_zero().distance(second.normalize_or_zero()) < COINCIDENT
}

/// Going round an edge, a solid starts at a side that runs one way and ends at the next, which runs the other.
fn enclosing_pairs(points: &[DVec3], around: &[Side]) -> Vec<[Side; 2]> {
    let forward = around[0].ends;
    let axis = (points[forward[1] as usize] - points[forward[0] as usize]).normalize_or(DVec3::Y);
    let flatten = flattener(DVec3::ZERO, axis);
    let angle = |side: &Side| {
        let wing = flatten(wing(points, side));
        // Of two faces that lie on each other, the one that ends a solid comes first.
        let lead = if side.ends == forward { -COINCIDENT } else { COINCIDENT };
        (libm::atan2(wing.y, wing.x) + lead).rem_euclid(TAU)
    };
    let mut sorted = Vec::from_iter(around.iter().map(|side| (angle(side), *side)));
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let neighbours = (0..sorted.len()).map(|place| [sorted[place].1, sorted[(place + 1) % sorted.len()].1]);
    neighbours.filter(|[start, end]| start.ends != forward && end.ends == forward).collect()
}

/// Turns over the triangles that face against most of their shell.
fn orient(triangles: &mut [Triangle], links: &[Link], shells: &Groups) {
    let links_of = Groups::new(triangles.len(), links.iter().flat_map(|link| link.triangles));
    let mut is_against: Vec<Option<bool>> = vec![None; triangles.len()];
    for members in shells.iter() {
        let mut waiting = vec![(members[0], false)];
        while let Some((triangle, is_turned)) = waiting.pop() {
            if is_against[triangle as usize].is_some() {
                continue;
            }
            is_against[triangle as usize] = Some(is_turned);
            for &end in links_of.get(triangle as usize) {
                let link = &links[end as usize / 2];
                waiting.push((link.triangles[1 - end as usize % 2], is_turned != link.is_crossed));
            }
        }
        let against = members.iter().filter(|&&triangle| is_against[triangle as usize] == Some(true)).count();
        let fewer = Some(2 * against <= members.len());
        for &triangle in members.iter().filter(|&&triangle| is_against[triangle as usize] == fewer) {
            triangles[triangle as usize] = triangles[triangle as usize].turned();
        }
    }
}
