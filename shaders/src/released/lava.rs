//! Lava. `STATE` is the exact rule; `FIELD` turns it into smooth fields once a step, and `LOOK` shades from those.

use bytemuck::{Pod, Zeroable};

/// Needs `lava_start: texture_2d<f32>`, `lava_arrival: texture_2d<u32>` and `lava_rule: LavaRule`.
pub const STATE: &str = include_str!("lava_state.wgsl");
/// Needs [`STATE`].
pub const FIELD: &str = include_str!("lava_field.wgsl");
/// Needs [`crate::NOISE`], `lava_field: texture_2d<f32>` with mips, `smooth_sampler` and `lava_look: LavaLook`.
pub const LOOK: &str = include_str!("lava_look.wgsl");

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Rule {
    pub rate: u32,
    pub threshold: u32,
    pub steps: u32,
    /// How many steps before its arrival a texel starts to glow.
    pub warning_steps: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Look {
    pub rock_color: [f32; 3],
    pub glow: f32,
    pub stone_color: [f32; 3],
    pub plates: f32,
    pub lava_color: [f32; 3],
    /// Seconds, times the speed of the flow.
    pub drift: f32,
    pub crust: f32,
    pub depth: f32,
    pub padding: [f32; 2],
}
