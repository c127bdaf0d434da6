//! Most twigs are a stack of rings, as a generator or an extrusion leaves them. Their axis is known exactly, however
//! sharply it bends: it joins the rings' centres.

use std::f32::consts::TAU;

use glam::Vec3;

use super::graph::ShellGraph;
use crate::geometry::rebuild::pieces;
use crate::tree::contours::Ring;

const UNSEEN: u32 = u32::MAX;

pub struct Stack {
    /// From the base, with the length of the axis so far as their level.
    pub rings: Vec<Ring>,
    pub ring_of_points: Vec<u32>,
    /// A point of the last ring.
    pub peak: u32,
}

impl Stack {
    /// `None` unless each step away from the points of `base` reaches one ring, with no more points than the last.
    pub fn find(graph: &ShellGraph, base: &[u32]) -> Option<Self> {
        let points = &graph.shell.points;
        let mut ring_of_points = vec![UNSEEN; points.len()];
        let mut rings = Vec::<Ring>::new();
        let mut links = Vec::new();
        let mut members = claim(base.iter().copied(), 0, &mut ring_of_points);
        let mut peak = *members.first()?;
        while !members.is_empty() {
            let index = rings.len() as u32;
            let mut edges = Vec::new();
            for &point in &members {
                let beside = graph.neighbours(point).filter(|&other| ring_of_points[other as usize] == index);
                edges.extend(beside.filter(|&other| other > point).map(|other| [point, other]));
            }
            edges.sort_unstable();
            edges.dedup();
            let next = claim(members.iter().flat_map(|&point| graph.neighbours(point)), index + 1, &mut ring_of_points);
            // Only the last may be a point, or have a cap's edges across it.
            if next.len() > members.len() || !next.is_empty() && edges.len() != members.len() {
                return None;
            }
            rings.push(measure(points, &members, &edges, rings.last()));
            links.extend(edges);
            peak = members[0];
            members = next;
        }
        let has_fork = pieces(points.len(), links.into_iter()).1 != rings.len();
        let has_length = rings.last()?.level > 0.0;
        (!has_fork && has_length).then_some(Self { rings, ring_of_points, peak })
    }
}

/// Those of the points that are in no ring yet, which become one.
fn claim(points: impl Iterator<Item = u32>, ring: u32, ring_of_points: &mut [u32]) -> Vec<u32> {
    let mut claimed = Vec::new();
    for point in points {
        if ring_of_points[point as usize] == UNSEEN {
            ring_of_points[point as usize] = ring;
            claimed.push(point);
        }
    }
    claimed
}

fn measure(points: &[Vec3], members: &[u32], edges: &[[u32; 2]], before: Option<&Ring>) -> Ring {
    let places = members.iter().map(|&point| points[point as usize]);
    let count = members.len() as f32;
    let centre = places.clone().sum::<Vec3>() / count;
    let spread = places.map(|at| at.distance(centre)).sum::<f32>() / count;
    let girth: f32 = edges.iter().map(|&[a, b]| points[a as usize].distance(points[b as usize])).sum();
    let level = before.map_or(0.0, |before| before.level + before.centre.distance(centre));
    Ring { level, centre, radius: spread.min(girth / TAU), spread }
}
