//! Mesh files. Every reader gives one mesh in metres with Y up, whose faces name their objects.

mod fbx;
pub mod gltf;
pub mod obj;
mod scene;
pub(crate) mod surface;
mod textures;
mod usd;

use std::path::Path;

use glam::Vec3;
use kiln_graph::error::{contain_damage, contain_panic};
use kiln_graph::eval::files::Sources;
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::{Result, fail};

use crate::geometry::placing::map_attribute;
pub use scene::{Keep, Selection};

pub const EXTENSIONS: &[&str] = &["obj", "gltf", "glb", "fbx", "usd", "usda", "usdc", "usdz"];

/// Reads what the author's tool shows.
pub fn load(sources: &mut dyn Sources, path: &Path) -> Result<Mesh> {
    load_selection(sources, path, &Selection::default())
}

pub fn load_selection(sources: &mut dyn Sources, path: &Path, selection: &Selection) -> Result<Mesh> {
    let read = || {
        let bytes = sources.read(path)?;
        let mesh = match crate::formats::extension(path).as_str() {
            _ if bytes.is_empty() => fail!("the file is empty"),
            _ if bytes.starts_with(b"version https://git-lfs") => fail!("it is a Git LFS pointer; run `git lfs pull`"),
            _ if bytes.starts_with(b"glTF") => gltf::read(sources, path, &bytes, selection)?,
            _ if bytes.starts_with(b"Kaydara FBX") => fbx::read(sources, path, &bytes, selection)?,
            "obj" => obj::read(sources, path, &bytes, selection)?,
            "gltf" | "glb" => gltf::read(sources, path, &bytes, selection)?,
            "fbx" => fbx::read(sources, path, &bytes, selection)?,
            "usd" | "usda" | "usdc" | "usdz" => contain_damage(|| usd::read(sources, path, bytes, selection))?,
            _ => fail!("not a mesh that Kiln reads (OBJ, glTF, GLB, FBX or USD)"),
        };
        checked(Mesh { placement: Default::default(), ..mesh })
    };
    contain_panic(read).map_err(|error| error.at(path.display()))
}

/// Refuses what nothing can be done with, and mends what exporters commonly get wrong.
fn checked(mut mesh: Mesh) -> Result<Mesh> {
    if mesh.faces.is_empty() {
        fail!("it has no faces");
    }
    if let Some(point) = mesh.positions.iter().position(|point| !point.is_finite() || point.abs().max_element() > 1e18)
    {
        fail!("point {point} is at {}, which is not a usable position", mesh.positions[point]);
    }
    let is_broken = |attribute: &Attribute| {
        attribute.as_ids().is_none() && attribute.words().iter().any(|&w| !f32::from_bits(w).is_finite())
    };
    for attribute in mesh.attributes.values_mut().filter(|attribute| is_broken(attribute)) {
        let words = attribute.words().iter().map(|&word| if f32::from_bits(word).is_finite() { word } else { 0 });
        *attribute = attribute.with_words(attribute.domain, words.collect());
    }
    let normals = mesh.attribute(names::NORMAL).and_then(|normals| Some((normals, normals.as_floats::<Vec3>()?)));
    if let Some((normals, _)) = normals.filter(|(_, all)| all.iter().any(|normal| normal.try_normalize().is_none())) {
        let (given, mut bare) = (mesh.on_corners(normals), mesh.clone());
        bare.attributes.remove(names::NORMAL);
        mesh = bare.with_normals();
        map_attribute(&mut mesh, names::NORMAL, |corner, computed: Vec3| {
            given.get(corner).truncate().normalize_or(computed)
        });
    }
    let is_unit = |normal: &Vec3| (normal.length_squared() - 1.0).abs() < 1e-4;
    if !mesh.attribute(names::NORMAL).and_then(Attribute::as_floats).is_none_or(|normals| normals.iter().all(is_unit)) {
        map_attribute(&mut mesh, names::NORMAL, |_, normal: Vec3| normal.normalize());
    }
    Ok(mesh)
}

/// Stores creases and sharp corners. Sharpness is clamped to 10, which never softens.
fn set_sharpness(
    mesh: &mut Mesh,
    creases: impl IntoIterator<Item = ([u32; 2], f32)>,
    corners: impl IntoIterator<Item = (u32, f32)>,
) {
    mesh.set_creases(creases);
    let mut sharpness = vec![0.0; mesh.positions.len()];
    corners.into_iter().for_each(|(point, value)| sharpness[point as usize] = value.clamp(0.0, Mesh::INFINITELY_SHARP));
    if sharpness.iter().any(|&value| value > 0.0) {
        mesh.set(names::CORNER_SHARPNESS, Attribute::floats(Domain::Point, sharpness));
    }
}

/// Marks the faces that shape a subdivided surface and are left out of it.
fn set_holes(mesh: &mut Mesh, holes: impl IntoIterator<Item = usize>) {
    let mut is_hole = vec![0; mesh.faces.len()];
    holes.into_iter().for_each(|face| is_hole[face] = 1);
    mesh.set(names::HOLE, Attribute::ids(Domain::Face, is_hole));
}

/// Turns V that counts from the bottom into V that counts from the top.
fn flip_v(uv: glam::Vec2) -> glam::Vec2 {
    glam::Vec2::new(uv.x, 1.0 - uv.y)
}

/// The same for a texture's transform.
fn flip_transform(transform: glam::Affine2) -> glam::Affine2 {
    let flip = glam::Affine2::from_cols(glam::Vec2::X, glam::Vec2::NEG_Y, glam::Vec2::Y);
    flip * transform * flip
}
