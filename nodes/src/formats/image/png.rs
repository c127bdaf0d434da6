//! Writes PNG on every core. Bands of rows are compressed apart, and joined into one zlib stream.
//!
//! Engines recompress at import, so speed is worth more here than the last bytes.

use kiln_graph::value::Image;
use kiln_graph::{Error, Result};
use rayon::prelude::*;

/// It does not depend on the number of threads, so the file does not either.
const BAND_BYTES: usize = 1 << 18;
const FILTER_UP: u8 = 2;
const ADLER_BASE: u64 = 65_521;

pub fn encode(image: &Image, depth: png::BitDepth, samples: &[u8]) -> Result<Vec<u8>> {
    let row = samples.len() / image.height;
    let rows = BAND_BYTES.div_ceil(row);
    let compress = |filtered: &mut Vec<u8>, top: usize| {
        filtered.clear();
        for y in top..image.height.min(top + rows) {
            let own = &samples[y * row..][..row];
            filtered.push(FILTER_UP);
            match y.checked_sub(1) {
                Some(above) => filtered
                    .extend(own.iter().zip(&samples[above * row..]).map(|(own, above)| own.wrapping_sub(*above))),
                None => filtered.extend(own),
            }
        }
        Band::of(filtered)
    };
    let bands: Vec<Band> = (0..image.height).into_par_iter().step_by(rows).map_init(Vec::new, compress).collect();

    let mut file = Vec::with_capacity(bands.iter().map(|band| band.blocks.len() + 12).sum::<usize>() + 128);
    let mut encoder = png::Encoder::new(&mut file, image.width as u32, image.height as u32);
    encoder.set_depth(depth);
    encoder.set_color(match image.channels {
        1 => png::ColorType::Grayscale,
        3 => png::ColorType::Rgb,
        _ => png::ColorType::Rgba,
    });
    let [low, high] = bands.iter().fold([1, 0], |[low, high], band| {
        [low + band.adler[0] + ADLER_BASE - 1, high + band.adler[1] + band.length * (low + ADLER_BASE - 1)]
            .map(|sum| sum % ADLER_BASE)
    });
    // An empty last block, and the checksum.
    let end = [&[1, 0, 0, 0xFF, 0xFF][..], &((high << 16 | low) as u32).to_be_bytes()].concat();
    let mut writer = encoder.write_header().map_err(Error::from_cause)?;
    let mut chunks = [&[0x78, 0x01][..]].into_iter().chain(bands.iter().map(|band| &band.blocks[..])).chain([&end[..]]);
    chunks
        .try_for_each(|chunk| writer.write_chunk(png::chunk::IDAT, chunk))
        .and_then(|()| writer.finish())
        .map_err(Error::from_cause)?;
    Ok(file)
}

struct Band {
    /// Deflate blocks that end on a whole byte, of which none is marked as the last.
    blocks: Vec<u8>,
    /// The two sums of Adler-32.
    adler: [u64; 2],
    length: u64,
}

impl Band {
    fn of(bytes: &[u8]) -> Self {
        // fdeflate writes a header of two bytes, one block whose last bit is set, and the checksum.
        let mut blocks = fdeflate::compress_to_vec(bytes);
        let checksum = blocks.split_off(blocks.len() - 4);
        let adler = [2, 0].map(|at| u64::from(u16::from_be_bytes([checksum[at], checksum[at + 1]])));
        blocks.drain(..2);
        blocks[0] &= !1;
        // An empty stored block reaches the next byte. Its three bits of header may fit in the padding.
        blocks.extend((blocks[blocks.len() - 1].leading_zeros() < 3).then_some(0));
        blocks.extend([0, 0, 0xFF, 0xFF]);
        if blocks.len() > bytes.len() {
            let stored = |part: &[u8]| {
                [&[0][..], &(part.len() as u16).to_le_bytes(), &(!(part.len() as u16)).to_le_bytes(), part].concat()
            };
            blocks = bytes.chunks(u16::MAX.into()).flat_map(stored).collect();
        }
        Self { blocks, adler, length: bytes.len() as u64 }
    }
}
