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

use crate::document::Document;
use crate::node::Registry;

/// What outlives one evaluation: the cache, and what is known of the source files.
pub struct Evaluator {
    cache: cache::Cache,
    pub(crate) files: files::Files,
    sweep: sweep::Sweep,
    runs: u64,
}

impl Evaluator {
    pub const DEFAULT_BUDGET_BYTES: usize = 2 << 30;

    pub fn new(budget_bytes: usize) -> Self {
        let (files, sweep) = Default::default();
        Self { cache: cache::Cache::new(budget_bytes), files, sweep, runs: 0 }
    }

    /// Starts to evaluate one snapshot of a document, with the timeline at `time` seconds.
    pub fn begin<'a>(
        &'a mut self,
        document: &'a Document,
        registry: &'a Registry,
        time: f64,
        progress: &'a Progress,
    ) -> Evaluation<'a> {
        Evaluation::new(self, document, registry, time, progress)
    }

    pub fn clear_cache(&mut self) {
        self.cache = cache::Cache::new(self.cache.budget);
    }

    pub fn cached_bytes(&self) -> usize {
        self.cache.bytes()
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
    fn default() -> Self {
        Self::new(Self::DEFAULT_BUDGET_BYTES)
    }
}
