//! Ground that melts. `docs/lava.md` states the rule.

mod band;
pub mod effect;
pub(crate) mod game;
mod material;
mod pour;
mod relief;
mod sim;
mod solve;
mod state;
mod surroundings;

use kiln_graph::node::NodeType;

pub use material::floor_for;
pub use pour::Pour;
pub use solve::solve;
pub use state::{ground_value, state_after, texel_after};

pub(crate) fn nodes() -> Vec<NodeType> {
    vec![sim::node(), pour::node(), material::node()]
}

/// Ground with less alpha than this never changes.
pub const INERT_BELOW: u8 = 200;

/// Each neighbour's offset, and the heat that it gives as lava, in quarters.
#[rustfmt::skip]
const NEIGHBOURS: [(isize, isize, u32); 12] = [
    (0, -2, 2),
    (-1, -1, 3), (0, -1, 4), (1, -1, 3),
    (-2, 0, 2), (-1, 0, 4), (1, 0, 4), (2, 0, 2),
    (-1, 1, 3), (0, 1, 4), (1, 1, 3),
    (0, 2, 2),
];

/// The least heat, summed over steps, that takes `red` below `level`.
fn heat_to_fall(red: u8, level: u32, rate: u32) -> u32 {
    (u32::from(red) - level) * 256 / rate + 1
}
