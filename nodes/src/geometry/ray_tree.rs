//! A tree over triangles for millions of rays.
//!
//! It takes longer to build than a [`Bvh`](super::bvh::Bvh), and is faster to search: it splits where the halves have
//! the least surface, and each node tests its four children at once.

use std::ops::Range;

use glam::{Vec3, Vec3A, Vec4};
use kiln_graph::Result;
use kiln_graph::eval::Progress;

use super::boxes::Bounds;
use super::bvh::{Contact, point_on_triangle, ray_on_triangle};

const WIDTH: usize = 4;
const LEAF_SIZE: usize = 2;
const BINS: usize = 12;
/// Below this level nodes are just halved, which bounds the depth.
const LEVELS_BY_SURFACE: usize = 14;
const MAX_WAITING: usize = 3 * (LEVELS_BY_SURFACE + 16) + 1;
/// A node with fewer triangles is built with no check for cancellation.
const CHECKED_FROM: usize = 4096;

/// A node's index times four, or a leaf's first triangle times four plus its count.
#[derive(Clone, Copy, Default)]
struct Link(u32);

impl Link {
    fn index(self) -> usize {
        self.0 as usize / 4
    }

    fn leaf(self) -> Option<Range<usize>> {
        let count = self.0 as usize % 4;
        (count > 0).then(|| self.index()..self.index() + count)
    }
}

#[derive(Clone, Copy)]
struct Node {
    /// For each axis, the children's least and greatest coordinates. A missing child has the least above the greatest.
    planes: [[Vec4; 2]; 3],
    children: [Link; WIDTH],
}

#[derive(Clone, Copy)]
struct Extent([Vec3A; 2]);

impl Extent {
    const NONE: Self = Self([Vec3A::INFINITY, Vec3A::NEG_INFINITY]);

    fn and(self, other: Self) -> Self {
        Self([self.0[0].min(other.0[0]), self.0[1].max(other.0[1])])
    }

    fn centre(self) -> Vec3A {
        self.0[0].midpoint(self.0[1])
    }

    fn surface(self) -> f32 {
        let size = (self.0[1] - self.0[0]).max(Vec3A::ZERO);
        size.x * size.y + size.y * size.z + size.z * size.x
    }
}

type Item = (Extent, u32);

pub struct RayTree {
    nodes: Vec<Node>,
    /// Each triangle's corners and its first index, in the order of the leaves.
    triangles: Vec<([Vec3; 3], u32)>,
}

/// A box that moves along a direction. A ray is one with no size.
struct SweptBox {
    /// For each axis: which plane it comes to first, where its front and back are, and the inverse of its speed.
    axes: [(usize, Vec4, Vec4, Vec4); 3],
}

impl SweptBox {
    #[inline]
    fn new(bounds: Bounds, direction: Vec3) -> Self {
        let along = |axis: usize| {
            let speed = if direction[axis] == 0.0 { 1e-30 } else { direction[axis] };
            let first = usize::from(speed < 0.0);
            (first, Vec4::splat(bounds[1 - first][axis]), Vec4::splat(bounds[first][axis]), Vec4::splat(1.0 / speed))
        };
        Self { axes: [along(0), along(1), along(2)] }
    }

    /// How far it moves before it touches each child; infinity if it never does.
    #[inline]
    fn entries(&self, node: &Node) -> Vec4 {
        let mut enters = Vec4::ZERO;
        let mut leaves = Vec4::INFINITY;
        for (planes, &(first, front, back, inverse)) in node.planes.iter().zip(&self.axes) {
            enters = enters.max((planes[first & 1] - front) * inverse);
            leaves = leaves.min((planes[!first & 1] - back) * inverse);
        }
        Vec4::select(enters.cmple(leaves * (1.0 + 1e-6)), enters, Vec4::INFINITY)
    }
}

/// The distance from a box to each child.
#[inline]
fn gaps(node: &Node, [low, high]: Bounds) -> Vec4 {
    let gap = |axis: usize| (node.planes[axis][0] - high[axis]).max(low[axis] - node.planes[axis][1]).max(Vec4::ZERO);
    (gap(0) * gap(0) + gap(1) * gap(1) + gap(2) * gap(2)).map(f32::sqrt)
}

impl RayTree {
    pub fn new(positions: &[Vec3], triangles: &[[u32; 3]], progress: &Progress) -> Result<Self> {
        let corners = |triangle: u32| triangles[triangle as usize].map(|point| positions[point as usize]);
        let item = |triangle: u32| {
            let [a, b, c] = corners(triangle).map(Vec3A::from);
            (Extent([a.min(b).min(c), a.max(b).max(c)]), triangle)
        };
        let mut items = Vec::from_iter((0..triangles.len() as u32).map(item));
        let mut nodes = Vec::new();
        build(&mut nodes, &mut items, 0..triangles.len(), 0, progress)?;
        Ok(Self { nodes, triangles: items.into_iter().map(|(_, triangle)| (corners(triangle), triangle)).collect() })
    }

    /// The first contact along a ray, within `reach`, that `accept` agrees to. Both sides of a triangle count.
    #[inline]
    pub fn cast(
        &self,
        origin: Vec3,
        direction: Vec3,
        reach: f32,
        accept: impl Fn(&Contact) -> bool,
    ) -> Option<Contact> {
        let ray = SweptBox::new([origin; 2], direction);
        self.search(reach, |node| ray.entries(node), |[a, b, c]| ray_on_triangle(origin, direction, a, b, c), accept)
    }

    /// The nearest contact within `reach` that `accept` agrees to.
    pub fn nearest(&self, point: Vec3, reach: f32, accept: impl Fn(&Contact) -> bool) -> Option<Contact> {
        self.search(reach, |node| gaps(node, [point; 2]), |corners| Some(point_on_triangle(point, corners)), accept)
    }

    /// Visits each triangle that a box may touch as it moves `reach` along a direction, for as long as `visit` agrees.
    #[inline]
    pub fn sweep(&self, bounds: Bounds, direction: Vec3, reach: f32, visit: impl FnMut(&[Vec3; 3], u32) -> bool) {
        let slider = SweptBox::new(bounds, direction);
        self.walk(|node| slider.entries(node).cmplt(Vec4::splat(reach)).bitmask(), visit);
    }

    /// Whether more than `count` triangles may touch a box.
    pub fn has_more_within(&self, bounds: Bounds, count: usize) -> bool {
        let mut found = 0;
        let visit = |_: &[Vec3; 3], _| {
            found += 1;
            found <= count
        };
        self.walk(|node| gaps(node, bounds).cmpeq(Vec4::ZERO).bitmask(), visit);
        found > count
    }

    /// `entered` gives a bit for each child to look into.
    #[inline]
    fn walk(&self, entered: impl Fn(&Node) -> u32, mut visit: impl FnMut(&[Vec3; 3], u32) -> bool) {
        let mut waiting = [Link::default(); MAX_WAITING + 1];
        let mut count = 1;
        while count > 0 {
            count -= 1;
            if let Some(leaf) = waiting[count].leaf() {
                for (corners, triangle) in &self.triangles[leaf] {
                    if !visit(corners, *triangle) {
                        return;
                    }
                }
                continue;
            }
            let node = &self.nodes[waiting[count].index()];
            let bits = entered(node);
            for (lane, &child) in node.children.iter().enumerate() {
                waiting[count] = child;
                count += (bits as usize >> lane) & usize::from(child.0 != 0);
            }
        }
    }

    #[inline]
    fn search(
        &self,
        mut limit: f32,
        least_distances: impl Fn(&Node) -> Vec4,
        touch: impl Fn([Vec3; 3]) -> Option<(Vec3, f32)>,
        accept: impl Fn(&Contact) -> bool,
    ) -> Option<Contact> {
        let mut best = None;
        let mut waiting = [(Link::default(), 0.0); MAX_WAITING];
        let mut count = 1;
        while count > 0 {
            count -= 1;
            let (link, distance) = waiting[count];
            if distance >= limit {
                continue;
            }
            let Some(leaf) = link.leaf() else {
                let node = &self.nodes[link.index()];
                let distances = least_distances(node);
                let first = count;
                let mut bits = distances.cmplt(Vec4::splat(limit)).bitmask();
                while bits != 0 {
                    let lane = bits.trailing_zeros() as usize % WIDTH;
                    bits &= bits - 1;
                    if node.children[lane].0 == 0 {
                        continue;
                    }
                    waiting[count] = (node.children[lane], distances[lane]);
                    // The nearest is taken first.
                    if count > first && waiting[count].1 > waiting[count - 1].1 {
                        waiting.swap(count, count - 1);
                    }
                    count += 1;
                }
                continue;
            };
            for &(corners, triangle) in &self.triangles[leaf] {
                if let Some((weights, distance)) = touch(corners)
                    && distance < limit
                {
                    let contact = Contact::new(corners, triangle, weights, distance);
                    if accept(&contact) {
                        best = Some(contact);
                        limit = distance;
                    }
                }
            }
        }
        best
    }
}

fn build(
    nodes: &mut Vec<Node>,
    items: &mut [Item],
    all: Range<usize>,
    level: usize,
    progress: &Progress,
) -> Result<Link> {
    if all.len() >= CHECKED_FROM {
        progress.check()?;
    }
    let mut shares = vec![all];
    while shares.len() < WIDTH {
        let largest = (0..shares.len()).max_by_key(|&share| shares[share].len()).unwrap_or(0);
        let Range { start, end } = shares[largest];
        if end - start <= LEAF_SIZE {
            break;
        }
        let cut = (level < LEVELS_BY_SURFACE).then(|| split(&mut items[start..end])).flatten();
        let middle = start + cut.unwrap_or_else(|| halve(&mut items[start..end]));
        shares[largest].end = middle;
        shares.push(middle..end);
    }
    let index = nodes.len();
    nodes.push(Node { planes: [[Vec4::INFINITY, Vec4::NEG_INFINITY]; 3], children: Default::default() });
    for (lane, share) in shares.into_iter().filter(|share| !share.is_empty()).enumerate() {
        let Extent(ends) = items[share.clone()].iter().fold(Extent::NONE, |all, (item, _)| all.and(*item));
        for (axis, planes) in nodes[index].planes.iter_mut().enumerate() {
            planes[0][lane] = ends[0][axis];
            planes[1][lane] = ends[1][axis];
        }
        nodes[index].children[lane] = if share.len() <= LEAF_SIZE {
            Link((4 * share.start + share.len()) as u32)
        } else {
            build(nodes, items, share, level + 1, progress)?
        };
    }
    Ok(Link(4 * index as u32))
}

fn centres(items: &[Item]) -> [Vec3A; 2] {
    items.iter().fold(Extent::NONE, |all, (item, _)| all.and(Extent([item.centre(); 2]))).0
}

fn halve(items: &mut [Item]) -> usize {
    let [min, max] = centres(items);
    let axis = (max - min).max_position();
    items.select_nth_unstable_by(items.len() / 2, |a, b| a.0.centre()[axis].total_cmp(&b.0.centre()[axis]));
    items.len() / 2
}

/// Sorts items to either side of the plane that leaves the least surface times count, and gives the first side's count.
fn split(items: &mut [Item]) -> Option<usize> {
    let [min, max] = centres(items);
    let scale = BINS as f32 / (max - min);
    let bin_of =
        |item: &Item, axis: usize| (((item.0.centre() - min) * scale)[axis] as u32).min(BINS as u32 - 1) as usize;
    let mut best = None;
    let mut least_cost = f32::INFINITY;
    for axis in 0..3 {
        let mut bins = [(Extent::NONE, 0); BINS];
        for item in &*items {
            let (extent, count) = &mut bins[bin_of(item, axis)];
            *extent = extent.and(item.0);
            *count += 1;
        }
        let mut from_here_on = [Extent::NONE; BINS + 1];
        for bin in (0..BINS).rev() {
            from_here_on[bin] = from_here_on[bin + 1].and(bins[bin].0);
        }
        let mut before = Extent::NONE;
        let mut count = 0;
        for (bin, &(extent, in_bin)) in bins.iter().enumerate().filter(|(_, (_, in_bin))| *in_bin > 0) {
            let cost = before.surface() * count as f32 + from_here_on[bin].surface() * (items.len() - count) as f32;
            if count > 0 && cost < least_cost {
                least_cost = cost;
                best = Some((axis, bin));
            }
            before = before.and(extent);
            count += in_bin;
        }
    }
    let (axis, bin) = best?;
    Some(partition(items, |item| bin_of(item, axis) < bin))
}

/// Moves the items that `come_first` to the front, and counts them.
pub(super) fn partition<T>(items: &mut [T], comes_first: impl Fn(&T) -> bool) -> usize {
    let mut count = 0;
    for index in 0..items.len() {
        if comes_first(&items[index]) {
            items.swap(count, index);
            count += 1;
        }
    }
    count
}
