//! Unique UVs for any mesh.
//!
//! Faces that look much the same way grow into patches. Each is projected and relaxed into a flat chart, or halved until
//! it can be. Charts are stitched along the seams that they can share without much strain or waste, and then packed by
//! their outlines at one density.

mod chart;
pub mod faults;
mod flatten;
mod outline;
mod pack;
mod patches;
pub mod project;
mod relax;
mod stamp;
mod stitch;
mod surface;

use glam::Vec2;
use kiln_graph::eval::Progress;
use kiln_graph::value::Mesh;
use kiln_graph::{Result, memory};
use rayon::prelude::*;

use chart::Chart;
use surface::Surface;

/// What packing usually reaches. The side of the map is guessed from it.
const USUAL_FILL: f32 = 0.65;
/// In such sides, how long a chart may be before it is cut, and how long stitching may make it.
const LONGEST: f32 = 1.1;
const LONGEST_STITCHED: f32 = 0.8;
/// A layout of few charts that fills less is made again with shorter ones, and the gain must be this factor.
const GOOD_FILL: f32 = 0.58;
const FEW_CHARTS: usize = 500;
const SHORTENINGS: [f32; 2] = [0.5, 0.3];
const WORTH_SEAMS: f32 = 1.08;
const BYTES_A_CORNER: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// The side of the square map, in texels.
    pub resolution: usize,
    /// The least distance between two charts, in texels. Each keeps half of it from the edge of the map.
    pub gutter: usize,
    /// No chart crosses from one part to another, or from one object to another in a mesh with no parts.
    pub separates_parts: bool,
    /// No chart crosses between materials that differ in how they can be seen through.
    pub separates_see_through: bool,
    /// No chart crosses an edge where the normals jump.
    pub cuts_hard_edges: bool,
    /// Stretches the finished layout over any room that is left beside it, so that texels are no longer square.
    pub stretches_to_fill: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            resolution: 1024,
            gutter: 2,
            separates_parts: true,
            separates_see_through: true,
            cuts_hard_edges: false,
            stretches_to_fill: false,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Layout {
    /// One for each corner.
    pub uvs: Vec<Vec2>,
    pub charts: usize,
    /// The share of the map that faces cover.
    pub fill: f32,
    pub texels_a_metre: f32,
    /// Less than was asked for, if there are too many charts for that.
    pub gutter: f32,
}

/// One UV for each corner, inside the unit square. No face is mirrored, and none overlaps another.
pub fn unwrap(mesh: &Mesh, settings: &Settings, progress: &Progress) -> Result<Vec<Vec2>> {
    Ok(layout(mesh, settings, progress)?.uvs)
}

/// The same, with figures that describe it.
pub fn layout(mesh: &Mesh, settings: &Settings, progress: &Progress) -> Result<Layout> {
    memory::check(mesh.faces.corners.len(), BYTES_A_CORNER)?;
    let surface = Surface::new(mesh, settings, progress)?;
    let patches = patches::grow(&surface, progress)?;
    progress.advance(1, 4)?;
    let mut best = attempt(&surface, &patches, 1.0, settings, progress)?;
    // A few large round charts leave wide gaps, which is worth some more seams.
    for (round, shortening) in (2..).zip(SHORTENINGS) {
        if best.fill >= GOOD_FILL || best.charts > FEW_CHARTS {
            break;
        }
        progress.advance(round, 4)?;
        let other = attempt(&surface, &patches, shortening, settings, progress)?;
        if other.fill > WORTH_SEAMS * best.fill {
            best = other;
        }
    }
    Ok(best)
}

/// `shortening` scales the length that a chart may have.
fn attempt(
    surface: &Surface,
    patches: &[Vec<u32>],
    shortening: f32,
    settings: &Settings,
    progress: &Progress,
) -> Result<Layout> {
    let area = surface.areas.iter().map(|&area| f64::from(area)).sum::<f64>() as f32;
    let resolution = settings.resolution.max(1) as f32;
    let side = (area / USUAL_FILL).sqrt();
    let flat = patches.par_iter().map(|faces| flatten::flatten(surface, faces, shortening * LONGEST * side, progress));
    let charts = Vec::from_iter(flat.collect::<Result<Vec<_>>>()?.into_iter().flatten());
    let limits = stitch::Limits {
        longest: shortening * LONGEST_STITCHED * side,
        gutter: (settings.gutter as f32 + 1.0) * side / resolution,
    };
    let mut charts = stitch::stitch(surface, charts, limits, progress)?;
    let packed = pack::pack(&mut charts, settings, progress)?;
    Ok(Layout {
        uvs: on_corners(surface, &charts),
        charts: charts.len(),
        fill: charts.iter().map(Chart::flat_area).sum::<f64>() as f32,
        texels_a_metre: packed.scale * resolution / surface.metres,
        gutter: packed.gutter,
    })
}

fn on_corners(surface: &Surface, charts: &[Chart]) -> Vec<Vec2> {
    let mut uvs = vec![Vec2::ZERO; surface.points.len()];
    let mut of_points = vec![Vec2::ZERO; surface.positions.len()];
    for chart in charts {
        for &[corner, vertex] in &chart.corners {
            // Charts are made with V up.
            let uv = chart.uvs[vertex as usize];
            uvs[corner as usize] = Vec2::new(uv.x, 1.0 - uv.y).clamp(Vec2::ZERO, Vec2::ONE);
            of_points[surface.points[corner as usize] as usize] = uvs[corner as usize];
        }
    }
    // A face with no area is in no chart. It shrinks to the UV of its first point.
    for face in (0..surface.faces.len()).filter(|&face| surface.areas[face] == 0.0) {
        let corners = surface.faces.range(face);
        let uv = of_points[surface.points[corners.start] as usize];
        uvs[corners].fill(uv);
    }
    uvs
}
