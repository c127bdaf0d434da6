//! What each texel of a map shows, on the mesh that is baked and on its source.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};
use kiln_graph::eval::Progress;
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::value::{Alpha, Footprint, Role, Stored, Wrap};
use kiln_graph::{Result, fail, memory};
use meshopt::TangentOptions;
use rayon::prelude::*;

use super::detail::{Detail, neighbourhood};
use super::projection::{Hit, Projection};
use super::surface::{Site, TracedMesh, tangent_frame};
use crate::geometry::unwrapped::Unwrapped;
use crate::images::texels::Canvas;
use crate::random::Random;

/// Texels that one thread projects between checks.
const RUN: usize = 256;
/// About this many texels give the average that fills the space between islands.
const AVERAGED: usize = 1000;
/// In texels: twice the area of a triangle that is squashed.
const SQUASHED: f32 = 1e-4;

pub struct Layout {
    pub projection: Arc<Projection>,
    pub uv_set: usize,
    pub side: usize,
    /// For each texel's centre. Those beyond the gutter have none.
    pub hits: Vec<Option<Hit>>,
    detail: Detail,
    /// MikkTSpace's, which the normal map is read with.
    pub tangents: Attribute,
    unwrapped: Unwrapped,
}

impl Stored for Layout {
    fn measure(&self, footprint: &mut Footprint) {
        self.projection.measure(footprint);
        self.tangents.measure(footprint);
        self.unwrapped.measure(footprint);
        footprint.other_bytes += size_of_val(&self.hits[..]) + self.detail.bytes();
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
        memory::check(side.saturating_mul(side), 96)?;
        let unwrapped = Unwrapped::new(&target.mesh, uv_set, [side; 2], gutter, progress)?;
        let triangles = (0..target.points.len() as u32).into_par_iter();
        let scales: Vec<TexelScale> = triangles.map(|triangle| TexelScale::of(target, uvs, triangle, side)).collect();
        let site_at = |texel: usize| unwrapped.shown_at(texel).map(|(triangle, weights)| Site { triangle, weights });
        let mut hits = vec![None; side * side];
        hits.par_chunks_mut(RUN).enumerate().try_for_each(|(run, hits)| {
            for (texel, hit) in (run * RUN..).zip(hits) {
                *hit = site_at(texel).map(|site| projection.find(site, scales[site.triangle as usize].metres));
            }
            progress.check()
        })?;
        let find_around = |texel: usize, offsets: &[Vec2]| {
            let Some((site, centre)) = site_at(texel).zip(hits[texel]) else { return Vec::new() };
            let [right, down] = scales[site.triangle as usize].steps;
            projection.find_around(site, centre, offsets.iter().map(|offset| right * offset.x + down * offset.y))
        };
        let detail = Detail::new(&projection.source, &hits, side, find_around, progress)?;
        let tangents = tangents(target, uvs);
        Ok(Self { projection, uv_set, side, hits, detail, tangents, unwrapped })
    }

    /// How its maps must be sampled beyond the square.
    pub fn wrap(&self) -> Wrap {
        if self.unwrapped.repeats { Wrap::Repeat } else { Wrap::Clamp }
    }

    pub fn canvas(&self, channels: usize, role: Role) -> Canvas {
        Canvas { width: self.side, height: self.side, channels, role }
    }

    /// Takes a function of a texel and a hit, and gives one of column and row. Between islands that gives the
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

    /// The average of `value` over all that a texel shows, each place counting as much as it is opaque. The fourth
    /// number is alpha, which a cut-out takes from the `centre` alone, since it is all or nothing.
    pub fn mean(&self, texel: usize, centre: Hit, value: impl Fn(Hit) -> Vec4) -> Vec4 {
        let source = &self.projection.source;
        let hits = self.detail.hits(texel);
        if hits.is_empty() {
            return value(centre);
        }
        let mut sum = Vec4::ZERO;
        for &hit in hits {
            sum += value(hit).with_w(1.0) * source.alpha(hit.site, 0.0);
        }
        let blends = source.material(centre.site.triangle).alpha == Alpha::Blend;
        (sum / sum.w).with_w(if blends { sum.w / hits.len() as f32 } else { value(centre).w })
    }

    /// For each texel, what `trace` gives for a list of hits. It is too slow to run for all that a texel shows, so it
    /// gets one of them at random. That leaves noise in place of moiré, which is then averaged among neighbours.
    pub fn traced(&self, trace: impl FnOnce(&[Option<Hit>]) -> Result<Vec<f32>>) -> Result<Vec<f32>> {
        let pick = |(texel, &centre): (usize, &Option<Hit>)| match self.detail.hits(texel) {
            [] => centre,
            hits => Some(hits[(Random::new(texel as u64).bits() % hits.len() as u64) as usize]),
        };
        let values = trace(&self.hits.par_iter().enumerate().map(pick).collect::<Vec<_>>())?;
        let is_noisy = |&texel: &usize| !self.detail.hits(texel).is_empty();
        let smoothed = |texel: usize| {
            if !is_noisy(&texel) {
                return values[texel];
            }
            let sum: Vec2 =
                neighbourhood(texel, self.side).filter(is_noisy).map(|near| Vec2::new(values[near], 1.0)).sum();
            sum.x / sum.y
        };
        Ok((0..values.len()).into_par_iter().map(smoothed).collect())
    }

    /// A normal as a texel of the normal map holds it.
    pub fn in_tangent_space(&self, texel: usize, normal: Vec3) -> Vec4 {
        let slope = self.unwrapped.shown_at(texel).map_or(Vec3::Z, |(triangle, weights)| {
            let site = Site { triangle, weights };
            let target = &self.projection.target;
            let smooth = target.normal(site);
            let [right, up] = tangent_frame(target.blend(&self.tangents, site), smooth);
            // Engines find blue from the other two, so it cannot be negative.
            Vec3::new(normal.dot(right), normal.dot(up), normal.dot(smooth).max(0.05)).normalize_or(Vec3::Z)
        });
        (slope * 0.5 + 0.5).extend(1.0)
    }

    /// For each face of the mesh, whether one sees through some of it.
    pub fn windows(&self) -> Vec<bool> {
        let triangles = &self.projection.target.triangles;
        let window = |(texel, hit): (usize, &Option<Hit>)| {
            let (triangle, weights) = self.unwrapped.shown_at(texel)?;
            // The gutter shows a face's edge, where it may just touch its neighbour's glass.
            let is_window =
                weights.min_element() > 0.0 && self.projection.is_window(Site { triangle, weights }, (*hit)?);
            is_window.then(|| triangles.faces[triangle as usize])
        };
        let mut windows = vec![false; self.projection.target.mesh.faces.len()];
        for face in self.hits.par_iter().enumerate().filter_map(window).collect::<Vec<_>>() {
            windows[face as usize] = true;
        }
        windows
    }

    /// The share of the texels in use that found no source within reach.
    pub fn share_out_of_reach(&self) -> f32 {
        let hits = || self.hits.iter().flatten();
        hits().filter(|hit| hit.is_far).count() as f32 / hits().count().max(1) as f32
    }
}

/// The size of a texel on one triangle.
struct TexelScale {
    /// The side of a square of its area.
    metres: f32,
    /// How the corners' weights change from a texel to the next, to the right and down.
    steps: [Vec3; 2],
}

impl TexelScale {
    fn of(surface: &TracedMesh, uvs: &Attribute, triangle: u32, side: usize) -> Self {
        let [a, b, c] = surface.at_corners(uvs, triangle).map(|uv| uv.xy() * side as f32);
        let area = (b - a).perp_dot(c - a);
        let metres = (surface.area_vector(triangle).length() / area.abs()).sqrt();
        // A triangle with next to no area in UV says nothing of the texels around it.
        if !metres.is_finite() || area.abs() < SQUASHED {
            return Self { metres: 0.0, steps: [Vec3::ZERO; 2] };
        }
        let right = Vec3::new(b.y - c.y, c.y - a.y, a.y - b.y) / area;
        let down = Vec3::new(c.x - b.x, a.x - c.x, b.x - a.x) / area;
        Self { metres, steps: [right, down] }
    }
}

fn tangents(surface: &TracedMesh, uvs: &Attribute) -> Attribute {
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
