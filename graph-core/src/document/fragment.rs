//! Pieces of a document, for duplicates, the clipboard and the library. A piece is itself a document.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Document, Edit, Node, NodeId};

impl Document {
    /// Copies of `ids` and their members, with their wires. A copy starts from exposed values, but is free to differ.
    fn copies(&self, ids: &BTreeSet<NodeId>) -> BTreeMap<NodeId, Node> {
        let copy = |id: NodeId| {
            let mut node = Node::clone(&self.nodes[&id]);
            for (input, name) in std::mem::take(&mut node.parameters) {
                node.keyframes.remove(&input);
                match self.parameter(&name) {
                    Some(parameter) if parameter.value.is_null() => node.values.remove(&input),
                    Some(parameter) => node.values.insert(input, parameter.value.clone()),
                    None => None,
                };
            }
            (id, node)
        };
        self.with_members(ids).into_iter().map(copy).collect()
    }

    /// `ids` as a document of their own, without the wires that come from other nodes.
    pub fn extract(&self, ids: &BTreeSet<NodeId>) -> Self {
        let mut nodes = self.copies(ids);
        let kept: BTreeSet<NodeId> = nodes.keys().copied().collect();
        for node in nodes.values_mut() {
            node.group.take_if(|group| !kept.contains(group));
            node.cut_wires(|from| !kept.contains(&from.node));
        }
        Self { nodes: nodes.into_iter().map(|(id, node)| (id, Arc::new(node))).collect(), ..Self::default() }
    }

    /// The edit that adds another document's nodes to `group` with their top left at `corner`, and their new ids.
    pub fn paste(&self, other: &Self, corner: [i32; 2], group: Option<NodeId>) -> (Edit, BTreeSet<NodeId>) {
        let outermost = || other.nodes.iter().filter(|(_, node)| node.group.is_none());
        let least = |axis: usize| outermost().map(|(_, node)| node.position[axis]).min().unwrap_or(0);
        let nodes = other.copies(&outermost().map(|(&id, _)| id).collect());
        self.adding(nodes, [0, 1].map(|axis| corner[axis].saturating_sub(least(axis))), group)
    }

    /// The edit that copies `ids`, with the wires into them, and the ids of the copies.
    pub fn duplicate(&self, ids: &BTreeSet<NodeId>, offset: [i32; 2]) -> (Edit, BTreeSet<NodeId>) {
        self.adding(self.copies(ids), offset, ids.first().and_then(|id| self.nodes.get(id)?.group))
    }

    fn adding(
        &self,
        nodes: BTreeMap<NodeId, Node>,
        offset: [i32; 2],
        group: Option<NodeId>,
    ) -> (Edit, BTreeSet<NodeId>) {
        let new_ids: BTreeMap<NodeId, NodeId> = nodes.keys().copied().zip(self.free_ids()).collect();
        let mut outermost = BTreeSet::new();
        let renumber = |(mut node, &id): (Node, &NodeId)| {
            node.wires
                .values_mut()
                .flatten()
                .for_each(|from| from.node = *new_ids.get(&from.node).unwrap_or(&from.node));
            node.group = node.group.and_then(|old| new_ids.get(&old).copied());
            if node.group.is_none() {
                (node.group, node.position) = (group, node.moved_by(offset));
                outermost.insert(id);
            }
            (id, node)
        };
        (Edit::Insert(nodes.into_values().zip(new_ids.values()).map(renumber).collect()), outermost)
    }
}
