//! The grey TIFF files that `image` refuses: heights as floats, and grey with alpha.

use std::io::Cursor;

use kiln_graph::value::{Image, Pixels, Role};
use kiln_graph::{Error, Result, fail};
use tiff::ColorType;
use tiff::decoder::{Decoder, DecodingResult, Limits};

/// `None` for any other kind.
pub fn decode_grey(bytes: &[u8], role: Role) -> Result<Option<Image>> {
    let Ok(decoder) = Decoder::new(Cursor::new(bytes)) else { return Ok(None) };
    let mut decoder = decoder.with_limits(Limits::unlimited());
    let has_alpha = match decoder.colortype() {
        Ok(ColorType::Gray(32 | 64)) => false,
        Ok(ColorType::Multiband { bit_depth: 8 | 16 | 32, num_samples: 2 }) => true,
        _ => return Ok(None),
    };
    let damaged = |error| Error::Failed(format!("the image is damaged or cut off ({error})"));
    let (width, height) =
        decoder.dimensions().map(|(width, height)| (width as usize, height as usize)).map_err(damaged)?;
    Image::check_size(width, height)?;

    fn texels<T: Copy>(samples: Vec<T>, has_alpha: bool) -> Vec<T> {
        if has_alpha {
            samples.as_chunks().0.iter().flat_map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect()
        } else {
            samples
        }
    }
    let channels = if has_alpha { 4 } else { 1 };
    let pixels = match decoder.read_image().map_err(damaged)? {
        DecodingResult::U8(samples) => Pixels::U8(texels(samples, has_alpha).into()),
        DecodingResult::U16(samples) => Pixels::U16(texels(samples, has_alpha).into()),
        DecodingResult::F32(samples) => Pixels::F32(texels(samples, has_alpha).into()),
        DecodingResult::F64(samples) => Pixels::F32(samples.into_iter().map(|sample| sample as f32).collect()),
        _ => fail!("Kiln does not read a TIFF of signed or 32-bit integers"),
    };
    let count = match &pixels {
        Pixels::U8(samples) => samples.len(),
        Pixels::U16(samples) => samples.len(),
        Pixels::F32(samples) => samples.len(),
    };
    if count != width * height * channels {
        fail!("Kiln does not read a TIFF that keeps grey and alpha in separate planes");
    }
    Ok(Some(Image { width, height, channels, pixels, role, udim: Default::default() }))
}
