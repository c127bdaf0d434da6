//! Creased Catmull-Clark surfaces, and the maps that rebuild them from a flat mesh.
//!
//! Three layers: `rules` knows no mesh, `net` is a cage's connectivity, and `refine` applies the one to the other.

mod bake;
mod compare;
mod crease;
mod displace;
pub mod effect;
mod limit;
mod meshes;
mod net;
mod posing;
mod quadrangulate;
mod refine;
mod rules;
mod subdivide;
mod surface;

use kiln_graph::node::NodeType;

pub use crease::CreasePick;
pub use net::Net;
pub use quadrangulate::welded;

pub(crate) fn nodes() -> Vec<NodeType> {
    vec![quadrangulate::node(), crease::node(), subdivide::node(), bake::node(), displace::node(), compare::node()]
}
