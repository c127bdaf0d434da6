//! From a mesh to a bare shape, and from a lighter shape back to a mesh with the first one's attributes and layers.

use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Attribute, Domain, Faces, names};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::shape::{Fabric, Group, Shape};
use crate::baking::surface::{Site, TracedMesh};
use crate::geometry::bvh::{Contact, nearest_on_triangle};
use crate::geometry::column::build;
use crate::geometry::packed::{Packed, round_codes};
use crate::geometry::parts::Parts;
use crate::geometry::ray_packets::{Obstacles, Opacity};
use crate::geometry::rebuild::{Origins, rebuild};

/// Faces that meet at more than this keep a hard edge, which a normal map hides better than a steep blend.
const SMOOTH_DEGREES: f32 = 35.0;

pub struct Carrier<'a> {
    source: &'a TracedMesh,
    centre: Vec3,
    /// For each of the source's triangles.
    groups: Vec<Group>,
}

impl<'a> Carrier<'a> {
    pub fn new(source: &'a TracedMesh) -> Self {
        let parts = Parts::of(&source.mesh);
        let group = |(triangle, &face): (u32, &u32)| {
            let material = source.material(triangle);
            let fabric = match source.opacity(triangle) {
                Opacity::Solid => Fabric::Solid,
                _ if material.is_see_through() => Fabric::SeeThrough,
                _ => Fabric::Holed,
            };
            Group { part: parts.of_faces[face as usize], fabric, is_two_sided: material.two_sided, has_back: false }
        };
        let centre = source.mesh.bounds().map_or(Vec3::ZERO, |[min, max]| min.midpoint(max));
        Self { source, centre, groups: (0..).zip(&source.triangles.faces).map(group).collect() }
    }

    pub fn shape(&self) -> Shape {
        let positions = self.source.mesh.positions.iter().map(|&at| (at - self.centre) / self.source.size).collect();
        Shape { positions, triangles: self.source.points.clone(), groups: self.groups.clone() }
    }

    /// Each element takes the attributes of the nearest place on the source that is in its own group.
    pub fn mesh(&self, shape: &Shape, progress: &Progress) -> Result<Mesh> {
        let source = self.source;
        let corners_of = |triangle: usize| shape.corners(triangle).map(|at| at * source.size + self.centre);
        let sites_of = |triangle: usize| {
            progress.check()?;
            Ok(self.sites(corners_of(triangle), shape.groups[triangle]))
        };
        let sites: Vec<(u32, [Site; 3])> = (0..shape.len()).into_par_iter().map(sites_of).collect::<Result<_>>()?;
        let faces = Vec::from_iter(sites.iter().map(|&(triangle, _)| source.triangles.faces[triangle as usize]));
        let of_corners = Vec::from_iter(sites.iter().flat_map(|(_, sites)| *sites));

        // No point is shared between parts, so that they can come apart.
        let mut new_points = FxHashMap::default();
        let mut positions = Vec::new();
        let mut of_points = Vec::new();
        let mut points = Vec::new();
        for (corner, &point) in shape.triangles.as_flattened().iter().enumerate() {
            points.push(*new_points.entry((point, shape.groups[corner / 3])).or_insert_with(|| {
                positions.push(corners_of(corner / 3)[corner % 3]);
                of_points.push(of_corners[corner]);
                positions.len() as u32 - 1
            }));
        }

        let nearest = |table: &[[u32; 3]], sites: &[Site]| {
            Vec::from_iter(sites.iter().map(|site| table[site.triangle as usize][site.weights.max_position()]))
        };
        let origins = Origins {
            points: Some(&nearest(&source.points, &of_points)),
            corners: Some(&nearest(&source.triangles.corners, &of_corners)),
            faces: Some(&faces),
        };
        let mut mesh = rebuild(&source.mesh, Faces::uniform(3, points), &origins);
        mesh.positions = positions.into();
        for (name, old) in source.mesh.attributes.iter().filter(|(_, old)| old.as_ids().is_none()) {
            let sites = match old.domain {
                Domain::Point => &of_points,
                Domain::Corner => &of_corners,
                Domain::Face | Domain::Edge => continue,
            };
            let blended: Attribute = build(&mesh, old.domain, old.width(), |element| {
                let [a, b, c] = source.at_corners(old, sites[element].triangle);
                // Exact where all three are the same, as ids in UVs and colours are.
                a + (b - a) * sites[element].weights.y + (c - a) * sites[element].weights.z
            });
            mesh.set(name, blended);
        }
        round_codes(&mut mesh);
        Packed::of(&source.mesh).rewrite(&mut mesh);
        mesh.attributes.remove(names::TANGENT);
        mesh.set(names::NORMAL, mesh.normals_by_angle(SMOOTH_DEGREES));
        Ok(mesh)
    }

    /// The source's triangle under the centre of a new one, and its places under the corners.
    fn sites(&self, corners: [Vec3; 3], group: Group) -> (u32, [Site; 3]) {
        let facing = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        let is_in_group = |hit: &Contact| self.groups[hit.triangle] == group.without_back();
        let is_same_side = |hit: &Contact| self.source.area_vector(hit.triangle as u32).dot(facing) > 0.0;
        let under = |place: Vec3| {
            let nearest = self.source.tree.nearest(place, f32::INFINITY, is_in_group);
            let contact = nearest.filter(|_| group.has_back).and_then(|nearest| {
                let reach = 1.1 * nearest.distance + self.source.lift;
                self.source.tree.nearest(place, reach, |hit| is_in_group(hit) && is_same_side(hit))
            });
            let contact = contact.or(nearest);
            contact.map_or(0, |contact| contact.triangle as u32)
        };
        let centre = corners.into_iter().sum::<Vec3>() / 3.0;
        let site = |corner: Vec3| {
            // From a little way in, so that a corner on a seam takes its own side.
            let triangle = under(corner.lerp(centre, 0.02));
            let [a, b, c] = self.source.corners(triangle);
            Site { triangle, weights: nearest_on_triangle(corner, a, b, c) }
        };
        (under(centre), corners.map(site))
    }
}
