//! Brings the sides of faces together by their edge, in time that grows only as their number does.

use kiln_graph::value::mesh::Groups;
use rayon::prelude::*;

/// For fewer, comparing is quicker than counting.
const MIN_COUNTED: usize = 2048;

/// Sorts by `key`, whose edge must have its lower point first. A counting sort on that leaves only short runs to compare.
pub fn sort_by_edge<T: Copy + Send + Sync, K: Ord>(items: &mut Vec<T>, key: impl Fn(&T) -> ([u32; 2], K) + Sync) {
    let low_point = |item: &T| key(item).0[0];
    let point_count = items.iter().map(low_point).max().unwrap_or(0) as usize + 1;
    if items.len() < MIN_COUNTED.max(point_count / 4) {
        return items.sort_unstable_by_key(&key);
    }
    let order = Groups::new(point_count, items.iter().map(low_point));
    let mut sorted: Vec<T> =
        order.items().par_iter().with_min_len(MIN_COUNTED).map(|&item| items[item as usize]).collect();
    sorted.par_chunk_by_mut(|a, b| low_point(a) == low_point(b)).for_each(|run| run.sort_unstable_by_key(&key));
    *items = sorted;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::rebuild::undirected;
    use crate::random::Random;

    #[test]
    fn it_gives_the_order_that_comparing_does() {
        let mut random = Random::new(7);
        for (count, points) in [(0, 1), (100, 30), (9000, 1500), (9000, 1), (3000, 1 << 31)] {
            let mut point = || (random.bits() % points) as u32;
            let mut sides = Vec::from_iter((0..count).rev().map(|side| (undirected(point(), point()), side)));
            let mut wanted = sides.clone();
            wanted.sort();
            sort_by_edge(&mut sides, |&side| side);
            assert_eq!(sides, wanted);
        }
    }
}
