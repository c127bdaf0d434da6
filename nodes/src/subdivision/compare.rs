use std::sync::Arc;

use glam::{Vec3, Vec4, vec3};
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::value::{Footprint, Material, Mesh, Stored, Type, Value};
use kiln_graph::{Result, fail, memory};
use serde_json::json;

use crate::geometry::rebuild::{coincident_points, weld_tolerance};
use crate::geometry::surface_distance::distances;
use crate::layers::{posed, posed_in_place};

pub fn node() -> NodeType {
    let help = "Colours a mesh by its distance from another, from blue for none to red, and reports the errors.";
    NodeType::new("subdivision.compare", "Compare", Category::Subdivision, help)
        .input(Input::wire("mesh", "Mesh", Type::Mesh).help("The mesh whose points are measured."))
        .input(Input::wire("reference", "Reference", Type::Mesh).help("The surface that they should lie on."))
        .input(Input::number("red_at", "Red at", 0.0, 0.0..=1e6).slider(0.0..=10.0).unit("mm").help("The distance that is shown red. 0 takes the largest."))
        .output("mesh", "Mesh", Type::Mesh, "The mesh, coloured, with each point's distance in the attribute error.", colored)
        .output("report", "Report", Type::Data, "The largest and RMS error, and the widest seam that an effect has opened, in metres.", |cx| {
            let measured = cx.shared(measured)?;
            Ok(json!({"largest": measured.largest, "rms": measured.rms, "widest_seam": measured.seam, "diagonal": measured.diagonal}).into())
        })
}

struct Measured {
    mesh: Mesh,
    largest: f32,
    rms: f32,
    seam: f32,
    diagonal: f32,
}

impl Stored for Measured {
    fn measure(&self, footprint: &mut Footprint) {
        self.mesh.measure(footprint);
    }
}

fn measured(cx: &mut Context) -> Result<Measured> {
    let (rest, reference) = (cx.mesh("mesh")?, posed(cx, "reference")?);
    memory::check(reference.faces.corners.len(), 60)?;
    let Some([min, max]) = reference.bounds() else { fail!("the reference has no faces") };
    let moved = posed_in_place(cx, &rest)?;
    let triangles = reference.triangle_points(&reference.triangles());
    let surface = triangles.iter().map(|points| points.map(|point| reference.positions[point as usize])).collect();
    let errors = distances(&moved.positions, surface, cx.progress())?;

    let twins = coincident_points(&rest.positions, weld_tolerance(&rest) * 0.01);
    let seam = twins
        .iter()
        .zip(moved.positions.iter())
        .map(|(&twin, at)| at.distance(moved.positions[twin as usize]))
        .fold(0.0, f32::max);
    let (largest, diagonal) = (errors.iter().copied().fold(0.0, f32::max), min.distance(max));
    let rms =
        (errors.iter().map(|&error| f64::from(error).powi(2)).sum::<f64>() / errors.len().max(1) as f64).sqrt() as f32;
    cx.note(format!("Largest error {:.3} mm, {:.4}% of the size", 1e3 * largest, 100.0 * largest / diagonal));
    cx.note(format!("RMS error {:.3} mm", 1e3 * rms));
    cx.note(format!("Widest seam {:.3} mm", 1e3 * seam));
    let mut mesh = Mesh::clone(&rest);
    mesh.set("error", Attribute::floats(Domain::Point, errors));
    Ok(Measured { mesh, largest, rms, seam, diagonal })
}

fn colored(cx: &mut Context) -> Result<Value> {
    const RAMP: [Vec3; 4] = [vec3(0.03, 0.09, 0.4), vec3(0.05, 0.5, 0.3), vec3(0.85, 0.7, 0.04), vec3(0.8, 0.03, 0.02)];
    let measured = cx.shared(measured)?;
    let mut mesh = measured.mesh.clone();
    let red_at = Some(cx.float("red_at")? / 1e3).filter(|&distance| distance > 0.0).unwrap_or(measured.largest);
    let color = |error: &f32| {
        let along = (3.0 * error / red_at.max(f32::MIN_POSITIVE)).min(2.999);
        RAMP[along as usize].lerp(RAMP[along as usize + 1], along.fract()).extend(1.0).to_array()
    };
    let colors = mesh.attribute("error").and_then(Attribute::as_floats).unwrap_or_default().iter().map(color).collect();
    mesh.set(names::COLOR, Attribute::floats(Domain::Point, colors));
    mesh.attributes.remove(names::MATERIAL);
    mesh.materials = vec![Arc::new(Material { name: "Error".into(), base_color: Vec4::ONE, ..Material::default() })];
    Ok(mesh.into())
}
