//! Trees that react to hits: finding a hierarchy in a plain mesh, packing it for engines, and bending it.

mod bend;
mod bend_cpu;
mod capsules;
mod contours;
mod decode;
mod detail;
mod edit;
mod edits;
pub mod effect;
mod encode;
mod extract;
mod forces;
mod forms;
pub(crate) mod game;
mod grow;
mod growth;
mod loose_leaf;
mod point;
mod pose;
mod rig;
mod seams;
pub(crate) mod snap;
mod target;
mod wind;

use kiln_graph::node::NodeType;

pub use bend::HitEvent;
pub use capsules::{Capsule, capsules_along};
pub use edits::{Action, HierarchyEdit};
pub use pose::Pose;

pub(crate) fn nodes() -> Vec<NodeType> {
    vec![
        grow::node(),
        extract::node(),
        edit::node(),
        encode::node(),
        decode::node(),
        point::node(),
        bend::node(),
        wind::node(),
        snap::node(),
        loose_leaf::node(),
        detail::node(),
    ]
}
