//! Vector displacement from a baked map.

use bytemuck::{Pod, Zeroable};

pub const WGSL: &str = include_str!("displace.wgsl");

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Displace {
    pub placement: [[f32; 4]; 3],
    pub undo: [[f32; 4]; 3],
    pub tiles: [f32; 2],
    pub normal_tiles: [f32; 2],
    pub scale: f32,
    pub bias: f32,
    pub blend: f32,
    pub space: u32,
}
