//! Shared, immutable arrays, and the accounting of their memory.

use std::any::Any;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Names one array for the life of the process, so that a copy on the GPU can be found again without comparing data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BufferId(u64);

pub struct Buffer<T> {
    id: BufferId,
    items: Arc<Vec<T>>,
}

impl<T> Buffer<T> {
    pub fn id(&self) -> BufferId {
        self.id
    }
}

impl<T> From<Vec<T>> for Buffer<T> {
    fn from(items: Vec<T>) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let id = if items.is_empty() { 0 } else { NEXT.fetch_add(1, Ordering::Relaxed) };
        Self { id: BufferId(id), items: Arc::new(items) }
    }
}

impl<T> FromIterator<T> for Buffer<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<T> Default for Buffer<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        Self { id: self.id, items: self.items.clone() }
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T: PartialEq> PartialEq for Buffer<T> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id || self.items == other.items
    }
}

impl<T: std::fmt::Debug> std::fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} of {:?}", self.len(), &self[..self.len().min(8)])
    }
}

/// The memory that something holds. Buffers are listed by name, so that one that is shared can be counted once.
#[derive(Debug, Default)]
pub struct Footprint {
    pub buffers: Vec<(BufferId, usize)>,
    pub other_bytes: usize,
}

impl Footprint {
    pub fn add<T>(&mut self, buffer: &Buffer<T>) {
        self.buffers.push((buffer.id, buffer.items.capacity() * size_of::<T>()));
    }
}

/// Something that the cache can hold.
pub trait Stored: Any + Send + Sync {
    fn measure(&self, footprint: &mut Footprint);
}
