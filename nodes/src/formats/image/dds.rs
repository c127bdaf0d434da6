//! The first picture of a DDS file. `image` decodes BC1 to BC3; the rest of what it lacks is here.

use image::{DynamicImage, ImageFormat};
use kiln_graph::value::{Image, Role, unit_to_byte};
use kiln_graph::{Error, Result, fail};

// Where the header keeps its fields.
const HEIGHT: usize = 12;
const WIDTH: usize = 16;
const PIXEL_FLAGS: usize = 80;
const CODE: usize = 84;
const BITS: usize = 88;
const MASKS: usize = 92;
const HEADER: usize = 128;
/// With the code `DX10`, a second header follows, which starts with the number of a DXGI format.
const LONG_HEADER: usize = 148;

const HAS_ALPHA: u32 = 0x1 | 0x2;
const HAS_CODE: u32 = 0x4;
const IS_GREY: u32 = 0x2_0000;

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Bc1,
    /// BC2 or BC3.
    BlocksWithAlpha,
    /// BC4 has one channel. BC5 has two, which are a normal's X and Y.
    Bc4,
    Bc5,
    /// Each texel is an integer of so many bytes, with red, green, blue and alpha under these masks.
    Packed(usize, [u32; 4]),
}

fn word(bytes: &[u8], at: usize) -> Result<u32> {
    let word = bytes.get(at..).and_then(|rest| rest.first_chunk()).ok_or("the DDS file is cut off")?;
    Ok(u32::from_le_bytes(*word))
}

/// Also gives where the texels start.
fn layout(bytes: &[u8]) -> Result<(Layout, usize)> {
    let flags = word(bytes, PIXEL_FLAGS)?;
    if flags & HAS_CODE == 0 {
        let size = word(bytes, BITS)? as usize / 8;
        if !(1..=4).contains(&size) {
            fail!("Kiln does not read a DDS file of {size} bytes a texel");
        }
        let mask = |channel: usize| word(bytes, MASKS + 4 * channel);
        // Writers disagree on a grey's masks.
        let masks = match (flags & IS_GREY != 0, flags & HAS_ALPHA != 0) {
            (true, true) if size == 1 => [0x0F, 0x0F, 0x0F, 0xF0],
            (true, true) => [0xFF, 0xFF, 0xFF, 0xFF00],
            (true, false) if size == 1 => [0xFF, 0xFF, 0xFF, 0],
            (true, false) => [0xFFFF, 0xFFFF, 0xFFFF, 0],
            (false, has_alpha) => [mask(0)?, mask(1)?, mask(2)?, if has_alpha { mask(3)? } else { 0 }],
        };
        return Ok((Layout::Packed(size, masks), HEADER));
    }
    let layout = match &word(bytes, CODE)?.to_le_bytes() {
        b"DXT1" => Layout::Bc1,
        b"DXT3" | b"DXT5" => Layout::BlocksWithAlpha,
        b"ATI1" | b"BC4U" => Layout::Bc4,
        b"ATI2" | b"BC5U" => Layout::Bc5,
        b"DX10" => return Ok((dxgi_layout(word(bytes, HEADER)?)?, LONG_HEADER)),
        other => fail!("Kiln does not read a DDS file of the kind \"{}\"", other.escape_ascii()),
    };
    Ok((layout, HEADER))
}

fn dxgi_layout(format: u32) -> Result<Layout> {
    Ok(match format {
        27..=29 => Layout::Packed(4, [0xFF, 0xFF00, 0xFF_0000, 0xFF00_0000]),
        61 => Layout::Packed(1, [0xFF, 0xFF, 0xFF, 0]),
        70..=72 => Layout::Bc1,
        73..=78 => Layout::BlocksWithAlpha,
        79 | 80 => Layout::Bc4,
        82 | 83 => Layout::Bc5,
        87 | 90 | 91 => Layout::Packed(4, [0xFF_0000, 0xFF00, 0xFF, 0xFF00_0000]),
        88 | 92 | 93 => Layout::Packed(4, [0xFF_0000, 0xFF00, 0xFF, 0]),
        94..=99 => fail!("Kiln does not read BC6 or BC7 in a DDS file; save it as BC3, PNG or TGA"),
        _ => fail!("Kiln does not read a DDS file of DXGI format {format}"),
    })
}

pub fn decode(bytes: &[u8], role: Role) -> Result<Image> {
    let (width, height) = (word(bytes, WIDTH)? as usize, word(bytes, HEIGHT)? as usize);
    Image::check_size(width, height)?;
    let (layout, start) = layout(bytes)?;
    let (columns, rows) = (width.div_ceil(4), height.div_ceil(4));
    let length = match layout {
        Layout::Bc1 | Layout::Bc4 => 8 * columns * rows,
        Layout::BlocksWithAlpha | Layout::Bc5 => 16 * columns * rows,
        Layout::Packed(size, _) => size * width * height,
    };
    let data = bytes.get(start..start + length).ok_or("the DDS file is cut off")?;
    // Where a texel's block starts, and the texel's number in that.
    let place =
        |x: usize, y: usize, block_size: usize| (&data[(y / 4 * columns + x / 4) * block_size..], y % 4 * 4 + x % 4);

    let mut texels = Vec::with_capacity(4 * width * height);
    let all = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    match layout {
        Layout::Packed(size, masks) => texels.extend(data.chunks(size).flat_map(|texel| unpacked(texel, masks))),
        Layout::Bc4 => {
            texels.extend(all.map(|(x, y)| place(x, y, 8)).map(|(block, texel)| unit_to_byte(level(block, texel))))
        }
        Layout::Bc5 => texels.extend(all.map(|(x, y)| place(x, y, 16)).flat_map(|(block, texel)| normal(block, texel))),
        Layout::Bc1 | Layout::BlocksWithAlpha => {
            let colors = whole_blocks(&bytes[..start + length], columns, rows)?.into_rgba8();
            for (x, y) in all {
                let is_hole = layout == Layout::Bc1 && is_hole(place(x, y, 8));
                texels.extend(if is_hole { [0; 4] } else { colors.get_pixel(x as u32, y as u32).0 });
            }
        }
    }
    Ok(Image::from_bytes(width, height, role, texels))
}

/// `image` takes only a size of whole blocks.
fn whole_blocks(file: &[u8], columns: usize, rows: usize) -> Result<DynamicImage> {
    let mut file = file.to_vec();
    for (field, blocks) in [(WIDTH, columns), (HEIGHT, rows)] {
        file[field..field + 4].copy_from_slice(&(4 * blocks as u32).to_le_bytes());
    }
    let mut reader = image::ImageReader::with_format(std::io::Cursor::new(file), ImageFormat::Dds);
    reader.no_limits();
    reader.decode().map_err(|error| Error::from_cause(error).at("the DDS file is damaged"))
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// A BC1 block whose two colours are in rising order uses its fourth index for a clear texel.
fn is_hole((block, texel): (&[u8], usize)) -> bool {
    little_endian(&block[..2]) <= little_endian(&block[2..4]) && little_endian(&block[4..8]) >> (2 * texel) & 3 == 3
}

/// A BC4 block has two ends, and three bits a texel that choose among them and steps between them.
fn level(block: &[u8], texel: usize) -> f32 {
    let (first, last) = (f32::from(block[0]) / 255.0, f32::from(block[1]) / 255.0);
    let steps = if first > last { 7 } else { 5 };
    match little_endian(&block[2..8]) >> (3 * texel) & 7 {
        0 => first,
        1 => last,
        index if index <= steps => first + (last - first) * (index - 1) as f32 / steps as f32,
        6 => 0.0,
        _ => 1.0,
    }
}

fn normal(block: &[u8], texel: usize) -> [u8; 3] {
    let [x, y] = [block, &block[8..]].map(|half| level(half, texel));
    let upward = (1.0 - (2.0 * x - 1.0).powi(2) - (2.0 * y - 1.0).powi(2)).max(0.0).sqrt();
    [x, y, 0.5 + 0.5 * upward].map(unit_to_byte)
}

fn unpacked(texel: &[u8], masks: [u32; 4]) -> [u8; 4] {
    let value = little_endian(texel) as u32;
    std::array::from_fn(|channel| match masks[channel] {
        0 if channel == 3 => 255,
        0 => 0,
        mask => unit_to_byte((value & mask) as f32 / mask as f32),
    })
}
