//! Evaluation. A node asks for what it needs as it runs, and the cache remembers what it asked for.

mod cache;
mod context;
mod evaluation;
pub mod files;
mod frozen;
mod inputs;
mod key;
mod progress;
mod sweep;
mod worker;

pub use context::{Context, Live};
pub use evaluation::{Evaluation, Status};
pub use frozen::Cause;
pub use key::Key;
pub use progress::Progress;
pub use worker::Worker;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::memory;
use cache::Cache;

/// What outlives one evaluation: the cache, and what is known of the source files.
pub struct Evaluator {
    /// Shared with any job that has been left behind.
    cache: Arc<Mutex<Cache>>,
    pub(crate) files: files::Files,
    /// The key of the bytes of each file that the last bake wrote.
    pub(crate) written: BTreeMap<String, Key>,
    sweep: sweep::Sweep,
    runs: u64,
}

impl Evaluator {
    pub const DEFAULT_BUDGET_BYTES: usize = 2 << 30;

    pub fn new(budget_bytes: usize) -> Self {
        Self::with_cache(Arc::new(Mutex::new(Cache::new(budget_bytes))))
    }

    fn with_cache(cache: Arc<Mutex<Cache>>) -> Self {
        let (files, sweep) = Default::default();
        Self { cache, files, written: BTreeMap::new(), sweep, runs: 0 }
    }

    /// One that can take over while this one is still in use.
    fn successor(&self) -> Self {
        Self { runs: self.runs, ..Self::with_cache(self.cache.clone()) }
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn clear_cache(&mut self) {
        let mut cache = self.cache();
        *cache = Cache::new(cache.budget);
    }

    pub fn cached_bytes(&self) -> usize {
        self.cache().bytes
    }

    /// How often a node's function has been called.
    pub fn runs(&self) -> u64 {
        self.runs
    }

    /// Whether a file or folder that a node has read, or has looked for, has changed since.
    pub fn sources_changed(&mut self) -> bool {
        self.files.forget_changed()
    }
}

impl Default for Evaluator {
    /// Where memory is short, the cache leaves most of it to the nodes.
    fn default() -> Self {
        Self::new((memory::free_at_start() / 4).min(Self::DEFAULT_BUDGET_BYTES as u64) as usize)
    }
}
