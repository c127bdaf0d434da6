//! Which place on a mesh each texel of its UV layout shows.

use glam::{Vec2, Vec3, Vec4};
use kiln_graph::eval::Progress;
use kiln_graph::value::mesh::{Triangles, names};
use kiln_graph::value::{Footprint, Image, Mesh, Stored};
use kiln_graph::{Result, fail};
use rayon::prelude::*;

use super::bvh::nearest_on_triangle;

/// Rows that one thread takes at a time.
const BAND: usize = 16;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Texel {
    triangle: u32,
    weights: Vec3,
    /// The squared distance to the triangle, in texels.
    away: f32,
}

pub struct Unwrapped {
    texels: Vec<Texel>,
    triangles: Triangles,
}

impl Stored for Unwrapped {
    fn measure(&self, footprint: &mut Footprint) {
        footprint.other_bytes += size_of_val(&self.texels[..]) + 16 * self.triangles.faces.len();
    }
}

impl Unwrapped {
    /// Texels within `gutter` of an island show the nearest point of its edge.
    pub fn new(
        mesh: &Mesh,
        uv_set: usize,
        [width, height]: [usize; 2],
        gutter: usize,
        progress: &Progress,
    ) -> Result<Self> {
        Image::check_size(width, height)?;
        let Some(uvs) = mesh.attribute(&names::uv(uv_set)) else { fail!("the mesh has no UV set {uv_set}") };
        let (triangles, size, reach) = (mesh.triangles(), Vec2::new(width as f32, height as f32), gutter as f32 + 0.01);
        let place = |face: u32, corner: u32| {
            uvs.get(mesh.element(uvs.domain, face as usize, corner as usize)).truncate().truncate() * size
        };
        let flat: Vec<[Vec2; 3]> = triangles
            .corners
            .iter()
            .zip(&triangles.faces)
            .map(|(corners, &face)| corners.map(|corner| place(face, corner)))
            .collect();
        let span = |[a, b, c]: [Vec2; 3], axis: usize, reach: f32, size: usize| {
            let end = ((a.max(b).max(c)[axis] + reach + 0.5) as usize).min(size);
            ((a.min(b).min(c)[axis] - reach + 0.5) as usize).min(end)..end
        };
        let mut bands = vec![Vec::new(); height.div_ceil(BAND)];
        for (triangle, rows) in (0u32..).zip(flat.iter().map(|&corners| span(corners, 1, reach, height))) {
            bands[rows.start / BAND..rows.end.div_ceil(BAND)].iter_mut().for_each(|band| band.push(triangle));
        }

        let mut texels: Vec<Texel> = bytemuck::zeroed_vec(width * height);
        texels.par_chunks_mut(BAND * width).zip(&bands).enumerate().try_for_each(|(band, (texels, members))| {
            texels.fill(Texel { triangle: u32::MAX, weights: Vec3::ZERO, away: reach * reach });
            // The insides come first, so that the gutter's slower search skips nearly every texel.
            for (is_gutter, &triangle) in
                [false, true].into_iter().flat_map(|pass| members.iter().map(move |member| (pass, member)))
            {
                let (corners @ [a, b, c], reach) = (flat[triangle as usize], if is_gutter { reach } else { 0.0 });
                let (rows, area) = (span(corners, 1, reach, height.min((band + 1) * BAND)), (b - a).perp_dot(c - a));
                for (y, x) in (rows.start.max(band * BAND)..rows.end)
                    .flat_map(|y| span(corners, 0, reach, width).map(move |x| (y, x)))
                {
                    let (texel, at) = (&mut texels[(y - band * BAND) * width + x], Vec2::new(x as f32, y as f32) + 0.5);
                    if texel.away == 0.0 {
                    } else if is_gutter {
                        let weights = nearest_on_triangle(at.extend(0.0), a.extend(0.0), b.extend(0.0), c.extend(0.0));
                        let away = at.distance_squared(a * weights.x + b * weights.y + c * weights.z);
                        *texel = if away < texel.away { Texel { triangle, weights, away } } else { *texel };
                    } else {
                        let weights =
                            Vec3::new((b - at).perp_dot(c - at), (c - at).perp_dot(a - at), (a - at).perp_dot(b - at))
                                / area;
                        *texel = if area != 0.0 && weights.min_element() >= 0.0 {
                            Texel { triangle, weights, away: 0.0 }
                        } else {
                            *texel
                        };
                    }
                }
            }
            progress.check()
        })?;
        Ok(Self { texels, triangles })
    }

    /// Mixes what `value` gives for a face and a corner, over the triangle that a texel shows.
    pub fn blend(&self, texel: usize, value: impl Fn(usize, usize) -> Vec4) -> Option<Vec4> {
        let Texel { triangle, weights, .. } = self.texels[texel];
        let (corners, face) = (self.triangles.corners.get(triangle as usize)?, self.triangles.faces[triangle as usize]);
        Some(
            corners
                .iter()
                .zip(weights.to_array())
                .map(|(&corner, weight)| value(face as usize, corner as usize) * weight)
                .sum(),
        )
    }
}
