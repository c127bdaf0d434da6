//! The threads that evaluate, so that the UI never waits.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, TryRecvError};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Evaluator, Progress};
use crate::error::contain_panic;

/// Polling sees files that appear, that are replaced by a rename, and that lie on network drives; watchers often miss those.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// A job that is left behind keeps its memory until it ends, and a drag can leave them faster than that.
const MAX_LEFT_BEHIND: usize = 2;

type Job = Box<dyn FnOnce(&mut Evaluator, &Progress) + Send>;

/// Runs one job at a time. One that does not stop when it is told to is left behind, and the next starts without it.
pub struct Worker {
    jobs: Sender<(Job, Arc<Progress>)>,
    /// Of the newest job that a later one may replace.
    replaceable: Option<Arc<Progress>>,
}

impl Worker {
    /// `sources_changed` is called on the worker's thread when a file that was read changes on disk.
    pub fn start(mut evaluator: Evaluator, sources_changed: impl Fn() + Send + 'static) -> io::Result<Self> {
        let (jobs, queue) = mpsc::channel::<(Job, Arc<Progress>)>();
        let mut runner = Runner { pool: new_pool()?, left_behind: Vec::new() };
        std::thread::Builder::new().name("worker".into()).spawn(move || {
            let mut polled = Instant::now();
            loop {
                match queue.recv_timeout(POLL_INTERVAL) {
                    Ok((job, progress)) => evaluator = runner.run(job, evaluator, &progress),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return,
                }
                if polled.elapsed() >= POLL_INTERVAL {
                    polled = Instant::now();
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

struct Runner {
    pool: ThreadPool,
    /// Each hears when its job has ended.
    left_behind: Vec<Receiver<Evaluator>>,
}

impl Runner {
    /// Gives the evaluator for the next job.
    fn run(&mut self, job: Job, mut evaluator: Evaluator, progress: &Arc<Progress>) -> Evaluator {
        let successor = evaluator.successor();
        let (sender, ended) = mpsc::channel();
        let job_progress = progress.clone();
        self.pool.spawn(move || {
            // A job reports its own failures. Whatever happens in it, the next one must still run.
            let run = || {
                job(&mut evaluator, &job_progress);
                Ok(())
            };
            contain_panic(run).ok();
            sender.send(evaluator).ok();
        });
        let may_leave = || {
            self.left_behind.retain(|ended| matches!(ended.try_recv(), Err(TryRecvError::Empty)));
            self.left_behind.len() < MAX_LEFT_BEHIND
        };
        progress.wait_for(&ended, may_leave).unwrap_or_else(|| {
            self.left_behind.push(ended);
            // The job may have taken every thread of its pool.
            if let Ok(pool) = new_pool() {
                self.pool = pool;
            }
            successor
        })
    }
}

fn new_pool() -> io::Result<ThreadPool> {
    ThreadPoolBuilder::new().thread_name(|_| "evaluator".into()).build().map_err(io::Error::other)
}
