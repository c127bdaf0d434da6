//! Numbers and other small values.

mod constants;
pub mod curve;
mod export_data;
pub mod maths;
pub mod remap;
mod switch;
mod time;

use kiln_graph::node::NodeType;

pub(crate) fn nodes() -> Vec<NodeType> {
    let others = [time::node(), maths::node(), remap::node(), curve::node(), export_data::node()];
    constants::nodes().into_iter().chain(others).chain(switch::nodes()).collect()
}
