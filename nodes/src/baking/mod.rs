//! Baking the look of one mesh onto another, or onto itself.

mod curvature;
pub(crate) mod layout;
mod light;
pub(crate) mod material;
mod node;
pub(crate) mod projection;
pub(crate) mod surface;
pub(crate) mod timeline;

use kiln_graph::node::NodeType;

pub(crate) use light::Light;

pub(crate) fn nodes() -> Vec<NodeType> {
    vec![node::node()]
}
