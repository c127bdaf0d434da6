//! Whether a mesh's UVs give each place on it a place of its own in the square.

use glam::{Vec2, Vec4Swizzles};
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::Attribute;

use super::outline::bounds;

/// A fault must spoil this share of the surface to count.
const NOTICEABLE: f64 = 0.02;
/// A face is squashed if it has less than this share of the texels that an even layout would give it.
const SQUASHED: f64 = 1e-3;
/// Overlaps are looked for on a grid of this side.
const SAMPLES: usize = 256;
const CHECK_EVERY: usize = 1 << 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Outside,
    Squashed,
    Overlapping,
}

impl Fault {
    /// What the UVs do, to end a sentence.
    pub fn what_they_do(self) -> &'static str {
        match self {
            Self::Outside => "run outside the square",
            Self::Squashed => "squash faces to almost nothing",
            Self::Overlapping => "overlap",
        }
    }
}

/// A triangle's UVs, and its area on the mesh.
type Triangle = ([Vec2; 3], f64);

/// Looks only at the faces that are `wanted`.
pub fn fault(
    mesh: &Mesh,
    uvs: &Attribute,
    wanted: impl Fn(usize) -> bool,
    progress: &Progress,
) -> Result<Option<Fault>> {
    let all = mesh.triangles();
    let mut triangles: Vec<Triangle> = Vec::new();
    for (corners, &face) in all.corners.iter().zip(&all.faces).filter(|&(_, &face)| wanted(face as usize)) {
        let [a, b, c] = corners.map(|corner| mesh.positions[mesh.faces.corners[corner as usize] as usize].as_dvec3());
        let flat = corners.map(|corner| uvs.get(mesh.element(uvs.domain, face as usize, corner as usize)).xy());
        triangles.push((flat, (b - a).cross(c - a).length() / 2.0));
    }
    progress.check()?;
    let total: f64 = triangles.iter().map(|&(_, area)| area).sum();
    let spoils = |is_bad: &dyn Fn(&Triangle) -> bool| {
        triangles.iter().filter(|triangle| is_bad(triangle)).map(|&(_, area)| area).sum::<f64>() > NOTICEABLE * total
    };
    let is_inside = |uv: &Vec2| (uv - 0.5).abs().cmple(Vec2::splat(0.51)).all();
    Ok(if spoils(&|(flat, _)| !flat.iter().all(is_inside)) {
        Some(Fault::Outside)
    } else if spoils(&|&([a, b, c], area)| f64::from((b - a).perp_dot(c - a).abs() / 2.0) * total < SQUASHED * area) {
        Some(Fault::Squashed)
    } else {
        triangles.retain(|(flat, _)| flat.iter().all(is_inside));
        overlap(&triangles, progress)?.then_some(Fault::Overlapping)
    })
}

fn overlap(triangles: &[Triangle], progress: &Progress) -> Result<bool> {
    let [min, max] = bounds(triangles.iter().flat_map(|&(flat, _)| flat));
    // The grid is off the round numbers that edges tend to lie on.
    let to_grid =
        |uv: Vec2| (uv - min) / (max - min).max(Vec2::splat(1e-9)) * (SAMPLES - 1) as f32 + Vec2::new(-0.37, -0.61);
    let mut is_taken = vec![false; SAMPLES * SAMPLES];
    let mut covered = 0;
    let mut shared = 0;
    for (index, &(flat, _)) in triangles.iter().enumerate() {
        if index % CHECK_EVERY == 0 {
            progress.check()?;
        }
        let mut corners = flat.map(to_grid);
        corners.sort_by(|a, b| a.y.total_cmp(&b.y));
        let [top, middle, bottom] = corners;
        for row in top.y.ceil() as usize..(bottom.y.ceil() as usize).min(SAMPLES) {
            let x_on = |from: Vec2, to: Vec2| from.x + (to.x - from.x) * (row as f32 - from.y) / (to.y - from.y);
            let short = if (row as f32) < middle.y { x_on(top, middle) } else { x_on(middle, bottom) };
            let [a, b] = [short, x_on(top, bottom)].map(|x| (x.ceil() as usize).min(SAMPLES));
            for sample in &mut is_taken[row * SAMPLES..][a.min(b)..a.max(b)] {
                shared += usize::from(std::mem::replace(sample, true));
                covered += 1;
            }
        }
        if shared > is_taken.len() {
            return Ok(true);
        }
    }
    Ok(shared as f64 > NOTICEABLE * f64::from(covered))
}
