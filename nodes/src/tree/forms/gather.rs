//! Shares out the digits of the eight-UV layout among a branch's children.
//!
//! A child's *need* is how many digits its descendants add to its code. Of the 9ⁿ codes that n more digits give, it
//! takes up 9 to the power of its need, so the children fit exactly when those add up to no more: Kraft's inequality.

pub const MAX_DIGITS: u32 = 7;
pub const MAX_CHILDREN: usize = 9;

fn codes_in(digits: u32) -> u64 {
    (MAX_CHILDREN as u64).pow(digits)
}

/// The need of a branch whose children have these needs. It stops counting where no code could hold it.
pub fn need_of(needs: &[u32]) -> u32 {
    let Some(greatest) = needs.iter().max() else { return 0 };
    let taken: u64 = needs.iter().map(|&need| codes_in(need)).sum();
    (greatest + 1..MAX_DIGITS).find(|&digits| codes_in(digits) >= taken).unwrap_or(MAX_DIGITS)
}

/// Whether the children, from base to tip, fit in `room` digits on a chain of segments that gives each ninth digit to
/// the next segment.
pub fn fit_a_chain(needs: &[u32], room: u32) -> bool {
    let last_segment = needs.len().saturating_sub(2) / (MAX_CHILDREN - 1);
    let segment = |child: usize| (child / (MAX_CHILDREN - 1)).min(last_segment);
    needs.iter().enumerate().all(|(child, &need)| segment(child) + 1 + need as usize <= room as usize)
}

/// The code of each child of `parent`, with at most `room` more digits. The digits between belong to no branch. Where
/// not all fit, the deepest descendants are given up first, and last the later children, which get no code.
pub fn gathered(parent: u32, needs: &[u32], room: u32) -> Vec<Option<u32>> {
    let mut codes = vec![None; needs.len()];
    let digits = need_of(needs).min(room);
    if digits == 0 {
        return codes;
    }
    let granted = grants(needs, digits);
    // With the largest first, each starts at a multiple of its own size.
    let mut order = Vec::from_iter(0..needs.len());
    order.sort_by_key(|&child| std::cmp::Reverse(granted[child]));
    let mut taken = 0;
    for child in order {
        if taken >= codes_in(digits) {
            break;
        }
        let digit = |place: u32| (taken / codes_in(place) % codes_in(1)) as u32 + 1;
        codes[child] = Some((granted[child]..digits).rev().fold(parent, |code, place| 10 * code + digit(place)));
        taken += codes_in(granted[child]);
    }
    codes
}

/// How many digits each child's descendants get, raised a digit at a time for as long as codes are left.
fn grants(needs: &[u32], digits: u32) -> Vec<u32> {
    let mut granted = vec![0; needs.len()];
    let mut left = codes_in(digits).saturating_sub(needs.len() as u64);
    for step in 1..digits {
        let cost = codes_in(step) - codes_in(step - 1);
        for (grant, &need) in granted.iter_mut().zip(needs) {
            if need >= step && left >= cost {
                *grant = step;
                left -= cost;
            }
        }
    }
    granted
}
