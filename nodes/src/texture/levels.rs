use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Pixels, Role, Type, Value};

use crate::images::power::{power, to_light, to_srgb};
use crate::images::texels::Canvas;
use crate::inputs::any_number;

pub fn node() -> NodeType {
    NodeType::new(
        "image.levels",
        "Levels",
        Category::Image,
        "Sets the contrast of an image, or inverts or thresholds it.",
    )
    .input(Input::wire("image", "Image", Type::Image).help("Colour is adjusted as it looks, in sRGB. Alpha is kept."))
    .input(any_number("black", "Black in", 0.0).help("Values up to this become Black out."))
    .input(
        any_number("white", "White in", 1.0)
            .help("Values from this on become White out. Equal to Black in, it makes a hard edge."),
    )
    .input(Input::number("gamma", "Gamma", 1.0, 0.01..=100.0).slider(0.2..=4.0).help("Above 1 brightens the middle."))
    .input(any_number("black_out", "Black out", 0.0).help("The darkest result. Swap it with White out to invert."))
    .input(any_number("white_out", "White out", 1.0).help("The brightest result."))
    .output("image", "Image", Type::Image, "The adjusted image.", run)
}

struct Levels {
    black: f32,
    white: f32,
    gamma: f32,
    black_out: f32,
    white_out: f32,
}

impl Levels {
    /// Takes values as they look, and leaves them as an image of `role` computes with them. Each step is a loop of its
    /// own, with no branch in it, so that it runs on several values at once.
    fn adjust(&self, values: &mut [f32], role: Role) {
        let &Self { black, white, gamma, black_out, white_out } = self;
        if black == white {
            change(values, |value| f32::from(value >= white));
        } else {
            change(values, |value| ((value - black) / (white - black)).clamp(0.0, 1.0));
        }
        if gamma != 1.0 {
            change(values, |share| power(share, 1.0 / gamma));
        }
        change(values, |share| black_out + (white_out - black_out) * share);
        if role == Role::Color {
            change(values, to_light);
        }
    }

    /// The result for each whole number up to `most`.
    fn table(&self, most: u16, role: Role) -> Vec<f32> {
        let mut table = Vec::from_iter((0..=most).map(|stored| f32::from(stored) / f32::from(most)));
        self.adjust(&mut table, role);
        table
    }
}

#[inline(always)]
fn change(values: &mut [f32], changed: impl Fn(f32) -> f32) {
    for value in values {
        *value = changed(*value);
    }
}

fn look_up<T: Copy + Into<usize>>(table: &[f32], stored: &[T], row: &mut [f32]) {
    for (out, &stored) in row.iter_mut().zip(stored) {
        *out = table[stored.into()];
    }
}

fn run(cx: &mut Context) -> Result<Value> {
    let image = cx.image("image")?;
    let levels = Levels {
        black: cx.float("black")?,
        white: cx.float("white")?,
        gamma: cx.float("gamma")?,
        black_out: cx.float("black_out")?,
        white_out: cx.float("white_out")?,
    };
    let table = match image.pixels {
        Pixels::U8(_) => levels.table(u8::MAX.into(), image.role),
        Pixels::U16(_) => levels.table(u16::MAX, image.role),
        Pixels::F32(_) => Vec::new(),
    };
    let write_row = |y: usize, row: &mut [f32]| {
        let first = y * row.len();
        match &image.pixels {
            Pixels::U8(stored) => look_up(&table, &stored[first..], row),
            Pixels::U16(stored) => look_up(&table, &stored[first..], row),
            Pixels::F32(stored) => {
                row.copy_from_slice(&stored[first..][..row.len()]);
                if image.role == Role::Color {
                    change(row, to_srgb);
                }
                levels.adjust(row, image.role);
            }
        }
        if image.channels == 4 {
            for (x, [.., alpha]) in row.as_chunks_mut::<4>().0.iter_mut().enumerate() {
                *alpha = image.stored(y * image.width + x).w;
            }
        }
        change(row, |value| if value.is_finite() { value } else { 0.0 });
    };
    Ok(Canvas::like(&image).fill_rows(cx.progress(), write_row)?.into())
}
