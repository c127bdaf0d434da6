//! Meshes: making them, changing them and giving them materials.

mod atlas;
mod bounds;
pub mod bvh;
mod export;
pub mod join;
pub mod locality;
mod material;
mod normals;
pub mod packing;
pub mod placing;
mod plane;
mod primitives;
pub mod rebuild;
mod scatter;
pub mod shapes;
mod simplify;
mod source;
mod switch;
mod transform;
pub mod unwrapped;
pub mod uv_sets;

use kiln_graph::node::NodeType;

pub(crate) fn nodes() -> Vec<NodeType> {
    let others = [
        transform::node(),
        scatter::node(),
        normals::node(),
        bounds::node(),
        simplify::node(),
        switch::node(),
        material::node(),
        atlas::node(),
        export::node(),
    ];
    [source::node(), plane::node()].into_iter().chain(primitives::nodes()).chain(others).collect()
}
