//! Meshes: making them, changing them and giving them materials.

pub mod bvh;
mod material;
mod plane;
pub mod shapes;

use kiln_graph::node::NodeType;

pub(crate) fn nodes() -> Vec<NodeType> {
    vec![plane::node(), material::node()]
}
