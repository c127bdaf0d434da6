//! Walks along a shell's edges.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use kiln_graph::value::mesh::Groups;

use super::shells::Shell;

/// A shell, with the triangles around each of its points.
pub struct ShellGraph<'a> {
    pub shell: &'a Shell,
    corners: Groups,
}

impl<'a> ShellGraph<'a> {
    pub fn new(shell: &'a Shell) -> Self {
        Self { shell, corners: Groups::new(shell.points.len(), shell.triangles.as_flattened().iter().copied()) }
    }

    /// A neighbour comes once for each triangle that they share.
    pub fn neighbours(&self, point: u32) -> impl Iterator<Item = u32> {
        self.corners.get(point as usize).iter().flat_map(|&corner| {
            [1, 2].map(|step| self.shell.triangles[corner as usize / 3][(corner as usize + step) % 3])
        })
    }

    /// For each point, whether a way leads to it from `start` over points that are all open.
    pub fn flood(&self, start: &[u32], is_open: impl Fn(u32) -> bool) -> Vec<bool> {
        let mut is_reached = vec![false; self.shell.points.len()];
        let mut waiting = start.to_vec();
        while let Some(point) = waiting.pop() {
            if !is_reached[point as usize] && is_open(point) {
                is_reached[point as usize] = true;
                waiting.extend(self.neighbours(point));
            }
        }
        is_reached
    }

    /// By Dijkstra's method, from points that each start with a distance. Those past `limit` may be left infinite.
    pub fn distances(&self, from: impl IntoIterator<Item = (u32, f32)>, limit: f32) -> Vec<f32> {
        let mut distances = vec![f32::INFINITY; self.shell.points.len()];
        // The bits of floats that are not negative sort as the floats do.
        let mut heap = BinaryHeap::new();
        for (point, distance) in from {
            if distance < distances[point as usize] {
                distances[point as usize] = distance;
                heap.push(Reverse((distance.to_bits(), point)));
            }
        }
        while let Some(Reverse((bits, point))) = heap.pop() {
            let distance = f32::from_bits(bits);
            if distance > distances[point as usize] || distance > limit {
                continue;
            }
            for other in self.neighbours(point) {
                let through = distance + self.shell.points[point as usize].distance(self.shell.points[other as usize]);
                if through < distances[other as usize] {
                    distances[other as usize] = through;
                    heap.push(Reverse((through.to_bits(), other)));
                }
            }
        }
        distances
    }
}
