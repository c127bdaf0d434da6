//! The viewport: the viewed output, in 3D or as an image.

mod bars;
mod environment;
mod flat;
mod game_values;
mod gizmo;
mod levels;
mod light_panel;
mod overlay;
mod scene;
mod switcher;
mod tools;

use egui::{Color32, Rect, Sense, Ui};
use egui_phosphor::regular as icon;
use glam::{UVec2, Vec2};
use kiln_graph::eval::Key;
use kiln_graph::value::Type;
use kiln_nodes::lava::effect::LavaEffect;
use kiln_nodes::registry;

use super::live::Shown;
use super::screen::{Picture, Screen};
use super::session::Session;
use super::theme;
use super::widgets::{capitalized, name_widget};
use crate::fields::is_field_view;
use crate::render::{FlatView, Lighting, Model, Shot};
use crate::share::{Aim, Style};
use flat::{FlatState, Subject};
use scene::SceneState;

const MAX_CAGE_FACES: usize = 20_000;

/// All that a picture depends on. It is drawn again only when this changes.
#[derive(PartialEq)]
enum Drawn {
    /// The model and the cage over it.
    Scene([Option<Key>; 2], Shot, Box<Lighting>),
    Flat(Key, FlatView, u32),
}

#[derive(Default)]
pub struct Viewport {
    scene: SceneState,
    flat: FlatState,
    /// A melt is shown as its texture, not as a floor.
    prefers_flat: bool,
    is_flat: bool,
    picture: Option<(Picture, [u32; 2])>,
    drawn: Option<Drawn>,
    /// The newest model whose shader has compiled. It stays on screen while that of the next one does.
    ready: Option<(Key, Model)>,
    game_values: game_values::GameValues,
    environment: environment::Loader,
    shows_light: bool,
    heights: bars::Heights,
    failure: Option<String>,
    opened: u64,
}

fn vector(v: egui::Vec2) -> Vec2 {
    Vec2::new(v.x, v.y)
}

fn field_legend(session: &Session) -> &'static str {
    let document = session.document();
    match document.view.as_ref().and_then(|view| document.output_type(view, registry())) {
        Some(Type::Number) => "A field   ·   black is 0, white is 1, and blue is below 0",
        Some(Type::Vector) => "A field   ·   X, Y and Z from 0 to 1 are red, green and blue",
        _ => "A field of colour",
    }
}

impl Viewport {
    pub fn frame(&mut self) {
        self.scene.frame();
        self.flat.frame();
    }

    pub fn hint(&self) -> String {
        match self.scene.tools.hint() {
            Some(tool) if self.is_flat => format!("{tool}   ·   Alt drag or middle drag: pan   ·   Wheel: zoom"),
            None if self.is_flat => flat::HINT.to_owned(),
            _ => self.scene.hint(),
        }
    }

    pub fn toggle_light_panel(&mut self) {
        self.shows_light = !self.shows_light;
    }

    pub fn is_loading(&self) -> bool {
        self.environment.is_loading()
    }

    /// How a saved picture or clip is to look: as the viewport does, without what follows the pointer.
    pub fn look(&self, session: &Session) -> (Aim, Style) {
        let size = self.picture.as_ref().map_or(UVec2::new(1280, 720), |(_, size)| UVec2::from(*size));
        let style = Style {
            shot: self.scene.switches(),
            attribute: session.live.view.as_ref().and_then(|view| Some(view.legend.as_ref()?.name.clone())),
            melt_as_texture: self.is_flat,
            particle_view: session.particle_view,
            channels: self.flat.channels,
            ..Style::new(size, self.environment.lighting(session))
        };
        (session.pose.map_or(Aim::Fit, Aim::IfItSuits), style)
    }

    /// Call it in each frame, even while the panel is hidden.
    pub fn follow(&mut self, ctx: &egui::Context, session: &Session) {
        if self.opened != session.opened {
            *self = Self { opened: session.opened, shows_light: self.shows_light, ..Self::default() };
        }
        self.environment.follow(ctx, session);
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, screen: &mut Screen) {
        self.follow(ui.ctx(), session);
        let (_, panel) = ui.allocate_space(ui.available_size());
        ui.shrink_clip_rect(panel);
        let rect = self.picture_rect(panel);
        let mut inside = ui.new_child(egui::UiBuilder::new().id_salt("picture").max_rect(rect));
        self.show_picture(&mut inside, session, screen);
        let view = session.live.view.clone();
        self.bars(ui, panel, session, view.as_ref().and_then(|view| view.shown.model()));
    }

    fn show_picture(&mut self, ui: &mut Ui, session: &mut Session, screen: &mut Screen) {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        name_widget(&response, "Picture");
        ui.shrink_clip_rect(rect);
        let pixels = (vector(rect.size()) * ui.pixels_per_point()).round();
        let size: [u32; 2] = pixels.as_uvec2().into();
        if self.picture.as_ref().is_none_or(|(_, made_for)| *made_for != size) {
            (self.picture, self.drawn) = (Some((screen.picture(size), size)), None);
        }
        let is_compiling = self.take_ready_model(ui.ctx(), session, screen);
        let Some((picture, _)) = &self.picture else { return };
        // The picture is painted first and drawn last, once this frame's input has moved the view.
        let tint = if session.live.view_failed { Color32::from_gray(110) } else { Color32::WHITE };
        picture.paint(ui.painter(), rect, tint);

        let view = session.live.view.clone();
        let (key, shown) = (view.as_ref().map(|view| view.key), view.as_ref().map(|view| &view.shown));
        let model = shown.and_then(Shown::model);
        let melt = model.and_then(|model| model.mesh.effect::<LavaEffect>()).map(|lava| &lava.melt);
        let subject = match shown {
            Some(Shown::Image(image, range)) => Some(Subject::Image(image, *range)),
            _ => melt.filter(|_| self.prefers_flat).map(|melt| Subject::Melt(melt, session.time)),
        };
        self.is_flat = subject.is_some();

        let mut readouts = Vec::new();
        let wanted = match subject.as_ref().zip(key) {
            Some((subject, key)) => {
                let is_held = self.scene.tools.interact_flat(ui, session, &response, self.flat.place(rect, subject));
                let flat_view = self.flat.interact(ui, &response, subject, !is_held, &mut readouts);
                Drawn::Flat(key, flat_view, melt.map_or(0, |melt| melt.steps(session.time)))
            }
            None => {
                let lighting = self.environment.lighting(session);
                let shot = self.scene.interact(ui, &response, session, model, &lighting, &mut readouts);
                let lighting = Box::new(self.environment.lighting(session));
                let key = self.ready.as_ref().map(|(key, _)| *key);
                Drawn::Scene([key, self.scene.tools.cage.as_ref().map(|cage| cage.key)], shot, lighting)
            }
        };
        if self.drawn.as_ref() != Some(&wanted) {
            let (renderer, target) = (&mut screen.renderer, &picture.texture);
            let outcome = match (&wanted, &subject) {
                (Drawn::Flat(_, view, _), Some(subject)) => subject.draw(renderer, view, target),
                (Drawn::Scene(_, shot, lighting), _) => {
                    let model = self.ready.as_ref().map(|(_, model)| model);
                    let tools_cage = self.scene.tools.cage.as_ref().and_then(|cage| cage.shown.model());
                    // A creased mesh that is viewed is its own cage.
                    let creased = model.filter(|model| {
                        model.mesh.creases().next().is_some() && model.mesh.faces.len() <= MAX_CAGE_FACES
                    });
                    renderer.draw_lit(model, tools_cage.or(creased), shot, lighting, target)
                }
                (Drawn::Flat(..), None) => Ok(()),
            };
            (self.failure, self.drawn) = (outcome.err().map(|error| error.to_string()), Some(wanted));
        }

        if let Some(melt) = melt {
            let (now, last) = (melt.floor_share(melt.steps(session.time)), melt.floor_share(u32::MAX));
            readouts.push(format!(
                "Floor left {:.0}%   ·   the melt ends at {:.1} s with {:.0}%",
                100.0 * now,
                melt.end_seconds(),
                100.0 * last
            ));
        }
        if model.is_some_and(|model| is_field_view(&model.mesh)) {
            readouts.insert(0, field_legend(session).to_owned());
        }
        if is_compiling {
            readouts.insert(0, "Compiling the shader…".to_owned());
        }
        readouts.splice(..0, self.environment.readout());
        switcher::add_readouts(session, &mut readouts);
        if let Some(Shown::Words(words)) = shown {
            overlay::words(ui, rect, words);
        }
        overlay::readouts(ui, rect, &readouts);
        view.iter().flat_map(|view| &view.legend).for_each(|legend| overlay::legend(ui, rect, legend));
        self.banner(ui, rect, session);
    }

    /// Returns whether the viewed model is still waiting for its shader.
    fn take_ready_model(&mut self, ctx: &egui::Context, session: &Session, screen: &mut Screen) -> bool {
        let Some((key, model)) = session.live.view.as_ref().and_then(|view| Some((view.key, view.shown.model()?)))
        else {
            self.ready = None;
            return false;
        };
        let is_ready = self.ready.as_ref().is_some_and(|(known, _)| *known == key)
            || screen.is_ready(ctx, model, &self.environment.lighting(session).light);
        if is_ready {
            self.ready = Some((key, model.clone()));
        }
        !is_ready
    }

    /// Says why the picture is missing or out of date.
    fn banner(&self, ui: &mut Ui, rect: Rect, session: &Session) {
        let document = session.document();
        let upstream_error = || {
            let upstream = document.upstream(document.view.as_ref()?.node);
            upstream.into_iter().rev().find_map(|id| {
                Some(format!(
                    "{}: {}",
                    document.nodes.get(&id)?.title(registry()),
                    session.live.statuses.get(&id)?.error.as_ref()?
                ))
            })
        };
        if let Some(error) = session.live.view_failed.then(upstream_error).flatten().or(self.failure.clone()) {
            overlay::banner(ui, rect, &capitalized(&error), theme::ERROR);
        } else if session.live.view_failed
            && document.view.as_ref().is_some_and(|view| document.resolve(view, registry()).is_none())
        {
            overlay::banner(
                ui,
                rect,
                "This output passes nothing on: no wire of its type leads into it",
                theme::WARNING,
            );
        } else if document.view.is_none() {
            overlay::banner(ui, rect, &format!("Press {} on a node to see it here", icon::EYE), theme::WEAK);
        }
    }
}
