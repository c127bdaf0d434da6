//! The texture after any number of steps, from its start and its arrival steps. `state.wgsl` does the same on the GPU.

use kiln_graph::value::Melt;
use rayon::prelude::*;

use super::{INERT_BELOW, NEIGHBOURS, heat_to_fall};

/// Even the faintest heat at the lowest rate melts any texel in this many steps.
const LONGEST_MELT: u32 = 32_768;

/// Rows that one thread takes at a time.
const BAND: usize = 32;

/// RGBA8.
pub fn state_after(melt: &Melt, steps: u32) -> Vec<u8> {
    let (width, stride) = (melt.width, melt.width + 4);
    let mut state: Vec<[u8; 4]> = bytemuck::zeroed_vec(width * melt.height);
    state.par_chunks_mut(BAND * width).enumerate().for_each_init(
        <(Vec<u32>, Vec<u32>)>::default,
        |(heated, heats), (band, rows)| {
            // For how long each texel has given heat, with a border of two.
            let top = band * BAND;
            heated.clear();
            heated.resize((BAND + 4) * stride, 0);
            for y in top.saturating_sub(2)..melt.height.min(top + BAND + 2) {
                let row = heated[(y + 2 - top) * stride + 2..].iter_mut().zip(&melt.arrival[y * width..][..width]);
                row.for_each(|(to, &arrival)| *to = steps_heated(arrival, steps));
            }
            for (y, row) in (top..).zip(rows.chunks_mut(width)) {
                // Summed a whole row at a time, so that it compiles to vector instructions.
                let around = NEIGHBOURS.map(|(dx, dy, _)| {
                    &heated[((y + 2 - top) * stride + 2).wrapping_add_signed(dy * stride as isize + dx)..][..width]
                });
                heats.clear();
                heats.extend(
                    (0..width).map(|x| {
                        around.iter().zip(NEIGHBOURS).map(|(row, (_, _, weight))| weight * row[x]).sum::<u32>()
                    }),
                );
                row.copy_from_slice(&melt.start.as_chunks().0[y * width..][..width]);
                for (x, (texel, &heat)) in row.iter_mut().zip(heats.iter()).enumerate() {
                    texel[0] = red_after(melt, *texel, heat, x, y, steps);
                }
            }
        },
    );
    state.into_flattened()
}

pub fn texel_after(melt: &Melt, x: usize, y: usize, steps: u32) -> [u8; 4] {
    let mut texel = melt.start.as_chunks().0[y * melt.width + x];
    let heat = neighbours(melt, x, y).iter().map(|&(arrival, weight)| weight * steps_heated(arrival, steps)).sum();
    texel[0] = red_after(melt, texel, heat, x, y, steps);
    texel
}

/// How solid the ground is for gameplay.
pub fn ground_value([red, _, blue, alpha]: [u8; 4]) -> u8 {
    if alpha < INERT_BELOW { 0 } else { red.max(blue) }
}

#[inline]
fn steps_heated(arrival: u32, steps: u32) -> u32 {
    (steps as i32 - arrival as i32).clamp(0, LONGEST_MELT as i32) as u32
}

/// The arrival step and the weight of each neighbour.
#[inline(never)]
fn neighbours(melt: &Melt, x: usize, y: usize) -> [(u32, u32); 12] {
    NEIGHBOURS.map(|(dx, dy, weight)| {
        let (x, y) = (x.wrapping_add_signed(dx), y.wrapping_add_signed(dy));
        (if x < melt.width && y < melt.height { melt.arrival[y * melt.width + x] } else { Melt::NEVER }, weight)
    })
}

/// `heat` is all that the texel would have had by `steps` if it never stopped melting.
#[inline(always)]
fn red_after(melt: &Melt, [red, _, blue, alpha]: [u8; 4], heat: u32, x: usize, y: usize, steps: u32) -> u8 {
    let left_by = |heat: u32| (u64::from(red) * 256).saturating_sub(u64::from(heat) * u64::from(melt.rule.rate)) >> 8;
    if alpha < INERT_BELOW || red <= blue {
        red
    } else if blue == 0 || left_by(heat) > u64::from(blue) {
        // Poured ground is lava before its red has fallen.
        let is_lava = melt.arrival[y * melt.width + x] <= steps;
        left_by(heat).min(if is_lava { u64::from(melt.rule.threshold).saturating_sub(1) } else { 255 }) as u8
    } else {
        let needed = heat_to_fall(red, u32::from(blue) + 1, melt.rule.rate);
        left_by(heat_when_stopped(&neighbours(melt, x, y), needed, steps)) as u8
    }
}

/// The heat summed up to the first step at which it reaches `needed`, which it has done by `steps`.
///
/// That sum is convex in the step, so Newton's method from above finds it, dropping a neighbour or more each round.
#[inline(never)]
fn heat_when_stopped(neighbours: &[(u32, u32); 12], needed: u32, steps: u32) -> u32 {
    let first = neighbours.iter().map(|&(arrival, _)| arrival).min().unwrap_or(0);
    let mut step = steps.min(first + LONGEST_MELT);
    loop {
        let active = neighbours.iter().filter(|&&(arrival, _)| arrival < step);
        let (slope, sum) = active.fold((0, 0), |(slope, sum), &(a, w)| (slope + w, sum + w * (step - a)));
        match (sum - needed) / slope {
            0 => return sum,
            too_far => step -= too_far,
        }
    }
}
