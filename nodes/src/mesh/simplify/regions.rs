//! Cuts triangles into compact regions of one size.

use glam::Vec3;
use rayon::prelude::*;

use crate::geometry::boxes::around;

pub type Triangle = [u32; 3];

/// The triangles of a region. This many are simplified within a core's own cache.
const SIZE: usize = 8192;
/// The triangles of a region's sample.
const SAMPLE: usize = 512;
/// The shares that a cut leaves on its low side. Rounds take them in turn, so that no round cuts where the last did.
const SHARES: [f32; 2] = [0.5, 0.4];

/// Triangles are in the order of their vertices. meshoptimizer takes equal edges as they come, so in an order by place
/// it would strip one end of a field of equal cards, and spare the other.
pub struct Regions {
    /// Each region is a run of [`SIZE`].
    triangles: Vec<Triangle>,
    /// A small patch of each region.
    pub sample: Vec<Triangle>,
}

#[derive(Clone, Copy)]
pub struct Owner {
    pub region: usize,
    /// Another region has the place too.
    pub is_shared: bool,
}

impl Regions {
    pub fn cut(triangles: &[Triangle], points: &[Vec3], round: usize) -> Self {
        let mut placed: Vec<_> = triangles.par_iter().map(|&corners| (points[corners[0] as usize], corners)).collect();
        sort(&mut placed, SHARES[round % SHARES.len()]);
        let mut triangles = Vec::from_iter(placed.into_iter().map(|(_, corners)| corners));
        let patches = triangles.chunks(SIZE).map(|region| &region[..sample_size(region.len())]);
        let mut sample = Vec::from_iter(patches.flatten().copied());
        sample.par_sort_unstable();
        triangles.par_chunks_mut(SIZE).for_each(|region| region.sort_unstable());
        Self { triangles, sample }
    }

    pub fn len(&self) -> usize {
        self.triangles.len().div_ceil(SIZE)
    }

    pub fn triangle_count(&self) -> usize {
        self.triangles.len()
    }

    pub fn triangles(&self, region: usize) -> &[Triangle] {
        self.triangles.chunks(SIZE).nth(region).unwrap_or_default()
    }

    /// The owner of each place, where `places` gives each vertex's. A place that no triangle has is no region's.
    pub fn owners(&self, places: &[u32]) -> Vec<Owner> {
        let mut owners = vec![Owner { region: usize::MAX, is_shared: false }; places.len()];
        for (region, triangles) in self.triangles.chunks(SIZE).enumerate() {
            for &vertex in triangles.as_flattened() {
                let owner = &mut owners[places[vertex as usize] as usize];
                *owner = Owner { region, is_shared: owner.is_shared || owner.region < region };
            }
        }
        owners
    }
}

/// The last region may be smaller than the rest.
fn sample_size(triangles: usize) -> usize {
    triangles * SAMPLE / SIZE
}

/// Puts each region's triangles together, with its patch first.
fn sort(placed: &mut [(Vec3, Triangle)], share: f32) {
    let regions = placed.len().div_ceil(SIZE);
    if regions == 1 {
        let centre = placed[placed.len() / 2].0;
        let distance = |item: &(Vec3, Triangle)| item.0.distance_squared(centre);
        placed.select_nth_unstable_by(sample_size(placed.len()), |a, b| distance(a).total_cmp(&distance(b)));
        return;
    }
    // A few tell the longest side well enough.
    let [min, max] = around(placed.iter().step_by(31).map(|item| item.0));
    let axis = (max - min).max_position();
    let low_count = SIZE * (share * regions as f32).round() as usize;
    placed.select_nth_unstable_by(low_count, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = placed.split_at_mut(low_count);
    rayon::join(|| sort(low, share), || sort(high, share));
}
