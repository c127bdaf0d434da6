use crate::collapse::effect::CollapseEffect;
use crate::destruction;
use crate::destruction::effect::VisibilityEffect;
use glam::{Affine3A, Mat3, Quat, Vec3};
use kiln_graph::bake::FileList;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::layer::Layer;
use kiln_graph::value::{Mesh, Type};
use kiln_graph::{Result, fail, memory};

use super::scene::RATE;
use crate::collapse::PartMotion;
use crate::collapse::SupportEffect;
use crate::formats::extension;
use crate::formats::mesh::gltf::{Keys, Object, write_objects};
use crate::geometry::apart::each_part;
use crate::geometry::parts::Parts;
use crate::geometry::placing::transformed;
use crate::layers::{self, SolvedOnce};

pub fn node() -> NodeType {
    let help =
        "Writes a collapse as a GLB with one animated node for each part, which any tool plays with no custom shader.";
    NodeType::new("export.collapse", "Export Collapse", Category::Export, help)
        .input(
            Input::wire("mesh", "Mesh", Type::Mesh)
                .help("From Collapse. A part shrinks to nothing as it is destroyed."),
        )
        .input(Input::text("file", "File", "collapse.glb").help("Its name in the export folder, ending in .glb."))
        .exports(export)
}

fn export(cx: &mut Context, files: &mut FileList) -> Result<()> {
    let name = cx.text("file")?.trim().replace('\\', "/");
    if extension(&name) != "glb" {
        fail!("the file name \"{name}\" must end in .glb");
    }
    cx.note(name.clone());
    files.add(&name, || {
        let mesh = SolvedOnce::start(cx, "mesh")?.after;
        warn_of_losses(cx, &mesh)?;
        let standing = super::standing(&mesh, cx.progress())?;
        let deaths = destruction::deaths(&mesh, RATE, cx.progress())?;
        Ok(move || {
            memory::check(standing.geometry_bytes(), 4)?;
            write_objects(&objects(&mesh, &standing, &deaths))
        })
    })
}

fn warn_of_losses(cx: &mut Context, mesh: &Mesh) -> Result<()> {
    if !mesh.layers.iter().any(layers::is::<CollapseEffect>) {
        fail!("the mesh has no collapse; wire it from Collapse");
    }
    let is_kept = |layer: &Layer| {
        layers::is::<CollapseEffect>(layer)
            || layers::is::<SupportEffect>(layer)
            || layers::is::<VisibilityEffect>(layer)
    };
    let lost = layers::names(mesh.layers.iter().filter(|layer| !is_kept(layer)));
    if !lost.is_empty() {
        cx.warn(format!("the nodes hold only the collapse, and lose {lost}; Export for Engine plays that"));
    }
    let is_stretched = |placement: &Affine3A| {
        let lengths =
            Vec3::from(Mat3::from(placement.matrix3).to_cols_array_2d().map(|axis| Vec3::from(axis).length()));
        lengths.max_element() > 1.001 * lengths.min_element()
    };
    let collapses = mesh.layers.iter().filter(|layer| layers::is::<CollapseEffect>(layer));
    if collapses.flat_map(|layer| layer.placements.iter()).any(is_stretched) {
        cx.warn(
            "a node cannot stretch as it turns, so the parts keep their shape; scale the mesh before Collapse".into(),
        );
    }
    Ok(())
}

fn objects(mesh: &Mesh, standing: &Mesh, deaths: &[Option<f64>]) -> Vec<Object> {
    let motions = super::motions(mesh, &Parts::of(mesh));
    let mut objects = Vec::new();
    for (part, name, own) in each_part(standing) {
        let gone_at = deaths.get(part).copied().flatten();
        if gone_at == Some(0.0) {
            continue;
        }
        let [min, max] = own.bounds().unwrap_or_default();
        let place = min.midpoint(max);
        let keys = motions.get(part).copied().flatten().map(|motion| keys(&motion, place)).unwrap_or_default();
        let keys = Keys { gone_at: gone_at.map(|seconds| seconds as f32), ..keys };
        objects.push(Object { name, mesh: transformed(&own, Affine3A::from_translation(-place)), place, keys });
    }
    objects
}

fn keys(motion: &PartMotion, place: Vec3) -> Keys {
    let mut keys = Keys::default();
    let [first, last] = motion.track().frames().unwrap_or_default();
    let mut earlier = Quat::IDENTITY;
    for frame in first..=last {
        let seconds = frame as f64 / motion.effect.rate;
        let transform = motion.transform_at(seconds);
        let rotation = transform.to_scale_rotation_translation().1.normalize();
        earlier = if rotation.dot(earlier) < 0.0 { -rotation } else { rotation };
        keys.times.push(seconds as f32);
        keys.places.push(transform.transform_point3(place));
        keys.rotations.push(earlier);
    }
    keys
}
