//! What lies around each of many places on a surface, by rays.
//!
//! All places use the same directions, so the result is smooth and has no seams. It also makes the rays of neighbours
//! parallel: a packet of them walks the tree once, as a moving box, and seen along them a triangle is three lines in a
//! plane, against which four rays are tested at a time.

use glam::{Mat3A, Vec2, Vec3, Vec3A, Vec3Swizzles, Vec4};
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use rayon::prelude::*;

use super::boxes::{Bounds, around};
use super::ray_tree::{RayTree, partition};

const LANES: usize = 4;
const MAX_QUADS: usize = 16;
/// A packet is split while its box holds more triangles than this for each ray, since every ray meets them all.
const MAX_TRIANGLES_A_RAY: usize = 4;
/// Fewer probes are not worth another thread.
const SHARED_FROM: usize = 4096;
/// In place of the length that a ray has left, once it needs no more tests.
const FINISHED: Vec4 = Vec4::NEG_ONE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opacity {
    Clear,
    Solid,
    /// It differs from place to place.
    Patchy,
}

pub trait Obstacles: Sync {
    fn tree(&self) -> &RayTree;
    fn opacity(&self, triangle: u32) -> Opacity;

    /// Whether a place on a patchy triangle stops a ray.
    fn stops(&self, _triangle: u32, _weights: Vec3) -> bool {
        true
    }
}

/// Where rays start. It must lie a little above its surface.
#[derive(Clone, Copy)]
pub struct Probe {
    pub place: Vec3,
    /// Each ray counts by its cosine with this.
    pub normal: Vec3,
    /// The normal of the triangle, below which no ray goes.
    pub facing: Vec3,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    /// The share of the rays that meet nothing.
    Openness,
    /// How far they get on average, as a share of their reach.
    Distance,
}

pub struct Rays {
    /// Each takes a vector into a space whose Z is one direction, and has that direction's worth.
    frames: Vec<(Mat3A, f32)>,
    reach: f32,
    measure: Measure,
}

/// Directions that cover the sphere evenly, along a Fibonacci spiral.
pub fn even_directions(count: usize) -> impl Iterator<Item = Vec3> {
    const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
    (0..count).map(move |index| {
        let height = 1.0 - (2 * index + 1) as f64 / count as f64;
        let radius = (1.0 - height * height).sqrt();
        let (sin, cos) = libm::sincos(GOLDEN_ANGLE * index as f64 + 0.5);
        Vec3::new((radius * cos) as f32, height as f32, (radius * sin) as f32)
    })
}

impl Rays {
    /// About `count` leave each probe.
    pub fn new(count: usize, reach: f32, measure: Measure) -> Self {
        Self::weighted(count, reach, measure, |_| 1.0)
    }

    /// What a ray finds is multiplied by the `worth` of its direction.
    pub fn weighted(count: usize, reach: f32, measure: Measure, worth: impl Fn(Vec3) -> f32) -> Self {
        let frame = |direction: Vec3| {
            let (x, y) = direction.any_orthonormal_pair();
            (Mat3A::from_cols(x.into(), y.into(), direction.into()).transpose(), worth(direction))
        };
        Self { frames: even_directions(2 * count).map(frame).collect(), reach, measure }
    }

    /// The measure at each probe, from 0 to 1.
    pub fn cast(&self, probes: &[Probe], obstacles: &impl Obstacles, progress: &Progress) -> Result<Vec<f32>> {
        let mut order = Vec::from_iter(probes.iter().map(|probe| probe.place).zip(0..));
        let packets = packets(&mut order, obstacles.tree());
        let trace = |members: &&[(Vec3, u32)]| {
            progress.check()?;
            Ok(Packet::new(members, probes).trace(self, obstacles))
        };
        let found: Vec<Vec<Vec4>> = packets.par_iter().map(trace).collect::<Result<_>>()?;
        let mut values = vec![0.0; probes.len()];
        for (members, quads) in packets.iter().zip(&found) {
            for (&(_, probe), value) in members.iter().zip(quads.iter().flat_map(Vec4::to_array)) {
                values[probe as usize] = value;
            }
        }
        Ok(values)
    }
}

/// Sorts places into runs of near neighbours.
fn packets<'a>(places: &'a mut [(Vec3, u32)], tree: &RayTree) -> Vec<&'a [(Vec3, u32)]> {
    let count = places.len();
    let [min, max] = around(places.iter().map(|(place, _)| *place));
    let is_crowded = || tree.has_more_within([min, max], MAX_TRIANGLES_A_RAY * count.max(LANES));
    if count <= 1 || count <= LANES * MAX_QUADS && !is_crowded() {
        return vec![places];
    }
    let axis = (max - min).max_position();
    let middle = min[axis].midpoint(max[axis]);
    let below = partition(places, |(place, _)| place[axis] < middle);
    let (first, second) = places.split_at_mut(if (1..count).contains(&below) { below } else { count / 2 });
    let (mut all, more) = if count < SHARED_FROM {
        (packets(first, tree), packets(second, tree))
    } else {
        rayon::join(|| packets(first, tree), || packets(second, tree))
    };
    all.extend(more);
    all
}

/// The X, Y and Z of four vectors.
#[derive(Clone, Copy, Default)]
struct Vectors([Vec4; 3]);

impl Vectors {
    #[inline]
    fn dot(&self, other: Vec3A) -> Vec4 {
        self.0[0] * other.x + self.0[1] * other.y + self.0[2] * other.z
    }
}

/// Four probes, and their rays in the present direction. A lane with no probe has no normal, and so no rays.
#[derive(Clone, Copy, Default)]
struct Quad {
    places: Vectors,
    normals: Vectors,
    facings: Vectors,
    x: Vec4,
    y: Vec4,
    depth: Vec4,
    cosine: Vec4,
    free_length: Vec4,
    sum: Vec4,
    total: Vec4,
}

struct Packet {
    bounds: Bounds,
    /// Places are counted from here, which keeps them precise.
    centre: Vec3,
    quads: Vec<Quad>,
    /// A bit for each quad that has a ray still under way.
    live: u32,
    /// The least and greatest X, Y and depth that those rays pass through.
    beam: [Vec3A; 2],
}

impl Packet {
    fn new(members: &[(Vec3, u32)], probes: &[Probe]) -> Self {
        let bounds = around(members.iter().map(|(place, _)| *place));
        let centre = bounds[0].midpoint(bounds[1]);
        let mut quads = vec![Quad::default(); members.len().div_ceil(LANES)];
        for (index, &(place, probe)) in members.iter().enumerate() {
            let quad = &mut quads[index / LANES];
            for axis in 0..3 {
                quad.places.0[axis][index % LANES] = place[axis] - centre[axis];
                quad.normals.0[axis][index % LANES] = probes[probe as usize].normal[axis];
                quad.facings.0[axis][index % LANES] = probes[probe as usize].facing[axis];
            }
        }
        Self { bounds, centre, quads, live: 0, beam: [Vec3A::ZERO; 2] }
    }

    fn trace(mut self, rays: &Rays, obstacles: &impl Obstacles) -> Vec<Vec4> {
        let centre = Vec3A::from(self.centre);
        for (frame, worth) in &rays.frames {
            self.aim(frame, rays.reach);
            if self.live == 0 {
                continue;
            }
            if *worth > 0.0 {
                obstacles.tree().sweep(self.bounds, frame.row(2).into(), rays.reach, |corners, triangle| {
                    let seen = |corner: usize| *frame * (Vec3A::from(corners[corner]) - centre);
                    self.meet([seen(0), seen(1), seen(2)], triangle, rays.measure, obstacles);
                    self.live != 0
                });
            }
            for quad in &mut self.quads {
                quad.sum += quad.cosine * quad.free_length.max(Vec4::ZERO) * (worth / rays.reach);
                quad.total += quad.cosine;
            }
        }
        let average = |quad: &Quad| Vec4::select(quad.total.cmpgt(Vec4::ZERO), quad.sum / quad.total, Vec4::ONE);
        self.quads.iter().map(average).collect()
    }

    fn aim(&mut self, frame: &Mat3A, reach: f32) {
        let [across, up, along] = [0, 1, 2].map(|row| frame.row(row));
        let mut least = [Vec4::INFINITY; 3];
        let mut most = [Vec4::NEG_INFINITY; 3];
        self.live = 0;
        for (index, quad) in self.quads.iter_mut().enumerate() {
            let cosine = quad.normals.dot(along);
            let leaves = cosine.cmpgt(Vec4::ZERO) & quad.facings.dot(along).cmpgt(Vec4::ZERO);
            quad.cosine = Vec4::select(leaves, cosine, Vec4::ZERO);
            quad.free_length = Vec4::select(leaves, Vec4::splat(reach), FINISHED);
            if !leaves.any() {
                continue;
            }
            self.live |= 1 << index;
            quad.x = quad.places.dot(across);
            quad.y = quad.places.dot(up);
            quad.depth = quad.places.dot(along);
            for (axis, values) in [quad.x, quad.y, quad.depth].into_iter().enumerate() {
                least[axis] = least[axis].min(values);
                most[axis] = most[axis].max(values);
            }
        }
        let far_corner = Vec3A::from(most.map(Vec4::max_element)) + Vec3A::Z * reach;
        self.beam = [least.map(Vec4::min_element).into(), far_corner];
    }

    /// Shortens or ends the rays that meet a triangle, which is given in their own space.
    #[inline]
    fn meet(&mut self, [a, b, c]: [Vec3A; 3], triangle: u32, measure: Measure, obstacles: &impl Obstacles) {
        /// Closes the cracks that rounding leaves between triangles.
        const SLACK: Vec4 = Vec4::splat(-1e-5);
        if (a.min(b).min(c).cmpgt(self.beam[1]) | a.max(b).max(c).cmplt(self.beam[0])).any() {
            return;
        }
        let opacity = obstacles.opacity(triangle);
        let area = (b - a).xy().perp_dot((c - a).xy());
        if opacity == Opacity::Clear || area == 0.0 {
            return;
        }
        // A corner's weight is linear in X and Y.
        let line = |from: Vec2, to: Vec2| Vec3A::new(from.y - to.y, to.x - from.x, from.perp_dot(to)) / area;
        let [line_of_b, line_of_c] = [line(c.xy(), a.xy()), line(a.xy(), b.xy())];
        let mut waiting = self.live;
        while waiting != 0 {
            let index = waiting.trailing_zeros();
            waiting &= waiting - 1;
            let quad = &mut self.quads[index as usize];
            let weight = |line: Vec3A| quad.x * line.x + quad.y * line.y + line.z;
            let [of_b, of_c] = [weight(line_of_b), weight(line_of_c)];
            let of_a = 1.0 - of_b - of_c;
            let length = of_b * (b.z - a.z) + of_c * (c.z - a.z) + (a.z - quad.depth);
            let is_inside = of_a.min(of_b).min(of_c).cmpge(SLACK);
            let mut hits = is_inside & length.cmpgt(Vec4::ZERO) & length.cmplt(quad.free_length);
            if !hits.any() {
                continue;
            }
            if opacity == Opacity::Patchy {
                for lane in 0..LANES {
                    let weights = Vec3::new(of_a[lane], of_b[lane], of_c[lane]);
                    hits.set(lane, hits.test(lane) && obstacles.stops(triangle, weights));
                }
            }
            let shortened = if measure == Measure::Distance { length } else { FINISHED };
            quad.free_length = Vec4::select(hits, shortened, quad.free_length);
            if quad.free_length == FINISHED {
                self.live &= !(1 << index);
            }
        }
    }
}
