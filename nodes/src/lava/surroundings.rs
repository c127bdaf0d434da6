//! A melt, blurred at three sizes, for every step at once.
//!
//! Blurring the state would take a pass in each step, which not every engine has room for. But the blurred share of
//! lava at a step is the share of nearby texels that have arrived by then, and the mean and spread of their arrival
//! steps tell that closely enough. `kiln_lava_cell` reads this texture.

use std::ops::Range;

use kiln_graph::value::field::{Filter, Texture};
use kiln_graph::value::{Melt, unit_to_byte};
use rayon::prelude::*;

/// The finest cells along the arena's longer side.
const MAX_CELLS: usize = 176;
const LEVELS: usize = 3;
/// Each level's cells are this many times as wide as the last one's.
const COARSER: usize = 4;

#[derive(Clone, Copy, Default)]
struct Sums {
    texels: f64,
    first_lava: f64,
    melting: f64,
    stone: f64,
    /// The count, the sum and the sum of squares of arrival steps.
    arrivals: [f64; 3],
}

impl Sums {
    fn add(&mut self, other: &Self, weight: f64) {
        self.texels += other.texels * weight;
        self.first_lava += other.first_lava * weight;
        self.melting += other.melting * weight;
        self.stone += other.stone * weight;
        for (sum, other) in self.arrivals.iter_mut().zip(other.arrivals) {
            *sum += other * weight;
        }
    }

    fn timing(&self, last_step: u32) -> [u8; 3] {
        let [count, sum, squares] = self.arrivals;
        let mean = sum / count.max(1e-9);
        // A smooth step of this half width has the same variance.
        let spread = (5.0 * (squares / count.max(1e-9) - mean * mean).max(0.0)).sqrt();
        let [high, low] = (((mean / f64::from(last_step)).sqrt() * 65_535.0).round() as u16).to_be_bytes();
        [high, low, (10.0 * libm::log2(spread + 1.0)).round() as u8]
    }

    fn shares(&self) -> [u8; 3] {
        [self.first_lava, self.melting, self.stone].map(|count| unit_to_byte((count / self.texels.max(1e-9)) as f32))
    }
}

pub(super) fn surroundings(melt: &Melt, last_step: u32) -> Texture {
    let longer = melt.width.max(melt.height);
    let cells = [melt.width, melt.height].map(|side| (side * MAX_CELLS.min(longer)).div_ceil(longer));
    let melt = melt.clone();
    let size = [2 * cells[0], LEVELS * cells[1]];
    Texture::new("kiln_surroundings", (melt.arrival.id(), melt.start.id()), size, Filter::Exact, move || {
        let finest: Vec<Sums> = (0..cells[0] * cells[1])
            .into_par_iter()
            .map(|cell| {
                of_texels(
                    &melt,
                    span(cell % cells[0], cells[0], melt.width),
                    span(cell / cells[0], cells[1], melt.height),
                )
            })
            .collect();
        let mut texels = vec![[0; 3]; size[0] * size[1]];
        for level in 0..LEVELS {
            let coarse = cells.map(|side| side.div_ceil(COARSER.pow(level as u32)));
            for cell in 0..coarse[0] * coarse[1] {
                let place = [cell % coarse[0], cell / coarse[0]];
                let sums = if level == 0 { finest[cell] } else { blurred(&finest, cells, place, coarse) };
                let texel = (level * cells[1] + place[1]) * size[0] + place[0];
                texels[texel] = sums.timing(last_step);
                texels[texel + cells[0]] = sums.shares();
            }
        }
        texels.into_flattened()
    })
}

/// The texels of one of `cells` along a side.
fn span(cell: usize, cells: usize, side: usize) -> Range<usize> {
    cell * side / cells..((cell + 1) * side).div_ceil(cells)
}

/// Arrival steps are taken from one texel further out, so that even a cell of one texel knows how fast its front moves.
fn of_texels(melt: &Melt, columns: Range<usize>, rows: Range<usize>) -> Sums {
    let mut sums = Sums::default();
    for y in rows.start.saturating_sub(1)..melt.height.min(rows.end + 1) {
        for x in columns.start.saturating_sub(1)..melt.width.min(columns.end + 1) {
            let texel = y * melt.width + x;
            let arrival = melt.arrival[texel];
            let melts = arrival != 0 && arrival != Melt::NEVER;
            if melts {
                let step = f64::from(arrival);
                sums.add(&Sums { arrivals: [1.0, step, step * step], ..Sums::default() }, 1.0);
            }
            if !columns.contains(&x) || !rows.contains(&y) {
                continue;
            }
            sums.texels += 1.0;
            sums.first_lava += f64::from(arrival == 0);
            sums.melting += f64::from(melts);
            if arrival == Melt::NEVER {
                let is_protected = u32::from(melt.start[4 * texel + 2]) >= melt.rule.threshold;
                sums.stone += if melt.start[4 * texel + 3] < 200 { 1.0 } else { 0.6 * f64::from(is_protected) };
            }
        }
    }
    sums
}

/// The finest cells around one of `coarse` cells, under a tent that reaches a little past its neighbours' middles.
fn blurred(finest: &[Sums], cells: [usize; 2], place: [usize; 2], coarse: [usize; 2]) -> Sums {
    let weights = |axis: usize| {
        let width = cells[axis] as f64 / coarse[axis] as f64;
        let middle = (place[axis] as f64 + 0.5) * width;
        let weight = move |cell: usize| (cell, 1.0 - (cell as f64 + 0.5 - middle).abs() / (1.3 * width));
        Vec::from_iter((0..cells[axis]).map(weight).filter(|(_, weight)| *weight > 0.0))
    };
    let across = weights(0);
    let mut sums = Sums::default();
    for (y, down) in weights(1) {
        for &(x, along) in &across {
            sums.add(&finest[y * cells[0] + x], down * along);
        }
    }
    sums
}
