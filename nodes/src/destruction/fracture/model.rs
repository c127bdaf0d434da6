//! The mesh that is being broken, and what its pieces need to know about their surroundings.

use std::sync::OnceLock;

use glam::{DVec3, Vec3, Vec4, Vec4Swizzles};
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::value::{Alpha, Material, Mesh};

use super::shell::{Shell, built_once};
use super::solid::Origin;
use super::space::Bounds;
use crate::geometry::bvh::{Bvh, Contact, nearest_on_triangle};
use crate::geometry::rebuild::triangulated;

/// Where a model is seen from: all around, and above.
const VIEWS: [[f32; 3]; 13] = [
    [0.03, 1.0, 0.02],
    [1.0, 0.1, 0.04],
    [-1.0, 0.1, -0.04],
    [-0.04, 0.1, 1.0],
    [0.04, 0.1, -1.0],
    [0.7, 0.1, 0.72],
    [-0.7, 0.1, -0.72],
    [-0.72, 0.1, 0.7],
    [0.72, 0.1, -0.7],
    [0.7, 0.7, 0.2],
    [-0.7, 0.7, -0.2],
    [-0.2, 0.7, 0.7],
    [0.2, 0.7, -0.7],
];

/// Places all over a triangle, as weights of its corners.
const SAMPLES: [[f32; 3]; 7] = [
    [0.34, 0.33, 0.33],
    [0.8, 0.1, 0.1],
    [0.1, 0.8, 0.1],
    [0.1, 0.1, 0.8],
    [0.1, 0.45, 0.45],
    [0.45, 0.1, 0.45],
    [0.45, 0.45, 0.1],
];
/// A blended texel with less alpha is a hole, and not glass.
const CLEAR: f32 = 0.03;

pub struct Model {
    /// Triangles, with normals.
    pub mesh: Mesh,
    pub bounds: Bounds,
    bvh: OnceLock<Bvh>,
}

/// A point of the model's surface.
#[derive(Clone, Copy)]
pub struct Spot {
    pub triangle: usize,
    pub weights: Vec3,
}

impl Spot {
    pub fn middle_of(triangle: usize) -> Self {
        Self { triangle, weights: Vec3::splat(1.0 / 3.0) }
    }
}

impl Model {
    pub fn new(mesh: &Mesh) -> Self {
        let [min, max] = mesh.bounds().unwrap_or_default().map(|corner| corner.as_dvec3());
        Self { mesh: triangulated(&mesh.with_normals()), bounds: Bounds { min, max }, bvh: OnceLock::new() }
    }

    pub fn bvh(&self) -> &Bvh {
        built_once(&self.bvh, || Bvh::new(&self.mesh.positions, self.mesh.faces.corners.as_chunks().0))
    }

    pub fn material(&self, triangle: usize) -> Option<&Material> {
        let id = self.mesh.ids(names::MATERIAL, Domain::Face).map_or(0, |ids| ids[triangle] as usize);
        self.mesh.materials.get(id).or(self.mesh.materials.last()).map(|material| &**material)
    }

    /// The base colour and alpha, from the material, its map and the vertices.
    pub fn color(&self, spot: Spot) -> Vec4 {
        let value = |name: &str| self.mesh.attribute(name).map(|attribute| self.value(attribute, spot));
        let mut color = value(names::COLOR).unwrap_or(Vec4::ONE);
        let Some(material) = self.material(spot.triangle) else { return color * self.mesh.plain_material().base_color };
        if let Some(map) = &material.base_color_map {
            let uv = value(&names::uv(map.uv_set)).unwrap_or_default().xy();
            color *= map.sample(map.transform.transform_point2(uv));
        }
        color * material.base_color
    }

    /// About how much of a triangle its texture cuts away, from 0 to 1.
    pub fn share_cut_out(&self, triangle: usize) -> f64 {
        let Some(material) = self.material(triangle).filter(|found| found.base_color_map.is_some()) else {
            return 0.0;
        };
        let least_alpha = match material.alpha {
            Alpha::Cutout(cutoff) => cutoff,
            Alpha::Blend => CLEAR,
            _ => return 0.0,
        };
        let is_hole = |weights: &&[f32; 3]| self.color(Spot { triangle, weights: (**weights).into() }).w < least_alpha;
        SAMPLES.iter().filter(is_hole).count() as f64 / SAMPLES.len() as f64
    }

    pub fn spot_nearest(&self, triangle: usize, at: Vec3) -> Spot {
        let [a, b, c] = [0, 1, 2].map(|k| self.mesh.positions[self.mesh.faces.corners[3 * triangle + k] as usize]);
        let weights = nearest_on_triangle(at, a, b, c);
        if weights.is_finite() { Spot { triangle, weights } } else { Spot::middle_of(triangle) }
    }

    /// The nearest point of the model that is on this shell.
    pub fn spot_on(&self, shell: &Shell, at: Vec3) -> Spot {
        let is_on_model = |contact: &Contact| !matches!(shell.triangles()[contact.triangle].origin, Origin::Patch(_));
        let nearest = shell.bvh().nearest(at, f32::INFINITY, is_on_model).map_or(0, |contact| contact.triangle);
        self.spot_nearest(shell.triangles()[nearest].source() as usize, at)
    }

    pub fn element(&self, attribute: &Attribute, triangle: usize, corner: usize) -> usize {
        self.mesh.element(attribute.domain, triangle, 3 * triangle + corner)
    }

    pub fn value(&self, attribute: &Attribute, Spot { triangle, weights }: Spot) -> Vec4 {
        // Written so that three equal values blend to just that value.
        let [a, b, c] = [0, 1, 2].map(|corner| attribute.get(self.element(attribute, triangle, corner)));
        a + (b - a) * weights.y + (c - a) * weights.z
    }

    /// A distance that is too small to see at a point, and that rounding does not swallow.
    fn hair(&self, at: DVec3) -> f32 {
        (2e-5 * self.bounds.diagonal()).min(1e-3).max(1e-6 * at.abs().max_element()) as f32
    }

    fn facing(&self, contact: &Contact, direction: Vec3) -> f32 {
        self.mesh.face_vector(contact.triangle).normalize_or_zero().dot(direction)
    }

    /// Whether a new face at this place could be seen from outside.
    pub fn shows(&self, at: DVec3, normal: DVec3) -> bool {
        let start = at.as_vec3() + normal.as_vec3() * self.hair(at);
        let mut views = VIEWS.into_iter().map(Vec3::from).filter(|view| view.dot(normal.as_vec3()) > 0.3);
        // A face that rests against this place hides it, and the rays start beyond that face.
        !self.has_face_at(at, -normal) && views.any(|view| self.bvh().cast(start, view, |_| true).is_none())
    }

    /// Whether the model has a face here that looks the same way.
    pub fn has_face_at(&self, at: DVec3, normal: DVec3) -> bool {
        let is_alike = |contact: &Contact| self.facing(contact, normal.as_vec3()) > 0.99;
        self.bvh().nearest(at.as_vec3(), self.hair(at), is_alike).is_some()
    }

    /// How much of a step a point can take and stay well behind the faces that look the way it goes.
    pub fn room_behind(&self, at: DVec3, step: DVec3) -> f64 {
        let (direction, hair) = (step.normalize_or_zero().as_vec3(), self.hair(at));
        let is_exit = |contact: &Contact| contact.distance > 4.0 * hair && self.facing(contact, direction) > 0.0;
        match self.bvh().cast(at.as_vec3(), direction, is_exit) {
            Some(exit) => (0.45 * f64::from(exit.distance) / step.length()).min(1.0),
            None => 1.0,
        }
    }
}
