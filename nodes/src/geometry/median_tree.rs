//! A binary tree over a slice, in which each node splits its items at their median.
//!
//! Its shape follows from the count of items alone, so it needs no links: node i has the children 2i and 2i + 1, and
//! what is known of each node, such as its box, is a plain list.

/// Fewer items are not worth another thread.
pub const SHARED_FROM: usize = 4096;
/// A search holds one node for each level, and items are counted in 32 bits.
const MAX_WAITING: usize = 34;

#[derive(Clone, Copy)]
pub struct Node<'a, Item, const LEAF_SIZE: usize> {
    pub index: usize,
    pub items: &'a [Item],
}

/// Puts items in the order of the leaves. `halve` moves the lower half of a node's items to the front.
pub fn sort<Item: Send>(items: &mut [Item], leaf_size: usize, halve: &(impl Fn(&mut [Item]) + Sync)) {
    if items.len() <= leaf_size {
        return;
    }
    halve(items);
    let (low, high) = items.split_at_mut(items.len() / 2);
    if low.len() > SHARED_FROM {
        rayon::join(|| sort(low, leaf_size, halve), || sort(high, leaf_size, halve));
    } else {
        sort(low, leaf_size, halve);
        sort(high, leaf_size, halve);
    }
}

impl<'a, Item: Copy, const LEAF_SIZE: usize> Node<'a, Item, LEAF_SIZE> {
    pub fn root(items: &'a [Item]) -> Self {
        Self { index: 1, items }
    }

    #[inline]
    pub fn children(self) -> Option<[Self; 2]> {
        let (low, high) = self.items.split_at(self.items.len() / 2);
        let children = [Self { index: 2 * self.index, items: low }, Self { index: 2 * self.index + 1, items: high }];
        (self.items.len() > LEAF_SIZE).then_some(children)
    }

    /// A summary of each node's items, by the node's index. A parent's is its children's, joined.
    pub fn summaries<S: Copy>(self, of_leaf: impl Fn(&[Item]) -> S, join: impl Fn(S, S) -> S) -> Vec<S> {
        let mut summaries = vec![of_leaf(&[]); 2 * self.items.len().div_ceil(LEAF_SIZE).next_power_of_two()];
        self.summarise(&of_leaf, &join, &mut summaries);
        summaries
    }

    /// For each node, the group that all its items are in, if there is one.
    pub fn common_groups(self, group_of: impl Fn(&Item) -> u32) -> Vec<Option<u32>> {
        let of_leaf = |items: &[Item]| {
            let mut groups = items.iter().map(&group_of);
            groups.next().filter(|&first| groups.all(|group| group == first))
        };
        self.summaries(of_leaf, |low, high| low.filter(|_| low == high))
    }

    fn summarise<S: Copy>(self, of_leaf: &impl Fn(&[Item]) -> S, join: &impl Fn(S, S) -> S, all: &mut [S]) -> S {
        all[self.index] = match self.children() {
            Some([low, high]) => join(low.summarise(of_leaf, join, all), high.summarise(of_leaf, join, all)),
            None => of_leaf(self.items),
        };
        all[self.index]
    }

    /// Visits the items of each node that still `matters`, which is asked with the node's index and `distance`.
    /// Of two children, the low one comes first if it `is_nearer` than the high one.
    #[inline]
    pub fn search<State, Distance: Copy + Default>(
        self,
        state: &mut State,
        distance: impl Fn(usize) -> Distance,
        is_nearer: impl Fn(&Distance, &Distance) -> bool,
        matters: impl Fn(&State, usize, Distance) -> bool,
        mut visit: impl FnMut(&mut State, Item),
    ) {
        let mut waiting = [(self, Distance::default()); MAX_WAITING];
        let mut count = 1;
        while count > 0 {
            count -= 1;
            let (node, own_distance) = waiting[count];
            if !matters(state, node.index, own_distance) {
                continue;
            }
            let Some([low, high]) = node.children() else {
                node.items.iter().for_each(|&item| visit(state, item));
                continue;
            };
            let low = (low, distance(low.index));
            let high = (high, distance(high.index));
            let nearer_last = if is_nearer(&low.1, &high.1) { [high, low] } else { [low, high] };
            waiting[count..count + 2].copy_from_slice(&nearer_last);
            count += 2;
        }
    }
}
