//! Numbers and other small values.

mod constants;
pub mod curve;
mod export_data;
pub mod maths;
pub mod remap;
mod switch;
mod time;

use kiln_graph::node::{Input, NodeType};

pub(crate) fn nodes() -> Vec<NodeType> {
    let others = [time::node(), maths::node(), remap::node(), curve::node(), export_data::node()];
    constants::nodes().into_iter().chain(others).chain(switch::nodes()).collect()
}

/// A number with no natural limits, whose slider runs from 0 to 1.
pub(crate) fn any_number(id: &'static str, label: &'static str, default: f64) -> Input {
    Input::number(id, label, default, -1e9..=1e9).slider(0.0..=1.0)
}
