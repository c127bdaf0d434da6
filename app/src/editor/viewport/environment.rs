//! Keeps the light's environment loaded. A large panorama takes seconds, so it is read on a thread of its own.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::SystemTime;

use kiln_graph::Result;

use crate::render::light::{Environment, Panorama};
use crate::render::{Light, Lighting};

/// Seconds between looks at whether the file has changed.
const POLL_INTERVAL: f64 = 1.0;

pub struct Loader {
    /// What was last asked for, and when its file was changed.
    asked: (Environment, Option<SystemTime>),
    polled: f64,
    loading: Option<Receiver<Result<Arc<Panorama>>>>,
    /// The last one stays while the next loads, and the studio stands in for one that fails.
    panorama: Arc<Panorama>,
    pub failure: Option<String>,
}

impl Default for Loader {
    fn default() -> Self {
        let panorama = Lighting::plain().panorama;
        Self { asked: (Environment::Studio, None), polled: 0.0, loading: None, panorama, failure: None }
    }
}

impl Loader {
    pub fn is_loading(&self) -> bool {
        self.loading.is_some()
    }

    /// Call it in each frame.
    pub fn follow(&mut self, ctx: &egui::Context, environment: &Environment) {
        match self.loading.as_ref().map(Receiver::try_recv) {
            Some(Err(TryRecvError::Empty)) => return,
            Some(Ok(loaded)) => {
                self.failure = loaded.as_ref().err().map(ToString::to_string);
                self.panorama = loaded.unwrap_or_else(|_| Lighting::plain().panorama);
            }
            Some(Err(TryRecvError::Disconnected)) => {
                self.failure = Some("an environment that could not be read".to_owned())
            }
            None => {}
        }
        self.loading = None;
        let now = ctx.input(|input| input.time);
        if self.asked.0 == *environment && now < self.polled + POLL_INTERVAL {
            return;
        }
        self.polled = now;
        let changed = match environment {
            Environment::File(path) => path.metadata().and_then(|file| file.modified()).ok(),
            _ => None,
        };
        let wanted = (environment.clone(), changed);
        if self.asked != wanted {
            self.asked = wanted;
            self.start(ctx.clone(), environment.clone());
        }
    }

    fn start(&mut self, ctx: egui::Context, environment: Environment) {
        let (sender, loaded) = mpsc::channel();
        self.loading = Some(loaded);
        let load = move || {
            sender.send(Panorama::of(&environment)).ok();
            ctx.request_repaint();
        };
        std::thread::Builder::new().name("environment".into()).spawn(load).ok();
    }

    pub fn lighting(&self, light: Light) -> Lighting {
        Lighting { light, panorama: self.panorama.clone() }
    }
}
