//! A tree over boxes, which finds those near another box.

use glam::Vec3;

const LEAF_SIZE: usize = 4;

/// The least and the greatest corner.
pub type Bounds = [Vec3; 2];

pub const NO_BOUNDS: Bounds = [Vec3::INFINITY, Vec3::NEG_INFINITY];

pub fn around(points: impl IntoIterator<Item = Vec3>) -> Bounds {
    points.into_iter().fold(NO_BOUNDS, |[min, max], point| [min.min(point), max.max(point)])
}

pub fn is_empty([min, max]: Bounds) -> bool {
    min.x > max.x
}

/// The distance between two boxes; 0 where they touch.
pub fn gap(a: Bounds, b: Bounds) -> f32 {
    (a[0] - b[1]).max(b[0] - a[1]).max(Vec3::ZERO).length()
}

/// A complete binary tree in an array: node i has the children 2i and 2i + 1, and each splits its boxes in half.
pub struct BoxTree {
    items: Vec<(Bounds, u32)>,
    nodes: Vec<Bounds>,
}

/// For each node of a tree, the group that all its boxes are in, if they are.
pub struct Grouping<'a> {
    of_boxes: &'a [u32],
    of_nodes: Vec<Option<u32>>,
}

impl BoxTree {
    /// Empty boxes are never found.
    pub fn new(boxes: &[Bounds]) -> Self {
        let mut items = Vec::from_iter(boxes.iter().copied().zip(0..).filter(|(bounds, _)| !is_empty(*bounds)));
        let mut nodes = vec![NO_BOUNDS; 2 * items.len().div_ceil(LEAF_SIZE).next_power_of_two()];
        build(&mut items, 1, &mut nodes);
        Self { items, nodes }
    }

    /// Visits each box within `reach` of `from`, always in the same order.
    pub fn near(&self, from: Bounds, reach: f32, mut visit: impl FnMut(u32)) {
        let mut search = Search {
            nodes: &self.nodes,
            from,
            reach,
            skips: |_| false,
            visit: |item, reach| {
                visit(item);
                reach
            },
        };
        search.descend(1, &self.items);
    }

    pub fn grouped<'a>(&self, of_boxes: &'a [u32]) -> Grouping<'a> {
        let mut grouping = Grouping { of_boxes, of_nodes: vec![None; self.nodes.len()] };
        grouping.fill(1, &self.items);
        grouping
    }

    /// Visits the boxes outside `group`, about from near to far. `visit` takes how far to look, and gives that anew.
    pub fn near_outside(
        &self,
        from: Bounds,
        reach: f32,
        grouping: &Grouping,
        group: u32,
        mut visit: impl FnMut(u32, f32) -> f32,
    ) {
        let mut search = Search {
            nodes: &self.nodes,
            from,
            reach,
            skips: |node: usize| grouping.of_nodes[node] == Some(group),
            visit: |item, reach| if grouping.of_boxes[item as usize] == group { reach } else { visit(item, reach) },
        };
        search.descend(1, &self.items);
    }
}

fn build(items: &mut [(Bounds, u32)], node: usize, nodes: &mut [Bounds]) {
    nodes[node] = around(items.iter().flat_map(|(bounds, _)| *bounds));
    if items.len() <= LEAF_SIZE {
        return;
    }
    let centre = |([min, max], _): &(Bounds, u32)| min.midpoint(*max);
    let [min, max] = around(items.iter().map(centre));
    let axis = (max - min).max_position();
    let half = items.len() / 2;
    items.select_nth_unstable_by(half, |a, b| centre(a)[axis].total_cmp(&centre(b)[axis]));
    let (left, right) = items.split_at_mut(half);
    build(left, 2 * node, nodes);
    build(right, 2 * node + 1, nodes);
}

impl Grouping<'_> {
    fn fill(&mut self, node: usize, items: &[(Bounds, u32)]) -> Option<u32> {
        self.of_nodes[node] = if items.len() <= LEAF_SIZE {
            let mut groups = items.iter().map(|&(_, item)| self.of_boxes[item as usize]);
            groups.next().filter(|&first| groups.all(|group| group == first))
        } else {
            let (left, right) = items.split_at(items.len() / 2);
            let of_right = self.fill(2 * node + 1, right);
            self.fill(2 * node, left).filter(|&group| Some(group) == of_right)
        };
        self.of_nodes[node]
    }
}

struct Search<'a, Skips, Visit> {
    nodes: &'a [Bounds],
    from: Bounds,
    reach: f32,
    skips: Skips,
    visit: Visit,
}

impl<Skips: Fn(usize) -> bool, Visit: FnMut(u32, f32) -> f32> Search<'_, Skips, Visit> {
    fn descend(&mut self, node: usize, items: &[(Bounds, u32)]) {
        if items.len() <= LEAF_SIZE {
            for &(bounds, item) in items {
                if gap(bounds, self.from) <= self.reach {
                    self.reach = (self.visit)(item, self.reach);
                }
            }
            return;
        }
        let (left, right) = items.split_at(items.len() / 2);
        let mut children = [(2 * node, left), (2 * node + 1, right)]
            .map(|(child, items)| (gap(self.nodes[child], self.from), child, items));
        if children[1].0 < children[0].0 {
            children.reverse();
        }
        for (distance, child, items) in children {
            if distance <= self.reach && !(self.skips)(child) {
                self.descend(child, items);
            }
        }
    }
}
