//! Destructible merged meshes: each vertex knows its part, and a tiny texture holds each part's health.

mod apply_mask;
mod assign_parts;
mod deaths;
mod destroyed;
pub mod effect;
mod fracture;
mod functions;
mod health;
mod inheritance;
mod mask;
mod merge;
pub(crate) mod part_ids;

use kiln_graph::node::NodeType;

pub use deaths::{HORIZON, deaths};
pub use destroyed::{mask_and_parts, remaining, with_destroyed_shrunk, without_dead_parts};
pub use health::Damage;
pub use inheritance::{Health, combined, with_parts};

pub(crate) fn nodes() -> Vec<NodeType> {
    vec![
        assign_parts::node(),
        fracture::node(),
        fracture::break_up::node(),
        merge::node(),
        mask::node(),
        apply_mask::node(),
    ]
}
