//! Finds the branches of one shell.
//!
//! Distance along the surface from the base has a peak at each tip. Lowering a level from the peaks, the regions above
//! it meet at the forks, which gives a tree in which every triangle has its own place. Low peaks are bumps. The rest
//! are cut into arcs from fork to fork, and at each fork the thickest, straightest arc carries the branch on.

use std::cmp::Reverse;

use glam::Vec3;

use super::graph::ShellGraph;
use super::neck::Neck;
use super::skeleton::{Skeleton, share};
use crate::tree::contours::{Contours, Ring, smoothed, spine};
use crate::tree::rig::Limb;

const NONE: u32 = u32::MAX;
/// A peak is a branch if it stands out by this many of its parent's radii, and by this many of its own.
const PARENT_RADII: f32 = 1.3;
const OWN_RADII: f32 = 3.2;
const MAX_CUTS: f32 = 40.0;

/// Where a limb starts: its distance from the shell's base, and its pivot.
#[derive(Clone, Copy)]
struct Start {
    level: f32,
    pivot: Vec3,
}

/// A run from a peak down to where it meets a higher one.
struct Chain {
    peak: u32,
    top: f32,
    bottom: f32,
    parent: u32,
    area: f32,
    /// Its own number if it is a branch. For a bump, the branch that it sits on, and the level at which it does.
    owner: u32,
    bump_level: f32,
    arcs: std::ops::Range<usize>,
}

impl Chain {
    fn radius(&self) -> f32 {
        self.area / (std::f32::consts::TAU * (self.top - self.bottom).max(1e-20))
    }
}

/// A stretch between forks.
struct Arc {
    contours: Contours,
    rings: Vec<Ring>,
    chain: usize,
    parent: Option<usize>,
    children: Vec<usize>,
    /// The child that carries on its branch.
    next: Option<usize>,
}

impl ShellGraph<'_> {
    /// `base` is the points of the base ring. A trunk's low, spreading parts are roots, and stay still.
    pub fn sweep(&self, base: &[u32], is_trunk: bool, detail: f32) -> Skeleton {
        let points = &self.shell.points;
        let centre = base.iter().map(|&point| points[point as usize]).sum::<Vec3>() / base.len() as f32;
        let (start, seeds) = match is_trunk.then(|| Neck::find(self, base)).flatten() {
            Some(neck) => (Start { level: neck.ring.level, pivot: neck.ring.centre }, neck.heights),
            None => (Start { level: 0.0, pivot: centre }, base.iter().map(|&point| (point, 0.0)).collect()),
        };
        let distances = self.distances(seeds, f32::INFINITY);
        let (mut chains, chain_of) = self.chains(&distances);
        let top_of = |triangle: &[u32; 3]| {
            triangle
                .iter()
                .map(|&p| p as usize)
                .max_by(|&a, &b| distances[a].total_cmp(&distances[b]).then(b.cmp(&a)))
                .unwrap_or(0)
        };
        let tops: Vec<usize> = self.shell.triangles.iter().map(top_of).collect();
        for (triangle, &top) in
            self.shell.triangles.iter().zip(&tops).filter(|(_, top)| distances[**top] >= start.level)
        {
            let [a, b, c] = triangle.map(|point| points[point as usize]);
            chains[chain_of[top] as usize].area += (b - a).cross(c - a).length() / 2.0;
        }
        let [low, high] = self.shell.bounds;
        let is_root = |chain: &Chain| {
            let is_low = points[chain.peak as usize].y < low.y + 0.06 * (high.y - low.y);
            chain.top < start.level || is_trunk && is_low && chain.bottom < 0.12 * (high.y - low.y)
        };
        let roots = keep_branches(&mut chains, detail, is_root);
        let mut arcs = cut_at_forks(&mut chains);

        let arc_of = |top: usize| {
            let chain = &chains[chain_of[top] as usize];
            let run = chains[chain.owner as usize].arcs.clone();
            run.start
                + arcs[run.start..run.end - 1]
                    .partition_point(|arc| arc.contours.high < distances[top].min(chain.bump_level))
        };
        let arc_of_triangles: Vec<usize> = tops.iter().map(|&top| arc_of(top)).collect();
        let is_still: Vec<bool> = tops.iter().map(|&top| roots[chain_of[top] as usize]).collect();
        for ((triangle, &first), _) in
            self.shell.triangles.iter().zip(&arc_of_triangles).zip(&is_still).filter(|(_, still)| !**still)
        {
            let corners = triangle.map(|point| (distances[point as usize], points[point as usize]));
            let bottom = corners[0].0.min(corners[1].0).min(corners[2].0);
            let mut next = Some(first);
            while let Some(arc) = next.map(|arc| &mut arcs[arc]) {
                arc.contours.add(corners);
                next = arc.parent.filter(|_| arc.contours.low > bottom);
            }
        }
        arcs.iter_mut().for_each(|arc| arc.rings = arc.contours.rings());
        // An arc comes after its parent, so each choice can look along the choices already made.
        (0..arcs.len()).rev().for_each(|arc| arcs[arc].next = carrier(&arcs, arc));

        let mut skeleton = Skeleton {
            limbs: Vec::new(),
            limb_of_triangles: Vec::new(),
            peaks: Vec::new(),
            distances,
            spans: Vec::new(),
            is_still,
        };
        self.trace_limbs(&mut skeleton, &arcs, &chains, &arc_of_triangles, start);
        skeleton
    }

    /// The chains, highest peak first, and the chain of each point.
    fn chains(&self, distances: &[f32]) -> (Vec<Chain>, Vec<u32>) {
        let mut order = Vec::from_iter(0..distances.len() as u32);
        order.sort_unstable_by_key(|&point| (Reverse(distances[point as usize].to_bits()), point));
        let (mut chains, mut chain_of, mut merged_into) =
            (Vec::<Chain>::new(), vec![NONE; distances.len()], Vec::<u32>::new());
        let mut met = Vec::new();
        for point in order {
            let level = distances[point as usize];
            met.clear();
            for mut chain in self.neighbours(point).map(|other| chain_of[other as usize]).filter(|&chain| chain != NONE)
            {
                while merged_into[chain as usize] != chain {
                    merged_into[chain as usize] = merged_into[merged_into[chain as usize] as usize];
                    chain = merged_into[chain as usize];
                }
                met.push(chain);
            }
            let elder = met.iter().copied().min().unwrap_or(chains.len() as u32);
            if met.is_empty() {
                chains.push(Chain {
                    peak: point,
                    top: level,
                    bottom: 0.0,
                    parent: NONE,
                    area: 0.0,
                    owner: elder,
                    bump_level: f32::INFINITY,
                    arcs: 0..0,
                });
                merged_into.push(elder);
            }
            for &younger in met.iter().filter(|&&chain| chain != elder) {
                (chains[younger as usize].bottom, chains[younger as usize].parent, merged_into[younger as usize]) =
                    (level, elder, elder);
            }
            chain_of[point as usize] = elder;
        }
        (chains, chain_of)
    }

    fn trace_limbs(
        &self,
        skeleton: &mut Skeleton,
        arcs: &[Arc],
        chains: &[Chain],
        arc_of_triangles: &[usize],
        start: Start,
    ) {
        let (mut limb_of_arcs, mut firsts) = (vec![0u32; arcs.len()], Vec::new());
        for (index, arc) in arcs.iter().enumerate() {
            let carried = arc.parent.filter(|&parent| arcs[parent].next == Some(index));
            limb_of_arcs[index] = carried.map_or(firsts.len() as u32, |parent| limb_of_arcs[parent]);
            firsts.extend(carried.is_none().then_some(index));
        }
        skeleton.limb_of_triangles = arc_of_triangles.iter().map(|&arc| limb_of_arcs[arc]).collect();

        // A side branch's seam is those of its points that lie no higher than its fork.
        let mut seams = vec![(Vec3::ZERO, 0.0, 0.0); firsts.len()];
        for (triangle, &limb) in self.shell.triangles.iter().zip(&skeleton.limb_of_triangles) {
            let (fork, seam) = (arcs[firsts[limb as usize]].contours.low, &mut seams[limb as usize]);
            for point in triangle.iter().map(|&point| point as usize).filter(|&point| skeleton.distances[point] <= fork)
            {
                *seam = (seam.0 + self.shell.points[point], seam.1 + skeleton.distances[point], seam.2 + 1.0);
            }
        }
        for (first, (sum, levels, count)) in firsts.into_iter().zip(seams) {
            let path: Vec<&Arc> = std::iter::successors(Some(&arcs[first]), |arc| Some(&arcs[arc.next?])).collect();
            let (rings, last) =
                (path.iter().flat_map(|arc| arc.rings.iter().copied()).collect::<Vec<_>>(), path[path.len() - 1]);
            let (mut span, peak) = ([path[0].contours.low, last.contours.high], chains[last.chain].peak);
            let tip = self.shell.points[peak as usize];
            let parent = path[0].parent.map(|arc| limb_of_arcs[arc] as usize);
            let Start { level, pivot } = match parent {
                None => start,
                Some(_) if count > 0.0 => Start { level: span[0], pivot: sum / count },
                Some(_) => Start { level: span[0], pivot: rings.first().map_or(tip, |ring| ring.centre) },
            };
            span[0] = level;
            let attach_u = parent.map_or(0.0, |parent| share(levels / f32::max(count, 1.0), skeleton.spans[parent]));
            skeleton.limbs.push(Limb {
                parent,
                attach_u,
                spine: smoothed(&spine(pivot, &rings, span, tip), span[1] - span[0]),
                direction: None,
            });
            skeleton.spans.push(span);
            skeleton.peaks.push(peak);
        }
    }
}

/// Gives the bumps and the roots to the chains that they sit on. Returns which chains are roots.
fn keep_branches(chains: &mut [Chain], detail: f32, is_root: impl Fn(&Chain) -> bool) -> Vec<bool> {
    let mut roots = vec![false; chains.len()];
    for index in 1..chains.len() {
        let (chain, parent) = (&chains[index], &chains[chains[index].parent as usize]);
        roots[index] = roots[chain.parent as usize] || is_root(chain);
        let stands_out =
            (chain.top - chain.bottom) * detail > (PARENT_RADII * parent.radius()).max(OWN_RADII * chain.radius());
        if roots[index] || !stands_out || parent.owner != chain.parent {
            (chains[index].owner, chains[index].bump_level) = (parent.owner, parent.bump_level.min(chain.bottom));
        }
    }
    roots
}

fn cut_at_forks(chains: &mut [Chain]) -> Vec<Arc> {
    let kept: Vec<usize> = (0..chains.len()).filter(|&chain| chains[chain].owner as usize == chain).collect();
    let mut forks = vec![Vec::new(); chains.len()];
    kept[1..].iter().for_each(|&chain| forks[chains[chain].parent as usize].push(chains[chain].bottom));
    let mut arcs = Vec::<Arc>::new();
    for index in kept {
        let (chain, levels) = (&chains[index], &mut forks[index]);
        levels.sort_by(f32::total_cmp);
        levels.dedup();
        let mut parent = chains.get(chain.parent as usize).map(|elder| {
            elder.arcs.start
                + arcs[elder.arcs.start..elder.arcs.end - 1].partition_point(|arc| arc.contours.high < chain.bottom)
        });
        let (first, mut low) = (arcs.len(), chain.bottom);
        for high in levels.iter().copied().chain([chain.top]) {
            let cuts = ((high - low) / chain.radius().max(1e-20)).clamp(2.0, MAX_CUTS) as usize;
            let arc = arcs.len();
            parent.into_iter().for_each(|parent| arcs[parent].children.push(arc));
            arcs.push(Arc {
                contours: Contours::new(low, high, cuts),
                rings: Vec::new(),
                chain: index,
                parent,
                children: Vec::new(),
                next: None,
            });
            (parent, low) = (Some(arc), high);
        }
        chains[index].arcs = first..arcs.len();
    }
    arcs
}

/// The child of an arc that carries on its branch.
fn carrier(arcs: &[Arc], arc: usize) -> Option<usize> {
    let children = &arcs[arc].children;
    let fork = arcs[arc].contours.high;
    let behind =
        std::iter::successors(Some(&arcs[arc]), |arc| Some(&arcs[arc.parent?])).flat_map(|arc| arc.rings.iter().rev());
    let Some(last) = behind.clone().next() else { return children.first().copied() };
    // The last ring spans both sides of the fork, so the girth is taken a little earlier.
    let radius = behind
        .clone()
        .take_while(|ring| ring.level > fork - 3.0 * last.radius)
        .map(|ring| ring.radius)
        .fold(last.radius, f32::min);
    let back = |radii: f32| {
        behind.clone().find(|ring| ring.level <= fork - radii * radius).or(behind.clone().last()).unwrap_or(last).centre
    };
    let (before, heading) = (back(1.5), (back(1.5) - back(6.0)).normalize_or_zero());
    let score = |child: usize| {
        let ahead = std::iter::successors(Some(&arcs[child]), |arc| Some(&arcs[arc.next?])).flat_map(|arc| &arc.rings);
        let mut near: Vec<&Ring> = ahead.clone().take_while(|ring| ring.level < fork + 5.0 * radius).collect();
        near.extend(ahead.take(usize::from(near.is_empty())));
        let Some(far) = near.last().map(|ring| ring.centre) else { return 0.0 };
        near.sort_by(|a, b| a.radius.total_cmp(&b.radius));
        near[near.len() / 2].radius.sqrt() * (0.4 + heading.dot((far - before).normalize_or_zero()).max(0.0))
    };
    children
        .iter()
        .map(|&child| (score(child), Reverse(child)))
        .max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))
        .map(|(_, Reverse(child))| child)
}
