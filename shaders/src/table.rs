//! Tables: textures with one texel an entry, which a vertex names by the UV of the texel's centre.

use glam::Vec2;
use kiln_graph::value::field::{Field, Op};

/// Rows this short keep a texel's centre exact in half floats.
const WIDEST: usize = 1024;
/// Beyond this, the rows are too many for half floats.
pub const MAX_IN_HALF_FLOATS: usize = WIDEST * WIDEST;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Table {
    pub width: usize,
    pub height: usize,
}

impl Table {
    /// The next power of two of texels.
    pub fn for_entries(count: usize) -> Self {
        let texels = count.next_power_of_two();
        Self { width: texels.min(WIDEST), height: texels.div_ceil(WIDEST) }
    }

    pub fn texels(self) -> usize {
        self.width * self.height
    }

    pub fn size(self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32)
    }

    pub fn uv(self, entry: usize) -> Vec2 {
        (Vec2::new((entry % self.width) as f32, (entry / self.width) as f32) + 0.5) / self.size()
    }

    /// The same as [`Self::entry`], for a shader.
    pub fn entry_field(self, uv: &Field) -> Field {
        let size = self.size();
        let column = (uv.component(0) * Field::number(size.x)).then(Op::Floor);
        let row = (uv.component(1) * Field::number(size.y)).then(Op::Floor);
        row * Field::number(size.x) + column
    }

    pub fn entry(self, uv: Vec2) -> usize {
        let at = uv * self.size();
        (at.y as usize).min(self.height - 1) * self.width + (at.x as usize).min(self.width - 1)
    }
}
