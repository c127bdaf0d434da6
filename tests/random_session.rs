//! Thousands of random edits, undos and scrubs, with the worker running.

use std::time::{Duration, Instant};

use kiln::editor::{Live, Session, Shown};
use kiln_graph::document::{Ease, Edit, Keyed, Keyframe, Node, Socket};
use kiln_graph::eval::{Evaluator, Progress};
use kiln_graph::node::Kind;
use kiln_graph::value::Value;
use kiln_nodes::lava::effect::LavaEffect;
use kiln_nodes::registry;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

/// Small enough that results are dropped all the time.
const BUDGET: usize = 200_000;
const NODES: usize = 12;
const TYPES: [&str; 18] = [
    "value.time",
    "value.maths",
    "image.noise",
    "image.shape",
    "image.blend",
    "image.blur",
    "image.levels",
    "image.switch",
    "lava.sim",
    "lava.material",
    "mesh.box",
    "mesh.cylinder",
    "mesh.transform",
    "mesh.material",
    "destruction.merge",
    "destruction.visibility_mask",
    "tree.wind",
    "attribute.from_image",
];

struct Dice(TestRng);

impl Dice {
    fn below(&mut self, end: usize) -> usize {
        self.0.next_u32() as usize % end
    }

    fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        (!items.is_empty()).then(|| items.swap_remove(self.below(items.len())))
    }
}

fn random_edits(session: &Session, dice: &mut Dice) -> Option<Vec<Edit>> {
    let document = session.document();
    let working: Vec<_> = document
        .nodes
        .keys()
        .filter_map(|&id| Some((id, registry().get(TYPES.iter().find(|own| **own == document.nodes[&id].type_id)?)?)))
        .collect();
    if working.len() < NODES {
        let mut node = Node::new(dice.pick(TYPES)?, [0, 0]);
        node.values
            .extend(["image.noise", "image.shape"].contains(&&*node.type_id).then(|| ("size".to_owned(), 32.into())));
        return Some(vec![Edit::Add(document.free_id(), node)]);
    }
    let (id, declared) = *dice.pick(&working)?;
    let input =
        dice.pick(declared.inputs.iter().filter(|input| !matches!(&input.kind, Kind::Number(range) if range.whole)))?;
    let to = Socket::new(id, input.id);
    let outputs = working
        .iter()
        .flat_map(|(id, declared)| declared.outputs.iter().map(|output| (Socket::new(*id, output.id), output.ty)));
    let (share, set) = (dice.below(5) as f64 / 4.0, |value| vec![Edit::Set(to.clone(), value)]);
    Some(match (dice.below(24), &input.kind) {
        (0, _) => document.dissolve(&[id].into(), registry()),
        (1, _) => vec![Edit::Bypass(*dice.pick(document.nodes.keys())?, dice.below(3) == 0)],
        (2, _) => document.collapse(&[id].into(), registry()).ok()?.0,
        (3, _) => document.ungroup(document.nodes[&id].group?, registry()).0,
        (4..8, _) => vec![Edit::View(Some(dice.pick(outputs)?.0))],
        (8..11, _) | (_, Kind::Wire(_)) => {
            vec![Edit::Connect { from: dice.pick(outputs.filter(|(_, ty)| *ty == input.ty()))?.0, to }]
        }
        (11, Kind::Number(_)) => vec![Edit::SetKeyframes(
            to,
            [0.0, 4.0].map(|time| Keyframe { time, value: Keyed::Number(share * time), ease: Ease::Linear }).into(),
        )],
        (12.., _) if dice.below(2) == 0 => {
            let input = dice.pick(declared.inputs.iter().filter(|input| !input.has_value()))?;
            vec![Edit::Connect {
                from: dice.pick(outputs.filter(|(_, ty)| *ty == input.ty()))?.0,
                to: Socket::new(id, input.id),
            }]
        }
        (_, Kind::Number(range)) => set((range.soft.start() + share * (range.soft.end() - range.soft.start())).into()),
        (_, Kind::Choice(options)) => set(dice.pick(*options)?.0.into()),
        (_, Kind::Switch) => set((share > 0.5).into()),
        (_, Kind::Vector | Kind::Color) => set([share, 1.0, 0.5].into()),
        _ => return None,
    })
}

fn frame(session: &mut Session) {
    session.live.receive();
    session.settle(false);
    assert!(session.live.cached_bytes <= BUDGET);
}

/// Waits for the worker, and compares the view with a fresh evaluation. Gives whether there was a picture.
fn shows_the_truth(session: &mut Session) -> bool {
    let start = Instant::now();
    frame(session);
    while session.live.progress().is_some() {
        assert!(start.elapsed() < Duration::from_secs(120), "the worker never finished");
        std::thread::sleep(Duration::from_micros(200));
        frame(session);
    }
    let errors = session.live.statuses.values().filter_map(|status| status.error.as_ref());
    errors.for_each(|error| assert!(!error.contains("internal error"), "{error}"));
    let (document, progress) = (session.document(), Progress::default());
    let fresh = document
        .view
        .as_ref()
        .map(|view| Evaluator::default().begin(document, registry(), session.time, &progress).output(view));
    assert_eq!(session.live.view_failed, matches!(fresh, Some(Err(_))));
    match (fresh, session.live.view.as_ref().map(|view| &view.shown)) {
        (Some(Err(_)), _) | (None, None) => return false,
        (Some(Ok(Value::Image(fresh))), Some(Shown::Image(shown, _))) => assert!(fresh == *shown),
        (Some(Ok(Value::Mesh(fresh))), Some(Shown::Model(shown))) => {
            // Fields that were made apart are never equal, so moving meshes are compared by where they are.
            let posed = |mesh| kiln_nodes::layers::pose_at(mesh, session.time, &progress).unwrap();
            assert!(fresh == shown.mesh || posed(fresh) == posed(shown.mesh.clone()));
        }
        (Some(Ok(Value::Melt(fresh))), Some(Shown::Model(shown))) => {
            assert!(fresh == shown.mesh.effect::<LavaEffect>().unwrap().melt)
        }
        (Some(Ok(Value::Data(_))), Some(Shown::Words(_))) => return false,
        (Some(Ok(fresh)), Some(Shown::Words(shown))) => assert_eq!(fresh.summary(), *shown),
        _ => panic!("the view shows another kind of thing"),
    }
    true
}

#[test]
fn the_view_is_never_stale_and_the_cache_keeps_its_budget() {
    let mut session = Session::new(Live::start(&egui::Context::default(), Evaluator::new(BUDGET)).unwrap());
    session.coloring = kiln::editor::Coloring::Attribute("none such".into());
    let (mut dice, mut pictures) = (Dice(TestRng::from_seed(RngAlgorithm::ChaCha, &[3; 32])), 0);
    for _ in 0..6000 {
        match dice.below(16) {
            0 => _ = session.history.undo(),
            1 => _ = session.history.redo(),
            2 | 3 => session.time = dice.below(40) as f64 / 8.0,
            4 => session.playing = !session.playing,
            _ => _ = random_edits(&session, &mut dice).map(|edits| session.edit_all("Edit", edits)),
        }
        session.advance(0.05);
        frame(&mut session);
        if dice.below(6) == 0 {
            session.playing = false;
            pictures += usize::from(shows_the_truth(&mut session));
        }
    }
    assert!(pictures > 200, "only {pictures} views had a picture");
}
