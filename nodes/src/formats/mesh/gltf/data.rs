//! Buffers, views and accessors, with every range checked.

use std::path::Path;

use base64::Engine;
use gltf::accessor::DataType;
use kiln_graph::eval::files::Sources;
use kiln_graph::value::{Json, Mesh};
use kiln_graph::{Error, Result, fail};

use crate::formats::mesh::textures::find;

/// A count in the file is believed only up to this, before any data backs it.
const MAX_ELEMENTS: usize = 3 * Mesh::MAX_FACES;

/// The bytes of each buffer view, decompressed.
pub struct Views {
    buffers: Vec<Vec<u8>>,
    /// A buffer and a range in it.
    views: Vec<(usize, std::ops::Range<usize>)>,
}

/// `None` if `uri` is not a data URI.
pub fn embedded(uri: &str) -> Option<Result<Vec<u8>>> {
    let (kind, text) = uri.strip_prefix("data:")?.split_once(',')?;
    if !kind.ends_with(";base64") {
        return Some(Ok(percent_encoding::percent_decode_str(text).collect()));
    }
    let decoded = base64::engine::general_purpose::STANDARD_NO_PAD.decode(text.trim_end_matches('='));
    Some(decoded.map_err(|error| Error::from_cause(error).at("embedded data")))
}

impl Views {
    pub fn load(
        sources: &mut dyn Sources,
        folder: &Path,
        document: &gltf::Document,
        mut blob: Option<Vec<u8>>,
    ) -> Result<Self> {
        let mut load = |buffer: gltf::Buffer| match buffer.source() {
            gltf::buffer::Source::Bin => Ok(blob.take().unwrap_or_default()),
            gltf::buffer::Source::Uri(uri) => embedded(uri).unwrap_or_else(|| {
                let is_fallback =
                    buffer.extensions().is_some_and(|all| all.values().any(|one| one["fallback"] == true));
                let found = find(sources, folder, uri, &[]).map(|(_, bytes)| bytes).or(is_fallback.then(Vec::new));
                found.ok_or_else(|| format!("its buffer \"{uri}\" was not found").into())
            }),
        };
        let mut loaded = Self { buffers: document.buffers().map(&mut load).collect::<Result<_>>()?, views: Vec::new() };
        for view in document.views() {
            let compression =
                view.extension_value("EXT_meshopt_compression").or(view.extension_value("KHR_meshopt_compression"));
            let place = match compression {
                None => (view.buffer().index(), view.offset()..view.offset().saturating_add(view.length())),
                Some(compression) => {
                    let bytes = loaded
                        .decompress(compression)
                        .map_err(|error| error.at(format_args!("buffer view {}", view.index())))?;
                    loaded.buffers.push(bytes);
                    (loaded.buffers.len() - 1, 0..loaded.buffers[loaded.buffers.len() - 1].len())
                }
            };
            loaded.views.push(place);
        }
        Ok(loaded)
    }

    pub fn get(&self, view: usize) -> Result<&[u8]> {
        let bytes = self.views.get(view).and_then(|(buffer, range)| self.buffers[*buffer].get(range.clone()));
        bytes.ok_or_else(|| format!("buffer view {view} runs past the end of its data; the file may be cut off").into())
    }

    fn decompress(&self, extension: &Json) -> Result<Vec<u8>> {
        let field = |name: &str| extension[name].as_u64().unwrap_or(0) as usize;
        let (start, stride, count) = (field("byteOffset"), field("byteStride"), field("count"));
        let packed = self
            .buffers
            .get(field("buffer"))
            .and_then(|buffer| buffer.get(start..start.checked_add(field("byteLength"))?));
        // The codec packs no tighter than this.
        let Some(packed) =
            packed.filter(|packed| count <= MAX_ELEMENTS && count.saturating_mul(stride) <= (packed.len() + 1) << 11)
        else {
            fail!("its meshopt data is cut off");
        };
        macro_rules! vertices {
            ($($words:literal)*) => {
                match stride {
                    $(_ if stride == 4 * $words => meshopt::decode_vertex_buffer::<[u32; $words]>(packed, count).map(Vec::into_flattened),)*
                    _ => fail!("meshopt data with a stride of {stride} is not supported"),
                }
            };
        }
        let damaged = |_| Error::from("its meshopt data is damaged");
        let indices = match extension["mode"].as_str() {
            Some("TRIANGLES") if count % 3 == 0 => {
                meshopt::decode_index_buffer::<u32>(packed, count).map_err(damaged)?
            }
            Some("INDICES") => meshopt::decode_index_sequence::<u32>(packed, count).map_err(damaged)?,
            _ => {
                let mut words =
                    vertices!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32)
                        .map_err(damaged)?;
                match (extension["filter"].as_str(), stride) {
                    (Some("OCTAHEDRAL"), 4) => meshopt::decode_filter_oct::<i8>(bytemuck::cast_slice_mut(&mut words)),
                    (Some("OCTAHEDRAL"), 8) => meshopt::decode_filter_oct::<i16>(bytemuck::cast_slice_mut(&mut words)),
                    (Some("QUATERNION"), 8) => meshopt::decode_filter_quat(bytemuck::cast_slice_mut(&mut words)),
                    (Some("EXPONENTIAL"), _) => meshopt::decode_filter_exp::<1>(bytemuck::cast_slice_mut(&mut words)),
                    (Some("COLOR"), 4) => meshopt::decode_filter_color::<i8>(bytemuck::cast_slice_mut(&mut words)),
                    (Some("COLOR"), 8) => meshopt::decode_filter_color::<i16>(bytemuck::cast_slice_mut(&mut words)),
                    (None | Some("NONE"), _) => {}
                    (Some(other), _) => fail!("the meshopt filter {other} does not fit a stride of {stride}"),
                }
                return Ok(bytemuck::cast_slice(&words).to_vec());
            }
        };
        Ok(indices.into_iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect())
    }

    /// An accessor's numbers, with normalized integers scaled.
    pub fn floats(&self, accessor: &gltf::Accessor) -> Result<Vec<f32>> {
        Ok(normalized(accessor, self.numbers(accessor, |number| number as f32)?))
    }

    pub fn indices(&self, accessor: &gltf::Accessor) -> Result<Vec<u32>> {
        self.numbers(accessor, |number| number as u32)
    }

    fn numbers<T: Copy + Default>(&self, accessor: &gltf::Accessor, convert: fn(f64) -> T) -> Result<Vec<T>> {
        let (kind, width, count) = (accessor.data_type(), accessor.dimensions().multiplicity(), accessor.count());
        let read = |view: gltf::buffer::View, offset: usize, kind: DataType, width: usize, count: usize| {
            let size = kind.size() * width;
            let stride = view.stride().unwrap_or(size).max(size);
            let needed =
                stride.saturating_mul(count.saturating_sub(1)).saturating_add(if count == 0 { 0 } else { size });
            let Some(bytes) = self.get(view.index())?.get(offset..offset.saturating_add(needed)) else {
                fail!("accessor {} runs past the end of its buffer view", accessor.index());
            };
            Ok(bytes
                .chunks(stride)
                .flat_map(move |element| element[..size].chunks_exact(kind.size()))
                .map(move |bytes| component(kind, bytes)))
        };
        let mut numbers = match accessor.view() {
            Some(view) => {
                let numbers = read(view, accessor.offset(), kind, width, count)?;
                let mut all = Vec::with_capacity(count * width);
                numbers.for_each(|number| all.push(convert(number)));
                all
            }
            None if count > Mesh::MAX_FACES / 4 => {
                fail!("accessor {} claims {count} elements, but has no data", accessor.index())
            }
            None => vec![T::default(); count * width],
        };
        if let Some(sparse) = accessor.sparse() {
            let (places, values) = (sparse.indices(), sparse.values());
            let index_kind = [DataType::U8, DataType::U16, DataType::U32][places.index_type().size() / 2];
            let mut values = read(values.view(), values.offset(), kind, width, sparse.count())?;
            for place in
                read(places.view(), places.offset(), index_kind, 1, sparse.count())?.map(|place| place as usize)
            {
                let Some(element) = numbers.get_mut(place * width..(place + 1) * width) else {
                    fail!("accessor {} has a sparse index past its end", accessor.index());
                };
                element.iter_mut().zip(values.by_ref()).for_each(|(to, from)| *to = convert(from));
            }
        }
        Ok(numbers)
    }
}

pub fn normalized(accessor: &gltf::Accessor, mut numbers: Vec<f32>) -> Vec<f32> {
    let largest = match accessor.data_type() {
        _ if !accessor.normalized() => return numbers,
        DataType::I8 => 127.0,
        DataType::U8 => 255.0,
        DataType::I16 => 32_767.0,
        DataType::U16 => 65_535.0,
        DataType::U32 | DataType::F32 => return numbers,
    };
    numbers.iter_mut().for_each(|number| *number = (*number / largest).max(-1.0));
    numbers
}

fn component(kind: DataType, bytes: &[u8]) -> f64 {
    match (kind, bytes) {
        (DataType::I8, &[a]) => (a as i8).into(),
        (DataType::I16, &[a, b]) => i16::from_le_bytes([a, b]).into(),
        (DataType::F32, &[a, b, c, d]) => f32::from_le_bytes([a, b, c, d]).into(),
        _ => bytes.iter().rev().fold(0u32, |value, &byte| value << 8 | u32::from(byte)).into(),
    }
}
