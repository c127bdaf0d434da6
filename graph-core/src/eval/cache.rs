//! The cache: under one byte budget, the least recently used goes first.
//!
//! A node is pure, so what it asks for next depends only on the answers so far. The cache keeps that dialogue as a
//! chain of keys: start from the key of the node's type and output, look up its first question, mix the answer's key
//! in, and so on to the result. A result's key so covers just the inputs, files and time that were really used.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::evaluation::Question;
use super::key::Key;
use crate::document::Offer;
use crate::value::{BufferId, Footprint, Stored};

/// What an entry costs beyond the buffers that it holds.
const ENTRY_BYTES: usize = 320;

/// All of a run but its value. It outlives the value, so that keys downstream are still known.
#[derive(Debug, Default)]
pub struct Report {
    pub error: Option<String>,
    pub warnings: Vec<String>,
    pub offer: Option<Offer>,
    pub notes: Vec<String>,
    pub duration: Duration,
}

#[derive(Clone)]
pub enum Entry {
    Asks(Question),
    Ends(Arc<Report>),
    Holds(Arc<dyn Stored>),
}

struct Slot {
    entry: Entry,
    footprint: Footprint,
    last_use: u64,
}

pub struct Cache {
    pub budget: usize,
    pub bytes: usize,
    clock: u64,
    slots: FxHashMap<Key, Slot>,
    by_last_use: BTreeMap<u64, Key>,
    /// How many slots hold each buffer. Its bytes count once.
    holders: FxHashMap<BufferId, usize>,
}

impl Cache {
    pub fn new(budget: usize) -> Self {
        let (slots, holders) = Default::default();
        Self { budget, bytes: 0, clock: 0, slots, by_last_use: BTreeMap::new(), holders }
    }

    pub fn get(&mut self, key: Key) -> Option<Entry> {
        let slot = self.slots.get_mut(&key)?;
        self.clock += 1;
        self.by_last_use.remove(&std::mem::replace(&mut slot.last_use, self.clock));
        self.by_last_use.insert(self.clock, key);
        Some(slot.entry.clone())
    }

    pub fn insert(&mut self, key: Key, entry: Entry) {
        let mut footprint = Footprint { buffers: Vec::new(), other_bytes: ENTRY_BYTES };
        if let Entry::Holds(value) = &entry {
            value.measure(&mut footprint);
        }
        footprint.buffers.sort_unstable();
        footprint.buffers.dedup();
        self.remove(key);
        // One value that could never fit must not push out all the others.
        if footprint.other_bytes + footprint.buffers.iter().map(|(_, bytes)| bytes).sum::<usize>() > self.budget {
            return;
        }
        self.bytes += footprint.other_bytes;
        for &(buffer, bytes) in &footprint.buffers {
            let holders = self.holders.entry(buffer).or_default();
            self.bytes += if *holders == 0 { bytes } else { 0 };
            *holders += 1;
        }
        self.clock += 1;
        self.by_last_use.insert(self.clock, key);
        self.slots.insert(key, Slot { entry, footprint, last_use: self.clock });
        while self.bytes > self.budget
            && let Some((_, &oldest)) = self.by_last_use.first_key_value()
        {
            self.remove(oldest);
        }
    }

    pub fn remove(&mut self, key: Key) {
        let Some(slot) = self.slots.remove(&key) else { return };
        self.by_last_use.remove(&slot.last_use);
        self.bytes -= slot.footprint.other_bytes;
        for (buffer, bytes) in slot.footprint.buffers {
            match self.holders.get_mut(&buffer) {
                Some(holders) if *holders > 1 => *holders -= 1,
                _ => {
                    self.holders.remove(&buffer);
                    self.bytes -= bytes;
                }
            }
        }
    }
}
