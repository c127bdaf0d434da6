//! Occlusion and thickness, which take many rays from each place.

use kiln_graph::Result;
use kiln_graph::eval::Progress;
use rayon::prelude::*;

use super::projection::Hit;
use super::surface::TracedMesh;
use crate::geometry::bvh::Contact;
use crate::geometry::ray_packets::{Measure, Obstacles, Opacity, Probe, Rays};
use crate::images::maps::Map;

/// Places that are traced together, which bounds the memory and the time between checks.
const BATCH: usize = 1 << 17;
/// A darker place may lie inside a solid.
const DARK: f32 = 0.1;
/// The occlusion of a place inside a solid. It is that at the foot of a wall, so nothing dark bleeds out from under
/// one, and a face that breaking lays bare is not black.
const BURIED: f32 = 0.5;

#[derive(Clone, Copy)]
pub struct Light {
    pub rays: usize,
    /// In metres.
    pub distance: f32,
}

impl Light {
    /// 1 is open. Where the source's own map is darker, that stays. A place with no hit gives 1.
    pub fn occlusion(self, source: &TracedMesh, hits: &[Option<Hit>], progress: &Progress) -> Result<Vec<f32>> {
        let finish = |hit: &Hit, probe: &Probe, openness: f32| {
            let above = || source.tree.cast(probe.place, probe.facing, f32::INFINITY, |_| true);
            let is_way_out = |contact: Contact| {
                let triangle = contact.triangle as u32;
                source.opacity(triangle) == Opacity::Solid && source.area_vector(triangle).dot(probe.facing) > 0.0
            };
            let is_buried = openness < DARK && above().is_some_and(is_way_out);
            let material = source.material(hit.site.triangle);
            let from_map = Map::Occlusion.baked(material, source.texel(Map::Occlusion, hit.site, hit.blur), 1.0).x;
            from_map.min(if is_buried { BURIED } else { openness })
        };
        self.trace(source, hits, Measure::Openness, finish, progress)
    }

    /// How far rays get into the source, from 0 to 1 at the full distance.
    pub fn thickness(self, source: &TracedMesh, hits: &[Option<Hit>], progress: &Progress) -> Result<Vec<f32>> {
        self.trace(source, hits, Measure::Distance, |_, _, share| share, progress)
    }

    fn trace(
        self,
        source: &TracedMesh,
        hits: &[Option<Hit>],
        measure: Measure,
        finish: impl Fn(&Hit, &Probe, f32) -> f32 + Sync,
        progress: &Progress,
    ) -> Result<Vec<f32>> {
        let rays = Rays::new(self.rays, self.distance.max(source.lift), measure);
        let probe = |hit: &&Hit| {
            let (facing, normal) = source.facing_and_normal(hit.site);
            let side = if hit.is_back == (measure == Measure::Distance) { 1.0 } else { -1.0 };
            let place = source.inner_place(hit.site) + facing * side * source.lift;
            Probe { place, normal: normal * side, facing: facing * side }
        };
        let count = hits.len();
        let mut values = vec![1.0; count];
        for (batch, (values, hits)) in values.chunks_mut(BATCH).zip(hits.chunks(BATCH)).enumerate() {
            progress.advance(batch * BATCH, count)?;
            let present = Vec::from_iter(hits.iter().flatten());
            let probes: Vec<Probe> = present.par_iter().map(probe).collect();
            let mut found = rays.cast(&probes, source, progress)?;
            found.par_iter_mut().enumerate().for_each(|(at, share)| *share = finish(present[at], &probes[at], *share));
            let places = values.iter_mut().zip(hits).filter(|(_, hit)| hit.is_some());
            for ((value, _), share) in places.zip(found) {
                *value = share;
            }
        }
        Ok(values)
    }
}
