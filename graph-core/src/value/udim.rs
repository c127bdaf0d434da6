//! UDIM tiles. An image holds all of its tiles side by side, with 1001 at the bottom left.

use glam::Vec2;

/// The default is the one tile of an ordinary image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Udim {
    /// Bit n is tile 1001 + n. None are set for an ordinary image.
    used: u128,
}

impl Udim {
    pub fn of_tiles(used: u128) -> Self {
        Self { used: if used == 1 { 0 } else { used } }
    }

    /// The number of each tile that is used; none for an ordinary image.
    pub fn tiles(self) -> impl Iterator<Item = u32> {
        (0..u128::BITS - self.used.leading_zeros()).filter(move |bit| self.used >> bit & 1 == 1).map(|bit| 1001 + bit)
    }

    pub fn columns(self) -> u32 {
        self.tiles().map(|tile| (tile - 1001) % 10 + 1).max().unwrap_or(1)
    }

    pub fn rows(self) -> u32 {
        self.used.checked_ilog2().map_or(1, |last| last / 10 + 1)
    }

    /// A tile's column and row in the image, from the top left.
    pub fn place(self, tile: u32) -> [u32; 2] {
        [(tile - 1001) % 10, self.rows() - 1 - (tile - 1001) / 10]
    }

    /// Where a mesh's UV lies in the image, from 0 to 1.
    pub fn to_image(self, uv: Vec2) -> Vec2 {
        let (columns, rows) = (self.columns() as f32, self.rows() as f32);
        Vec2::new(uv.x / columns, (uv.y + (rows - 1.0)) / rows)
    }
}
