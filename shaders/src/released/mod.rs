//! The WGSL pieces and uniforms that release 1 made public, for programs that join them into their own pipelines.
//! They are frozen, and Kiln draws and exports with none of that WGSL: see [`crate::library`].

pub mod bend;
pub mod displace;
pub mod lava;

pub const VISIBILITY: &str = include_str!("visibility.wgsl");

/// Hashes, value noise and cell noise, which the looks share.
pub const NOISE: &str = include_str!("noise.wgsl");
