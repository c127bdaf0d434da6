use kiln_graph::Result;
use kiln_graph::document::{Edit, History, Node, NodeId, Socket};
use kiln_graph::node::Part;
use kiln_graph::node::layout::IN;
use kiln_graph::value::Value;

use crate::toys::{Graph, apply, out, registry};

/// Two uses of a group that adds 1 to its input. The first is given 10, and the second the first's result.
struct Uses {
    history: History,
    groups: [NodeId; 2],
    /// It reads the second.
    result: NodeId,
}

impl Uses {
    fn new() -> Self {
        let mut graph = Graph::default();
        let ten = graph.constant(10.0);
        let sum = graph.add("add", &[ten]);
        graph.set(sum, "b", 1.0);
        let result = graph.add("add", &[sum]);
        let (edits, first) = graph.document.collapse(&[sum].into(), registry()).unwrap();
        let mut uses = Self { history: History::new(graph.document), groups: [first; 2], result };
        uses.apply(edits.into_iter().chain([Edit::linking(first, "plus")])).unwrap();
        let (edit, copies) = uses.history.document().duplicate(&[first].into(), [0, 0]);
        uses.apply([edit]).unwrap();
        uses.groups[1] = *copies.first().unwrap();
        uses.apply([
            Edit::Connect {
                from: out(uses.port(0, Part::GroupOutput)),
                to: Socket::new(uses.port(1, Part::GroupInput), IN),
            },
            Edit::Connect { from: out(uses.port(1, Part::GroupOutput)), to: Socket::new(result, "a") },
        ])
        .unwrap();
        uses
    }

    fn apply(&mut self, edits: impl IntoIterator<Item = Edit>) -> Result<()> {
        self.history.close_step();
        apply(&mut self.history, "Edit", edits.into_iter().collect())
    }

    fn port(&self, which: usize, part: Part) -> NodeId {
        self.history.document().ports(self.groups[which], part, registry())[0]
    }

    /// The node that feeds a use's output.
    fn last_in(&self, which: usize) -> NodeId {
        self.history.document().nodes[&self.port(which, Part::GroupOutput)].wires_into(IN)[0].node
    }

    fn set_addend(&mut self, which: usize, value: f64) {
        self.apply([Edit::Set(Socket::new(self.last_in(which), "b"), value.into())]).unwrap();
    }

    fn value(&self) -> f64 {
        let mut graph = Graph { document: (**self.history.document()).clone(), ..Graph::default() };
        let Ok(Value::Number(value)) = graph.run(self.result, 0.0).0 else { panic!("no number") };
        value
    }
}

#[test]
fn an_edit_in_either_use_reaches_the_other_in_the_same_step() {
    let mut uses = Uses::new();
    assert_eq!(uses.value(), 12.0);
    uses.set_addend(1, 5.0);
    assert_eq!(uses.value(), 20.0);

    let (added, sum) = (uses.history.document().free_id(), uses.last_in(0));
    uses.apply([
        Edit::Add(added, Node { group: Some(uses.groups[0]), ..Node::new("add", [0, 0]) }),
        Edit::Connect { from: out(sum), to: Socket::new(added, "a") },
        Edit::Connect { from: out(sum), to: Socket::new(added, "b") },
        Edit::Connect { from: out(added), to: Socket::new(uses.port(0, Part::GroupOutput), IN) },
    ])
    .unwrap();
    assert_eq!(uses.value(), ((10.0 + 5.0) * 2.0 + 5.0) * 2.0);
    uses.apply(uses.history.document().dissolve(&[uses.last_in(1)].into(), registry())).unwrap();
    assert_eq!(uses.value(), 20.0);
    uses.history.undo();
    assert_eq!(uses.value(), 70.0);
}

#[test]
fn a_single_group_goes_its_own_way_and_takes_the_others_nodes_when_linked_again() {
    let mut uses = Uses::new();
    uses.apply([Edit::linking(uses.groups[1], "")]).unwrap();
    uses.set_addend(1, 100.0);
    assert_eq!(uses.value(), 111.0);
    uses.apply([Edit::linking(uses.groups[1], "plus")]).unwrap();
    assert_eq!(uses.value(), 12.0, "its sockets keep their wires");
    uses.set_addend(1, 2.0);
    assert_eq!(uses.value(), 14.0);
}

#[test]
fn a_use_inside_another_linked_group_follows_too_and_one_inside_itself_is_refused() {
    let mut uses = Uses::new();
    let piece = uses.history.document().extract(&[uses.groups[0]].into());
    let (inside_itself, _) = uses.history.document().paste(&piece, [0, 0], Some(uses.groups[1]));
    assert!(uses.apply([inside_itself]).unwrap_err().to_string().contains("a use of itself"));

    let (edits, outer) = uses.history.document().collapse(&[uses.groups[0]].into(), registry()).unwrap();
    uses.apply(edits.into_iter().chain([Edit::linking(outer, "around")])).unwrap();
    uses.apply([uses.history.document().duplicate(&[outer].into(), [0, 0]).0]).unwrap();
    for (which, addend) in [(0, 7.0), (1, 8.0)] {
        uses.set_addend(which, addend);
        let nodes = uses.history.document().nodes.values();
        assert_eq!(nodes.filter(|node| node.values.get("b") == Some(&addend.into())).count(), 3);
        assert_eq!(uses.value(), 10.0 + 2.0 * addend);
    }
}
