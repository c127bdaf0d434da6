//! Baked occlusion and whole proxies, of the example's house and of a street of ten.

use std::path::Path;

use anyhow::{Result, bail};
use kiln_graph::bake::Options;
use kiln_graph::document::{Edit, NodeId, Socket};
use kiln_graph::eval::Evaluator;
use kiln_graph::text::grouped;
use kiln_graph::value::Value;
use kiln_nodes::formats::mesh::gltf::write_objects;
use kiln_nodes::registry;
use serde_json::json;

use crate::{RUNS, bakes, output, projects, row, side, timed};

pub fn occlusion(_: &Path, scale: usize) -> Result<(String, Vec<f64>)> {
    let size = side(1024, scale);
    let mut document = row(&[
        ("mesh.source", json!({"file": projects().join("assets/watch_house.obj")})),
        ("mesh.unwrap", json!({})),
        ("mesh.bake_maps", json!({"size": size})),
    ])?;
    let mut evaluator = Evaluator::default();
    output(&mut evaluator, &document, NodeId(1), "mesh")?;
    let times = timed(RUNS, |run| {
        // Another gutter leaves nothing of the last run to reuse.
        document.apply(Edit::Set(Socket::new(NodeId(2), "gutter"), json!(7 + run)), registry())?;
        output(&mut evaluator, &document, NodeId(2), "occlusion").map(drop)
    })?;
    Ok((format!("a house at {size}², with 64 rays a texel"), times))
}

pub fn proxy(folder: &Path, scale: usize) -> Result<(String, Vec<f64>)> {
    let house = ("mesh.source", json!({"file": projects().join("assets/watch_house.obj")}));
    let Value::Mesh(house) = output(&mut Evaluator::default(), &row(&[house])?, NodeId(0), "mesh")? else {
        bail!("no house")
    };
    let parts = kiln_nodes::geometry::apart::each_part(&house);
    let mut objects = Vec::new();
    for copy in 0..scale {
        let place = glam::vec3((copy / 2) as f32, 0.0, (copy % 2) as f32) * 14.0;
        for (_, name, mesh) in &parts {
            let name = format!("{name} {copy}");
            objects.push(kiln_nodes::formats::mesh::gltf::Object {
                name,
                mesh: mesh.clone(),
                place,
                keys: Default::default(),
            });
        }
    }
    let file = folder.join("street.glb");
    std::fs::write(&file, write_objects(&objects)?)?;

    let triangles = house.faces.triangle_count() * scale;
    let resolution = side(1024, scale).to_string();
    let settings = [("triangles", &*(triangles / 4).to_string()), ("resolution", &resolution)];
    let times = bakes("proxy", &file, &settings, &Options::default())?;
    Ok((format!("{} triangles to a quarter, and maps of {resolution}²: every file", grouped(triangles)), times))
}
