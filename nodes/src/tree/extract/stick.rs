//! A bark shell before it has a place in the tree: its ends, any of which may turn out to be its base.

use glam::Vec3;
use kiln_graph::value::mesh::SpineSample;

use super::graph::ShellGraph;
use super::neck::Neck;
use super::shells::Shell;
use super::skeleton::Skeleton;

/// A shell's thickest ends, up to this many, are tried as its base.
const MAX_ENDS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Opening {
    Border(usize),
    /// A closed end, by its outermost point.
    Cap(u32),
}

#[derive(Clone, Copy)]
pub struct End {
    opening: Opening,
    pub centre: Vec3,
    pub radius: f32,
}

/// A bark shell, with a first skeleton from a guess at its base.
pub struct Stick<'a> {
    pub shell: usize,
    pub graph: ShellGraph<'a>,
    guess: Opening,
    pub skeleton: Skeleton,
    /// The thickest first.
    pub ends: Vec<End>,
    pub length: f32,
}

impl<'a> Stick<'a> {
    pub fn new(index: usize, shell: &'a Shell, detail: f32) -> Self {
        let graph = ShellGraph::new(shell);
        let (middle, size) = (shell.bounds[0].midpoint(shell.bounds[1]), shell.bounds[0].distance(shell.bounds[1]));
        let outermost = (0..shell.points.len())
            .max_by(|&a, &b| shell.points[a].distance(middle).total_cmp(&shell.points[b].distance(middle)))
            .unwrap_or(0) as u32;
        // A short border may be only a crack or an open tip.
        let widest = shell.borders.first().filter(|border| border.length > 0.5 * shell.area / size.max(1e-20));
        let (guess, start) = widest
            .map_or((Opening::Cap(outermost), vec![outermost]), |border| (Opening::Border(0), border.points.clone()));
        let skeleton = Skeleton::find(&graph, &start, false, detail);

        let borders = shell.borders.iter().enumerate().take(MAX_ENDS);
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
            let inward = |sample: &&SpineSample| (sample.u - u).abs() < 0.2;
            let radius = limb.spine.iter().filter(inward).map(|sample| sample.radius).fold(0.0, f32::max);
            if !shell.borders.iter().take(MAX_ENDS).any(|border| border.centre.distance(at) < 0.3 * border.length) {
                let inner = limb.nearest(at + (limb.sample_at(0.5).at - at).normalize_or_zero() * radius).at;
                ends.push(End { opening: Opening::Cap(point), centre: inner, radius: 0.9 * radius });
            }
        }
        ends.sort_by(|a, b| b.radius.total_cmp(&a.radius));
        ends.truncate(MAX_ENDS);
        Self { shell: index, length: skeleton.limbs[0].length(), graph, guess, skeleton, ends }
    }

    pub fn bounds(&self) -> [Vec3; 2] {
        self.graph.shell.bounds
    }

    pub fn height(&self) -> f32 {
        self.bounds()[1].y - self.bounds()[0].y
    }

    /// The end that it would stand on: the lowest of those that are thick.
    pub fn foot(&self) -> End {
        let thick = self.ends.iter().filter(|end| end.radius >= 0.5 * self.ends[0].radius);
        *thick.min_by(|a, b| a.centre.y.total_cmp(&b.centre.y)).unwrap_or(&self.ends[0])
    }

    fn ring(&self, end: End) -> Vec<u32> {
        match end.opening {
            Opening::Border(border) => self.graph.shell.borders[border].points.clone(),
            Opening::Cap(point) => {
                let reach = (2.4 * end.radius).min(0.3 * self.length);
                (0..)
                    .zip(self.graph.distances([(point, 0.0)], reach))
                    .filter(|&(_, distance)| distance <= reach)
                    .map(|(point, _)| point)
                    .collect()
            }
        }
    }

    /// The points that a trunk starts from: its open foot, or else all that touch the ground.
    fn trunk_base(&self) -> Vec<u32> {
        let foot = self.foot();
        let above_ground = |at: Vec3| (at.y - self.bounds()[0].y) / self.height().max(1e-20);
        let points = (0..).zip(&self.graph.shell.points);
        let on_ground = Vec::from_iter(points.filter(|&(_, &at)| above_ground(at) <= 0.012).map(|(point, _)| point));
        let stands_on_foot = match above_ground(foot.centre) {
            ..=0.1 => matches!(foot.opening, Opening::Border(_)),
            // A branch may hang lower than the foot. But over thin roots, the thick end is a stub or the top.
            ..=0.5 => Neck::find(&self.graph, &on_ground).is_none(),
            _ => false,
        };
        if stands_on_foot { self.ring(foot) } else { on_ground }
    }

    /// `end` is `None` for a trunk.
    pub fn final_skeleton(self, end: Option<usize>, detail: f32) -> Skeleton {
        match end.map(|end| self.ends[end]) {
            Some(end) if end.opening == self.guess && matches!(self.guess, Opening::Border(_)) => self.skeleton,
            Some(end) => Skeleton::find(&self.graph, &self.ring(end), false, detail),
            None => Skeleton::find(&self.graph, &self.trunk_base(), true, detail),
        }
    }
}
