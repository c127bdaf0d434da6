//! A drag or a playback passes through values that nobody comes back to. Kept, they would push the useful ones out of
//! the cache, and make each step wait for fresh memory.

use rustc_hash::FxHashMap;

use super::evaluation::StageName;
use super::key::Key;
use crate::document::NodeId;

#[derive(Default)]
pub struct Sweep {
    id: u64,
    step: u64,
    /// By node and stage: the last step in which it ran, and the values that it made there.
    made: FxHashMap<(NodeId, StageName), (u64, Vec<Key>)>,
}

impl Sweep {
    /// What an earlier sweep ended on is left alone, since undo returns to it.
    pub fn begin_step(&mut self, id: u64) {
        if std::mem::replace(&mut self.id, id) != id {
            self.made.clear();
        }
        self.step += 1;
    }

    /// Notes a stage's new value, and gives those of earlier steps that it replaces.
    pub(super) fn replace(&mut self, stage: (NodeId, StageName), value: Key) -> Vec<Key> {
        let (step, values) = self.made.entry(stage).or_default();
        let replaced =
            if std::mem::replace(step, self.step) == self.step { Vec::new() } else { std::mem::take(values) };
        values.push(value);
        replaced
    }
}
