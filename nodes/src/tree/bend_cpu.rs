//! `kiln_bend` for the CPU. `Pose` bends a whole tree at one time. This bends one point at any time, as a birth needs.

use glam::{Quat, Vec3};
use kiln_graph::value::Image;
use kiln_graph::value::field::{LAP, NumberTable};

use super::effect::{NUMBERS_A_BRANCH, NUMBERS_A_HIT};
use super::pose::{Air, spring, turn_about};

/// `numbers` are the arguments of `kiln_bend`, in their order.
pub fn bend(table: &Image, numbers: &[f32], result: &mut [f32]) {
    let &[branch, mut along, leaf] = &numbers[3..6] else { return };
    let &[within_lap, laps, gusts, flutter, seconds, damping, plays_hits] = &numbers[9..16] else { return };
    let time = f64::from(within_lap) + LAP * f64::from(laps);
    let air = Air { push: Vec3::from_slice(&numbers[6..]), gusts, flutter, time };
    let number = |index: usize| NumberTable::number(table, index);
    let triple = |first: usize| Vec3::from([0, 1, 2].map(|axis| number(first + axis)));

    let mut placed = (Vec3::from_slice(numbers), Quat::IDENTITY);
    let mut next = (branch >= -0.5).then_some((branch + 0.5) as u32);
    if let Some(index) = next {
        placed.0 += air.quiver(index, along) * leaf;
    }
    while let Some(index) = next {
        let row = NUMBERS_A_BRANCH * index as usize;
        let whole = |offset: usize| NumberTable::whole(table, row + offset);
        let [attach_u, give, pace] = triple(row + 6).to_array();
        let mut turn = air.sway(index, triple(row + 3), give, pace);
        for hit in (whole(10) as usize..whole(11) as usize).step_by(NUMBERS_A_HIT) {
            let phase = (seconds - number(hit)).max(0.0) * number(hit + 1);
            turn += triple(hit + 2) * spring(phase.min(1e4), damping) * plays_hits;
        }
        placed = turn_about(triple(row), turn * along, placed);
        along = attach_u;
        // Parents come first, which also ends the loop for a slot that names no branch.
        next = whole(9).checked_sub(1).filter(|parent| *parent < index);
    }
    placed.0.write_to_slice(result);
    placed.1.write_to_slice(&mut result[3..]);
}
