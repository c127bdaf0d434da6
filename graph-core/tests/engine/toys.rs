use std::sync::LazyLock;

use kiln_graph::document::{Document, Edit, History, Node, NodeId, Socket};
use kiln_graph::eval::files::Sources;
use kiln_graph::eval::{Evaluator, Progress};
use kiln_graph::node::{Category, Input, NodeType, Registry};
use kiln_graph::value::{Image, Json, Role, Type, Value};
use kiln_graph::{Result, fail};

pub fn registry() -> &'static Registry {
    static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
        let toy = |id| NodeType::new(id, id, Category::Value, "");
        let number = |id| Input::number(id, id, 0.0, -1e300..=1e300);
        let gives = |node: NodeType, compute| node.output("out", "out", Type::Number, "", compute);
        Registry::new(vec![
            gives(
                toy("add").input(number("a")).input(number("b")),
                |cx| Ok((cx.number("a")? + cx.number("b")?).into()),
            ),
            gives(toy("pick").input(number("a")).input(number("b")), |cx| match cx.number("a")? {
                a if a > 0.0 => Ok(a.into()),
                _ => Ok(cx.number("b")?.into()),
            }),
            gives(toy("time"), |cx| Ok(cx.time().into())),
            gives(toy("later").input(number("a")), |cx| {
                let time = cx.time();
                cx.value_at("a", time + 1.0)
            }),
            gives(toy("root").input(number("a")), |cx| match cx.number("a")? {
                a if a < 0.0 => fail!("negative"),
                a => Ok(a.sqrt().into()),
            }),
            gives(toy("solve").input(number("a").fixed()), |cx| cx.value("a")),
            gives(toy("panic"), |_| panic!("on purpose")),
            gives(toy("greedy"), |_| kiln_graph::memory::check(1 << 25, 1 << 25).map(|()| 0.0.into())),
            gives(toy("endless"), |cx| {
                loop {
                    cx.progress().check()?;
                    std::thread::yield_now();
                }
            }),
            gives(toy("length").input(Input::path("file", "file", &["txt"])), |cx| {
                let path = cx.path("file")?.unwrap_or_default();
                Ok((cx.read(&path)?.len() as f64).into())
            }),
            toy("image").input(number("a")).output("out", "out", Type::Image, "", |cx| {
                Ok(Image::from_bytes(1024, 1024, Role::Data, vec![cx.number("a")? as u8; 1 << 20]).into())
            }),
            toy("write").input(number("a")).input(Input::text("file", "file", "")).exports(|cx, files| {
                files.add(&cx.text("file")?, || {
                    let number = cx.number("a")?;
                    Ok(move || if number == 13.0 { fail!("unlucky") } else { Ok(number.to_string().into_bytes()) })
                })
            }),
        ])
    });
    &REGISTRY
}

pub fn out(id: NodeId) -> Socket {
    Socket::new(id, "out")
}

#[derive(Default)]
pub struct Graph {
    pub document: Document,
    pub evaluator: Evaluator,
}

impl Graph {
    pub fn apply(&mut self, edit: Edit) -> Result<()> {
        self.document.apply(edit, registry())
    }

    /// Adds a node, with `sources` wired to its inputs `a` and `b`.
    pub fn add(&mut self, type_id: &str, sources: &[NodeId]) -> NodeId {
        let id = self.document.free_id();
        let wires = ["a", "b"].into_iter().zip(sources).map(|(input, &from)| (input.to_owned(), vec![out(from)]));
        self.document.nodes.insert(id, Node { wires: wires.collect(), ..Node::new(type_id, [0, 0]) }.into());
        id
    }

    pub fn set(&mut self, id: NodeId, input: &str, value: impl Into<Json>) {
        self.apply(Edit::Set(Socket::new(id, input), value.into())).unwrap();
    }

    pub fn constant(&mut self, value: f64) -> NodeId {
        let id = self.add("add", &[]);
        self.set(id, "a", value);
        id
    }

    /// The output, and how many nodes ran for it.
    pub fn run(&mut self, id: NodeId, time: f64) -> (Result<Value>, u64) {
        let (before, progress) = (self.evaluator.runs(), Progress::default());
        let result = self.evaluator.begin(&self.document, registry(), time, &progress).output(&out(id));
        (result, self.evaluator.runs() - before)
    }
}

pub fn number(value: f64, runs: u64) -> (Result<Value>, u64) {
    (Ok(Value::Number(value)), runs)
}

/// Applies all of `edits` or none, within the open undo step.
pub fn apply(history: &mut History, label: &'static str, edits: Vec<Edit>) -> Result<()> {
    history
        .change(label, registry(), |document| edits.into_iter().try_for_each(|edit| document.apply(edit, registry())))
}
