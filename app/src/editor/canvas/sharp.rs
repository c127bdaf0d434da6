//! Sharp text at any zoom. egui draws glyphs at their nominal size and scales the picture, so after the canvas is
//! painted, each text on it is laid out again for the pixels that it will really cover.

use std::collections::HashMap;
use std::sync::Arc;

use egui::epaint::TextShape;
use egui::layers::ShapeIdx;
use egui::{Context, Galley, LayerId, Shape};

struct Redrawn {
    /// Held so that its address, which is the key, is not used again.
    original: Arc<Galley>,
    sharp: Arc<Galley>,
}

/// egui hands out the same galley for as long as a text and the font atlas stay, so the last frame's work is kept.
#[derive(Default)]
pub struct SharpText {
    zoom: f32,
    redrawn: HashMap<usize, Redrawn>,
}

impl SharpText {
    pub fn apply(&mut self, ctx: &Context, layers: &[LayerId], zoom: f32) {
        let mut known = std::mem::take(&mut self.redrawn);
        if std::mem::replace(&mut self.zoom, zoom) != zoom {
            known.clear();
        }
        if zoom == 1.0 {
            return;
        }
        for &layer in layers {
            for (index, mut text) in texts_in(ctx, layer) {
                let key = Arc::as_ptr(&text.galley).addr();
                let redrawn = self.redrawn.entry(key).or_insert_with(|| {
                    let fresh = || Redrawn { sharp: redraw(ctx, &text.galley, zoom), original: text.galley.clone() };
                    known.remove(&key).unwrap_or_else(fresh)
                });
                // A dimmed widget has had the colours in its galley changed.
                text.opacity_factor *= opacity(&redrawn.original) / opacity(&redrawn.sharp);
                text.galley = redrawn.sharp.clone();
                ctx.graphics_mut(|all| all.entry(layer).mutate_shape(index, |old| old.shape = text.into()));
            }
        }
    }
}

fn texts_in(ctx: &Context, layer: LayerId) -> Vec<(ShapeIdx, TextShape)> {
    ctx.graphics(|all| {
        let entries = all.get(layer).into_iter().flat_map(|list| list.all_entries()).enumerate();
        let texts = entries.filter_map(|(index, entry)| match &entry.shape {
            Shape::Text(text) if !has_selection(&text.galley) => Some((ShapeIdx(index), text.clone())),
            _ => None,
        });
        texts.collect()
    })
}

/// A text field draws its selection into its galley, where a new layout would lose it.
fn has_selection(galley: &Galley) -> bool {
    galley.rows.iter().map(|row| row.visuals.mesh.vertices.len()).sum::<usize>() != galley.num_vertices
}

fn redraw(ctx: &Context, galley: &Galley, zoom: f32) -> Arc<Galley> {
    let density = galley.pixels_per_point * zoom;
    let sharp = ctx.fonts_mut(|view| egui::epaint::text::layout(view.fonts, density, galley.job.clone()));
    let mut sharp = Arc::new(sharp);
    Arc::make_mut(&mut sharp).pixels_per_point = galley.pixels_per_point;
    sharp
}

fn opacity(galley: &Galley) -> f32 {
    let first = galley.rows.iter().find_map(|row| row.visuals.mesh.vertices.first());
    first.map_or(1.0, |vertex| f32::from(vertex.color.a().max(1)))
}
