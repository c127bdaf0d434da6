//! Every node, cancelled in the middle of its work.
//!
//! No clock is read. The job is cancelled at a chosen one of the node's own checks, and the node must end there. How
//! long it may go between checks is bounded by the worker, which leaves any node behind that overruns.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use kiln_graph::bake::FileList;
use kiln_graph::document::{Document, NodeId, Socket};
use kiln_graph::eval::{Evaluator, Progress};
use kiln_graph::value::Value;
use kiln_graph::{Error, Result};
use kiln_nodes::registry;
use serde_json::json;

use crate::extremes::wired;
use crate::rig::Rig;

/// Checks that the loops of one thread make as they wind up.
const MAX_CHECKS_AFTER: usize = 8;

/// An output's value, or nothing for an export.
type Outcome = Result<Option<Value>>;

/// Also gives how many checks were made while the node was at work. Check number `cancel_at` is the first to fail.
fn run(
    evaluator: &mut Evaluator,
    document: &Document,
    (node, output): (NodeId, Option<&str>),
    cancel_at: usize,
) -> (Outcome, usize) {
    let checks = Arc::new(AtomicUsize::new(0));
    let counter = checks.clone();
    let progress = Progress::observed(move |progress: &Progress, _| {
        if progress.task().0 == Some(node) && counter.fetch_add(1, Relaxed) == cancel_at {
            progress.cancel();
        }
    });
    let mut evaluation = evaluator.begin(document, registry(), 0.7, &progress);
    let outcome = match output {
        Some(output) => evaluation.output(&Socket::new(node, output)).map(Some),
        None => evaluation.export(node, &mut FileList::default()).map(|()| None),
    };
    (outcome, checks.load(Relaxed))
}

/// Gives how many checks it makes.
fn try_cancelling(document: &Document, work: (NodeId, Option<&str>), faults: &mut Vec<String>) -> usize {
    let (whole, checks) = run(&mut Evaluator::default(), document, work, usize::MAX);
    for cancel_at in [0, checks / 3, 2 * checks / 3, checks.saturating_sub(1)].into_iter().filter(|&at| at < checks) {
        let mut fault = |what: &str| {
            let type_id = &document.nodes[&work.0].type_id;
            faults.push(format!("{type_id} {:?}, cancelled at check {cancel_at} of {checks}: {what}", work.1));
        };
        let mut evaluator = Evaluator::default();
        let (outcome, made) = run(&mut evaluator, document, work, cancel_at);
        if outcome != Err(Error::Cancelled) {
            fault("it does not end as cancelled");
        }
        if made > cancel_at + 1 + MAX_CHECKS_AFTER {
            fault("it goes on working");
        }
        let again = run(&mut evaluator, document, work, usize::MAX).0;
        if !is_same(&again, &whole) {
            fault("it gives another result afterwards");
        }
    }
    checks
}

/// Layers and recipes are equal only to themselves.
fn is_same(a: &Outcome, b: &Outcome) -> bool {
    match (a, b) {
        (Ok(Some(Value::Mesh(a))), Ok(Some(Value::Mesh(b)))) => {
            (&a.positions, &a.faces, &a.attributes, &a.materials)
                == (&b.positions, &b.faces, &b.attributes, &b.materials)
        }
        (Ok(Some(Value::Particles(_))), Ok(Some(Value::Particles(_)))) => true,
        (Ok(Some(Value::Events(_))), Ok(Some(Value::Events(_)))) => true,
        _ => a == b,
    }
}

#[test]
fn every_node_ends_at_the_check_that_cancels_it_and_leaves_nothing_half_done() {
    let mut rig = Rig::new();
    let noise = rig.add("image.noise", json!({"size": 32}));
    let ball = rig.add("mesh.sphere", json!({"segments": 8, "rings": 6}));
    let grown = rig.add("tree.grow", json!({"levels": 1, "limbs": 2, "leaves": 1}));
    let tree = rig.then(grown, "tree.extract", json!({}));
    let bare = rig.document.clone();
    // On one thread, the checks come in the same order each time.
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let mut faults = Vec::new();
    let mut checks = 0;
    for declared in registry().iter().filter(|declared| !declared.part.is_relay()) {
        for mesh in [ball, tree] {
            rig.document = bare.clone();
            let node = wired(&mut rig, declared, mesh, noise).0;
            let outputs = declared.outputs.iter().map(|output| Some(output.id));
            for output in outputs.chain(declared.export.map(|_| None)) {
                checks += one_thread.install(|| try_cancelling(&rig.document, (node, output), &mut faults));
            }
            if !rig.document.upstream(node).contains(&mesh.0) {
                break;
            }
        }
    }
    assert!(faults.is_empty() && checks > 1000, "{checks} checks\n{}", faults.join("\n"));
}

#[test]
fn compare_can_stop_at_each_point_and_measures_a_small_ball_inside_a_large_one() {
    let mut rig = Rig::new();
    let large = rig.add("mesh.sphere", json!({"segments": 48, "rings": 24}));
    let small = rig.then(large, "mesh.transform", json!({"size": 0.01}));
    let compare = rig.then(small, "subdivision.compare", json!({"reference": large.wire("mesh")}));
    let (_, checks) = run(&mut Evaluator::default(), &rig.document, (compare.0, Some("mesh")), usize::MAX);
    let (points, reference) = (rig.mesh(small).positions, rig.mesh(large));
    assert!(checks >= points.len(), "{checks} checks");

    // Inside a convex solid, the nearest point lies on the nearest face's plane.
    let to_plane = |point: glam::Vec3, face: usize| {
        let corner = reference.positions[reference.faces.corners[reference.faces.range(face).start] as usize];
        reference.face_vector(face).normalize().dot(corner - point)
    };
    let measured = rig.mesh(compare);
    for (index, &point) in points.iter().enumerate().step_by(7) {
        let wanted = (0..reference.faces.len()).map(|face| to_plane(point, face)).fold(f32::INFINITY, f32::min);
        let got = measured.attribute("error").unwrap().get(index).x;
        assert!((got - wanted).abs() < 1e-5, "{got} is not {wanted}");
    }
}
