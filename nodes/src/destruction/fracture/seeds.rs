//! Where the pieces' centres go, for stone and wood.

use glam::{DMat3, DVec3, Vec3};
use kiln_graph::Result;
use kiln_graph::eval::Progress;

use super::shell::Shell;
use super::space::Bounds;
use super::voronoi::SeedTree;
use crate::random::Random;

/// How many times longer than wide a splinter is.
const SPLINTER_LENGTH: f64 = 5.0;

/// Squashes space along the grain. Round cells made there are splinters when it is stretched back.
pub fn squash(grain: DVec3) -> DMat3 {
    DMat3::IDENTITY
        - DMat3::from_cols(grain * grain.x, grain * grain.y, grain * grain.z) * (1.0 - 1.0 / SPLINTER_LENGTH)
}

/// Random places inside, drawn toward the impact by `focus`. A very thin shell gets some on its surface.
/// Saved projects rely on each number that this draws.
pub fn scattered(
    shell: &Shell,
    count: usize,
    impact: Vec3,
    focus: f32,
    random: &mut Random,
    progress: &Progress,
) -> Result<Vec<DVec3>> {
    const TRIES: usize = 64;
    let bounds = shell.bounds();
    let (min, max) = (bounds.min.as_vec3(), bounds.max.as_vec3());
    let centre = impact.clamp(min, max);
    let mut seeds = Vec::with_capacity(count);
    for _ in 0..count {
        progress.check()?;
        let pull = focus * random.unit().sqrt();
        let mut candidate = || ((min + max) / 2.0 + random.in_cube() * (max - min) / 2.0).lerp(centre, 0.9 * pull);
        let inside = (0..TRIES).map(|_| candidate()).find(|&at| shell.holds(at));
        let seed = inside.or_else(|| Some(shell.bvh().nearest(candidate(), f32::INFINITY, |_| true)?.point));
        seeds.extend(seed.map(|seed| seed.as_dvec3()));
    }
    Ok(seeds)
}

/// What [`even`] fills.
#[derive(Clone, Copy, PartialEq)]
pub enum Region {
    Surface,
    Volume,
}

/// Seeds whose cells are of about one size, by Lloyd's method on sample points.
pub fn even(
    shell: &Shell,
    count: usize,
    region: Region,
    grain: Option<DVec3>,
    random: &mut Random,
    progress: &Progress,
) -> Result<Vec<DVec3>> {
    const SAMPLES_A_SEED: usize = 24;
    const ROUNDS: usize = 6;
    let space = grain.map_or(DMat3::IDENTITY, squash);
    let hair = 1e-4 * shell.bounds().diagonal();
    let mut samples = Vec::new();
    for (at, normal) in shell.scatter(SAMPLES_A_SEED * count.max(4), random) {
        progress.check()?;
        let mut depth = 0.0;
        if region == Region::Volume && !shell.is_card {
            let exit = shell.bvh().cast((at - normal * hair).as_vec3(), -normal.as_vec3(), |_| true);
            depth = exit.map_or(0.0, |exit| f64::from(exit.distance * random.unit()));
        }
        samples.push(space * (at - normal * depth));
    }
    if samples.len() < count {
        return Ok(vec![shell.bounds().centre()]);
    }
    for last in (1..samples.len()).rev() {
        samples.swap(last, (random.bits() % (last as u64 + 1)) as usize);
    }

    // Halving the samples again and again gives a start that is even already.
    let mut seeds = Vec::with_capacity(count);
    let mut waiting = vec![(samples.clone(), count)];
    while let Some((mut cluster, count)) = waiting.pop() {
        if count == 1 {
            seeds.push(cluster[0].midpoint(cluster.iter().sum::<DVec3>() / cluster.len() as f64));
            continue;
        }
        let bounds = Bounds::of(&cluster);
        let axis = (bounds.max - bounds.min).max_position();
        cluster.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
        let upper = cluster.split_off(cluster.len() * (count / 2) / count);
        waiting.extend([(upper, count - count / 2), (cluster, count / 2)]);
    }

    let mut members = seeds.clone();
    for _ in 0..ROUNDS {
        let tree = SeedTree::new(&seeds);
        let mut sums = vec![(DVec3::ZERO, 0.0); count];
        for &sample in &samples {
            progress.check()?;
            let seed = tree.nearest(sample);
            sums[seed] = (sums[seed].0 + sample, sums[seed].1 + 1.0);
            members[seed] = sample;
        }
        for (seed, (sum, total)) in seeds.iter_mut().zip(sums).filter(|(_, (_, total))| *total > 0.0) {
            *seed = sum / total;
        }
    }

    // Seeds in a row would give square saw cuts.
    let back = space.inverse();
    let loosened = |(seed, member): (DVec3, DVec3)| {
        let step = member - seed;
        back * (seed + 0.25 * step + grain.map_or(DVec3::ZERO, |grain| 0.3 * step.reject_from_normalized(grain)))
    };
    Ok(seeds.into_iter().zip(members).map(loosened).collect())
}
