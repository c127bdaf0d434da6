//! The node canvas. It draws the document and emits edits.

mod afar;
mod arrange;
mod boxes;
mod callout;
mod catalogue;
mod commands;
mod knife;
mod layout;
mod lettering;
mod menu;
mod moving;
mod node;
mod picker;
mod results;
mod routes;
mod sharp;
mod sheet;
mod sockets;
mod typing;
mod widgets;
mod wires;

use std::collections::HashMap;
use std::rc::Rc;

use egui::emath::TSTransform;
use egui::{Align2, Area, FontId, Id, Key, Order, PointerButton, Pos2, Rect, Sense, Ui, Vec2, vec2};
use kiln_graph::document::NodeId;
use kiln_nodes::registry;

use super::library::{Entry, Library};
use super::session::{Session, Spot, Tone};
use super::theme;
use super::thumbnails::Thumbnails;
use super::widgets::{Scroll, capitalized};
use knife::Knife;
use moving::Moving;
use picker::Picker;
use sheet::{Sheet, whole};
use typing::Typing;
use wires::{Target, WireDrag};

const HINT: &str = "Tab or right click: add a node   ·   Drag a socket: wire   ·   Double click: view   ·   Ctrl right drag: cut   ·   Middle drag: pan   ·   F3: commands   ·   F1: shortcuts";
const ZOOM: std::ops::RangeInclusive<f32> = 0.03..=2.5;
/// Around what is framed, on screen.
const MARGIN: f32 = 10.0;
const BREADCRUMBS_HEIGHT: f32 = 30.0;

pub struct Canvas {
    pub thumbnails: Thumbnails,
    pub library: Library,
    sharp_text: sharp::SharpText,
    sheet: Rc<Sheet>,
    /// On screen.
    rect: Rect,
    centre: Pos2,
    zoom: f32,
    /// The centre and zoom that showed every card. Until the user leaves them, they follow the panel's size.
    fitted: Option<(Pos2, f32)>,
    /// The selection is to be brought into view, once its group is open.
    is_revealing: bool,
    /// The centre and zoom that each group was left at.
    views: HashMap<Option<NodeId>, (Pos2, f32)>,
    /// The project and the group that the view is of.
    showing: (u64, Option<NodeId>),
    is_panning: bool,
    /// Where the left button went down on the canvas, until the frame after it is let go.
    pressed_at: Option<Pos2>,
    drag: Option<WireDrag>,
    moving: Option<Moving>,
    knife: Option<Knife>,
    picker: Option<Picker>,
    typing: Option<Typing>,
}

impl Canvas {
    /// Whether a search or a field is open.
    pub fn wants_text(&self) -> bool {
        self.picker.is_some() || self.typing.is_some()
    }

    pub fn new(library: Library) -> Self {
        Self {
            thumbnails: Thumbnails::default(),
            library,
            sharp_text: sharp::SharpText::default(),
            sheet: Rc::default(),
            rect: Rect::ZERO,
            centre: Pos2::ZERO,
            zoom: 1.0,
            fitted: None,
            is_revealing: false,
            views: HashMap::new(),
            showing: (0, None),
            is_panning: false,
            pressed_at: None,
            drag: None,
            moving: None,
            knife: None,
            picker: None,
            typing: None,
        }
    }

    fn to_screen(&self) -> TSTransform {
        TSTransform::new(self.rect.center().to_vec2() - self.centre.to_vec2() * self.zoom, self.zoom)
    }

    fn sheet(&mut self, session: &Session) -> Rc<Sheet> {
        if !self.sheet.is_of(session) {
            self.sheet = Rc::new(Sheet::of(session));
        }
        self.sheet.clone()
    }

    /// The place on the canvas under the pointer.
    fn pointer(&self, ctx: &egui::Context) -> Option<Pos2> {
        ctx.pointer_hover_pos().filter(|at| self.rect.contains(*at)).map(|at| self.to_screen().inverse() * at)
    }

    pub fn centre(&self) -> [i32; 2] {
        whole(self.centre - vec2(sheet::WIDTH / 2.0, 70.0))
    }

    /// Adds one of the library's groups under all that is there.
    pub fn add_from_library(&mut self, session: &mut Session, entry: &Entry) {
        let sheet = self.sheet(session);
        let taken = arrange::bounds(&Vec::from_iter(&sheet.cards));
        let corner = sheet::whole(taken.left_bottom() + egui::vec2(0.0, arrange::GAP.y));
        picker::add_group(session, &self.library, entry, corner, None);
        self.frame(session, true);
    }

    pub fn hint(&self) -> &'static str {
        if self.is_grabbing() { "Click or Enter: put it down   ·   Escape or right click: cancel" } else { HINT }
    }

    /// Whether nodes follow the pointer with no button held.
    pub fn is_grabbing(&self) -> bool {
        self.moving.as_ref().is_some_and(|moving| moving.grabbed_at.is_some())
    }

    pub fn spot_under_pointer(&self, ctx: &egui::Context) -> Option<Spot> {
        let at = self.pointer(ctx)?;
        Some(
            self.sheet
                .card_at(at)
                .filter(|card| !card.rows.is_empty())
                .map_or(Spot::Empty(whole(at)), |card| Spot::Node(card.id)),
        )
    }

    /// Brings the selection, or else all nodes, into view.
    pub fn frame(&mut self, session: &Session, selection: bool) {
        let sheet = self.sheet(session);
        let wanted = sheet
            .cards
            .iter()
            .filter(|card| !selection || session.selection.is_empty() || session.selection.contains(&card.id));
        let wanted: Vec<_> = wanted.collect();
        // Wires pass over and under the outermost cards.
        let bounds = arrange::bounds(&wanted).expand(8.0);
        let covered = if session.group.is_some() { BREADCRUMBS_HEIGHT } else { 0.0 };
        let room = self.rect.size() - Vec2::splat(2.0 * MARGIN) - vec2(0.0, covered);
        self.zoom = (room / bounds.size()).min_elem().clamp(*ZOOM.start(), 1.0);
        self.centre = bounds.center() - vec2(0.0, covered / 2.0 / self.zoom);
        self.fitted = (wanted.len() == sheet.cards.len()).then_some((self.centre, self.zoom));
    }

    pub fn reveal_selection(&mut self) {
        self.is_revealing = true;
    }

    fn open_search(&mut self, ctx: &egui::Context, session: &Session) {
        let at = self.pointer(ctx).unwrap_or(self.centre);
        self.picker = Some(Picker::of_nodes(self.to_screen() * at, at, session, &self.library, None));
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let old_size = std::mem::replace(&mut self.rect, ui.available_rect_before_wrap()).size();
        self.follow_group(session);
        if std::mem::take(&mut self.is_revealing) {
            self.frame(session, true);
        } else if old_size != self.rect.size() && self.fitted == Some((self.centre, self.zoom)) {
            self.frame(session, false);
        }
        let (sheet, ctx) = (self.sheet(session), &ui.ctx().clone());
        super::widgets::name_widget(&ui.interact(self.rect, ui.id().with("canvas"), Sense::hover()), "Canvas");
        self.navigate(ui);
        ui.painter().rect_filled(self.rect, 0.0, theme::CANVAS);
        if sheet.cards.is_empty() {
            let text = "Press Tab to add a node, or drop a file here";
            ui.painter().text(self.rect.center(), Align2::CENTER_CENTER, text, FontId::proportional(15.0), theme::WEAK);
        }
        self.knife = self.knife.take().and_then(|knife| knife.follow(ui, session, &sheet, self.to_screen(), self.rect));
        self.graph(ui, &sheet, session);
        self.finish_move(ctx, session);
        self.finish_wire(ui, &sheet, session);
        self.picker = self.picker.take().and_then(|picker| picker.show(ctx, session, &self.library));
        self.typing = self.typing.take().and_then(|typing| typing.show(ctx, session, &sheet, self.to_screen()));
        self.breadcrumbs(ctx, session);
        self.pressed_at.take_if(|_| !ui.input(|input| input.pointer.primary_down()));
        if !sheet.is_of(session) {
            ctx.request_repaint();
        }
    }

    /// Each group keeps its own view, and a new project starts afresh.
    fn follow_group(&mut self, session: &Session) {
        let (opened, group) = std::mem::replace(&mut self.showing, (session.opened, session.group));
        if (opened, group) == self.showing {
            return;
        }
        (self.drag, self.picker, self.moving, self.typing, self.knife) = Default::default();
        self.views.insert(group, (self.centre, self.zoom));
        self.views.retain(|_, _| opened == session.opened);
        match self.views.get(&session.group) {
            Some(&view) => (self.centre, self.zoom) = view,
            None => self.frame(session, false),
        }
    }

    /// Done here rather than by the graph widget, so that it also works while the pointer is over a node.
    fn navigate(&mut self, ui: &Ui) {
        let pointer = ui.input(|input| input.pointer.clone());
        let is_uncovered = |at: &Pos2| ui.ctx().layer_id_at(*at).is_none_or(|layer| layer.order <= Order::Middle);
        let inside = pointer.hover_pos().filter(|at| self.rect.contains(*at)).filter(is_uncovered);
        let (was_panning, middle) = (self.is_panning, PointerButton::Middle);
        self.is_panning =
            pointer.button_down(middle) && (was_panning || pointer.button_pressed(middle) && inside.is_some());
        if was_panning {
            self.centre -= pointer.delta() / self.zoom;
        }
        if let Some(at) = inside {
            let (scroll, anchor) = (Scroll::take(ui), self.to_screen().inverse() * at);
            self.zoom = (self.zoom * scroll.zoom).clamp(*ZOOM.start(), *ZOOM.end());
            if scroll.zoom != 1.0 || scroll.slide != Vec2::ZERO {
                self.centre = anchor - (at - self.rect.center() + scroll.slide) / self.zoom;
            }
            self.pressed_at = pointer.primary_pressed().then_some(anchor).or(self.pressed_at);
            self.knife = self.knife.take().or_else(|| Knife::start(ui, anchor));
        }
        // A wire that is held at the edge pulls the canvas along.
        if let Some(at) = pointer.latest_pos().filter(|_| self.drag.is_some()) {
            let beyond = (at - self.rect.shrink(12.0).clamp(at)).clamp(Vec2::splat(-40.0), Vec2::splat(40.0));
            self.centre += beyond * 15.0 * ui.input(|input| input.stable_dt.min(0.1)) / self.zoom;
            (beyond != Vec2::ZERO).then(|| ui.ctx().request_repaint());
        }
    }

    fn finish_move(&mut self, ctx: &egui::Context, session: &mut Session) {
        let Some(mut moving) = self.moving.take() else { return };
        let mut is_done = !ctx.input(|input| input.pointer.primary_down());
        if let Some(from) = moving.grabbed_at {
            // It covers the window, so that the click that ends the move does nothing else.
            let cover = Area::new(Id::new("grab")).order(Order::Foreground).fixed_pos(Pos2::ZERO).constrain(false);
            let cover = cover.show(ctx, |ui| ui.allocate_response(ctx.content_rect().size(), Sense::click())).inner;
            let by = ctx.pointer_latest_pos().map_or(Vec2::ZERO, |at| (self.to_screen().inverse() * at - from).round());
            moving.shift(session, by);
            moving.grabbed_at = Some(from + by);
            cover.secondary_clicked().then(|| session.cancel_drag());
            is_done = cover.clicked() || ctx.input(|input| input.key_pressed(Key::Enter));
        }
        match moving.only() {
            _ if session.drag_is_cancelled => {}
            _ if !is_done => self.moving = Some(moving),
            Some(id) if !ctx.input(|input| input.modifiers.alt) => {
                moving::settle_on_wire(session, "Insert on Wire", id)
            }
            _ => {}
        }
    }

    fn finish_wire(&mut self, ui: &Ui, sheet: &Sheet, session: &mut Session) {
        let (Some(drag), Some(on_screen)) = (self.drag.take(), ui.input(|input| input.pointer.latest_pos())) else {
            return;
        };
        let at = self.to_screen().inverse() * on_screen;
        if ui.input(|input| input.key_pressed(Key::Escape) || input.pointer.secondary_pressed()) {
            return;
        }
        if ui.input(|input| input.pointer.primary_down()) {
            let layer = egui::LayerId::new(Order::Middle, ui.id().with("dragged wire"));
            ui.ctx().set_transform_layer(layer, self.to_screen());
            let painter = egui::Painter::new(ui.ctx().clone(), layer, self.to_screen().inverse() * self.rect);
            if let Some(refusal) = drag.paint(&painter, sheet, at, self.zoom) {
                let tip = egui::Tooltip::always_open(
                    ui.ctx().clone(),
                    ui.layer_id(),
                    ui.id().with("refusal"),
                    egui::PopupAnchor::Pointer,
                );
                tip.gap(14.0).show(|ui| ui.colored_label(theme::ERROR, capitalized(&refusal)));
            }
            self.drag = Some(drag);
            return;
        }
        ui.ctx().request_repaint();
        match drag.target(sheet, at) {
            Target::Socket(socket, _) => drag.drop_on(session, Some(socket)),
            // On a node's body, it joins the one socket that fits, or asks which, hidden ones included.
            Target::Node(id) => {
                let Some((card, loose)) = sheet.card(id).zip(sockets::Loose::of(sheet, &drag.anchor)) else { return };
                match &card.fitting(loose)[..] {
                    [] => session.tell(Tone::Warning, format!("{} has no socket for that wire", card.title())),
                    [only] => drag.drop_on(session, Some(only.socket())),
                    several => self.picker = Some(Picker::of_sockets(on_screen, card, several, drag)),
                }
            }
            _ if drag.lifted.is_some() => drag.drop_on(session, None),
            Target::Nothing if self.rect.contains(on_screen) => {
                self.picker = Some(Picker::of_nodes(on_screen, at, session, &self.library, Some(drag)));
            }
            Target::Home | Target::Nothing => {}
        }
    }

    /// The way from the project down to the open group.
    fn breadcrumbs(&self, ctx: &egui::Context, session: &mut Session) {
        let (Some(group), document) = (session.group, session.document().clone()) else { return };
        let mut trail: Vec<_> = document
            .nesting(group)
            .filter_map(|id| Some((Some(id), document.nodes.get(&id)?.title(registry()))))
            .collect();
        let project = session.name.clone();
        trail.push((None, &project));
        Area::new(Id::new("breadcrumbs")).order(Order::Foreground).fixed_pos(self.rect.min + Vec2::splat(8.0)).show(
            ctx,
            |ui| {
                egui::Frame::new().fill(theme::PANEL).corner_radius(5).inner_margin(2).show(ui, |ui| {
                    ui.horizontal(|ui| {
                        for (id, title) in trail.into_iter().rev() {
                            id.inspect(|_| drop(ui.weak(egui_phosphor::regular::CARET_RIGHT)));
                            let crumb = ui
                                .add(egui::Button::selectable(id == Some(group), title))
                                .on_hover_text("Tab leaves a group.");
                            super::widgets::name_widget(&crumb, &format!("Go to {title}"));
                            crumb.clicked().then(|| session.enter(id));
                        }
                        let link = document.nesting(group).find_map(|id| document.nodes.get(&id)?.link());
                        if let Some(uses @ 2..) = link.map(|link| document.uses_of(link).count()) {
                            let symbol = egui_phosphor::regular::LINK;
                            ui.colored_label(theme::ACCENT, format!("{symbol} An edit here reaches {uses} uses  "));
                        }
                    });
                });
            },
        );
    }
}
