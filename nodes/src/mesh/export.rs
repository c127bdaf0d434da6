use std::sync::Arc;

use kiln_graph::bake::FileList;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::mesh::names;
use kiln_graph::value::{Mesh, Type};
use kiln_graph::{Result, fail, memory};

use crate::destruction::{with_destroyed_shrunk, without_dead_parts};
use crate::formats::extension;
use crate::formats::mesh::{gltf, obj};
use crate::geometry::apart::each_part;
use crate::layers::{self, FieldEffect, is, shown_now, time_for};

pub fn node() -> NodeType {
    let help = "Writes a mesh as GLB, with all of its attributes, its textures and its rig, or as OBJ, which keeps polygons and creases.";
    NodeType::new("export.mesh", "Export Mesh", Category::Export, help)
        .input(Input::wire("mesh", "Mesh", Type::Mesh).help("The mesh, posed as it is at the time of the export. Destroyed parts stay in, unless Apply Mask removes them."))
        .input(Input::text("file", "File", "mesh.glb").help("Its name in the export folder, ending in .glb or .obj."))
        .input(Input::switch("objects", "Keep objects", false).help("A GLB gets a named node for each part, or else for each object, in place of one mesh."))
        .exports(export)
}

fn export(cx: &mut Context, files: &mut FileList) -> Result<()> {
    let name = cx.text("file")?.trim().replace('\\', "/");
    cx.note(name.clone());
    match extension(&name).as_str() {
        "glb" => files.add(&name, || {
            let mesh = cx.mesh("mesh")?;
            let mesh = plain(cx, mesh)?;
            let keeps_objects = cx.switch("objects")?;
            Ok(move || if keeps_objects { gltf::write_objects(&objects(&mesh)?) } else { gltf::write_glb(&mesh) })
        }),
        "obj" => export_obj(cx, files, &name),
        _ => fail!("the file name \"{name}\" must end in .glb or .obj"),
    }
}

fn objects(mesh: &Mesh) -> Result<Vec<gltf::Object>> {
    memory::check(mesh.geometry_bytes(), 3)?;
    let object = |(_, name, mesh)| gltf::Object::named(name, mesh);
    Ok(each_part(mesh).into_iter().map(object).collect())
}

/// Its materials and textures go into files beside it, whose names start like its own.
fn export_obj(cx: &mut Context, files: &mut FileList, name: &str) -> Result<()> {
    let (folder, file) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
    // The stem as the OBJ file spells it when it names those files.
    let local_stem = obj::plain(file.rsplit_once('.').unwrap_or_default().0);
    let stem = &format!("{folder}{local_stem}");
    files.add(name, || {
        let (mesh, stem) = (still(cx)?, local_stem.clone());
        if (1..names::MAX_UV_SETS).any(|set| mesh.attribute(&names::uv(set)).is_some()) {
            cx.warn(format!("OBJ holds one UV set, so \"{name}\" loses the others; export a .glb to keep them"));
        }
        for loss in obj::losses(&mesh) {
            cx.warn(loss);
        }
        Ok(move || obj::write(&mesh, &stem))
    })?;
    if files.may_want(stem) {
        for (ending, encode) in obj::side_files(&*still(cx)?, &local_stem) {
            files.add(&format!("{stem}{ending}"), || Ok(encode))?;
        }
    }
    Ok(())
}

/// For a file that holds no rig.
fn still(cx: &mut Context) -> Result<Arc<Mesh>> {
    let mut mesh = cx.mesh("mesh")?;
    if mesh.rig.is_some() {
        cx.warn("OBJ holds no rig, so the mesh is written in its pose; export a .glb to keep the rig".into());
        mesh = layers::posed(cx, "mesh")?;
    }
    plain(cx, mesh)
}

/// The mesh as its layers have moved it, for a file that holds no effects.
fn plain(cx: &mut Context, mesh: Arc<Mesh>) -> Result<Arc<Mesh>> {
    let collapses = mesh.layers.iter().any(|layer| layer.effect.bakes_in_health());
    let mesh = shown_now(mesh.clone(), time_for(cx, &mesh), cx.progress())?;
    if mesh.layers.iter().any(is::<FieldEffect>) {
        cx.warn("the file cannot hold Set Surface; Export for Engine can, and Field to Image bakes a map".into());
    }
    if collapses {
        return Ok(Arc::new(with_destroyed_shrunk(without_dead_parts(Mesh::clone(&mesh)))));
    }
    Ok(mesh)
}
