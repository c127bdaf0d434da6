//! Buildings that fall: what holds parts up, and a simulation of those that nothing holds any longer.

mod breaking;
mod events;
mod export_parts;
mod ground;
mod impacts;
mod node;
mod overlaps;
mod portable_maths;
mod recording;
mod scene;
mod settling;
mod simulation;
mod support;
mod world;

use kiln_graph::node::NodeType;

pub use events::Blast;
pub use node::COLLAPSE;
pub use support::SUPPORT;

pub(crate) fn nodes() -> Vec<NodeType> {
    vec![support::node(), node::node(), export_parts::node()]
}
