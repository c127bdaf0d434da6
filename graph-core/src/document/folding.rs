//! A whole project as one group, which can be added to another project.

use std::collections::BTreeSet;

use super::{Document, Edit, NodeId, Socket};
use crate::node::layout::{IN, OUT};
use crate::node::{Kind, Part, Registry};
use crate::{Result, fail};

/// How far apart the new sockets stand.
const PORT_STEP: i32 = 50;

impl Document {
    /// Folds all that makes `result` into one group, whose inputs are the project's parameters and its groups' own
    /// inputs. Its `source` stays outside, so that the group takes any mesh or image.
    pub fn folded(&self, title: &str, result: &Socket, source: Option<NodeId>, registry: &Registry) -> Result<Self> {
        let cards_of = |id| BTreeSet::from_iter(self.upstream(id).into_iter().filter_map(|id| self.stand_in(id, None)));
        let mut kept = cards_of(result.node);
        let outside = source.filter(|source| kept.contains(source)).map(cards_of).unwrap_or_default();
        let outermost = self.nodes.iter().filter(|(_, node)| node.group.is_none()).map(|(&id, _)| id);
        kept.extend(outermost.filter(|&id| self.part(id, registry) == Part::Note));
        let inside = &kept - &outside;

        let mut piece = self.extract(&kept);
        let (edits, group) = piece.collapse(&inside, registry)?;
        for edit in edits.into_iter().chain([Edit::Rename(group, title.to_owned())]) {
            piece.apply(edit, registry)?;
        }
        let guessed_outputs = piece.ports(group, Part::GroupOutput, registry);
        piece.apply(Edit::Remove(guessed_outputs.into_iter().collect()), registry)?;

        let places = || inside.iter().map(|id| self.nodes[id].position);
        let [left, top] = [0, 1].map(|axis| places().map(|place| place[axis]).min().unwrap_or(0));
        let right = places().map(|place| place[0]).max().unwrap_or(0);
        let output = piece.add_port(Part::GroupOutput, result, group, [right + 260, top], registry)?;
        piece.apply(Edit::Connect { from: result.clone(), to: Socket::new(output, IN) }, registry)?;
        for (row, (control, name)) in (2..).zip(self.controls(&inside, registry)) {
            let port =
                piece.add_port(Part::GroupInput, &control, group, [left - 240, top + row * PORT_STEP], registry)?;
            piece.apply(Edit::Rename(port, name), registry)?;
            piece.apply(Edit::Connect { from: Socket::new(port, OUT), to: control }, registry)?;
        }
        let beside = outside.iter().map(|id| self.nodes[id].position).max().map_or([0, 0], |[x, y]| [x + 240, y]);
        piece.apply(Edit::Move(vec![(group, beside)]), registry)?;
        Ok(piece)
    }

    fn add_port(
        &mut self,
        part: Part,
        served: &Socket,
        group: NodeId,
        at: [i32; 2],
        registry: &Registry,
    ) -> Result<NodeId> {
        let Some(port) = self.port_for(part, served, group, at, registry) else {
            fail!("a node of unknown type cannot be grouped")
        };
        let id = self.free_id();
        self.apply(Edit::Add(id, port), registry)?;
        Ok(id)
    }

    /// The free inputs of the groups among `cards`, and the exposed numbers, each with a name that no other has.
    fn controls(&self, cards: &BTreeSet<NodeId>, registry: &Registry) -> Vec<(Socket, String)> {
        let mut found = Vec::new();
        for id in self.with_members(cards) {
            let node = &self.nodes[&id];
            let card = node.group.filter(|group| cards.contains(group) && self.part(id, registry) == Part::GroupInput);
            if let Some(card) = card {
                found.push((Socket::new(id, IN), node.title(registry).to_owned(), self.nodes[&card].title(registry)));
                continue;
            }
            for (input, name) in &node.parameters {
                let mut name = name.replace('_', " ");
                name.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
                found.push((Socket::new(id, input), name, node.title(registry)));
            }
        }
        found.retain(|(socket, ..)| {
            let is_plain = |kind: &Kind| matches!(kind, Kind::Number(_) | Kind::Vector | Kind::Color | Kind::Switch);
            let is_free = self.nodes[&socket.node].wires_into(&socket.name).is_empty();
            is_free && self.input(socket, registry).is_some_and(|input| is_plain(&input.kind) && !input.optional)
        });
        let is_shared = |name: &String| found.iter().filter(|(_, other, _)| other == name).count() > 1;
        let named = found.iter().map(|(socket, name, owner)| {
            (socket.clone(), if is_shared(name) { format!("{owner} {}", name.to_lowercase()) } else { name.clone() })
        });
        named.collect()
    }
}
