//! How far a job has come, and whether it should stop. It is shared between threads.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::document::NodeId;
use crate::{Error, Result};

#[derive(Debug)]
pub struct Progress {
    created: Instant,
    cancelled: AtomicBool,
    superseded: AtomicBool,
    /// Until this many milliseconds after `created`, a superseded job may go on.
    spared_until: AtomicU64,
    fraction: AtomicU32,
    task: Mutex<(Option<NodeId>, String)>,
}

impl Default for Progress {
    fn default() -> Self {
        Self {
            created: Instant::now(),
            cancelled: AtomicBool::new(false),
            superseded: AtomicBool::new(false),
            spared_until: AtomicU64::new(0),
            fraction: AtomicU32::new(0),
            task: Mutex::default(),
        }
    }
}

impl Progress {
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub(super) fn supersede(&self) {
        self.superseded.store(true, Relaxed);
    }

    /// Lets the job go on for `time` even if a newer one arrives. Without it, a slider that is being dragged would
    /// cancel every evaluation before it shows.
    pub fn spare_for(&self, time: Duration) {
        self.spared_until.store((self.created.elapsed() + time).as_millis() as u64, Relaxed);
    }

    /// Long loops call this often, and pass the error on.
    pub fn check(&self) -> Result<()> {
        let overtaken = self.superseded.load(Relaxed)
            && self.created.elapsed().as_millis() as u64 >= self.spared_until.load(Relaxed);
        if overtaken || self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Reports how much of the current task is done, and checks for cancellation.
    pub fn advance(&self, done: usize, total: usize) -> Result<()> {
        self.fraction.store((done as f32 / total.max(1) as f32).min(1.0).to_bits(), Relaxed);
        self.check()
    }

    pub fn fraction(&self) -> f32 {
        f32::from_bits(self.fraction.load(Relaxed))
    }

    /// The node at work, if it is a node, and the task's name.
    pub fn task(&self) -> (Option<NodeId>, String) {
        self.task.lock().map(|task| task.clone()).unwrap_or_default()
    }

    pub fn age(&self) -> Duration {
        self.created.elapsed()
    }

    pub(crate) fn begin_task(&self, node: Option<NodeId>, name: &str, fraction: f32) {
        if let Ok(mut task) = self.task.lock() {
            task.0 = node;
            name.clone_into(&mut task.1);
        }
        self.fraction.store(fraction.to_bits(), Relaxed);
    }
}
