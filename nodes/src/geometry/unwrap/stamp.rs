//! The cells of a grid that a chart takes with its share of the gutter, as runs along rows.

use glam::{Affine2, UVec2, Vec2};

use super::chart::Chart;
use super::outline::bounds;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Run {
    pub row: u32,
    pub start: u32,
    pub end: u32,
}

pub struct Stamp {
    /// From the chart's UVs to cells.
    pub transform: Affine2,
    pub size: UVec2,
    pub runs: Vec<Run>,
    pub widest: Run,
}

impl Stamp {
    /// `turned` takes the chart's UVs to cells, wherever they land. `margin` is in cells.
    pub fn new(chart: &Chart, turned: Affine2, margin: f32) -> Self {
        let [min, max] = bounds(chart.border_points().map(|at| turned.transform_point2(at)));
        let size = (max - min + 2.0 * margin).ceil().max(Vec2::ONE);
        let transform = Affine2::from_translation((size - min - max) / 2.0) * turned;
        let size = size.as_uvec2();
        let run = |row: u32, least: f32, most: f32| {
            let start = (least as u32).min(size.x - 1);
            Run { row, start, end: (most.ceil() as u32).clamp(start + 1, size.x) }
        };

        let mut runs = Vec::new();
        // Where the border crosses the middle of a row, and whether it enters the chart there.
        let mut crossings = Vec::new();
        for side in &chart.border {
            let [from, to] = chart.ends(side).map(|at| transform.transform_point2(at));
            let [low, high] = if from.y < to.y { [from, to] } else { [to, from] };
            let x_at = |y: f32, level: f32| match high.y - low.y {
                0.0 => level,
                rise => low.x + (high.x - low.x) * ((y - low.y) / rise).clamp(0.0, 1.0),
            };
            let first = ((low.y - margin) as u32).min(size.y - 1);
            for row in first..((high.y + margin).ceil() as u32).clamp(first + 1, size.y) {
                let y = row as f32;
                let [a, b] = [x_at(y - margin, low.x), x_at(y + 1.0 + margin, high.x)];
                runs.push(run(row, a.min(b) - margin, a.max(b) + margin));
                if (low.y..high.y).contains(&(y + 0.5)) {
                    crossings.push((row, x_at(y + 0.5, low.x), from.y > to.y));
                }
            }
        }
        crossings.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.cmp(&b.2)));
        for row in crossings.chunk_by(|a, b| a.0 == b.0) {
            let mut depth = 0;
            for pair in row.windows(2) {
                depth += if pair[0].2 { 1 } else { -1 };
                if depth != 0 {
                    runs.push(run(pair[0].0, pair[0].1, pair[1].1));
                }
            }
        }
        runs.sort_unstable();
        runs.dedup_by(|next, kept| {
            let touches = next.row == kept.row && next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        runs.shrink_to_fit();
        let widest = runs.iter().copied().max_by_key(|run| run.end - run.start).unwrap_or_default();
        Self { transform, size, runs, widest }
    }

    /// The same after a half turn, unless that takes the same cells.
    pub fn reversed(&self) -> Option<Self> {
        let UVec2 { x: width, y: height } = self.size;
        let reverse = |run: &Run| Run { row: height - 1 - run.row, start: width - run.end, end: width - run.start };
        let runs = Vec::from_iter(self.runs.iter().rev().map(reverse));
        let half_turn = Affine2::from_cols(Vec2::NEG_X, Vec2::NEG_Y, self.size.as_vec2());
        (runs != self.runs).then(|| Self {
            transform: half_turn * self.transform,
            size: self.size,
            runs,
            widest: reverse(&self.widest),
        })
    }

    pub fn cells(&self) -> u32 {
        self.runs.iter().map(|run| run.end - run.start).sum()
    }
}
