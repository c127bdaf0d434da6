use std::fmt::Write;

use glam::{Vec2, Vec3};
use kiln_graph::Result;
use kiln_graph::value::mesh::{Attribute, Boundary, Domain, names};
use kiln_graph::value::{Alpha, Material, Mesh, Texture, linear_to_srgb};
use rayon::prelude::*;

use crate::formats::image::portable;
use crate::formats::mesh::{flip_transform, flip_v};

/// Appends to a string, which cannot fail.
macro_rules! put {
    ($text:expr, $($format:tt)*) => {{ write!($text, $($format)*).ok(); }};
}

type Encoder = Box<dyn FnOnce() -> Result<Vec<u8>> + Send>;

/// A name on one line, with nothing that a reader would take for a comment or a continued line.
fn plain(name: &str) -> String {
    name.trim().replace(|c: char| c.is_control() || matches!(c, '#' | '\\' | '\u{2028}' | '\u{2029}'), "_")
}

fn material_name(mesh: &Mesh, index: usize) -> String {
    let name = plain(&mesh.materials[index].name);
    let is_taken = name.is_empty() || mesh.materials[..index].iter().any(|other| plain(&other.name) == name);
    if is_taken { format!("{name}material_{index}") } else { name }
}

/// Writes `count` items, a block to a thread.
fn lines(out: &mut Vec<u8>, count: usize, line: impl Fn(&mut String, usize) + Sync) {
    const BLOCK: usize = 1 << 14;
    let block = |index: usize| {
        let mut text = String::new();
        (index * BLOCK..count.min((index + 1) * BLOCK)).for_each(|item| line(&mut text, item));
        text
    };
    let blocks: Vec<String> = (0..count.div_ceil(BLOCK)).into_par_iter().map(block).collect();
    blocks.into_iter().for_each(|text| out.extend(text.into_bytes()));
}

/// `stem` is the file's name without its ending, which its MTL file shares.
pub fn write(mesh: &Mesh, stem: &str) -> Vec<u8> {
    let mut out =
        if mesh.materials.is_empty() { Vec::new() } else { format!("mtllib {}.mtl\n", plain(stem)).into_bytes() };
    let colors = mesh.attribute(names::COLOR).filter(|colors| colors.domain == Domain::Point);
    lines(&mut out, mesh.positions.len(), |text, point| {
        let Vec3 { x, y, z } = mesh.positions[point];
        put!(text, "v {x} {y} {z}");
        colors
            .iter()
            .flat_map(|colors| colors.get(point).truncate().to_array())
            .for_each(|c| put!(text, " {:.4}", linear_to_srgb(c)));
        text.push('\n');
    });
    let (uvs, normals) = (mesh.attribute(&names::uv(0)), mesh.attribute(names::NORMAL));
    let uv_values = uvs.and_then(Attribute::as_floats::<Vec2>).unwrap_or_default();
    lines(&mut out, uv_values.len(), |text, index| {
        put!(text, "vt {} {}\n", uv_values[index].x, flip_v(uv_values[index]).y)
    });
    let normal_values = normals.and_then(Attribute::as_floats::<[f32; 3]>).unwrap_or_default();
    lines(&mut out, normal_values.len(), |text, index| {
        let [x, y, z] = normal_values[index];
        put!(text, "vn {x} {y} {z}\n");
    });

    let objects =
        mesh.attribute(names::PART).or(mesh.attribute(names::OBJECT)).filter(|ids| ids.domain == Domain::Face);
    let object_names = objects.map(Attribute::labels).unwrap_or_default();
    let material_names: Vec<String> = (0..mesh.materials.len()).map(|index| material_name(mesh, index)).collect();
    let headings = [
        ("o", objects.and_then(Attribute::as_ids), &object_names[..]),
        ("usemtl", mesh.ids(names::MATERIAL, Domain::Face), &material_names),
    ];
    lines(&mut out, mesh.faces.len(), |text, face| {
        for (keyword, ids, names) in headings {
            let id_of = |face: usize| ids.map_or(0, |ids| ids[face] as usize);
            if let Some(name) = names.get(id_of(face)).filter(|_| face == 0 || id_of(face - 1) != id_of(face)) {
                put!(text, "{keyword} {}\n", plain(name));
            }
        }
        text.push('f');
        for corner in mesh.faces.range(face) {
            let index = |attribute: &Attribute| mesh.element(attribute.domain, face, corner) + 1;
            put!(text, " {}", mesh.faces.corners[corner] + 1);
            match (uvs.map(index), normals.map(index)) {
                (Some(uv), Some(normal)) => put!(text, "/{uv}/{normal}"),
                (Some(uv), None) => put!(text, "/{uv}"),
                (None, Some(normal)) => put!(text, "//{normal}"),
                (None, None) => {}
            }
        }
        text.push('\n');
    });
    out.extend(tags(mesh).into_bytes());
    out
}

fn tags(mesh: &Mesh) -> String {
    let mut text = String::new();
    mesh.creases().for_each(|([a, b], sharpness)| put!(text, "t crease 2/1/0 {a} {b} {sharpness}\n"));
    let corners = mesh.attribute(names::CORNER_SHARPNESS).and_then(Attribute::as_floats::<f32>).unwrap_or_default();
    corners
        .iter()
        .enumerate()
        .filter(|(_, s)| **s > 0.0)
        .for_each(|(point, s)| put!(text, "t corner 1/1/0 {point} {s}\n"));
    let holes = mesh.ids(names::HOLE, Domain::Face).unwrap_or_default();
    holes.iter().enumerate().filter(|(_, hole)| **hole != 0).for_each(|(face, _)| put!(text, "t hole 1/0/0 {face}\n"));
    let rules = [
        (mesh.rules.boundary == Boundary::None, "t interpolateboundary 1/0/0 0\n"),
        (mesh.rules.boundary == Boundary::EdgesAndCorners, "t interpolateboundary 1/0/0 1\n"),
        (mesh.rules.chaikin, "t creasemethod 0/0/1 chaikin\n"),
        (mesh.rules.smooth_triangles, "t smoothtriangles 0/0/1 smooth\n"),
    ];
    text.extend(rules.into_iter().filter(|(applies, _)| *applies).map(|(_, tag)| tag));
    text
}

/// The MTL file and the textures, each as what follows `stem` in its name, and its encoder.
pub fn side_files(mesh: &Mesh, stem: &str) -> Vec<(String, Encoder)> {
    let (mut files, mut text): (Vec<(String, Encoder)>, _) = (Vec::new(), String::new());
    let mut written = Vec::new();
    for (index, material) in mesh.materials.iter().enumerate() {
        let Material { base_color: color, emissive, roughness, metallic, .. } = **material;
        put!(text, "newmtl {}\nKd {} {} {}\nd {}\n", material_name(mesh, index), color.x, color.y, color.z, color.w);
        put!(
            text,
            "Ke {} {} {}\nNs {}\nPr {roughness}\nPm {metallic}\n",
            emissive.x,
            emissive.y,
            emissive.z,
            1000.0 * (1.0 - roughness).powi(2)
        );
        let cutout = material.base_color_map.as_ref().filter(|_| material.alpha != Alpha::Opaque);
        let maps = [
            ("map_Kd", material.base_color_map.as_ref()),
            ("map_d", cutout),
            ("map_Bump", material.normal_map.as_ref()),
            ("map_Ke", material.emissive_map.as_ref()),
        ];
        for (keyword, texture) in maps.into_iter().filter_map(|(keyword, texture)| Some((keyword, texture?))) {
            let slot = written.iter().position(|&id| id == texture.image.id()).unwrap_or_else(|| {
                let ending = if texture.file.as_ref().is_some_and(|file| file[0] == 0xFF) { "jpg" } else { "png" };
                let texture = Texture::clone(texture);
                written.push(texture.image.id());
                files
                    .push((format!("_{}.{ending}", written.len()), Box::new(move || Ok(portable(&texture)?.to_vec()))));
                written.len() - 1
            });
            let glam::Affine2 { matrix2: scale, translation: offset } = flip_transform(texture.transform);
            let options = format!("-s {} {} 1 -o {} {} 0 ", scale.x_axis.x, scale.y_axis.y, offset.x, offset.y);
            put!(
                text,
                "{keyword} {}{}{}\n",
                if texture.transform == glam::Affine2::IDENTITY { "" } else { &options },
                plain(stem),
                files[slot].0
            );
        }
    }
    if !text.is_empty() {
        files.push((".mtl".to_owned(), Box::new(|| Ok(text.into_bytes()))));
    }
    files
}
