//! Images in and out.

mod export_flipbook;
mod export_image;
pub mod resize;
mod source;

use kiln_graph::node::NodeType;

pub(crate) fn nodes() -> Vec<NodeType> {
    vec![source::node(), export_image::node(), export_flipbook::node()]
}
