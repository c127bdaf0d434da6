//! Keeps the light's environment and the stage loaded. A large file takes seconds, so it is read on a thread of its own.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::SystemTime;

use egui_phosphor::regular as icon;
use kiln_graph::Result;
use kiln_nodes::engines::chosen_engine;

use crate::editor::session::Session;
use crate::render::light::{Environment, Panorama, Stage, load_stage};
use crate::render::{Lighting, Model};

/// Seconds between looks at whether a file has changed.
const POLL_INTERVAL: f64 = 1.0;

/// A choice of the user's, and what it has loaded.
struct Slot<C, T> {
    /// What was last asked for, and when its file was changed.
    asked: (C, Option<SystemTime>),
    polled: f64,
    loading: Option<Receiver<Result<T>>>,
    /// The last one stays while the next loads. `None` at first, and after a failure.
    loaded: Option<T>,
    failure: Option<String>,
}

impl<C: Default, T> Default for Slot<C, T> {
    fn default() -> Self {
        Self { asked: Default::default(), polled: 0.0, loading: None, loaded: None, failure: None }
    }
}

impl<C: Clone + PartialEq + Send + 'static, T: Send + 'static> Slot<C, T> {
    /// Loads again when the choice changes, or the `file` that it names.
    fn follow(&mut self, ctx: &egui::Context, choice: &C, file: Option<&PathBuf>, load: fn(&C) -> Result<T>) {
        match self.loading.as_ref().map(Receiver::try_recv) {
            Some(Err(TryRecvError::Empty)) => return,
            Some(Ok(loaded)) => {
                self.failure = loaded.as_ref().err().map(ToString::to_string);
                self.loaded = loaded.ok();
            }
            Some(Err(TryRecvError::Disconnected)) => self.failure = Some("a file that could not be read".to_owned()),
            None => {}
        }
        self.loading = None;
        let now = ctx.input(|input| input.time);
        if self.asked.0 == *choice && now < self.polled + POLL_INTERVAL {
            return;
        }
        self.polled = now;
        let changed = file.and_then(|path| path.metadata().and_then(|file| file.modified()).ok());
        let wanted = (choice.clone(), changed);
        if self.asked != wanted {
            self.asked = wanted;
            self.start(ctx.clone(), choice.clone(), load);
        }
    }

    fn start(&mut self, ctx: egui::Context, choice: C, load: fn(&C) -> Result<T>) {
        let (sender, loaded) = mpsc::channel();
        self.loading = Some(loaded);
        let work = move || {
            sender.send(load(&choice)).ok();
            ctx.request_repaint();
        };
        std::thread::Builder::new().name("environment".into()).spawn(work).ok();
    }
}

#[derive(Default)]
pub struct Loader {
    environment: Slot<Environment, Arc<Panorama>>,
    stage: Slot<Stage, Option<Arc<Model>>>,
}

impl Loader {
    pub fn is_loading(&self) -> bool {
        self.environment.loading.is_some() || self.stage.loading.is_some()
    }

    /// Call it in each frame.
    pub fn follow(&mut self, ctx: &egui::Context, session: &Session) {
        let light = session.light();
        let panorama = if let Environment::File(path) = &light.environment { Some(path) } else { None };
        self.environment.follow(ctx, &light.environment, panorama, Panorama::of);
        let model = if let Stage::File(path) = &light.stage { Some(path) } else { None };
        self.stage.follow(ctx, &light.stage, model, load_stage);
    }

    /// What is under way, or has gone wrong.
    pub fn readout(&self) -> Option<String> {
        match (&self.environment.failure, &self.stage.failure) {
            _ if self.environment.loading.is_some() => Some("Loading the environment…".to_owned()),
            _ if self.stage.loading.is_some() => Some("Loading the stage…".to_owned()),
            (Some(failure), _) => Some(format!("{}  The studio stands in for {failure}", icon::WARNING)),
            (_, Some(failure)) => Some(format!("{}  The stage is left out: {failure}", icon::WARNING)),
            (None, None) => None,
        }
    }

    pub fn lighting(&self, session: &Session) -> Lighting {
        let engine = chosen_engine(session.document());
        Lighting {
            light: session.light().in_engine(engine),
            panorama: self.environment.loaded.clone().unwrap_or_else(Panorama::studio),
            stage: self.stage.loaded.clone().flatten(),
            is_as_engine: engine.is_some(),
        }
    }
}
