//! OpenEXR, with any number of channels.

use std::io::Cursor;

use exr::prelude::{
    AnyChannel, AnyChannels, Blocks, Compression, Encoding, FlatSamples, Layer, LayerAttributes, LineOrder, MetaData,
    ReadChannels, ReadLayers, WritableImage, f16,
};
use kiln_graph::value::{Image, Role};
use kiln_graph::{Error, Result, fail};
use rayon::prelude::*;

/// Every channel of a layer is decoded.
const MAX_SAMPLES: usize = 1 << 30;

pub fn decode(bytes: &[u8], role: Role) -> Result<Image> {
    let unreadable = |error: exr::error::Error| Error::Failed(format!("the EXR cannot be read ({error})"));
    for header in &MetaData::read_from_buffered(bytes, false).map_err(unreadable)?.headers {
        Image::check_size(header.layer_size.width(), header.layer_size.height())?;
        let channels = header.channels.list.len();
        if header.layer_size.area() * channels > MAX_SAMPLES {
            fail!("its {channels} channels hold over a billion samples; save the pass that you need by itself");
        }
        kiln_graph::memory::check(header.layer_size.area(), (channels + 4) * size_of::<f32>())?;
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer();
    let layer = reader.all_attributes().from_buffered(Cursor::new(bytes)).map_err(unreadable)?.layer_data;
    let list = &layer.channel_data.list;
    let names: Vec<String> = list.iter().map(|channel| channel.name.to_string()).collect();
    let chosen = choose_channels(&names)?;

    let mut floats = vec![0.0; layer.size.area() * chosen.len()];
    for (slot, channel) in chosen.iter().enumerate() {
        let samples = channel.iter().flat_map(|&channel| list[channel].sample_data.values_as_f32());
        floats.iter_mut().skip(slot).step_by(chosen.len()).zip(samples).for_each(|(to, from)| *to = from);
    }
    Ok(Image::from_floats(layer.size.width(), layer.size.height(), role, floats))
}

/// The file's channel for each of Kiln's. Renderers put a layer's name in front, as in `View.Combined.R`.
fn choose_channels(names: &[String]) -> Result<Vec<Option<usize>>> {
    let layer_of = |name: &'_ str| name.rfind('.').map_or(0, |dot| dot + 1);
    let layers = names.iter().map(|name| &name[..layer_of(name)]);
    let Some(layer) = layers.min_by_key(|layer| (!layer.is_empty(), !layer.ends_with("Combined."))) else {
        fail!("the EXR has no channels");
    };
    let members: Vec<usize> = (0..names.len()).filter(|&i| names[i][..layer_of(&names[i])] == *layer).collect();
    let find = |wanted: &str| members.iter().copied().find(|&i| names[i][layer.len()..].eq_ignore_ascii_case(wanted));
    let (rgb, xyz) = (["R", "G", "B"].map(find), ["X", "Y", "Z"].map(find));
    let colour = match (rgb, xyz) {
        ([Some(_), Some(_), _], _) => rgb,
        (_, [Some(_), Some(_), _]) => xyz,
        _ => [find("Y").or(rgb[0]).or(members.iter().copied().find(|&i| Some(i) != find("A"))).or(find("A")); 3],
    };
    Ok(match find("A").filter(|&alpha| Some(alpha) != colour[0]) {
        Some(alpha) => vec![colour[0], colour[1], colour[2], Some(alpha)],
        None if colour[0] == colour[1] => vec![colour[0]],
        None => colour.to_vec(),
    })
}

/// Colour is written as linear light. A grey image has the one channel R.
pub fn encode(image: &Image, half: bool) -> Result<Vec<u8>> {
    let channel = |(index, name): (usize, &&str)| {
        let values =
            (0..image.texel_count()).into_par_iter().with_min_len(1 << 14).map(|texel| image.linear(texel)[index]);
        let samples = if half {
            FlatSamples::F16(values.map(f16::from_f32).collect())
        } else {
            FlatSamples::F32(values.collect())
        };
        AnyChannel::new(*name, samples)
    };
    let channels = AnyChannels::sort(["R", "G", "B", "A"][..image.channels].iter().enumerate().map(channel).collect());
    // ZIP takes ten times as long as RLE, and saves little more on floats.
    // Blocks in a fixed order make the bytes the same for any number of threads.
    let encoding =
        Encoding { compression: Compression::RLE, blocks: Blocks::ScanLines, line_order: LineOrder::Increasing };
    let layer = Layer::new((image.width, image.height), LayerAttributes::default(), encoding, channels);
    let mut bytes = Cursor::new(Vec::new());
    exr::image::Image::from_layer(layer).write().to_buffered(&mut bytes).map_err(Error::from_cause)?;
    Ok(bytes.into_inner())
}
