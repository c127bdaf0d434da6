//! Keeps things on the GPU while they are in use.

use std::collections::HashMap;
use std::hash::Hash;

/// How many things that are not in use are kept, for a view that is switched back or an edit that is undone.
const SPARE: usize = 12;

pub struct Resident<K, V> {
    /// Each with the number of the picture that last used it.
    items: HashMap<K, (V, u64)>,
    picture: u64,
    spare: usize,
}

impl<K, V> Default for Resident<K, V> {
    fn default() -> Self {
        Self::sparing(SPARE)
    }
}

impl<K, V> Resident<K, V> {
    pub fn sparing(spare: usize) -> Self {
        Self { items: HashMap::new(), picture: 0, spare }
    }
}

impl<K: Hash + Eq, V> Resident<K, V> {
    pub fn get_or(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        let (item, used) = self.items.entry(key).or_insert_with(|| (make(), 0));
        *used = self.picture;
        item
    }

    /// Call it after each picture. What the last few pictures used always stays.
    pub fn trim(&mut self) {
        let mut uses: Vec<u64> =
            self.items.values().map(|(_, used)| *used).filter(|used| used + 3 < self.picture).collect();
        uses.sort_unstable_by(|a, b| b.cmp(a));
        if let Some(&newest_dropped) = uses.get(self.spare) {
            self.items.retain(|_, (_, used)| *used > newest_dropped);
        }
        self.picture += 1;
    }
}
