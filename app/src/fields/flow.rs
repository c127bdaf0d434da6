//! Which outputs carry a field. It follows from the document alone, so the canvas need not wait for an evaluation.

use std::collections::HashMap;

use kiln_graph::document::{Document, NodeId, Socket};
use kiln_graph::node::Form;
use kiln_nodes::fields::GAME_VALUES;
use kiln_nodes::registry;

/// What a wire carries. A node that combines several passes on the greatest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Carried {
    #[default]
    Value,
    /// A field that is the same all over the mesh, such as a Game Value.
    Uniform,
    /// A field that can differ from place to place.
    Varying,
}

impl Carried {
    pub fn is_field(self) -> bool {
        self != Self::Value
    }
}

#[derive(Default)]
pub struct Flow {
    /// What reaches each node that can give either values or fields.
    taken_in: HashMap<NodeId, Carried>,
}

fn form(document: &Document, output: &Socket) -> Option<Form> {
    Some(document.node_type(output.node, registry())?.find_output(&output.name)?.form)
}

impl Flow {
    pub fn of(document: &Document) -> Self {
        let mut flow = Self::default();
        let mut readers: HashMap<NodeId, Vec<NodeId>> = HashMap::new();
        let mut waiting = Vec::new();
        for (from, to, _) in document.wires() {
            let outputs = document.node_type(to, registry()).map_or(&[][..], |declared| &declared.outputs);
            if !outputs.iter().any(|output| matches!(output.form, Form::Either(_))) {
                continue;
            }
            let Some(from) = document.resolve(from, registry()) else { continue };
            match form(document, from) {
                Some(Form::Either(_)) => readers.entry(from.node).or_default().push(to),
                Some(Form::Field(_)) => waiting.push((to, flow.carried(document, from))),
                Some(Form::Value) | None => {}
            }
        }
        while let Some((id, carried)) = waiting.pop() {
            let known = flow.taken_in.entry(id).or_default();
            if carried > *known {
                *known = carried;
                waiting.extend(readers.get(&id).into_iter().flatten().map(|&reader| (reader, carried)));
            }
        }
        flow
    }

    pub fn carried(&self, document: &Document, output: &Socket) -> Carried {
        let Some(output) = document.resolve(output, registry()) else { return Carried::Value };
        match form(document, output) {
            Some(Form::Field(_)) if GAME_VALUES.contains(&document.nodes[&output.node].type_id.as_str()) => {
                Carried::Uniform
            }
            Some(Form::Field(_)) => Carried::Varying,
            Some(Form::Either(_)) => self.taken_in.get(&output.node).copied().unwrap_or_default(),
            Some(Form::Value) | None => Carried::Value,
        }
    }
}
