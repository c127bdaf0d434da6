//! Tidying: aligning, spacing, framing and laying out cards.

use std::collections::{BTreeMap, BTreeSet};

use egui::{Pos2, Rect, Vec2, pos2, vec2};
use kiln_graph::document::{Edit, NodeId};
use kiln_graph::node::Part;

use super::sheet::{Card, FRAME_HEADER, Sheet, whole};

const GAP: Vec2 = vec2(56.0, 22.0);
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

pub fn bounds(cards: &[&Card]) -> Rect {
    cards.iter().map(|card| card.rect).reduce(Rect::union).unwrap_or(Rect::ZERO)
}

pub fn frame_around(area: Rect) -> Rect {
    area.expand(FRAME_MARGIN).with_min_y(area.top() - FRAME_MARGIN - FRAME_HEADER + 10.0)
}

/// Each card's column: after all that feeds it, and then as close as it can be to what it feeds.
fn columns(cards: &[&Card], links: &BTreeSet<[usize; 2]>) -> Vec<usize> {
    let readers = |card: usize| links.range([card, 0]..[card + 1, 0]).map(|link| link[1]);
    let (mut waiting, mut column) = (vec![0; cards.len()], vec![0; cards.len()]);
    links.iter().for_each(|link| waiting[link[1]] += 1);
    // Groups can feed each other in a ring. Such cards are never freed, and stay where their other sources put them.
    let (mut order, mut next): (Vec<usize>, _) = ((0..cards.len()).filter(|&card| waiting[card] == 0).collect(), 0);
    while let Some(&card) = order.get(next) {
        for reader in readers(card) {
            (column[reader], waiting[reader]) = (column[reader].max(column[card] + 1), waiting[reader] - 1);
            order.extend((waiting[reader] == 0).then_some(reader));
        }
        next += 1;
    }
    for &card in order.iter().rev() {
        column[card] = readers(card).map(|reader| column[reader] - 1).min().unwrap_or(column[card]);
    }
    column
}

/// Lays cards out in columns, each level with those that it is wired to. Notes go in a row above, and frames
/// are fitted to their cards again.
pub fn auto_layout(sheet: &Sheet, mut cards: Vec<&Card>) -> Vec<Edit> {
    let mut notes: Vec<&Card> = cards.iter().copied().filter(|card| card.part == Part::Note).collect();
    notes.sort_by(|a, b| a.rect.left().total_cmp(&b.rect.left()));
    cards.retain(|card| !matches!(card.part, Part::Frame | Part::Note));
    let index: BTreeMap<NodeId, usize> = cards.iter().enumerate().map(|(index, card)| (card.id, index)).collect();
    let links: BTreeSet<[usize; 2]> = sheet
        .wires
        .iter()
        .filter_map(|wire| Some([*index.get(&wire.cards[0])?, *index.get(&wire.cards[1])?]))
        .collect();
    let (corner, column_of) = (bounds(&cards).min, columns(&cards, &links));
    let (mut stacks, mut neighbours) = (BTreeMap::<usize, Vec<usize>>::new(), vec![Vec::new(); cards.len()]);
    column_of.iter().enumerate().for_each(|(card, &column)| stacks.entry(column).or_default().push(card));
    links.iter().flat_map(|&[a, b]| [[a, b], [b, a]]).for_each(|[a, b]| neighbours[a].push(b));

    let (mut tops, stacks): (Vec<f32>, Vec<_>) =
        (cards.iter().map(|card| card.rect.top()).collect(), stacks.into_values().collect());
    for (stack, is_forward) in (0..2)
        .flat_map(|_| stacks.iter().rev().map(|stack| (stack, false)).chain(stacks.iter().map(|stack| (stack, true))))
    {
        let wanted = |card: usize| {
            let placed = neighbours[card].iter().filter(|&&other| (column_of[other] < column_of[card]) == is_forward);
            let (sum, count) = placed.fold((0.0, 0.0), |(sum, count), &other| (sum + tops[other], count + 1.0));
            if count > 0.0 { sum / count } else { tops[card] }
        };
        let mut wishes: Vec<(f32, usize)> = stack.iter().map(|&card| (wanted(card), card)).collect();
        wishes.sort_by(|a, b| a.0.total_cmp(&b.0).then(tops[a.1].total_cmp(&tops[b.1])));
        let (mut free, mut pushed) = (f32::NEG_INFINITY, 0.0);
        for &(wish, card) in &wishes {
            tops[card] = wish.max(free);
            (free, pushed) = (tops[card] + cards[card].rect.height() + GAP.y, pushed + tops[card] - wish);
        }
        stack.iter().for_each(|&card| tops[card] -= pushed / stack.len() as f32);
    }

    let (highest, mut left, mut places) =
        (tops.iter().copied().fold(f32::INFINITY, f32::min), corner.x, BTreeMap::new());
    for stack in &stacks {
        places.extend(stack.iter().map(|&card| (cards[card].id, pos2(left, corner.y + tops[card] - highest))));
        left += stack.iter().map(|&card| cards[card].rect.width()).fold(0.0, f32::max) + GAP.x;
    }
    let above = notes.into_iter().scan(corner.x, |left, note| {
        let at = pos2(*left, corner.y - FRAME_MARGIN - FRAME_HEADER - note.rect.height());
        *left += note.rect.width() + GAP.y;
        Some((note, at))
    });
    let mut edits = vec![moves(cards.iter().map(|card| (*card, places[&card.id])).chain(above))];
    for frame in sheet.cards.iter().filter(|frame| sheet.framed_by(frame).any(|card| places.contains_key(&card.id))) {
        let rects = sheet
            .framed_by(frame)
            .filter(|card| card.part != Part::Note)
            .map(|card| places.get(&card.id).map_or(card.rect, |&at| Rect::from_min_size(at, card.rect.size())));
        let rect = frame_around(rects.reduce(Rect::union).unwrap_or(frame.rect));
        edits.extend([moves([(frame, rect.min)]), Edit::Resize(frame.id, whole(rect.size().to_pos2()))]);
    }
    edits
}
