//! Plain algorithms on images. They declare no node, so every subject may use them.

pub(crate) mod power;
pub mod resize;
pub mod texels;
