//! Decides which end of each bark shell is its base, and which shell that base sits in.
//!
//! The tree grows from its trunks by the cheapest joint first, so no loop can form. A joint is cheap where a thick
//! end lies on the axis of something at least as thick. Surfaces would mislead: in a crowd the nearest is a sibling's.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::mesh::Bead;
use rayon::prelude::*;

use super::shells::{Shell, Stuff};
use super::sweep::{Skeleton, Surface};
use crate::geometry::bvh::{Bvh, along_segment};
use crate::tree::rig::blend;

/// A shell's thickest ends, up to this many, are tried as its base.
const MOST_ENDS: usize = 8;

pub struct Placed {
    pub shell: usize,
    pub parent: Option<usize>,
    pub skeleton: Skeleton,
}

#[derive(Clone, Copy, PartialEq)]
enum Opening {
    Border(usize),
    /// A closed end, by its outermost point.
    Cap(u32),
}

#[derive(Clone, Copy)]
struct End {
    opening: Opening,
    centre: Vec3,
    radius: f32,
}

/// A bark shell, with a first skeleton from a guess at its base.
struct Stick<'a> {
    shell: usize,
    surface: Surface<'a>,
    guess: Opening,
    skeleton: Skeleton,
    /// The thickest first.
    ends: Vec<End>,
    length: f32,
}

#[derive(Clone, Copy)]
struct Joint {
    cost: f32,
    child: usize,
    end: usize,
    parent: usize,
}

impl<'a> Stick<'a> {
    fn new(index: usize, shell: &'a Shell, detail: f32) -> Self {
        let surface = Surface::new(shell);
        let (middle, size) = (shell.bounds[0].midpoint(shell.bounds[1]), shell.bounds[0].distance(shell.bounds[1]));
        let outermost = (0..shell.points.len())
            .max_by(|&a, &b| shell.points[a].distance(middle).total_cmp(&shell.points[b].distance(middle)))
            .unwrap_or(0) as u32;
        // A short border may be only a crack or an open tip.
        let widest = shell.borders.first().filter(|border| border.length > 0.5 * shell.area / size.max(1e-20));
        let (guess, start) = widest
            .map_or((Opening::Cap(outermost), vec![outermost]), |border| (Opening::Border(0), border.points.clone()));
        let skeleton = surface.sweep(&start, false, detail);

        let borders = shell.borders.iter().enumerate().take(MOST_ENDS);
        let mut ends: Vec<End> = borders
            .map(|(index, border)| End {
                opening: Opening::Border(index),
                centre: border.centre,
                radius: border.length / std::f32::consts::TAU,
            })
            .collect();
        let tips = skeleton.limbs.iter().zip(&skeleton.peaks).map(|(limb, &peak)| (peak, limb, 1.0));
        for (point, limb, u) in tips.chain(widest.is_none().then_some((outermost, &skeleton.limbs[0], 0.0))) {
            let at = shell.points[point as usize];
            // Measured a little way in, past the cap.
            let inward = |bead: &&Bead| (bead.u - u).abs() < 0.2;
            let radius = limb.spine.iter().filter(inward).map(|bead| bead.radius).fold(0.0, f32::max);
            if !shell.borders.iter().take(MOST_ENDS).any(|border| border.centre.distance(at) < 0.3 * border.length) {
                let inner = limb.nearest(at + (limb.bead_at(0.5).at - at).normalize_or_zero() * radius).at;
                ends.push(End { opening: Opening::Cap(point), centre: inner, radius: 0.9 * radius });
            }
        }
        ends.sort_by(|a, b| b.radius.total_cmp(&a.radius));
        ends.truncate(MOST_ENDS);
        Self { shell: index, length: skeleton.limbs[0].length(), surface, guess, skeleton, ends }
    }

    fn bounds(&self) -> [Vec3; 2] {
        self.surface.shell.bounds
    }

    fn height(&self) -> f32 {
        self.bounds()[1].y - self.bounds()[0].y
    }

    /// The end that it would stand on: the lowest of those that are thick.
    fn foot(&self) -> End {
        let thick = self.ends.iter().filter(|end| end.radius >= 0.5 * self.ends[0].radius);
        *thick.min_by(|a, b| a.centre.y.total_cmp(&b.centre.y)).unwrap_or(&self.ends[0])
    }

    fn ring(&self, end: End) -> Vec<u32> {
        match end.opening {
            Opening::Border(border) => self.surface.shell.borders[border].points.clone(),
            Opening::Cap(point) => {
                let reach = (2.4 * end.radius).min(0.3 * self.length);
                (0..)
                    .zip(self.surface.distances(&[point], reach))
                    .filter(|&(_, distance)| distance <= reach)
                    .map(|(point, _)| point)
                    .collect()
            }
        }
    }

    /// `end` is `None` for a trunk, which starts from its open foot, or else from all that touches the ground.
    fn final_skeleton(self, end: Option<usize>, detail: f32) -> Skeleton {
        let (foot, [low, _]) = (self.foot(), self.bounds());
        match end.map(|end| self.ends[end]) {
            Some(end) if end.opening == self.guess && matches!(self.guess, Opening::Border(_)) => self.skeleton,
            Some(end) => self.surface.sweep(&self.ring(end), false, detail),
            None => {
                let points = &self.surface.shell.points;
                let on_ground = |at: Vec3| at.y <= low.y + 0.012 * self.height();
                let is_open = matches!(foot.opening, Opening::Border(_));
                let mut base: Vec<u32> =
                    (0..).zip(points).filter(|&(_, &at)| on_ground(at)).map(|(point, _)| point).collect();
                // A branch that hangs to the ground is not a second foot.
                if is_open || foot.centre.y > low.y + 0.1 * self.height() {
                    base = self.ring(foot);
                }
                self.surface.sweep(&base, true, detail)
            }
        }
    }
}

/// The bark shells that are part of a plant, parents first.
pub fn grow(shells: &[Shell], detail: f32, progress: &Progress) -> Result<Vec<Placed>> {
    let bark = shells.par_iter().enumerate().filter(|(_, shell)| shell.stuff == Stuff::Bark);
    let mut sticks = bark
        .map(|(index, shell)| progress.check().map(|()| Stick::new(index, shell, detail)))
        .collect::<Result<Vec<_>>>()?;
    sticks.retain(|stick| !stick.ends.is_empty() && stick.length > 0.0);
    progress.advance(1, 4)?;

    let axes = Axes::new(&sticks);
    let near: Vec<Vec<Joint>> =
        (0..sticks.len()).into_par_iter().map(|child| axes.joints(&sticks, child, 0.03)).collect();
    let mut growth = Growth {
        offers: vec![Vec::new(); sticks.len()],
        heap: BinaryHeap::new(),
        places: vec![None; sticks.len()],
        order: Vec::new(),
    };
    near.iter().flatten().for_each(|&joint| growth.offers[joint.parent].push(joint));
    let first_trunks = trunks(&sticks, &near);
    let tallest = sticks.iter().map(Stick::height).fold(0.0, f32::max);
    let ground = first_trunks.first().map_or(0.0, |&trunk| sticks[trunk].bounds()[0].y);
    first_trunks.into_iter().for_each(|trunk| growth.place(trunk, None));
    growth.spread();

    // What touches nothing, the largest first: a branch that floats a little, a plant on other ground, or clutter.
    let mut loose: Vec<usize> = (0..sticks.len()).filter(|&stick| growth.places[stick].is_none()).collect();
    loose.sort_by(|&a, &b| sticks[b].surface.shell.area.total_cmp(&sticks[a].surface.shell.area));
    for child in loose {
        let stick = &sticks[child];
        if growth.places[child].is_some() || stick.bounds()[1].y < ground + 0.08 * tallest {
            continue;
        }
        let joints = axes.joints(&sticks, child, 0.35 + 0.03 * tallest / stick.length).into_iter();
        match joints.filter(|joint| growth.places[joint.parent].is_some()).min_by(|a, b| a.cost.total_cmp(&b.cost)) {
            Some(joint) => growth.place(child, Some(joint)),
            None if stick.height() > (0.1 * tallest).max(0.6 * stick.length) => growth.place(child, None),
            None => {}
        }
        growth.spread();
    }
    progress.advance(2, 4)?;

    let shell_of: Vec<usize> = sticks.iter().map(|stick| stick.shell).collect();
    let mut sticks: Vec<Option<Stick>> = sticks.into_iter().map(Some).collect();
    let ordered: Vec<_> =
        growth.order.iter().filter_map(|&stick| Some((sticks[stick].take()?, growth.places[stick]?))).collect();
    let finish = |(stick, joint): (Stick, Option<Joint>)| Placed {
        shell: stick.shell,
        parent: joint.map(|joint| shell_of[joint.parent]),
        skeleton: stick.final_skeleton(joint.map(|joint| joint.end), detail),
    };
    Ok(ordered.into_par_iter().map(finish).collect())
}

/// The sticks that stand on the ground by themselves.
fn trunks(sticks: &[Stick], near: &[Vec<Joint>]) -> Vec<usize> {
    // Tall and thick counts, so that neither a mound of earth nor a long vine wins.
    let weight =
        |stick: &Stick| stick.height() * stick.height() * stick.surface.shell.area / stick.length.max(stick.height());
    let heaviest = sticks.iter().map(weight).fold(0.0, f32::max);
    let is_held = |stick: usize| {
        let own = &sticks[stick];
        let holds = |joint: &Joint| joint.cost < 1.5 && sticks[joint.parent].foot().radius > own.foot().radius;
        near[stick].iter().any(|joint| {
            holds(joint)
                && own.ends[joint.end].radius >= own.foot().radius
                && sticks[joint.parent].height() > 0.15 * own.height()
        })
    };
    let mut standing: Vec<usize> = (0..sticks.len()).filter(|&stick| !is_held(stick)).collect();
    standing.sort_by(|&a, &b| weight(&sticks[b]).total_cmp(&weight(&sticks[a])));
    let heavy = standing.iter().copied().filter(|&stick| weight(&sticks[stick]) >= 0.1 * heaviest);
    let lowest = heavy.min_by(|&a, &b| sticks[a].foot().centre.y.total_cmp(&sticks[b].foot().centre.y));
    let Some(main) = lowest.or(standing.first().copied()) else { return Vec::new() };
    let (ground, height) = (sticks[main].foot().centre.y, sticks.iter().map(Stick::height).fold(0.0, f32::max));
    standing.retain(|&index| {
        let stick = &sticks[index];
        let is_grounded = (stick.foot().centre.y - ground).abs() < 0.05 * height;
        index == main || is_grounded && stick.bounds()[1].y > ground + (0.15 * height).max(0.5 * stick.length)
    });
    standing.sort_by_key(|&stick| stick != main);
    standing
}

struct Growth {
    /// For each stick, the joints that it offers to others.
    offers: Vec<Vec<Joint>>,
    /// Cost, parent, and the joint's place among the parent's offers.
    heap: BinaryHeap<Reverse<(u32, usize, usize)>>,
    /// `Some(None)` for a trunk.
    places: Vec<Option<Option<Joint>>>,
    order: Vec<usize>,
}

impl Growth {
    fn place(&mut self, stick: usize, joint: Option<Joint>) {
        self.places[stick] = Some(joint);
        self.order.push(stick);
        self.heap.extend(
            self.offers[stick].iter().enumerate().map(|(index, joint)| Reverse((joint.cost.to_bits(), stick, index))),
        );
    }

    fn spread(&mut self) {
        while let Some(Reverse((_, parent, index))) = self.heap.pop() {
            let joint = self.offers[parent][index];
            if self.places[joint.child].is_none() {
                self.place(joint.child, Some(joint));
            }
        }
    }
}

/// Every segment of every stick's axis, found by the box around it.
struct Axes {
    segments: Vec<(usize, [Bead; 2])>,
    boxes: Bvh,
}

impl Axes {
    fn new(sticks: &[Stick]) -> Self {
        let spines = sticks
            .iter()
            .enumerate()
            .flat_map(|(index, stick)| stick.skeleton.limbs.iter().map(move |limb| (index, &limb.spine)));
        let segments: Vec<_> =
            spines.flat_map(|(stick, spine)| spine.windows(2).map(move |pair| (stick, [pair[0], pair[1]]))).collect();
        let corners = segments
            .iter()
            .flat_map(|(_, [a, b])| [(a.at - a.radius).min(b.at - b.radius), (a.at + a.radius).max(b.at + b.radius)]);
        let diagonals: Vec<[u32; 3]> =
            (0..segments.len() as u32).map(|segment| [2 * segment, 2 * segment + 1, 2 * segment]).collect();
        Self { boxes: Bvh::new(&corners.collect::<Vec<_>>(), &diagonals), segments }
    }

    /// The cheapest joint of `child` with each stick whose surface is within `slack` times its length of an end.
    fn joints(&self, sticks: &[Stick], child: usize, slack: f32) -> Vec<Joint> {
        let (stick, mut joints) = (&sticks[child], Vec::new());
        for (index, end) in stick.ends.iter().enumerate() {
            let (radius, thinness) =
                (end.radius.max(1e-4 * stick.length), 1.0 - end.radius / stick.ends[0].radius.max(1e-20));
            let reach = 2.0 * radius + slack * stick.length;
            self.boxes.near(end.centre, reach, |segment| {
                let (parent, [a, b]) = self.segments[segment];
                let bead = blend(a, b, along_segment(end.centre, a.at, b.at));
                let (distance, girth) = (bead.at.distance(end.centre), bead.radius.max(1e-20));
                if parent != child && distance - girth < reach {
                    let (off_axis, gap) = (
                        0.5 * distance / girth.max(radius),
                        (distance - girth).max(0.0) / stick.ends[0].radius.max(radius),
                    );
                    let too_thick = (stick.ends[0].radius / girth - 1.0).clamp(0.0, 4.0);
                    joints.push(Joint { cost: off_axis + gap + too_thick + 6.0 * thinness, child, end: index, parent });
                }
            });
        }
        joints.sort_by(|a, b| a.parent.cmp(&b.parent).then(a.cost.total_cmp(&b.cost)));
        joints.dedup_by_key(|joint| joint.parent);
        joints
    }
}
