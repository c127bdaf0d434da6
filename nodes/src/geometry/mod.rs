//! Plain algorithms on meshes. They declare no node, so every subject may use them.

pub mod apart;
pub mod boxes;
pub mod bvh;
pub mod column;
pub mod displace;
pub(crate) mod gutter;
pub mod hierarchy;
pub mod hulls;
pub mod join;
pub mod locality;
pub mod packed;
pub mod packing;
pub mod parts;
pub mod placing;
pub mod pose;
pub mod rebuild;
pub mod seams;
pub mod shapes;
pub mod spread;
pub mod structure;
pub mod surface_distance;
mod touching;
pub mod unwrap;
pub mod unwrapped;
pub mod uv_sets;
pub mod visibility;
