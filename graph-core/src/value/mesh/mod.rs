//! Polygon meshes with named attributes on points, edges, faces and corners.

mod attribute;
mod clip;
mod creases;
mod faces;
mod groups;
mod hierarchy;
mod normals;
mod rig;
mod triangulate;
mod vertices;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec3, Vec4};

pub use attribute::{Attribute, Domain, Values};
pub use clip::{Channel, Clip, Interpolation, Track};
pub use creases::{Boundary, SubdivisionRules};
pub use faces::Faces;
pub use groups::Groups;
pub use hierarchy::{Branch, Hierarchy, SpineSample};
pub use rig::{Bone, Rig, ShapeKey, Stance, Transform};
pub use triangulate::Triangles;
pub use vertices::{Batch, Vertices};

use super::layer::Layer;
use super::{Buffer, Footprint, Material, Stored};
use crate::{Result, fail, memory};

/// The attributes that Kiln gives a meaning to. A mesh may carry any others.
pub mod names {
    /// Three floats.
    pub const NORMAL: &str = "normal";
    /// Four floats: the direction of +U, and the bitangent's sign.
    pub const TANGENT: &str = "tangent";
    /// Four floats, linear RGBA.
    pub const COLOR: &str = "color";
    /// An id on faces, into `Mesh::materials`.
    pub const MATERIAL: &str = "material";

    /// A labelled id on faces: the object of the source file.
    pub const OBJECT: &str = "object";
    /// A labelled id on faces: the part, which is also its entry in the visibility table.
    pub const PART: &str = "part";
    /// The part's id as a colour. It is exported as the first colour set, and does not tint the mesh.
    pub const PART_COLOR: &str = "part_color";
    /// An id on points, into the hierarchy's branches.
    pub const BRANCH: &str = "branch";
    /// A float on points, from 0 at its branch's base to 1 at its tip.
    pub const CURVE_U: &str = "curve_u";
    /// A float on points: 0 on bark, and on a leaf the distance from where it hangs.
    pub const LEAF: &str = "leaf";
    /// Floats on points that Hierarchy Decode gives for its chosen branch.
    pub const THIS_BRANCH: &str = "this_branch";
    pub const DESCENDANTS: &str = "descendants";
    pub const LEVEL: &str = "level";
    pub const BEND_WEIGHT: &str = "bend_weight";
    /// Metres along the branches from where the chosen branch was picked.
    pub const REACH: &str = "reach";
    /// A float on faces, 1 where selected.
    pub const SELECTION: &str = "selection";
    /// A float on edges, from 0 to 10.
    pub const CREASE: &str = "crease";
    /// A float on points, from 0 to 10.
    pub const CORNER_SHARPNESS: &str = "corner_sharpness";
    /// An id on faces, 1 for those that shape a subdivided surface and are left out of it.
    pub const HOLE: &str = "hole";

    pub const MAX_UV_SETS: usize = 8;
    pub const MAX_COLOR_SETS: usize = 8;

    /// The first set is [`COLOR`].
    pub fn color(set: usize) -> String {
        if set == 0 { COLOR.to_owned() } else { format!("{COLOR}{set}") }
    }

    /// Two floats, with (0, 0) at the top left.
    pub fn uv(set: usize) -> String {
        format!("uv{set}")
    }
}

/// Metres, +Y up, right-handed, with faces wound counter-clockwise.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub positions: Buffer<Vec3>,
    pub faces: Faces,
    /// The edges that carry attributes, as pairs of points. All other edges are implied by the faces.
    pub edges: Buffer<[u32; 2]>,
    pub attributes: BTreeMap<String, Attribute>,
    pub materials: Vec<Arc<Material>>,
    pub rules: SubdivisionRules,
    pub hierarchy: Option<Hierarchy>,
    pub rig: Option<Rig>,
    pub placement: Placement,
    pub layers: Vec<Layer>,
    /// Meshes that are drawn with this one, each by a shader of its own, such as its particles. They have none themselves.
    pub companions: Vec<Mesh>,
}

/// How a mesh has been turned and scaled since it was read or baked. Maps in its object space need that.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Placement {
    pub linear: glam::Mat3,
}

impl Placement {
    /// The identity where the mesh has been scaled flat.
    pub fn inverse(self) -> glam::Mat3 {
        Some(self.linear.inverse()).filter(glam::Mat3::is_finite).unwrap_or_default()
    }
}

impl Mesh {
    pub const MAX_FACES: usize = 64_000_000;

    /// Refuses a face count past the limit, or past the free memory. Call it before allocating.
    pub fn check_face_count(faces: u128) -> Result<()> {
        if faces > Self::MAX_FACES as u128 {
            fail!("{faces} faces are past the limit of {} million", Self::MAX_FACES / 1_000_000);
        }
        memory::check(faces as usize, 64)
    }

    /// The memory that its points, faces and attributes take.
    pub fn geometry_bytes(&self) -> usize {
        let attributes: usize = self.attributes.values().map(|attribute| size_of_val(attribute.words())).sum();
        size_of_val(&*self.positions) + 4 * (self.faces.corners.len() + self.faces.len()) + attributes
    }

    pub fn new(positions: Vec<Vec3>, faces: Faces) -> Self {
        Self { positions: positions.into(), faces, ..Self::default() }
    }

    pub fn count(&self, domain: Domain) -> usize {
        match domain {
            Domain::Point => self.positions.len(),
            Domain::Edge => self.edges.len(),
            Domain::Face => self.faces.len(),
            Domain::Corner => self.faces.corners.len(),
        }
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.get(name)
    }

    pub fn set(&mut self, name: impl Into<String>, attribute: Attribute) {
        self.attributes.insert(name.into(), attribute);
    }

    /// What faces with no material are drawn with: grey, or white where it would otherwise dim the vertex colours.
    pub fn plain_material(&self) -> Material {
        match self.attribute(names::COLOR) {
            Some(_) => Material { base_color: Vec4::ONE, ..Material::default() },
            None => Material::default(),
        }
    }

    /// Gives it the plain material if it has none.
    pub fn ensure_material(&mut self) {
        if self.materials.is_empty() {
            self.materials.push(self.plain_material().into());
        }
    }

    /// The ids of the attribute `name`, if it lies on `domain`.
    pub fn ids(&self, name: &str, domain: Domain) -> Option<&[u32]> {
        self.attribute(name).filter(|attribute| attribute.domain == domain)?.as_ids()
    }

    /// The element of `domain` that a corner of a face reads. Edges have no corners, and are not asked for.
    #[inline]
    pub fn element(&self, domain: Domain, face: usize, corner: usize) -> usize {
        match domain {
            Domain::Point => self.faces.corners[corner] as usize,
            Domain::Face => face,
            Domain::Corner | Domain::Edge => corner,
        }
    }

    /// An attribute of points or faces, repeated on each of their corners.
    pub fn on_corners(&self, attribute: &Attribute) -> Attribute {
        match attribute.domain {
            Domain::Point => attribute.gather(Domain::Corner, &self.faces.corners),
            Domain::Face => attribute.gather(Domain::Corner, &self.faces.face_of_corners()),
            Domain::Corner | Domain::Edge => attribute.clone(),
        }
    }

    /// The least and greatest coordinates of the faces. Points that no face uses do not count.
    pub fn bounds(&self) -> Option<[Vec3; 2]> {
        // Marking the used points first reads the positions in order, which is kinder to the CPU's cache.
        let mut is_used = vec![false; self.positions.len()];
        self.faces.corners.iter().for_each(|&point| is_used[point as usize] = true);
        let mut points =
            self.positions.iter().zip(is_used).filter(|&(_, is_used)| is_used).map(|(&at, _)| glam::Vec3A::from(at));
        let first = points.next()?;
        Some(points.fold([first; 2], |[min, max], point| [min.min(point), max.max(point)]).map(Vec3::from))
    }

    /// The normal of a face times twice its area.
    pub fn face_vector(&self, face: usize) -> Vec3 {
        let points = self.faces.points(face);
        let at = |corner: usize| self.positions[points[corner] as usize];
        (2..points.len()).map(|corner| (at(corner - 1) - at(0)).cross(at(corner) - at(0))).sum()
    }
}

impl Stored for Mesh {
    fn measure(&self, footprint: &mut Footprint) {
        footprint.add(&self.positions);
        footprint.add(&self.edges);
        self.faces.measure(footprint);
        self.attributes.values().for_each(|attribute| attribute.measure(footprint));
        self.materials.iter().for_each(|material| material.measure(footprint));
        self.layers.iter().for_each(|layer| layer.measure(footprint));
        self.companions.iter().for_each(|companion| companion.measure(footprint));
        self.hierarchy.iter().for_each(|hierarchy| hierarchy.measure(footprint));
        self.rig.iter().for_each(|rig| rig.measure(footprint));
        footprint.other_bytes += size_of::<Self>() + self.attributes.len() * size_of::<(String, Attribute)>();
    }
}
