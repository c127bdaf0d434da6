//! The evaluation of one snapshot of a document.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::cache::{Entry, Report};
use super::files::Place;
use super::frozen::{Cause, Frozen};
use super::inputs::as_value;
use super::key::Key;
use super::{Context, Evaluator, Progress};
use crate::bake::FileList;
use crate::document::{Document, Node, NodeId, Offer, Socket};
use crate::error::contain_panic;
use crate::node::{Form, NodeType, Output, Registry};
use crate::value::field::Field;
use crate::value::{Stored, Value};
use crate::{Error, Result, fail, memory};

/// One cached piece of a node's work: an output, or something that its outputs share.
#[derive(Clone)]
pub(super) struct Stage {
    pub name: StageName,
    pub run: Arc<StageFn>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum StageName {
    Declaration,
    /// An output by its id, or shared work by its type's name.
    Value(&'static str),
    Field(&'static str),
    Export,
    /// What an export downstream has found to be frozen here.
    Frozen,
}

type StageFn = dyn Fn(&mut Context) -> Result<Arc<dyn Stored>> + Send + Sync;

/// Something that a running node asks for.
#[derive(Clone)]
pub(super) enum Question {
    /// An input by its index, at the given time or else the current one.
    Input(usize, Option<f64>),
    /// An input by its index, as a field.
    Field(usize),
    /// Whether an input, by its index, has more than its default.
    IsSet(usize),
    Time,
    /// The time, for a result that a layer plays by itself in a game.
    PlayedTime,
    /// That a game changes nothing, for a result that is baked.
    GameValues,
    Source(Place),
    Stage(Stage),
}

/// An answer, named by its content.
#[derive(Clone)]
pub(super) struct Answer {
    pub key: Key,
    /// It depends on the current time.
    pub timed: bool,
    pub frozen: Frozen,
}

impl Answer {
    pub fn constant(key: Key) -> Self {
        Self { key, timed: false, frozen: Frozen::default() }
    }

    pub fn of_time(time: f64, frozen: Frozen) -> Self {
        Self { key: Key::of(time.to_bits()), timed: true, frozen }
    }

    pub fn of_game_values(node: NodeId) -> Self {
        Self { key: Key::of("game"), timed: false, frozen: Frozen::at(node, Cause::OwnGameValues) }
    }

    pub fn then(&self, next: &Self) -> Self {
        Self { key: self.key.then(next.key), timed: self.timed || next.timed, frozen: self.frozen.and(&next.frozen) }
    }
}

/// A node at a moment.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub id: NodeId,
    pub node: &'a Node,
    pub declared: &'a NodeType,
    pub time: f64,
}

/// What a node shows on the canvas.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    pub error: Option<String>,
    /// It could not run, because of an error upstream.
    pub blocked: bool,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
    /// How long its results took to compute, whenever that was.
    pub duration: Duration,
}

/// What this evaluation knows of a stage.
#[derive(Clone)]
struct Visit {
    outcome: Result<Answer>,
    /// Set when the value had to be computed twice, so that a small cache cannot make the work grow exponentially.
    pinned: Option<Arc<dyn Stored>>,
    runs: u32,
}

/// A stage's answer, and its value if that was wanted.
type Reached = (Answer, Option<Arc<dyn Stored>>);

pub struct Evaluation<'a> {
    pub(super) evaluator: &'a mut Evaluator,
    pub(super) document: &'a Document,
    pub(super) registry: &'a Registry,
    pub(super) progress: &'a Progress,
    time: f64,
    /// By node, stage and the bits of the time, which is `None` for what is the same at all times.
    visits: FxHashMap<(NodeId, StageName, Option<u64>), Visit>,
    reports: BTreeMap<(NodeId, StageName), Option<Arc<Report>>>,
    /// For a node that can give values or fields, whether it takes in something that is only a field.
    pub(super) takes_in_fields: FxHashMap<NodeId, bool>,
    used_time: bool,
    is_in_sweep: bool,
    /// Each file that the results so far depend on.
    pub(crate) sources: BTreeSet<PathBuf>,
}

impl Evaluator {
    /// Starts to evaluate one snapshot of a document, with the timeline at `time` seconds.
    pub fn begin<'a>(
        &'a mut self,
        document: &'a Document,
        registry: &'a Registry,
        time: f64,
        progress: &'a Progress,
    ) -> Evaluation<'a> {
        Evaluation {
            evaluator: self,
            document,
            registry,
            progress,
            time,
            visits: FxHashMap::default(),
            reports: BTreeMap::new(),
            takes_in_fields: FxHashMap::default(),
            used_time: false,
            is_in_sweep: false,
            sources: BTreeSet::new(),
        }
    }
}

impl<'a> Evaluation<'a> {
    /// Makes this a step of the drag or playback with that number, if there is one. A node's result then takes the
    /// place in the cache of the one from the step before.
    pub fn in_sweep(mut self, sweep: Option<u64>) -> Self {
        sweep.into_iter().for_each(|id| self.evaluator.sweep.begin_step(id));
        self.is_in_sweep = sweep.is_some();
        self
    }

    /// The value of an output. After an error, [`Evaluation::statuses`] says where it lies.
    pub fn output(&mut self, socket: &Socket) -> Result<Value> {
        if self.needs_field_form(socket)
            && let Some(field) = self.field(socket)?
        {
            if field.varies() {
                fail!("it is a field, which has a value only on a mesh");
            }
            self.used_time |= field.depends().time;
            let (_, output) = self.output_site(socket, self.time)?;
            return Ok(as_value(field.at(self.time), output.ty));
        }
        let (answer, value) = self.reach_output(socket, self.time, true).inspect_err(|_| self.used_time = true)?;
        self.used_time |= answer.timed;
        value.ok_or(Error::Blocked)
    }

    /// An output as a field; `None` if it has no field form.
    pub fn field(&mut self, socket: &Socket) -> Result<Option<Field>> {
        if matches!(self.output_site(socket, self.time)?.1.form, Form::Value) {
            return Ok(None);
        }
        let (answer, field) = self.reach_field(socket, self.time).inspect_err(|_| self.used_time = true)?;
        self.used_time |= answer.timed;
        Ok(Some(field))
    }

    /// The nodes upstream of an output that a game would see frozen.
    pub fn frozen(&mut self, socket: &Socket) -> Result<Vec<(NodeId, Cause)>> {
        if self.needs_field_form(socket) {
            return Ok(self.reach_field(socket, self.time)?.0.frozen.causes());
        }
        Ok(self.reach_output(socket, self.time, false)?.0.frozen.causes())
    }

    /// Puts a warning on each node at which an export's input froze.
    pub(super) fn warn_of(&mut self, frozen: &Frozen) {
        for causes in frozen.causes().chunk_by(|a, b| a.0 == b.0) {
            let warning = |(_, cause): &(NodeId, Cause)| {
                format!("frozen in a game, so it is exported as it is at {:.2} s: {}", self.time, cause.explain())
            };
            let report = Report { warnings: causes.iter().map(warning).collect(), ..Report::default() };
            self.reports.insert((causes[0].0, StageName::Frozen), Some(Arc::new(report)));
        }
    }

    /// A name for an output's content, which is often known without its value.
    pub fn key(&mut self, socket: &Socket) -> Result<Key> {
        if self.needs_field_form(socket) {
            let (answer, field) = self.reach_field(socket, self.time).inspect_err(|_| self.used_time = true)?;
            // A field that varies is drawn by a shader, which follows the time by itself.
            let is_timed_value = field.depends().time && !field.varies();
            self.used_time |= answer.timed || is_timed_value;
            return Ok(answer.key.then(Key::of(is_timed_value.then_some(self.time.to_bits()))));
        }
        let (answer, _) = self.reach_output(socket, self.time, false).inspect_err(|_| self.used_time = true)?;
        self.used_time |= answer.timed;
        Ok(answer.key)
    }

    /// Lets an export node add its files. Other nodes add none.
    pub fn export(&mut self, id: NodeId, files: &mut FileList) -> Result<()> {
        let site = self.site(id, self.time)?;
        let Some(export) = site.declared.export.filter(|_| !self.document.is_bypassed(id)) else { return Ok(()) };
        let mut context = Context::new(self, site, Key::of(()));
        let result = contain_panic(|| export(&mut context, files));
        let (dialogue, result) = context.finish(result);
        self.used_time |= dialogue.answer.timed;
        self.record(id, StageName::Export, &result, Arc::new(dialogue.report));
        result
    }

    /// Each file that the results so far depend on.
    pub fn sources(&self) -> &BTreeSet<PathBuf> {
        &self.sources
    }

    /// Whether anything evaluated so far could differ at another time.
    pub fn used_time(&self) -> bool {
        self.used_time
    }

    /// The status of each node that has been reached.
    pub fn statuses(&self) -> BTreeMap<NodeId, Status> {
        let mut statuses = BTreeMap::<NodeId, Status>::new();
        for ((id, _), report) in &self.reports {
            let status = statuses.entry(*id).or_default();
            let Some(report) = report else {
                status.blocked = true;
                continue;
            };
            status.error = status.error.take().or_else(|| report.error.clone());
            status.duration += report.duration;
            for (shown, lines) in [(&mut status.warnings, &report.warnings), (&mut status.notes, &report.notes)] {
                let fresh: Vec<String> = lines.iter().filter(|line| !shown.contains(line)).cloned().collect();
                shown.extend(fresh);
            }
        }
        for (id, status) in &mut statuses {
            status.blocked &= status.error.is_none();
            if let Some(node) = self.document.nodes.get(id) {
                status.warnings.extend(node.ignored_settings(self.registry));
            }
        }
        statuses
    }

    /// For each node that knows of one, a change that would mend its result.
    pub fn offers(&self) -> BTreeMap<NodeId, Offer> {
        let mut offers = BTreeMap::new();
        for ((id, _), report) in &self.reports {
            if let Some(offer) = report.as_ref().and_then(|report| report.offer.as_ref()) {
                offers.entry(*id).or_insert_with(|| offer.clone());
            }
        }
        offers
    }

    fn record<T>(&mut self, id: NodeId, stage: StageName, result: &Result<T>, report: Arc<Report>) {
        match result {
            Err(Error::Cancelled) => {}
            Err(Error::Blocked) => drop(self.reports.insert((id, stage), None)),
            _ => drop(self.reports.insert((id, stage), Some(report))),
        }
    }

    /// Fails on the node itself, for a fault that keeps it from running at all.
    fn refuse<T>(&mut self, id: NodeId, message: String) -> Result<T> {
        let report = Report { error: Some(message.clone()), ..Report::default() };
        self.reports.insert((id, StageName::Declaration), Some(Arc::new(report)));
        Err(Error::Failed(message))
    }

    fn site(&mut self, id: NodeId, time: f64) -> Result<Site<'a>> {
        let Some(node) = self.document.nodes.get(&id) else { fail!("there is no node {}", id.0) };
        match self.registry.get(&node.type_id) {
            Some(declared) => Ok(Site { id, node, declared, time }),
            None => self.refuse(id, format!("this version of Kiln has no node of type \"{}\"", node.type_id)),
        }
    }

    /// The node and the output behind a socket.
    pub(super) fn output_site(&mut self, socket: &Socket, time: f64) -> Result<(Site<'a>, &'a Output)> {
        let Some(socket) = self.document.resolve(socket, self.registry) else {
            return Err(Error::Failed("it passes nothing on, as no wire of that type leads into it".into()));
        };
        let site = self.site(socket.node, time)?;
        let Some(output) = site.declared.find_output(&socket.name) else {
            return self.refuse(site.id, format!("it has no output \"{}\"", socket.name));
        };
        Ok((site, output))
    }

    pub(super) fn reach_output(
        &mut self,
        socket: &Socket,
        time: f64,
        wants_value: bool,
    ) -> Result<(Answer, Option<Value>)> {
        let (site, output) = self.output_site(socket, time)?;
        let compute = output.compute;
        let stage =
            Stage { name: StageName::Value(output.id), run: Arc::new(move |context| Ok(Arc::new(compute(context)?))) };
        let (answer, stored) = self.reach(site, &stage, wants_value)?;
        Ok((answer, stored.and_then(|stored| (&*stored as &dyn Any).downcast_ref::<Value>().cloned())))
    }

    /// The one place where evaluation recurses. The stack grows on the heap, so chains can be of any length.
    pub(super) fn reach(&mut self, site: Site<'a>, stage: &Stage, wants_value: bool) -> Result<Reached> {
        // The margin is what a node's own code may use.
        stacker::maybe_grow(1 << 20, 16 << 20, || self.reach_on_this_stack(site, stage, wants_value))
    }

    fn reach_on_this_stack(&mut self, site: Site<'a>, stage: &Stage, wants_value: bool) -> Result<Reached> {
        self.progress.check()?;
        let slot = |timed: bool| (site.id, stage.name, timed.then_some(site.time.to_bits()));
        let visited = self.visits.get(&slot(false)).or_else(|| self.visits.get(&slot(true))).cloned();
        let known = visited.or_else(|| Some(Visit { outcome: self.replay(site, stage)?, pinned: None, runs: 0 }));

        let mut value = known.as_ref().and_then(|visit| match &visit.outcome {
            Ok(answer) if wants_value => visit.pinned.clone().or_else(|| self.cached_value(answer.key)),
            _ => None,
        });
        let visit = match known {
            Some(visit) if visit.outcome.is_err() || !wants_value || value.is_some() => visit,
            _ => {
                let result = self.run(site, stage);
                let runs = known.map_or(0, |visit| visit.runs) + 1;
                value = result.as_ref().ok().map(|(_, value)| value.clone());
                Visit { outcome: result.map(|(answer, _)| answer), pinned: value.clone().filter(|_| runs > 1), runs }
            }
        };
        let outcome = visit.outcome.clone();
        self.visits.insert(slot(outcome.as_ref().map_or(true, |answer| answer.timed)), visit);
        Ok((outcome?, value))
    }

    fn cached_value(&mut self, key: Key) -> Option<Arc<dyn Stored>> {
        match self.evaluator.cache().get(value_key(key))? {
            Entry::Holds(value) => Some(value),
            _ => None,
        }
    }

    /// Follows the cached dialogue of a stage to its end, if the cache has all of it.
    fn replay(&mut self, site: Site<'a>, stage: &Stage) -> Option<Result<Answer>> {
        let mut so_far = Answer::constant(first_key(site, stage));
        loop {
            let entry = self.evaluator.cache().get(so_far.key)?;
            let (outcome, report) = match entry {
                Entry::Asks(question) => match self.answer(site, &question) {
                    Ok(answer) => {
                        so_far = so_far.then(&answer);
                        continue;
                    }
                    // The fault is this node's own, and running it will report it.
                    Err(Error::Failed(_)) => return None,
                    Err(error) => (Err(error), Arc::default()),
                },
                Entry::Ends(report) => (report.error.clone().map_or(Ok(so_far), |text| Err(text.into())), report),
                Entry::Holds(_) => return None,
            };
            self.record(site.id, stage.name, &outcome, report);
            return Some(outcome);
        }
    }

    fn answer(&mut self, site: Site<'a>, question: &Question) -> Result<Answer> {
        match question {
            Question::Input(index, at) => Ok(self.input(site, &site.declared.inputs[*index], *at, false)?.0),
            Question::Field(index) => Ok(self.input_field(site, &site.declared.inputs[*index])?.0),
            Question::IsSet(index) => {
                Ok(Answer::constant(Key::of(self.document.is_set(site.node, &site.declared.inputs[*index]))))
            }
            Question::Time => Ok(Answer::of_time(site.time, Frozen::at(site.id, Cause::OwnTime))),
            Question::GameValues => Ok(Answer::of_game_values(site.id)),
            Question::PlayedTime => Ok(Answer::of_time(site.time, Frozen::default())),
            Question::Source(place) => {
                if let Place::File(path) = place {
                    self.sources.insert(path.clone());
                }
                Ok(Answer::constant(self.evaluator.files.key(place)))
            }
            Question::Stage(stage) => Ok(self.reach(site, stage, false)?.0),
        }
    }

    fn run(&mut self, site: Site<'a>, stage: &Stage) -> Result<(Answer, Arc<dyn Stored>)> {
        self.evaluator.runs += 1;
        let mut context = Context::new(self, site, first_key(site, stage));
        let result = contain_panic(|| (stage.run)(&mut context));
        let (dialogue, result) = context.finish(result);
        let report = Arc::new(dialogue.report);
        self.record(site.id, stage.name, &result, report.clone());

        for (key, question) in dialogue.questions {
            self.evaluator.cache().insert(key, Entry::Asks(question));
        }
        let may_pass = |error: &Error| matches!(error, Error::Blocked | Error::Cancelled) || memory::is_shortage(error);
        if dialogue.is_whole && !result.as_ref().is_err_and(may_pass) {
            self.evaluator.cache().insert(dialogue.answer.key, Entry::Ends(report));
        }
        let (value, key) = (result?, value_key(dialogue.answer.key));
        if self.is_in_sweep {
            for old in self.evaluator.sweep.replace((site.id, stage.name), key) {
                self.evaluator.cache().remove(old);
            }
        }
        self.evaluator.cache().insert(key, Entry::Holds(value.clone()));
        Ok((dialogue.answer, value))
    }
}

fn first_key(site: Site, stage: &Stage) -> Key {
    Key::of((site.declared.id, stage.name))
}

fn value_key(key: Key) -> Key {
    key.then(key)
}
