//! `kiln inspect`.

use std::path::PathBuf;

use anyhow::Result;
use glam::DVec4;
use kiln_graph::eval::files::Disk;
use kiln_graph::value::mesh::names;
use kiln_graph::value::{Image, Json, Mesh, Pixels, Role};
use kiln_nodes::formats::{extension, image, mesh};
use serde_json::json;

#[derive(clap::Args)]
pub struct Arguments {
    /// An image or mesh file
    pub file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let mut disk = Disk::default();
    let facts = match mesh::EXTENSIONS.contains(&&*extension(&arguments.file)) {
        true => describe_mesh(&mesh::load(&mut disk, &arguments.file)?),
        false => describe_image(&image::load(&mut disk, &arguments.file, Role::Data)?),
    };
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

fn describe_mesh(mesh: &Mesh) -> Json {
    let triangles = mesh.triangle_points(&mesh.triangles());
    let corners = triangles.iter().map(|points| points.map(|point| mesh.positions[point as usize].as_dvec3()));
    let [min, max] = mesh.bounds().unwrap_or_default();
    json!({
        "kind": "mesh",
        "points": mesh.positions.len(),
        "faces": mesh.faces.len(),
        "triangles": triangles.len(),
        "area": corners.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum::<f64>(),
        "min": min.to_array(),
        "max": max.to_array(),
        "crease_edges": mesh.creases().count(),
        "objects": mesh.attribute(names::OBJECT).map_or(0, |objects| objects.labels().len()),
        "materials": mesh.materials.iter().map(|material| &material.name).collect::<Vec<_>>(),
        "textures": mesh.materials.iter().flat_map(|material| material.textures()).count(),
        "attributes": mesh.attributes.keys().collect::<Vec<_>>(),
    })
}
