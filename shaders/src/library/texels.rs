//! The functions of `texels.wgsl`, with their CPU forms.

use std::hash::Hash;

use glam::{Vec2, Vec3};
use kiln_graph::value::Image;
use kiln_graph::value::field::{Field, Function, Range, Repetition, TEXTURE_SAMPLE, Texture};

pub static NEAREST: Function = Function {
    name: "kiln_nearest",
    result: &[("", 3)],
    on_cpu: Some(|numbers, textures, result| (nearest(textures[0], numbers) * 255.0).round().write_to_slice(result)),
    range: Range::Between(0.0, 255.0),
    ..Function::PLAIN
};

pub static FILTERED: Function = Function {
    name: "kiln_filtered",
    result: &[("", 3)],
    on_cpu: Some(|numbers, textures, result| {
        let mut texel = [0.0; 4];
        if let Some(sample) = TEXTURE_SAMPLE.on_cpu {
            sample(numbers, textures, &mut texel);
        }
        (Vec3::from_slice(&texel) * 255.0).write_to_slice(result);
    }),
    samples: 4,
    repetition: Repetition::Tiles,
    range: Range::Between(0.0, 255.0),
    ..Function::PLAIN
};

fn nearest(image: &Image, uv: &[f32]) -> Vec3 {
    image.stored(image.index_at(Vec2::from_slice(uv))).truncate()
}

/// Vectors from -1 to 1 in 16 bits, as a texture of the high bytes and one of the low.
pub fn deep_textures(
    sources: impl Hash,
    size: [usize; 2],
    share: impl Fn(usize) -> Vec3 + Clone + Send + Sync + 'static,
) -> [Texture; 2] {
    [("kiln_coarse", 0), ("kiln_fine", 1)].map(|(name, byte)| {
        let share = share.clone();
        Texture::from_texels(name, &sources, size, move |texel| {
            share(texel).to_array().map(|share| ((share * 32_767.0 + 32_768.5) as u16).to_be_bytes()[byte])
        })
    })
}

/// The vector that [`deep_textures`] hold, where `read` gives one texture's bytes.
pub fn deep_sample([coarse, fine]: [Texture; 2], read: impl Fn(Field) -> Field) -> Field {
    ((read(coarse.into()) - 128.0) * 256.0 + read(fine.into())) * (1.0 / 32_767.0)
}
