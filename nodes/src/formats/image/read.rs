//! Decodes images to the values that they store, with no gamma, premultiplication or colour management.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use kiln_graph::error::contain_damage;
use kiln_graph::eval::files::Sources;
use kiln_graph::value::{Image, Pixels, Role};
use kiln_graph::{Error, Result, fail};

pub const EXTENSIONS: &[&str] = &["png", "jpg", "jpeg", "tga", "webp", "exr", "hdr", "bmp", "tif", "tiff", "dds"];

pub fn load(sources: &mut dyn Sources, path: &Path, role: Role) -> Result<Image> {
    let decoded = sources.read(path).and_then(|bytes| decode(&bytes, &crate::formats::extension(path), role));
    decoded.map_err(|error| error.at(path.display()))
}

/// The content decides the format, as files are often misnamed. Only TGA, which has no signature, goes by `extension`.
pub fn decode(bytes: &[u8], extension: &str, role: Role) -> Result<Image> {
    let format = match image::guess_format(bytes) {
        _ if bytes.is_empty() => fail!("the file is empty"),
        Ok(ImageFormat::OpenExr) => return contain_damage(|| super::exr::decode(bytes, role)),
        Ok(ImageFormat::Dds) => return contain_damage(|| super::dds::decode(bytes, role)),
        Ok(format) if format.reading_enabled() => format,
        // BigTIFF.
        _ if bytes.starts_with(b"II+\0") || bytes.starts_with(b"MM\0+") => ImageFormat::Tiff,
        _ if extension == "tga" => ImageFormat::Tga,
        _ if bytes.starts_with(b"#?") => ImageFormat::Hdr,
        _ => fail!("not an image that Kiln reads (PNG, JPEG, TGA, WebP, EXR, HDR, BMP, TIFF or DDS)"),
    };
    if format == ImageFormat::Tiff
        && let Some(image) = contain_damage(|| super::tiff::decode_unusual(bytes, role))?
    {
        return Ok(image);
    }
    if format == ImageFormat::Jpeg && !jpeg_is_whole(bytes) {
        fail!("the JPEG is cut off");
    }
    let damaged = |error: image::ImageError| match error {
        image::ImageError::Unsupported(error) => {
            Error::Failed(format!("Kiln does not read this kind of image ({error})"))
        }
        error => Error::Failed(format!("the image is damaged or cut off ({error})")),
    };
    contain_damage(|| {
        let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
        reader.no_limits();
        let decoder = reader.into_decoder().map_err(damaged)?;
        let (width, height) = (decoder.dimensions().0 as usize, decoder.dimensions().1 as usize);
        Image::check_size(width, height)?;
        // The decoder's own copy, or a converted one.
        kiln_graph::memory::check(decoder.total_bytes() as usize, 2)?;
        let (channels, pixels) = match DynamicImage::from_decoder(decoder).map_err(damaged)? {
            DynamicImage::ImageLuma8(image) => (1, Pixels::U8(image.into_raw().into())),
            DynamicImage::ImageRgb8(image) => (3, Pixels::U8(image.into_raw().into())),
            DynamicImage::ImageLuma16(image) => (1, Pixels::U16(image.into_raw().into())),
            DynamicImage::ImageRgb16(image) => (3, Pixels::U16(image.into_raw().into())),
            DynamicImage::ImageRgb32F(image) => (3, Pixels::F32(image.into_raw().into())),
            DynamicImage::ImageRgba32F(image) => (4, Pixels::F32(image.into_raw().into())),
            deep @ (DynamicImage::ImageLumaA16(_) | DynamicImage::ImageRgba16(_)) => {
                (4, Pixels::U16(deep.into_rgba16().into_raw().into()))
            }
            other => (4, Pixels::U8(other.into_rgba8().into_raw().into())),
        };
        Ok(Image { width, height, channels, pixels, role, udim: Default::default() })
    })
}

/// The decoder fills in a JPEG that stops early, so look for the end marker after the picture's first scan.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    let mut rest = &bytes[2..];
    loop {
        rest = match rest {
            [0xFF, 0xDA, scan @ ..] => return scan.windows(2).rev().any(|pair| pair == [0xFF, 0xD9]),
            [0xFF, 0xFF | 0, ..] | [0..=0xFE, ..] => &rest[1..],
            [0xFF, _, high, low, ..] => rest.get(2 + usize::from(u16::from_be_bytes([*high, *low]))..).unwrap_or(&[]),
            _ => return false,
        };
    }
}
