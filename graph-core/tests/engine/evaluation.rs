use std::sync::mpsc;
use std::time::Duration;

use kiln_graph::Error;
use kiln_graph::document::{Ease, Edit, Keyed, Keyframe, Socket};
use kiln_graph::eval::{Evaluator, Progress, Worker};

use crate::toys::{Graph, number, out, registry};

const A_LONG_WAIT: Duration = Duration::from_secs(60);

#[test]
fn an_edit_runs_only_what_lies_downstream_and_a_move_runs_nothing() {
    let mut graph = Graph::default();
    let (left, right) = (graph.constant(9.0), graph.constant(16.0));
    let roots = [graph.add("root", &[left]), graph.add("root", &[right])];
    let sum = graph.add("add", &roots);
    assert_eq!(graph.run(sum, 0.0), number(7.0, 5));
    graph.apply(Edit::Move(vec![(left, [50, 50])])).unwrap();
    assert_eq!(graph.run(sum, 0.0), number(7.0, 0));
    graph.set(left, "a", 25.0);
    assert_eq!(graph.run(sum, 0.0), number(9.0, 3));
    graph.set(left, "a", 9.0);
    assert_eq!(graph.run(sum, 0.0), number(7.0, 0), "going back is a cache hit");
}

#[test]
fn time_reruns_only_the_nodes_that_use_it() {
    let mut graph = Graph::default();
    let sources = [graph.constant(1.0), graph.add("time", &[])];
    let sum = graph.add("add", &sources);
    assert_eq!(graph.run(sum, 2.0), number(3.0, 3));
    assert_eq!(graph.run(sum, 5.0), number(6.0, 2));
    let later = graph.add("later", &[sum]);
    assert_eq!(graph.run(later, 4.0), number(6.0, 1));
}

#[test]
fn an_input_that_is_not_asked_for_is_not_evaluated() {
    let mut graph = Graph::default();
    let sources = [graph.constant(4.0), graph.add("panic", &[])];
    let pick = graph.add("pick", &sources);
    assert_eq!(graph.run(pick, 0.0), number(4.0, 2));
}

#[test]
fn errors_and_panics_stay_on_their_node_and_block_only_what_depends_on_them() {
    let mut graph = Graph::default();
    let (negative, panics) = (graph.constant(-1.0), graph.add("panic", &[]));
    let fails = graph.add("root", &[negative]);
    let blocked = [graph.add("add", &[fails]), graph.add("add", &[panics])];
    let free = graph.add("add", &[negative, negative]);
    for _ in ["computed", "cached"] {
        let progress = Progress::default();
        let mut evaluation = graph.evaluator.begin(&graph.document, registry(), 0.0, &progress);
        assert_eq!(blocked.map(|id| evaluation.output(&out(id))), [Err(Error::Blocked), Err(Error::Blocked)]);
        assert_eq!(evaluation.output(&out(free)), Ok((-2.0).into()));
        let statuses = evaluation.statuses();
        assert_eq!(statuses[&fails].error.as_deref(), Some("negative"));
        assert_eq!(statuses[&panics].error.as_deref(), Some("internal error: on purpose"));
        assert!(blocked.iter().all(|id| statuses[id].blocked && statuses[id].error.is_none()));
        assert!(!statuses[&free].blocked && !statuses[&negative].blocked);
    }
}

#[test]
fn a_chain_of_ten_thousand_nodes_evaluates_on_a_small_stack() {
    let chain = || {
        let mut graph = Graph::default();
        let first = graph.constant(0.0);
        let last = (1..10_000).fold(first, |previous, _| {
            let id = graph.add("add", &[previous]);
            graph.set(id, "b", 1.0);
            id
        });
        assert_eq!(graph.run(last, 0.0), number(9_999.0, 10_000));
        graph.set(first, "a", 1.0);
        assert_eq!(graph.run(last, 0.0), number(10_000.0, 10_000));
        let closing = Edit::Connect { from: out(last), to: Socket::new(first, "a") };
        assert_eq!(graph.apply(closing), Err("that wire would make a loop".into()));
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(chain).unwrap().join().unwrap();
}

#[test]
fn a_ladder_of_diamonds_stays_linear_with_no_cache_at_all() {
    let mut graph = Graph { evaluator: Evaluator::new(0), ..Graph::default() };
    let first = graph.constant(1.0);
    let last = (0..40).fold(first, |previous, _| graph.add("add", &[previous, previous]));
    let (value, runs) = graph.run(last, 0.0);
    assert_eq!(value, Ok(2f64.powi(40).into()));
    assert!(runs <= 2 * 41, "{runs} runs");
}

#[test]
fn the_cache_keeps_to_its_budget_and_drops_the_oldest() {
    let budget = 3 << 20 | 1 << 19;
    let mut graph = Graph { evaluator: Evaluator::new(budget), ..Graph::default() };
    let image = graph.add("image", &[]);
    let mut runs_for = |shade: f64| {
        graph.set(image, "a", shade);
        let runs = graph.run(image, 0.0).1;
        assert!(graph.evaluator.cached_bytes() <= budget);
        runs
    };
    assert_eq!([1.0, 2.0, 3.0, 1.0, 4.0, 1.0, 3.0, 2.0].map(&mut runs_for), [1, 1, 1, 0, 1, 0, 0, 1]);
}

#[test]
fn a_drag_keeps_where_it_began_and_ended_and_nothing_between() {
    let mut graph = Graph::default();
    let image = graph.add("image", &[]);
    let mut runs_for = |shade: u8, sweep: Option<u64>| {
        graph.set(image, "a", f64::from(shade));
        let (before, progress) = (graph.evaluator.runs(), Progress::default());
        graph.evaluator.begin(&graph.document, registry(), 0.0, &progress).in_sweep(sweep).output(&out(image)).unwrap();
        (graph.evaluator.runs() - before, graph.evaluator.cached_bytes() >> 20)
    };
    // Each image is one MiB.
    assert_eq!(runs_for(0, None), (1, 1));
    (1..=20).for_each(|shade| assert_eq!(runs_for(shade, Some(1)), (1, 2)));
    (21..=40).for_each(|shade| assert_eq!(runs_for(shade, Some(2)), (1, 3)));
    assert_eq!([0, 20, 40, 10].map(|shade| runs_for(shade, None).0), [0, 0, 0, 1]);
}

#[test]
fn keyframes_animate_an_input_unless_it_feeds_a_slow_solve() {
    let mut graph = Graph::default();
    let animated = graph.constant(0.0);
    let keys = [(3.0, 30.0), (1.0, 10.0)]
        .map(|(time, value)| Keyframe { time, value: Keyed::Number(value), ease: Ease::Linear })
        .to_vec();
    graph.apply(Edit::SetKeyframes(Socket::new(animated, "a"), keys.clone())).unwrap();
    assert_eq!([0.0, 1.5, 9.0].map(|time| graph.run(animated, time).0), [10.0, 15.0, 30.0].map(|x| Ok(x.into())));

    let solve = graph.add("solve", &[animated]);
    assert!(graph.apply(Edit::SetKeyframes(Socket::new(solve, "a"), keys)).is_err());
    assert!(graph.run(solve, 0.0).0.unwrap_err().to_string().contains("cannot change with time"));
}

#[test]
fn a_source_is_read_again_when_it_appears_or_changes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("source.txt");
    let mut graph = Graph::default();
    let length = graph.add("length", &[]);
    graph.set(length, "file", path.to_str().unwrap());
    assert_eq!(graph.run(length, 0.0).0, Err("there is no such file".into()));
    assert!(!graph.evaluator.sources_changed());
    for (text, runs) in [("abc", 1), ("abcde", 1), ("abc", 0)] {
        std::fs::write(&path, text).unwrap();
        assert!(graph.evaluator.sources_changed());
        assert_eq!(graph.run(length, 0.0), number(text.len() as f64, runs));
    }
}

#[test]
fn a_newer_job_cancels_the_one_under_way() {
    let mut graph = Graph::default();
    let (endless, quick) = (graph.add("endless", &[]), graph.constant(2.0));
    let (sender, events) = mpsc::channel();
    let mut worker = Worker::start(Evaluator::default(), || ()).unwrap();
    for id in [endless, quick] {
        let (document, sender) = (graph.document.clone(), sender.clone());
        worker.replace(move |evaluator, progress| {
            sender.send(None).unwrap();
            sender.send(Some(evaluator.begin(&document, registry(), 0.0, progress).output(&out(id)))).unwrap();
        });
        if id == endless {
            assert_eq!(events.recv_timeout(A_LONG_WAIT), Ok(None));
        }
    }
    let results: Vec<_> = (0..3).filter_map(|_| events.recv_timeout(A_LONG_WAIT).unwrap()).collect();
    assert_eq!(results, [Err(Error::Cancelled), Ok(2.0.into())]);
}
