//! All that the search can add as one node: each type, each of its operations, and what other tools have a node for.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use kiln_graph::document::{Document, Edit, Node, NodeId};
use kiln_graph::node::{Category, Kind, NodeType};
use kiln_graph::value::Json;
use kiln_nodes::fields::typing_a_formula;
use kiln_nodes::registry;
use serde::Deserialize;

use super::sheet::ends_fields;
use crate::editor::controls::formula;
use crate::editor::session::apply_all;

/// With no label, it only gives its node more names.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Synonym {
    label: Option<String>,
    node: String,
    names: String,
    values: BTreeMap<String, Json>,
    formula: Option<String>,
    output: Option<String>,
}

static SYNONYMS: LazyLock<Vec<Synonym>> =
    LazyLock::new(|| serde_json::from_str(include_str!("synonyms.json")).expect("the built-in list is tested"));

pub struct Addable {
    pub label: &'static str,
    pub declared: &'static NodeType,
    pub synonyms: &'static str,
    /// Whether it is the type as it comes, and not set up as something else.
    pub is_plain: bool,
    /// The one that it is for, if that is not its first.
    pub output: Option<&'static str>,
    pub node: Node,
}

pub static ALL: LazyLock<Vec<Addable>> = LazyLock::new(|| {
    let mut all = Vec::from_iter(registry().iter().map(plain));
    all.extend(SYNONYMS.iter().filter_map(set_up));
    for declared in registry().iter().filter(|declared| declared.category == Category::Value) {
        let Some(Kind::Choice(operations)) = declared.find_input("operation").map(|input| &input.kind) else {
            continue;
        };
        for (id, label) in *operations {
            if !all.iter().any(|other| other.label == *label && other.declared.id == declared.id) {
                let mut variant = Addable { label, synonyms: "", is_plain: false, ..plain(declared) };
                variant.node.values.insert("operation".to_owned(), (*id).into());
                all.push(variant);
            }
        }
    }
    all
});

/// Small nodes show all their inputs. Large ones start folded, which still shows their important inputs.
fn starts_expanded(declared: &NodeType) -> bool {
    match declared.category {
        Category::Value => true,
        Category::Field => !ends_fields(declared) && !declared.inputs.iter().any(formula::is_formula),
        _ => false,
    }
}

fn plain(declared: &'static NodeType) -> Addable {
    let synonym = SYNONYMS.iter().find(|synonym| synonym.node == declared.id && synonym.label.is_none());
    Addable {
        label: declared.label,
        declared,
        synonyms: synonym.map_or("", |synonym| &synonym.names),
        is_plain: true,
        output: None,
        node: Node { expanded: starts_expanded(declared), ..Node::of_type(declared, [0, 0]) },
    }
}

fn set_up(synonym: &'static Synonym) -> Option<Addable> {
    let (label, declared) = (synonym.label.as_deref()?, registry().get(&synonym.node)?);
    let mut node = plain(declared).node;
    if let Some(formula) = &synonym.formula {
        let (mut document, id) = (Document::default(), NodeId(1));
        document.apply(Edit::Add(id, node), registry()).ok()?;
        let edits = typing_a_formula(&document, id, formula);
        apply_all(&mut document, edits).ok()?;
        node = Node { label: label.to_owned(), ..Node::clone(&document.nodes[&id]) };
    }
    node.values.extend(synonym.values.clone());
    Some(Addable {
        label,
        declared,
        synonyms: &synonym.names,
        is_plain: false,
        output: synonym.output.as_deref(),
        node,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_synonym_names_a_node_with_its_inputs_and_outputs() {
        for synonym in SYNONYMS.iter() {
            let declared = registry().get(&synonym.node).expect(&synonym.node);
            for (input, value) in &synonym.values {
                declared.find_input(input).expect(input).read(value).unwrap();
            }
            assert!(synonym.output.as_ref().is_none_or(|id| declared.find_output(id).is_some()), "{}", synonym.node);
            assert_eq!(set_up(synonym).is_some(), synonym.label.is_some());
        }
    }
}
