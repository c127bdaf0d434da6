//! `kiln inspect`.

use std::path::PathBuf;

use anyhow::Result;
use glam::DVec4;
use kiln_graph::eval::files::Disk;
use kiln_graph::value::{Image, Json, Pixels, Role};
use kiln_nodes::formats::image;
use serde_json::json;

#[derive(clap::Args)]
pub struct Arguments {
    /// An image or mesh file
    file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let mut disk = Disk::default();
    let facts = describe_image(&image::load(&mut disk, &arguments.file, Role::Data)?);
    super::print_warnings(&disk.warnings);
    if arguments.json {
        super::print(facts);
    } else {
        facts
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, fact)| super::print(format_args!("{key:<14}{}", plain(fact))));
    }
    Ok(())
}

fn plain(fact: &Json) -> String {
    match fact {
        Json::String(text) => text.clone(),
        Json::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        Json::Number(number) if number.is_f64() => format!("{}", number.as_f64().unwrap_or_default() as f32),
        other => other.to_string(),
    }
}

fn describe_image(image: &Image) -> Json {
    let finite = |value: f64| if value.is_finite() { value } else { 0.0 };
    let sum: DVec4 = (0..image.texel_count()).map(|index| image.stored(index).as_dvec4().map(finite)).sum();
    json!({
        "kind": "image",
        "width": image.width,
        "height": image.height,
        "channels": image.channels,
        "depth": match image.pixels {
            Pixels::U8(_) => "8-bit",
            Pixels::U16(_) => "16-bit",
            Pixels::F32(_) => "float",
        },
        "mean": (sum / image.texel_count() as f64).to_array(),
    })
}
