//! For the texels around UV islands, the nearest point of an island's outline.
//!
//! A block of texels is halved again and again. Each half keeps only the edges that could be the nearest for one of its
//! texels, so a texel is measured against a few edges however wide the gutter is. The result is exact.

use std::ops::Range;

use glam::Vec2;
use rustc_hash::FxHashSet;

/// A block with no more texels is not halved.
const SMALLEST_BLOCK: usize = 16;

/// A side of a face, from its corner `side` to the next. It is measured in texels.
#[derive(Clone, Copy)]
pub struct Edge {
    pub face: u32,
    pub side: u8,
    pub ends: [Vec2; 2],
}

impl Edge {
    /// How far along it the nearest point lies, from 0 to 1, and the squared distance to there.
    #[inline]
    fn nearest(&self, point: Vec2) -> (f32, f32) {
        let [from, to] = self.ends;
        let way = to - from;
        let share = ((point - from).dot(way) / way.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        (share, point.distance_squared(from + way * share))
    }
}

/// The sides that have no triangle beyond them.
pub fn outline(triangles: &[[Vec2; 3]]) -> Vec<Edge> {
    let edges = || {
        (0..).zip(triangles).flat_map(|(face, &[a, b, c])| {
            let area = (b - a).perp_dot(c - a);
            (0..).zip([[a, b], [b, c], [c, a]]).map(move |(side, ends)| (Edge { face, side, ends }, area))
        })
    };
    // Mirrored triangles run the other way round.
    let key = |[from, to]: [Vec2; 2], area: f32| -> [u64; 2] {
        bytemuck::cast(if area > 0.0 { [from, to] } else { [to, from] })
    };
    // Neighbours are mostly near in the list, so the set stays small.
    let mut unpaired = FxHashSet::default();
    for (edge, area) in edges().filter(|&(_, area)| area != 0.0) {
        if !unpaired.remove(&key(edge.ends, -area)) {
            unpaired.insert(key(edge.ends, area));
        }
    }
    unpaired.extend(edges().filter(|&(_, area)| area == 0.0).map(|(edge, area)| key(edge.ends, area)));
    // Of the edges that lie on each other, as those of a tree's leaves do, the first stands for all.
    edges().filter(|&(edge, area)| unpaired.remove(&key(edge.ends, area))).map(|(edge, _)| edge).collect()
}

#[derive(Clone)]
pub struct Block {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl Block {
    fn texels(&self) -> impl Iterator<Item = (usize, usize)> {
        self.rows.clone().flat_map(|y| self.columns.clone().map(move |x| (x, y)))
    }

    fn halves(&self) -> [Self; 2] {
        let halves = |range: &Range<usize>| {
            let middle = range.start.midpoint(range.end);
            [range.start..middle, middle..range.end]
        };
        if self.columns.len() > self.rows.len() {
            halves(&self.columns).map(|columns| Self { columns, ..self.clone() })
        } else {
            halves(&self.rows).map(|rows| Self { rows, ..self.clone() })
        }
    }
}

/// Where a search finds its texels, and leaves its results.
pub trait Texels {
    fn is_empty(&self, x: usize, y: usize) -> bool;
    /// The texel shows the place that is `share` of the way along the edge.
    fn show(&mut self, x: usize, y: usize, edge: &Edge, share: f32);
}

/// Fills the empty texels of a block that are within `reach` of an edge. Of equally near edges, the first counts.
pub fn fill(texels: &mut impl Texels, block: &Block, edges: &[Edge], reach: f32) {
    if edges.is_empty() || !block.texels().any(|(x, y)| texels.is_empty(x, y)) {
        return;
    }
    let first = centre_of(block.columns.start, block.rows.start);
    let last = centre_of(block.columns.end - 1, block.rows.end - 1);
    let middle = first.midpoint(last);
    let radius = middle.distance(first) + 0.01;
    let squares = Vec::from_iter(edges.iter().map(|edge| edge.nearest(middle).1));
    let least = squares.iter().copied().fold(f32::INFINITY, f32::min).sqrt();
    // No texel is further than `least + radius` from its nearest edge.
    let furthest = (least + radius).min(reach) + radius;
    let near = edges.iter().zip(squares).filter(|&(_, square)| square <= furthest * furthest);
    let near = Vec::from_iter(near.map(|(edge, _)| *edge));

    if block.columns.len() * block.rows.len() > SMALLEST_BLOCK && near.len() > 1 {
        for half in block.halves() {
            fill(texels, &half, &near, reach);
        }
        return;
    }
    for (x, y) in block.texels() {
        if !texels.is_empty(x, y) {
            continue;
        }
        let mut best = None;
        let mut limit = reach * reach;
        for edge in &near {
            let (share, square) = edge.nearest(centre_of(x, y));
            if square < limit {
                best = Some((edge, share));
                limit = square;
            }
        }
        if let Some((edge, share)) = best {
            texels.show(x, y, edge, share);
        }
    }
}

pub fn centre_of(x: usize, y: usize) -> Vec2 {
    Vec2::new(x as i32 as f32, y as i32 as f32) + 0.5
}
