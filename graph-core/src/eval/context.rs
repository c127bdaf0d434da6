//! All that a running node can see: its inputs, the time and the source files.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use glam::{Vec3, Vec4};
use serde::de::DeserializeOwned;

use super::Progress;
use super::cache::Report;
use super::evaluation::{Answer, Evaluation, Question, Site, Stage, StageName};
use super::files::{Place, Sources};
use super::frozen::{Cause, Frozen};
use super::key::Key;
use crate::document::{NodeId, Offer};
use crate::node::Input;
use crate::value::field::{Dependence, Field};
use crate::value::{Image, Json, Melt, Mesh, Stored, Value};
use crate::{Error, Result, fail, memory};

const MAX_WARNINGS: usize = 20;

/// The record of one run.
pub(super) struct Dialogue {
    /// Each question, under the key of all the answers before it.
    pub questions: Vec<(Key, Question)>,
    /// All the answers together.
    pub answer: Answer,
    /// Every question had an answer, so the outcome can be cached.
    pub is_whole: bool,
    pub report: Report,
}

/// An input that can follow time, keyframes and Game Values in a game.
#[derive(Clone, Debug)]
pub struct Live {
    pub field: Field,
    /// Its value at the timeline's time.
    pub now: Vec4,
}

pub struct Context<'e, 'a> {
    evaluation: &'e mut Evaluation<'a>,
    site: Site<'a>,
    dialogue: Dialogue,
    /// Why a question went unanswered. It is the run's outcome, even if the node carries on.
    unanswered: Option<Error>,
    /// When the node last had control back. Time spent upstream is not its own.
    resumed: Instant,
}

/// Declares the getters of one type: `required` fails on an input with no wire, and `optional` does not.
macro_rules! getters {
    ($($required:ident $(, $optional:ident)?: $variant:ident => $ty:ty;)*) => {$(
        pub fn $required(&mut self, id: &str) -> Result<$ty> {
            match self.value(id)? {
                Value::$variant(value) => Ok(value),
                other => fail!("internal error: the input \"{id}\" holds {}", other.ty().name()),
            }
        }
        $(pub fn $optional(&mut self, id: &str) -> Result<Option<$ty>> {
            Ok(match self.values(id)?.pop() {
                Some(Value::$variant(value)) => Some(value),
                _ => None,
            })
        })?
    )*};
}

impl<'e, 'a> Context<'e, 'a> {
    pub(super) fn new(evaluation: &'e mut Evaluation<'a>, site: Site<'a>, first_key: Key) -> Self {
        let answer = Answer::constant(first_key);
        let dialogue = Dialogue { questions: Vec::new(), answer, is_whole: true, report: Report::default() };
        evaluation.progress.begin_task(Some(site.id), site.node.title(evaluation.registry), 0.0);
        Self { evaluation, site, dialogue, unanswered: None, resumed: Instant::now() }
    }

    pub(super) fn finish<T>(mut self, result: Result<T>) -> (Dialogue, Result<T>) {
        let result = self.unanswered.map_or(result, Err);
        self.dialogue.report.duration += self.resumed.elapsed();
        if let Err(Error::Failed(message)) = &result {
            self.dialogue.report.error = Some(message.clone());
        }
        (self.dialogue, result)
    }

    fn note_answer(&mut self, question: Question, answer: Answer) {
        self.dialogue.questions.push((self.dialogue.answer.key, question));
        self.dialogue.answer = self.dialogue.answer.then(&answer);
    }

    /// Asks something that other stages may have to run for.
    fn ask<T>(
        &mut self,
        question: Question,
        find: impl FnOnce(&mut Evaluation<'a>) -> Result<(Answer, T)>,
    ) -> Result<T> {
        self.dialogue.report.duration += self.resumed.elapsed();
        let (progress, site) = (self.progress(), self.site);
        let fraction = progress.fraction();
        let found = find(self.evaluation);
        progress.begin_task(Some(site.id), site.node.title(self.evaluation.registry), fraction);
        self.resumed = Instant::now();
        let (answer, value) = found.inspect_err(|error| {
            self.dialogue.is_whole = false;
            self.unanswered.get_or_insert_with(|| error.clone());
        })?;
        self.note_answer(question, answer);
        Ok(value)
    }

    fn declared(&self, id: &str) -> Result<(usize, &'a Input)> {
        let found = self.site.declared.inputs.iter().enumerate().find(|(_, input)| input.id == id);
        found.ok_or_else(|| format!("internal error: no input \"{id}\" is declared").into())
    }

    /// What the editor calls an input, for a message.
    pub fn label(&self, id: &str) -> Result<&'static str> {
        Ok(self.declared(id)?.1.label)
    }

    fn pull(&mut self, id: &str, at: Option<f64>) -> Result<Vec<Value>> {
        let ((index, input), site) = (self.declared(id)?, self.site);
        let values = self.ask(Question::Input(index, at), |evaluation| evaluation.input(site, input, at, true))?;
        if values.is_empty() && !input.optional {
            fail!("wire something into {}", input.label);
        }
        for value in &values {
            value.check_memory_to_use()?;
        }
        Ok(values)
    }

    /// The value on each wire of an input. Nothing upstream runs until it is asked for.
    pub fn values(&mut self, id: &str) -> Result<Vec<Value>> {
        self.pull(id, None)
    }

    pub fn value(&mut self, id: &str) -> Result<Value> {
        self.pull(id, None)?.pop().ok_or(Error::Blocked)
    }

    /// What an input would be with the timeline at `time`.
    pub fn value_at(&mut self, id: &str, time: f64) -> Result<Value> {
        self.optional_value_at(id, time)?.ok_or(Error::Blocked)
    }

    pub fn optional_value_at(&mut self, id: &str, time: f64) -> Result<Option<Value>> {
        Ok(self.pull(id, Some(time))?.pop())
    }

    /// An input as a field, whether it is wired to one, has keyframes or holds a value.
    pub fn field(&mut self, id: &str) -> Result<Field> {
        let label = self.declared(id)?.1.label;
        self.optional_field(id)?.ok_or_else(|| format!("wire something into {label}").into())
    }

    /// Whether an input has more than its default, for a node that can leave out what it would do with it.
    pub fn is_set(&mut self, id: &str) -> Result<bool> {
        let (index, input) = self.declared(id)?;
        let is_set = self.evaluation.document.is_set(self.site.node, input);
        self.note_answer(Question::IsSet(index), Answer::constant(Key::of(is_set)));
        Ok(is_set)
    }

    /// `None` for an optional input that is neither wired nor set.
    pub fn optional_field(&mut self, id: &str) -> Result<Option<Field>> {
        let (index, input) = self.declared(id)?;
        let site = self.site;
        self.ask(Question::Field(index), |evaluation| evaluation.input_field(site, input))
    }

    /// An input as a field that is the same all over the mesh.
    pub fn uniform_field(&mut self, id: &str) -> Result<Field> {
        let field = self.field(id)?;
        if field.varies() {
            let input = self.declared(id)?.1;
            fail!("{} needs one {}, but gets a field, which differs over the mesh", input.label, input.ty().name());
        }
        Ok(field)
    }

    /// The same, with its value now.
    pub fn live(&mut self, id: &str) -> Result<Live> {
        let field = self.uniform_field(id)?;
        let time = if field.depends().time { self.played_time() } else { 0.0 };
        Ok(Live { now: field.at(time), field })
    }

    getters! {
        number, optional_number: Number => f64;
        switch: Switch => bool;
        vector: Vector => Vec3;
        color: Color => Vec3;
        text: Text => String;
        data: Data => Arc<Json>;
        image, optional_image: Image => Image;
        mesh, optional_mesh: Mesh => Arc<Mesh>;
        melt: Melt => Melt;
    }

    pub fn float(&mut self, id: &str) -> Result<f32> {
        Ok(self.number(id)? as f32)
    }

    pub fn count(&mut self, id: &str) -> Result<usize> {
        Ok(self.number(id)? as usize)
    }

    /// A data input, read into its Rust form.
    pub fn parsed<T: DeserializeOwned>(&mut self, id: &str) -> Result<T> {
        let label = self.declared(id)?.1.label;
        T::deserialize(&*self.data(id)?).map_err(|error| Error::from_cause(error).at(label))
    }

    /// `None` while no file is chosen.
    pub fn path(&mut self, id: &str) -> Result<Option<PathBuf>> {
        Ok(Some(self.text(id)?).filter(|text| !text.is_empty()).map(PathBuf::from))
    }

    /// The parameter that sets this input for this run alone, if one does. Ask for the input's value first.
    pub fn overriding_parameter(&self, id: &str) -> Option<&'a str> {
        let parameter = self.evaluation.document.parameter(self.site.node.parameters.get(id)?)?;
        parameter.overridden.then_some(parameter.name.as_str())
    }

    /// The timeline's time in seconds. Only what asks for it is computed again when it changes.
    pub fn time(&mut self) -> f64 {
        self.note_answer(Question::Time, Answer::of_time(self.site.time, Frozen::at(self.site.id, Cause::OwnTime)));
        self.site.time
    }

    /// The same, for a result whose layer plays that change by itself, so that a game does not see it frozen.
    pub fn played_time(&mut self) -> f64 {
        self.note_answer(Question::PlayedTime, Answer::of_time(self.site.time, Frozen::default()));
        self.site.time
    }

    /// The time to bake a field at that depends on these. Baking freezes whatever a game could change in it.
    pub fn frozen_time(&mut self, depends: Dependence) -> f64 {
        if depends.game {
            self.note_answer(Question::GameValues, Answer::of_game_values(self.site.id));
        }
        if depends.time { self.time() } else { 0.0 }
    }

    /// For an export to a game: warns on each node upstream that bakes in what changes as the graph plays.
    pub fn warn_of_frozen_nodes(&mut self) {
        self.evaluation.warn_of(&self.dialogue.answer.frozen);
    }

    /// The name of a node upstream that bakes in what changes as the graph plays.
    pub fn first_frozen_node(&self) -> Option<String> {
        let (node, _) = *self.dialogue.answer.frozen.causes().first()?;
        Some(crate::bake::name_of(node, self.evaluation.document, self.evaluation.registry))
    }

    /// Whether anything that the node has taken in so far could differ at another time.
    pub fn has_used_time(&self) -> bool {
        self.dialogue.answer.timed
    }

    /// Work that several outputs share, done once and cached apart from them. A node has one for each type `T`.
    pub fn shared<T: Stored>(&mut self, compute: fn(&mut Context) -> Result<T>) -> Result<Arc<T>> {
        let run = Arc::new(move |context: &mut Context| Ok(Arc::new(compute(context)?) as Arc<dyn Stored>));
        let (stage, site) = (Stage { name: StageName::Value(std::any::type_name::<T>()), run }, self.site);
        let stored = self.ask(Question::Stage(stage.clone()), |evaluation| evaluation.reach(site, &stage, true))?;
        stored.and_then(|stored| (stored as Arc<dyn Any + Send + Sync>).downcast().ok()).ok_or(Error::Blocked)
    }

    pub fn node(&self) -> NodeId {
        self.site.id
    }

    pub fn progress(&self) -> &'a Progress {
        self.evaluation.progress
    }

    /// A readout that the node shows.
    pub fn note(&mut self, text: String) {
        self.dialogue.report.notes.push(text);
    }

    /// The editor shows it as a button.
    pub fn offer(&mut self, offer: impl Into<Offer>) {
        self.dialogue.report.offer = Some(offer.into());
    }

    /// Fails the run if memory was short. An importer would skip the texture that it could not load, and the result
    /// would then depend on how much memory was free.
    fn stop_at_shortage(&mut self, error: &Error) {
        if memory::is_shortage(error) {
            self.unanswered.get_or_insert_with(|| error.clone());
        }
    }

    pub fn warn(&mut self, message: String) {
        self.stop_at_shortage(&Error::Failed(message.clone()));
        let warnings = &mut self.dialogue.report.warnings;
        if warnings.len() < MAX_WARNINGS && !warnings.contains(&message) {
            warnings.push(message);
        }
    }
}

impl Sources for Context<'_, '_> {
    fn read(&mut self, path: &Path) -> Result<Vec<u8>> {
        let (key, bytes) = self.evaluation.evaluator.files.read(path);
        self.evaluation.sources.insert(path.to_owned());
        self.note_answer(Question::Source(Place::File(path.to_owned())), Answer::constant(key));
        // What is made of a file, and a working copy of that, are each about as large as the file.
        let bytes = bytes.and_then(|bytes| memory::check(bytes.len(), 2).map(|()| bytes));
        bytes.inspect_err(|error| self.stop_at_shortage(&error.clone().at(path.display())))
    }

    fn list(&mut self, folder: &Path) -> Vec<String> {
        let (key, names) = self.evaluation.evaluator.files.list(folder);
        self.note_answer(Question::Source(Place::Folder(folder.to_owned())), Answer::constant(key));
        names
    }

    fn warn(&mut self, message: String) {
        Context::warn(self, message);
    }
}
