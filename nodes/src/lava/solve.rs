//! Finds the step at which each texel turns to lava, in one pass over a queue of arrivals bucketed by step.
//!
//! A neighbour that arrives at step a has given `weight × (t - a)` of heat by step t. So a texel needs only two sums,
//! `heat = Σ weight` and `debt = needed + Σ weight × a`, and falls at the first t with `heat × t >= debt`. Each
//! arrival adds to the sums of its 12 neighbours and queues them again. Heat only grows, so a texel's earliest entry
//! in the queue is the right one, and later ones find it settled.

use kiln_graph::eval::Progress;
use kiln_graph::value::{Buffer, Melt, MeltRule};
use kiln_graph::{Result, fail};
use rayon::prelude::*;

use super::{INERT_BELOW, NEIGHBOURS, Pour, heat_to_fall};

// One word a texel keeps the front in the processor's cache. A settled texel holds its arrival step, shifted left by
// one. A melting one holds these fields; its debt wraps around, which is harmless as only `debt - heat × t` is read.
const MELTING: u32 = 1;
/// Already in the list of texels to queue after this step.
const LISTED: u32 = 2;
/// Its blue stops it at or above the threshold, so it turns to lava only by overshooting in its last step.
const STOPS_EARLY: u32 = 4;
const HEAT_SHIFT: u32 = 3;
const DEBT_SHIFT: u32 = 9;
const SETTLED_NEVER: u32 = Melt::NEVER << 1;
/// The grid has a border this wide, of texels that never melt.
const BORDER: usize = 2;

/// Solves the melt of an RGBA8 texture. The result's steps last a second, and follow the timeline.
pub fn solve(start: Buffer<u8>, width: usize, height: usize, rule: MeltRule, progress: &Progress) -> Result<Melt> {
    solve_with_pours(start, width, height, rule, Vec::new(), progress)
}

/// The same, where each pour turns to lava, at its step, the ground under it that could melt.
pub fn solve_with_pours(
    start: Buffer<u8>,
    width: usize,
    height: usize,
    rule: MeltRule,
    mut pours: Vec<(u32, Pour)>,
    progress: &Progress,
) -> Result<Melt> {
    let texels: &[[u8; 4]] = start.as_chunks().0;
    let stride = width + 2 * BORDER;
    let poured = |pour: &Pour| {
        let could_melt = |[_, _, blue, alpha]: [u8; 4]| alpha >= INERT_BELOW && u32::from(blue) < rule.threshold;
        let under = pour.texels(width, height).filter(|(x, y)| could_melt(texels[y * width + x]));
        under.map(|(x, y)| ((y + BORDER) * stride + x + BORDER) as u32).collect::<Vec<_>>()
    };
    pours.sort_by_key(|(step, _)| *step);
    let (at_once, later) = pours.split_at(pours.partition_point(|(step, _)| *step == 0));
    let (mut cells, first_front, floor) =
        initial_cells(texels, width, height, rule, at_once.iter().flat_map(|(_, pour)| poured(pour)));
    let overshoots = |cell: usize, surplus: u32| {
        let [red, _, blue, _] = texels[(cell / stride - BORDER) * width + cell % stride - BORDER];
        let heat = heat_to_fall(red, u32::from(blue) + 1, rule.rate) + surplus;
        heat >= heat_to_fall(red, rule.threshold, rule.rate)
    };
    let grid = Grid { cells: &mut cells, stride, rate: rule.rate, floor: floor as u32 };
    let floor_left =
        run_queue(grid, first_front, later.iter().map(|(step, pour)| (*step, poured(pour))), overshoots, progress)?;
    // In place, since fresh memory costs more than the copy.
    for y in 0..height {
        let from = (y + BORDER) * stride + BORDER;
        cells.copy_within(from..from + width, y * width);
        cells[y * width..][..width].iter_mut().for_each(|c| *c = if *c & MELTING == 0 { *c >> 1 } else { Melt::NEVER });
    }
    cells.truncate(width * height);
    let (arrival, floor_left) = (cells.into(), floor_left.into());
    Ok(Melt { width, height, start, arrival, floor_left, rule, step_seconds: 1.0, clock: None })
}

/// The grid, the texels that are heated from the start, and the count of those that are not lava.
fn initial_cells(
    texels: &[[u8; 4]],
    width: usize,
    height: usize,
    rule: MeltRule,
    poured: impl Iterator<Item = u32>,
) -> (Vec<u32>, Vec<u32>, usize) {
    let stride = width + 2 * BORDER;
    let mut is_lava = vec![0u8; stride * (height + 2 * BORDER)];
    let lava_rows = is_lava[BORDER * stride..].par_chunks_mut(stride).zip(texels.par_chunks(width));
    let lava_count: usize = lava_rows
        .map(|(row, texels)| {
            row[BORDER..]
                .iter_mut()
                .zip(texels)
                .for_each(|(to, texel)| *to = u8::from(u32::from(texel[0]) < rule.threshold));
            row.iter().map(|&lava| u32::from(lava)).sum::<u32>() as usize
        })
        .sum();
    let lava_count = lava_count + poured.filter(|&cell| std::mem::replace(&mut is_lava[cell as usize], 1) == 0).count();

    // Indexed by how far red has to fall, which saves a division a texel.
    let needed: [u32; 256] = std::array::from_fn(|fall| heat_to_fall(fall as u8, 0, rule.rate.max(1)));
    let mut cells = vec![0; is_lava.len()];
    let fill_row = |(y, row): (usize, &mut [u32])| {
        let mut front = Vec::new();
        row.fill(SETTLED_NEVER);
        let Some(texels) = y.checked_sub(BORDER).and_then(|y| texels.get(y * width..(y + 1) * width)) else {
            return front;
        };
        let first = y * stride + BORDER;
        let mut heats = vec![0u8; width];
        for (dx, dy, weight) in NEIGHBOURS {
            let neighbours = &is_lava[first.wrapping_add_signed(dy * stride as isize + dx)..];
            heats.iter_mut().zip(neighbours).for_each(|(heat, lava)| *heat += lava.wrapping_neg() & weight as u8);
        }
        for (x, ((cell, &[red, _, blue, alpha]), heat)) in row[BORDER..].iter_mut().zip(texels).zip(heats).enumerate() {
            if is_lava[first + x] != 0 {
                *cell = 0;
            } else if alpha >= INERT_BELOW && red > blue {
                let level = rule.threshold.max(u32::from(blue) + 1);
                let flags = if level > rule.threshold { MELTING | STOPS_EARLY } else { MELTING };
                *cell = needed[usize::from(red - level as u8)] << DEBT_SHIFT | u32::from(heat) << HEAT_SHIFT | flags;
                if heat > 0 {
                    front.push((first + x) as u32);
                }
            }
        }
        front
    };
    let fronts: Vec<Vec<u32>> = cells.par_chunks_mut(stride).enumerate().map(fill_row).collect();
    (cells, fronts.concat(), width * height - lava_count)
}

fn heat(cell: u32) -> u32 {
    cell >> HEAT_SHIFT & 63
}

/// The heat that a melting texel still needs after `step`; zero or less once it has fallen.
fn still_needed(cell: u32, step: u32) -> i32 {
    cell.wrapping_sub(heat(cell).wrapping_mul(step) << DEBT_SHIFT) as i32 >> DEBT_SHIFT
}

struct Grid<'a> {
    cells: &'a mut [u32],
    stride: usize,
    rate: u32,
    /// How many texels are not lava.
    floor: u32,
}

/// Gives each step at which ground gives way, with the floor that is left. `pours` are steps, in order, with cells.
fn run_queue(
    Grid { cells, stride, rate, mut floor }: Grid,
    mut listed: Vec<u32>,
    pours: impl Iterator<Item = (u32, Vec<u32>)>,
    overshoots: impl Fn(usize, u32) -> bool,
    progress: &Progress,
) -> Result<Vec<(u32, u32)>> {
    let longest_wait = heat_to_fall(255, 0, rate.max(1)) as usize / 2 + 1;
    // Division by multiplication, exact for the 17 bits that the needed heat can have.
    let reciprocals: [u64; 64] = std::array::from_fn(|heat| (1u64 << 32).div_ceil(heat.max(1) as u64));
    let mut ring = vec![Vec::<u32>::new(); (longest_wait + 1).next_power_of_two()];
    let mask = ring.len() - 1;
    let mut spare_buckets: Vec<Vec<u32>> = Vec::new();
    let (mut listed_count, mut queued) = (if rate > 0 { listed.len() } else { 0 }, 0);
    let (first_floor, mut floor_left, mut pours, mut step) = (floor, vec![(0, floor)], pours.peekable(), 0);

    while step < Melt::NEVER - 1 {
        step += 1;
        for &index in &listed[..listed_count] {
            let cell = &mut cells[index as usize];
            *cell &= !LISTED;
            let wait = ((still_needed(*cell, step - 1) - 1) as u64 * reciprocals[heat(*cell) as usize]) >> 32;
            let bucket = &mut ring[(step as usize + wait as usize) & mask];
            if bucket.capacity() == 0 {
                *bucket = spare_buckets.pop().unwrap_or_default();
            }
            bucket.push(index);
        }
        queued += std::mem::take(&mut listed_count);
        if queued == 0 {
            let Some((next, _)) = pours.peek() else { return Ok(floor_left) };
            step = *next;
        }
        let mut due = std::mem::take(&mut ring[step as usize & mask]);
        queued -= due.len();
        while let Some((_, poured)) = pours.next_if(|(at, _)| *at == step) {
            due.extend(poured);
        }
        if due.is_empty() {
            continue;
        }
        progress.advance((first_floor - floor) as usize, first_floor as usize)?;

        // All of a step's texels settle before any heats its neighbours: that is what "all at once" means.
        let mut arrived = 0;
        for position in 0..due.len() {
            let index = due[position];
            let cell = &mut cells[index as usize];
            if *cell & (MELTING | STOPS_EARLY) == MELTING | STOPS_EARLY
                && !overshoots(index as usize, still_needed(*cell, step).unsigned_abs())
            {
                *cell = SETTLED_NEVER;
            }
            let melting = *cell & MELTING;
            *cell = std::hint::select_unpredictable(melting != 0, step << 1, *cell);
            due[arrived] = index;
            arrived += melting as usize;
        }
        if arrived > 0 {
            floor -= arrived as u32;
            floor_left.push((step, floor));
            if rate > 0 {
                listed_count = heat_neighbours(cells, stride, &due[..arrived], step, &mut listed);
            }
        }
        due.clear();
        spare_buckets.push(due);
    }
    fail!("the melt would take over two billion steps; raise the melt value")
}

/// Adds the heat of new lava to its neighbours, and lists each of those once. Whether a neighbour is still melting is
/// a coin toss to the branch predictor, so this has no branches.
fn heat_neighbours(cells: &mut [u32], stride: usize, arrived: &[u32], step: u32, listed: &mut Vec<u32>) -> usize {
    let room = (arrived.len() * NEIGHBOURS.len()).min(cells.len()) + 16;
    listed.resize(room.max(listed.len()), 0);
    let unit = step << DEBT_SHIFT | 1 << HEAT_SHIFT;
    let mut count = 0;
    for &centre in arrived {
        let (out, mut added) = (&mut listed[count..count + 16], 0);
        for (dx, dy, weight) in NEIGHBOURS {
            let index = (centre as usize).wrapping_add_signed(dy * stride as isize + dx);
            let cell = &mut cells[index];
            out[added & 15] = index as u32;
            added += usize::from(*cell & (MELTING | LISTED) == MELTING);
            let heated = cell.wrapping_add(unit.wrapping_mul(weight)) | LISTED;
            *cell = std::hint::select_unpredictable(*cell & MELTING != 0, heated, *cell);
        }
        count += added;
    }
    count
}
