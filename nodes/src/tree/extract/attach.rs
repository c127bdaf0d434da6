//! Decides which end of each bark shell is its base, and which shell that base sits in.
//!
//! The tree grows from its trunks by the cheapest joint first, so no loop can form. A joint is cheap where a thick
//! end lies on an axis. Surfaces would mislead: in a crowd the nearest is a sibling's. Only where the axis is missed
//! does it count that a parent is most often the thicker, and a base thicker than a tip.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use kiln_graph::Result;
use kiln_graph::eval::Progress;
use rayon::prelude::*;

use super::axes::Axes;
use super::shells::{Shell, ShellKind};
use super::skeleton::Skeleton;
use super::stick::Stick;

/// A base within this share of the thinner one's radius of an axis was put there on purpose.
const ON_AXIS: f32 = 0.25;
/// A joint that costs less has its end in or on the parent.
const FIRM: f32 = 1.5;

pub struct Placed {
    pub shell: usize,
    pub parent: Option<usize>,
    pub skeleton: Skeleton,
}

#[derive(Clone, Copy)]
struct Joint {
    cost: f32,
    child: usize,
    end: usize,
    parent: usize,
    /// How far the end is from the parent's axis, in radii of the thinner of the two.
    miss: f32,
}

/// The bark shells that are part of a plant, parents first.
pub fn grow(shells: &[Shell], detail: f32, progress: &Progress) -> Result<Vec<Placed>> {
    let bark = shells.par_iter().enumerate().filter(|(_, shell)| shell.kind == ShellKind::Bark);
    let mut sticks = bark
        .map(|(index, shell)| progress.check().map(|()| Stick::new(index, shell, detail)))
        .collect::<Result<Vec<_>>>()?;
    sticks.retain(|stick| !stick.ends.is_empty() && stick.length > 0.0);
    progress.advance(1, 4)?;

    let limbs =
        sticks.iter().enumerate().flat_map(|(index, stick)| stick.skeleton.limbs.iter().map(move |limb| (index, limb)));
    let axes = Axes::new(limbs.map(|(index, limb)| (index, &limb.spine[..])));
    let near: Vec<Vec<Joint>> =
        (0..sticks.len()).into_par_iter().map(|child| joints(&axes, &sticks, child, 0.03)).collect();
    let mut growth = Growth {
        offers: vec![Vec::new(); sticks.len()],
        heap: BinaryHeap::new(),
        places: vec![None; sticks.len()],
        order: Vec::new(),
    };
    let first_trunks = trunks(&sticks, &near);
    let tallest = sticks.iter().map(Stick::height).fold(0.0, f32::max);
    let ground = first_trunks.first().map_or(0.0, |&trunk| sticks[trunk].bounds()[0].y);
    for (stick, offered) in sticks.iter().zip(&near) {
        // A root that is a tube of its own gets no place, and so stays with the ground.
        let [low, high] = stick.bounds().map(|corner| corner.y - ground);
        let is_in_trunk = |joint: &Joint| joint.cost < FIRM && first_trunks.contains(&joint.parent);
        if low < 0.02 * tallest && high < 0.08 * tallest && offered.iter().any(is_in_trunk) {
            continue;
        }
        for &joint in offered {
            growth.offers[joint.parent].push(joint);
        }
    }
    first_trunks.into_iter().for_each(|trunk| growth.place(trunk, None));
    growth.spread();

    // What touches nothing, the largest first: a branch that floats a little, a plant on other ground, or clutter.
    let mut loose: Vec<usize> = (0..sticks.len()).filter(|&stick| growth.places[stick].is_none()).collect();
    loose.sort_by(|&a, &b| sticks[b].graph.shell.area.total_cmp(&sticks[a].graph.shell.area));
    for child in loose {
        let stick = &sticks[child];
        if growth.places[child].is_some() || stick.bounds()[1].y < ground + 0.08 * tallest {
            continue;
        }
        let joints = joints(&axes, &sticks, child, 0.35 + 0.03 * tallest / stick.length).into_iter();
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
        |stick: &Stick| stick.height() * stick.height() * stick.graph.shell.area / stick.length.max(stick.height());
    let heaviest = sticks.iter().map(weight).fold(0.0, f32::max);
    let is_held = |stick: usize| {
        let child = &sticks[stick];
        let holds = |joint: &Joint| {
            let parent = &sticks[joint.parent];
            let is_thicker = parent.foot().radius > child.foot().radius;
            // Each may start inside the other. The child is then the one that is nearer to the other's axis.
            let back =
                near[joint.parent].iter().find(|back| back.parent == stick).map_or(f32::INFINITY, |back| back.miss);
            let is_clear = joint.miss.min(back) < ON_AXIS && (joint.miss - back).abs() > 0.01;
            let is_parent = if is_clear { joint.miss < back } else { is_thicker };
            let is_foot = child.ends[joint.end].radius >= child.foot().radius;
            joint.cost < FIRM && is_parent && is_foot && parent.height() > 0.15 * child.height()
        };
        near[stick].iter().any(holds)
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

/// The cheapest joint of `child` with each stick whose surface is within `slack` times its length of an end.
fn joints(axes: &Axes, sticks: &[Stick], child: usize, slack: f32) -> Vec<Joint> {
    let stick = &sticks[child];
    let thickest = stick.ends[0].radius;
    let mut joints = Vec::new();
    for (index, end) in stick.ends.iter().enumerate() {
        let radius = end.radius.max(1e-4 * stick.length);
        let thinness = 1.0 - end.radius / thickest.max(1e-20);
        axes.near(end.centre, 2.0 * radius + slack * stick.length, |parent, sample| {
            let distance = sample.at.distance(end.centre);
            let girth = sample.radius.max(1e-20);
            let miss = distance / girth.min(radius).max(0.1 * radius);
            let off_axis = 0.5 * distance / girth.max(radius);
            let gap = (distance - girth).max(0.0) / thickest.max(radius);
            let doubt = (miss / ON_AXIS).min(1.0);
            let too_thick = (thickest / girth - 1.0).clamp(0.0, 4.0) * doubt.max(0.001);
            if parent != child {
                let cost = off_axis + gap + too_thick + 6.0 * thinness * doubt.max(0.05);
                joints.push(Joint { cost, child, end: index, parent, miss });
            }
        });
    }
    joints.sort_by(|a, b| a.parent.cmp(&b.parent).then(a.cost.total_cmp(&b.cost)));
    joints.dedup_by_key(|joint| joint.parent);
    joints
}
