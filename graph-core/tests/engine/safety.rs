//! Records, mistyped inputs and shortages of memory.

use kiln_graph::bake::{Checker, Options, Record, bake};
use kiln_graph::eval::{Evaluator, Progress};
use kiln_graph::memory;

use crate::toys::{Graph, number, registry};

fn writing(value: f64) -> Graph {
    let mut graph = Graph::default();
    let export = graph.add("write", &[]);
    graph.set(export, "file", "a.txt");
    graph.set(export, "a", value);
    graph
}

#[test]
fn a_record_holds_the_bytes_that_its_own_bake_wrote() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path();
    let options = Options::default();
    let run = |graph: &Graph| {
        let mut evaluator = Evaluator::default();
        let baked = bake(&mut evaluator, &graph.document, registry(), out, &options, &Progress::default()).unwrap();
        (evaluator, baked)
    };
    let first = writing(1.0);
    let (evaluator, baked) = run(&first);
    run(&writing(2.0));
    let job = Record::job(&first.document, registry(), out, &options);
    let record = Record::new(job, &evaluator, out, Some(baked), &mut Checker::default());
    assert!(!record.is_current(job, out, &mut Checker::default()), "the file is the other bake's");
    run(&first);
    assert!(record.is_current(job, out, &mut Checker::default()));
}

#[test]
fn a_mistyped_input_or_field_is_named_even_on_a_node_that_does_not_run() {
    let mut graph = writing(1.0);
    let unused = graph.add("length", &[]);
    let node = std::sync::Arc::make_mut(graph.document.nodes.get_mut(&unused).unwrap());
    node.values.insert("fiel".into(), "a.txt".into());
    node.unknown.insert("valeus".into(), 1.into());
    let folder = tempfile::tempdir().unwrap();
    let Graph { evaluator, document } = &mut graph;
    let baked = bake(evaluator, document, registry(), folder.path(), &Options::default(), &Progress::default());
    let warnings = baked.unwrap().warnings;
    assert!(warnings[0].contains("no input \"fiel\"") && warnings[0].contains("did you mean \"file\""), "{warnings:?}");
    assert!(warnings[1].contains("\"valeus\"") && warnings.len() == 2, "{warnings:?}");
}

#[test]
fn a_shortage_fails_its_node_alone_and_is_tried_again() {
    let mut graph = Graph::default();
    let (greedy, modest) = (graph.add("greedy", &[]), graph.constant(2.0));
    for _ in 0..2 {
        let (result, runs) = graph.run(greedy, 0.0);
        let error = result.unwrap_err();
        assert!(memory::is_shortage(&error) && error.to_string().contains("needs about 1048576.0 GiB"), "{error}");
        assert_eq!(runs, 1);
    }
    assert_eq!(graph.run(modest, 0.0), number(2.0, 1));
}
