//! Hits and wind on a branch hierarchy.

use bytemuck::{Pod, Zeroable};

pub const WGSL: &str = include_str!("bend.wgsl");
/// How many hits can swing at once.
pub const MOST_HITS: usize = 32;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Branch {
    pub pivot: [f32; 3],
    pub parent: i32,
    pub chord: [f32; 3],
    pub attach_u: f32,
    pub give: f32,
    pub pace: f32,
    pub level: f32,
    pub thickness: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Hit {
    pub turn: [f32; 3],
    pub branch: u32,
    pub phase: f32,
    pub padding: [f32; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Bend {
    pub wind: [f32; 3],
    pub wind_time: f32,
    pub gusts: f32,
    pub flutter: f32,
    pub damping: f32,
    pub hit_count: u32,
    pub hits: [Hit; MOST_HITS],
}
