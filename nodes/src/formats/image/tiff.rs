//! The TIFF files that `image` refuses: heights as floats, half floats, grey with alpha, and indexed colour.

use std::io::Cursor;

use kiln_graph::value::{Image, Pixels, Role};
use kiln_graph::{Error, Result, fail};
use tiff::ColorType;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{ExtraSamples, PhotometricInterpretation, SampleFormat, Tag};

fn damaged(error: tiff::TiffError) -> Error {
    Error::Failed(format!("the image is damaged or cut off ({error})"))
}

fn checked_size(decoder: &mut Decoder<Cursor<&[u8]>>) -> Result<(usize, usize)> {
    let (width, height) = decoder.dimensions().map_err(damaged)?;
    Image::check_size(width as usize, height as usize)?;
    Ok((width as usize, height as usize))
}

/// `None` for any other kind.
pub fn decode_unusual(bytes: &[u8], role: Role) -> Result<Option<Image>> {
    let Ok(mut decoder) = Decoder::new(Cursor::new(bytes)) else { return Ok(None) };
    if decoder.get_tag_unsigned(Tag::PhotometricInterpretation).ok()
        == Some(PhotometricInterpretation::RGBPalette.to_u16())
    {
        let palette = decoder.get_tag_u16_vec(Tag::ColorMap).map_err(damaged)?;
        // Marked as grey, it gives its indices.
        let grey = with_tag(bytes, Tag::PhotometricInterpretation, PhotometricInterpretation::BlackIsZero.to_u16());
        return grey.map(|indices| with_palette(&indices, &palette, role)).transpose();
    }
    let mut decoder = decoder.with_limits(Limits::unlimited());
    let extras = decoder.get_tag_u16_vec(Tag::ExtraSamples).unwrap_or_default();
    if matches!(decoder.colortype(), Ok(ColorType::RGB(_))) && !extras.is_empty() {
        return without_spare_channel(bytes, &extras, role).map(Some);
    }
    let formats = decoder.get_tag_u16_vec(Tag::SampleFormat).unwrap_or_default();
    let is_float = formats.first() == Some(&SampleFormat::IEEEFP.to_u16());
    let (channels, is_grey_and_alpha) = match decoder.colortype() {
        Ok(ColorType::Gray(16 | 32 | 64)) if is_float => (1, false),
        Ok(ColorType::Gray(32 | 64)) => (1, false),
        Ok(ColorType::RGB(16)) if is_float => (3, false),
        Ok(ColorType::RGBA(16)) if is_float => (4, false),
        Ok(ColorType::Multiband { bit_depth: 8 | 16 | 32, num_samples: 2 }) => (4, true),
        _ => return Ok(None),
    };
    let (width, height) = checked_size(&mut decoder)?;

    fn texels<T: Copy>(samples: Vec<T>, is_grey_and_alpha: bool) -> Vec<T> {
        if is_grey_and_alpha {
            samples.as_chunks().0.iter().flat_map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect()
        } else {
            samples
        }
    }
    let pixels = match decoder.read_image().map_err(damaged)? {
        DecodingResult::U8(samples) => Pixels::U8(texels(samples, is_grey_and_alpha).into()),
        DecodingResult::U16(samples) => Pixels::U16(texels(samples, is_grey_and_alpha).into()),
        DecodingResult::F16(samples) => {
            Pixels::F32(texels(samples, is_grey_and_alpha).into_iter().map(f32::from).collect())
        }
        DecodingResult::F32(samples) => Pixels::F32(texels(samples, is_grey_and_alpha).into()),
        DecodingResult::F64(samples) => Pixels::F32(samples.into_iter().map(|sample| sample as f32).collect()),
        _ => fail!("Kiln does not read a TIFF of signed or 32-bit integers"),
    };
    let count = match &pixels {
        Pixels::U8(samples) => samples.len(),
        Pixels::U16(samples) => samples.len(),
        Pixels::F32(samples) => samples.len(),
    };
    if count != width * height * channels {
        fail!("Kiln does not read a TIFF that keeps these channels in separate planes");
    }
    Ok(Some(Image { width, height, channels, pixels, role, udim: Default::default() }))
}

/// The decoder drops a channel that is not alpha before it undoes the predictor, and so misreads the colours.
fn without_spare_channel(bytes: &[u8], extras: &[u16], role: Role) -> Result<Image> {
    let as_alpha = with_tag(bytes, Tag::ExtraSamples, ExtraSamples::UnassociatedAlpha.to_u16());
    let Some(as_alpha) = as_alpha.filter(|as_alpha| extras.len() == 1 && as_alpha != bytes) else {
        fail!("Kiln does not read a TIFF with several spare channels");
    };
    fn colors<T: Copy>(samples: &[T]) -> impl Iterator<Item = T> {
        samples.as_chunks().0.iter().flat_map(|&[red, green, blue, _]| [red, green, blue])
    }
    let image = super::decode(&as_alpha, "tif", role)?;
    if image.channels != 4 {
        return Ok(image);
    }
    let pixels = match &image.pixels {
        Pixels::U8(samples) => Pixels::U8(colors(samples).collect()),
        Pixels::U16(samples) => Pixels::U16(colors(samples).collect()),
        Pixels::F32(samples) => Pixels::F32(colors(samples).collect()),
    };
    Ok(Image { channels: 3, pixels, ..image })
}

/// The same file with another value in a tag of one short. `None` for a BigTIFF.
fn with_tag(bytes: &[u8], tag: Tag, value: u16) -> Option<Vec<u8>> {
    const ENTRY: usize = 12;
    let is_little_endian = bytes.starts_with(b"II");
    let number = |at: usize, size: usize| {
        let digits = bytes.get(at..at + size)?.iter();
        let add = |sum: usize, &byte: &u8| sum << 8 | usize::from(byte);
        Some(if is_little_endian { digits.rev().fold(0, add) } else { digits.fold(0, add) })
    };
    let directory = number(4, 4).filter(|_| number(2, 2) == Some(42))?;
    let mut entries = (0..number(directory, 2)?).map(|entry| directory + 2 + ENTRY * entry);
    let entry = entries.find(|&entry| number(entry, 2) == Some(tag.to_u16().into()))?;
    let mut changed = bytes.to_vec();
    let value = if is_little_endian { value.to_le_bytes() } else { value.to_be_bytes() };
    changed.get_mut(entry + 8..entry + 10)?.copy_from_slice(&value);
    Some(changed)
}

/// A palette lists all its reds, then its greens and then its blues, in 16 bits.
fn with_palette(file: &[u8], palette: &[u16], role: Role) -> Result<Image> {
    let mut decoder = Decoder::new(Cursor::new(file)).map_err(damaged)?.with_limits(Limits::unlimited());
    let (width, height) = checked_size(&mut decoder)?;
    let Ok(ColorType::Gray(bits @ (1 | 2 | 4 | 8))) = decoder.colortype() else {
        fail!("Kiln reads a TIFF with a palette only if it has no alpha, and up to 256 colours");
    };
    let (bits, colors) = (usize::from(bits), 1 << bits);
    let row_size = (width * bits).div_ceil(8);
    let rows = match decoder.read_image().map_err(damaged)? {
        DecodingResult::U8(rows) if palette.len() == 3 * colors && rows.len() == row_size * height => rows,
        _ => fail!("the TIFF's palette does not fit its texels"),
    };
    let mut texels = Vec::with_capacity(3 * width * height);
    for row in rows.chunks(row_size) {
        for bit in (0..width).map(|column| column * bits) {
            let index = usize::from(row[bit / 8] >> (8 - bits - bit % 8)) % colors;
            texels.extend([0, 1, 2].map(|channel| palette[channel * colors + index].to_be_bytes()[0]));
        }
    }
    Ok(Image::from_bytes(width, height, role, texels))
}
