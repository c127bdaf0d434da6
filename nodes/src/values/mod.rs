//! Numbers and other small values.

mod time;

use kiln_graph::node::NodeType;

pub(crate) fn nodes() -> Vec<NodeType> {
    vec![time::node()]
}
