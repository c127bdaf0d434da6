//! Faces that the source has twice. Each copy would be simplified in its own way and cut through the other, so only one
//! is kept. If the other was its back, that is made anew at the end.

use kiln_graph::Result;
use kiln_graph::eval::Progress;
use rustc_hash::FxHashSet;

use super::shape::{Group, Shape};
use super::stitch::WELD_TOLERANCE;
use crate::geometry::rebuild::coincident_points;
use crate::geometry::sheets::{Sheets, Welded};

impl Shape {
    pub fn undoubled(&self, progress: &Progress) -> Result<Self> {
        let welded = coincident_points(&self.positions, WELD_TOLERANCE);
        let places = |triangle: usize| self.triangles[triangle].map(|point| welded[point as usize]);
        let mut seen = FxHashSet::default();
        let is_first = |&triangle: &usize| {
            let [a, b, c] = places(triangle);
            seen.insert(([a, b, c].min([b, c, a]).min([c, a, b]), self.groups[triangle]))
        };
        let distinct = Vec::from_iter((0..self.len()).filter(is_first));
        progress.check()?;

        let points = Vec::from_iter(distinct.iter().flat_map(|&triangle| places(triangle)));
        let sheets =
            Sheets::find(Welded { positions: &self.positions, points: &points }, |index| self.groups[distinct[index]]);
        progress.check()?;
        let mut has_back = vec![false; sheets.overlays.len()];
        for overlay in sheets.overlays.iter().flatten() {
            has_back[overlay.base as usize] |= overlay.is_whole && overlay.is_back;
        }
        let mut single = Self { positions: self.positions.clone(), ..Self::default() };
        for (&triangle, &sheet) in distinct.iter().zip(&sheets.of_triangles) {
            if !sheets.overlays[sheet as usize].is_some_and(|overlay| overlay.is_whole) {
                let group = self.groups[triangle];
                single.triangles.push(self.triangles[triangle]);
                single.groups.push(Group { has_back: has_back[sheet as usize] && !group.is_two_sided, ..group });
            }
        }
        Ok(single)
    }

    /// With each back as a triangle of its own.
    pub fn with_backs(mut self) -> Self {
        let mut backs = self.only((0..self.len()).filter(|&triangle| self.groups[triangle].has_back));
        for points in &mut backs.triangles {
            points.reverse();
        }
        self.append(backs);
        self
    }
}
