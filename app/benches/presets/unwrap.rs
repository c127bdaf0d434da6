//! Unwrap's two hard cases: one large curved surface, and very many small pieces.

use std::path::Path;

use anyhow::{Result, bail};
use kiln_graph::document::NodeId;
use kiln_graph::eval::{Evaluator, Progress};
use kiln_graph::text::{counted, grouped};
use kiln_graph::value::{Mesh, Value};
use kiln_nodes::geometry::unwrap::{Settings, layout};
use kiln_nodes::geometry::{join, rebuild, shapes};
use serde_json::json;

use super::{RUNS, output, projects, row, side, timed};

pub fn rock(_: &Path, scale: usize) -> Result<(String, Vec<f64>)> {
    let mut mesh = rebuild::triangulated(&shapes::sphere(1.0, side(316, scale), side(160, scale)));
    let lumps = |at: glam::Vec3, count: f32| (at * count + 1.0).map(f32::sin).element_product();
    mesh.positions =
        mesh.positions.iter().map(|&at| at * (1.0 + 0.25 * lumps(at, 5.0) + 0.02 * lumps(at, 29.0))).collect();
    unwraps(&mesh, side(2048, scale))
}

pub fn houses(_: &Path, scale: usize) -> Result<(String, Vec<f64>)> {
    let document = row(&[("mesh.source", json!({"file": projects().join("assets/watch_house.obj")}))])?;
    let Value::Mesh(house) = output(&mut Evaluator::default(), &document, NodeId(0), "mesh")? else { bail!("no mesh") };
    let copy = |index: usize| {
        let shift = glam::vec3((index % 12) as f32, 0.0, (index / 12) as f32) * 20.0;
        Mesh { positions: house.positions.iter().map(|at| at + shift).collect(), ..Mesh::clone(&house) }
    };
    let copies = Vec::from_iter((0..(100_000 * scale).div_ceil(house.faces.triangle_count())).map(copy));
    unwraps(&join::join(&Vec::from_iter(&copies))?, side(4096, scale))
}

fn unwraps(mesh: &Mesh, resolution: usize) -> Result<(String, Vec<f64>)> {
    let settings = Settings { resolution, gutter: 4, ..Settings::default() };
    let mut outcome = String::new();
    let times = timed(RUNS, |_| {
        let layout = layout(mesh, &settings, &Progress::default())?;
        outcome = format!("{} that fill {:.0}%", counted(layout.charts, "island"), 100.0 * layout.fill);
        Ok(())
    })?;
    Ok((format!("{} triangles into {outcome} of {resolution}²", grouped(mesh.faces.triangle_count())), times))
}
