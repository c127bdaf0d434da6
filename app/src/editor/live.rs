//! Keeps the results on screen up to date. The worker evaluates the viewed output first, and then every other node.

use std::collections::{BTreeMap, HashMap};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use kiln_graph::bake::FileList;
use kiln_graph::document::{Document, NodeId, Socket};
use kiln_graph::error::contain_panic;
use kiln_graph::eval::{Evaluation, Evaluator, Key, Progress, Status, Worker};
use kiln_graph::value::{Image, Value};
use kiln_graph::{Error, Result};
use kiln_nodes::registry;

use super::session::Session;
use super::thumbnails;
use crate::render::painted::{Legend, painted};
use crate::render::{Model, Models, value_range};

/// An evaluation younger than this is left to finish when a newer edit arrives, so that a drag shows as it goes.
const PATIENCE: Duration = Duration::from_millis(300);
/// A larger mesh gets words for a thumbnail.
const MOST_THUMBNAIL_TRIANGLES: usize = 600_000;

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

/// What the panels want besides the view.
#[derive(Clone, PartialEq)]
pub struct Wishes {
    pub probes: Vec<Socket>,
    pub attribute: Option<String>,
}

/// What is changing the results from frame to frame.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Pace {
    pub playing: bool,
    pub dragging: bool,
}

enum Update {
    View { result: Option<Result<Preview>>, timed: bool },
    Probed(Vec<(Socket, Result<Value>)>),
    Thumbnail(NodeId, Option<Preview>),
    Statuses(BTreeMap<NodeId, Status>),
    Finished { timed: bool, cached_bytes: usize, runs: u64 },
    SourcesChanged,
}

/// The newest job, and how far it has come.
struct Request {
    document: Arc<Document>,
    time: f64,
    progress: Arc<Progress>,
    wishes: Wishes,
    whole_graph: bool,
    /// Whether its view, and all its results, depend on the time; `None` until they arrive.
    view_timed: Option<bool>,
    timed: Option<bool>,
}

pub struct Live {
    worker: Worker,
    models: Arc<Mutex<Models>>,
    post: Post,
    updates: Receiver<(u64, Update)>,
    request: Option<Request>,
    /// Updates from before this request are about another project.
    first_serial: u64,
    /// The last good result of the viewed output, which stays on screen through errors.
    pub view: Option<Preview>,
    pub view_failed: bool,
    pub probed: Vec<(Socket, Result<Value>)>,
    pub thumbnails: HashMap<NodeId, Preview>,
    pub statuses: BTreeMap<NodeId, Status>,
    pub cached_bytes: usize,
    /// How often a node has run.
    pub runs: u64,
    pace: Pace,
    /// Counts the changes of pace, and so numbers each drag and playback.
    sweeps: u64,
}

/// Carries updates to the UI, and wakes it.
#[derive(Clone)]
struct Post {
    serial: u64,
    sender: Sender<(u64, Update)>,
    ctx: egui::Context,
}

impl Post {
    fn send(&self, update: Update) {
        self.sender.send((self.serial, update)).ok();
        self.ctx.request_repaint();
    }
}

impl Live {
    pub fn start(ctx: &egui::Context, evaluator: Evaluator) -> std::io::Result<Self> {
        let (sender, updates) = mpsc::channel();
        let post = Post { serial: 0, sender, ctx: ctx.clone() };
        let watcher = Post { serial: u64::MAX, ..post.clone() };
        let worker = Worker::start(evaluator, move || watcher.send(Update::SourcesChanged))?;
        let (models, thumbnails, statuses) = Default::default();
        let (view, view_failed, request) = (None, false, None);
        Ok(Self {
            worker,
            models,
            post,
            updates,
            request,
            first_serial: 0,
            view,
            view_failed,
            probed: Vec::new(),
            thumbnails,
            statuses,
            cached_bytes: 0,
            runs: 0,
            pace: Pace::default(),
            sweeps: 0,
        })
    }

    /// Drops all results, for another project.
    pub fn forget(&mut self) {
        self.request.take().inspect(|request| request.progress.cancel());
        self.first_serial = self.post.serial + 1;
        (self.view, self.view_failed, self.thumbnails, self.statuses, self.probed) = Default::default();
    }

    /// Runs a job such as an export to its end, ahead of further previews.
    pub fn run(&mut self, job: impl FnOnce(&mut Evaluator, &Progress) + Send + 'static) -> Arc<Progress> {
        self.request = None;
        self.worker.enqueue(job)
    }

    /// The evaluation under way, if there is one.
    pub fn progress(&self) -> Option<&Arc<Progress>> {
        self.request.as_ref().filter(|request| request.timed.is_none()).map(|request| &request.progress)
    }

    /// Stops the evaluation under way, until the next edit.
    pub fn cancel(&mut self) {
        if let Some(request) = &mut self.request {
            request.progress.cancel();
            (request.view_timed, request.timed, request.whole_graph) = (Some(false), Some(false), true);
        }
    }

    pub fn receive(&mut self) {
        while let Ok((serial, update)) = self.updates.try_recv() {
            let newest = self.request.as_mut().filter(|_| serial == self.post.serial);
            match update {
                _ if serial < self.first_serial => {}
                Update::SourcesChanged => self.request = None,
                Update::View { result, timed } => {
                    newest.into_iter().for_each(|request| request.view_timed = Some(timed));
                    self.view_failed = matches!(result, Some(Err(_)));
                    if !self.view_failed {
                        self.view = result.and_then(Result::ok);
                    }
                }
                Update::Probed(probed) => self.probed = probed,
                Update::Thumbnail(id, Some(preview)) => drop(self.thumbnails.insert(id, preview)),
                Update::Thumbnail(id, None) => drop(self.thumbnails.remove(&id)),
                Update::Statuses(statuses) => self.statuses.extend(statuses),
                Update::Finished { timed, cached_bytes, runs } => {
                    (self.cached_bytes, self.runs) = (cached_bytes, runs);
                    if let Some(request) = newest {
                        request.timed = Some(timed);
                        self.thumbnails.retain(|id, _| request.document.nodes.contains_key(id));
                        self.statuses.retain(|id, _| {
                            request.document.nodes.contains_key(id) && !request.document.is_bypassed(*id)
                        });
                    }
                }
            }
        }
    }

    /// Starts an evaluation if the results are out of date. During playback only the view follows the time.
    pub fn follow(&mut self, document: &Arc<Document>, time: f64, pace: Pace, wishes: Wishes) {
        self.sweeps += u64::from(std::mem::replace(&mut self.pace, pace) != pace);
        let Pace { playing, dragging } = pace;
        let whole_graph = match &mut self.request {
            Some(last)
                if Arc::ptr_eq(&last.document, document)
                    || last.document.view == document.view && last.document.computes_same(document) =>
            {
                last.document = document.clone();
                let moved = last.time != time;
                // A view that is still on its way is never overtaken by the clock, or a slow one would never show.
                match (last.view_timed, playing) {
                    _ if last.wishes != wishes => !playing || last.whole_graph && last.timed.is_none(),
                    (Some(true), true) if moved => last.whole_graph && last.timed.is_none(),
                    (Some(_), false) if !last.whole_graph || moved && last.timed != Some(false) => true,
                    _ => return,
                }
            }
            _ => true,
        };
        self.post.serial += 1;
        let job = Job {
            document: document.clone(),
            time,
            sweep: (playing || dragging).then_some(self.sweeps),
            wishes: wishes.clone(),
            view: self.view.clone(),
            thumbnails: whole_graph.then(|| self.thumbnails.iter().map(|(&id, preview)| (id, preview.key)).collect()),
            models: self.models.clone(),
            post: self.post.clone(),
        };
        let progress = self.worker.replace(move |evaluator, progress| drop(job.run(evaluator, progress)));
        self.request = Some(Request {
            document: document.clone(),
            time,
            progress,
            wishes,
            whole_graph,
            view_timed: None,
            timed: None,
        });
        self.post.ctx.request_repaint_after(super::status_bar::PROGRESS_DELAY);
    }
}

struct Job {
    document: Arc<Document>,
    time: f64,
    sweep: Option<u64>,
    wishes: Wishes,
    /// What the UI has already, which need not be made again. Without `thumbnails`, only the view is evaluated.
    view: Option<Preview>,
    thumbnails: Option<HashMap<NodeId, Key>>,
    models: Arc<Mutex<Models>>,
    post: Post,
}

impl Job {
    fn run(&self, evaluator: &mut Evaluator, progress: &Progress) -> Result<()> {
        progress.spare_for(PATIENCE);
        let mut evaluation = evaluator.begin(&self.document, registry(), self.time, progress).in_sweep(self.sweep);
        let result = self.document.view.as_ref().map(|socket| {
            let key = evaluation.key(socket)?.then(Key::of(&self.wishes.attribute));
            if let Some(view) = self.view.as_ref().filter(|view| view.key == key) {
                return Ok(view.clone());
            }
            let (mut value, mut legend) = (evaluation.output(socket)?, None);
            if let (Value::Mesh(mesh), Some(name)) = (&value, &self.wishes.attribute)
                && let Ok((mesh, key)) = painted(mesh, name)
            {
                (value, legend) = (mesh.into(), Some(key));
            }
            Ok(Preview { key, shown: self.prepare(value, false)?, legend })
        });
        if let Some(Err(Error::Cancelled)) = result {
            return Err(Error::Cancelled);
        }
        let probed: Vec<_> =
            self.wishes.probes.iter().map(|socket| (socket.clone(), evaluation.output(socket))).collect();
        if !probed.iter().any(|(_, value)| matches!(value, Err(Error::Cancelled))) {
            self.post.send(Update::Probed(probed));
        }
        self.post.send(Update::Statuses(evaluation.statuses()));
        self.post.send(Update::View { result: result.clone(), timed: evaluation.used_time() });

        progress.spare_for(Duration::ZERO);
        if let Some(known) = &self.thumbnails {
            if let Some(Ok(Preview { shown: Shown::Model(model), .. })) = &result
                && model.is_worth_picking()
            {
                progress.check()?;
                model.geometry.make_pickable();
            }
            self.visit_all(&mut evaluation, known, progress)?;
        }
        let timed = evaluation.used_time();
        self.post.send(Update::Finished { timed, cached_bytes: evaluator.cached_bytes(), runs: evaluator.runs() });
        Ok(())
    }

    fn visit_all(&self, evaluation: &mut Evaluation, known: &HashMap<NodeId, Key>, progress: &Progress) -> Result<()> {
        let mut files = FileList::default();
        for &id in self.document.nodes.keys().filter(|&&id| !self.document.part(id, registry()).is_relay()) {
            let face = Session::face_of(&self.document, id).and_then(|face| Some((evaluation.key(&face).ok()?, face)));
            if face.as_ref().map(|(key, _)| key) != known.get(&id) {
                let preview = face.and_then(|(key, face)| {
                    Some(Preview {
                        key,
                        shown: evaluation.output(&face).and_then(|value| self.prepare(value, true)).ok()?,
                        legend: None,
                    })
                });
                progress.check()?;
                self.post.send(Update::Thumbnail(id, preview));
            }
            // Its errors, like the others, arrive with the statuses.
            evaluation.export(id, &mut files).ok();
            progress.check()?;
        }
        self.post.send(Update::Statuses(evaluation.statuses()));
        Ok(())
    }

    fn prepare(&self, value: Value, small: bool) -> Result<Shown> {
        let mut models = self.models.lock().unwrap_or_else(PoisonError::into_inner);
        contain_panic(|| {
            Ok(match value {
                Value::Mesh(mesh) if !small || mesh.faces.triangle_count() <= MOST_THUMBNAIL_TRIANGLES => {
                    Shown::Model(models.of_mesh(mesh))
                }
                Value::Melt(melt) => Shown::Model(models.of_melt(melt)),
                Value::Image(image) => {
                    let image = if small { thumbnails::shrink(&image) } else { image };
                    let range = value_range(&image);
                    Shown::Image(image, range)
                }
                Value::Data(data) if !small => {
                    let text = serde_json::to_string_pretty(&*data).unwrap_or_default();
                    Shown::Words(text.lines().take(2000).collect::<Vec<_>>().join("\n"))
                }
                other => Shown::Words(other.summary()),
            })
        })
    }
}
