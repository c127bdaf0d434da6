//! Meshes: making them, changing them and giving them materials.

mod atlas;
mod bounds;
mod export;
mod hulls;
mod material;
mod normals;
mod plane;
mod primitives;
mod scatter;
mod simplify;
mod source;
mod switch;
mod transform;
mod unwrap;

pub use source::ANY_CLIP;

use kiln_graph::node::NodeType;

pub(crate) fn nodes() -> Vec<NodeType> {
    let others = [
        transform::node(),
        scatter::node(),
        normals::node(),
        hulls::outline::node(),
        hulls::shell::node(),
        unwrap::node(),
        bounds::node(),
        simplify::node(),
        switch::node(),
        material::node(),
        atlas::node(),
        export::node(),
    ];
    [source::node(), plane::node()].into_iter().chain(primitives::nodes()).chain(others).collect()
}
