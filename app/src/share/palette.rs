//! Chooses a few colours for many pixels: the group with the most squared error is cut at its mean, across the channel
//! that varies most, until there are enough groups or all are close enough.

use std::ops::Range;

/// A group whose channels all vary less than this is one colour to the eye. Cutting it would only keep noise.
const LEAST_VARIANCE: f64 = 0.5;

#[derive(Clone, Copy)]
pub struct Pixel {
    pub color: [u8; 3],
    pub place: u32,
}

pub struct Group {
    pub pixels: Range<usize>,
    pub color: [u8; 3],
    /// The channel that varies most, its mean, and its squared error over all the pixels.
    channel: usize,
    mean: f64,
    error: f64,
}

impl Group {
    fn of(all: &[Pixel], pixels: Range<usize>) -> Self {
        let mut sums = [0u64; 3];
        let mut squares = [0u64; 3];
        for pixel in &all[pixels.clone()] {
            for (channel, value) in pixel.color.into_iter().enumerate() {
                sums[channel] += u64::from(value);
                squares[channel] += u64::from(value).pow(2);
            }
        }
        let means = sums.map(|sum| sum as f64 / pixels.len().max(1) as f64);
        let error = |channel: usize| squares[channel] as f64 - means[channel] * sums[channel] as f64;
        let channel = (0..3).max_by(|&a, &b| error(a).total_cmp(&error(b))).unwrap_or(0);
        Self {
            pixels,
            color: means.map(|mean| mean.round() as u8),
            channel,
            mean: means[channel],
            error: error(channel),
        }
    }

    fn is_worth_cutting(&self) -> bool {
        self.error > LEAST_VARIANCE * self.pixels.len() as f64
    }
}

/// Reorders `pixels` so that each group's lie together.
pub fn split(pixels: &mut [Pixel], most: usize) -> Vec<Group> {
    let mut groups = vec![Group::of(pixels, 0..pixels.len())];
    while groups.len() < most {
        let candidates = groups.iter().enumerate().filter(|(_, group)| group.is_worth_cutting());
        let Some((worst, _)) = candidates.max_by(|a, b| a.1.error.total_cmp(&b.1.error)) else { break };
        let group = groups.swap_remove(worst);
        let mut cut = group.pixels.start;
        for at in group.pixels.clone() {
            if f64::from(pixels[at].color[group.channel]) < group.mean {
                pixels.swap(at, cut);
                cut += 1;
            }
        }
        groups.push(Group::of(pixels, group.pixels.start..cut));
        groups.push(Group::of(pixels, cut..group.pixels.end));
    }
    groups
}
