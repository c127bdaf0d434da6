//! Tidying: aligning, spacing and framing cards.

use egui::{Pos2, Rect, Vec2, vec2};
use kiln_graph::document::Edit;
use kiln_graph::node::Part;

use super::sheet::{Card, FRAME_HEADER, Sheet, whole};

pub const GAP: Vec2 = vec2(48.0, 22.0);
const FRAME_MARGIN: f32 = 22.0;

fn moves<'a>(places: impl IntoIterator<Item = (&'a Card, Pos2)>) -> Edit {
    Edit::Move(places.into_iter().map(|(card, at)| (card.id, whole(at))).collect())
}

/// Lines up the cards' left (axis 0) or top (axis 1) edges, and parts those that would then overlap.
pub fn align(mut cards: Vec<&Card>, axis: usize) -> Edit {
    let (edge, across) = (cards.iter().map(|card| card.rect.min[axis]).fold(f32::INFINITY, f32::min), 1 - axis);
    cards.sort_by(|a, b| a.rect.min[across].total_cmp(&b.rect.min[across]));
    moves(cards.into_iter().scan(f32::NEG_INFINITY, |free, card| {
        let mut at = card.rect.min;
        (at[axis], at[across]) = (edge, at[across].max(*free));
        *free = at[across] + card.rect.size()[across] + GAP.y;
        Some((card, at))
    }))
}

/// Evens out the gaps along whichever way the cards spread further.
pub fn distribute(mut cards: Vec<&Card>) -> Edit {
    let spread = Rect::from_points(&cards.iter().map(|card| card.rect.min).collect::<Vec<_>>()).size();
    let (axis, bounds) = (usize::from(spread.y > spread.x), bounds(&cards));
    cards.sort_by(|a, b| a.rect.min[axis].total_cmp(&b.rect.min[axis]));
    let filled: f32 = cards.iter().map(|card| card.rect.size()[axis]).sum();
    let gap = ((bounds.size()[axis] - filled) / (cards.len().max(2) - 1) as f32).max(GAP.y);
    moves(cards.into_iter().scan(bounds.min[axis], |next, card| {
        let mut at = card.rect.min;
        at[axis] = std::mem::replace(next, *next + card.rect.size()[axis] + gap);
        Some((card, at))
    }))
}

/// Moves a new card by the shortest step straight up, down or sideways that leaves it on no card of `sheet`.
pub fn clear_of(sheet: &Sheet, new: &Card) -> Edit {
    let area = new.rect;
    let taken = || sheet.cards.iter().filter(|card| card.part != Part::Frame).map(|card| card.rect);
    let mut steps = vec![Vec2::ZERO];
    for other in taken().map(|rect| rect.expand2(GAP)) {
        let (before, after) = (other.min - area.max, other.max - area.min);
        steps.extend([vec2(0.0, after.y), vec2(0.0, before.y), vec2(after.x, 0.0), vec2(before.x, 0.0)]);
    }
    steps.sort_by(|a, b| a.length_sq().total_cmp(&b.length_sq()));
    let step = steps.into_iter().find(|&step| !taken().any(|other| other.intersects(area.translate(step))));
    moves([(new, area.min + step.unwrap_or_default())])
}

pub fn bounds(cards: &[&Card]) -> Rect {
    cards.iter().map(|card| card.rect).reduce(Rect::union).unwrap_or(Rect::ZERO)
}

pub fn frame_around(area: Rect) -> Rect {
    area.expand(FRAME_MARGIN).with_min_y(area.top() - FRAME_MARGIN - FRAME_HEADER + 10.0)
}
