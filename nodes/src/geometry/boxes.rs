//! A tree over boxes, which finds those near another box.

use glam::Vec3;

use super::median_tree;

const LEAF_SIZE: usize = 4;

pub(super) type Node<'a, Item> = median_tree::Node<'a, Item, LEAF_SIZE>;

/// The least and the greatest corner.
pub type Bounds = [Vec3; 2];

pub const NO_BOUNDS: Bounds = [Vec3::INFINITY, Vec3::NEG_INFINITY];

pub fn around(points: impl IntoIterator<Item = Vec3>) -> Bounds {
    points.into_iter().fold(NO_BOUNDS, |[min, max], point| [min.min(point), max.max(point)])
}

/// The box around points, without the furthest one in `one_in` on each side.
pub fn around_most(mut points: Vec<Vec3>, one_in: usize) -> Bounds {
    let mut bulk = NO_BOUNDS;
    if points.is_empty() {
        return bulk;
    }
    for axis in 0..3 {
        points.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
        bulk[0][axis] = points[points.len() / one_in][axis];
        bulk[1][axis] = points[points.len() - 1 - points.len() / one_in][axis];
    }
    bulk
}

pub fn corners_of([min, max]: Bounds) -> [Vec3; 8] {
    std::array::from_fn(|bits| Vec3::select(glam::BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), max, min))
}

pub fn is_empty([min, max]: Bounds) -> bool {
    min.x > max.x
}

/// The distance between two boxes; 0 where they touch.
pub fn gap(a: Bounds, b: Bounds) -> f32 {
    (a[0] - b[1]).max(b[0] - a[1]).max(Vec3::ZERO).length()
}

/// Puts items in the order of a tree's leaves. Each node is split across the longest side of its items' centres.
pub(super) fn sort_into_leaves<Item: Send>(items: &mut [Item], centre: impl Fn(&Item) -> Vec3 + Sync) {
    median_tree::sort(items, LEAF_SIZE, &|items| {
        let [min, max] = around(items.iter().map(&centre));
        let axis = (max - min).max_position();
        items.select_nth_unstable_by(items.len() / 2, |a, b| centre(a)[axis].total_cmp(&centre(b)[axis]));
    });
}

/// The box of each node of a tree, whose items are each some points and a number.
pub(super) fn node_boxes<const POINTS: usize>(items: &[([Vec3; POINTS], u32)]) -> Vec<Bounds> {
    Node::root(items).summaries(
        |leaf| around(leaf.iter().flat_map(|(points, _)| *points)),
        |low, high| [low[0].min(high[0]), low[1].max(high[1])],
    )
}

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
        sort_into_leaves(&mut items, |([min, max], _)| min.midpoint(*max));
        Self { nodes: node_boxes(&items), items }
    }

    /// Visits each box within `reach` of `from`, always in the same order.
    pub fn near(&self, from: Bounds, reach: f32, mut visit: impl FnMut(u32)) {
        let visit_all = |item, reach| {
            visit(item);
            reach
        };
        self.search(from, reach, |_| false, visit_all);
    }

    pub fn grouped<'a>(&self, of_boxes: &'a [u32]) -> Grouping<'a> {
        let of_nodes = Node::root(&self.items).common_groups(|&(_, item)| of_boxes[item as usize]);
        Grouping { of_boxes, of_nodes }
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
        let is_in_group = |node: usize| grouping.of_nodes[node] == Some(group);
        self.search(from, reach, is_in_group, |item, reach| {
            if grouping.of_boxes[item as usize] == group { reach } else { visit(item, reach) }
        });
    }

    fn search(
        &self,
        from: Bounds,
        mut reach: f32,
        skips: impl Fn(usize) -> bool,
        mut visit: impl FnMut(u32, f32) -> f32,
    ) {
        let distance = |node: usize| gap(self.nodes[node], from);
        let matters = |reach: &f32, node, distance| distance <= *reach && !skips(node);
        Node::root(&self.items).search(&mut reach, distance, f32::le, matters, |reach, (bounds, item)| {
            if gap(bounds, from) <= *reach {
                *reach = visit(item, *reach);
            }
        });
    }
}
