//! What each texel of a map shows, on the mesh that is baked and on its source.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};
use kiln_graph::eval::Progress;
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::value::{Footprint, Role, Stored};
use kiln_graph::{Result, fail, memory};
use meshopt::TangentOptions;
use rayon::prelude::*;

use super::projection::{Hit, Projection};
use super::surface::{Site, Surface, tangent_frame};
use crate::geometry::unwrapped::Unwrapped;
use crate::images::texels::Canvas;

/// Texels that one thread projects between checks.
const RUN: usize = 256;
/// About this many texels give the average that fills the space between islands.
const AVERAGED: usize = 1000;

pub struct Layout {
    pub projection: Arc<Projection>,
    pub uv_set: usize,
    pub side: usize,
    /// For each texel. Those beyond the gutter have none.
    pub hits: Vec<Option<Hit>>,
    /// The side of a texel on the mesh, in metres.
    pub texel_size: f32,
    /// MikkTSpace's, which the normal map is read with.
    pub tangents: Attribute,
    unwrapped: Unwrapped,
}

impl Stored for Layout {
    fn measure(&self, footprint: &mut Footprint) {
        self.projection.measure(footprint);
        self.tangents.measure(footprint);
        self.unwrapped.measure(footprint);
        footprint.other_bytes += size_of_val(&self.hits[..]);
    }
}

impl Layout {
    pub fn new(
        projection: Arc<Projection>,
        uv_set: usize,
        side: usize,
        gutter: usize,
        progress: &Progress,
    ) -> Result<Self> {
        let target = &projection.target;
        let Some(uvs) = target.mesh.attribute(&names::uv(uv_set)) else {
            fail!("the mesh has no UV set {uv_set}; put Unwrap before this node")
        };
        // With room for the maps that are made from it.
        memory::check(side.saturating_mul(side), 64)?;
        let unwrapped = Unwrapped::new(&target.mesh, uv_set, [side; 2], gutter, progress)?;
        let mut hits = vec![None; side * side];
        hits.par_chunks_mut(RUN).enumerate().try_for_each(|(run, hits)| {
            for (texel, hit) in (run * RUN..).zip(hits) {
                *hit = unwrapped.shown_at(texel).map(|(triangle, weights)| projection.find(Site { triangle, weights }));
            }
            progress.check()
        })?;
        let texel_size = metres_a_uv(target, uvs) / side as f32;
        let tangents = tangents(target, uvs);
        Ok(Self { projection, uv_set, side, hits, texel_size, tangents, unwrapped })
    }

    pub fn canvas(&self, channels: usize, role: Role) -> Canvas {
        Canvas { width: self.side, height: self.side, channels, role }
    }

    /// Takes a function of a texel and its hit, and gives one of column and row. Between islands that gives the
    /// average, so that the smallest mips keep the colour.
    pub fn painter(&self, value: impl Fn(usize, Hit) -> Vec4 + Sync) -> impl Fn(usize, usize) -> Vec4 + Sync {
        // An odd step, which does not stay in the same columns.
        let some = self.hits.iter().enumerate().step_by((self.hits.len() / AVERAGED) | 1);
        let some = Vec::from_iter(some.filter_map(|(texel, hit)| Some(value(texel, (*hit)?))));
        let average = some.iter().sum::<Vec4>() / some.len().max(1) as f32;
        move |x, y| {
            let texel = y * self.side + x;
            self.hits[texel].map_or(average, |hit| value(texel, hit))
        }
    }

    /// A normal as a texel of the normal map holds it.
    pub fn in_tangent_space(&self, texel: usize, normal: Vec3) -> Vec4 {
        let slope = self.unwrapped.shown_at(texel).map_or(Vec3::Z, |(triangle, weights)| {
            let site = Site { triangle, weights };
            let target = &self.projection.target;
            let own = target.normal(site);
            let [right, up] = tangent_frame(target.blend(&self.tangents, site), own);
            // Engines find blue from the other two, so it cannot be negative.
            Vec3::new(normal.dot(right), normal.dot(up), normal.dot(own).max(0.05)).normalize_or(Vec3::Z)
        });
        (slope * 0.5 + 0.5).extend(1.0)
    }

    /// The share of the texels in use that found no source within reach.
    pub fn share_out_of_reach(&self) -> f32 {
        let hits = || self.hits.iter().flatten();
        hits().filter(|hit| hit.is_far).count() as f32 / hits().count().max(1) as f32
    }
}

fn metres_a_uv(surface: &Surface, uvs: &Attribute) -> f32 {
    let mut area = 0.0;
    let mut uv_area = 0.0;
    for triangle in 0..surface.points.len() as u32 {
        let [a, b, c] = surface.at_corners(uvs, triangle).map(Vec4Swizzles::xy);
        area += f64::from(surface.area_vector(triangle).length());
        uv_area += f64::from((b - a).perp_dot(c - a).abs());
    }
    if uv_area > 0.0 { (area / uv_area).sqrt() as f32 } else { 0.0 }
}

fn tangents(surface: &Surface, uvs: &Attribute) -> Attribute {
    let mut positions = Vec::new();
    let mut normals = Vec::new();
    let mut flipped_uvs = Vec::new();
    for triangle in 0..surface.points.len() as u32 {
        positions.extend(surface.corners(triangle).map(|corner| corner.to_array()));
        normals.extend(Vec3::AXES.map(|weights| surface.normal(Site { triangle, weights }).to_array()));
        // MikkTSpace counts V from the bottom.
        flipped_uvs.extend(surface.at_corners(uvs, triangle).map(|uv| Vec2::new(uv.x, 1.0 - uv.y).to_array()));
    }
    let found = meshopt::generate_tangents(None, &positions, &normals, &flipped_uvs, TangentOptions::Compatible);
    let mut tangents = vec![[1.0, 0.0, 0.0, 1.0]; surface.mesh.faces.corners.len()];
    for (&corner, tangent) in surface.triangles.corners.as_flattened().iter().zip(found) {
        if Vec4::from(tangent).is_finite() {
            tangents[corner as usize] = tangent;
        }
    }
    Attribute::floats(Domain::Corner, tangents)
}
