//! Joins flat charts along their seams, longest first. This unrolls pipes and beams, and takes in stray faces.
//!
//! The smaller chart is moved to the seam, pinned there and relaxed. The join stands if that chart is not strained,
//! keeps clear of the other, and the two together waste little more room than they did apart.

use glam::{Vec2, Vec3};
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use rustc_hash::{FxHashMap, FxHashSet};

use super::chart::{Chart, Side};
use super::outline::{self, Frame, bounds, boxes_meet, clash, overlaps_itself};
use super::relax::{is_folded, is_strained, relax, turn_between};
use super::surface::{NONE, Surface, THINNEST};
use crate::geometry::rebuild::{pieces, undirected};

/// How much more room charts may take for being joined.
const WASTE: f32 = 1.1;
/// How far the two sides of a seam may differ, as a share of the smaller chart's size.
const MISFIT: f32 = 0.3;
/// The same for a chart that is slow to relax, where only a join that is likely to stand is tried.
const MISFIT_OF_LARGE: f32 = 0.03;
const LARGE: usize = 2000;
/// A join must close this share of the smaller chart's border.
const SHORTEST_SEAM: f32 = 0.08;
/// Places that lie within a gutter in the map must lie within this many on the surface.
const NEIGHBOURLY: f32 = 4.0;

/// In the surface's units.
#[derive(Clone, Copy)]
pub struct Limits {
    pub longest: f32,
    pub gutter: f32,
}

#[derive(Default)]
struct Piece {
    chart: Chart,
    hull: Vec<Vec2>,
    length: f32,
    /// The room that its patches took apart.
    allowance: f32,
}

/// A side of the smaller chart, with the vertices of the larger one that its ends would become.
#[derive(Clone, Copy)]
struct Stitch {
    side: Side,
    onto: [u32; 2],
}

struct Stitcher<'a> {
    surface: &'a Surface,
    limits: Limits,
    progress: &'a Progress,
    pieces: Vec<Piece>,
    /// For each corner.
    piece_of: Vec<u32>,
    vertex_of: Vec<u32>,
}

pub fn stitch(surface: &Surface, charts: Vec<Chart>, limits: Limits, progress: &Progress) -> Result<Vec<Chart>> {
    let unset = vec![NONE; surface.points.len()];
    let mut stitcher =
        Stitcher { surface, limits, progress, pieces: Vec::new(), piece_of: unset.clone(), vertex_of: unset };
    for (index, chart) in (0..).zip(charts) {
        progress.check()?;
        for &[corner, vertex] in &chart.corners {
            stitcher.piece_of[corner as usize] = index;
            stitcher.vertex_of[corner as usize] = vertex;
        }
        let hull = outline::hull(chart.border_points());
        let (allowance, length) = room_and_length(&hull, limits.gutter);
        stitcher.pieces.push(Piece { chart, hull, length, allowance });
    }
    let mut refused = FxHashSet::default();
    for side in stitcher.seams() {
        progress.check()?;
        let size = |side: u32| stitcher.pieces[stitcher.piece_of[side as usize] as usize].chart.triangles.len();
        let mut sides = [side, surface.twins[side as usize]];
        sides.sort_by_key(|&side| size(side));
        let [small, large] = sides.map(|side| stitcher.piece_of[side as usize]);
        // Two large charts may meet along many patches, and are tried once.
        if small != large && (size(sides[0]) < LARGE || refused.insert([small, large])) {
            stitcher.try_seam(sides[0], small, large)?;
        }
    }
    Ok(stitcher.pieces.into_iter().map(|piece| piece.chart).filter(|chart| !chart.corners.is_empty()).collect())
}

/// What a chart takes of the map lies between its hull and its frame.
fn room_and_length(hull: &[Vec2], gutter: f32) -> (f32, f32) {
    let size = Frame::around(hull, gutter).size;
    let inside: f32 = outline::sides(hull).map(|[from, to]| (from - hull[0]).perp_dot(to - hull[0]) / 2.0).sum();
    (inside.midpoint(size.element_product()) + gutter * size.element_sum() + gutter * gutter, size.x)
}

impl Stitcher<'_> {
    /// The longest side between each two charts that meet, in order of the length of their whole seam.
    fn seams(&self) -> Vec<u32> {
        let mut sides = Vec::new();
        for (index, piece) in (0..).zip(&self.pieces) {
            for &Side { corner, .. } in &piece.chart.border {
                let other = self.surface.twin(corner).map(|twin| self.piece_of[twin as usize]);
                if let Some(other) = other.filter(|&other| other > index) {
                    sides.push((undirected(index, other), self.surface.length(corner), corner));
                }
            }
        }
        sides.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        let seams = sides.chunk_by(|a, b| a.0 == b.0);
        let mut seams = Vec::from_iter(seams.map(|seam| (seam.iter().map(|side| side.1).sum::<f32>(), seam[0].2)));
        seams.sort_by(|a, b| b.0.total_cmp(&a.0));
        seams.into_iter().map(|(_, side)| side).collect()
    }

    /// Tries the unbroken run of the seam that holds `side`, and failing that a hinge on that side alone.
    fn try_seam(&mut self, side: u32, small: u32, large: u32) -> Result<()> {
        let stitch_at = |&side: &Side| {
            let twin = self.surface.twin(side.corner).filter(|&twin| self.piece_of[twin as usize] == large)?;
            Some(Stitch { side, onto: [self.surface.next(twin), twin].map(|corner| self.vertex_of[corner as usize]) })
        };
        let seam = Vec::from_iter(self.pieces[small as usize].chart.border.iter().filter_map(stitch_at));
        let Some(first) = seam.iter().position(|stitch| stitch.side.corner == side) else { return Ok(()) };
        let end = |stitch: &Stitch, end: usize| (stitch.side.ends[end], stitch.onto[end]);
        let starting_at: FxHashMap<_, u32> = seam.iter().map(|stitch| end(stitch, 0)).zip(0..).collect();
        let links = (0..).zip(&seam).filter_map(|(index, stitch)| Some([index, *starting_at.get(&end(stitch, 1))?]));
        let (run_of, _) = pieces(seam.len(), links);
        let run = seam.iter().zip(&run_of).filter(|&(_, run)| *run == run_of[first]);
        let run = Vec::from_iter(run.map(|(stitch, _)| *stitch));
        if !self.try_join(&run, small, large)? && run.len() > 1 {
            self.try_join(&[seam[first]], small, large)?;
        }
        Ok(())
    }

    fn try_join(&mut self, run: &[Stitch], small: u32, large: u32) -> Result<bool> {
        let [guest, host] = [small, large].map(|index| &self.pieces[index as usize]);
        let length: f32 = run.iter().map(|stitch| self.surface.length(stitch.side.corner)).sum();
        if length < SHORTEST_SEAM * guest.chart.perimeter() {
            return Ok(false);
        }
        let mut pins = Vec::from_iter(run.iter().flat_map(|stitch| stitch.side.ends.into_iter().zip(stitch.onto)));
        pins.sort_unstable();
        pins.dedup();
        if pins.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Ok(false);
        }
        let pairs = pins.iter().map(|&(own, onto)| [guest.chart.uvs[own as usize], host.chart.uvs[onto as usize]]);
        let pairs = Vec::from_iter(pairs);
        let place = best_fit(&pairs);
        let misfit = pairs.iter().map(|&[from, to]| place(from).distance(to)).fold(0.0, f32::max);
        let allowed = if guest.chart.triangles.len() < LARGE { MISFIT } else { MISFIT_OF_LARGE };
        if misfit > allowed * guest.chart.area.sqrt() {
            return Ok(false);
        }
        let hull = outline::hull(guest.hull.iter().map(|&at| place(at)).chain(host.hull.iter().copied()));
        let (room, length) = room_and_length(&hull, self.limits.gutter);
        let allowance = guest.allowance + host.allowance;
        if room > WASTE * allowance || length > self.limits.longest.max(1.001 * host.length.max(guest.length)) {
            return Ok(false);
        }

        let mut moved = Chart { uvs: guest.chart.uvs.iter().map(|&uv| place(uv)).collect(), ..guest.chart.clone() };
        for &(own, onto) in &pins {
            moved.uvs[own as usize] = host.chart.uvs[onto as usize];
        }
        let is_bent = misfit > 1e-4 * guest.chart.area.sqrt();
        if is_bent {
            relax(&mut moved, &Vec::from_iter(pins.iter().map(|pin| pin.0)), self.progress)?;
        }
        if is_folded(&moved) || is_bent && (is_strained(&moved) || overlaps_itself(&moved, self.progress)?) {
            return Ok(false);
        }
        let closed: FxHashSet<u32> = run
            .iter()
            .flat_map(|stitch| [stitch.side.corner, self.surface.twins[stitch.side.corner as usize]])
            .collect();
        moved.border.retain(|side| !closed.contains(&side.corner));
        if !self.keeps_clear(&moved, &host.chart, &closed)? {
            return Ok(false);
        }

        self.pieces[small as usize] = Piece::default();
        let host = &mut self.pieces[large as usize];
        host.chart.border.retain(|side| !closed.contains(&side.corner));
        (host.hull, host.length, host.allowance) = (hull, length, allowance);
        self.absorb(large, &moved, &pins);
        Ok(true)
    }

    fn keeps_clear(&self, guest: &Chart, host: &Chart, closed: &FxHashSet<u32>) -> Result<bool> {
        let reach = self.limits.gutter + THINNEST;
        let extent = bounds(guest.uvs.iter().copied());
        for theirs in &host.border {
            let their_box = bounds(host.ends(theirs));
            if !boxes_meet(extent, their_box, reach) || closed.contains(&theirs.corner) {
                continue;
            }
            self.progress.check()?;
            let theirs = Segment::new(host, theirs);
            let near = guest.border.iter().filter(|own| boxes_meet(bounds(guest.ends(own)), their_box, reach));
            for own in near.map(|own| Segment::new(guest, own)) {
                if clash(own.flat, theirs.flat) || own.bleeds_into(&theirs, reach) || theirs.bleeds_into(&own, reach) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// `pins` are the vertices of `guest` that the host has already.
    fn absorb(&mut self, index: u32, guest: &Chart, pins: &[(u32, u32)]) {
        let host = &mut self.pieces[index as usize].chart;
        let mut renamed = vec![NONE; guest.uvs.len()];
        for &(own, onto) in pins {
            renamed[own as usize] = onto;
        }
        for (own, name) in renamed.iter_mut().enumerate().filter(|(_, name)| **name == NONE) {
            *name = host.uvs.len() as u32;
            host.uvs.push(guest.uvs[own]);
            host.positions.push(guest.positions[own]);
        }
        let rename = |vertex: u32| renamed[vertex as usize];
        host.triangles.extend(guest.triangles.iter().map(|triangle| triangle.map(rename)));
        host.border.extend(guest.border.iter().map(|side| Side { ends: side.ends.map(rename), ..*side }));
        host.area += guest.area;
        for &[corner, vertex] in &guest.corners {
            host.corners.push([corner, rename(vertex)]);
            self.piece_of[corner as usize] = index;
            self.vertex_of[corner as usize] = rename(vertex);
        }
    }
}

/// The turn and shift that bring the first of each pair nearest to the second.
fn best_fit(pairs: &[[Vec2; 2]]) -> impl Fn(Vec2) -> Vec2 + use<> {
    let [from, to] = [0, 1].map(|end| pairs.iter().map(|pair| pair[end]).sum::<Vec2>() / pairs.len() as f32);
    let turn = pairs.iter().map(|pair| turn_between(pair[0] - from, pair[1] - to)).sum::<Vec2>().normalize_or(Vec2::X);
    move |at| turn.rotate(at - from) + to
}

/// A side of a border, in the map and on the surface.
struct Segment {
    flat: [Vec2; 2],
    solid: [Vec3; 2],
}

impl Segment {
    fn new(chart: &Chart, side: &Side) -> Self {
        Self { flat: chart.ends(side), solid: side.ends.map(|vertex| chart.positions[vertex as usize]) }
    }

    /// Whether one of its ends lies within `reach` of the other in the map, though far from it on the surface.
    fn bleeds_into(&self, other: &Self, reach: f32) -> bool {
        let [from, to] = other.flat;
        self.flat.into_iter().zip(self.solid).any(|(flat, solid)| {
            let share =
                ((flat - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
            flat.distance(from.lerp(to, share)) < reach
                && solid.distance(other.solid[0].lerp(other.solid[1], share)) > NEIGHBOURLY * reach
        })
    }
}
