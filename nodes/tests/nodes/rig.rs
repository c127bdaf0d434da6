//! Builds small graphs of real nodes.

use std::path::PathBuf;

use kiln_graph::Result;
use kiln_graph::bake::{Baked, Options, bake, explain, warnings};
use kiln_graph::document::{Document, Edit, Node, NodeId, Socket};
use kiln_graph::eval::{Evaluator, Progress};
use kiln_graph::value::{Image, Json, Value};
use kiln_nodes::registry;

pub struct Rig {
    pub document: Document,
    pub evaluator: Evaluator,
    pub time: f64,
    /// Of the last evaluation.
    pub warnings: Vec<String>,
    folder: tempfile::TempDir,
}

impl Rig {
    pub fn new() -> Self {
        let (document, evaluator, warnings) = Default::default();
        Self { document, evaluator, time: 0.0, warnings, folder: tempfile::tempdir().unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    /// `inputs` maps each input to its value, or to `{"from": "3.image"}` for a wire.
    pub fn add(&mut self, type_id: &str, inputs: Json) -> Added {
        let id = self.document.free_id();
        self.document.apply(Edit::Add(id, Node::new(type_id, [0, 0])), registry()).unwrap();
        self.set(Added(id), inputs);
        Added(id)
    }

    pub fn set(&mut self, node: Added, inputs: Json) {
        for (name, value) in inputs.as_object().unwrap() {
            let to = Socket::new(node.0, name);
            let edit = match value["from"].as_str() {
                Some(from) => Edit::Connect { from: from.to_owned().try_into().unwrap(), to },
                None => Edit::Set(to, value.clone()),
            };
            self.document.apply(edit, registry()).unwrap();
        }
    }

    pub fn get(&mut self, node: Added, output: &str) -> Result<Value> {
        let progress = Progress::default();
        let mut evaluation = self.evaluator.begin(&self.document, registry(), self.time, &progress);
        let value = evaluation.output(&Socket::new(node.0, output));
        self.warnings = warnings(&evaluation, &self.document, registry());
        value.map_err(|error| explain(error, &evaluation, &self.document, registry()))
    }

    pub fn image(&mut self, node: Added, output: &str) -> Image {
        let Value::Image(image) = self.get(node, output).unwrap() else { panic!("not an image") };
        image
    }

    /// Writes into the folder `out`.
    pub fn bake(&mut self) -> Result<Baked> {
        let (out, options) = (self.path("out"), Options { time: self.time, ..Options::default() });
        bake(&mut self.evaluator, &self.document, registry(), &out, &options, &Progress::default())
    }
}

#[derive(Clone, Copy)]
pub struct Added(pub NodeId);

impl Added {
    pub fn wire(self, output: &str) -> Json {
        serde_json::json!({"from": format!("{}.{output}", self.0.0)})
    }
}

pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(11);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
