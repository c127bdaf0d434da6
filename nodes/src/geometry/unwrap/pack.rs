//! Packs charts into the unit square by their outlines, all at the largest scale that fits.
//!
//! Largest first, each takes the lowest place where one of its turns fits, so small charts fill the holes
//! and bays of large ones. The map is a list of free runs for each row, which lets a search leap over what is taken.

use std::ops::Range;

use glam::{Affine2, UVec2, Vec2, vec2};
use kiln_graph::eval::Progress;
use kiln_graph::{Result, fail};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Settings;
use super::chart::Chart;
use super::outline::{Frame, bounds};
use super::stamp::Stamp;

/// A finer grid is slower, and gains little unless the charts are many.
const FINE_GRID: f32 = 1024.0;
const CELLS_A_CHART: f32 = 400.0;
/// The gutter narrows if charts of no size would take more of the map than this.
const MAX_IN_GUTTERS: f32 = 0.3;
/// The search for a scale ends within this share of the best.
const CLOSE: f32 = 0.01;
const USUAL_TRIALS: usize = 8;
const MAX_TRIALS: usize = 40;
/// Where each chart's length may point. Only a chart that fills little of its frame, among few, tries the slanting ones.
const TURNS: [Vec2; 6] = [Vec2::X, Vec2::Y, vec2(7.0, 4.0), vec2(4.0, 7.0), vec2(-4.0, 7.0), vec2(-7.0, 4.0)];
const BOXY: f32 = 0.75;
const FEW: usize = 64;
/// Stamps are made for this many charts at a time, on all cores.
const BATCH: usize = 1024;

pub struct Packed {
    /// From the surface's lengths to UVs, the lesser way if they are stretched.
    pub scale: f32,
    /// In texels.
    pub gutter: f32,
}

pub fn pack(charts: &mut [Chart], settings: &Settings, progress: &Progress) -> Result<Packed> {
    let resolution = settings.resolution.max(1) as f32;
    let count = charts.len() as f32;
    let gutter = (settings.gutter as f32).min(resolution * (MAX_IN_GUTTERS / count.max(1.0)).sqrt());
    if charts.is_empty() {
        return Ok(Packed { scale: 0.0, gutter });
    }
    let cells =
        (count * CELLS_A_CHART).sqrt().max(FINE_GRID).min(resolution).max((count * 64.0).sqrt()).max(256.0).ceil();
    let packer = Packer::new(charts, cells, gutter / resolution * cells / 2.0, progress)?;
    let (scale, places) = packer.search()?;
    let mut to_square = Vec2::splat(cells.recip());
    for (chart, place) in charts.iter_mut().zip(places) {
        for uv in &mut chart.uvs {
            *uv = place.transform_point2(*uv);
        }
    }
    if settings.stretches_to_fill {
        let [_, most] = bounds(charts.iter().flat_map(Chart::border_points));
        to_square = to_square.max((1.0 - gutter / resolution / 2.0) / most);
    }
    for uv in charts.iter_mut().flat_map(|chart| &mut chart.uvs) {
        *uv *= to_square;
    }
    Ok(Packed { scale: to_square.min_element() * scale, gutter })
}

struct Packer<'a> {
    charts: &'a [Chart],
    frames: Vec<Frame>,
    order: Vec<usize>,
    /// The side of the grid.
    cells: f32,
    /// Half of the gutter, in cells.
    margin: f32,
    progress: &'a Progress,
}

impl<'a> Packer<'a> {
    fn new(charts: &'a [Chart], cells: f32, margin: f32, progress: &'a Progress) -> Result<Self> {
        // Of frames with equal areas, as a right triangle has, the margin picks the squarest.
        let frames =
            charts.par_iter().map(|chart| progress.check().map(|()| Frame::of(chart, 0.02 * chart.area.sqrt())));
        let frames: Vec<Frame> = frames.collect::<Result<_>>()?;
        let mut order = Vec::from_iter(0..charts.len());
        order.sort_by(|&a, &b| frames[b].size.element_sum().total_cmp(&frames[a].size.element_sum()));
        Ok(Self { charts, frames, order, cells, margin, progress })
    }

    /// The scale, and each chart's way into the grid. How high one trial reaches tells which scale to try next.
    fn search(&self) -> Result<(f32, Vec<Affine2>)> {
        // At a scale s the charts need about a s² + b s + c cells.
        let band = 2.0 * self.margin + 1.0;
        let a: f32 = self.charts.iter().map(|chart| chart.area).sum();
        let b = band * self.frames.iter().map(|frame| frame.size.element_sum()).sum::<f32>();
        let c = band * band * self.charts.len() as f32;
        let need_at = |scale: f32| (a * scale + b) * scale + c;
        let scale_for = |need: f32| 2.0 * (need - c) / (b + (b * b + 4.0 * a * (need - c).max(0.0)).sqrt());

        let longest = self.frames.iter().map(|frame| frame.size.x).fold(f32::MIN_POSITIVE, f32::max);
        let largest = (self.cells - 2.0 * self.margin - 0.01) / longest;
        let mut too_large = largest;
        let mut best: Option<(f32, Vec<Affine2>)> = None;
        let mut scale = scale_for(0.88 * self.cells * self.cells).min(largest);
        for trial in 1..=MAX_TRIALS {
            let (height, places) = self.place_all(scale)?;
            let slack = self.cells / height as f32;
            if slack >= 1.0 {
                best = Some((scale, places));
            } else {
                too_large = scale;
            }
            let guess = scale_for(need_at(scale) * slack * (1.0 - CLOSE / 2.0));
            scale = match &best {
                None => guess.clamp(0.5 * scale, (1.0 - CLOSE / 2.0 * trial as f32) * scale),
                Some((fits, _)) => {
                    let is_close = (1.0..1.0 + CLOSE).contains(&slack) || *fits > (1.0 - CLOSE) * too_large;
                    if is_close || trial >= USUAL_TRIALS {
                        break;
                    }
                    let inset = 0.25 * (too_large - fits).min(0.1 * fits);
                    let is_unbounded = too_large == largest && trial == 1;
                    guess.max(fits + inset).min(if is_unbounded { largest } else { too_large - inset })
                }
            };
        }
        let Some(best) = best else { fail!("{} islands do not fit in the map", self.charts.len()) };
        Ok(best)
    }

    /// Packs into a strip as wide as the grid, and tells how many rows that takes.
    fn place_all(&self, scale: f32) -> Result<(u32, Vec<Affine2>)> {
        let mut strip = Strip { width: self.cells as u32, narrowest: (2.0 * self.margin) as u32, rows: Vec::new() };
        let mut places = vec![Affine2::IDENTITY; self.charts.len()];
        // What did not fit below some row will not fit later, so stamps of much the same shape go on from there.
        let mut searched: FxHashMap<[u32; 4], u32> = FxHashMap::default();
        for batch in self.order.chunks(BATCH) {
            let stamps = batch.par_iter().map(|&chart| self.progress.check().map(|()| self.stamps(chart, scale)));
            for (&chart, stamps) in batch.iter().zip(stamps.collect::<Result<Vec<_>>>()?) {
                self.progress.check()?;
                let mut best: Option<(&Stamp, UVec2)> = None;
                for (turn, stamp) in (0..).zip(&stamps) {
                    let UVec2 { x: width, y: height } = stamp.size;
                    let quarters = (4.0 * stamp.cells() as f32 / (width as f32 * height as f32)).round() as u32;
                    let first = searched.entry([rough(width), rough(height), quarters, turn]).or_default();
                    let end = best.map_or(u32::MAX, |(other, at)| (at.y + other.size.y).saturating_sub(height));
                    let found = strip.find(stamp, *first..end);
                    *first = found.map_or(end, |at| at.y).max(*first);
                    best = found.map(|at| (stamp, at)).or(best);
                }
                if let Some((stamp, at)) = best {
                    strip.take(stamp, at);
                    places[chart] = Affine2::from_translation(at.as_vec2()) * stamp.transform;
                }
            }
        }
        Ok((strip.rows.len() as u32, places))
    }

    fn stamps(&self, chart: usize, scale: f32) -> Vec<Stamp> {
        let mut stamps = Vec::with_capacity(4);
        let is_slanting =
            self.charts.len() <= FEW && self.charts[chart].area < BOXY * self.frames[chart].size.element_product();
        for along in &TURNS[..if is_slanting { TURNS.len() } else { 2 }] {
            let along = along.normalize() * scale;
            let turned = Affine2::from_cols(along, along.perp(), Vec2::ZERO) * self.frames[chart].transform;
            let stamp = Stamp::new(&self.charts[chart], turned, self.margin);
            if stamp.size.x as f32 > self.cells {
                continue;
            }
            let reversed = stamp.reversed();
            stamps.push(stamp);
            stamps.extend(reversed);
        }
        stamps
    }
}

/// A length with only its first four binary digits.
fn rough(length: u32) -> u32 {
    let dropped = length.ilog2().saturating_sub(3);
    length >> dropped << dropped
}

#[derive(Clone)]
struct Row {
    free: Vec<Range<u32>>,
    widest: u32,
}

impl Row {
    /// The first place from `least` on where `width` cells are free.
    fn first_fit(&self, least: u32, width: u32) -> Option<u32> {
        if width > self.widest {
            return None;
        }
        let later = &self.free[self.free.partition_point(|free| free.end < least + width)..];
        later.iter().find(|free| free.end - free.start >= width).map(|free| free.start.max(least))
    }
}

struct Strip {
    width: u32,
    /// Free runs that are narrower can hold nothing, and are forgotten.
    narrowest: u32,
    /// Those above these are empty.
    rows: Vec<Row>,
}

impl Strip {
    /// The lowest and then leftmost place for a stamp's corner.
    fn find(&self, stamp: &Stamp, rows: Range<u32>) -> Option<UVec2> {
        let count = stamp.runs.len();
        // Runs are tried far apart, which finds an obstacle sooner. The one that found the last is tried first.
        let stride = (count * 5 / 8..).find(|&stride| are_coprime(stride, count)).unwrap_or(1);
        let mut index = count / 2;
        let widest = stamp.widest;
        'rows: for y in rows {
            if self.rows.get((y + widest.row) as usize).is_some_and(|row| row.widest < widest.end - widest.start) {
                continue;
            }
            let mut x = 0;
            let mut fitted = 0;
            while fitted < count {
                let run = stamp.runs[index];
                if let Some(row) = self.rows.get((y + run.row) as usize) {
                    let Some(start) = row.first_fit(x + run.start, run.end - run.start) else { continue 'rows };
                    if start > x + run.start {
                        x = start - run.start;
                        fitted = 0;
                    }
                    if x + stamp.size.x > self.width {
                        continue 'rows;
                    }
                }
                fitted += 1;
                index += stride;
                if index >= count {
                    index -= count;
                }
            }
            return Some(UVec2::new(x, y));
        }
        None
    }

    fn take(&mut self, stamp: &Stamp, at: UVec2) {
        let height = self.rows.len().max((at.y + stamp.size.y) as usize);
        self.rows.resize_with(height, || Row { free: std::iter::once(0..self.width).collect(), widest: self.width });
        for run in &stamp.runs {
            let row = &mut self.rows[(at.y + run.row) as usize];
            let index = row.free.partition_point(|free| free.end < at.x + run.end);
            // It is gone if an earlier run of this stamp left too little of it.
            let Some(free) = row.free.get(index).filter(|free| free.start <= at.x + run.start).cloned() else {
                continue;
            };
            let left = [free.start..at.x + run.start, at.x + run.end..free.end];
            row.free.splice(index..=index, left.into_iter().filter(|left| left.len() as u32 >= self.narrowest.max(1)));
            if free.len() as u32 == row.widest {
                row.widest = row.free.iter().map(|free| free.len() as u32).max().unwrap_or(0);
            }
        }
    }
}

fn are_coprime(a: usize, b: usize) -> bool {
    if b == 0 { a == 1 } else { are_coprime(b, a % b) }
}
