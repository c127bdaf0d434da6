//! How far a job has come, and whether it should stop. It is shared between threads.

use std::panic::{Location, RefUnwindSafe, UnwindSafe};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use crate::document::NodeId;
use crate::{Error, Result};

/// How long a job has to wind up, once it is told to stop. With the polling, no wait passes a quarter of a second.
const GRACE: Duration = Duration::from_millis(160);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// A job may replace files or be left behind, but not both.
#[derive(Debug, PartialEq)]
enum Fate {
    Committed,
    LeftBehind,
}

/// It is told where in the source each check is made.
pub trait Observe: Fn(&Progress, &'static Location) + Send + Sync + RefUnwindSafe + UnwindSafe + 'static {}

impl<T: Fn(&Progress, &'static Location) + Send + Sync + RefUnwindSafe + UnwindSafe + 'static> Observe for T {}

struct Observer(Box<dyn Observe>);

impl std::fmt::Debug for Observer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("Observer")
    }
}

#[derive(Debug)]
pub struct Progress {
    created: Instant,
    cancelled: AtomicBool,
    superseded: AtomicBool,
    /// Until this many milliseconds after `created`, a superseded job may go on.
    spared_until: AtomicU64,
    fraction: AtomicU32,
    task: Mutex<(Option<NodeId>, String)>,
    fate: OnceLock<Fate>,
    observer: Option<Observer>,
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
            fate: OnceLock::new(),
            observer: None,
        }
    }
}

impl Progress {
    /// One that calls `observe` before each check, to find out where work can be stopped.
    pub fn observed(observe: impl Observe) -> Self {
        Self { observer: Some(Observer(Box::new(observe))), ..Self::default() }
    }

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
    #[track_caller]
    pub fn check(&self) -> Result<()> {
        if let Some(Observer(observe)) = &self.observer {
            observe(self, Location::caller());
        }
        let overtaken = self.superseded.load(Relaxed)
            && self.created.elapsed().as_millis() as u64 >= self.spared_until.load(Relaxed);
        if overtaken || self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// The last check before a job replaces files. From here on it is waited for.
    pub fn commit(&self) -> Result<()> {
        self.check()?;
        if *self.fate.get_or_init(|| Fate::Committed) == Fate::Committed { Ok(()) } else { Err(Error::Cancelled) }
    }

    /// Waits for the outcome of the job, which runs on another thread. A job that was told to stop may be in code that
    /// never checks, such as another project's. If `may_leave` agrees it is then left behind, and this gives `None`.
    pub fn wait_for<T>(&self, outcome: &Receiver<T>, mut may_leave: impl FnMut() -> bool) -> Option<T> {
        let mut told_to_stop = None;
        loop {
            match outcome.recv_timeout(POLL_INTERVAL) {
                Ok(outcome) => return Some(outcome),
                Err(RecvTimeoutError::Disconnected) => return None,
                Err(RecvTimeoutError::Timeout) => {}
            }
            let is_overdue = self.check().is_err() && told_to_stop.get_or_insert_with(Instant::now).elapsed() >= GRACE;
            if is_overdue && may_leave() && self.fate.set(Fate::LeftBehind).is_ok() {
                self.cancel();
                return None;
            }
        }
    }

    /// Whether nobody waits for the job any more. It has replaced no file, and never will.
    pub fn is_left_behind(&self) -> bool {
        self.fate.get() == Some(&Fate::LeftBehind)
    }

    /// Reports how much of the current task is done, and checks for cancellation.
    #[track_caller]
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

    pub fn begin_task(&self, node: Option<NodeId>, name: &str, fraction: f32) {
        if let Ok(mut task) = self.task.lock() {
            task.0 = node;
            name.clone_into(&mut task.1);
        }
        self.fraction.store(fraction.to_bits(), Relaxed);
    }
}
