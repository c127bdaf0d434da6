//! One band of rows of a melt that is being solved.
//!
//! A neighbour that arrives at step a has given `weight × (t - a)` of heat by step t. So a texel needs only two sums,
//! `heat = Σ weight` and `debt = needed + Σ weight × a`, and falls at the first t with `heat × t >= debt`. Each
//! arrival adds to the sums of its 12 neighbours and queues them again. Heat only grows, so a texel's earliest entry
//! in the queue is the right one, and later ones find it settled.

use std::hint::select_unpredictable;
use std::ops::Range;

use kiln_graph::value::{Melt, MeltRule};

use super::{INERT_BELOW, NEIGHBOURS, heat_to_fall};

// One word a texel keeps the front in the processor's cache. A settled texel holds its arrival step, shifted left by
// one. A melting one holds these fields; its debt wraps around, which is harmless as only `debt - heat × t` is read.
const MELTING: u32 = 1;
/// Already in the list of texels to queue after this step.
const LISTED: u32 = 2;
/// Its blue stops it at or above the threshold, so it turns to lava only by overshooting in its last step.
const STOPS_EARLY: u32 = 4;
/// Within reach of another band.
const AT_EDGE: u32 = 8;
const HEAT_SHIFT: u32 = 4;
const DEBT_SHIFT: u32 = 10;
const SETTLED_NEVER: u32 = Melt::NEVER << 1;

/// Cells lie in upright strips one cache line wide. In plain rows, an upright front would touch a page for each texel.
const STRIP: usize = 16;
/// How far heat goes. A border of cells that never melt is this wide, and twice as high for the next band's arrivals.
const REACH: usize = 2;
/// Division by multiplication, exact for the 17 bits that the needed heat can have.
const RECIPROCALS: [u64; 64] = {
    let (mut all, mut heat) = ([0; 64], 1);
    while heat < 64 {
        (all[heat], heat) = ((1u64 << 32).div_ceil(heat as u64), heat + 1);
    }
    all
};

#[derive(Clone, Copy)]
pub struct Arena<'a> {
    pub texels: &'a [[u8; 4]],
    pub width: usize,
    pub height: usize,
    pub rule: MeltRule,
}

impl Arena<'_> {
    fn row(&self, y: usize) -> &[[u8; 4]] {
        &self.texels[y * self.width..][..self.width]
    }
}

// Aligned, so that two threads never share a cache line.
#[repr(align(128))]
pub struct Band<'a> {
    arena: Arena<'a>,
    rows: Range<usize>,
    cells: Vec<u32>,
    /// The cells in one strip.
    strip_len: usize,
    /// For each place in a strip, the way to the columns from two left of it to two right.
    columns: [[isize; 5]; STRIP],
    /// How many texels were not lava at first.
    pub first_floor: usize,
    /// Cells by the step that they are due at, modulo its length.
    ring: Vec<Vec<u32>>,
    spare_buckets: Vec<Vec<u32>>,
    queued: usize,
    listed: Vec<u32>,
    /// The bucket of each listed cell.
    slots: Vec<u32>,
    poured: Vec<u32>,
    /// The cells that turned to lava in the last step, and after trading those just outside the band.
    arrived: Vec<u32>,
    /// Those of them that lie within reach of the top and of the bottom.
    at_edges: [Vec<(usize, usize)>; 2],
}

fn heat(cell: u32) -> u32 {
    cell >> HEAT_SHIFT & 63
}

/// The heat that a melting texel still needs after `step`; zero or less once it has fallen.
fn still_needed(cell: u32, step: u32) -> i32 {
    cell.wrapping_sub(heat(cell).wrapping_mul(step) << DEBT_SHIFT) as i32 >> DEBT_SHIFT
}

impl<'a> Band<'a> {
    pub fn new(arena: Arena<'a>, rows: Range<usize>) -> Self {
        // An odd count of lines spreads the strips over the cache's sets.
        let strip_len = ((rows.len() + 4 * REACH) | 1) * STRIP;
        let way = |to: isize| to.div_euclid(STRIP as isize) * strip_len as isize + to.rem_euclid(STRIP as isize);
        let columns = std::array::from_fn(|x| [-2, -1, 0, 1, 2].map(|dx| way(x as isize + dx) - x as isize));
        let longest_wait = heat_to_fall(255, 0, arena.rule.rate.max(1)) as usize / 2 + 1;
        let ring = vec![Vec::new(); (longest_wait + 2).next_power_of_two()];
        let cells = vec![SETTLED_NEVER; (arena.width + 2 * REACH).div_ceil(STRIP) * strip_len];
        let (first_floor, spare_buckets, queued, listed, slots, poured, arrived, at_edges) = Default::default();
        let mut band = Self {
            arena,
            rows,
            cells,
            strip_len,
            columns,
            first_floor,
            ring,
            spare_buckets,
            queued,
            listed,
            slots,
            poured,
            arrived,
            at_edges,
        };
        band.fill();
        band.queue_listed(if arena.rule.rate > 0 { band.listed.len() } else { 0 }, 0);
        band
    }

    fn index(&self, x: usize, y: usize) -> usize {
        (x + REACH) / STRIP * self.strip_len + (y + 2 * REACH - self.rows.start) * STRIP + (x + REACH) % STRIP
    }

    fn place(&self, index: u32) -> (usize, usize) {
        let (strip, within) = (index as usize / self.strip_len, index as usize % self.strip_len);
        (strip * STRIP + within % STRIP - REACH, self.rows.start + within / STRIP - 2 * REACH)
    }

    /// Sets each cell, and lists those that are heated from the start.
    fn fill(&mut self) {
        let (arena @ Arena { width, rule, .. }, stride) = (self.arena, self.arena.width + 2 * REACH);
        let mut is_lava = vec![0u8; stride * (self.rows.len() + 2 * REACH)];
        for y in self.rows.start.saturating_sub(REACH)..arena.height.min(self.rows.end + REACH) {
            let row = &mut is_lava[(y + REACH - self.rows.start) * stride + REACH..];
            row.iter_mut()
                .zip(arena.row(y))
                .for_each(|(to, texel)| *to = u8::from(u32::from_le_bytes(*texel) & 255 < rule.threshold));
        }
        let cell_of = |[red, _, blue, alpha]: [u8; 4]| match rule.threshold.max(u32::from(blue) + 1) {
            _ if u32::from(red) < rule.threshold => 0,
            _ if alpha < INERT_BELOW || red <= blue => SETTLED_NEVER,
            level => {
                heat_to_fall(red, level, rule.rate.max(1)) << DEBT_SHIFT
                    | if level > rule.threshold { MELTING | STOPS_EARLY } else { MELTING }
            }
        };
        let (mut heats, mut row, mut last) =
            (vec![0u8; width], vec![SETTLED_NEVER; stride.next_multiple_of(STRIP)], ([0; 4], cell_of([0; 4])));
        for y in self.rows.clone() {
            let first = (y + REACH - self.rows.start) * stride + REACH;
            self.first_floor +=
                width - is_lava[first..][..width].iter().map(|&lava| u32::from(lava)).sum::<u32>() as usize;
            heats.fill(0);
            for (dx, dy, weight) in NEIGHBOURS {
                let neighbours = &is_lava[first.wrapping_add_signed(dy * stride as isize + dx)..];
                heats.iter_mut().zip(neighbours).for_each(|(heat, lava)| *heat += lava.wrapping_neg() & weight as u8);
            }
            for (x, ((cell, &texel), &heat)) in row[REACH..].iter_mut().zip(arena.row(y)).zip(&heats).enumerate() {
                if texel != last.0 {
                    last = (texel, cell_of(texel));
                }
                *cell = last.1;
                if heat > 0 && *cell & MELTING != 0 {
                    *cell |= u32::from(heat) << HEAT_SHIFT;
                    self.listed.push(self.index(x, y) as u32);
                }
            }
            if y < self.rows.start + REACH || y + REACH >= self.rows.end {
                row.iter_mut().filter(|cell| **cell & MELTING != 0).for_each(|cell| *cell |= AT_EDGE);
            }
            let lines = self.cells[(y + 2 * REACH - self.rows.start) * STRIP..].chunks_mut(self.strip_len);
            lines.zip(row.as_chunks::<STRIP>().0).for_each(|(line, cells)| line[..STRIP].copy_from_slice(cells));
        }
    }

    /// Makes a texel lava in the next step that is taken.
    pub fn pour(&mut self, x: usize, y: usize) {
        self.poured.push(self.index(x, y) as u32);
    }

    /// Spreads the heat of the last step's arrivals, and then settles the texels that fall in this one.
    pub fn advance(&mut self, step: u32) {
        if !self.arrived.is_empty() && self.arena.rule.rate > 0 {
            let listed = self.heat_neighbours(step - 1);
            self.queue_listed(listed, step - 1);
        }
        self.arrived.clear();
        let slot = step as usize & (self.ring.len() - 1);
        if !self.ring[slot].is_empty() || !self.poured.is_empty() {
            let mut due = std::mem::take(&mut self.ring[slot]);
            self.queued -= due.len();
            due.append(&mut self.poured);
            self.settle(&due, step);
            due.clear();
            self.spare_buckets.push(due);
        }
    }

    /// Settles the cells of `due` that are still melting.
    fn settle(&mut self, due: &[u32], step: u32) {
        for &index in due {
            let cell = self.cells[index as usize];
            if cell & MELTING == 0 {
                continue;
            }
            if cell & STOPS_EARLY != 0 && !self.overshoots(index, still_needed(cell, step).unsigned_abs()) {
                self.cells[index as usize] = SETTLED_NEVER;
                continue;
            }
            self.cells[index as usize] = step << 1;
            self.arrived.push(index);
            if cell & AT_EDGE != 0 {
                let (x, y) = self.place(index);
                self.at_edges[0].extend((y < self.rows.start + REACH && self.rows.start > 0).then_some((x, y)));
                self.at_edges[1]
                    .extend((y + REACH >= self.rows.end && self.rows.end < self.arena.height).then_some((x, y)));
            }
        }
    }

    fn overshoots(&self, index: u32, surplus: u32) -> bool {
        let ((x, y), MeltRule { rate, threshold }) = (self.place(index), self.arena.rule);
        let [red, _, blue, _] = self.arena.row(y)[x];
        heat_to_fall(red, u32::from(blue) + 1, rate) + surplus >= heat_to_fall(red, threshold, rate)
    }

    /// Adds the heat of new lava to its neighbours, and lists each of those once. Whether a neighbour is still melting
    /// is a coin toss to the branch predictor, so this has no branches.
    fn heat_neighbours(&mut self, step: u32) -> usize {
        let room = (self.arrived.len() * NEIGHBOURS.len()).min(self.cells.len()) + 16;
        self.listed.resize(room.max(self.listed.len()), 0);
        let (cells, listed, unit, mut count) =
            (&mut self.cells[..], &mut self.listed[..], step << DEBT_SHIFT | 1 << HEAT_SHIFT, 0);
        for &centre in &self.arrived {
            let columns = &self.columns[centre as usize % STRIP];
            let around = NEIGHBOURS.map(|(dx, dy, _)| {
                (centre as usize).wrapping_add_signed(dy * STRIP as isize + columns[(dx + 2) as usize])
            });
            // All loads come first. Many servers let no load pass a store whose address is still unknown.
            let before = around.map(|index| cells[index]);
            for ((index, cell), (_, _, weight)) in around.into_iter().zip(before).zip(NEIGHBOURS) {
                cells[index] = select_unpredictable(
                    cell & MELTING != 0,
                    cell.wrapping_add(unit.wrapping_mul(weight)) | LISTED,
                    cell,
                );
            }
            let (out, mut added) = (&mut listed[count..count + 16], 0);
            for (index, cell) in around.into_iter().zip(before) {
                out[added & 15] = index as u32;
                added += usize::from(cell & (MELTING | LISTED) == MELTING);
            }
            count += added;
        }
        count
    }

    /// Queues the first listed cells for when they would fall, as they are after `step`.
    fn queue_listed(&mut self, count: usize, step: u32) {
        let (cells, listed, mask) = (&mut self.cells[..], &self.listed[..count], self.ring.len() as u32 - 1);
        self.slots.clear();
        self.slots.extend(listed.iter().map(|&index| {
            let cell = cells[index as usize] & !LISTED;
            cells[index as usize] = cell;
            let wait = ((still_needed(cell, step) - 1) as u64 * RECIPROCALS[heat(cell) as usize]) >> 32;
            (step + 1 + wait as u32) & mask
        }));
        let ring = &mut self.ring[..];
        for (&index, &slot) in listed.iter().zip(&self.slots) {
            let bucket = &mut ring[slot as usize];
            if bucket.capacity() == 0 {
                *bucket = self.spare_buckets.pop().unwrap_or_default();
            }
            bucket.push(index);
        }
        self.queued += count;
    }

    /// How many texels turned to lava in the last step. Ask before trading.
    pub fn arrivals(&self) -> usize {
        self.arrived.len()
    }

    pub fn trade_edges(&mut self, below: &mut Self) {
        for (x, y) in self.at_edges[1].drain(..) {
            below.arrived.push(below.index(x, y) as u32);
        }
        for (x, y) in below.at_edges[0].drain(..) {
            self.arrived.push(self.index(x, y) as u32);
        }
    }

    pub fn is_waiting(&self) -> bool {
        self.queued > 0
    }

    pub fn is_due(&self, step: u32) -> bool {
        !self.ring[step as usize & (self.ring.len() - 1)].is_empty()
    }

    /// Row by row.
    pub fn write_arrivals(&self, arrivals: &mut [u32]) {
        let mut row = Vec::new();
        for (y, arrivals) in arrivals.chunks_mut(self.arena.width).enumerate() {
            row.clear();
            self.cells[(y + 2 * REACH) * STRIP..]
                .chunks(self.strip_len)
                .for_each(|line| row.extend_from_slice(&line[..STRIP]));
            arrivals
                .iter_mut()
                .zip(&row[REACH..])
                .for_each(|(to, cell)| *to = if cell & MELTING == 0 { cell >> 1 } else { Melt::NEVER });
        }
    }
}
