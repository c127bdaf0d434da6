//! Work that is told to stop, and does not.

use std::sync::{Mutex, mpsc};
use std::time::Duration;

use kiln_graph::Error;
use kiln_graph::bake::{Options, bake_with_leave};
use kiln_graph::eval::{Evaluator, Progress, Worker};

use crate::toys::{Graph, out, registry};

const A_LONG_WAIT: Duration = Duration::from_secs(60);

#[test]
fn a_job_that_never_checks_is_left_behind_and_the_next_keeps_its_cache_and_gets_threads() {
    let mut graph = Graph::default();
    let constant = graph.constant(2.0);
    let mut worker = Worker::start(Evaluator::default(), || ()).unwrap();
    let (started, has_started) = mpsc::channel();
    let (_release, gate) = mpsc::channel::<()>();
    let document = graph.document.clone();
    let stuck = worker.replace(move |evaluator, progress| {
        evaluator.begin(&document, registry(), 0.0, progress).output(&out(constant)).unwrap();
        started.send(()).unwrap();
        let gate = Mutex::new(gate);
        rayon::broadcast(|_| gate.lock().unwrap().recv().ok());
    });
    has_started.recv_timeout(A_LONG_WAIT).unwrap();

    let (sender, outcome) = mpsc::channel();
    worker.replace(move |evaluator, progress| {
        let runs = evaluator.runs();
        let value = evaluator.begin(&graph.document, registry(), 0.0, progress).output(&out(constant));
        rayon::broadcast(|_| ());
        sender.send((value, evaluator.runs() - runs)).unwrap();
    });
    assert_eq!(outcome.recv_timeout(A_LONG_WAIT), Ok((Ok(2.0.into()), 0)));
    assert!(stuck.is_left_behind());
}

#[test]
fn a_bake_that_was_left_behind_writes_nothing_when_it_wakes() {
    let mut graph = Graph::default();
    let export = graph.add("write", &[]);
    graph.set(export, "file", "a.txt");
    let folder = tempfile::tempdir().unwrap();
    let progress = Progress::default();
    let (_never, outcome) = mpsc::channel::<()>();
    let mut stall = |_| {
        progress.cancel();
        assert_eq!(progress.wait_for(&outcome, || true), None);
        Ok(())
    };
    let Graph { evaluator, document } = &mut graph;
    let baked =
        bake_with_leave(evaluator, document, registry(), folder.path(), &Options::default(), &progress, &mut stall);
    assert_eq!(baked.err(), Some(Error::Cancelled));
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}
