//! The distance from a start to each point of a mesh: over its surface, or along the wood of a tree.
//!
//! Over a surface it is Dijkstra's search on the welded points, in which a triangle with two known corners is unfolded
//! so that the way runs straight across it, and in which loose pieces are linked where they lie close.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::Groups;
use rayon::prelude::*;

use super::bvh::{Bvh, Contact};
use super::hierarchy::{BranchPoint, branch_points_of};
use super::rebuild::{coincident_points, pieces, sides, weld_tolerance};

pub enum Start {
    /// The place on the surface that is nearest to this one.
    Nearest(Vec3),
    Points(Vec<u32>),
}

/// A way through the air from one point to another.
#[derive(Clone, Copy)]
struct Link {
    from: u32,
    to: u32,
    length: f32,
}

struct Search<'a> {
    positions: &'a [Vec3],
    triangles: &'a [[u32; 3]],
    corners_at: Groups,
    distances: Vec<f32>,
    is_final: Vec<bool>,
    /// By the bits of the distance, which order as it does.
    waiting: BinaryHeap<Reverse<(u32, u32)>>,
}

/// Each start point, and how far it is from the start.
fn seeds(mesh: &Mesh, triangles: &[[u32; 3]], surface: &Bvh, start: &Start) -> Vec<(u32, f32)> {
    match start {
        Start::Points(points) => points.iter().map(|&point| (point, 0.0)).collect(),
        Start::Nearest(place) => {
            let Some(contact) = surface.nearest(*place, f32::INFINITY, |_| true) else {
                return vec![(triangles[0][0], 0.0)];
            };
            triangles[contact.triangle]
                .map(|point| (point, mesh.positions[point as usize].distance(contact.point)))
                .into()
        }
    }
}

/// Pieces are linked wherever they lie within `gap`.
pub fn over_surface(mesh: &Mesh, start: &Start, gap: f32, progress: &Progress) -> Result<Vec<f32>> {
    let welded = coincident_points(&mesh.positions, weld_tolerance(mesh));
    let mut triangles = mesh.triangle_points(&mesh.triangles());
    for point in triangles.as_flattened_mut() {
        *point = welded[*point as usize];
    }
    let surface = Bvh::new(&mesh.positions, &triangles);
    let mut search = Search {
        positions: &mesh.positions,
        triangles: &triangles,
        corners_at: Groups::new(mesh.positions.len(), triangles.as_flattened().iter().copied()),
        distances: vec![f32::INFINITY; mesh.positions.len()],
        is_final: vec![false; mesh.positions.len()],
        waiting: BinaryHeap::new(),
    };
    let links = search.links(&surface, gap, progress)?;
    for (point, distance) in seeds(mesh, &triangles, &surface, start) {
        search.offer(welded[point as usize], distance);
    }
    search.run(&links, progress)?;
    let distances = welded.iter().map(|&point| search.distances[point as usize]);
    Ok(distances.map(|distance| if distance.is_finite() { distance } else { 0.0 }).collect())
}

impl Search<'_> {
    /// Links between pieces, both ways: those within `gap`, and then the shortest ones that make all pieces one.
    fn links(&self, surface: &Bvh, gap: f32, progress: &Progress) -> Result<Vec<Link>> {
        let used = Vec::from_iter(
            (0..self.positions.len() as u32).filter(|&point| !self.corners_at.get(point as usize).is_empty()),
        );
        let mut links: Vec<Link> = Vec::new();
        let mut reach = gap;
        let mut is_first_round = true;
        loop {
            let edges = self.triangles.iter().flat_map(|triangle| sides(triangle));
            let (piece_of, count) =
                pieces(self.positions.len(), edges.chain(links.iter().map(|link| [link.from, link.to])));
            let mut sizes = vec![0usize; count];
            for &point in &used {
                sizes[piece_of[point as usize] as usize] += 1;
            }
            let largest = (0..count).max_by_key(|&piece| sizes[piece]).unwrap_or(0) as u32;
            if sizes.iter().filter(|size| **size > 0).count() <= 1 || !reach.is_finite() {
                return Ok(links);
            }
            let piece_of_triangle = |triangle: usize| piece_of[self.triangles[triangle][0] as usize];
            let of_nodes = surface.pieces_of_nodes(piece_of_triangle);
            let leap = |&point: &u32| {
                progress.check()?;
                let piece = piece_of[point as usize];
                // After the first round, the largest piece does not search: the others will find it.
                let searches = is_first_round || piece != largest;
                let is_other = |contact: &Contact| piece_of_triangle(contact.triangle) != piece;
                let place = self.positions[point as usize];
                let contact = searches
                    .then(|| surface.nearest_skipping(place, reach, |node| of_nodes[node] == Some(piece), is_other));
                Ok(contact.flatten().map(|contact| (point, contact)))
            };
            let mut leaps: Vec<_> =
                used.par_iter().map(leap).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
            if !is_first_round {
                leaps.sort_by(|a, b| {
                    (piece_of[a.0 as usize].cmp(&piece_of[b.0 as usize])).then(a.1.distance.total_cmp(&b.1.distance))
                });
                leaps.dedup_by_key(|(point, _)| piece_of[*point as usize]);
            }
            for (point, contact) in leaps {
                for corner in self.triangles[contact.triangle] {
                    let length = contact.distance + contact.point.distance(self.positions[corner as usize]);
                    links.extend([Link { from: point, to: corner, length }, Link { from: corner, to: point, length }]);
                }
            }
            is_first_round = false;
            reach = (2.0 * reach).max(1e-3 * self.extent());
        }
    }

    fn extent(&self) -> f32 {
        self.positions.iter().map(|place| place.distance(self.positions[0])).fold(1e-30, f32::max)
    }

    fn offer(&mut self, point: u32, distance: f32) {
        if distance < self.distances[point as usize] && !self.is_final[point as usize] {
            self.distances[point as usize] = distance;
            self.waiting.push(Reverse((distance.to_bits(), point)));
        }
    }

    fn run(&mut self, links: &[Link], progress: &Progress) -> Result<()> {
        let links_at = Groups::new(self.positions.len(), links.iter().map(|link| link.from));
        let mut done = 0;
        while let Some(Reverse((_, point))) = self.waiting.pop() {
            if std::mem::replace(&mut self.is_final[point as usize], true) {
                continue;
            }
            done += 1;
            if done % 4096 == 0 {
                progress.advance(done, self.positions.len())?;
            }
            for index in 0..self.corners_at.get(point as usize).len() {
                let corner = self.corners_at.get(point as usize)[index] as usize;
                let [next, last] = [1, 2].map(|step| self.triangles[corner / 3][(corner + step) % 3]);
                self.offer(next, self.across(point, last, next));
                self.offer(last, self.across(point, next, last));
            }
            for link in links_at.get(point as usize).iter().map(|&link| links[link as usize]) {
                self.offer(link.to, self.distances[point as usize] + link.length);
            }
        }
        Ok(())
    }

    /// The distance to a triangle's corner `to`, from the corner `from` and, if it is known, the third one.
    fn across(&self, from: u32, third: u32, to: u32) -> f32 {
        let [a, b, c] = [from, third, to].map(|point| self.positions[point as usize].as_dvec3());
        let [to_a, to_b] = [from, third].map(|point| f64::from(self.distances[point as usize]));
        let along_edge = to_a + a.distance(c);
        let base = a.distance(b);
        if !to_b.is_finite() || base == 0.0 {
            return along_edge as f32;
        }
        // In the triangle's plane, with the known edge along X: the corner lies above it, and the start below.
        let corner_x = (c - a).dot(b - a) / base;
        let corner_y = (a.distance_squared(c) - corner_x * corner_x).max(0.0).sqrt();
        let start_x = (to_a * to_a - to_b * to_b + base * base) / (2.0 * base);
        let start_y = (to_a * to_a - start_x * start_x).sqrt();
        let crossing = start_x + (corner_x - start_x) * start_y / (start_y + corner_y);
        let straight = ((corner_x - start_x).powi(2) + (corner_y + start_y).powi(2)).sqrt();
        // Where two fronts meet, the start that they suggest lies nearer than either.
        let is_sound = (0.0..=base).contains(&crossing) && straight >= to_a.min(to_b);
        (if is_sound { straight.min(along_edge) } else { along_edge }) as f32
    }
}

/// `None` for a mesh with no hierarchy. A plant with no start is reached over the ground.
pub fn along_wood(mesh: &Mesh, start: &Start, progress: &Progress) -> Result<Option<Vec<f32>>> {
    let Some((hierarchy, points)) = mesh.hierarchy.as_ref().zip(branch_points_of(mesh)) else { return Ok(None) };
    let branches = &hierarchy.branches;
    let starts: Vec<(BranchPoint, Vec3)> = match start {
        Start::Points(chosen) => {
            chosen.iter().map(|&point| (points[point as usize], mesh.positions[point as usize])).collect()
        }
        Start::Nearest(place) => {
            let triangles = mesh.triangle_points(&mesh.triangles());
            let contact = Bvh::new(&mesh.positions, &triangles).nearest(*place, f32::INFINITY, |_| true);
            Vec::from_iter(contact.map(|contact| {
                let corners = triangles[contact.triangle].map(|point| points[point as usize]);
                let u = Vec3::from(corners.map(|corner| corner.u)).dot(contact.weights);
                (BranchPoint { u, ..corners[0] }, contact.point)
            }))
        }
    };
    // For each branch, where ways enter it: the `curve_u`, and the metres so far.
    let mut entries: Vec<Vec<(f32, f32)>> = vec![Vec::new(); branches.len()];
    for (start, _) in &starts {
        entries[start.limb as usize].push((start.u, 0.0));
    }
    let reach = |entries: &[Vec<(f32, f32)>], branch: usize, u: f32| {
        let ways = entries[branch].iter().map(|(entry, way)| way + (u - entry).abs() * branches[branch].length);
        ways.fold(f32::INFINITY, f32::min)
    };
    for (index, branch) in branches.iter().enumerate().rev() {
        entries[index].sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        entries[index].dedup();
        let at_base = reach(&entries, index, 0.0);
        if let Some(parent) = branch.parent.filter(|_| at_base.is_finite()) {
            entries[parent as usize].push((branch.attach_u, at_base));
        }
    }
    for (index, branch) in branches.iter().enumerate() {
        progress.check()?;
        let way = match branch.parent {
            Some(parent) => reach(&entries, parent as usize, branch.attach_u),
            None if entries[index].is_empty() => {
                starts.iter().map(|(_, place)| place.distance(branch.pivot)).fold(1e12, f32::min)
            }
            None => continue,
        };
        entries[index].push((0.0, way));
    }
    let distance = |(point, place): (&BranchPoint, &Vec3)| {
        // Ground and clutter belong to the trunk's base, however far from it they lie.
        let branch = &branches[point.limb as usize];
        let is_ground = point.u == 0.0 && branch.parent.is_none();
        let beyond = if is_ground { (place.distance(branch.pivot) - 2.0 * branch.radius).max(0.0) } else { 0.0 };
        reach(&entries, point.limb as usize, point.u) + point.leaf.unwrap_or(0.0) + beyond
    };
    Ok(Some(points.par_iter().zip(&mesh.positions[..]).map(distance).collect()))
}
