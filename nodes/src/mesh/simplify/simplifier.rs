//! Runs meshoptimizer on one batch of triangles. It works on one core, and slows once a mesh outgrows the processor's
//! cache, so a large batch is first thinned region by region.

use glam::Vec3;
use kiln_graph::eval::Progress;
use kiln_graph::{Error, Result};
use meshopt::{SimplifyOptions, SimplifyVertex, VertexDataAdapter};
use rayon::prelude::*;

use super::regions::{Regions, Triangle};

/// This many triangles are not worth cutting into regions.
const FEW: usize = 1 << 17;
/// The least share of the triangles that a round keeps. A sample's outline would mislead below that.
const MIN_KEPT: f32 = 0.3;
/// A round that keeps more than this share is not worth its time.
const MAX_KEPT: f32 = 0.8;
/// A round leaves this many times the target, so that the last pass can thin the cuts, and mend a sample's misjudgement.
const SPARE: f32 = 1.1;
/// Errors add up, so a round may use only this share of what is left.
const ROUND_ERROR: f32 = 0.1;

/// All but `weights` have an entry for each vertex, and `values` one for each of the weights.
#[derive(Clone, Copy)]
pub struct Simplifier<'a> {
    pub points: &'a [Vec3],
    /// The first vertex that lies in the same place.
    pub places: &'a [u32],
    pub values: &'a [f32],
    pub weights: &'a [f32],
    pub locks: &'a [SimplifyVertex],
    pub options: SimplifyOptions,
}

struct Simplified {
    triangles: Vec<Triangle>,
    /// In metres.
    error: f32,
}

impl Simplifier<'_> {
    /// It stops at `target` triangles, or before it would stray by `max_error` metres.
    pub fn run(
        mut self,
        triangles: &[Triangle],
        target: usize,
        mut max_error: f32,
        progress: &Progress,
    ) -> Result<Vec<Triangle>> {
        let mut triangles = triangles.to_vec();
        for round in 0.. {
            let before = triangles.len() as f32;
            let ratio = (SPARE * target as f32 / before).max(MIN_KEPT);
            if triangles.len() <= FEW || ratio > MAX_KEPT {
                break;
            }
            self.options |= SimplifyOptions::Sparse;
            let regions = Regions::cut(&triangles, self.points, round);
            let thinned = self.thin(&regions, ratio, ROUND_ERROR * max_error, progress)?;
            max_error -= thinned.error;
            triangles = thinned.triangles;
            if triangles.len() as f32 > MAX_KEPT * before {
                break;
            }
        }
        Ok(self.whole(&triangles, target, max_error, progress)?.triangles)
    }

    fn whole(self, triangles: &[Triangle], target: usize, max_error: f32, progress: &Progress) -> Result<Simplified> {
        progress.check()?;
        let points = VertexDataAdapter::new(bytemuck::cast_slice(self.points), 12, 0).map_err(Error::from_cause)?;
        let mut error = 0.0;
        let corners = meshopt::simplify_with_attributes_and_locks(
            triangles.as_flattened(),
            &points,
            self.values,
            self.weights,
            size_of_val(self.weights),
            self.locks,
            3 * target.min(triangles.len()),
            max_error,
            self.options | SimplifyOptions::ErrorAbsolute | SimplifyOptions::Permissive,
            Some(&mut error),
        );
        Ok(Simplified { triangles: corners.as_chunks().0.to_vec(), error })
    }

    /// Keeps at least `ratio` of the triangles in all. A sample of every region is simplified first, as one mesh. That
    /// tells how many each region needs, and the error past which none should go.
    fn thin(self, regions: &Regions, ratio: f32, max_error: f32, progress: &Progress) -> Result<Simplified> {
        let sample = &regions.sample;
        let unbounded = Self { options: self.options - SimplifyOptions::LockBorder, ..self };
        let trial = unbounded.whole(sample, (ratio * sample.len() as f32) as usize, max_error, progress)?;

        let owners = regions.owners(self.places);
        let mut needs = vec![0; regions.len()];
        for [first, ..] in trial.triangles.iter().copied() {
            needs[owners[self.places[first as usize] as usize].region] += 1;
        }
        let scale = ratio * regions.triangle_count() as f32 / trial.triangles.len().max(1) as f32;

        let mut locks = self.locks.to_vec();
        for (lock, &place) in locks.iter_mut().zip(self.places) {
            if owners[place as usize].is_shared {
                *lock |= SimplifyVertex::Lock;
            }
        }
        let within_cuts = Simplifier { locks: &locks, ..self };
        let thin = |(region, need): (usize, usize)| {
            within_cuts.whole(regions.triangles(region), (scale * need as f32).ceil() as usize, trial.error, progress)
        };
        let thinned: Vec<_> = needs.into_par_iter().enumerate().map(thin).collect::<Result<_>>()?;
        let mut triangles = Vec::from_iter(thinned.into_iter().flat_map(|region| region.triangles));
        triangles.par_sort_unstable();
        Ok(Simplified { triangles, error: trial.error })
    }
}
