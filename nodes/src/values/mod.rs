//! Numbers and other small values.

mod constants;
pub mod curve;
mod export_data;
pub mod maths;
mod mix;
mod ramp;
pub mod remap;
mod switch;
mod time;
mod vectors;

use kiln_graph::node::NodeType;
use kiln_graph::{Result, fail};

pub(crate) fn nodes() -> Vec<NodeType> {
    let mut nodes = constants::nodes();
    nodes.extend([time::node(), maths::node()]);
    nodes.extend(vectors::nodes());
    nodes.extend(mix::nodes());
    nodes.extend([remap::node(), curve::node(), ramp::node(), export_data::node()]);
    nodes.extend(switch::nodes());
    nodes
}

/// Refuses a curve or a gradient that is too long to be a field.
fn check_count(count: usize, of_what: &str) -> Result<()> {
    const MOST: usize = 256;
    if count > MOST {
        fail!("{count} {of_what} are past the {MOST} that a field can follow");
    }
    Ok(())
}
