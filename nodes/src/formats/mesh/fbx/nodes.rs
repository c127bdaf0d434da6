//! The tree of nodes: which are hidden, and which are levels of detail.

use std::collections::HashSet;

use super::property;
use crate::formats::mesh::Selection;
use crate::formats::mesh::scene::{Object, Standing, level_in_name};

/// Each node that has a mesh, in the file's order.
pub fn objects<'a>(file: &'a ufbx::Scene, selection: &Selection) -> Vec<Object<&'a ufbx::Node>> {
    let hidden_layers = file.display_layers.iter().filter(|layer| !layer.visible);
    let in_hidden_layer: HashSet<u32> =
        hidden_layers.flat_map(|layer| layer.nodes.iter()).map(|node| node.element.typed_id).collect();
    let is_off = |node: &ufbx::Node, switch: &str| property(&node.element, switch) == Some(0.0);

    // What each node has from its parent. Parents come first in the list.
    let mut inherited = vec![Standing::default(); file.nodes.len()];
    let mut objects = Vec::new();
    for node in &file.nodes {
        let from_parent = std::mem::take(&mut inherited[node.element.typed_id as usize]);
        let mut standing = from_parent.clone();
        standing.is_hidden &= !is_off(node, "Visibility Inheritance");
        standing = standing.named(&node.element.name);
        // A group shows and hides its levels as the camera moves.
        let is_a_level = node.parent.as_ref().is_some_and(|parent| is_lod_group(parent));
        standing.is_hidden |= !is_a_level && (is_off(node, "Visibility") || is_off(node, "Show"));
        standing.is_hidden |= in_hidden_layer.contains(&node.element.typed_id);

        let passed_on = if node.mesh.is_some() { standing.below_a_mesh(&from_parent) } else { standing.clone() };
        if is_lod_group(node) {
            let levels = levels_of(node);
            for (level, child) in levels.iter().enumerate() {
                inherited[child.element.typed_id as usize] = passed_on.at_level(level, levels.len(), selection);
            }
        } else {
            for child in node.children.iter() {
                inherited[child.element.typed_id as usize] = passed_on.clone();
            }
        }
        if node.mesh.is_some() {
            objects.push(Object { name: node.element.name.to_string(), standing, source: node });
        }
    }
    objects
}

fn is_lod_group(node: &ufbx::Node) -> bool {
    node.attrib_type == ufbx::ElementType::LodGroup
}

/// From the finest. That is the order of their connections, unless their names all give another.
fn levels_of(group: &ufbx::Node) -> Vec<&ufbx::Node> {
    let mut levels: Vec<&ufbx::Node> = Vec::from_iter(&group.children);
    if levels.iter().all(|level| level_in_name(&level.element.name).is_some()) {
        levels.sort_by_cached_key(|level| level_in_name(&level.element.name));
    } else {
        let connections = &group.element.connections_dst;
        levels.sort_by_cached_key(|level| {
            connections.iter().position(|connection| connection.src.element_id == level.element.element_id)
        });
    }
    levels
}
