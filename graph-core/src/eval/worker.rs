//! The thread that evaluates, so that the UI never waits.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use super::{Evaluator, Progress};
use crate::error::contain_panic;

/// Polling sees files that appear, that are replaced by a rename, and that lie on network drives; watchers often miss those.
const POLL_INTERVAL: Duration = Duration::from_millis(250);

type Job = Box<dyn FnOnce(&mut Evaluator, &Progress) + Send>;

pub struct Worker {
    jobs: Sender<(Job, Arc<Progress>)>,
    /// Of the newest job that a later one may replace.
    replaceable: Option<Arc<Progress>>,
}

impl Worker {
    /// `sources_changed` is called on the worker's thread when a file that was read changes on disk.
    pub fn start(mut evaluator: Evaluator, sources_changed: impl Fn() + Send + 'static) -> std::io::Result<Self> {
        let (jobs, queue) = mpsc::channel::<(Job, Arc<Progress>)>();
        std::thread::Builder::new().name("evaluator".into()).spawn(move || {
            let mut polled = std::time::Instant::now();
            loop {
                match queue.recv_timeout(POLL_INTERVAL) {
                    // A job reports its own failures. Whatever happens in it, the next one must still run.
                    Ok((job, progress)) => drop(contain_panic(|| {
                        job(&mut evaluator, &progress);
                        Ok(())
                    })),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return,
                }
                if polled.elapsed() >= POLL_INTERVAL {
                    polled = std::time::Instant::now();
                    evaluator.sources_changed().then(&sources_changed);
                }
            }
        })?;
        Ok(Self { jobs, replaceable: None })
    }

    /// Submits a job that takes the place of the last one submitted so: that one is dropped, or stops early.
    pub fn replace(&mut self, job: impl FnOnce(&mut Evaluator, &Progress) + Send + 'static) -> Arc<Progress> {
        let progress = self.enqueue(move |evaluator, progress| {
            if progress.check().is_ok() {
                job(evaluator, progress);
            }
        });
        self.replaceable = Some(progress.clone());
        progress
    }

    /// Submits a job that runs to its end unless it is cancelled. A replaceable job makes way for it.
    pub fn enqueue(&mut self, job: impl FnOnce(&mut Evaluator, &Progress) + Send + 'static) -> Arc<Progress> {
        self.replaceable.take().inspect(|older| older.supersede());
        let progress = Arc::new(Progress::default());
        // The thread outlives every sender.
        self.jobs.send((Box::new(job), progress.clone())).ok();
        progress
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.replaceable.take().inspect(|progress| progress.cancel());
    }
}
