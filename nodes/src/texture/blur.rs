//! A Gaussian blur as three box filters each way, whose cost does not grow with the radius.

use std::ops::{Add, Mul, Sub};

use glam::Vec4;
use kiln_graph::eval::{Context, Progress};
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Type, Value};
use kiln_graph::{Result, memory};
use rayon::prelude::*;

use crate::images::texels::{Canvas, mixing_weight, transposed};

pub fn node() -> NodeType {
    NodeType::new("image.blur", "Blur", Category::Image, "Softens an image with a Gaussian blur.")
        .input(Input::wire("image", "Image", Type::Image).help("The image."))
        .input(
            Input::number("radius", "Radius", 1.0, 0.0..=50.0)
                .slider(0.0..=10.0)
                .unit("%")
                .help("The standard deviation, as a share of the image's width."),
        )
        .input(
            Input::switch("tiling", "Tiling", false).help("Blurs across the edges, so that a tiling image stays so."),
        )
        .output("image", "Image", Type::Image, "The blurred image.", run)
}

trait Sample: Copy + Default + Send + Sync + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self> {}

impl Sample for f32 {}
impl Sample for Vec4 {}

fn blur_rows<T: Sample>(
    samples: &mut [T],
    width: usize,
    deviation: f32,
    tiling: bool,
    progress: &Progress,
) -> Result<()> {
    // A box of whole texels, with a share of one more at each end, has exactly a third of the variance.
    let variance = deviation * deviation / 3.0;
    let reach = (0.5 * (12.0 * variance + 1.0).sqrt() - 0.5).floor();
    let rim =
        (2.0 * reach + 1.0) * (variance - reach * (reach + 1.0) / 3.0) / (2.0 * ((reach + 1.0).powi(2) - variance));
    let (scale, span) = (1.0 / (2.0 * (reach + rim) + 1.0), 2 * reach as usize + 2);
    samples.par_chunks_mut(width).try_for_each_init(Vec::new, |padded, row| {
        for _ in 0..3 {
            let beyond = |at: isize| {
                row[if tiling { at.rem_euclid(width as isize) } else { at.clamp(0, width as isize - 1) } as usize]
            };
            padded.clear();
            padded.extend((-(span as isize) / 2..0).map(beyond));
            padded.extend_from_slice(row);
            padded.extend((width as isize..).take(span / 2).map(beyond));
            let mut sum = padded[1..span].iter().fold(T::default(), |sum, &sample| sum + sample);
            for (out, window) in row.iter_mut().zip(padded.windows(span + 1)) {
                *out = (sum + (window[0] + window[span]) * rim) * scale;
                sum = sum + (window[span] - window[1]);
            }
        }
        progress.check()
    })
}

fn blurred<T: Sample>(
    mut samples: Vec<T>,
    width: usize,
    deviation: f32,
    tiling: bool,
    progress: &Progress,
) -> Result<Vec<T>> {
    let height = samples.len() / width;
    blur_rows(&mut samples, width, deviation, tiling, progress)?;
    samples = transposed(&samples, width);
    blur_rows(&mut samples, height, deviation, tiling, progress)?;
    Ok(transposed(&samples, height))
}

fn run(cx: &mut Context) -> Result<Value> {
    let image = cx.image("image")?;
    let tiling = cx.switch("tiling")?;
    let deviation = cx.float("radius")? / 100.0 * image.width as f32;
    let (canvas, width, progress) = (Canvas::like(&image), image.width, cx.progress());
    if deviation == 0.0 {
        return Ok(image.into());
    }
    // The samples and their transpose.
    memory::check(image.texel_count(), 2 * if image.channels == 1 { size_of::<f32>() } else { size_of::<Vec4>() })?;
    // A running sum never recovers from a value that is not finite.
    let texels = (0..image.texel_count())
        .into_par_iter()
        .map(|index| Some(image.linear(index)).filter(|texel| texel.is_finite()).unwrap_or_default());
    if image.channels == 1 {
        let greys = blurred(texels.map(|texel| texel.x).collect(), width, deviation, tiling, progress)?;
        return Ok(canvas.fill(progress, |x, y| Vec4::splat(greys[y * width + x]))?.into());
    }
    let weight = |texel: Vec4| mixing_weight(&image, texel);
    let texels = blurred(texels.map(|texel| texel * weight(texel)).collect(), width, deviation, tiling, progress)?;
    Ok(canvas.fill(progress, |x, y| texels[y * width + x] / weight(texels[y * width + x]))?.into())
}
