//! Keeps the results on screen up to date. The worker evaluates the viewed output first, and then every other node.

mod job;
mod schedule;
mod updates;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use kiln_graph::Result;
use kiln_graph::document::{Document, NodeId, Offer, Socket};
use kiln_graph::eval::{Cause, Evaluator, Key, Progress, Status, Worker};
use kiln_graph::node::Part;
use kiln_graph::node::layout::OUT;
use kiln_graph::value::{Image, Value};
use kiln_nodes::registry;

use crate::render::painted::Legend;
use crate::render::{Model, Models};
use job::Job;
use schedule::{Changes, RequestState, Scope};
use updates::{Update, UpdateSender};

/// Work that ends sooner shows no progress, which would only flicker.
pub const PROGRESS_DELAY: Duration = Duration::from_millis(250);

/// A value, made ready to draw.
#[derive(Clone)]
pub enum Shown {
    Model(Model),
    /// With the range of its values.
    Image(Image, [f32; 2]),
    Words(String),
}

impl Shown {
    pub fn model(&self) -> Option<&Model> {
        if let Self::Model(model) = self { Some(model) } else { None }
    }
}

#[derive(Clone)]
pub struct Preview {
    pub key: Key,
    pub shown: Shown,
    /// Of the attribute that it is coloured by.
    pub legend: Option<Legend>,
}

/// The output that a node's thumbnail shows: its first one, or for an export node the one that it takes in.
pub fn preview_socket(document: &Document, id: NodeId) -> Option<Socket> {
    let node_type = document.node_type(id, registry())?;
    match node_type.outputs.first() {
        Some(output) => Some(Socket::new(id, output.id)),
        None if node_type.part == Part::Group => {
            Some(Socket::new(*document.ports(id, Part::GroupOutput, registry()).first()?, OUT))
        }
        None => document.nodes[&id].wires_into(node_type.inputs.first()?.id).first().cloned(),
    }
}

/// What the panels want besides the view.
#[derive(Clone, PartialEq)]
pub struct PanelNeeds {
    pub probes: BTreeSet<Socket>,
    pub attribute: Option<String>,
    pub particle_view: crate::render::ParticleView,
}

/// What is changing the results from frame to frame.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Pace {
    pub playing: bool,
    pub dragging: bool,
}

/// The newest job, and how far it has come.
struct Request {
    document: Arc<Document>,
    time: f64,
    progress: Arc<Progress>,
    needs: PanelNeeds,
    state: RequestState,
}

impl Request {
    fn has_same_results_as(&self, document: &Arc<Document>) -> bool {
        Arc::ptr_eq(&self.document, document)
            || self.document.view == document.view && self.document.computes_same(document)
    }
}

pub struct Live {
    worker: Worker,
    models: Arc<Mutex<Models>>,
    sender: UpdateSender,
    updates: Receiver<(u64, Update)>,
    request: Option<Request>,
    /// Updates from before this request are about another project, or come late from a job that was left behind.
    first_serial: u64,
    /// The last good result of the viewed output, which stays on screen through errors.
    pub view: Option<Preview>,
    pub view_failed: bool,
    pub probed: Vec<(Socket, Result<Value>)>,
    pub thumbnails: HashMap<NodeId, Preview>,
    pub statuses: BTreeMap<NodeId, Status>,
    pub offers: BTreeMap<NodeId, Offer>,
    /// The nodes that a game would see frozen.
    pub frozen: BTreeMap<NodeId, Cause>,
    pub cached_bytes: usize,
    /// How often a node has run.
    pub runs: u64,
    /// How often a file that was read has changed.
    pub source_changes: u64,
    pace: Pace,
    /// Counts the changes of pace, and so numbers each drag and playback.
    sweeps: u64,
}

impl Live {
    pub fn start(ctx: &egui::Context, evaluator: Evaluator) -> std::io::Result<Self> {
        let (channel, updates) = mpsc::channel();
        let sender = UpdateSender { serial: 0, channel, ctx: ctx.clone() };
        let watcher = UpdateSender { serial: u64::MAX, ..sender.clone() };
        let worker = Worker::start(evaluator, move || watcher.send(Update::SourcesChanged))?;
        Ok(Self {
            worker,
            models: Arc::default(),
            sender,
            updates,
            request: None,
            first_serial: 0,
            view: None,
            view_failed: false,
            probed: Vec::new(),
            thumbnails: HashMap::new(),
            statuses: BTreeMap::new(),
            offers: BTreeMap::new(),
            frozen: BTreeMap::new(),
            cached_bytes: 0,
            runs: 0,
            source_changes: 0,
            pace: Pace::default(),
            sweeps: 0,
        })
    }

    /// Drops all results, for another project.
    pub fn forget(&mut self) {
        if let Some(request) = self.request.take() {
            request.progress.cancel();
        }
        self.first_serial = self.sender.serial + 1;
        self.view = None;
        self.view_failed = false;
        self.thumbnails.clear();
        self.statuses.clear();
        self.offers.clear();
        self.frozen.clear();
        self.probed.clear();
    }

    /// Runs a job such as an export to its end, ahead of further previews.
    pub fn run(&mut self, job: impl FnOnce(&mut Evaluator, &Progress) + Send + 'static) -> Arc<Progress> {
        self.request = None;
        self.worker.enqueue(job)
    }

    pub fn viewed_model(&self) -> Option<&Model> {
        self.view.as_ref()?.shown.model()
    }

    /// The evaluation under way, if there is one.
    pub fn progress(&self) -> Option<&Arc<Progress>> {
        self.request.as_ref().filter(|request| !request.state.is_finished()).map(|request| &request.progress)
    }

    /// Stops the evaluation under way, until the next edit.
    pub fn cancel(&mut self) {
        if let Some(request) = &mut self.request {
            request.progress.cancel();
            request.state = RequestState::CANCELLED;
        }
    }

    pub fn receive(&mut self) {
        while let Ok((serial, update)) = self.updates.try_recv() {
            let newest = self.request.as_mut().filter(|_| serial == self.sender.serial);
            if !matches!(update, Update::SourcesChanged) {
                self.first_serial = self.first_serial.max(serial);
            }
            match update {
                _ if serial < self.first_serial => {}
                Update::SourcesChanged => {
                    self.request = None;
                    self.source_changes += 1;
                }
                Update::View { result, uses_time } => {
                    if let Some(request) = newest {
                        request.state.view_arrived(uses_time);
                    }
                    self.view_failed = matches!(result, Some(Err(_)));
                    if !self.view_failed {
                        self.view = result.and_then(Result::ok);
                    }
                }
                Update::Probed(probed) => self.probed = probed,
                Update::Thumbnail(id, Some(preview)) => drop(self.thumbnails.insert(id, preview)),
                Update::Thumbnail(id, None) => drop(self.thumbnails.remove(&id)),
                Update::Statuses(statuses, offers) => {
                    self.offers.retain(|id, _| !statuses.contains_key(id));
                    self.offers.extend(offers);
                    self.statuses.extend(statuses);
                }
                Update::Frozen(frozen) => self.frozen = frozen,
                Update::Finished { uses_time, cached_bytes, runs } => {
                    self.cached_bytes = cached_bytes;
                    self.runs = runs;
                    if let Some(request) = newest {
                        request.state.finish(uses_time);
                        self.thumbnails.retain(|id, _| request.document.nodes.contains_key(id));
                        self.statuses.retain(|id, _| {
                            request.document.nodes.contains_key(id) && !request.document.is_bypassed(*id)
                        });
                        self.offers.retain(|id, _| self.statuses.contains_key(id));
                    }
                }
            }
        }
    }

    /// Starts an evaluation if the results are out of date. During playback only the view follows the time.
    pub fn follow(&mut self, document: &Arc<Document>, time: f64, pace: Pace, needs: PanelNeeds) {
        if self.pace != pace {
            self.pace = pace;
            self.sweeps += 1;
        }
        let scope = match &mut self.request {
            Some(last) if last.has_same_results_as(document) => {
                last.document = document.clone();
                let changes = Changes { time: last.time != time, panel_needs: last.needs != needs };
                last.state.next_scope(changes, pace.playing)
            }
            _ => Some(Scope::WholeGraph),
        };
        if let Some(scope) = scope {
            self.start_request(document, time, needs, scope);
        }
    }

    fn start_request(&mut self, document: &Arc<Document>, time: f64, needs: PanelNeeds, scope: Scope) {
        self.sender.serial += 1;
        let job = Job {
            document: document.clone(),
            time,
            sweep: (self.pace.playing || self.pace.dragging).then_some(self.sweeps),
            needs: needs.clone(),
            view: self.view.clone(),
            thumbnails: (scope == Scope::WholeGraph)
                .then(|| self.thumbnails.iter().map(|(&id, preview)| (id, preview.key)).collect()),
            models: self.models.clone(),
            sender: self.sender.clone(),
        };
        let progress = self.worker.replace(move |evaluator, progress| drop(job.run(evaluator, progress)));
        self.request =
            Some(Request { document: document.clone(), time, progress, needs, state: RequestState::started(scope) });
        self.sender.ctx.request_repaint_after(PROGRESS_DELAY);
    }
}
