//! The node canvas. It draws the document and emits edits; `egui_graph` selects, drags and snaps the nodes.

mod layout;
mod node;
mod search;
mod wires;

use egui::emath::TSTransform;
use egui::{Align2, FontId, Frame, PointerButton, Pos2, Rect, Ui, Vec2, vec2};
use kiln_graph::document::{Document, Edit, Node, NodeId, Socket};
use kiln_nodes::registry;

use super::commands::Command;
use super::menus::command_button;
use super::session::{Session, Tone};
use super::theme;
use super::thumbnails::Thumbnails;
use super::widgets::{Scroll, capitalized};
use layout::{End, Layout};
use node::NodeView;
use search::{Item, Outcome, Search};
use wires::{Target, WireDrag};

pub const HINT: &str = "Tab or right click: add a node   ·   Drag a socket: wire   ·   Double click: view   ·   Middle drag: pan   ·   Wheel: zoom   ·   F: frame";
/// Text is drawn at one size and scaled, so it would blur if zoomed in further.
const ZOOM: std::ops::RangeInclusive<f32> = 0.05..=1.0;

/// A place on the canvas.
#[derive(Clone, Copy)]
pub enum Spot {
    Node(NodeId),
    Empty([i32; 2]),
}

#[derive(Clone)]
enum Choice {
    /// A node type, and the socket of it that the dropped wire joins.
    Add(&'static str, Option<&'static str>),
    Join(Socket),
}

struct Picker {
    search: Search<Choice>,
    at: Pos2,
    wire: Option<WireDrag>,
}

pub struct Canvas {
    pub thumbnails: Thumbnails,
    /// On screen.
    rect: Rect,
    centre: Pos2,
    zoom: f32,
    is_panning: bool,
    view: egui_graph::View,
    drag: Option<WireDrag>,
    picker: Option<Picker>,
    /// The project that the view was framed for.
    opened: u64,
}

impl Default for Canvas {
    fn default() -> Self {
        let (thumbnails, view) = Default::default();
        Self {
            thumbnails,
            rect: Rect::ZERO,
            centre: Pos2::ZERO,
            zoom: 1.0,
            is_panning: false,
            view,
            drag: None,
            picker: None,
            opened: 0,
        }
    }
}

fn whole(at: Pos2) -> [i32; 2] {
    [at.x.round() as i32, at.y.round() as i32]
}

fn graph_id(id: NodeId) -> egui_graph::NodeId {
    egui_graph::NodeId(id.0.into())
}

impl Canvas {
    fn to_screen(&self) -> TSTransform {
        TSTransform::new(self.rect.center().to_vec2() - self.centre.to_vec2() * self.zoom, self.zoom)
    }

    pub fn centre(&self) -> [i32; 2] {
        whole(self.centre - vec2(layout::WIDTH / 2.0, 70.0))
    }

    pub fn spot_under_pointer(&self, ctx: &egui::Context, session: &Session) -> Option<Spot> {
        let at = self.to_screen().inverse() * ctx.pointer_hover_pos().filter(|at| self.rect.contains(*at))?;
        let node = session.document().nodes.iter().rev().find(|(_, node)| Layout::new(node).rect().contains(at));
        Some(node.map_or(Spot::Empty(whole(at)), |(&id, _)| Spot::Node(id)))
    }

    /// Brings the selection, or else all nodes, into view.
    pub fn frame(&mut self, session: &Session, selection: bool) {
        let is_wanted = |id: &NodeId| !selection || session.selection.is_empty() || session.selection.contains(id);
        let rects =
            session.document().nodes.iter().filter(|(id, _)| is_wanted(id)).map(|(_, node)| Layout::new(node).rect());
        let bounds = rects.reduce(Rect::union).unwrap_or(Rect::ZERO).expand(20.0);
        (self.centre, self.zoom) =
            (bounds.center(), (self.rect.size() / bounds.size()).min_elem().clamp(*ZOOM.start(), *ZOOM.end()));
    }

    pub fn open_search(&mut self, ctx: &egui::Context) {
        let at = ctx.pointer_hover_pos().filter(|at| self.rect.contains(*at)).unwrap_or(self.rect.center());
        self.offer_nodes(at, &Document::default(), None);
    }

    /// Lists the node types; for a dropped wire, only those that it fits.
    fn offer_nodes(&mut self, at: Pos2, document: &Document, wire: Option<WireDrag>) {
        let items = registry().iter().filter_map(|node_type| {
            let socket = match &wire {
                Some(wire) => Some(wire.anchor.fitting(document, node_type).first()?.0),
                None => None,
            };
            let (group, color) = (node_type.category.name(), theme::category_color(node_type.category));
            Some(Item {
                label: node_type.label.into(),
                group,
                color,
                help: node_type.help,
                choice: Choice::Add(node_type.id, socket),
            })
        });
        self.picker = Some(Picker {
            search: Search::new(at, "Add a node…", items.collect()),
            at: self.to_screen().inverse() * at,
            wire,
        });
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, browse: &mut Option<Socket>) -> Option<Command> {
        self.rect = ui.available_rect_before_wrap();
        if std::mem::replace(&mut self.opened, session.opened) != session.opened {
            (self.drag, self.picker) = (None, None);
            self.frame(session, false);
        }
        self.navigate(ui);
        ui.painter().rect_filled(self.rect, 0.0, theme::CANVAS);
        if session.document().nodes.is_empty() {
            let text = "Press Tab to add a node, or drop a file here";
            ui.painter().text(self.rect.center(), Align2::CENTER_CENTER, text, FontId::proportional(15.0), theme::WEAK);
        }
        let command = self.graph(ui, session, browse);
        self.finish_wire(ui, session);
        self.show_picker(ui.ctx(), session);
        command
    }

    /// Done here rather than by the graph widget, so that it also works while the pointer is over a node.
    fn navigate(&mut self, ui: &Ui) {
        let pointer = ui.input(|input| input.pointer.clone());
        let is_uncovered = |at: &Pos2| ui.ctx().layer_id_at(*at).is_none_or(|layer| layer.order <= egui::Order::Middle);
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
        }
        // A wire that is held at the edge pulls the canvas along.
        if let Some(at) = pointer.latest_pos().filter(|_| self.drag.is_some()) {
            let beyond = (at - self.rect.shrink(12.0).clamp(at)).clamp(Vec2::splat(-40.0), Vec2::splat(40.0));
            self.centre += beyond * 15.0 * ui.input(|input| input.stable_dt.min(0.1)) / self.zoom;
            (beyond != Vec2::ZERO).then(|| ui.ctx().request_repaint());
        }
    }

    fn graph(&mut self, ui: &mut Ui, session: &mut Session, browse: &mut Option<Socket>) -> Option<Command> {
        let document = session.document().clone();
        let scene_rect = Rect::from_center_size(self.centre, self.rect.size() / self.zoom);
        // Only the nodes near the view become widgets. The selection does too, since a drag moves all of it.
        let near = scene_rect.expand(60.0);
        let shown: Vec<(NodeId, Layout)> = (document.nodes.iter().map(|(&id, node)| (id, Layout::new(node))))
            .filter(|(id, layout)| {
                session.selection.contains(id)
                    || near.x_range().intersects((layout.origin().x..=layout.origin().x + layout::WIDTH).into())
                        && near.intersects(layout.rect())
            })
            .collect();
        self.view = egui_graph::View {
            scene_rect,
            layout: shown.iter().map(|(id, layout)| (graph_id(*id), layout.origin())).collect(),
        };
        let graph = egui_graph::Graph::new("canvas")
            .immutable(session.drag_is_cancelled)
            .background(false)
            .auto_pan(Some(egui_graph::AutoPan { margin: 6.0, max_speed: 500.0 }))
            .dot_grid_step(24.0 * (0.8 / self.zoom).log2().floor().max(0.0).exp2())
            .zoom_range(self.zoom..=self.zoom)
            .resize_behavior(egui_graph::ResizeBehavior::MaintainView)
            .selected_nodes(session.selection.iter().copied().map(graph_id).collect());

        // Shift adds to the selection, as in Blender; the widget looks for Ctrl.
        let modifiers = ui.input(|input| input.modifiers);
        if modifiers.shift && !ui.ctx().text_edit_focused() {
            ui.input_mut(|input| (input.modifiers.ctrl, input.modifiers.shift) = (true, false));
        }
        let wiring = self.drag.as_ref().and_then(|drag| drag.anchor.place(&document)?.1);
        let mut nodes =
            NodeView { session, thumbnails: &mut self.thumbnails, browse, zoom: self.zoom, wiring, grabbed: None };
        let (mut command, mut menu_node) = (None, None);
        let response = graph.show(&mut self.view, ui, |ui, show| {
            wires::paint_all(ui.painter(), nodes.session, self.drag.as_ref(), self.zoom);
            show.nodes(ui, |context, ui| {
                for &(id, layout) in &shown {
                    let widget =
                        egui_graph::node::Node::from_id(graph_id(id)).max_width(layout::WIDTH).animation_time(0.0);
                    // Widget ids would otherwise depend on which other nodes are in view.
                    let ui = &mut ui.new_child(egui::UiBuilder::new().id(egui::Id::new(("node", id))));
                    let response = widget.show(context, ui, |widget| {
                        let state = widget.interaction();
                        widget.framed_with(Frame::NONE, |ui, _| {
                            // During a drag the widget is a frame ahead of the document.
                            let position = whole(ui.max_rect().min);
                            let moved =
                                (position != layout.node.position).then(|| Node { position, ..layout.node.clone() });
                            nodes.show(
                                ui,
                                id,
                                moved.as_ref().map_or(layout, Layout::new),
                                state.selected || state.in_selection_rect,
                            );
                        })
                    });
                    super::widgets::name_widget(&response, &format!("{} node", layout.node.title(registry())));
                    if response.double_clicked() || response.clicked() && modifiers.command && modifiers.shift {
                        nodes.session.view(id);
                    }
                    menu_node = menu_node.or(response.secondary_clicked().then_some(id));
                    response.context_menu(|ui| command = node_menu(ui));
                }
            });
        });
        ui.input_mut(|input| input.modifiers = modifiers);
        self.drag = nodes.grabbed.map(|end| WireDrag::start(&document, end)).or(self.drag.take());

        if let Some(selected) = response.selection_changed {
            session.selection = selected.into_iter().map(|id| NodeId(id.0 as u32)).collect();
        }
        if let Some(id) = menu_node.filter(|id| !session.selection.contains(id)) {
            session.selection = [id].into();
        }
        let moves = shown.iter().filter_map(|(id, layout)| {
            Some((*id, whole(*self.view.layout.get(&graph_id(*id))?))).filter(|(_, to)| *to != layout.node.position)
        });
        let moves: Vec<_> = moves.collect();
        if !moves.is_empty() && ui.input(|input| input.pointer.is_decidedly_dragging()) {
            session.drag(Edit::Move(moves));
            ui.ctx().request_repaint();
        }
        if ui.input(|input| input.pointer.primary_down()) && self.view.scene_rect.center().distance(self.centre) > 0.5 {
            self.centre = self.view.scene_rect.center();
        }
        if response.response.secondary_clicked() {
            self.open_search(ui.ctx());
        }
        command
    }

    fn finish_wire(&mut self, ui: &Ui, session: &mut Session) {
        let (Some(drag), Some(on_screen)) = (self.drag.take(), ui.input(|input| input.pointer.latest_pos())) else {
            return;
        };
        let (document, at) = (session.document().clone(), self.to_screen().inverse() * on_screen);
        if ui.input(|input| input.key_pressed(egui::Key::Escape) || input.pointer.secondary_pressed()) {
            return;
        }
        if ui.input(|input| input.pointer.primary_down()) {
            let layer = egui::LayerId::new(egui::Order::Middle, ui.id().with("dragged wire"));
            ui.ctx().set_transform_layer(layer, self.to_screen());
            let painter = egui::Painter::new(ui.ctx().clone(), layer, self.to_screen().inverse() * self.rect);
            if let Some(refusal) = drag.paint(&painter, &document, at, self.zoom) {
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
        let on_own_node =
            Layout::of(&document, drag.anchor.socket.node).is_some_and(|own| own.rect().expand(14.0).contains(at));
        match drag.target(&document, at) {
            Target::Socket(socket) => drag.drop_on(session, Some(socket)),
            Target::Node(id) => self.offer_sockets(on_screen, session, id, drag),
            Target::Nothing if drag.was_lifted() => drag.drop_on(session, None),
            Target::Nothing if on_own_node || !self.rect.contains(on_screen) => {}
            Target::Nothing => self.offer_nodes(on_screen, &document, Some(drag)),
        }
    }

    /// A wire that is dropped on a node's body joins the one socket that fits, or asks which, hidden ones included.
    fn offer_sockets(&mut self, at: Pos2, session: &mut Session, id: NodeId, wire: WireDrag) {
        let document = session.document().clone();
        let Some(node_type) = document.node_type(id, registry()) else { return };
        match wire.anchor.fitting(&document, node_type)[..] {
            [] => session.tell(Tone::Warning, format!("{} has no socket for that wire", node_type.label)),
            [(only, _)] => wire.drop_on(session, Some(Socket::new(id, only))),
            ref several => {
                let color = wire.anchor.place(&document).and_then(|(_, ty)| ty).map_or(theme::WEAK, theme::type_color);
                let items = several.iter().map(|&(name, label)| {
                    let help = node_type.find_input(name).filter(|_| wire.anchor.is_output).map(|input| input.help);
                    let help = help.or(node_type.find_output(name).map(|output| output.help)).unwrap_or_default();
                    Item {
                        label: label.into(),
                        group: node_type.label,
                        color,
                        help,
                        choice: Choice::Join(Socket::new(id, name)),
                    }
                });
                self.picker =
                    Some(Picker { search: Search::new(at, "Connect to…", items.collect()), at, wire: Some(wire) });
            }
        }
    }

    fn show_picker(&mut self, ctx: &egui::Context, session: &mut Session) {
        let Some(mut picker) = self.picker.take() else { return };
        match picker.search.show(ctx) {
            Outcome::Open => return self.picker = Some(picker),
            Outcome::Dismissed => {}
            Outcome::Chosen(Choice::Join(socket)) => {
                picker.wire.iter().for_each(|wire| wire.drop_on(session, Some(socket.clone())))
            }
            Outcome::Chosen(Choice::Add(type_id, socket)) => {
                add_node(session, type_id, picker.at, picker.wire.map(|wire| wire.anchor).zip(socket));
            }
        }
        ctx.memory_mut(egui::Memory::stop_text_input);
        ctx.request_repaint();
    }
}

/// The new node is selected. It is viewed too if nothing is, or if it continues the viewed output.
fn add_node(session: &mut Session, type_id: &str, at: Pos2, wire: Option<(End, &str)>) {
    let document = session.document().clone();
    let (id, mut node) = (document.free_id(), Node::new(type_id, [0, 0]));
    let grip = wire
        .as_ref()
        .map_or(Pos2::new(30.0, 12.0), |(anchor, socket)| Layout::new(&node).socket(socket, !anchor.is_output).0);
    node.position = whole(at - grip.to_vec2());
    let mut edits = vec![Edit::Add(id, node)];
    let continues_view = document.view.is_none()
        || wire.as_ref().is_some_and(|(anchor, _)| anchor.is_output && document.view.as_ref() == Some(&anchor.socket));
    edits.extend(
        wire.map(|(anchor, socket)| anchor.joined_to(Socket::new(id, socket)))
            .map(|(from, to)| Edit::Connect { from, to }),
    );
    if let Some(output) =
        registry().get(type_id).and_then(|node_type| node_type.outputs.first()).filter(|_| continues_view)
    {
        edits.push(Edit::View(Some(Socket::new(id, output.id))));
    }
    if session.edit_all("Add Node", edits) {
        session.selection = [id].into();
    }
}

fn node_menu(ui: &mut Ui) -> Option<Command> {
    ui.set_min_width(210.0);
    let commands = [Command::ViewNode, Command::ToggleInputs, Command::Duplicate, Command::Delete];
    commands.into_iter().filter(|&command| command_button(ui, command, command.label(), true)).last()
}
