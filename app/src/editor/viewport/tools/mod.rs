//! What the left button does on the model. Each tool writes rows into a table input that feeds the view.

mod collapse;
mod crease;
mod damage;
mod emit;
mod kind;
mod paint;
mod pour;
mod tree;

use egui::{Button, DragValue, Event, Pos2, Rect, Response, Ui};
use glam::{Vec2, Vec3};
use kiln_graph::document::Socket;
use kiln_graph::node::Table;
use kiln_nodes::destruction::effect::VisibilityEffect;
use kiln_nodes::geometry::bvh::Contact;
use kiln_nodes::lava::effect::LavaEffect;
use kiln_nodes::tree::effect::BendEffect;

use self::kind::{Kind, TOOLS};
use crate::editor::live::{Preview, Shown};
use crate::editor::session::Session;
use crate::editor::widgets::name_widget;
use crate::render::{Model, Shot};

/// The model under the pointer, in this frame.
pub struct Pointing<'a> {
    pub response: &'a Response,
    pub model: &'a Model,
    pub pointer: Option<Pos2>,
    pub ray: Option<(Vec3, Vec3)>,
    pub contact: Option<Contact>,
    /// The left button went down on the model in this frame, or did so earlier and is still down.
    pub pressed: bool,
    pub held: bool,
}

/// The place in a texture that lies under the pointer.
#[derive(Clone, Copy)]
pub struct Texel {
    pub uv: Vec2,
    pub pointer: Pos2,
    /// How wide the whole texture would be on screen there, in points.
    pub image_width: f32,
}

impl<'a> Pointing<'a> {
    pub fn at(pointer: Option<Pos2>, response: &'a Response, model: &'a Model, shot: &Shot) -> Self {
        let rect = response.rect;
        let on_film = pointer.map(|at| super::vector((at - rect.center()) / rect.size()) * Vec2::new(2.0, -2.0));
        let ray = on_film.map(|at| (shot.camera.eye(), shot.camera.ray(at, rect.aspect_ratio())));
        let contact = ray.and_then(|(eye, direction)| model.pick_at(eye, direction, "", shot.time));
        Self { response, model, pointer, ray, contact, pressed: false, held: false }
    }

    fn texel(&self, shot: &Shot) -> Option<Texel> {
        let (geometry, contact) = (&self.model.geometry, self.contact?);
        let (vertices, uvs) =
            (geometry.vertices.triangles[contact.triangle].map(|vertex| vertex as usize), geometry.uvs.get(&0)?);
        let metres =
            paint::metres_across(vertices.map(|vertex| geometry.positions[vertex]), vertices.map(|vertex| uvs[vertex]));
        let image_width = metres * shot.camera.heights_per_metre(contact.point) * self.response.rect.height();
        Some(Texel { uv: geometry.uv_at(&contact, 0)?.fract_gl(), pointer: self.pointer?, image_width })
    }

    pub fn size(&self) -> f32 {
        let [min, max] = self.model.rest_bounds();
        min.distance(max)
    }
}

#[derive(Default)]
pub struct Tools {
    /// The tools that the view has an input for, in the order of [`TOOLS`].
    offered: Vec<(Kind, Socket)>,
    /// Those that are shown but cannot be used, since the model has been moved after their node.
    displaced: Vec<Kind>,
    /// `None` takes the first on offer; `Some(None)` is no tool, so that the left button orbits.
    chosen: Option<Option<Kind>>,
    damage: damage::Tool,
    blast: collapse::BlastTool,
    hit: tree::HitTool,
    edit: tree::EditTool,
    crease: crease::Tool,
    paint: paint::Tool,
    pour: pour::Tool,
    /// The Paint node that is on offer is selected or viewed.
    is_painting: bool,
    /// The cage that the crease tool is working on.
    pub cage: Option<Preview>,
    held: bool,
}

/// To six digits, so that project files stay readable.
pub fn rounded(point: Vec3) -> [f64; 3] {
    point.to_array().map(|x| format!("{x:.5e}").parse().unwrap_or_default())
}

/// The current time, rounded down so that an event made now has happened now.
fn now(session: &Session) -> f64 {
    ((session.time * 1e3).floor() / 1e3).min(session.time)
}

fn setting(ui: &mut Ui, name: &str, field: DragValue) {
    name_widget(&ui.add(field.prefix(format!("{name} ")).max_decimals(2).update_while_editing(false)), name);
}

impl Tools {
    fn active(&self) -> Option<&(Kind, Socket)> {
        let chosen = self.offered.iter().find(|(kind, _)| self.chosen == Some(Some(*kind)));
        // Tools that would hide the surface or take over all of it wait to be asked for.
        let is_ready = |(kind, _): &&(Kind, Socket)| match kind {
            Kind::Paint => self.is_painting,
            Kind::Anchor | Kind::Crease | Kind::Pour => false,
            _ => true,
        };
        chosen.or(self.offered.iter().find(is_ready)).filter(|_| self.chosen != Some(None))
    }

    fn offer(&mut self, session: &Session, applies: impl Fn(Kind) -> bool) {
        self.offered = TOOLS
            .iter()
            .filter(|tool| applies(tool.0))
            .filter_map(|tool| Some((tool.0, tool.0.input(session)?)))
            .collect();
        let displaced = self.offered.extract_if(.., |(kind, input)| kind.is_displaced(session, input));
        self.displaced = displaced.map(|(kind, _)| kind).collect();
        let is_at_hand = |id| {
            session.selection.contains(&id) || session.document().view.as_ref().is_some_and(|view| view.node == id)
        };
        self.is_painting = self.offered.iter().any(|(kind, socket)| *kind == Kind::Paint && is_at_hand(socket.node));
    }

    /// Where the pointer has been since the last frame, while the tool had the left button.
    fn trail(&self, ui: &Ui) -> Vec<Pos2> {
        let moved = |event: &Event| if let Event::PointerMoved(at) = event { Some(*at) } else { None };
        let is_held = |event: &&Event| self.held && !matches!(event, Event::PointerButton { pressed: false, .. });
        ui.input(|input| input.events.iter().take_while(is_held).filter_map(moved).collect())
    }

    /// Whether the left button went down for the tool in this frame. It is the tool's until it is let go.
    fn take_press(&mut self, ui: &Ui, is_on_subject: bool) -> bool {
        let (is_down, went_down, alt) =
            ui.input(|input| (input.pointer.primary_down(), input.pointer.primary_pressed(), input.modifiers.alt));
        let pressed = went_down && !alt && is_on_subject && self.active().is_some_and(|(kind, _)| *kind != Kind::Emit);
        self.held = pressed || self.held && is_down;
        pressed
    }

    /// The same as [`Tools::interact`], for the 2D view of an image that lies in `image` on screen.
    pub fn interact_flat(&mut self, ui: &Ui, session: &mut Session, response: &Response, image: Rect) -> bool {
        self.offer(session, |kind| matches!(kind, Kind::Paint | Kind::Pour));
        let uv = |pointer: Pos2| super::vector((pointer - image.min) / image.size());
        let under = |pointer: Pos2| Texel { uv: uv(pointer), pointer, image_width: image.width() };
        let (texel, trail) = (response.hover_pos().map(under), self.trail(ui));
        let pressed = self.take_press(ui, texel.is_some_and(|texel| image.expand(12.0).contains(texel.pointer)));
        match self.active().cloned() {
            Some((Kind::Paint, socket)) => {
                trail.into_iter().for_each(|pointer| self.paint.on_image(session, &socket, Some(under(pointer)), true));
                self.paint.on_image(session, &socket, texel, self.held);
                self.paint.show(ui);
            }
            Some((_, socket)) => self.pour.interact(ui, session, &socket, texel, pressed),
            None => {}
        }
        self.held
    }

    pub fn adds_events(&self) -> bool {
        matches!(self.active(), Some((Kind::Damage | Kind::Blast | Kind::Hit | Kind::Pour | Kind::Emit, _)))
    }

    pub fn hint(&self) -> Option<&'static str> {
        TOOLS.iter().find(|tool| Some(tool.0) == self.active().map(|(kind, _)| *kind)).map(|tool| tool.3)
    }

    /// Returns whether the tool has the left button, which then does not move the camera.
    pub fn interact(
        &mut self,
        ui: &Ui,
        session: &mut Session,
        pointing: Pointing,
        shot: &mut Shot,
        readouts: &mut Vec<String>,
    ) -> bool {
        let mut pointing = pointing;
        let mesh = &pointing.model.mesh;
        let lava = mesh.effect::<LavaEffect>();
        let has_impacts = session.table_input(Table::Hits).is_some_and(|hits| tree::is_of_impacts(session, &hits));
        let applies = |kind: Kind| match kind {
            Kind::Damage | Kind::Blast | Kind::Anchor => mesh.effect::<VisibilityEffect>().is_some(),
            Kind::Hit => mesh.effect::<BendEffect>().is_some() || has_impacts,
            Kind::Edit => pointing.model.mesh.hierarchy.is_some(),
            Kind::Crease | Kind::Emit => true,
            Kind::Pour => lava.is_some(),
            Kind::Paint => !pointing.model.geometry.uvs.is_empty(),
        };
        self.offer(session, applies);
        // Paint and impacts work on any mesh, so the worker may not have built the tree that picking needs.
        let picks_any_mesh = |(kind, _): &(Kind, Socket)| *kind == Kind::Paint || *kind == Kind::Hit && has_impacts;
        if self.active().is_some_and(picks_any_mesh) && pointing.contact.is_none() {
            let model = pointing.model;
            pointing.contact = pointing
                .ray
                .inspect(|_| model.geometry.make_pickable())
                .and_then(|(eye, direction)| model.pick_at(eye, direction, "", shot.time));
        }
        if let Some(lava) = lava.filter(|_| self.active().is_some_and(|(kind, _)| *kind == Kind::Pour)) {
            // The ray passes through what stands on the floor, whose UVs are not the melt's.
            pointing.contact =
                pointing.ray.and_then(|(eye, direction)| pointing.model.pick_at(eye, direction, &lava.material, 0.0));
        }
        let creases = self.active().filter(|(kind, _)| *kind == Kind::Crease);
        let cage = creases.and_then(|(_, socket)| session.live.thumbnails.get(&socket.node)).cloned();
        if let Some(Shown::Model(cage)) = cage.as_ref().map(|preview| &preview.shown) {
            let contact = pointing.ray.and_then(|(eye, direction)| {
                cage.geometry.make_pickable();
                cage.pick(eye, direction)
            });
            pointing = Pointing { model: cage, contact, ..pointing };
        }
        self.cage.clone_from(&cage);
        let trail = self.trail(ui);
        pointing.pressed = self.take_press(ui, pointing.response.hovered() && pointing.contact.is_some());
        pointing.held = self.held;

        damage::describe(&pointing, session, shot, readouts);
        tree::describe(&pointing, shot, readouts);
        match self.active().cloned() {
            Some((Kind::Damage, socket)) => self.damage.interact(ui, session, &socket, &pointing, shot),
            Some((Kind::Blast, socket)) => self.blast.interact(ui, session, &socket, &pointing, shot),
            Some((Kind::Anchor, socket)) => collapse::anchor(session, &socket, &pointing, shot),
            Some((Kind::Hit, socket)) => self.hit.interact(session, &socket, &pointing, shot),
            Some((Kind::Edit, socket)) => self.edit.interact(ui, session, &socket, &pointing, shot, readouts),
            Some((Kind::Crease, socket)) if cage.is_some() => {
                self.crease.interact(ui, session, &socket, &pointing, shot, readouts)
            }
            Some((Kind::Paint, socket)) => {
                let passed = trail.into_iter().map(|at| Pointing {
                    held: true,
                    ..Pointing::at(Some(at), pointing.response, pointing.model, shot)
                });
                passed.for_each(|passed| self.paint.on_surface(session, &socket, &passed, shot));
                self.paint.on_surface(session, &socket, &pointing, shot);
                self.paint.show(ui);
            }
            Some((Kind::Pour, socket)) => {
                self.pour.interact(ui, session, &socket, pointing.texel(shot), pointing.pressed)
            }
            Some((Kind::Emit, socket)) => emit::interact(session, &socket, &pointing),
            _ => {}
        }
        self.held
    }

    pub fn withdraw(&mut self) {
        self.offered.clear();
        self.displaced.clear();
        self.cage = None;
    }

    pub fn buttons(&mut self, ui: &mut Ui) {
        let active = self.active().map(|(kind, _)| *kind);
        for &(kind, symbol, name, _) in TOOLS.iter().filter(|tool| self.offered.iter().any(|(kind, _)| *kind == tool.0))
        {
            let button = ui.add(
                Button::selectable(active == Some(kind), format!("{symbol} {name}"))
                    .wrap_mode(egui::TextWrapMode::Extend),
            );
            name_widget(&button, &format!("{name} tool"));
            if button.on_hover_text("With the tool off, the left button orbits.").clicked() {
                self.chosen = Some((active != Some(kind)).then_some(kind));
            }
        }
        for (_, symbol, name, _) in TOOLS.iter().filter(|tool| self.displaced.contains(&tool.0)) {
            let button = Button::selectable(false, format!("{symbol} {name}")).wrap_mode(egui::TextWrapMode::Extend);
            let why = "To click the model, view it before the Transform or Scatter that moves it.";
            ui.add_enabled(false, button).on_disabled_hover_text(why);
        }
        match active {
            Some(Kind::Damage) => self.damage.settings(ui),
            Some(Kind::Blast) => self.blast.settings(ui),
            Some(Kind::Hit) => self.hit.settings(ui),
            Some(Kind::Edit) => self.edit.settings(ui),
            Some(Kind::Crease) => self.crease.settings(ui),
            Some(Kind::Paint) => self.paint.settings(ui),
            Some(Kind::Pour) => self.pour.settings(ui),
            _ => {}
        }
    }
}
