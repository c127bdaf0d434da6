//! Finds the step at which each texel turns to lava, in one pass over queues of arrivals bucketed by step.
//!
//! The arena is cut into bands of rows. Within a step they need nothing from each other, so they run in parallel, and
//! between steps each hands the arrivals at its edges to its neighbours.

use kiln_graph::eval::Progress;
use kiln_graph::value::{Buffer, Melt, MeltRule};
use kiln_graph::{Result, fail};
use rayon::prelude::*;

use super::band::{Arena, Band};
use super::{INERT_BELOW, Pour};

const MIN_ROWS: usize = 32;
/// A step with fewer arrivals is over before another thread could join it.
const WORTH_SHARING: usize = 200;

/// Solves the melt of an RGBA8 texture. The result's steps last a second, and follow the timeline.
/// Each pour turns to lava, at its step, the ground under it that could melt.
pub fn solve(
    start: Buffer<u8>,
    width: usize,
    height: usize,
    rule: MeltRule,
    mut pours: Vec<(u32, Pour)>,
    progress: &Progress,
) -> Result<Melt> {
    let arena = Arena { texels: start.as_chunks().0, width, height, rule };
    let rows = height.div_ceil((height / MIN_ROWS).clamp(1, 2 * rayon::current_num_threads()));
    let mut bands: Vec<Band> =
        (0..height).into_par_iter().step_by(rows).map(|top| Band::new(arena, top..height.min(top + rows))).collect();
    pours.sort_by_key(|(step, _)| *step);
    // On a thread of the pool, handing work to another costs no system call.
    let floor_left = rayon::scope(|_| run(&mut bands, rows, arena, &pours, progress))?;
    let mut arrival = vec![0; width * height];
    arrival.par_chunks_mut(rows * width).zip(bands).for_each(|(arrival, band)| band.write_arrivals(arrival));
    let (arrival, floor_left) = (arrival.into(), floor_left.into());
    Ok(Melt { width, height, start, arrival, floor_left, rule, step_seconds: 1.0, clock: None })
}

/// Gives step 0 and each step at which ground gives way, with the floor that is left.
fn run(
    bands: &mut [Band],
    rows: usize,
    arena: Arena,
    pours: &[(u32, Pour)],
    progress: &Progress,
) -> Result<Vec<(u32, u32)>> {
    let could_melt = |&(x, y): &(usize, usize)| {
        let [_, _, blue, alpha] = arena.texels[y * arena.width + x];
        alpha >= INERT_BELOW && u32::from(blue) < arena.rule.threshold
    };
    let first_floor: usize = bands.iter().map(|band| band.first_floor).sum();
    let (mut floor, mut floor_left, mut pours, mut step, mut arrived) =
        (first_floor, Vec::new(), pours.iter().peekable(), 0, 0);
    while step < Melt::NEVER {
        while let Some((_, pour)) = pours.next_if(|(at, _)| *at == step) {
            progress.check()?;
            pour.texels(arena.width, arena.height).filter(could_melt).for_each(|(x, y)| bands[y / rows].pour(x, y));
        }
        match arrived < WORTH_SHARING {
            true => bands.iter_mut().for_each(|band| band.advance(step)),
            false => bands.par_iter_mut().for_each(|band| band.advance(step)),
        }
        arrived = bands.iter().map(Band::arrivals).sum();
        floor -= arrived;
        if arrived > 0 || step == 0 {
            floor_left.push((step, floor as u32));
            progress.advance(first_floor - floor, first_floor)?;
            for lower in 1..bands.len() {
                let (above, below) = bands.split_at_mut(lower);
                above[lower - 1].trade_edges(&mut below[0]);
            }
        }
        step += 1;
        if arrived == 0 {
            let poured = pours.peek().map(|(at, _)| *at);
            let next = match bands.iter().any(Band::is_waiting) {
                true => (step..).find(|&step| Some(step) == poured || bands.iter().any(|band| band.is_due(step))),
                false => poured,
            };
            let Some(next) = next else { return Ok(floor_left) };
            step = next;
        }
    }
    fail!("the melt would take over two billion steps; raise the melt value")
}
