//! MikkTSpace tangents for a surface's patches.
//!
//! As there, each triangle gives its corners its direction of +U, flattened against the normal and weighted by the
//! corner's angle, and copies of a point with the same normal, UV and handedness pool what they get. The patches make
//! its search for those copies needless. A test holds this to the reference implementation.

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use crate::subdivision::surface::Surface;

/// All on each patch's own points. Gives the tangents, and the sign of each bitangent.
pub fn tangents(surface: &Surface, positions: &[Vec3], normals: &[Vec3], uvs: &[Vec2]) -> (Vec<Vec3>, Vec<f32>) {
    let (n, size) = (surface.n, surface.patch_size());
    let (mut sums, mut signs) = (vec![Vec3::ZERO; positions.len()], vec![0.0f32; positions.len()]);
    sums.par_chunks_mut(size).zip(signs.par_chunks_mut(size)).enumerate().for_each(|(patch, (sums, signs))| {
        let (positions, normals, uvs) = (&positions[patch * size..], &normals[patch * size..], &uvs[patch * size..]);
        for first in (0..n * (n + 1)).filter(|first| first % (n + 1) < n) {
            for [a, b, c] in [[first, first + 1, first + n + 2], [first, first + n + 2, first + n + 1]] {
                // MikkTSpace counts V from the bottom.
                let (ab, ac) = ((uvs[b] - uvs[a]) * Vec2::new(1.0, -1.0), (uvs[c] - uvs[a]) * Vec2::new(1.0, -1.0));
                let sign = ab.perp_dot(ac).signum();
                let along_u = ((positions[b] - positions[a]) * ac.y - (positions[c] - positions[a]) * ab.y) * sign;
                for [corner, next, last] in [[a, b, c], [b, c, a], [c, a, b]] {
                    let flat = |vector: Vec3| vector.reject_from_normalized(normals[corner]).normalize_or_zero();
                    let cosine =
                        flat(positions[next] - positions[corner]).dot(flat(positions[last] - positions[corner]));
                    sums[corner] += flat(along_u) * libm::acosf(cosine.clamp(-1.0, 1.0));
                    signs[corner] = sign;
                }
            }
        }
    });

    let mut on_borders: Vec<(usize, usize)> = Vec::with_capacity(4 * n * surface.patches.len());
    for (patch, &face) in surface.patches.iter().enumerate() {
        let places = (0..4).flat_map(|side| (0..n).map(move |steps| surface.grid().turned(side, steps, 0)));
        on_borders.extend(places.map(|(column, row)| {
            (surface.grid().at(face as usize, column, row), patch * size + row * (n + 1) + column)
        }));
    }
    on_borders.par_sort_unstable();
    let mut pooled = Vec::new();
    for copies in on_borders.chunk_by(|a, b| a.0 == b.0) {
        let is_alike =
            |a: usize, b: usize| uvs[a] == uvs[b] && normals[a].abs_diff_eq(normals[b], 1e-6) && signs[a] == signs[b];
        pooled.extend(copies.iter().map(|&(_, copy)| {
            copies.iter().filter(|(_, other)| is_alike(copy, *other)).map(|&(_, other)| sums[other]).sum::<Vec3>()
        }));
        copies.iter().zip(pooled.drain(..)).for_each(|(&(_, copy), sum)| sums[copy] = sum);
    }
    sums.par_iter_mut().zip(normals).for_each(|(sum, normal)| *sum = sum.normalize_or(normal.any_orthonormal_vector()));
    (sums, signs)
}
