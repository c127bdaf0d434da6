//! Exports for game engines: the files here, and the package from `kiln_shaders::engines`.

mod export;
mod levels;

use kiln_graph::node::NodeType;

pub use crate::formats::engine::identifier;
pub use export::{ENGINES, EXPORT};
pub use levels::{FAR_INPUTS, LevelInputs};

pub(crate) fn nodes() -> Vec<NodeType> {
    vec![export::node()]
}
