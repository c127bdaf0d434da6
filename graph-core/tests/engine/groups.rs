use std::collections::BTreeSet;
use std::path::Path;

use kiln_graph::document::{Document, Edit, Node, NodeId, Socket, project};
use kiln_graph::node::Part;
use kiln_graph::node::layout::{GROUP, IN};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::toys::{Graph, number, out, registry};

fn apply_all(graph: &mut Graph, edits: Vec<Edit>) {
    edits.into_iter().for_each(|edit| graph.apply(edit).unwrap());
}

fn collapse(graph: &mut Graph, ids: &[NodeId]) -> NodeId {
    let (edits, group) = graph.document.collapse(&ids.iter().copied().collect(), registry()).unwrap();
    apply_all(graph, edits);
    group
}

#[test]
fn grouping_and_rerouting_compute_nothing_again() {
    let mut graph = Graph::default();
    let five = graph.constant(5.0);
    let twice = graph.add("add", &[five, five]);
    let last = graph.add("add", &[twice, five]);
    assert_eq!(graph.run(last, 0.0), number(15.0, 3));
    let edits = graph.document.reroute(&[(out(five), Socket::new(last, "b"), [0, 0])], None, registry());
    apply_all(&mut graph, edits);
    let group = collapse(&mut graph, &[twice]);
    assert_eq!(
        [Part::GroupInput, Part::GroupOutput].map(|part| graph.document.ports(group, part, registry()).len()),
        [1, 1]
    );
    assert_eq!(graph.run(last, 0.0), number(15.0, 0));
}

#[test]
fn a_group_input_with_no_wire_holds_a_value_which_ungrouping_keeps() {
    let mut graph = Graph::default();
    let five = graph.constant(5.0);
    let twice = graph.add("add", &[five, five]);
    let group = collapse(&mut graph, &[twice]);
    let port = graph.document.ports(group, Part::GroupInput, registry())[0];
    graph.apply(Edit::Remove([five].into())).unwrap();
    graph.set(port, IN, 4.0);
    graph.apply(Edit::Expose(Socket::new(port, IN), "both".into())).unwrap();
    let edits = graph.document.ungroup(group, registry()).0;
    apply_all(&mut graph, edits);
    assert_eq!((graph.document.nodes.len(), graph.run(twice, 0.0)), (1, number(8.0, 1)));
    assert_eq!(graph.document.parameter_users("both").count(), 2);
}

#[test]
fn a_bypassed_node_passes_its_first_wire_or_else_nothing_and_dissolving_it_does_the_same() {
    let mut graph = Graph::default();
    let nine = graph.constant(9.0);
    let root = graph.add("root", &[nine]);
    let last = graph.add("add", &[root]);
    graph.apply(Edit::Bypass(root, true)).unwrap();
    assert_eq!(graph.run(last, 0.0).0, number(9.0, 0).0);
    graph.set(last, "a", 2.0);
    graph.apply(Edit::Bypass(nine, true)).unwrap();
    assert_eq!(graph.run(last, 0.0).0, number(2.0, 0).0);
    let edits = graph.document.dissolve(&[root].into(), registry());
    apply_all(&mut graph, edits);
    assert_eq!(graph.document.nodes[&last].wires_into("a"), [out(nine)]);
}

#[test]
fn groups_in_a_ring_or_past_the_limit_are_refused() {
    let ring = r#"{"kiln": 1, "nodes": [{"id": 1, "type": "layout.group", "group": 2}, {"id": 2, "type": "layout.group", "group": 1}]}"#;
    assert!(
        project::from_json(ring, Path::new("/"), registry()).unwrap_err().to_string().contains("nested past the limit")
    );
    let mut graph = Graph::default();
    let nest =
        |id: u32| Edit::Add(NodeId(id), Node { group: id.checked_sub(1).map(NodeId), ..Node::new(GROUP, [0, 0]) });
    assert_eq!((0..100).position(|id| graph.apply(nest(id)).is_err()), Some(Document::MAX_NESTING + 1));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn nested_groups_copy_as_text_and_come_apart_with_every_wire_as_it_was(
        sources in prop::collection::vec(prop::collection::vec(any::<prop::sample::Index>(), 0..3), 2..10),
        picks in prop::collection::vec(any::<u32>(), 1..4),
    ) {
        let mut graph = Graph::default();
        let mut ids = vec![graph.constant(1.0)];
        for own in sources {
            let own: Vec<NodeId> = own.iter().map(|index| *index.get(&ids)).collect();
            ids.push(graph.add("add", &own));
        }
        let (before, values): (_, Vec<_>) = (graph.document.clone(), ids.iter().map(|&id| graph.run(id, 0.0).0).collect());
        let outermost = |graph: &Graph| -> BTreeSet<NodeId> { graph.document.nodes.iter().filter(|(_, node)| node.group.is_none()).map(|(&id, _)| id).collect() };
        let groups: Vec<NodeId> = picks.iter().map(|bits| {
            let picked: Vec<NodeId> = (0..).zip(outermost(&graph)).filter(|(bit, _)| (bits | 1) >> bit & 1 == 1).map(|(_, id)| id).collect();
            collapse(&mut graph, &picked)
        }).collect();

        let text = project::to_json(&graph.document.extract(&outermost(&graph)), Path::new(""), registry());
        let mut other = Graph::default();
        other.apply(other.document.paste(&project::from_json(&text, Path::new(""), registry()).unwrap(), [5, 5], None).0).unwrap();
        prop_assert_eq!(ids.iter().map(|&id| other.run(id, 0.0).0).collect::<Vec<_>>(), values);

        for group in groups {
            let edits = graph.document.ungroup(group, registry()).0;
            apply_all(&mut graph, edits);
        }
        prop_assert!(graph.document.computes_same(&before));
    }
}

#[test]
fn a_bypassed_or_dissolved_group_passes_its_input_on_whatever_it_feeds_inside() {
    let mut graph = Graph::default();
    let [five, inner] = [5.0, 2.0].map(|value| graph.constant(value));
    let sum = graph.add("add", &[inner, five]);
    let last = graph.add("add", &[sum]);
    let group = collapse(&mut graph, &[inner, sum]);
    graph.apply(Edit::Bypass(group, true)).unwrap();
    assert_eq!(graph.run(last, 0.0).0, number(5.0, 0).0);
    let edits = graph.document.dissolve(&[group].into(), registry());
    apply_all(&mut graph, edits);
    assert_eq!(graph.document.nodes[&last].wires_into("a"), [out(five)]);
}
