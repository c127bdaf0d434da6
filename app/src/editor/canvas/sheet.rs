//! Where everything lies on the canvas of one group. It follows from the document alone, and is kept until that changes.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use egui::{Pos2, Rect, Vec2, pos2, vec2};
use kiln_graph::document::{Document, Node, NodeId, Socket};
use kiln_graph::node::layout::{IN, OUT};
use kiln_graph::node::{Category, Input, NodeType, Part, Showing, Varying};
use kiln_graph::value::Type;
use kiln_nodes::registry;

use super::routes::{Course, Obstacles};
use super::sockets::Loose;
use super::wires::Wire;
use crate::editor::controls::field::wide_control_height;
use crate::editor::session::Session;
use crate::editor::thumbnails;
use crate::fields::{Carried, Flow};

pub const WIDTH: f32 = thumbnails::SIZE.x + 2.0 * PADDING;
pub const PADDING: f32 = 6.0;
pub const HEADER: f32 = 24.0;
pub const FRAME_HEADER: f32 = 34.0;
pub const ROW: f32 = 19.0;
pub const REROUTE: Vec2 = vec2(46.0, 22.0);
/// A row with a control in it.
const TALL_ROW: f32 = 25.0;
const FOOTER: f32 = 20.0;

pub fn whole(at: Pos2) -> [i32; 2] {
    [at.x.round() as i32, at.y.round() as i32]
}

pub fn point([x, y]: [i32; 2]) -> Pos2 {
    pos2(x as f32, y as f32)
}

/// One socket of a card. On a group's card, it is a socket of one of the group's ports.
#[derive(Clone)]
pub struct Row {
    pub node: NodeId,
    pub name: &'static str,
    pub label: std::borrow::Cow<'static, str>,
    pub help: &'static str,
    pub ty: Type,
    /// `None` for an output.
    pub input: Option<&'static Input>,
    pub is_wired: bool,
    /// It is of a reroute or a group, and passes on whatever comes in.
    pub is_relay: bool,
    pub carried: Carried,
    /// Its value can be edited on the card.
    pub has_control: bool,
    /// `None` while it is hidden.
    pub rect: Option<Rect>,
}

impl Row {
    pub fn socket(&self) -> Socket {
        Socket::new(self.node, self.name)
    }

    pub fn end(&self) -> End {
        End { socket: self.socket(), is_output: self.input.is_none() }
    }

    pub fn holds_value(&self) -> bool {
        self.input.is_some_and(Input::has_value) && !self.is_wired
    }

    pub fn takes_fields(&self) -> bool {
        self.input.is_some_and(|input| input.varying == Varying::OverMesh)
    }

    /// Whether it is an input that needs one value, which such a wire cannot give.
    pub fn refuses(&self, carried: Carried) -> bool {
        carried == Carried::Varying && self.input.is_some() && !self.takes_fields() && !self.is_relay
    }

    pub fn place(&self) -> Option<Pos2> {
        self.rect.map(|rect| if self.input.is_some() { rect.left_center() } else { rect.right_center() })
    }
}

/// One end of a wire.
#[derive(Clone, Debug, PartialEq)]
pub struct End {
    pub socket: Socket,
    pub is_output: bool,
}

impl End {
    /// The wire from this end to `other`, output first.
    pub fn joined_to(&self, other: Socket) -> (Socket, Socket) {
        if self.is_output { (self.socket.clone(), other) } else { (other, self.socket.clone()) }
    }
}

/// A node as the canvas shows it.
#[derive(Clone)]
pub struct Card {
    pub id: NodeId,
    pub node: Arc<Node>,
    pub declared: Option<&'static NodeType>,
    pub part: Part,
    pub rect: Rect,
    pub thumbnail: Rect,
    pub rows: Vec<Row>,
}

fn declared_rows(id: NodeId, node: &Node) -> impl Iterator<Item = Row> {
    let declared = registry().get(&node.type_id).into_iter();
    let is_relay = declared.clone().any(|declared| declared.part.is_relay());
    let row = move |name, label: &'static str, help, ty, input: Option<_>| Row {
        node: id,
        name,
        label: label.into(),
        help,
        ty,
        input,
        is_wired: input.is_some() && node.wires.contains_key(name),
        is_relay,
        carried: Carried::Value,
        has_control: false,
        rect: None,
    };
    let outputs = declared
        .clone()
        .flat_map(|declared| &declared.outputs)
        .map(move |output| row(output.id, output.label, output.help, output.ty, None));
    outputs.chain(
        declared
            .flat_map(|declared| &declared.inputs)
            .map(move |input| row(input.id, input.label, input.help, input.ty(), Some(input))),
    )
}

fn port_rows(document: &Document, group: NodeId) -> Vec<Row> {
    let ports = [(Part::GroupOutput, OUT), (Part::GroupInput, IN)].into_iter();
    let ports = ports
        .flat_map(|(part, name)| document.ports(group, part, registry()).into_iter().map(move |port| (port, name)));
    let row = |(port, name)| {
        let node = &document.nodes[&port];
        let row = declared_rows(port, node).find(|row| row.name == name)?;
        let input = row.input.and_then(|_| document.editable(&row.socket(), registry()));
        Some(Row {
            label: node.title(registry()).to_owned().into(),
            help: input.map_or("An output of the group.", |input| input.help),
            input,
            ..row
        })
    };
    ports.filter_map(row).collect()
}

/// Whether a node puts fields on a mesh, as Set Surface does. Its sockets for them are what it is for.
pub fn ends_fields(declared: &NodeType) -> bool {
    declared.category == Category::Field && declared.inputs.iter().any(|input| input.ty() == Type::Mesh)
}

/// Whether it is a group that gives nothing, such as one of export nodes. It lists what they say in place of a picture.
pub fn is_dead_end(part: Part, rows: &[Row]) -> bool {
    part == Part::Group && rows.iter().all(|row| row.input.is_some())
}

impl Card {
    pub fn new(document: &Document, flow: &Flow, id: NodeId, node: Arc<Node>) -> Self {
        let (declared, origin) = (registry().get(&node.type_id), point(node.position));
        let part = declared.map_or(Part::Work, |declared| declared.part);
        let mut rows = match part {
            Part::Group => port_rows(document, id),
            Part::Frame | Part::Note => Vec::new(),
            // The other side of a port is on its group's card.
            Part::GroupInput | Part::GroupOutput => {
                declared_rows(id, &node).filter(|row| (row.name == OUT) == (part == Part::GroupInput)).collect()
            }
            Part::Work | Part::Reroute => declared_rows(id, &node).collect(),
        };
        for row in rows.iter_mut().filter(|_| part == Part::Work) {
            row.label = row.input.map_or(row.label.clone(), |input| document.label(&node, input, registry()));
        }
        for row in rows.iter_mut().filter(|row| row.ty.is_numeric()) {
            let source = match row.input {
                Some(_) => document.nodes.get(&row.node).and_then(|node| node.wires_into(row.name).last().cloned()),
                None => Some(row.socket()),
            };
            row.carried = source.map_or(Carried::Value, |source| flow.carried(document, &source));
        }
        let sized = |default: Vec2| {
            node.size.map_or(default, |size| point(size).to_vec2().clamp(vec2(100.0, 44.0), Vec2::splat(1e5)))
        };
        let plain = match part {
            Part::Frame => Some(sized(vec2(480.0, 280.0))),
            Part::Note => Some(sized(vec2(280.0, 110.0))),
            Part::Reroute => Some(REROUTE),
            Part::GroupInput | Part::GroupOutput => Some(vec2(150.0, HEADER + 4.0)),
            Part::Work | Part::Group => None,
        };
        if let Some(rect) = plain.map(|size| Rect::from_min_size(origin, size)) {
            rows.iter_mut().for_each(|row| row.rect = Some(rect));
            return Self { id, node, declared, part, rect, thumbnail: Rect::NOTHING, rows };
        }

        // Inputs with no control share their rows with the outputs.
        let (mut outputs_end, mut inputs_end) = (0.0, 0.0f32);
        for row in &mut rows {
            let mut is_hidden = false;
            if let Some(input) = row.input.filter(|_| row.holds_value()) {
                let matters = document.matters(&node, input, registry());
                let is_named = matches!(document.showing(&node, input, registry()), Showing::Named(_));
                let is_wide = wide_control_height(input).is_some();
                let is_prominent = is_wide || is_named || input.optional && document.is_set(&node, input);
                row.has_control = part != Part::Work || matters && (node.expanded || is_prominent);
                is_hidden = !(row.has_control || matters && row.takes_fields() && declared.is_some_and(ends_fields));
            }
            let (top, height) = match row.input {
                None => (outputs_end, ROW),
                Some(_) if is_hidden => continue,
                Some(input) if row.has_control => {
                    (inputs_end.max(outputs_end), wide_control_height(input).map_or(TALL_ROW, |height| height + 4.0))
                }
                Some(_) => (inputs_end, ROW),
            };
            *(if row.input.is_none() { &mut outputs_end } else { &mut inputs_end }) = top + height;
            row.rect = Some(Rect::from_min_size(origin + vec2(0.0, HEADER + 3.0 + top), vec2(WIDTH, height)));
        }
        let is_picture = rows.first().is_some_and(|row| {
            matches!(row.ty, Type::Image | Type::Mesh | Type::Melt | Type::Particles) || row.carried == Carried::Varying
        }) || is_dead_end(part, &rows);
        let thumbnail = Rect::from_min_size(
            origin + vec2(PADDING, HEADER + 6.0 + inputs_end.max(outputs_end)),
            vec2(thumbnails::SIZE.x, if is_picture { thumbnails::SIZE.y } else { 24.0 }),
        );
        let rect = Rect::from_min_max(origin, pos2(origin.x + WIDTH, thumbnail.bottom() + FOOTER));
        Self { id, node, declared, part, rect, thumbnail, rows }
    }

    pub fn title(&self) -> &str {
        self.node.title(registry())
    }

    /// What can be clicked and dragged: of a frame, only its title.
    pub fn grip(&self) -> Rect {
        if self.part == Part::Frame { self.rect.with_max_y(self.rect.top() + FRAME_HEADER) } else { self.rect }
    }

    pub fn translated(&self, by: Vec2) -> Self {
        let rows =
            self.rows.iter().map(|row| Row { rect: row.rect.map(|rect| rect.translate(by)), ..row.clone() }).collect();
        Self { rect: self.rect.translate(by), thumbnail: self.thumbnail.translate(by), rows, ..self.clone() }
    }

    /// The sockets that a wire could be joined to, hidden ones too. Those of its own type come first, and of these
    /// the ones that take only wires.
    pub fn fitting(&self, loose: Loose) -> Vec<&Row> {
        let mut rows = Vec::from_iter(self.rows.iter().filter(|row| loose.fits(row)));
        // An Expression's spare inputs have no name yet.
        rows.retain(|row| row.rect.is_some() || row.input.is_none_or(|input| !input.keeps_width));
        let is_named = |row: &Row| row.input.is_some_and(|input| input.keeps_width) && !row.is_wired;
        rows.sort_by_key(|row| (!is_named(row), row.ty != loose.ty(), row.input.is_some_and(Input::has_value)));
        rows
    }
}

#[derive(Default)]
pub struct Sheet {
    pub document: Arc<Document>,
    pub group: Option<NodeId>,
    /// The selected card, if there is just one. While it has no wires, others run under it, so that it can join one.
    active: Option<NodeId>,
    pub flow: Flow,
    /// In order of id.
    pub cards: Vec<Card>,
    pub wires: Vec<Wire>,
    /// What lies in each group, at any depth.
    pub members: HashMap<NodeId, Vec<NodeId>>,
}

impl Sheet {
    pub fn of(session: &Session) -> Self {
        let (document, group) = (session.document().clone(), session.group);
        let on_canvas = document.nodes.iter().filter(|(_, node)| node.group == group);
        let flow = Flow::of(&document);
        let cards = on_canvas.map(|(&id, node)| Card::new(&document, &flow, id, node.clone())).collect();
        let mut sheet =
            Self { document: document.clone(), group, active: session.active(), flow, cards, ..Self::default() };
        for (&id, _) in document.nodes.iter().filter(|(_, node)| node.group != group) {
            document.stand_in(id, group).into_iter().for_each(|card| sheet.members.entry(card).or_default().push(id));
        }
        let obstacles = Rc::new(sheet.obstacles());
        let wire = |(from, to, input): (&Socket, NodeId, &str)| {
            let ((source, start, ty), (target, end, _)) =
                (sheet.place(from.node, &from.name, true)?, sheet.place(to, input, false)?);
            let row =
                sheet.card(target)?.rows.iter().find(|row| row.node == to && row.name == input && row.input.is_some());
            (source != target).then(|| Wire {
                from: from.clone(),
                to: Socket::new(to, input),
                cards: [source, target],
                course: Course::new([start, end], obstacles.clone()),
                ty,
                carried: row.map_or(Carried::Value, |row| row.carried),
                is_refused: row.is_some_and(|row| row.refuses(row.carried)),
            })
        };
        sheet.wires = document.wires().filter_map(wire).collect();
        sheet
    }

    pub fn is_of(&self, session: &Session) -> bool {
        Arc::ptr_eq(&self.document, session.document())
            && self.group == session.group
            && self.active == session.active()
    }

    fn obstacles(&self) -> Obstacles {
        let is_loose = |card: &Card| {
            card.rows.iter().all(|row| !row.is_wired)
                && !self.document.wires().any(|(from, ..)| card.rows.iter().any(|row| row.node == from.node))
        };
        let solid = self.cards.iter().filter(|card| !matches!(card.part, Part::Frame | Part::Reroute));
        let solid = solid.filter(|card| !(self.active == Some(card.id) && is_loose(card)));
        Obstacles::new(solid.map(|card| card.rect).collect())
    }

    pub fn card(&self, id: NodeId) -> Option<&Card> {
        self.cards.binary_search_by_key(&id, |card| card.id).ok().map(|index| &self.cards[index])
    }

    pub fn card_at(&self, at: Pos2) -> Option<&Card> {
        self.cards.iter().rev().filter(|card| card.grip().contains(at)).min_by_key(|card| card.part == Part::Frame)
    }

    /// A socket's card, place and type. One that has no row sits beside the header.
    pub fn place(&self, node: NodeId, name: &str, is_output: bool) -> Option<(NodeId, Pos2, Option<Type>)> {
        let card = self.card(node).or_else(|| self.card(self.document.stand_in(node, self.group)?))?;
        let row = card.rows.iter().find(|row| row.node == node && row.name == name && row.input.is_none() == is_output);
        let beside = pos2(if is_output { card.rect.right() } else { card.rect.left() }, card.rect.top() + HEADER / 2.0);
        Some((card.id, row.and_then(Row::place).unwrap_or(beside), row.map(|row| row.ty)))
    }

    /// The cards that lie on a frame.
    pub fn framed_by<'a>(&'a self, frame: &'a Card) -> impl Iterator<Item = &'a Card> {
        self.cards
            .iter()
            .filter(|card| card.id != frame.id && frame.part == Part::Frame && frame.rect.contains_rect(card.rect))
    }
}
