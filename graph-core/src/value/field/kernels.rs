//! The interpreter's inner loops, compiled for each width of vector.
//!
//! Rust fuses a multiply with an add only where it is told to, so every width gives the same bits.

use multiversion::multiversion;
use prefetch_index::prefetch_index;

use super::Op;

/// How many elements a kernel takes at once.
pub const LANES: usize = 256;
/// The lanes of one pass of a loop: several vectors, so that long chains of arithmetic overlap.
const PASS: usize = 64;
const NUMBERS_PER_CACHE_LINE: usize = 16;

/// Aligned, so that no vector straddles two cache lines.
#[derive(Clone)]
#[repr(align(64))]
pub(super) struct Block(pub [f32; LANES]);

/// The index of a block.
pub(super) type Register = usize;

/// Two sums, differences or products in one pass, which spares the memory between them.
#[derive(Clone, Copy)]
pub struct Pair {
    /// Of the first two operands.
    pub first: Op,
    /// Of that and the third.
    pub second: Op,
    /// The third operand comes first.
    pub is_reversed: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Kernel {
    Single(Op),
    Pair(Pair),
}

/// Where a kernel reads and writes. The result may replace an operand.
pub(super) struct Places {
    pub operands: [Register; 3],
    /// Of a constant, only the first pass is read, so that it takes little of the cache.
    pub are_constant: [bool; 3],
    pub result: Register,
}

impl Places {
    #[inline(always)]
    pub fn fill(&self, blocks: &mut [Block], compute: impl Fn([f32; 3]) -> f32) {
        let Self { operands: [a, b, c], are_constant, result } = *self;
        let masks = [mask(are_constant[0]), mask(are_constant[1]), mask(are_constant[2])];
        assert!(a.max(b).max(c).max(result) < blocks.len());
        for index in 0..LANES / PASS {
            let first = blocks[a].0.as_chunks::<PASS>().0[index & masks[0]];
            let second = blocks[b].0.as_chunks::<PASS>().0[index & masks[1]];
            let third = blocks[c].0.as_chunks::<PASS>().0[index & masks[2]];
            let mut computed = [0.0; PASS];
            for lane in 0..PASS {
                computed[lane] = compute([first[lane], second[lane], third[lane]]);
            }
            blocks[result].0.as_chunks_mut::<PASS>().0[index] = computed;
        }
    }
}

#[inline(always)]
fn mask(is_constant: bool) -> usize {
    if is_constant { 0 } else { usize::MAX }
}

impl Pair {
    pub fn takes(op: Op) -> bool {
        matches!(op, Op::Add | Op::Subtract | Op::Multiply)
    }

    #[inline(always)]
    fn on_blocks(self, blocks: &mut [Block], places: &Places) {
        match self.first {
            Op::Add => self.after(blocks, places, |a, b| a + b),
            Op::Subtract => self.after(blocks, places, |a, b| a - b),
            _ => self.after(blocks, places, |a, b| a * b),
        }
    }

    #[inline(always)]
    fn after(self, blocks: &mut [Block], places: &Places, first: impl Fn(f32, f32) -> f32) {
        match self.second {
            Op::Add => places.fill(blocks, |[a, b, c]| first(a, b) + c),
            Op::Subtract if self.is_reversed => places.fill(blocks, |[a, b, c]| c - first(a, b)),
            Op::Subtract => places.fill(blocks, |[a, b, c]| first(a, b) - c),
            _ => places.fill(blocks, |[a, b, c]| first(a, b) * c),
        }
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2+fma"))]
pub(super) fn run(kernels: &[(Kernel, Places)], blocks: &mut [Block]) {
    for (kernel, places) in kernels {
        match kernel {
            Kernel::Single(op) => op.on_blocks(blocks, places),
            Kernel::Pair(pair) => pair.on_blocks(blocks, places),
        }
    }
}

/// Takes every `stride`th number, up to 4.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
pub(super) fn read(numbers: &[f32], stride: usize, lanes: &mut [f32]) {
    match stride {
        1 => read_every::<1>(numbers, lanes),
        2 => read_every::<2>(numbers, lanes),
        3 => read_every::<3>(numbers, lanes),
        _ => read_every::<4>(numbers, lanes),
    }
}

#[inline(always)]
fn read_every<const STRIDE: usize>(numbers: &[f32], lanes: &mut [f32]) {
    // The processor loses track of a stream that is read in bursts, so it is asked for the next block.
    for index in (LANES * STRIDE..2 * LANES * STRIDE).step_by(NUMBERS_PER_CACHE_LINE) {
        prefetch_index(numbers, index);
    }
    let last = lanes.len() - 1;
    for (lane, element) in lanes.iter_mut().zip(numbers.as_chunks::<STRIDE>().0) {
        *lane = element[0];
    }
    // A later component of the last element has no whole chunk.
    lanes[last] = numbers[last * STRIDE];
}

/// Interleaves up to 4 blocks, with 0 for what is not finite.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
pub(super) fn write(blocks: &[Block], registers: &[Register], elements: &mut [f32]) {
    match *registers {
        [x] => interleave([&blocks[x]], elements),
        [x, y] => interleave([&blocks[x], &blocks[y]], elements),
        [x, y, z] => interleave([&blocks[x], &blocks[y], &blocks[z]], elements),
        [x, y, z, w] => interleave([&blocks[x], &blocks[y], &blocks[z], &blocks[w]], elements),
        _ => unreachable!("a field that can be baked has one to four numbers"),
    }
}

#[inline(always)]
fn interleave<const WIDTH: usize>(blocks: [&Block; WIDTH], elements: &mut [f32]) {
    for (element, lane) in elements.as_chunks_mut::<WIDTH>().0.iter_mut().zip(0..LANES) {
        for axis in 0..WIDTH {
            let number = blocks[axis].0[lane];
            element[axis] = if number.is_finite() { number } else { 0.0 };
        }
    }
}
