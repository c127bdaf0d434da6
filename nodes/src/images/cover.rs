//! Tells a mask with hard edges, such as a leaf's, from one that is partly clear, such as a window's.

use glam::{IVec2, ivec2};

/// Levels this near to 0 or 1 may be a JPEG's noise.
const NOISE: f32 = 0.06;
/// A larger mask is judged by this many texels a side.
const MAX_SAMPLES: usize = 512;
/// A mask this small has no room for a smoothed edge, so each partial texel is meant.
const TINY_SIDE: usize = 16;
/// The share of the visible texels that must lie inside partly clear patches, for a mask with holes to be soft.
const SOFT_SHARE: f32 = 0.04;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cover {
    Solid,
    /// Clear or solid, but for smoothed edges.
    Holes,
    /// Clear, solid, and partly clear over whole patches.
    SoftWithHoles,
    /// Partly clear, with nothing clear or nothing solid.
    Soft,
}

impl Cover {
    /// `level` gives the opacity of the texel at an index.
    pub fn of(width: usize, height: usize, level: impl Fn(usize) -> f32) -> Self {
        let size = ivec2(width as i32, height as i32);
        let level_at = |at: IVec2| {
            let at = at.clamp(IVec2::ZERO, size - 1);
            level(at.y as usize * width + at.x as usize)
        };
        let is_partial = |at: IVec2| (NOISE..1.0 - NOISE).contains(&level_at(at));
        // Further than an edge is smoothed.
        let reach = if width.max(height) <= TINY_SIDE { 0 } else { (size.max_element() / 128).max(2) };
        let around = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y].map(|step| step * reach);

        let [mut clear, mut solid, mut partial, mut inside_patches] = [0usize; 4];
        let mut least = 1f32;
        for y in (0..size.y).step_by(height.div_ceil(MAX_SAMPLES)) {
            for x in (0..size.x).step_by(width.div_ceil(MAX_SAMPLES)) {
                let at = ivec2(x, y);
                least = least.min(level_at(at));
                if is_partial(at) {
                    partial += 1;
                    inside_patches += usize::from(around.iter().all(|&step| is_partial(at + step)));
                } else if level_at(at) < NOISE {
                    clear += 1;
                } else {
                    solid += 1;
                }
            }
        }
        if least > 0.98 {
            Self::Solid
        } else if clear == 0 || solid == 0 {
            Self::Soft
        } else if inside_patches as f32 > SOFT_SHARE * (solid + partial) as f32 {
            Self::SoftWithHoles
        } else {
            Self::Holes
        }
    }

    pub fn of_alpha(image: &kiln_graph::value::Image) -> Self {
        if image.channels < 4 {
            return Self::Solid;
        }
        Self::of(image.width, image.height, |index| image.stored(index).w)
    }

    pub fn has_holes(self) -> bool {
        matches!(self, Self::Holes | Self::SoftWithHoles)
    }
}
