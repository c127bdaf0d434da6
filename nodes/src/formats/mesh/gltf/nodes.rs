//! The tree of nodes: where each one is, and which are in the scene.

use std::collections::HashSet;

use glam::{DMat4, Mat4};
use gltf::{Document, Node};
use kiln_graph::eval::files::Sources;
use kiln_graph::{Result, fail};

use crate::formats::listed;
use crate::formats::mesh::Selection;
use crate::formats::mesh::scene::{Object, Standing};

pub struct Layout<'a> {
    /// Each node's transform to the world. A joint needs one even if it is in no scene.
    pub transforms: Vec<DMat4>,
    /// The scene's nodes that have a mesh, in the file's order.
    pub objects: Vec<Object<Node<'a>>>,
}

struct Tree<'a> {
    document: &'a Document,
    selection: &'a Selection,
    /// The nodes that stand in for another at a distance. They are reached only through that one.
    coarser: HashSet<usize>,
}

pub fn lay_out<'a>(document: &'a Document, selection: &'a Selection, sources: &mut dyn Sources) -> Result<Layout<'a>> {
    let coarser = document.nodes().flat_map(|node| coarser_levels(document, &node)).map(|node| node.index()).collect();
    let tree = Tree { document, selection, coarser };
    let parentless = parentless(document);

    let mut placed = Vec::new();
    let scenes = document.default_scene().into_iter().chain(document.scenes()).map(|scene| scene.nodes().collect());
    // An exporter may leave an empty scene in front.
    for roots in scenes.chain([parentless.clone()]) {
        placed = tree.walk(roots)?;
        if document.nodes().any(|node| node.mesh().is_some() && placed[node.index()].is_some()) {
            break;
        }
    }
    let anywhere = tree.walk(parentless).unwrap_or_default();

    let (mut layout, mut outside) = (Layout { transforms: Vec::new(), objects: Vec::new() }, Vec::new());
    for (node, place) in document.nodes().zip(placed) {
        let known = place.as_ref().or(anywhere.get(node.index()).and_then(Option::as_ref));
        layout.transforms.push(known.map_or(DMat4::IDENTITY, |(transform, _)| *transform));
        if node.mesh().is_none() {
            continue;
        }
        match place {
            Some((_, standing)) => layout.objects.push(Object { name: name_of(&node), standing, source: node }),
            None => outside.push(name_of(&node)),
        }
    }
    if !outside.is_empty() {
        sources.warn(format!("objects outside the file's main scene are left out: {}", listed(&outside)));
    }
    Ok(layout)
}

pub fn parentless(document: &Document) -> Vec<Node<'_>> {
    let children: HashSet<usize> = document.nodes().flat_map(|node| node.children()).map(|node| node.index()).collect();
    document.nodes().filter(|node| !children.contains(&node.index())).collect()
}

pub fn name_of(node: &Node) -> String {
    let name = node.name().filter(|name| !name.is_empty()).or_else(|| node.mesh()?.name());
    name.map_or_else(|| format!("node_{}", node.index()), str::to_owned)
}

fn coarser_levels<'a>(document: &'a Document, node: &Node) -> Vec<Node<'a>> {
    let ids = node.extension_value("MSFT_lod").and_then(|extension| extension["ids"].as_array());
    let ids = ids.into_iter().flatten().filter_map(|id| id.as_u64()).filter(|&id| id != node.index() as u64);
    ids.filter_map(|id| document.nodes().nth(id as usize)).collect()
}

impl<'a> Tree<'a> {
    /// The transform and the standing of each node under `roots`.
    fn walk(&self, roots: Vec<Node<'a>>) -> Result<Vec<Option<(DMat4, Standing)>>> {
        let mut placed = vec![None; self.document.nodes().len()];
        let mut waiting: Vec<_> = roots.into_iter().map(|node| (node, DMat4::IDENTITY, Standing::default())).collect();
        while let Some((finest, parent, inherited)) = waiting.pop() {
            if self.coarser.contains(&finest.index()) {
                continue;
            }
            let mut levels = coarser_levels(self.document, &finest);
            levels.insert(0, finest);
            for (level, node) in levels.iter().enumerate() {
                let inherited = match levels.len() {
                    1 => inherited.clone(),
                    count => inherited.at_level(level, count, self.selection),
                };
                let mut standing = inherited.named(&name_of(node));
                standing.is_hidden |=
                    node.extension_value("KHR_node_visibility").is_some_and(|json| json["visible"] == false);
                let passed_on =
                    if node.mesh().is_some() { standing.below_a_mesh(&inherited) } else { standing.clone() };
                let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
                match placed[node.index()].replace((transform, standing)) {
                    None => waiting.extend(node.children().map(|child| (child, transform, passed_on.clone()))),
                    // Several nodes may name one coarser level.
                    Some(_) if level > 0 => {}
                    Some(_) => {
                        let (index, name) = (node.index(), name_of(node));
                        fail!("node {index} (\"{name}\") is in the scene twice, or is its own ancestor")
                    }
                }
            }
        }
        Ok(placed)
    }
}
