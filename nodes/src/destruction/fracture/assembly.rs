//! Makes one mesh of the pieces, with all that the model carried.

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};
use kiln_graph::Result;
use kiln_graph::eval::{Context, Progress};
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Attribute, Domain, Faces, Groups, names};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::attributes::{Carried, FaceLook};
use super::cutting::Lump;
use super::interior::Interior;
use super::model::{Model, Spot};
use super::polygons::{fill, is_fan, shapes};
use super::solid::{Face, Origin};
use super::space::Bounds;
use crate::destruction::Health;
use crate::geometry::hierarchy::with_branches_on_points;
use crate::geometry::join::join_with_hidden_attributes;
use crate::geometry::packed::Packed;
use crate::geometry::parts::Parts;
use crate::geometry::placing::map_attribute;
use crate::geometry::rebuild::{faces_by_id, keep_faces};
use crate::layers;

/// The labelled attribute on faces that names what each piece was cut from.
const SOURCE_PART: &str = "source_part";

/// A part of the result.
pub struct Piece<'a> {
    pub name: String,
    /// The part that it was cut from.
    pub source: u32,
    pub lumps: Vec<Lump<'a>>,
}

/// A mesh whose parts are about to be broken.
pub struct Source {
    mesh: Mesh,
    packed: Packed,
    pub parts: Parts,
    pub model: Model,
    /// Each part's triangles in `model`.
    pub triangles: Groups,
    face_of_triangles: Vec<u32>,
}

/// The pieces as one mesh.
struct Cut {
    mesh: Mesh,
    piece_of_faces: Vec<u32>,
    /// For each face, a triangle of the shell that it was cut from.
    triangles: Vec<usize>,
}

impl Source {
    /// Each face must have a part.
    pub fn new(mesh: Mesh, parts: Parts) -> Self {
        let repeated = |(face, points): (u32, &[u32])| std::iter::repeat_n(face, points.len() - 2);
        let face_of_triangles = Vec::from_iter((0..).zip(mesh.faces.iter()).flat_map(repeated));
        let of_triangles = face_of_triangles.iter().map(|&face| parts.of_faces[face as usize]);
        let triangles = faces_by_id(&Vec::from_iter(of_triangles), parts.names.len());
        Self { packed: Packed::of(&mesh), model: Model::new(&mesh), mesh, parts, triangles, face_of_triangles }
    }

    /// The pieces as parts, after the parts that have none, which stay as they are.
    pub fn assemble(&self, cx: &mut Context, pieces: &[Piece]) -> Result<Mesh> {
        let interior = Interior::read(cx)?;
        if interior.material.base_color_map.is_some() && self.packed.part_sets.contains(&0) {
            cx.warn("the first UV set holds part ids, so the interior map shows as one colour".into());
        }
        let mut is_broken = vec![false; self.parts.names.len()];
        for piece in pieces {
            is_broken[piece.source as usize] = true;
        }
        if !self.mesh.edges.is_empty() {
            cx.warn("the pieces do not keep the mesh's creases; put Subdivide before this node".into());
        }

        let mut marked = self.mesh.clone();
        let mut health = Health::default();
        health.take(&mut marked);
        let Cut { mesh: mut broken, piece_of_faces, triangles } =
            self.mesh_of(pieces, &interior, cx.float("spread")?, cx.progress())?;

        let is_kept = |face: &usize| !is_broken[self.parts.of_faces[*face] as usize];
        let kept_faces = Vec::from_iter((0..marked.faces.len()).filter(is_kept));
        let kept_sources = Vec::from_iter((0..is_broken.len()).filter(|&part| !is_broken[part]));
        // For each new face, an old one that it shares its part, object and health with.
        let beside = triangles.iter().map(|&triangle| self.face_of_triangles[triangle]);
        let old_faces = Vec::from_iter(kept_faces.iter().map(|&face| face as u32).chain(beside));
        if !kept_faces.is_empty() {
            let kept = Mesh { hierarchy: None, ..keep_faces(&self.mesh, |face| is_kept(&face)) };
            broken = join_with_hidden_attributes(&[&kept, &broken])?;
        }
        for name in [names::OBJECT, Health::OLD_PART] {
            if let Some(attribute) = marked.attribute(name).filter(|attribute| attribute.domain == Domain::Face) {
                broken.set(name, attribute.gather(Domain::Face, &old_faces));
            }
        }
        let sources = old_faces.iter().map(|&face| self.parts.of_faces[face as usize]).collect();
        broken.set(SOURCE_PART, Attribute::labelled(Domain::Face, sources, self.parts.names.clone()));

        let kept_part = |&face: &usize| kept_sources.partition_point(|&part| part < self.parts.of_faces[face] as usize);
        let new_parts = piece_of_faces.iter().map(|&piece| kept_sources.len() + piece as usize);
        let names =
            kept_sources.iter().map(|&part| &self.parts.names[part]).chain(pieces.iter().map(|piece| &piece.name));
        let parts = Parts {
            of_faces: kept_faces.iter().map(kept_part).chain(new_parts).map(|part| part as u32).collect(),
            names: unique(names).into(),
        };

        broken.hierarchy.clone_from(&self.mesh.hierarchy);
        layers::inherit(&mut broken, &self.mesh);
        if health.give(&mut broken, &parts) {
            cx.warn(Health::MIXED.into());
        }
        let mut broken = with_branches_on_points(broken);
        self.packed.rewrite(&mut broken);
        Ok(broken)
    }

    fn mesh_of(&self, pieces: &[Piece], interior: &Interior, spread: f32, progress: &Progress) -> Result<Cut> {
        let carried = Carried::of(&self.model.mesh, &self.packed);
        let build = |piece: &Piece| {
            progress.check()?;
            let mut built = Built::default();
            for lump in &piece.lumps {
                built.add(lump, &self.model, interior, carried.needs_nearest_surface());
            }
            Ok(built)
        };
        let built: Vec<Built> = pieces.par_iter().map(build).collect::<Result<_>>()?;
        Mesh::check_face_count(built.iter().map(|piece| piece.sizes.len() as u128).sum())?;

        let mut all = Built::default();
        let mut piece_of_faces = Vec::new();
        let mut shifts = Vec::new();
        for (index, (polygons, piece)) in (0..).zip(built.into_iter().zip(pieces)) {
            let bounds = piece.lumps.iter().map(|lump| lump.solid.bounds()).fold(Bounds::EMPTY, Bounds::and);
            let shift = (bounds.centre() - self.model.bounds.centre()).as_vec3() * spread;
            shifts.extend(std::iter::repeat_n(shift, polygons.points.len()));
            piece_of_faces.extend(std::iter::repeat_n(index, polygons.sizes.len()));
            all.append(polygons);
        }
        let mut mesh = Mesh::new(all.points, Faces::from_sizes(&all.sizes, all.corners));
        carried.give(&mut mesh, &all.looks, &all.spots, &self.model, interior);
        if spread > 0.0 {
            self.push_apart(&mut mesh, &shifts);
        }
        let triangles = (0..mesh.faces.len()).map(|face| all.spots[mesh.faces.range(face).start].triangle).collect();
        Ok(Cut { mesh, piece_of_faces, triangles })
    }

    fn push_apart(&self, mesh: &mut Mesh, shifts: &[Vec3]) {
        mesh.positions = mesh.positions.iter().zip(shifts).map(|(point, shift)| point + shift).collect();
        if self.packed.has_eight_uvs {
            // The pivots go along. They fill the three numbers after the code.
            let corners = mesh.faces.corners.clone();
            let shift = |corner: usize| shifts[corners[corner] as usize];
            map_attribute(mesh, &names::uv(1), |corner, uv: Vec2| uv + Vec2::Y * shift(corner).x);
            map_attribute(mesh, &names::uv(2), |corner, uv: Vec2| uv + shift(corner).yz());
        }
    }
}

/// Later namesakes get a number.
fn unique<'a>(names: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut taken = FxHashSet::default();
    let mut unique = Vec::new();
    for name in names {
        let numbered = (1..).map(|number| format!("{name}.{number:03}"));
        unique.extend(std::iter::once(name.clone()).chain(numbered).find(|name| taken.insert(name.clone())));
    }
    unique
}

/// Polygons, with where each gets its look.
#[derive(Default)]
struct Built {
    points: Vec<Vec3>,
    sizes: Vec<u32>,
    looks: Vec<FaceLook>,
    corners: Vec<u32>,
    spots: Vec<Spot>,
}

impl Built {
    fn append(&mut self, other: Self) {
        let first = self.points.len() as u32;
        self.points.extend(other.points);
        self.sizes.extend(other.sizes);
        self.looks.extend(other.looks);
        self.corners.extend(other.corners.iter().map(|point| first + point));
        self.spots.extend(other.spots);
    }

    fn add(&mut self, lump: &Lump, model: &Model, interior: &Interior, needs_nearest_surface: bool) {
        let solid = &lump.solid;
        let first = self.points.len();
        self.points.extend(solid.points.iter().map(|point| point.as_vec3()));
        let is_cut = solid.faces.iter().any(|face| face.origin.triangle().is_none());
        let tint = if is_cut { interior.color(lump, model) } else { Vec3::ONE };
        let any_spot = Spot::middle_of(lump.shell.triangles()[0].source() as usize);
        let mut nearest: Vec<Option<Spot>> = vec![None; solid.points.len()];

        for face in &solid.faces {
            let look = look_of(lump, face, tint);
            let mut add_polygon = |polygon: &[u32]| {
                self.sizes.push(polygon.len() as u32);
                self.looks.push(look);
                for point in polygon.iter().map(|&point| point as usize) {
                    let at = self.points[first + point];
                    self.corners.push((first + point) as u32);
                    self.spots.push(match face.origin {
                        Origin::Front(triangle) | Origin::Back(triangle) => model.spot_nearest(triangle as usize, at),
                        _ if needs_nearest_surface => {
                            *nearest[point].get_or_insert_with(|| model.spot_on(lump.shell, at))
                        }
                        _ => any_spot,
                    });
                }
            };
            for shape in shapes(solid.edges(face), &solid.points, face.normal) {
                match &shape[..] {
                    [ring] if ring.len() == 3 || is_fan(ring, &solid.points, face.normal) => add_polygon(ring),
                    _ => fill(&shape, &solid.points, face.normal).iter().for_each(|triangle| add_polygon(triangle)),
                }
            }
        }
    }
}

fn look_of(lump: &Lump, face: &Face, tint: Vec3) -> FaceLook {
    let flat = face.normal.as_vec3();
    let along_grain = lump.grain.map(|grain| grain.reject_from_normalized(face.normal)).filter(|u| u.length() > 0.1);
    let u = along_grain.map_or(flat.any_orthonormal_vector(), |u| u.normalize().as_vec3());
    let facet: Option<DVec3> = (face.origin == Origin::Facet).then(|| lump.solid.area_vector(face));
    let normal = facet.and_then(DVec3::try_normalize).map_or(flat, |normal| normal.as_vec3());
    FaceLook { origin: face.origin, normal, uv_axes: [u, u.cross(flat)], tint }
}
