//! Models a tree out of tubes, cards and welded skins.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use glam::{IVec3, Vec3};
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Branch, names};
use serde_json::json;

use crate::rig::{Added, Rig};

/// A straight piece of wood: its two ends and its radius.
pub type Log = ([f32; 3], [f32; 3], f32);

#[derive(Default)]
pub struct Model {
    obj: String,
}

impl Model {
    /// A trunk 10 m tall, on the origin.
    pub fn with_trunk() -> Self {
        let mut model = Self::default();
        model.stick(([0.0; 3], [0.0, 10.0, 0.0], 0.3));
        model
    }

    fn face(&mut self, material: &str, corners: [Vec3; 4]) {
        for at in corners {
            self.obj += &format!("v {} {} {}\n", at.x, at.y, at.z);
        }
        self.obj += &format!("usemtl {material}\nf -4 -3 -2 -1\n");
    }

    /// An open tube with a ring about each point of a path, which tapers to half its radius.
    pub fn tube(&mut self, path: &[Vec3], radius: f32) {
        let last = path.len() - 1;
        let mut across = (path[1] - path[0]).normalize().any_orthonormal_vector();
        let mut rings = Vec::new();
        for (index, &centre) in path.iter().enumerate() {
            let along = (path[(index + 1).min(last)] - path[index.saturating_sub(1)]).normalize();
            across = across.reject_from_normalized(along).normalize();
            let radius = radius * (1.0 - 0.5 * index as f32 / last as f32);
            let corner = |side: u8| {
                let (sin, cos) = (TAU * f32::from(side % 6) / 6.0).sin_cos();
                centre + (across * cos + along.cross(across) * sin) * radius
            };
            rings.push(Vec::from_iter((0..=6).map(corner)));
        }
        for pair in rings.windows(2) {
            for side in 0..6 {
                self.face("bark", [pair[0][side], pair[0][side + 1], pair[1][side + 1], pair[1][side]]);
            }
        }
    }

    pub fn stick(&mut self, (base, tip, radius): Log) {
        self.tube(&[0.0, 0.25, 0.5, 0.75, 1.0].map(|share| Vec3::from(base).lerp(tip.into(), share)), radius);
    }

    /// A leaf card with its stem in the middle of an edge.
    pub fn card(&mut self, stem: Vec3, length: Vec3, half_width: Vec3) {
        let [left, right] = [stem - half_width, stem + half_width];
        self.face("leaves", [left, right, right + length, left + length]);
    }

    /// One closed skin around logs: the faces of a grid's cells, drawn in to the surface.
    pub fn skin(&mut self, logs: &[Log], cell: f32) {
        let mut cells = BTreeMap::new();
        for &log in logs {
            let [base, tip] = [log.0, log.1].map(Vec3::from);
            let [min, max] = [base.min(tip) - log.2, base.max(tip) + log.2].map(|at| (at / cell).floor().as_ivec3());
            for x in min.x..=max.x {
                for y in min.y..=max.y {
                    let row = (min.z..=max.z).map(|z| IVec3::new(x, y, z));
                    let inside = row.filter(|at| outside(log, (at.as_vec3() + 0.5) * cell).0 < 0.0);
                    cells.extend(inside.map(|at| (at.to_array(), at)));
                }
            }
        }
        let drawn_in = |corner: IVec3| {
            let at = corner.as_vec3() * cell;
            let nearest = logs.iter().map(|&log| outside(log, at)).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
            at - 0.8 * nearest.0 * nearest.1
        };
        for &at in cells.values() {
            for (axis, side) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
                let [out, right, up] = [0, 1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3]);
                if !cells.contains_key(&(at + out * (2 * side - 1)).to_array()) {
                    let square = [[0, 0], [side, 1 - side], [1, 1], [1 - side, side]];
                    self.face("bark", square.map(|[a, b]| drawn_in(at + out * side + right * a + up * b)));
                }
            }
        }
    }

    pub fn extract_in(&self, rig: &mut Rig) -> Added {
        rig.write("tree.mtl", "newmtl bark\nnewmtl leaves\n");
        let source = rig.source("tree.obj", format!("mtllib tree.mtl\n{}", self.obj));
        rig.then(source, "tree.extract", json!({}))
    }

    pub fn extracted(&self) -> Mesh {
        let mut rig = Rig::new();
        let tree = self.extract_in(&mut rig);
        rig.mesh(tree)
    }
}

/// How far a point is outside a log, and which way is out.
pub fn outside((base, tip, radius): Log, at: Vec3) -> (f32, Vec3) {
    let way = Vec3::from(tip) - Vec3::from(base);
    let offset = at - Vec3::from(base);
    let out = offset - way * (offset.dot(way) / way.length_squared()).clamp(0.0, 1.0);
    (out.length() - radius, out.normalize_or_zero())
}

pub fn branches(mesh: &Mesh) -> &[Branch] {
    &mesh.hierarchy.as_ref().unwrap().branches
}

#[track_caller]
pub fn ending_at(mesh: &Mesh, tip: [f32; 3]) -> u32 {
    branches(mesh).iter().position(|branch| branch.tip.distance(tip.into()) < 0.02).unwrap() as u32
}

/// What the hierarchy says of a point of the mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    pub branch: u32,
    pub curve_u: f32,
    pub from_stem: f32,
}

pub fn reading(mesh: &Mesh, point: usize) -> Reading {
    let number = |name| mesh.attribute(name).unwrap().get(point).x;
    Reading { branch: number(names::BRANCH) as u32, curve_u: number(names::CURVE_U), from_stem: number(names::LEAF) }
}

#[track_caller]
pub fn reading_at(mesh: &Mesh, at: Vec3) -> Reading {
    reading(mesh, mesh.positions.iter().position(|point| point.distance(at) < 1e-4).unwrap())
}
