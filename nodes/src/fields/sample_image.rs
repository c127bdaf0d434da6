use glam::{Vec3, Vec4};
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::field::{Field, Filter, MAX_NUMBER, Op, Texture};
use kiln_graph::value::{Footprint, Image, Pixels, Role, Stored, Type, linear_to_srgb, unit_to_byte};
use kiln_graph::{Result, fail};
use rayon::prelude::*;

use super::deep_image;

/// What every engine loads.
pub(super) const LARGEST_SIDE: usize = 16_384;

pub fn node() -> NodeType {
    let help = "Reads an image at each vertex or pixel. The image goes to the game with the effect.";
    NodeType::new("field.sample_image", "Sample Image", Category::Field, help)
        .input(
            Input::wire("image", "Image", Type::Image)
                .help("Colour and 8-bit data get mips. Deeper data keeps 16 bits, without mips."),
        )
        .input(
            Input::wire("uv", "UV", Type::Vector)
                .optional()
                .field()
                .help("Where to read it, from the top left. Without a wire, the first UV set."),
        )
        .input(Input::switch("repeat", "Repeat", true).help("Tiles the image. Otherwise its edges run on."))
        .field("color", "Colour", Type::Color, "Colour as linear light, and data as it is.", |cx| {
            Ok(cx.shared(sampled)?.color.clone())
        })
        .field("value", "Red or grey", Type::Number, "Its first channel.", |cx| {
            Ok(cx.shared(sampled)?.color.component(0))
        })
        .field("alpha", "Alpha", Type::Number, "1 for an image that has none.", |cx| {
            Ok(cx.shared(sampled)?.alpha.clone())
        })
}

struct Sampled {
    color: Field,
    alpha: Field,
}

impl Stored for Sampled {
    fn measure(&self, footprint: &mut Footprint) {
        self.color.measure(footprint);
    }
}

/// The least and the greatest of an image's colour channels.
struct Range([f32; 2]);

impl Stored for Range {
    fn measure(&self, _: &mut Footprint) {}
}

fn finite(texel: Vec4) -> Vec4 {
    texel.map(|channel| if channel.is_finite() { channel.clamp(-MAX_NUMBER, MAX_NUMBER) } else { 0.0 })
}

fn range(cx: &mut Context) -> Result<Range> {
    let image = cx.image("image")?;
    if !image.is_float() {
        return Ok(Range([0.0, 1.0]));
    }
    let texels = (0..image.texel_count()).into_par_iter().with_min_len(1 << 14);
    let colors = texels.map(|texel| finite(image.stored(texel)).truncate());
    let ranges = colors.map(|color| [color.min_element(), color.max_element()]);
    Ok(Range(ranges.reduce(|| [0.0, 1.0], |a, b| [a[0].min(b[0]), a[1].max(b[1])])))
}

/// No engine converts the texture, so that all of them show it alike.
fn from_srgb(encoded: Field) -> Field {
    let curved = ((&encoded + 0.055) * 1.055f32.recip()).with(Op::Power, 2.4);
    (&encoded * 12.92f32.recip()).mix(curved, encoded.reaches(0.04045))
}

fn check_size(image: &Image) -> Result<()> {
    if image.width.max(image.height) > LARGEST_SIDE {
        fail!("the image is past the {LARGEST_SIDE} texels a side that engines load; resize it");
    }
    Ok(())
}

/// An image that is shown as it is, such as a sprite's.
#[derive(Clone, Debug)]
pub struct Picture {
    texture: Texture,
    role: Role,
    has_alpha: bool,
}

impl Picture {
    pub fn new(image: &Image, repeats: bool) -> Result<Self> {
        check_size(image)?;
        Ok(Self { texture: smooth_texture(image, 1.0, repeats), role: image.role, has_alpha: image.channels == 4 })
    }

    /// Its linear colour and its alpha. With no alpha of its own, it is as solid as it is bright.
    pub fn sample(&self, uv: Field) -> Field {
        let texel = self.texture.sample(uv);
        let color = if self.role == Role::Color { from_srgb(texel.widened(3)) } else { texel.widened(3) };
        if self.has_alpha {
            return Field::quaternion(&color, texel.component(3));
        }
        let brightest = color.component(0).with(Op::Maximum, color.component(1)).with(Op::Maximum, color.component(2));
        Field::quaternion(&((color + 1e-4) * (Field::from(1.0) / (&brightest + 1e-4))), brightest)
    }
}

fn sampled(cx: &mut Context) -> Result<Sampled> {
    let image = cx.image("image")?;
    check_size(&image)?;
    let repeats = cx.switch("repeat")?;
    let mut uv = cx.optional_field("uv")?.unwrap_or(super::uv(0)).widened(2);
    let (columns, rows) = (image.udim.columns() as f32, image.udim.rows() as f32);
    if columns * rows > 1.0 {
        uv = Field::vector([uv.component(0) * columns.recip(), (uv.component(1) + (rows - 1.0)) * rows.recip()]);
    }
    let [least, most] = cx.shared(range)?.0;
    let smooth = smooth_texture(&image, most, repeats).sample(uv.clone());
    let color = match (image.role, &image.pixels) {
        (Role::Color, _) => from_srgb(smooth.widened(3)) * Field::number(most),
        (Role::Data, Pixels::U8(_)) => smooth.widened(3),
        (Role::Data, _) => {
            let (middle, half) = (least.midpoint(most), (most - least) / 2.0);
            let source = image.clone();
            let share = move |texel| (finite(source.stored(texel)).truncate() - middle) / half;
            deep_image::sample(&image, share, &uv, repeats) * Field::number(half) + Field::number(middle)
        }
    };
    Ok(Sampled { color, alpha: if image.channels == 4 { smooth.component(3) } else { 1.0.into() } })
}

/// The image in bytes. Light that is brighter than white is scaled down by `most`.
fn smooth_texture(image: &Image, most: f32, repeats: bool) -> Texture {
    let source = image.clone();
    let channels = image.channels.max(3);
    let bytes = move || {
        let encoded = |texel: usize| {
            let stored = finite(source.stored(texel));
            let is_light = source.is_float() && source.role == Role::Color;
            let color: Vec3 = if is_light { (stored.truncate() / most).map(linear_to_srgb) } else { stored.truncate() };
            color.extend(stored.w).to_array().map(unit_to_byte).into_iter().take(channels)
        };
        (0..source.texel_count()).into_par_iter().with_min_len(1 << 14).flat_map_iter(encoded).collect()
    };
    Texture::new(
        "kiln_image",
        (image.id(), image.role, most.to_bits()),
        [image.width, image.height],
        Filter::Smooth { repeats },
        bytes,
    )
}
