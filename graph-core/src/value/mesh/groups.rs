//! Items sorted into groups by counting: corners by point, faces by part, and the like.

#[derive(Clone, Debug)]
pub struct Groups {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Groups {
    /// Item i joins the group that the i-th of `keys` names. Each group keeps its items in order.
    pub fn new(group_count: usize, keys: impl Iterator<Item = u32> + Clone) -> Self {
        let mut starts = vec![0u32; group_count + 2];
        keys.clone().for_each(|key| starts[key as usize + 2] += 1);
        (2..starts.len()).for_each(|group| starts[group] += starts[group - 1]);
        let mut items = vec![0; starts[group_count + 1] as usize];
        for (item, key) in (0..).zip(keys) {
            let next = &mut starts[key as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        starts.pop();
        Self { starts, items }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, group: usize) -> &[u32] {
        &self.items[self.starts[group] as usize..self.starts[group + 1] as usize]
    }

    /// Those of all groups, one group after another.
    pub fn items(&self) -> &[u32] {
        &self.items
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        (0..self.len()).map(|group| self.get(group))
    }
}
