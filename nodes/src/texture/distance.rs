//! The exact Euclidean distance transform, by Felzenszwalb and Huttenlocher's lower envelope of parabolas.

use glam::Vec4;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Type, Value};
use kiln_graph::{Result, memory};
use rayon::prelude::*;

use crate::choice::choice;
use crate::images::texels::{Canvas, transposed};
use crate::inputs::data_input;

choice! {
    enum Side {
        Outside("outside", "Outward"),
        Inside("inside", "Inward"),
        Both("both", "Both ways"),
    }
}

pub fn node() -> NodeType {
    NodeType::new(
        "image.distance",
        "Distance",
        Category::Image,
        "Turns the edge of a mask into an even slope, for bevels, glows and fronts.",
    )
    .input(Input::wire("image", "Mask", Type::Image).help("The shape is where its red reaches the threshold."))
    .input(Input::choice("side", "Side", Side::OPTIONS).help(
        "Outward falls from 1 at the edge to 0. Inward rises from 0 at the edge to 1. Both ways is a half at the edge.",
    ))
    .input(
        Input::number("range", "Range", 10.0, 0.001..=1e4)
            .slider(0.1..=50.0)
            .unit("%")
            .help("The length of the slope, as a share of the image's width."),
    )
    .input(Input::number("threshold", "Threshold", 0.5, -1e9..=1e9).slider(0.0..=1.0).help("Where the edge lies."))
    .output("image", "Image", Type::Image, "Grey data.", run)
}

/// Replaces each height with the least of any height plus the square of the way to it.
fn lower_envelope(rows: &mut [f32], width: usize) {
    rows.par_chunks_mut(width).for_each_init(Vec::new, |hull: &mut Vec<[f64; 3]>, row| {
        // Each parabola's centre and height, and the place from which it is the lowest.
        hull.clear();
        for (x, height) in row
            .iter()
            .enumerate()
            .filter(|(_, height)| height.is_finite())
            .map(|(x, &height)| (x as f64, f64::from(height)))
        {
            let meets =
                |&[centre, other, _]: &[f64; 3]| (height + x * x - other - centre * centre) / (2.0 * (x - centre));
            while hull.pop_if(|last| meets(last) <= last[2]).is_some() {}
            hull.push([x, height, hull.last().map_or(f64::NEG_INFINITY, meets)]);
        }
        let mut lowest = 0;
        for (x, out) in row.iter_mut().enumerate().filter(|_| !hull.is_empty()) {
            while hull.get(lowest + 1).is_some_and(|next| next[2] < x as f64) {
                lowest += 1;
            }
            *out = (hull[lowest][1] + (x as f64 - hull[lowest][0]).powi(2)) as f32;
        }
    });
}

/// The squared distance in texels from each texel to the nearest that `is_seed`.
fn squared_distances(canvas: Canvas, is_seed: impl Fn(usize) -> bool + Sync) -> Vec<f32> {
    let mut rows: Vec<f32> = (0..canvas.width * canvas.height)
        .into_par_iter()
        .map(|index| if is_seed(index) { 0.0 } else { f32::INFINITY })
        .collect();
    lower_envelope(&mut rows, canvas.width);
    let mut columns = transposed(&rows, canvas.width);
    lower_envelope(&mut columns, canvas.height);
    transposed(&columns, canvas.height)
}

fn run(cx: &mut Context) -> Result<Value> {
    let image = data_input(cx, "image")?;
    let side = Side::read(cx, "side")?;
    let threshold = cx.float("threshold")?;
    let canvas = Canvas::like(&image).grey();
    let range = cx.float("range")? / 100.0 * image.width as f32;
    memory::check(image.texel_count(), 16)?;
    let to = |inside: bool| squared_distances(canvas, |index| (image.stored(index).x >= threshold) == inside);
    let to_shape = (side != Side::Inside).then(|| to(true));
    let to_outside = (side != Side::Outside).then(|| to(false));
    let texel = |x: usize, y: usize| {
        let way = |squares: &Option<Vec<f32>>| {
            squares.as_ref().map(|squares| (squares[y * canvas.width + x].sqrt() / range).min(1.0))
        };
        Vec4::splat(match (way(&to_shape), way(&to_outside)) {
            (Some(outward), Some(inward)) => 0.5 + 0.5 * (inward - outward),
            (Some(outward), None) => 1.0 - outward,
            (None, inward) => inward.unwrap_or(0.0),
        })
    };
    Ok(canvas.fill(cx.progress(), texel)?.into())
}
