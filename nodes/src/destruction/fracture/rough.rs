//! Makes flat cuts rough. Each cut is shaped once and given to the pieces on both sides, so they still fit.
//!
//! Its crack zigzags within the triangles of the outside, which so keeps its shape. Inside the crack, points are
//! lifted by less than their distance to any other face.

use glam::DVec3;
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::facets::Facets;
use super::polygons::{fill, flattener, shapes};
use super::shell::Shell;
use super::solid::{Face, Origin, Solid};
use super::space::{Bounds, Plane, area_vector, distance_to_segment, middle};
use super::voronoi::Share;
use crate::geometry::rebuild::sides;
use crate::random::Random;

#[derive(Clone, Copy)]
pub struct Roughness {
    /// From 0 to 1.
    pub amount: f64,
    /// About how many facets lie across a cut.
    pub detail: usize,
}

/// A piece, seen from one of its cuts.
struct Bank<'a> {
    solid: &'a Solid,
    /// The face of the outside that has each edge.
    outside: FxHashMap<[u32; 2], &'a Face>,
    /// What lies beyond this will be cut off, and needs no facets.
    limit: Option<Plane>,
}

impl Bank<'_> {
    fn cut_toward(&self, cell: u32) -> Option<&Face> {
        self.solid.faces.iter().find(|face| face.origin == Origin::Cut(cell))
    }

    /// The distance from a point of an edge to the other edges of its face.
    fn room_beside(&self, face: &Face, edge: [u32; 2], at: DVec3) -> f64 {
        let others = self.solid.edges(face).iter().filter(|&&other| other != edge);
        others.map(|&other| distance_to_segment(at, self.solid.ends(other))).fold(f64::INFINITY, f64::min)
    }

    /// The distance from a point of a cut to the other cuts.
    fn room_above(&self, cut: &Face, at: DVec3) -> f64 {
        let others =
            self.solid.faces.iter().filter(|face| face.origin.triangle().is_none() && face.origin != cut.origin);
        others.map(|face| self.solid.plane(face).height(at).abs()).fold(f64::INFINITY, f64::min)
    }
}

/// A rough cut. Its points are numbered from those that the two pieces have already, on to its own.
struct Seam {
    shares: [usize; 2],
    /// Each old point's number in the two pieces.
    old: Vec<[u32; 2]>,
    new: Vec<DVec3>,
    /// Paths that replace edges, with their ends. These and the triangles run as the first piece's face does.
    cracks: Vec<Vec<u32>>,
    triangles: Vec<[u32; 3]>,
}

impl Roughness {
    /// About how many a chunk from inside a solid has.
    pub fn triangles_of_piece(self) -> usize {
        55 + 7 * self.detail * self.detail / 2
    }

    /// `shares` are those of `shell`, in the order of their cells.
    pub fn apply(
        self,
        shares: &mut [Share],
        shell: &Shell,
        limit: impl Fn(&Solid) -> Option<Plane> + Sync,
        seed: u64,
        progress: &Progress,
    ) -> Result<()> {
        // Built here, or each thread would build its own.
        shell.bvh();
        let banks: Vec<Bank> = shares.par_iter().map(|share| bank(&share.solid, limit(&share.solid))).collect();
        let mut pairs = Vec::new();
        for (first, share) in shares.iter().enumerate() {
            for face in &share.solid.faces {
                if let Origin::Cut(cell) = face.origin
                    && cell > share.cell
                    && let Ok(second) = shares.binary_search_by_key(&cell, |other| other.cell)
                {
                    pairs.push([first, second]);
                }
            }
        }
        let seam = |pair: [usize; 2]| {
            progress.check()?;
            let cells = pair.map(|share| shares[share].cell);
            let mut random = Random::new(seed ^ (u64::from(cells[0]) << 32 | u64::from(cells[1])));
            Ok(self.seam(pair, pair.map(|share| &banks[share]), cells, shell, &mut random))
        };
        let seams: Vec<Option<Seam>> = pairs.into_par_iter().map(seam).collect::<Result<_>>()?;
        drop(banks);

        let mut seams_of: Vec<Vec<(&Seam, usize, u32)>> = vec![Vec::new(); shares.len()];
        for seam in seams.iter().flatten() {
            for side in 0..2 {
                seams_of[seam.shares[side]].push((seam, side, shares[seam.shares[1 - side]].cell));
            }
        }
        shares.par_iter_mut().zip(seams_of).for_each(|(share, seams)| share.solid = with_seams(&share.solid, &seams));
        Ok(())
    }

    /// `None` leaves the cut flat: it is too small, or rounding has given its two sides different corners.
    fn seam(
        self,
        shares: [usize; 2],
        banks: [&Bank; 2],
        cells: [u32; 2],
        shell: &Shell,
        random: &mut Random,
    ) -> Option<Seam> {
        let cuts = [banks[0].cut_toward(cells[1])?, banks[1].cut_toward(cells[0])?];
        let (solid, normal) = (banks[0].solid, cuts[0].normal);
        let limits = Vec::from_iter(banks.iter().filter_map(|bank| bank.limit));
        let size = banks.map(|bank| kept_size(bank.solid, bank.limit)).into_iter().fold(f64::INFINITY, f64::min);
        let step = size / (1.0 + self.detail as f64);
        let (old, outline) = matched_points(banks, cuts, 1e-6 * size)?;

        let mut flat = Vec::from_iter(old.iter().map(|&[point, _]| solid.points[point as usize]));
        let mut new = Vec::new();
        let mut cracks = Vec::new();
        let mut edges = Vec::new();
        for [from, to] in outline {
            let mut path = vec![from];
            let (start, end) = (old[from as usize], old[to as usize]);
            for (at, moved) in self.zigzag(banks, [[end[0], start[0]], [start[1], end[1]]], step, random) {
                path.push(flat.len() as u32);
                flat.push(at);
                new.push(moved);
            }
            path.push(to);
            edges.extend(path.windows(2).map(|pair| [pair[0], pair[1]]));
            cracks.extend((path.len() > 2).then_some(path));
        }

        let flatten = flattener(flat[0], normal);
        let triangles = shapes(&edges, &flat, normal).iter().flat_map(|shape| fill(shape, &flat, normal)).collect();
        let mut facets = Facets::new(flat.iter().map(|&point| flatten(point)).collect(), triangles);
        let kept = |triangle: &[u32; 3], flat: &[DVec3]| kept_part(triangle.map(|point| flat[point as usize]), &limits);
        let area: f64 = facets.triangles.iter().map(|triangle| kept(triangle, &flat).0).sum();
        let bumps = ((1.5 * area / (step * step) + 0.7) as usize).min(2 * self.detail * self.detail);
        for _ in 0..bumps {
            let parts = facets.triangles.iter().map(|triangle| kept(triangle, &flat)).enumerate();
            let (largest, (_, at)) = parts.max_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
            facets.insert(largest, flatten(at));
            let outside = shell.bvh().nearest(at.as_vec3(), step as f32, |_| true);
            let room = outside.map_or(step, |contact| f64::from(contact.distance));
            let room = room.min(banks[0].room_above(cuts[0], at)).min(banks[1].room_above(cuts[1], at));
            let side = if random.unit() < 0.5 { -1.0 } else { 1.0 };
            flat.push(at);
            new.push(at + normal * side * self.amount * room * f64::from(random.between(0.4, 0.7)));
        }
        (!new.is_empty()).then_some(Seam { shares, old, new, cracks, triangles: facets.triangles })
    }

    /// Points along an edge of a cut, each with where it moves to. `edges` are that edge in each piece's outside.
    fn zigzag(self, banks: [&Bank; 2], edges: [[u32; 2]; 2], step: f64, random: &mut Random) -> Vec<(DVec3, DVec3)> {
        let [Some(first), Some(second)] = [0, 1].map(|side| banks[side].outside.get(&edges[side])) else {
            return Vec::new();
        };
        let [from, to] = banks[1].solid.ends(edges[1]);
        let count = ((from.distance(to) / step + 0.4) as usize).min(2 * self.detail);
        let stride = from.distance(to) / (count + 1) as f64;
        let into_second = second.normal.cross(to - from).normalize_or_zero();
        let mut goes_into_second = random.unit() < 0.5;
        let mut points = Vec::new();
        for place in 1..=count {
            let at = from.lerp(to, (place as f64 + f64::from(random.between(-0.25, 0.25))) / (count + 1) as f64);
            // Under half the way to another edge, so that two cracks never cross.
            let room = 0.48 * banks[0].room_beside(first, edges[0], at).min(banks[1].room_beside(second, edges[1], at));
            let swing = (self.amount * stride * f64::from(random.between(0.3, 0.7))).min(room);
            points.push((at, at + into_second * if goes_into_second { swing } else { -swing }));
            goes_into_second = !goes_into_second;
        }
        points
    }
}

fn bank(solid: &Solid, limit: Option<Plane>) -> Bank<'_> {
    let mut outside = FxHashMap::default();
    for face in solid.faces.iter().filter(|face| face.origin.triangle().is_some()) {
        outside.extend(solid.edges(face).iter().map(|&edge| (edge, face)));
    }
    Bank { solid, outside, limit }
}

fn kept_size(solid: &Solid, limit: Option<Plane>) -> f64 {
    let kept = solid.points.iter().filter(|&&point| limit.is_none_or(|limit| limit.height(point) <= 0.0));
    Bounds::of(&Vec::from_iter(kept.copied())).diagonal()
}

/// The area and the middle of what lies behind the planes.
fn kept_part(triangle: [DVec3; 3], limits: &[Plane]) -> (f64, DVec3) {
    if limits.is_empty() {
        return (area_vector(triangle).length(), middle(triangle));
    }
    let mut corners = triangle.to_vec();
    for limit in limits {
        let all = std::mem::take(&mut corners);
        for (&from, &to) in all.iter().zip(all.iter().cycle().skip(1)) {
            let (start, end) = (limit.height(from), limit.height(to));
            corners.extend((start <= 0.0).then_some(from));
            corners.extend(((start <= 0.0) != (end <= 0.0)).then(|| from.lerp(to, start / (start - end))));
        }
    }
    let area = (2..corners.len()).map(|k| area_vector([corners[0], corners[k - 1], corners[k]]).length()).sum();
    (area, corners.iter().sum::<DVec3>() / corners.len().max(1) as f64)
}

/// The corners of a cut by their numbers in both pieces, and the first piece's edges by their places in that list.
type Matched = (Vec<[u32; 2]>, Vec<[u32; 2]>);

fn matched_points(banks: [&Bank; 2], cuts: [&Face; 2], tolerance: f64) -> Option<Matched> {
    let at = |side: usize, point: u32| banks[side].solid.points[point as usize];
    let edges = [0, 1].map(|side| banks[side].solid.edges(cuts[side]));
    let [first, second] = [0, 1].map(|side| {
        // No model's corners line up across this direction.
        let place = |point: u32| at(side, point).dot(DVec3::new(0.531_7, 0.713_9, 0.455_3));
        let mut points = Vec::from_iter(edges[side].iter().map(|edge| edge[0]));
        points.sort_by(|&a, &b| place(a).total_cmp(&place(b)).then(a.cmp(&b)));
        points.dedup();
        points
    });
    let pairs = Vec::from_iter(first.iter().zip(&second).map(|(&a, &b)| [a, b]));
    if first.len() != second.len() || pairs.iter().any(|&[a, b]| at(0, a).distance(at(1, b)) > tolerance) {
        return None;
    }
    let places: FxHashMap<u32, u32> = first.into_iter().zip(0..).collect();
    let outline = Vec::from_iter(edges[0].iter().map(|edge| edge.map(|point| places[&point])));
    let mut mirrored = Vec::from_iter(outline.iter().map(|&[a, b]| [pairs[b as usize][1], pairs[a as usize][1]]));
    let mut wanted = edges[1].to_vec();
    mirrored.sort_unstable();
    wanted.sort_unstable();
    (mirrored == wanted).then_some((pairs, outline))
}

/// Each seam comes with the side that this solid is on, and the cell on the other.
fn with_seams(solid: &Solid, seams: &[(&Seam, usize, u32)]) -> Solid {
    let mut rough = Solid::on_points(solid.points.clone(), false);
    let mut detours: FxHashMap<[u32; 2], Vec<u32>> = FxHashMap::default();
    let mut facets: FxHashMap<u32, Vec<[u32; 3]>> = FxHashMap::default();
    for &(seam, side, beyond) in seams {
        let mut numbers = Vec::from_iter(seam.old.iter().map(|pair| pair[side]));
        numbers.extend(seam.new.iter().map(|&point| rough.add_point(point)));
        for crack in &seam.cracks {
            let mut path = Vec::from_iter(crack.iter().map(|&point| numbers[point as usize]));
            if side == 0 {
                path.reverse();
            }
            detours.insert([path[0], path[path.len() - 1]], path);
        }
        let renumbered =
            |&[a, b, c]: &[u32; 3]| if side == 0 { [a, b, c] } else { [a, c, b] }.map(|k| numbers[k as usize]);
        facets.insert(beyond, seam.triangles.iter().map(renumbered).collect());
    }
    for face in &solid.faces {
        if let Origin::Cut(cell) = face.origin
            && let Some(triangles) = facets.get(&cell)
        {
            triangles.iter().for_each(|triangle| rough.add_face(sides(triangle), face.normal, Origin::Facet));
            continue;
        }
        let mut edges = Vec::new();
        for edge in solid.edges(face) {
            match detours.remove(edge) {
                Some(path) => edges.extend(path.windows(2).map(|pair| [pair[0], pair[1]])),
                None => edges.push(*edge),
            }
        }
        rough.add_face(edges, face.normal, face.origin);
    }
    rough
}
