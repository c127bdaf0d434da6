//! Where wires really lead, and the gestures that change several at once. Each gives the edits that carry it out.

use std::collections::BTreeSet;

use super::{Document, Edit, Node, NodeId, Socket};
use crate::node::layout::{IN, OUT};
use crate::node::{Input, Part, Registry};
use crate::value::Type;

impl Document {
    pub fn part(&self, id: NodeId, registry: &Registry) -> Part {
        self.node_type(id, registry).map_or(Part::Work, |node_type| node_type.part)
    }

    pub fn output_type(&self, socket: &Socket, registry: &Registry) -> Option<Type> {
        Some(self.node_type(socket.node, registry)?.find_output(&socket.name)?.ty)
    }

    /// What an output would pass on if its node did nothing: the first wire into the node that has its type.
    fn passed_on(&self, output: &Socket, registry: &Registry) -> Option<&Socket> {
        let (node, ty) = (self.nodes.get(&output.node)?, self.output_type(output, registry)?);
        let inputs = registry.get(&node.type_id)?.inputs.iter().filter(|input| input.ty() == ty);
        inputs.flat_map(|input| node.wires_into(input.id)).next()
    }

    /// The same for the output of a group that `is_skipped`: the wire into one of the group's inputs that has its type.
    /// Only an input that the output depends on will do, since another could close a cycle.
    fn passed_around(
        &self,
        output: &Socket,
        is_skipped: impl Fn(NodeId) -> bool,
        registry: &Registry,
    ) -> Option<&Socket> {
        let group = self
            .nodes
            .get(&output.node)?
            .group
            .filter(|&group| self.part(output.node, registry) == Part::GroupOutput && is_skipped(group))?;
        let port_type = Part::GroupInput.relay_of(self.output_type(output, registry)?);
        let mut upstream = self.upstream(output.node).into_iter().filter_map(|id| self.nodes.get(&id));
        upstream.find_map(|node| {
            node.wires_into(IN).first().filter(|_| node.group == Some(group) && node.type_id == port_type)
        })
    }

    /// Whether the node, or a group around it, is bypassed.
    pub fn is_bypassed(&self, id: NodeId) -> bool {
        self.nesting(id).any(|id| self.nodes.get(&id).is_some_and(|node| node.bypassed))
    }

    /// The output behind reroutes, group sockets and bypassed nodes. `None` where the wire comes from nothing.
    pub fn resolve<'a>(&'a self, mut output: &'a Socket, registry: &Registry) -> Option<&'a Socket> {
        loop {
            let Some((node, declared)) = self.nodes.get(&output.node).zip(self.node_type(output.node, registry)) else {
                return Some(output);
            };
            let is_bypassed = |group: NodeId| self.nodes.get(&group).is_some_and(|group| group.bypassed);
            if declared.part == Part::GroupOutput && node.group.is_some_and(is_bypassed) {
                output = self.passed_around(output, is_bypassed, registry)?;
                continue;
            }
            let holds_value = declared.part.is_relay() && node.wires.is_empty() && declared.inputs[0].has_value();
            if holds_value || !declared.part.is_relay() && !node.bypassed {
                return Some(output);
            }
            output = self.passed_on(output, registry)?;
        }
    }

    /// The inputs that an output is wired into.
    pub fn readers<'a>(&'a self, output: &'a Socket) -> impl Iterator<Item = Socket> + 'a {
        self.wires().filter(move |(from, ..)| *from == output).map(|(_, node, input)| Socket::new(node, input))
    }

    /// `start` and all that depends on it.
    pub fn downstream(&self, start: NodeId) -> BTreeSet<NodeId> {
        let links: BTreeSet<(NodeId, NodeId)> = self.wires().map(|(from, to, _)| (from.node, to)).collect();
        let (mut found, mut waiting) = (BTreeSet::from([start]), vec![start]);
        while let Some(id) = waiting.pop() {
            let readers = links.range((id, NodeId(0))..=(id, NodeId(u32::MAX))).map(|link| link.1);
            waiting.extend(readers.filter(|&reader| found.insert(reader)));
        }
        found
    }

    /// Deletes nodes, and joins the wires that ran through them.
    pub fn dissolve(&self, ids: &BTreeSet<NodeId>, registry: &Registry) -> Vec<Edit> {
        let gone = self.with_members(ids);
        let behind = |output: &Socket| {
            let around = |output| self.passed_around(output, |group| gone.contains(&group), registry);
            let mut trail = std::iter::successors(Some(output), |output| {
                around(*output).or_else(|| self.passed_on(output, registry))
            });
            trail.find(|output| !gone.contains(&output.node)).cloned()
        };
        let cut = self.wires().filter(|(from, to, _)| gone.contains(&from.node) && !gone.contains(to));
        let mut edits: Vec<Edit> = cut
            .filter_map(|(from, to, input)| {
                Some(Edit::Rewire { to: Socket::new(to, input), old: from.clone(), new: behind(from)? })
            })
            .collect();
        edits.extend(self.view.as_ref().map(|view| Edit::View(behind(view))));
        edits.push(Edit::Remove(gone));
        edits
    }

    /// Puts a node with an input and an output of the wire's type into the wire.
    pub fn splice(from: &Socket, to: &Socket, input: Socket, output: Socket) -> Vec<Edit> {
        vec![
            Edit::Connect { from: from.clone(), to: input },
            Edit::Rewire { to: to.clone(), old: from.clone(), new: output },
        ]
    }

    /// The sockets by which a node, or a group, would join a wire that carries `ty`.
    pub fn splice_sockets(&self, id: NodeId, ty: Type, registry: &Registry) -> Option<[Socket; 2]> {
        let declared = self.node_type(id, registry)?;
        if declared.part == Part::Group {
            let port = |part: Part| {
                self.ports(id, part, registry).into_iter().find(|port| self.nodes[port].type_id == part.relay_of(ty))
            };
            return Some([Socket::new(port(Part::GroupInput)?, IN), Socket::new(port(Part::GroupOutput)?, OUT)]);
        }
        let fitting = declared.inputs.iter().filter(|input| input.ty() == ty);
        let input: &Input = fitting.min_by_key(|input| input.has_value())?;
        let output = declared.outputs.iter().find(|output| output.ty == ty)?;
        Some([Socket::new(id, input.id), Socket::new(id, output.id)])
    }

    /// Adds a reroute to each of the wires, at its place. Those that leave one output share one.
    pub fn reroute(
        &self,
        wires: &[(Socket, Socket, [i32; 2])],
        group: Option<NodeId>,
        registry: &Registry,
    ) -> Vec<Edit> {
        let (mut edits, mut made, mut free) = (Vec::new(), Vec::<(&Socket, NodeId)>::new(), self.free_ids());
        for (from, to, position) in wires {
            if !made.iter().any(|(output, _)| *output == from)
                && let Some((ty, id)) = self.output_type(from, registry).zip(free.next())
            {
                edits.push(Edit::Add(id, Node { group, ..Node::new(Part::Reroute.relay_of(ty), *position) }));
                made.push((from, id));
            }
            for &(_, id) in made.iter().filter(|(output, _)| *output == from) {
                edits.extend(Self::splice(from, to, Socket::new(id, IN), Socket::new(id, OUT)));
            }
        }
        edits
    }
}
