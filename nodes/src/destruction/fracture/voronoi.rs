//! Voronoi cells, and the share of a solid that lies in each. Both go down a tree of the seeds, so that the work for a
//! cell depends on its surroundings and not on the whole.

use glam::DVec3;
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use rayon::prelude::*;

use super::solid::{Origin, Solid};
use super::space::{Bounds, Plane};
use crate::geometry::median_tree;

const LEAF_SIZE: usize = 6;
/// A solid with fewer points costs more to trim to a box than the trimming saves.
const MIN_POINTS_TRIMMED: usize = 48;

type Node<'a> = median_tree::Node<'a, u32, LEAF_SIZE>;

pub struct SeedTree<'a> {
    seeds: &'a [DVec3],
    order: Vec<u32>,
    bounds: Vec<Bounds>,
}

impl<'a> SeedTree<'a> {
    pub fn new(seeds: &'a [DVec3]) -> Self {
        let around = |seed: u32| Bounds::of(&[seeds[seed as usize]]);
        let mut order = Vec::from_iter(0..seeds.len() as u32);
        median_tree::sort(&mut order, LEAF_SIZE, &|of_node| {
            let bounds = of_node.iter().map(|&seed| around(seed)).fold(Bounds::EMPTY, Bounds::and);
            let axis = (bounds.max - bounds.min).max_position();
            let coordinate = |seed: u32| seeds[seed as usize][axis];
            of_node.select_nth_unstable_by(of_node.len() / 2, |&a, &b| coordinate(a).total_cmp(&coordinate(b)));
        });
        Self { seeds, bounds: node_boxes(&order, around), order }
    }

    /// Visits the seeds of each node that still `matters`, those near `at` first.
    fn search<T>(&self, at: DVec3, state: &mut T, matters: impl Fn(&T, Bounds) -> bool, visit: impl Fn(&mut T, u32)) {
        let distance = |node: usize| self.bounds[node].distance_squared(at);
        let matters = |state: &T, node: usize, _| matters(state, self.bounds[node]);
        Node::root(&self.order).search(state, distance, f64::lt, matters, visit);
    }

    pub fn nearest(&self, at: DVec3) -> usize {
        let mut best = (f64::INFINITY, 0);
        let visit = |best: &mut (f64, u32), seed: u32| {
            let distance = self.seeds[seed as usize].distance_squared(at);
            if distance < best.0 {
                *best = (distance, seed);
            }
        };
        self.search(at, &mut best, |best, bounds| bounds.distance_squared(at) < best.0, visit);
        best.1 as usize
    }

    fn cell(&self, index: usize, within: &Solid) -> Cell {
        let site = self.seeds[index];
        // A seed cuts the cell only if it is nearer than the cell's own to one of the corners.
        let matters = |cell: &Solid, bounds: Bounds| {
            cell.points.iter().any(|&corner| bounds.distance_squared(corner) <= corner.distance_squared(site))
        };
        let visit = |cell: &mut Solid, seed: u32| {
            let other = self.seeds[seed as usize];
            if other == site {
                // Of two seeds in one place, the first has the cell.
                if (seed as usize) < index {
                    *cell = Solid::default();
                }
            } else if let Some(smaller) = cell.cut(Plane::between(site, other), Origin::Cut(seed)) {
                *cell = smaller;
            }
        };
        let mut cell = within.clone();
        self.search(site, &mut cell, matters, visit);

        let mut neighbours = Vec::new();
        for face in &cell.faces {
            if let Origin::Cut(seed) = face.origin {
                neighbours.push(seed);
            }
        }
        let distance = |seed: u32| self.seeds[seed as usize].distance_squared(site);
        neighbours.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        let bounds = cell.bounds();
        Cell { neighbours, bounds: bounds.grown(1e-3 * bounds.diagonal()) }
    }
}

/// For each node of the tree, the box around those of its seeds.
fn node_boxes(order: &[u32], of_seed: impl Fn(u32) -> Bounds) -> Vec<Bounds> {
    let of_leaf = |leaf: &[u32]| leaf.iter().map(|&seed| of_seed(seed)).fold(Bounds::EMPTY, Bounds::and);
    Node::root(order).summaries(of_leaf, Bounds::and)
}

struct Cell {
    neighbours: Vec<u32>,
    /// A little too large, so that nothing is left of the faces that trimming to it makes.
    bounds: Bounds,
}

pub struct Diagram<'a> {
    tree: SeedTree<'a>,
    cells: Vec<Cell>,
    /// For each node of the tree, the box around its cells.
    reach: Vec<Bounds>,
}

/// What a cell holds of a solid.
pub struct Share {
    pub cell: u32,
    pub solid: Solid,
}

impl<'a> Diagram<'a> {
    pub fn new(seeds: &'a [DVec3], bounds: Bounds, progress: &Progress) -> Result<Self> {
        let tree = SeedTree::new(seeds);
        let within = Solid::cuboid(bounds.grown(1e-3 * bounds.diagonal()));
        let cell = |index: usize| progress.check().map(|()| tree.cell(index, &within));
        let cells: Vec<Cell> = (0..seeds.len()).into_par_iter().map(cell).collect::<Result<_>>()?;
        let reach = node_boxes(&tree.order, |seed| cells[seed as usize].bounds);
        Ok(Self { tree, cells, reach })
    }

    /// In the order of the cells. Those that hold nothing are left out.
    pub fn divide(&self, solid: &Solid, progress: &Progress) -> Result<Vec<Share>> {
        let mut shares = self.divide_among(Node::root(&self.tree.order), solid, progress)?;
        shares.sort_by_key(|share| share.cell);
        Ok(shares)
    }

    fn divide_among(&self, node: Node, solid: &Solid, progress: &Progress) -> Result<Vec<Share>> {
        progress.check()?;
        let reach = self.reach[node.index];
        if !reach.meets(solid.bounds()) {
            return Ok(Vec::new());
        }
        let walls = reach.planes().map(|plane| (plane, Origin::Inside));
        let trimmed = if solid.points.len() < MIN_POINTS_TRIMMED { None } else { cut_by(solid, walls) };
        let solid = trimmed.as_ref().unwrap_or(solid);
        let Some([low, high]) = node.children() else {
            return Ok(node.items.iter().filter_map(|&cell| self.share(cell, solid)).collect());
        };
        let (low, high) =
            rayon::join(|| self.divide_among(low, solid, progress), || self.divide_among(high, solid, progress));
        let mut shares = low?;
        shares.extend(high?);
        Ok(shares)
    }

    fn share(&self, cell: u32, solid: &Solid) -> Option<Share> {
        let Cell { neighbours, bounds } = &self.cells[cell as usize];
        if !bounds.meets(solid.bounds()) {
            return None;
        }
        let seed = |index: u32| self.tree.seeds[index as usize];
        let walls = neighbours.iter().map(|&other| (Plane::between(seed(cell), seed(other)), Origin::Cut(other)));
        let solid = cut_by(solid, walls).unwrap_or_else(|| solid.clone());
        (!solid.faces.is_empty()).then_some(Share { cell, solid })
    }
}

/// `None` if no plane cuts it.
fn cut_by(solid: &Solid, walls: impl Iterator<Item = (Plane, Origin)>) -> Option<Solid> {
    let mut left: Option<Solid> = None;
    for (plane, origin) in walls {
        if let Some(smaller) = left.as_ref().unwrap_or(solid).cut(plane, origin) {
            left = Some(smaller);
        }
    }
    left
}
