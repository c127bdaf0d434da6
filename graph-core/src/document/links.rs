//! Linked groups. Each use holds its own nodes, so the graph stays flat and a project needs no library. After every
//! change, the uses that share a link are made to hold what the changed one holds.
//!
//! What goes into a use's inputs is its own. Uses number their members in the same order, which is how they pair up.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Document, Edit, Node, NodeId, Socket};
use crate::node::layout::{GROUP, LINK};
use crate::node::{Part, Registry};
use crate::{Result, fail};

/// From the nodes of one group to those of another.
type Pairs = BTreeMap<NodeId, NodeId>;

impl Node {
    /// The name that a group shares with its other uses.
    pub fn link(&self) -> Option<&str> {
        self.values.get(LINK).filter(|_| self.type_id == GROUP)?.as_str().filter(|name| !name.is_empty())
    }

    /// The same node with the inputs of `other`.
    fn with_settings_of(self, other: &Self) -> Self {
        let Self { values, keyframes, parameters, default, .. } = other.clone();
        Self { values, keyframes, parameters, default, ..self }
    }
}

impl Edit {
    /// Makes a group a use of `link`, or with an empty one single.
    pub fn linking(group: NodeId, link: &str) -> Self {
        Self::Set(Socket::new(group, LINK), link.into())
    }
}

impl Document {
    pub fn uses_of<'a>(&'a self, link: &'a str) -> impl Iterator<Item = NodeId> + 'a {
        self.nodes.iter().filter(move |(_, node)| node.link() == Some(link)).map(|(&id, _)| id)
    }

    /// At any depth, in order of id.
    fn members_of(&self, group: NodeId) -> Vec<NodeId> {
        let is_member = |id: &NodeId| self.nesting(*id).skip(1).any(|around| around == group);
        self.nodes.keys().copied().filter(is_member).collect()
    }

    fn is_input_of(&self, id: NodeId, group: NodeId, registry: &Registry) -> bool {
        self.part(id, registry) == Part::GroupInput && self.nodes[&id].group == Some(group)
    }

    /// What all uses of a group have in common: its members, numbered from 0.
    fn contents(&self, group: NodeId, registry: &Registry) -> Vec<Node> {
        let members = self.members_of(group);
        let ranks: Pairs = members.iter().copied().zip((0..).map(NodeId)).collect();
        let shared = |&id: &NodeId| {
            let node = renumbered(&self.nodes[&id], &ranks);
            if self.is_input_of(id, group, registry) { node.with_settings_of(&Node::default()) } else { node }
        };
        members.iter().map(shared).collect()
    }

    /// Whether a group holds what a group of another document holds, whatever either exposes as parameters.
    pub fn holds_same(&self, group: NodeId, other: &Self, theirs: NodeId, registry: &Registry) -> bool {
        let contents = |document: &Self, group| document.extract(&[group].into()).contents(group, registry);
        contents(self, group) == contents(other, theirs)
    }

    /// Gives a group the members of a group of another document. Sockets that keep their name keep their wires and values.
    pub fn refill(&mut self, group: NodeId, other: &Self, theirs: NodeId, registry: &Registry) -> Result<()> {
        self.conform(group, &other.extract(&[theirs].into()), theirs, Pairs::new(), registry)
    }

    /// Spreads what has changed since `before` to the other uses. A new use takes what the older ones hold.
    pub(super) fn follow_links(&mut self, before: &Self, registry: &Registry) -> Result<()> {
        let mut uses = BTreeMap::<&str, Vec<NodeId>>::new();
        let edited = self.clone();
        for (&id, link) in edited.nodes.iter().filter_map(|(id, node)| Some((id, node.link()?))) {
            uses.entry(link).or_default().push(id);
        }
        for (link, uses) in uses.into_iter().filter(|(_, uses)| uses.len() > 1) {
            edited.check_not_in_itself(&uses)?;
            let is_old = |id: &NodeId| before.nodes.get(id).is_some_and(|node| node.link() == Some(link));
            let (old, new): (Vec<NodeId>, Vec<NodeId>) = uses.iter().partition(|id| is_old(id));
            let changed = old.iter().find(|&&id| edited.has_changed(id, before, registry));
            let source = *changed.or(old.first()).unwrap_or(&uses[0]);
            for &target in if changed.is_some() { &uses } else { &new } {
                // A use inside another linked group may have gone, or been brought up to date, with that group.
                if !self.nodes.contains_key(&target)
                    || !self.nodes.contains_key(&source)
                    || self.contents(target, registry) == self.contents(source, registry)
                {
                    continue;
                }
                let pairs = if is_old(&target) { before.pairs(source, target) } else { Pairs::new() };
                self.conform(target, &self.clone(), source, pairs, registry)?;
            }
        }
        Ok(())
    }

    fn has_changed(&self, group: NodeId, before: &Self, registry: &Registry) -> bool {
        let members = self.members_of(group);
        let is_untouched = |id: &NodeId| before.nodes.get(id).is_some_and(|old| Arc::ptr_eq(old, &self.nodes[id]));
        let is_untouched = members.iter().all(is_untouched) && members == before.members_of(group);
        !is_untouched && self.contents(group, registry) != before.contents(group, registry)
    }

    fn check_not_in_itself(&self, uses: &[NodeId]) -> Result<()> {
        if uses.iter().any(|&id| self.nesting(id).skip(1).any(|around| uses.contains(&around))) {
            fail!("a linked group cannot hold a use of itself; make it single first");
        }
        Ok(())
    }

    /// Pairs the members of two uses in order of id. It is empty if a hand-edited file has made their types differ.
    fn pairs(&self, source: NodeId, target: NodeId) -> Pairs {
        let (ours, theirs) = (self.members_of(source), self.members_of(target));
        let types = |ids: &[NodeId]| Vec::from_iter(ids.iter().map(|id| &self.nodes[id].type_id));
        if types(&ours) == types(&theirs) { ours.into_iter().zip(theirs).collect() } else { Pairs::new() }
    }

    /// Replaces the members of `target` with those of `source`. Those in `pairs` keep their ids.
    fn conform(
        &mut self,
        target: NodeId,
        from: &Self,
        source: NodeId,
        mut pairs: Pairs,
        registry: &Registry,
    ) -> Result<()> {
        let wanted = from.members_of(source);
        let old: BTreeSet<NodeId> = self.members_of(target).into_iter().collect();
        if self.nodes.len() - old.len() + wanted.len() > Self::MAX_NODES {
            fail!("a project holds at most {} nodes", Self::MAX_NODES);
        }
        pairs.retain(|ours, theirs| wanted.binary_search(ours).is_ok() && old.contains(theirs));
        let mut ids = pairs.clone();
        ids.extend(wanted.iter().copied().filter(|id| !pairs.contains_key(id)).zip(self.free_ids()));
        ids.insert(source, target);
        self.pair_ports(target, from, source, &mut pairs, registry);

        let mut members = Vec::new();
        for &id in &wanted {
            let mut node = renumbered(&from.nodes[&id], &ids);
            if let Some(former) = pairs.get(&id).map(|former| &self.nodes[former]) {
                if from.is_input_of(id, source, registry) {
                    node = node.with_settings_of(former);
                }
                let mut from_outside = Node::clone(former);
                from_outside.cut_wires(|wire| old.contains(&wire.node));
                node.wires.extend(from_outside.wires);
            }
            members.push((ids[&id], Arc::new(node)));
        }

        let successors: Pairs = pairs.iter().map(|(ours, former)| (*former, ids[ours])).collect();
        let is_lost = |socket: &Socket| old.contains(&socket.node) && !successors.contains_key(&socket.node);
        let follow = |socket: &mut Socket| socket.node = *successors.get(&socket.node).unwrap_or(&socket.node);
        self.nodes.retain(|id, _| !old.contains(id));
        for reader in self.nodes.values_mut().filter(|node| node.sources().any(|id| old.contains(&id))) {
            let reader = Arc::make_mut(reader);
            reader.cut_wires(is_lost);
            reader.wires.values_mut().flatten().for_each(follow);
        }
        self.view.take_if(|view| is_lost(view));
        self.view.iter_mut().for_each(follow);
        self.nodes.extend(members);
        self.drop_unused_parameters();
        super::project::check_structure(self)
    }

    /// Pairs the sockets that are not paired yet, by name and type.
    fn pair_ports(&self, target: NodeId, from: &Self, source: NodeId, pairs: &mut Pairs, registry: &Registry) {
        for part in [Part::GroupInput, Part::GroupOutput] {
            let mut free = self.ports(target, part, registry);
            free.retain(|port| !pairs.values().any(|paired| paired == port));
            for port in from.ports(source, part, registry) {
                let ours = &from.nodes[&port];
                let is_alike =
                    |id: &NodeId| self.nodes[id].label == ours.label && self.nodes[id].type_id == ours.type_id;
                if let Some(index) = free.iter().position(is_alike).filter(|_| !pairs.contains_key(&port)) {
                    pairs.insert(port, free.remove(index));
                }
            }
        }
    }
}

/// A node under other ids, without the wires from nodes that have none.
fn renumbered(node: &Node, ids: &Pairs) -> Node {
    let mut node = node.clone();
    node.cut_wires(|wire| !ids.contains_key(&wire.node));
    node.wires.values_mut().flatten().for_each(|wire| wire.node = ids[&wire.node]);
    node.group = node.group.and_then(|group| ids.get(&group).copied());
    node
}
