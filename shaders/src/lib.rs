//! Each effect's shader code and the uniforms that it reads. The viewport joins these pieces into its pipelines.

pub mod bend;
pub mod displace;
pub mod engines;
pub mod lava;

pub const VISIBILITY: &str = include_str!("visibility.wgsl");

/// Hashes, value noise and cell noise, which the looks share.
pub const NOISE: &str = include_str!("noise.wgsl");
