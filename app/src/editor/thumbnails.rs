//! The small pictures on nodes. Only those on screen are drawn, a few a frame.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use glam::Vec2;
use kiln_graph::document::NodeId;
use kiln_graph::eval::Key;

use super::live::Shown;
use super::screen::{Picture, Screen};
use super::session::Session;
use crate::render::{Camera, FlatView, Lighting, Shot};

/// In points.
pub const SIZE: egui::Vec2 = egui::vec2(176.0, 88.0);
const MAX_DRAWN_PER_FRAME: usize = 2;
/// How often a moving thumbnail is redrawn during playback.
const PLAYBACK_INTERVAL: Duration = Duration::from_millis(500);

struct Thumbnail {
    picture: Picture,
    key: Key,
    time: f64,
    drawn: Instant,
}

#[derive(Default)]
pub struct Thumbnails {
    drawn: HashMap<NodeId, Thumbnail>,
    /// The nodes that the canvas showed in the last frame.
    on_screen: Vec<NodeId>,
}

impl Thumbnails {
    pub fn get(&mut self, id: NodeId) -> Option<&Picture> {
        self.on_screen.push(id);
        self.drawn.get(&id).map(|thumbnail| &thumbnail.picture)
    }

    /// Call it after the canvas.
    pub fn refresh(&mut self, ctx: &egui::Context, screen: &mut Screen, session: &Session) {
        let previews = &session.live.thumbnails;
        self.drawn.retain(|id, _| previews.contains_key(id) || session.live.progress().is_some());
        let stale = std::mem::take(&mut self.on_screen).into_iter().filter_map(|id| {
            let preview = previews.get(&id)?;
            let moves = matches!(&preview.shown, Shown::Model(model) if model.follows_time());
            let is_stale = self.drawn.get(&id).is_none_or(|old| {
                let is_due = !session.playing || old.drawn.elapsed() > PLAYBACK_INTERVAL;
                old.key != preview.key || moves && old.time != session.time && is_due
            });
            is_stale.then_some((self.drawn.get(&id).map(|old| old.drawn), id, preview))
        });
        let mut stale: Vec<_> = stale.collect();
        stale.sort_by_key(|&(drawn, id, _)| (drawn, id));
        let lighting = Lighting::plain();
        stale.retain(|(.., preview)| {
            preview.shown.model().is_none_or(|model| screen.is_ready(ctx, model, &lighting.light))
        });

        let size = Vec2::new(SIZE.x, SIZE.y) * ctx.pixels_per_point();
        for (_, id, preview) in stale.into_iter().take(MAX_DRAWN_PER_FRAME) {
            let reused =
                self.drawn.remove(&id).map(|old| old.picture).filter(|old| old.texture.width() == size.x as u32);
            let mut picture = reused.unwrap_or_else(|| screen.picture(size.as_uvec2().into()));
            match &preview.shown {
                Shown::Model(model) => {
                    let camera = Camera::facing(model.bounds_with_particles(), size.x / size.y);
                    let shot = Shot { grid: false, ..Shot::new(camera, session.time) };
                    // What this GPU cannot draw stays blank here; the viewport says why.
                    if screen.renderer.draw_lit(Some(model), None, &shot, &lighting, &picture.texture).is_err() {
                        picture = screen.picture(size.as_uvec2().into());
                    }
                }
                Shown::Image(image, range) => {
                    let view = FlatView::fitted(Vec2::new(image.width as f32, image.height as f32), size, *range);
                    screen.renderer.draw_image(image, &view, &picture.texture);
                }
                Shown::Words(_) => {}
            }
            self.drawn.insert(id, Thumbnail { picture, key: preview.key, time: session.time, drawn: Instant::now() });
            ctx.request_repaint();
        }
    }
}
