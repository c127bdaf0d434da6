//! Where each part of a node lies. It follows from the document alone, so wires need not wait for their nodes' widgets.

use egui::{Pos2, Rect, pos2, vec2};
use kiln_graph::document::{Document, Node, NodeId, Socket};
use kiln_graph::node::{Input, NodeType, Output};
use kiln_graph::value::Type;
use kiln_nodes::registry;

use crate::editor::thumbnails;

pub const WIDTH: f32 = thumbnails::SIZE.x + 2.0 * PADDING;
pub const PADDING: f32 = 6.0;
pub const HEADER: f32 = 24.0;
pub const ROW: f32 = 19.0;
/// A row with a field in it.
const TALL_ROW: f32 = 25.0;
const FOOTER: f32 = 20.0;

#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub node: &'a Node,
    pub declared: Option<&'static NodeType>,
}

impl<'a> Layout<'a> {
    pub fn new(node: &'a Node) -> Self {
        Self { node, declared: registry().get(&node.type_id) }
    }

    pub fn of(document: &'a Document, id: NodeId) -> Option<Self> {
        document.nodes.get(&id).map(|node| Self::new(node))
    }

    pub fn origin(self) -> Pos2 {
        pos2(self.node.position[0] as f32, self.node.position[1] as f32)
    }

    fn row(self, top: f32, height: f32) -> Rect {
        Rect::from_min_size(self.origin() + vec2(0.0, top), vec2(WIDTH, height))
    }

    fn declared_outputs(self) -> &'static [Output] {
        self.declared.map_or(&[], |declared| &declared.outputs)
    }

    pub fn outputs(self) -> impl Iterator<Item = (&'static Output, Rect)> {
        (0u8..)
            .zip(self.declared_outputs())
            .map(move |(index, output)| (output, self.row(HEADER + 3.0 + f32::from(index) * ROW, ROW)))
    }

    /// The inputs that are shown. While all of them fit beside the outputs, they share their rows.
    pub fn inputs(self) -> impl Iterator<Item = (&'static Input, Rect)> {
        let declared = self.declared.map_or(&[][..], |declared| &declared.inputs);
        let shown =
            declared.iter().filter(move |input| self.node.expanded || !input.has_value() || self.is_wired(input));
        let beside = self.declared_outputs().len() as f32 * ROW;
        shown.scan(0.0, move |top: &mut f32, input| {
            let has_field = self.has_field(input);
            let start = if has_field { top.max(beside) } else { *top };
            *top = start + if has_field { TALL_ROW } else { ROW };
            Some((input, self.row(HEADER + 3.0 + start, *top - start)))
        })
    }

    pub fn is_wired(self, input: &Input) -> bool {
        self.node.wires.contains_key(input.id)
    }

    pub fn has_field(self, input: &Input) -> bool {
        input.has_value() && !self.is_wired(input)
    }

    pub fn thumbnail(self) -> Rect {
        let rows = self.outputs().map(|(_, row)| row).chain(self.inputs().map(|(_, row)| row));
        let top = rows.map(|row| row.bottom()).fold(self.origin().y + HEADER + 3.0, f32::max) + 3.0;
        let first =
            self.declared.and_then(|d| d.outputs.first().map(|output| output.ty).or(d.inputs.first().map(Input::ty)));
        let is_picture = matches!(first, Some(Type::Image | Type::Mesh | Type::Melt));
        Rect::from_min_size(
            pos2(self.origin().x + PADDING, top),
            vec2(thumbnails::SIZE.x, if is_picture { thumbnails::SIZE.y } else { 24.0 }),
        )
    }

    pub fn rect(self) -> Rect {
        Rect::from_min_max(self.origin(), pos2(self.origin().x + WIDTH, self.thumbnail().bottom() + FOOTER))
    }

    /// A socket that this version does not know sits beside the header.
    pub fn socket(self, name: &str, is_output: bool) -> (Pos2, Option<Type>) {
        let found = if is_output {
            self.outputs().find(|(output, _)| output.id == name).map(|(output, row)| (row, output.ty))
        } else {
            self.inputs().find(|(input, _)| input.id == name).map(|(input, row)| (row, input.ty()))
        };
        let row = found.map_or(self.row(0.0, HEADER), |(row, _)| row);
        (if is_output { row.right_center() } else { row.left_center() }, found.map(|(_, ty)| ty))
    }
}

/// One end of a wire.
#[derive(Clone, Debug, PartialEq)]
pub struct End {
    pub socket: Socket,
    pub is_output: bool,
}

impl End {
    pub fn place(&self, document: &Document) -> Option<(Pos2, Option<Type>)> {
        Some(Layout::of(document, self.socket.node)?.socket(&self.socket.name, self.is_output))
    }

    /// The wire from this end to `other`, output first.
    pub fn joined_to(&self, other: Socket) -> (Socket, Socket) {
        if self.is_output { (self.socket.clone(), other) } else { (other, self.socket.clone()) }
    }

    /// The sockets of a node type that this end could be joined to, as ids and labels. Those for wires come first.
    pub fn fitting(&self, document: &Document, node_type: &NodeType) -> Vec<(&'static str, &'static str)> {
        let ty = match self.is_output {
            true => document
                .node_type(self.socket.node, registry())
                .and_then(|t| t.find_output(&self.socket.name))
                .map(|o| o.ty),
            false => document.input(&self.socket, registry()).map(Input::ty),
        };
        if !self.is_output {
            return node_type
                .outputs
                .iter()
                .filter(|output| Some(output.ty) == ty)
                .map(|output| (output.id, output.label))
                .collect();
        }
        let mut inputs: Vec<&Input> = node_type.inputs.iter().filter(|input| Some(input.ty()) == ty).collect();
        inputs.sort_by_key(|input| input.has_value());
        inputs.into_iter().map(|input| (input.id, input.label)).collect()
    }
}
