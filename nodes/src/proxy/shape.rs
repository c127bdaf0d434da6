//! Bare triangles in a box whose diagonal is 1, and the two ways to have fewer of them.

use std::collections::BTreeMap;

use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::mesh::Groups;
use meshopt::{RemeshOptions, SimplifyOptions, SimplifyVertex};
use rustc_hash::FxHashMap;

use crate::geometry::boxes::around;
use crate::geometry::bvh::Contact;
use crate::geometry::ray_tree::RayTree;
use crate::geometry::rebuild::pieces;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fabric {
    Solid,
    /// Cut out, as a leaf is.
    Holed,
    SeeThrough,
}

/// What no triangle may mix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Group {
    pub part: u32,
    pub fabric: Fabric,
    pub is_two_sided: bool,
    /// It stands for two triangles that lie back to back.
    pub has_back: bool,
}

impl Group {
    /// What one of its triangles takes of the budget.
    pub fn cost(self) -> usize {
        1 + usize::from(self.has_back)
    }

    pub fn shows_both_sides(self) -> bool {
        self.is_two_sided || self.has_back
    }

    pub fn without_back(self) -> Self {
        Self { has_back: false, ..self }
    }
}

#[derive(Clone, Default)]
pub struct Shape {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle.
    pub groups: Vec<Group>,
}

impl Shape {
    pub fn len(&self) -> usize {
        self.triangles.len()
    }

    /// The number of triangles, once it has its backs.
    pub fn cost(&self) -> usize {
        self.groups.iter().map(|group| group.cost()).sum()
    }

    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|point| self.positions[point as usize])
    }

    pub fn area_of(&self, triangle: usize) -> f32 {
        let [a, b, c] = self.corners(triangle);
        (b - a).cross(c - a).length() / 2.0
    }

    pub fn facing(&self, triangle: usize) -> Vec3 {
        let [a, b, c] = self.corners(triangle);
        (b - a).cross(c - a).normalize_or(Vec3::Y)
    }

    pub fn area(&self) -> f32 {
        (0..self.len()).map(|triangle| f64::from(self.area_of(triangle))).sum::<f64>() as f32
    }

    pub fn tree(&self, progress: &Progress) -> Result<RayTree> {
        RayTree::new(&self.positions, &self.triangles, progress)
    }

    /// Adds a triangle on points of its own.
    pub fn push(&mut self, corners: [Vec3; 3], group: Group) {
        let first = self.positions.len() as u32;
        self.positions.extend(corners);
        self.triangles.push([first, first + 1, first + 2]);
        self.groups.push(group);
    }

    pub fn append(&mut self, other: Self) {
        let first = self.positions.len() as u32;
        self.positions.extend(other.positions);
        self.triangles.extend(other.triangles.into_iter().map(|points| points.map(|point| first + point)));
        self.groups.extend(other.groups);
    }

    pub fn is_leaf(&self, triangle: usize) -> bool {
        self.groups[triangle].fabric == Fabric::Holed
    }

    /// Some of its triangles, on the points that they use.
    pub fn only(&self, triangles: impl IntoIterator<Item = usize>) -> Self {
        let mut kept = Self::default();
        let mut new_points = FxHashMap::default();
        for triangle in triangles {
            kept.triangles.push(self.triangles[triangle].map(|point| {
                *new_points.entry(point).or_insert_with(|| {
                    kept.positions.push(self.positions[point as usize]);
                    kept.positions.len() as u32 - 1
                })
            }));
            kept.groups.push(self.groups[triangle]);
        }
        kept
    }

    /// The triangles for which `key` gives each value.
    pub fn sorted_by<K: Ord>(&self, key: impl Fn(Group) -> K) -> BTreeMap<K, Vec<usize>> {
        let mut members: BTreeMap<K, Vec<usize>> = BTreeMap::new();
        for (triangle, &group) in self.groups.iter().enumerate() {
            members.entry(key(group)).or_default().push(triangle);
        }
        members
    }

    /// Collapses edges toward a cost. It must have been stitched.
    pub fn simplified(&self, cost: usize) -> Self {
        let simpler = self.collapsed(cost * self.len() / self.cost().max(1));
        // More of what is left may have backs.
        let backs = simpler.cost() - simpler.len();
        if backs > 0 { simpler.collapsed(cost.saturating_sub(backs).max(cost / 2)) } else { simpler }
    }

    fn collapsed(&self, count: usize) -> Self {
        let Some(&first_group) = self.groups.first().filter(|_| self.len() > count) else { return self.clone() };
        let mut group_of_points = vec![first_group; self.positions.len()];
        for (points, &group) in self.triangles.iter().zip(&self.groups) {
            for &point in points {
                group_of_points[point as usize] = group;
            }
        }
        let mut simpler = self.clone();
        let corners = meshopt::simplify_with_update(
            simpler.triangles.as_flattened_mut(),
            bytemuck::cast_slice_mut(&mut simpler.positions),
            &mut [],
            &[],
            0,
            Some(&self.seam_locks()),
            3 * count,
            1.0,
            SimplifyOptions::Permissive,
            None,
        );
        simpler.triangles.truncate(corners / 3);
        simpler.groups = simpler.triangles.iter().map(|points| group_of_points[points[0] as usize]).collect();
        simpler.only((0..simpler.len()).filter(|&triangle| simpler.area_of(triangle) > 0.0))
    }

    /// Points in the very same place lie on a seam between groups, which no collapse may cross.
    fn seam_locks(&self) -> Vec<SimplifyVertex> {
        let key = |position: &Vec3| (*position + 0.0).to_array().map(f32::to_bits);
        let mut counts: FxHashMap<_, u32> = FxHashMap::default();
        for position in &self.positions {
            *counts.entry(key(position)).or_default() += 1;
        }
        let lock = |position| if counts[&key(position)] > 1 { SimplifyVertex::Protect } else { SimplifyVertex::None };
        self.positions.iter().map(lock).collect()
    }

    /// The share of its area that lies back to back with another face of the same part.
    pub fn share_with_own_backs(&self, progress: &Progress) -> Result<f32> {
        const GAP: f32 = 1e-4;
        let tree = self.tree(progress)?;
        let has_back = |&triangle: &usize| {
            let front = self.facing(triangle);
            let centre = self.corners(triangle).into_iter().sum::<Vec3>() / 3.0;
            let is_back = |other: &Contact| {
                self.groups[other.triangle].part == self.groups[triangle].part
                    && self.facing(other.triangle).dot(front) < -0.99
            };
            tree.cast(centre + front * GAP, -front, 2.0 * GAP, is_back).is_some()
        };
        Ok((0..self.len()).filter(has_back).map(|triangle| self.area_of(triangle)).sum::<f32>() / self.area())
    }

    /// For each triangle, whether it is of a solid piece no larger than `size`, in a part that has many such.
    pub fn in_heaps(&self, size: f32) -> Vec<bool> {
        const MIN_PIECES: usize = 8;
        let (of_points, count) =
            pieces(self.positions.len(), self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c]]));
        let members = Groups::new(count, self.triangles.iter().map(|points| of_points[points[0] as usize]));
        let group = |piece: &[u32]| self.groups[piece[0] as usize];
        let is_small = |piece: &&[u32]| {
            let [min, max] = around(piece.iter().flat_map(|&triangle| self.corners(triangle as usize)));
            !piece.is_empty() && group(piece).fabric == Fabric::Solid && min.distance(max) <= size
        };
        let mut of_parts: BTreeMap<u32, Vec<&[u32]>> = BTreeMap::new();
        for piece in members.iter().filter(is_small) {
            of_parts.entry(group(piece).part).or_default().push(piece);
        }
        let mut is_in_heap = vec![false; self.len()];
        for &triangle in of_parts.into_values().filter(|heap| heap.len() >= MIN_PIECES).flatten().flatten() {
            is_in_heap[triangle as usize] = true;
        }
        is_in_heap
    }

    /// Wraps what is solid in a new skin, which closes gaps narrower than a `voxel`. Triangles for which `key` gives
    /// the same share one skin, and it takes the group of the first.
    pub fn remeshed(&self, voxel: f32, key: impl Fn(Group) -> u32, progress: &Progress) -> Result<Self> {
        let mut skins = Self::default();
        for (key, members) in self.sorted_by(|group| (group.fabric == Fabric::Solid).then(|| key(group))) {
            progress.check()?;
            if key.is_none() {
                for triangle in members {
                    skins.push(self.corners(triangle), self.groups[triangle]);
                }
                continue;
            }
            let solid = self.only(members);
            let [min, max] = around(solid.positions.iter().copied());
            // The grid has an empty voxel on each side.
            let resolution = ((max - min).max_element() / voxel + 3.0).clamp(6.0, 256.0) as u32;
            let points: &[[f32; 3]] = bytemuck::cast_slice(&solid.positions);
            let corners =
                meshopt::remesh_decoder(solid.triangles.as_flattened(), points, resolution, RemeshOptions::Solve);
            for corners in corners.as_chunks::<3>().0 {
                skins.push(corners.map(Vec3::from), solid.groups[0].without_back());
            }
        }
        skins.stitched(progress)
    }
}
