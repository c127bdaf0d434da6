//! Breaks a closed mesh into the cells of a Voronoi diagram.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{Vec3, Vec4};
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::mesh::{Attribute, Domain, Faces, Values, names};
use kiln_graph::value::{Material, Mesh};
use rayon::prelude::*;

use super::solid::Solid;
use crate::geometry::bvh::{Bvh, nearest_on_triangle};
use crate::geometry::packed::Packed;
use crate::geometry::rebuild::{coincident_points, weld_tolerance};
use crate::random::Random;

pub struct Breakable {
    /// Triangles, with normals.
    mesh: Mesh,
    solid: Solid,
    surface: Bvh,
    /// The attributes that move a vertex. A cut face takes them from the nearest surface, so that pieces stay whole.
    inherited: Vec<String>,
}

/// One corner of a piece: the face that it lies on, and its point.
struct Corner {
    position: Vec3,
    normal: Vec3,
    source: Option<usize>,
}

impl Breakable {
    pub fn new(mesh: &Mesh, packed: &Packed) -> Self {
        let mesh = crate::geometry::rebuild::triangulated(&mesh.with_normals());
        let welded = coincident_points(&mesh.positions, weld_tolerance(&mesh));
        let triangles: Vec<u32> = mesh.faces.corners.iter().map(|&point| welded[point as usize]).collect();
        let mut inherited = Vec::from_iter(mesh.attributes.keys().filter(|name| name.starts_with('.')).cloned());
        if mesh.hierarchy.is_some() {
            inherited.extend([names::BRANCH, names::CURVE_U, names::LEAF].map(String::from));
        }
        if packed.has_eight_uvs {
            inherited.extend((1..names::MAX_UV_SETS).map(names::uv));
        }
        Self {
            surface: Bvh::new(&mesh.positions, mesh.faces.corners.as_chunks().0),
            inherited,
            solid: Solid::new(mesh.positions.iter().map(|point| point.as_dvec3()).collect(), triangles.as_chunks().0),
            mesh,
        }
    }

    pub fn is_closed(&self) -> bool {
        self.solid.is_closed()
    }

    /// Random places inside the mesh, drawn toward `centre` by `focus`. A thin or open mesh gets some on its surface.
    pub fn seeds(&self, count: usize, centre: Vec3, focus: f32, random: &mut Random) -> Vec<Vec3> {
        const TRIES: usize = 64;
        let Some([min, max]) = self.mesh.bounds() else { return Vec::new() };
        let bvh = &self.surface;
        let ray = Vec3::new(0.31, 0.87, 0.38);
        let is_inside = |at: &Vec3| {
            bvh.cast(*at, ray, |_| true).is_some_and(|contact| self.mesh.face_vector(contact.triangle).dot(ray) > 0.0)
        };
        let seed = |_| {
            let pull = focus * random.unit().sqrt();
            let mut candidate = || ((min + max) / 2.0 + random.in_cube() * (max - min) / 2.0).lerp(centre, 0.9 * pull);
            (0..TRIES)
                .map(|_| candidate())
                .find(is_inside)
                .or_else(|| Some(bvh.nearest(candidate(), f32::INFINITY, |_| true)?.point))
        };
        (0..count).filter_map(seed).collect()
    }

    /// The piece around each seed that has one. Cut faces get the last material, which is `interior`.
    pub fn pieces(&self, seeds: &[Vec3], interior: Material, progress: &Progress) -> Result<Vec<Mesh>> {
        let mut materials = self.mesh.materials.clone();
        materials.resize_with(materials.len().max(1), Arc::default);
        materials.push(Arc::new(interior));
        let done = AtomicUsize::new(0);
        let piece = |index: usize| {
            progress.advance(done.fetch_add(1, Ordering::Relaxed), seeds.len())?;
            Ok(self
                .cell(seeds, index)
                .map(|cell| self.to_mesh(&cell, &materials))
                .filter(|mesh| !mesh.faces.is_empty()))
        };
        Ok((0..seeds.len()).into_par_iter().map(piece).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn cell(&self, seeds: &[Vec3], index: usize) -> Option<Solid> {
        if seeds[..index].contains(&seeds[index]) {
            return None;
        }
        let own = seeds[index].as_dvec3();
        let mut others: Vec<_> = seeds.iter().map(|seed| seed.as_dvec3()).filter(|&seed| seed != own).collect();
        others.sort_by(|a, b| a.distance_squared(own).total_cmp(&b.distance_squared(own)));
        let (mut cell, mut reach) = (None::<Solid>, f64::INFINITY);
        // Once a seed is twice as far as the cell reaches, neither it nor any further one can cut.
        for other in others {
            if other.distance(own) > 2.0 * reach {
                break;
            }
            if let Some(smaller) =
                cell.as_ref().unwrap_or(&self.solid).cut((own + other) / 2.0, (other - own).normalize())
            {
                reach = smaller.points.iter().map(|point| point.distance(own)).fold(0.0, f64::max);
                cell = Some(smaller);
            }
        }
        cell.or_else(|| Some(self.solid.clone()))
    }

    fn to_mesh(&self, cell: &Solid, materials: &[Arc<Material>]) -> Mesh {
        let (mut sizes, mut points, mut corners, mut sources) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for face in &cell.faces {
            for polygon in cell.polygons(face) {
                let (normal, source) = (face.normal.as_vec3(), face.source.map(|source| source as usize));
                corners.extend(polygon.iter().map(|&point| Corner {
                    position: cell.points[point as usize].as_vec3(),
                    normal,
                    source,
                }));
                sizes.push(polygon.len() as u32);
                sources.push(source);
                points.extend(polygon);
            }
        }
        let mut piece =
            Mesh::new(cell.points.iter().map(|point| point.as_vec3()).collect(), Faces::from_sizes(&sizes, points));
        let weights: Vec<Vec3> = corners
            .iter()
            .map(|corner| corner.source.map_or(Vec3::ZERO, |triangle| self.weights(triangle, corner.position)))
            .collect();
        let blended = self.mesh.attributes.iter().filter(|(name, attribute)| {
            attribute.as_ids().is_none()
                && !self.inherited.contains(name)
                && attribute.domain != Domain::Edge
                && ![names::TANGENT, names::CORNER_SHARPNESS, names::PART_COLOR].contains(&name.as_str())
        });
        for (name, attribute) in blended {
            let value = |(corner, weights): (&Corner, &Vec3)| {
                let value = match corner.source {
                    Some(face) => (0..3)
                        .map(|k| attribute.get(self.mesh.element(attribute.domain, face, 3 * face + k)) * weights[k])
                        .sum(),
                    None => on_cut_face(name, corner),
                };
                let value = if name == names::NORMAL {
                    value.truncate().normalize_or(corner.normal).extend(0.0)
                } else {
                    value
                };
                value.to_array().into_iter().take(attribute.width())
            };
            let values = Values::Floats {
                width: attribute.width(),
                data: corners.iter().zip(&weights).flat_map(value).collect(),
            };
            piece.set(name, Attribute { domain: Domain::Corner, values });
        }
        let (own, interior) = (self.mesh.ids(names::MATERIAL, Domain::Face), materials.len() as u32 - 1);
        let material =
            |source: Option<usize>| source.map_or(interior, |face| own.map_or(0, |own| own[face].min(interior - 1)));
        piece.set(names::MATERIAL, Attribute::ids(Domain::Face, sources.into_iter().map(material).collect()));
        piece.materials = materials.to_vec();
        self.inherit(&mut piece, &corners);
        piece
    }

    fn inherit(&self, piece: &mut Mesh, corners: &[Corner]) {
        if self.inherited.is_empty() {
            return;
        }
        let nearest = |corner: &Corner| {
            let on_surface = || self.surface.nearest(corner.position, f32::INFINITY, |_| true);
            let triangle = corner.source.or_else(|| Some(on_surface()?.triangle)).unwrap_or(0);
            (triangle, self.weights(triangle, corner.position))
        };
        let places = Vec::from_iter(corners.iter().map(nearest));
        let first_triangles = (0..piece.faces.len()).map(|face| places[piece.faces.range(face).start].0);
        let first_triangles = Vec::from_iter(first_triangles);
        for (name, attribute) in self.inherited.iter().filter_map(|name| self.mesh.attributes.get_key_value(name)) {
            let element =
                |triangle: usize, corner: usize| self.mesh.element(attribute.domain, triangle, 3 * triangle + corner);
            if attribute.as_ids().is_some() || attribute.domain == Domain::Face {
                let words = first_triangles.iter().map(|&triangle| element(triangle, 0) as u32);
                piece.set(name, attribute.gather(Domain::Face, &Vec::from_iter(words)));
                continue;
            }
            let mut data = Vec::new();
            for &(triangle, weights) in &places {
                // Written so that three equal values blend to just that value.
                let [a, b, c] = [0, 1, 2].map(|corner| attribute.get(element(triangle, corner)));
                data.extend_from_slice(
                    &(a + (b - a) * weights.y + (c - a) * weights.z).to_array()[..attribute.width()],
                );
            }
            let values = Values::Floats { width: attribute.width(), data: data.into() };
            piece.set(name, Attribute { domain: Domain::Corner, values });
        }
    }

    fn weights(&self, triangle: usize, at: Vec3) -> Vec3 {
        let [a, b, c] = [0, 1, 2].map(|k| self.mesh.positions[self.mesh.faces.corners[3 * triangle + k] as usize]);
        nearest_on_triangle(at, a, b, c)
    }
}

/// A cut face is flat and white, with one UV unit to the metre.
fn on_cut_face(name: &str, corner: &Corner) -> Vec4 {
    let across = corner.normal.any_orthonormal_vector();
    match name {
        names::NORMAL => corner.normal.extend(0.0),
        names::COLOR => Vec4::ONE,
        _ if name == names::uv(0) => {
            Vec4::new(corner.position.dot(across), corner.position.dot(across.cross(corner.normal)), 0.0, 0.0)
        }
        _ => Vec4::ZERO,
    }
}
