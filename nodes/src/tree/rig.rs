//! A tree while it is being worked on: branches in any order, and what each point of the mesh belongs to.

use glam::Vec3;
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Attribute, Branch, Domain, Groups, Hierarchy, SpineSample, names};
use kiln_graph::{Result, fail};

use crate::geometry::bvh::along_segment;
use crate::geometry::hierarchy::{BranchPoint, branch_points_of};
use crate::geometry::rebuild::{as_vertices, split_between, triangulated};

#[derive(Clone, Debug, Default)]
pub struct Limb {
    pub parent: Option<usize>,
    pub attach_u: f32,
    /// At least two samples, from `u` 0 to 1. A limb that has been merged away has none.
    pub spine: Vec<SpineSample>,
    /// Where a file gives it; else it follows from the spine.
    pub direction: Option<Vec3>,
}

impl Limb {
    pub fn length(&self) -> f32 {
        self.spine.windows(2).map(|pair| pair[0].at.distance(pair[1].at)).sum()
    }

    pub fn sample_at(&self, u: f32) -> SpineSample {
        let next = self.spine.partition_point(|sample| sample.u < u).clamp(1, self.spine.len() - 1);
        let (a, b) = (self.spine[next - 1], self.spine[next]);
        blend(a, b, ((u - a.u) / (b.u - a.u).max(1e-9)).clamp(0.0, 1.0))
    }

    /// The place on the axis nearest to a point.
    pub fn nearest(&self, point: Vec3) -> SpineSample {
        let on_segments =
            self.spine.windows(2).map(|pair| blend(pair[0], pair[1], along_segment(point, pair[0].at, pair[1].at)));
        on_segments
            .min_by(|a, b| a.at.distance_squared(point).total_cmp(&b.at.distance_squared(point)))
            .unwrap_or_default()
    }

    pub fn heading(&self, from_u: f32, to_u: f32) -> Vec3 {
        (self.sample_at(to_u).at - self.sample_at(from_u).at).normalize_or(Vec3::Y)
    }
}

pub fn blend(a: SpineSample, b: SpineSample, share: f32) -> SpineSample {
    SpineSample {
        at: a.at.lerp(b.at, share),
        radius: a.radius + (b.radius - a.radius) * share,
        u: a.u + (b.u - a.u) * share,
    }
}

pub struct Rig {
    /// Triangles whose attributes all lie on points, so that every export of it has the same vertices.
    pub mesh: Mesh,
    pub limbs: Vec<Limb>,
    /// One for each point.
    pub branch_points: Vec<BranchPoint>,
}

impl Rig {
    /// From a branch point for each corner of a triangle mesh. The corners of a triangle must share their limb.
    pub fn from_corners(mesh: &Mesh, limbs: Vec<Limb>, corner_branch_points: &[BranchPoint]) -> Self {
        let groups: Vec<u32> = corner_branch_points
            .iter()
            .step_by(3)
            .map(|branch_point| 2 * branch_point.limb + u32::from(branch_point.leaf.is_some()))
            .collect();
        let mesh = as_vertices(&split_between(&mesh.with_normals(), &groups));
        let mut branch_points = vec![BranchPoint::default(); mesh.positions.len()];
        for (&point, &branch_point) in mesh.faces.corners.iter().zip(corner_branch_points) {
            branch_points[point as usize] = branch_point;
        }
        Self { mesh, limbs, branch_points }
    }

    /// From a mesh that has a hierarchy.
    pub fn of(mesh: &Mesh) -> Result<Self> {
        let Some((hierarchy, branch_points)) = mesh.hierarchy.as_ref().zip(branch_points_of(mesh)) else {
            fail!("the mesh has no hierarchy; put Extract Hierarchy or Hierarchy Decode before this node");
        };
        let limb = |(index, branch): (usize, &Branch)| Limb {
            parent: branch.parent.map(|parent| parent as usize),
            attach_u: branch.attach_u,
            spine: hierarchy.spine(index).to_vec(),
            direction: Some(branch.direction),
        };
        Ok(Self { mesh: mesh.clone(), limbs: hierarchy.branches.iter().enumerate().map(limb).collect(), branch_points })
    }

    /// One branch through the whole mesh, from its least end along `axis`.
    pub fn along_axis(mesh: &Mesh, axis: Vec3) -> Self {
        let (mesh, axis) = (as_vertices(&triangulated(&mesh.with_normals())), axis.normalize_or(Vec3::Y));
        let [low, high] = mesh.positions.iter().fold([f32::INFINITY, f32::NEG_INFINITY], |[low, high], at| {
            [low.min(at.dot(axis)), high.max(at.dot(axis))]
        });
        let length = if high > low { high - low } else { 1.0 };
        let u_of = |at: Vec3| (at.dot(axis) - low) / length;
        let foot: Vec<Vec3> = mesh.positions.iter().copied().filter(|&at| u_of(at) < 0.02).collect();
        let centre = foot.iter().sum::<Vec3>() / foot.len().max(1) as f32;
        let radius =
            foot.iter().map(|at| (at - centre).reject_from_normalized(axis).length()).fold(length * 1e-3, f32::max);
        let base = if foot.is_empty() { Vec3::ZERO } else { centre - axis * u_of(centre) * length };
        let sample = |u: f32| SpineSample { at: base + axis * u * length, radius, u };
        let spine = (0..=8u8).map(|eighths| sample(f32::from(eighths) / 8.0)).collect();
        let branch_points = mesh.positions.iter().map(|&at| BranchPoint { limb: 0, u: u_of(at), leaf: None }).collect();
        Self { mesh, limbs: vec![Limb { spine, ..Limb::default() }], branch_points }
    }

    /// A limb and its ancestors, nearest first.
    pub fn lineage(&self, limb: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(limb), |&limb| self.limbs[limb].parent).take(self.limbs.len())
    }

    /// The limbs that are left, depth first, with siblings from base to tip. Those in a loop of parents are missing.
    pub fn depth_first(&self) -> Vec<usize> {
        let count = self.limbs.len() as u32;
        let children = Groups::new(
            self.limbs.len() + 2,
            self.limbs
                .iter()
                .map(|limb| if limb.spine.is_empty() { count + 1 } else { limb.parent.map_or(count, |p| p as u32) }),
        );
        let (mut order, mut waiting) =
            (Vec::new(), Vec::from_iter(children.get(count as usize).iter().rev().map(|&root| root as usize)));
        while let Some(limb) = waiting.pop() {
            order.push(limb);
            let first = waiting.len();
            waiting.extend(children.get(limb).iter().rev().map(|&child| child as usize));
            waiting[first..].sort_by(|&a, &b| self.limbs[b].attach_u.total_cmp(&self.limbs[a].attach_u));
        }
        order
    }

    /// The mesh, with its hierarchy and the attributes that go with it.
    pub fn finish(self) -> Mesh {
        let order = self.depth_first();
        let mut index_of = vec![0u32; self.limbs.len()];
        order.iter().zip(0..).for_each(|(&limb, index)| index_of[limb] = index);
        let (mut branches, mut samples) = (Vec::<Branch>::new(), Vec::new());
        for limb in order.iter().map(|&limb| &self.limbs[limb]) {
            let parent = limb.parent.map(|parent| index_of[parent]);
            samples.extend_from_slice(&limb.spine);
            branches.push(Branch {
                parent,
                attach_u: parent.map_or(0.0, |_| limb.attach_u),
                pivot: limb.spine[0].at,
                direction: limb.direction.unwrap_or_else(|| limb.heading(0.0, 0.2)),
                tip: limb.sample_at(1.0).at,
                length: limb.length(),
                radius: limb.spine[0].radius,
                level: parent.map_or(0, |parent| branches[parent as usize].level + 1),
                family_end: branches.len() as u32 + 1,
                samples: samples.len() - limb.spine.len()..samples.len(),
            });
        }
        for index in (0..branches.len()).rev() {
            if let Some(parent) = branches[index].parent.map(|parent| parent as usize) {
                branches[parent].family_end = branches[parent].family_end.max(branches[index].family_end);
            }
        }
        let Self { mut mesh, branch_points, .. } = self;
        let ids = branch_points.iter().map(|branch_point| index_of[branch_point.limb as usize]);
        mesh.set(names::BRANCH, Attribute::ids(Domain::Point, ids.collect()));
        let alongs = branch_points.iter().map(|branch_point| branch_point.u.clamp(0.0, 1.0));
        mesh.set(names::CURVE_U, Attribute::floats(Domain::Point, alongs.collect()));
        // Never quite 0 on a leaf, so that this one number also tells leaves from bark.
        let leaves =
            branch_points.iter().map(|branch_point| branch_point.leaf.map_or(0.0, |distance| distance.max(MIN_LEAF)));
        mesh.set(names::LEAF, Attribute::floats(Domain::Point, leaves.collect()));
        mesh.hierarchy = Some(Hierarchy { branches: branches.into(), samples: samples.into() });
        mesh
    }
}

/// Small, but not zero in half floats.
const MIN_LEAF: f32 = 1e-4;
