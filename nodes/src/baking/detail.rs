//! More rays for the texels under which the source has detail that is finer than they are.
//!
//! One ray a texel turns such detail into moiré. It is told by the triangles that those first rays met: where one is
//! thinner than a texel, that texel and its neighbours get a lattice of rays, the more the thinner it is.

use glam::Vec2;
use kiln_graph::eval::Progress;
use kiln_graph::{Result, memory};
use rayon::prelude::*;

use super::projection::Hit;
use super::surface::TracedMesh;
use crate::geometry::ray_packets::{Obstacles, Opacity};

/// A texel needs more rays once it is this many times as wide as the triangle under it is thin. That is the ratio for
/// a texel-sized square cut into two triangles.
const FINE: f32 = 1.4;
const MIN_RAYS: u8 = 4;
const MAX_RAYS: u8 = 64;
/// For a texel where something shows through the holes of a cut-out.
const RAYS_AT_HOLES: u8 = 16;
/// All texels together get no more rays than there are texels, or than this, unless each has the fewest.
const MIN_BUDGET: usize = 1 << 19;
const GOLDEN_RATIO: f32 = 0.618_034;

/// For each row of the map.
#[derive(Default)]
struct Row {
    /// Where each texel's hits end. Empty if none has any.
    ends: Vec<u32>,
    hits: Vec<Hit>,
}

pub struct Detail {
    rows: Vec<Row>,
}

impl Detail {
    /// `find` gives what a texel's rays meet, from their offsets in texels.
    pub fn new(
        source: &TracedMesh,
        centres: &[Option<Hit>],
        side: usize,
        find: impl Fn(usize, &[Vec2]) -> Vec<Hit> + Sync,
        progress: &Progress,
    ) -> Result<Self> {
        let wanted = wanted_rays(source, centres, side);
        let total = |most: u8| wanted.par_iter().map(|&rays| usize::from(rays.min(most))).sum::<usize>();
        let mut most = MAX_RAYS;
        while most > MIN_RAYS && total(most) > MIN_BUDGET.max(centres.len()) {
            most /= 2;
        }
        memory::check(total(most), size_of::<Hit>())?;
        let lattices = Vec::from_iter((0..=most).map(lattice));
        let row = |(y, wanted): (usize, &[u8])| {
            let mut row = Row::default();
            if wanted.iter().all(|&rays| rays == 0) {
                return Ok(row);
            }
            for (texel, &rays) in (y * side..).zip(wanted) {
                if rays > 0 {
                    row.hits.extend(find(texel, &lattices[usize::from(rays.min(most))]));
                }
                row.ends.push(row.hits.len() as u32);
            }
            row.hits.shrink_to_fit();
            progress.check().map(|()| row)
        };
        Ok(Self { rows: wanted.par_chunks(side).enumerate().map(row).collect::<Result<_>>()? })
    }

    /// Empty where the ray through the texel's centre is enough.
    #[inline]
    pub fn hits(&self, texel: usize) -> &[Hit] {
        let row = &self.rows[texel / self.rows.len()];
        let x = texel % self.rows.len();
        let Some(&end) = row.ends.get(x) else { return &[] };
        &row.hits[x.checked_sub(1).map_or(0, |before| row.ends[before] as usize)..end as usize]
    }

    pub fn bytes(&self) -> usize {
        self.rows.iter().map(|row| size_of_val(&row.ends[..]) + size_of_val(&row.hits[..])).sum()
    }
}

/// A texel of a square map and those around it.
pub fn neighbourhood(texel: usize, side: usize) -> impl Iterator<Item = usize> {
    let around = move |at: usize| at.saturating_sub(1)..side.min(at + 2);
    around(texel / side).flat_map(move |y| around(texel % side).map(move |x| y * side + x))
}

/// What the ray through a texel's centre says of the source.
#[derive(Clone, Copy, Default)]
struct Finding {
    rays: u8,
    is_solid: bool,
    is_patchy: bool,
}

fn wanted_rays(source: &TracedMesh, centres: &[Option<Hit>], side: usize) -> Vec<u8> {
    let finding = |hit: &Option<Hit>| {
        let Some(hit) = hit.filter(|hit| !hit.is_far) else { return Finding::default() };
        let fineness = hit.blur / source.thinness(hit.site.triangle);
        let rays = if fineness > FINE { ((2.0 * fineness * fineness) as u8).clamp(MIN_RAYS, MAX_RAYS) } else { 0 };
        let is_solid = source.opacity(hit.site.triangle) == Opacity::Solid;
        Finding { rays, is_solid, is_patchy: !is_solid }
    };
    let findings: Vec<Finding> = centres.par_iter().map(finding).collect();
    let wanted = |(texel, hit): (usize, &Option<Hit>)| {
        if hit.is_none_or(|hit| hit.is_far) {
            return 0;
        }
        let mut all = Finding::default();
        for neighbour in neighbourhood(texel, side).map(|texel| findings[texel]) {
            all.rays = all.rays.max(neighbour.rays);
            all.is_solid |= neighbour.is_solid;
            all.is_patchy |= neighbour.is_patchy;
        }
        if all.is_solid && all.is_patchy { all.rays.max(RAYS_AT_HOLES) } else { all.rays }
    };
    centres.par_iter().enumerate().map(wanted).collect()
}

/// Places in a texel, around its centre. No two share a row or a column, so stripes along either cannot hide between.
fn lattice(count: u8) -> Vec<Vec2> {
    let place = |index: u8| {
        let from_middle = f32::from(index) - f32::from(count - 1) / 2.0;
        Vec2::new(from_middle / f32::from(count), (0.5 + from_middle * GOLDEN_RATIO).rem_euclid(1.0) - 0.5)
    };
    (0..count).map(place).collect()
}
