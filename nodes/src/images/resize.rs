//! Changes an image's size. Colour is averaged as light; data is picked, never mixed.

use glam::Vec4;
use kiln_graph::value::{Image, Pixels, Role, linear_to_srgb, unit_to_byte};
use rayon::prelude::*;

/// The result has the same role. Data keeps its precision, and so does colour unless it is 16-bit, which becomes float.
pub fn resize(image: &Image, width: usize, height: usize) -> Image {
    if (width, height) == (image.width, image.height) {
        return image.clone();
    }
    match image.role {
        Role::Data => {
            let centre = |at: usize, size: usize, source: usize| (2 * at + 1) * source / (2 * size);
            rearrange(&[image], width, height, |x, y| {
                Some((0, centre(y, height, image.height) * image.width + centre(x, width, image.width)))
            })
        }
        Role::Color => average(image, width, height),
    }
}

/// An image whose texel (x, y) is copied from the source and texel index that `pick` names, or is zero.
/// All sources must have the same channels and precision.
pub fn rearrange(
    sources: &[&Image],
    width: usize,
    height: usize,
    pick: impl Fn(usize, usize) -> Option<(usize, usize)> + Sync,
) -> Image {
    fn bytes(image: &Image) -> &[u8] {
        match &image.pixels {
            Pixels::U8(samples) => samples,
            Pixels::U16(samples) => bytemuck::cast_slice(samples),
            Pixels::F32(samples) => bytemuck::cast_slice(samples),
        }
    }
    let first = sources[0];
    let size = bytes(first).len() / first.texel_count();
    let mut out = vec![0u8; width * height * size];
    out.par_chunks_mut(width * size).enumerate().for_each(|(y, row)| {
        for (x, texel) in row.chunks_exact_mut(size).enumerate() {
            if let Some((source, index)) = pick(x, y) {
                texel.copy_from_slice(&bytes(sources[source])[index * size..][..size]);
            }
        }
    });
    let pixels = match first.pixels {
        Pixels::U8(_) => Pixels::U8(out.into()),
        Pixels::U16(_) => Pixels::U16(bytemuck::pod_collect_to_vec(&out).into()),
        Pixels::F32(_) => Pixels::F32(bytemuck::pod_collect_to_vec(&out).into()),
    };
    Image { width, height, pixels, ..first.clone() }
}

/// A box filter. Colour is weighted by alpha, so that clear texels do not bleed.
pub fn average(image: &Image, width: usize, height: usize) -> Image {
    let span = |at: usize, size: usize, source: usize| {
        let start = at * source / size;
        start..((at + 1) * source / size).max(start + 1)
    };
    let texel = |index: usize| {
        let (mut weighted, mut plain, mut count) = (Vec4::ZERO, Vec4::ZERO, 0.0);
        for y in span(index / width, height, image.height) {
            for x in span(index % width, width, image.width) {
                let light = image.linear(y * image.width + x);
                (weighted, plain, count) = (weighted + light * light.w, plain + light, count + 1.0);
            }
        }
        if image.role == Role::Color && plain.w > 0.0 {
            (weighted / plain.w).with_w(plain.w / count)
        } else {
            plain / count
        }
    };
    let texels = (0..width * height).into_par_iter().map(texel);
    let keep = |texel: Vec4| texel.to_array().into_iter().take(image.channels);
    if image.role == Role::Color && matches!(image.pixels, Pixels::U8(_)) {
        let encode = |light: Vec4| keep(light.truncate().map(linear_to_srgb).extend(light.w)).map(unit_to_byte);
        Image::from_bytes(width, height, Role::Color, texels.flat_map_iter(encode).collect())
    } else {
        Image::from_floats(width, height, image.role, texels.flat_map_iter(keep).collect())
    }
}
