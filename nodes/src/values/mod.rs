//! Numbers and other small values.

mod export_data;
mod time;

use kiln_graph::node::NodeType;

pub(crate) fn nodes() -> Vec<NodeType> {
    vec![time::node(), export_data::node()]
}
