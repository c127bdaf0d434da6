//! The functions of `patterns.wgsl`, with their CPU forms.

use std::array::from_fn;

use kiln_graph::value::field::{Function, LANES, Op, Range, Repetition};
use multiversion::multiversion;

/// It takes a position, the octaves and the roughness.
pub static NOISE: Function = Function {
    name: "kiln_noise",
    on_cpu: Some(|numbers, _, result| result[0] = noise_at(numbers, [0; 3])),
    on_cpu_blocks: Some(noise_of_block),
    is_smooth: true,
    range: Range::Between(0.0, 1.0),
    repetition: Repetition::Lattice(&DRIFTING_NOISE),
    ..Function::PLAIN
};

static DRIFTING_NOISE: Function = Function {
    name: "kiln_drifting_noise",
    on_cpu: Some(|numbers, _, result| result[0] = noise_at(numbers, origin(&numbers[5..]))),
    ..Function::PLAIN
};

/// It takes a position and the disorder, and gives the distance, the distance to the border and a random number.
pub static CELLS: Function = Function {
    name: "kiln_cells",
    result: &[("", 3)],
    on_cpu: Some(|numbers, _, result| result.copy_from_slice(&cells_at(numbers, [0; 3]))),
    on_cpu_blocks: Some(cells_of_block),
    // Its distances are. Whoever reads the random number marks that as one that jumps.
    is_smooth: true,
    range: Range::Between(0.0, 2.0),
    repetition: Repetition::Lattice(&DRIFTING_CELLS),
    ..Function::PLAIN
};

static DRIFTING_CELLS: Function = Function {
    name: "kiln_drifting_cells",
    result: &[("", 3)],
    on_cpu: Some(|numbers, _, result| result.copy_from_slice(&cells_at(numbers, origin(&numbers[4..])))),
    ..Function::PLAIN
};

/// How many neighbours are computed together. Where those lie in one cell, as most do on a dense mesh or in an image,
/// its random numbers are found once.
const RUN: usize = 32;

/// One number of each of `N` elements.
type Lanes<const N: usize> = [f32; N];
/// The lattice cell of each, by axis.
type Cells<const N: usize> = [[i32; N]; 3];

#[inline(always)]
fn floor(at: f32) -> f32 {
    Op::Floor.on_numbers([at; 3])
}

/// A whole number as an integer. Unlike `as`, it vectorises.
#[inline(always)]
fn whole(cell: f32) -> i32 {
    // Adding this leaves a small whole number in the last bits.
    const SHIFT: f32 = 12_582_912.0;
    let small = |number: f32| (number + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits()) as i32;
    let cell = if cell.abs() <= 1e9 { cell } else { 1e9f32.copysign(cell) };
    let high = floor(cell * (1.0 / 65_536.0));
    (small(high) << 16).wrapping_add(small(cell - high * 65_536.0))
}

/// The cell that positions count from, after some cells a lap for some laps.
fn origin(drift: &[f32]) -> [i32; 3] {
    from_fn(|axis| whole(drift[axis].trunc()).wrapping_mul(drift[3] as i32))
}

/// Three numbers from 0 to 1.
#[inline(always)]
pub fn random(cell: [i32; 3]) -> [f32; 3] {
    #[inline(always)]
    fn shuffled([x, y, z]: [u32; 3]) -> [u32; 3] {
        let x = x.wrapping_add(y.wrapping_mul(z));
        let y = y.wrapping_add(z.wrapping_mul(x));
        [x, y, z.wrapping_add(x.wrapping_mul(y))]
    }
    let seeded = |axis: usize| (cell[axis] as u32).wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
    let [x, y, z] = shuffled([seeded(0), seeded(1), seeded(2)]);
    let [x, y, z] = shuffled([x ^ x >> 16, y ^ y >> 16, z ^ z >> 16]);
    let unit = |bits: u32| (bits >> 8) as i32 as f32 * (1.0 / 16_777_216.0);
    [unit(x), unit(y), unit(z)]
}

/// Each place's cell, and where it is in that.
#[inline(always)]
fn locate<const N: usize>(at: &[Lanes<N>; 3], origin: [i32; 3]) -> (Cells<N>, [Lanes<N>; 3]) {
    let (mut cells, mut within) = ([[0; N]; 3], [[0.0; N]; 3]);
    for axis in 0..3 {
        for lane in 0..N {
            let below = floor(at[axis][lane]);
            cells[axis][lane] = whole(below).wrapping_add(origin[axis]);
            within[axis][lane] = at[axis][lane] - below;
        }
    }
    (cells, within)
}

/// The random numbers of `K` cells around each place's own. It keeps those of the last cell that all places shared.
struct Neighbours<const K: usize> {
    steps: [[i32; K]; 3],
    shared: Option<[i32; 3]>,
    randoms: [Lanes<K>; 3],
}

impl<const K: usize> Neighbours<K> {
    /// A cube of cells, with X counting fastest.
    const fn new(side: usize, first: i32) -> Self {
        let mut steps = [[0; K]; 3];
        let mut index = 0;
        while index < K {
            steps[0][index] = (index % side) as i32 + first;
            steps[1][index] = (index / side % side) as i32 + first;
            steps[2][index] = (index / (side * side)) as i32 + first;
            index += 1;
        }
        Self { steps, shared: None, randoms: [[0.0; K]; 3] }
    }

    /// Gives whether all places lie in one cell.
    #[inline(always)]
    fn look_at<const N: usize>(&mut self, cells: &Cells<N>) -> bool {
        let first = [cells[0][0], cells[1][0], cells[2][0]];
        let mut differences = 0;
        for axis in 0..3 {
            for cell in cells[axis] {
                differences |= cell ^ first[axis];
            }
        }
        if differences == 0 && self.shared != Some(first) {
            self.shared = Some(first);
            for index in 0..K {
                [self.randoms[0][index], self.randoms[1][index], self.randoms[2][index]] =
                    random(self.beside(first, index));
            }
        }
        differences == 0
    }

    #[inline(always)]
    fn beside(&self, [x, y, z]: [i32; 3], index: usize) -> [i32; 3] {
        [
            x.wrapping_add(self.steps[0][index]),
            y.wrapping_add(self.steps[1][index]),
            z.wrapping_add(self.steps[2][index]),
        ]
    }

    #[inline(always)]
    fn random<const N: usize, const IS_SHARED: bool>(&self, cells: &Cells<N>, index: usize, lane: usize) -> [f32; 3] {
        match IS_SHARED {
            true => [self.randoms[0][index], self.randoms[1][index], self.randoms[2][index]],
            false => random(self.beside([cells[0][lane], cells[1][lane], cells[2][lane]], index)),
        }
    }

    #[inline(always)]
    fn step(&self, index: usize) -> [f32; 3] {
        [self.steps[0][index] as f32, self.steps[1][index] as f32, self.steps[2][index] as f32]
    }
}

#[inline(always)]
fn gradient_noise<const N: usize, const IS_SHARED: bool>(
    corners: &Neighbours<8>,
    cells: &Cells<N>,
    within: &[Lanes<N>; 3],
) -> Lanes<N> {
    // For each axis, the weights of the low and the high corners.
    let mut weights = [[[0.0; N]; 2]; 3];
    for axis in 0..3 {
        for (lane, at) in within[axis].into_iter().enumerate() {
            let share = at * at * at * (at * (at * 6.0 - 15.0) + 10.0);
            [weights[axis][0][lane], weights[axis][1][lane]] = [1.0 - share, share];
        }
    }
    let mut sums = [0.0; N];
    for index in 0..8 {
        let corner = corners.step(index);
        let [along_x, along_y, along_z] =
            [&weights[0][index & 1], &weights[1][index >> 1 & 1], &weights[2][index >> 2]];
        for lane in 0..N {
            let slope = corners.random::<N, IS_SHARED>(cells, index, lane);
            let rise = |axis: usize| (slope[axis] - 0.5) * (within[axis][lane] - corner[axis]);
            sums[lane] += along_x[lane] * along_y[lane] * along_z[lane] * (rise(0) + rise(1) + rise(2));
        }
    }
    sums
}

/// `corners` has one entry for each octave.
#[inline(always)]
fn noise<const N: usize>(
    mut at: [Lanes<N>; 3],
    roughness: Lanes<N>,
    mut origin: [i32; 3],
    corners: &mut [Neighbours<8>],
) -> Lanes<N> {
    for (axis, shift) in at.iter_mut().zip([0.37, 0.61, 0.13]) {
        axis.iter_mut().for_each(|own| *own += shift);
    }
    let (mut weights, mut sums, mut squares) = ([1.0f32; N], [0.0f32; N], [0.0f32; N]);
    for corners in corners {
        let (cells, within) = locate(&at, origin);
        let octave = match corners.look_at(&cells) {
            true => gradient_noise::<N, true>(corners, &cells, &within),
            false => gradient_noise::<N, false>(corners, &cells, &within),
        };
        for lane in 0..N {
            sums[lane] += weights[lane] * octave[lane];
            squares[lane] += weights[lane] * weights[lane];
            weights[lane] *= roughness[lane];
            [at[0][lane], at[1][lane], at[2][lane]] =
                [at[1][lane] * 2.0 + 17.3, at[2][lane] * 2.0 + 5.7, at[0][lane] * 2.0 + 11.1];
        }
        origin = [origin[1], origin[2], origin[0]].map(|own| own.wrapping_mul(2));
    }
    for lane in 0..N {
        sums[lane] = (0.5 + 1.6 * sums[lane] / squares[lane].sqrt().max(1e-9)).clamp(0.0, 1.0);
    }
    sums
}

#[inline(always)]
fn nearest_seeds<const N: usize, const IS_SHARED: bool>(
    around: &Neighbours<27>,
    cells: &Cells<N>,
    within: &[Lanes<N>; 3],
    disorder: &Lanes<N>,
) -> [Lanes<N>; 3] {
    // The two distances are squared until the end.
    let [mut nearest, mut second, mut chance] = [[81.0f32; N], [81.0; N], [0.0; N]];
    for index in 0..27 {
        let beside = around.step(index);
        for lane in 0..N {
            let jitter = around.random::<N, IS_SHARED>(cells, index, lane);
            let way = |axis: usize| {
                beside[axis] + 0.5 + (jitter[axis] - 0.5) * disorder[if IS_SHARED { 0 } else { lane }]
                    - within[axis][lane]
            };
            let away = way(0) * way(0) + way(1) * way(1) + way(2) * way(2);
            let is_nearer = away < nearest[lane];
            let loser = if is_nearer { nearest[lane] } else { away };
            second[lane] = if loser < second[lane] { loser } else { second[lane] };
            chance[lane] = if is_nearer { jitter[0] } else { chance[lane] };
            nearest[lane] = if is_nearer { away } else { nearest[lane] };
        }
    }
    for lane in 0..N {
        nearest[lane] = nearest[lane].sqrt();
        second[lane] = 0.5 * (second[lane].sqrt() - nearest[lane]);
        chance[lane] = chance[lane] * 16.0 - floor(chance[lane] * 16.0);
    }
    [nearest, second, chance]
}

#[inline(always)]
fn cells<const N: usize>(
    at: [Lanes<N>; 3],
    disorder: Lanes<N>,
    origin: [i32; 3],
    around: &mut Neighbours<27>,
) -> [Lanes<N>; 3] {
    let (cells, within) = locate(&at, origin);
    let is_even = disorder.iter().fold(true, |is_even, own| is_even & (*own == disorder[0]));
    match is_even && around.look_at(&cells) {
        true => nearest_seeds::<N, true>(around, &cells, &within, &disorder),
        false => nearest_seeds::<N, false>(around, &cells, &within, &disorder),
    }
}

#[inline(always)]
fn corners_of(octaves: f32) -> Vec<Neighbours<8>> {
    (0..octaves as usize).map(|_| const { Neighbours::new(2, 0) }).collect()
}

fn noise_at(numbers: &[f32], origin: [i32; 3]) -> f32 {
    noise(from_fn(|axis| [numbers[axis]]), [numbers[4]], origin, &mut corners_of(numbers[3]))[0]
}

fn cells_at(numbers: &[f32], origin: [i32; 3]) -> [f32; 3] {
    cells(from_fn(|axis| [numbers[axis]]), [numbers[3]], origin, &mut const { Neighbours::new(3, -1) }).map(|[own]| own)
}

/// The octaves are a literal, and so the same in each lane.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn noise_of_block(numbers: &[&Lanes<LANES>], results: &mut [Lanes<LANES>]) {
    let mut corners = corners_of(numbers[3][0]);
    for (run, result) in results[0].as_chunks_mut::<RUN>().0.iter_mut().enumerate() {
        let read = |number: usize| numbers[number].as_chunks::<RUN>().0[run];
        *result = noise([read(0), read(1), read(2)], read(4), [0; 3], &mut corners);
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn cells_of_block(numbers: &[&Lanes<LANES>], results: &mut [Lanes<LANES>]) {
    let mut around = const { Neighbours::new(3, -1) };
    for run in 0..LANES / RUN {
        let read = |number: usize| numbers[number].as_chunks::<RUN>().0[run];
        let found = cells([read(0), read(1), read(2)], read(3), [0; 3], &mut around);
        for (result, own) in results.iter_mut().zip(found) {
            result.as_chunks_mut::<RUN>().0[run] = own;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_number_is_what_a_cast_gives() {
        for number in [0.0f32, -1.0, 7.0, -65_536.0, 65_537.0, -8_388_609.0, 33_554_436.0, -999_999_936.0, 3e12] {
            assert_eq!(whole(number), number.clamp(-1e9, 1e9) as i32);
        }
    }

    #[test]
    fn a_block_has_the_bits_of_single_points_whether_or_not_they_share_cells() {
        for spacing in [0.003, 0.011, 0.9] {
            let along = |start: f32| from_fn(|lane| start + spacing * lane as f32);
            for (function, rest) in [(&NOISE, &[4.0, 0.6][..]), (&CELLS, &[0.8])] {
                let mut numbers = vec![along(-0.4), along(3.1), [-7.7; LANES]];
                numbers.extend(rest.iter().map(|&own| [own; LANES]));
                let mut blocks = [[0.0; LANES]; 3];
                function.on_cpu_blocks.unwrap()(&Vec::from_iter(&numbers), &mut blocks);
                for lane in 0..LANES {
                    let mut single = [0.0; 3];
                    function.on_cpu.unwrap()(&Vec::from_iter(numbers.iter().map(|own| own[lane])), &[], &mut single);
                    assert_eq!(blocks.map(|block| block[lane]), single);
                }
            }
        }
    }
}
