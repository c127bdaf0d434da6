use std::path::Path;

use kiln_graph::document::{Document, Ease, Edit, History, Keyed, Keyframe, Node, NodeId, Socket, project};
use kiln_graph::eval::{Evaluator, Progress};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::toys::{apply, out, registry};

const NODES: u32 = 8;

fn edit() -> impl Strategy<Value = Edit> {
    let id = || (0..NODES).prop_map(NodeId);
    let input = || (id(), prop::sample::select(&["a", "b"])).prop_map(|(id, name)| Socket::new(id, name));
    let name = || prop::sample::select(&["p", "q"]).prop_map(String::from);
    let types = prop::sample::select(&["add", "add", "pick", "time", "later", "root", "solve"]);
    let key = (0..4i32, -2..5i32).prop_map(|(time, value)| Keyframe {
        time: time.into(),
        value: Keyed::Number(value.into()),
        ease: Ease::Smooth,
    });
    prop_oneof![
        6 => (id(), types).prop_map(|(id, type_id)| Edit::Add(id, Node::new(type_id, [0, 0]))),
        8 => (id(), input()).prop_map(|(from, to)| Edit::Connect { from: out(from), to }),
        4 => (input(), -2..4i32).prop_map(|(socket, value)| Edit::Set(socket, value.into())),
        1 => (id(), input()).prop_map(|(from, to)| Edit::Disconnect { from: out(from), to }),
        1 => id().prop_map(|id| Edit::Remove([id].into())),
        1 => (id(), any::<[i32; 2]>()).prop_map(|to| Edit::Move(vec![to])),
        1 => (input(), prop::collection::vec(key, 0..3)).prop_map(|(socket, keys)| Edit::SetKeyframes(socket, keys)),
        1 => (input(), name()).prop_map(|(socket, name)| Edit::Expose(socket, name)),
        1 => input().prop_map(Edit::Unexpose),
        1 => (id(), any::<bool>()).prop_map(|(id, bypassed)| Edit::Bypass(id, bypassed)),
        1 => (name(), name()).prop_map(|(from, to)| Edit::RenameParameter { from, to }),
        1 => id().prop_map(|id| Edit::View(Some(out(id)))),
    ]
}

fn json(document: &Document) -> String {
    project::to_json(document, Path::new("/"), registry())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn cached_equals_uncached(
        steps in prop::collection::vec((edit(), 0..3i32, prop::bool::weighted(0.1)), 1..80),
        budget in prop::sample::select(&[0, 3_000, 20_000, 1 << 20]),
    ) {
        let (mut history, mut warm, progress) = (History::default(), Evaluator::new(budget), Progress::default());
        for (edit, time, undo) in steps {
            apply(&mut history, "edit", vec![edit]).ok();
            history.close_step();
            undo.then(|| history.undo());
            let document = history.document();
            let mut cached = warm.begin(document, registry(), time.into(), &progress);
            for &id in document.nodes.keys() {
                let fresh = Evaluator::default().begin(document, registry(), time.into(), &progress).output(&out(id));
                prop_assert_eq!(cached.output(&out(id)), fresh);
            }
            prop_assert!(warm.cached_bytes() <= budget);
        }
    }

    #[test]
    fn undo_and_redo_retrace_the_same_json(edits in prop::collection::vec(edit(), 1..80)) {
        let mut history = History::default();
        let mut trail = vec![json(history.document())];
        for edit in edits {
            apply(&mut history, "edit", vec![edit]).ok();
            history.close_step();
            let text = json(history.document());
            prop_assert_eq!(&project::from_json(&text, Path::new("/"), registry()).unwrap(), &**history.document());
            trail.push(text);
        }
        trail.dedup();
        for earlier in trail.iter().rev().skip(1) {
            prop_assert!(history.undo());
            prop_assert_eq!(&json(history.document()), earlier);
        }
        prop_assert!(!history.undo());
        while history.redo() {}
        prop_assert_eq!(Some(json(history.document())), trail.pop());
    }
}
