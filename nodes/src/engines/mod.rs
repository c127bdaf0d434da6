//! Exports for game engines: the assets here, and the code from `kiln_shaders::engines`.

mod bend;
mod displace;
mod export;
mod lava;
mod package;
mod visibility;

use kiln_graph::node::NodeType;

pub use export::{ENGINES, EXPORT};

pub(crate) fn nodes() -> Vec<NodeType> {
    vec![export::node()]
}
