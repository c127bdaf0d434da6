//! Groups fold the canvas, and the graph stays flat: a node names its group, and a group's sockets are relays in it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Document, Edit, Node, NodeId, Socket};
use crate::node::layout::{GROUP, IN, OUT};
use crate::node::{Input, Kind, Part, Registry, Showing};
use crate::{Result, fail};

/// How far the sockets of a new group stand from its nodes, and from each other.
const PORT_GAP: [i32; 2] = [240, 70];

impl Document {
    pub const MAX_NESTING: usize = 64;

    /// The node, its group, that group's group, and so on.
    pub fn nesting(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |id| self.nodes.get(id)?.group).take(Self::MAX_NESTING + 2)
    }

    /// What stands for a node on the canvas of `group`: itself, or a group around it.
    pub fn stand_in(&self, id: NodeId, group: Option<NodeId>) -> Option<NodeId> {
        self.nesting(id).find(|id| self.nodes.get(id).is_some_and(|node| node.group == group))
    }

    /// `ids`, and all that lies in the groups among them.
    pub fn with_members(&self, ids: &BTreeSet<NodeId>) -> BTreeSet<NodeId> {
        self.nodes.keys().copied().filter(|&id| self.nesting(id).any(|around| ids.contains(&around))).collect()
    }

    /// A group's inputs or outputs, from the top down.
    pub fn ports(&self, group: NodeId, part: Part, registry: &Registry) -> Vec<NodeId> {
        let members = self.nodes.iter().filter(|(_, node)| node.group == Some(group));
        let mut ports: Vec<NodeId> = members.map(|(&id, _)| id).filter(|&id| self.part(id, registry) == part).collect();
        ports.sort_by_key(|id| self.nodes[id].position[1]);
        ports
    }

    /// The declaration to edit an input by. A group's input takes the range and help of the first that it feeds.
    pub fn editable<'r>(&self, socket: &Socket, registry: &'r Registry) -> Option<&'r Input> {
        let declared = self.input(socket, registry)?;
        if self.part(socket.node, registry) != Part::GroupInput || !declared.has_value() {
            return Some(declared);
        }
        let fed = self.readers(&Socket::new(socket.node, OUT)).next().and_then(|fed| self.editable(&fed, registry));
        Some(
            fed.filter(|fed| fed.has_value() && fed.ty() == declared.ty() && !matches!(fed.kind, Kind::Path(_)))
                .unwrap_or(declared),
        )
    }

    /// That declaration, with the slider that the node which it feeds asks for.
    pub fn with_slider(&self, socket: &Socket, editable: &Input, registry: &Registry) -> Input {
        let is_port = self.part(socket.node, registry) == Part::GroupInput;
        if let Some(fed) = self.readers(&Socket::new(socket.node, OUT)).next().filter(|_| is_port) {
            return self.with_slider(&fed, editable, registry);
        }
        match self.nodes.get(&socket.node).map(|node| self.showing(node, editable, registry)) {
            Some(Showing::Spanning(span)) => editable.clone().slider(span),
            _ => editable.clone(),
        }
    }

    /// Makes what each group's inputs hold now the values that Reset gives them.
    pub fn note_defaults(&mut self, registry: &Registry) {
        let ports = self.nodes.keys().filter(|&&id| self.part(id, registry) == Part::GroupInput);
        for id in Vec::from_iter(ports.copied()) {
            let input = self.input(&Socket::new(id, IN), registry).filter(|input| input.has_value());
            let default = input.map(|input| self.value(&self.nodes[&id], input).clone());
            self.nodes.entry(id).and_modify(|port| Arc::make_mut(port).default = default);
        }
    }

    /// A socket for a group, named after the socket that it serves. An input starts with that socket's value and keyframes.
    pub fn port_for(
        &self,
        part: Part,
        served: &Socket,
        group: NodeId,
        position: [i32; 2],
        registry: &Registry,
    ) -> Option<Node> {
        let (node, declared) = (self.nodes.get(&served.node)?, self.node_type(served.node, registry)?);
        let (label, ty, value) = match part {
            Part::GroupInput => {
                let input = declared.find_input(&served.name)?;
                (self.label(node, input, registry), input.ty(), Some(self.value(node, input).clone()))
            }
            _ => declared.find_output(&served.name).map(|output| (output.label.into(), output.ty, None))?,
        };
        let label = if declared.part.is_relay() { node.title(registry) } else { &label }.to_owned();
        let mut port = Node { label, group: Some(group), ..Node::new(part.relay_of(ty), position) };
        let takes = |value: &_| registry.get(&port.type_id).is_some_and(|port| port.inputs[0].read(value).is_ok());
        port.default = value.filter(takes);
        port.values.extend(port.default.clone().map(|value| (IN.to_owned(), value)));
        if part == Part::GroupInput && !node.keys_of(&served.name).is_empty() {
            port.keyframes.insert(IN.to_owned(), node.keys_of(&served.name).to_vec());
        }
        Some(port)
    }

    /// Folds nodes of one canvas into a new group, with a socket for each output whose wires cross its border.
    pub fn collapse(&self, ids: &BTreeSet<NodeId>, registry: &Registry) -> Result<(Vec<Edit>, NodeId)> {
        let ids: BTreeSet<NodeId> = ids.iter().copied().filter(|&id| !self.part(id, registry).is_port()).collect();
        let nodes: Vec<_> = ids.iter().filter_map(|id| self.nodes.get(id)).collect();
        let (inside, mut free) = (self.with_members(&ids), self.free_ids());
        let Some((first, group)) = nodes.first().zip(free.next()) else { fail!("select the nodes to group") };
        let along = |axis: usize| nodes.iter().map(move |node| node.position[axis]);
        let (left, right, top) =
            (along(0).min().unwrap_or(0), along(0).max().unwrap_or(0), along(1).min().unwrap_or(0));
        let mut edits = vec![
            Edit::Add(group, Node { group: first.group, ..Node::new(GROUP, [left.midpoint(right), top]) }),
            Edit::Regroup(ids, Some(group)),
        ];

        let crossing = self.wires().filter(|(from, to, _)| inside.contains(&from.node) != inside.contains(to));
        let mut crossing: Vec<_> =
            crossing.map(|(from, to, input)| (from.clone(), Some(Socket::new(to, input)))).collect();
        if !crossing.iter().any(|(from, _)| inside.contains(&from.node)) {
            // The end of a chain is still what the group is for.
            let ends = inside.iter().filter(|&&id| !self.wires().any(|(from, ..)| from.node == id));
            let outputs =
                ends.filter_map(|&id| Some(Socket::new(id, self.node_type(id, registry)?.outputs.first()?.id)));
            crossing.extend(outputs.take(8).map(|output| (output, None)));
        }
        let (mut ports, mut rows) = (BTreeMap::new(), [0, 0]);
        for (from, to) in crossing {
            let leaves = inside.contains(&from.node);
            if !ports.contains_key(&from) {
                let (part, served, x) = match &to {
                    Some(to) if !leaves => (Part::GroupInput, to, left.saturating_sub(PORT_GAP[0])),
                    _ => (Part::GroupOutput, &from, right.saturating_add(PORT_GAP[0] + 40)),
                };
                let row = &mut rows[usize::from(leaves)];
                let port = self.port_for(part, served, group, [x, top.saturating_add(*row * PORT_GAP[1])], registry);
                let Some((port, id)) = port.zip(free.next()) else { fail!("a node of unknown type cannot be grouped") };
                *row += 1;
                edits.extend([Edit::Add(id, port), Edit::Connect { from: from.clone(), to: Socket::new(id, IN) }]);
                ports.insert(from.clone(), id);
            }
            edits.extend(to.map(|to| Edit::Rewire { to, new: Socket::new(ports[&from], OUT), old: from }));
        }
        Ok((edits, group))
    }

    /// Puts a group's nodes in its place, wired and set as they were through its sockets. Also gives those nodes.
    pub fn ungroup(&self, group: NodeId, registry: &Registry) -> (Vec<Edit>, BTreeSet<NodeId>) {
        let members = self.nodes.iter().filter(|(_, node)| node.group == Some(group)).map(|(&id, _)| id);
        let (ports, freed): (BTreeSet<_>, BTreeSet<_>) = members.partition(|&id| self.part(id, registry).is_port());
        let Some(card) = self.nodes.get(&group) else { return Default::default() };
        let mut edits = self.dissolve(&ports, registry);
        for (&id, port) in ports.iter().map(|id| (id, &self.nodes[id])).filter(|(_, port)| port.wires.is_empty()) {
            let Some(held) = self.input(&Socket::new(id, IN), registry).filter(|held| held.has_value()) else {
                continue;
            };
            let (value, keys) = (self.value(port, held), port.keys_of(IN));
            for fed in self.readers(&Socket::new(id, OUT)).filter(|fed| !ports.contains(&fed.node)) {
                let Some(input) = self.input(&fed, registry).filter(|input| input.read(value).is_ok()) else {
                    continue;
                };
                edits.push(Edit::Set(fed.clone(), value.clone()));
                edits.extend(input.can_be_animated().then(|| Edit::SetKeyframes(fed.clone(), keys.to_vec())));
                edits.extend(port.parameters.get(IN).map(|name| Edit::Expose(fed, name.clone())));
            }
        }
        let shift = [0, 1].map(|axis| {
            let along = || freed.iter().map(|id| self.nodes[id].position[axis]);
            let (least, most) = (along().min().unwrap_or(0), along().max().unwrap_or(0));
            card.position[axis].saturating_sub(if axis == 0 { least.midpoint(most) } else { least })
        });
        let moves = freed.iter().map(|id| (*id, self.nodes[id].moved_by(shift))).collect();
        // The sockets go last, since a parameter goes with its last user.
        edits.sort_by_key(|edit| matches!(edit, Edit::Remove(_)));
        edits.extend([Edit::Move(moves), Edit::Regroup(freed.clone(), card.group), Edit::Remove([group].into())]);
        (edits, freed)
    }

    pub(super) fn check_groups(&self) -> Result<()> {
        for (id, node) in &self.nodes {
            if let Some(group) =
                node.group.filter(|group| self.nodes.get(group).is_none_or(|node| node.type_id != GROUP))
            {
                fail!("node {} lies in node {}, which is not a group", id.0, group.0);
            }
            if self.nesting(*id).count() > Self::MAX_NESTING + 1 {
                fail!("the groups around node {} are nested past the limit of {}", id.0, Self::MAX_NESTING);
            }
        }
        Ok(())
    }
}
