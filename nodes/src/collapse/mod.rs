//! Buildings that fall: what holds parts up, and a simulation of those that nothing holds any longer.

mod breaking;
pub mod effect;
mod events;
mod export_parts;
mod falls;
mod freezing;
mod functions;
pub(crate) mod game;
mod ground;
mod impacts;
mod motions;
mod node;
mod overlaps;
mod portable_maths;
mod recording;
mod scene;
mod settling;
mod simulation;
mod support;
mod support_effect;
mod world;

use kiln_graph::node::NodeType;

pub use events::Blast;
pub use motions::{PartMotion, impacts, motions, swept};
pub use node::COLLAPSE;
pub use support::SUPPORT;
pub use support_effect::{SupportEffect, SupportSettings, add_support, standing, structure};

pub(crate) fn nodes() -> Vec<NodeType> {
    vec![support::node(), node::node(), export_parts::node()]
}
