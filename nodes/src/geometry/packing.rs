//! Packs rectangles into a square, on shelves.

use glam::{UVec2, Vec2};

/// Where a rectangle went, in texels, not counting its gutter.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Slot {
    pub origin: UVec2,
    pub size: UVec2,
}

/// Scales all `sizes` alike, by at most `largest_scale`, so that they fit in `side` texels with a `gutter` around each.
/// `None` if they do not fit even at one texel each.
pub fn pack(sizes: &[Vec2], side: u32, gutter: u32, largest_scale: f32) -> Option<Vec<Slot>> {
    let mut order = Vec::from_iter(0..sizes.len());
    order.sort_by(|&a, &b| sizes[b].y.total_cmp(&sizes[a].y));
    let attempt = |scale: f32| {
        let (mut slots, mut cursor, mut shelf_end) = (vec![Slot::default(); sizes.len()], UVec2::ZERO, 0);
        for &index in &order {
            let size = (sizes[index] * scale).round().clamp(Vec2::ONE, Vec2::splat(1e6)).as_uvec2();
            if cursor.x + size.x + 2 * gutter > side {
                cursor = UVec2::new(0, shelf_end);
            }
            slots[index] = Slot { origin: cursor + gutter, size };
            (cursor.x, shelf_end) = (cursor.x + size.x + 2 * gutter, shelf_end.max(cursor.y + size.y + 2 * gutter));
            if cursor.x.max(shelf_end) > side {
                return None;
            }
        }
        Some(slots)
    };
    let area: f32 = sizes.iter().map(|size| size.element_product()).sum();
    let longest = sizes.iter().map(|size| size.max_element()).fold(1e-20, f32::max);
    let first = largest_scale.min(side as f32 / area.sqrt().max(longest));
    // Whether they fit is not monotonic in the scale, so step down rather than bisect.
    std::iter::successors(Some(first), |scale| Some(scale * 0.985)).take(600).find_map(attempt)
}
