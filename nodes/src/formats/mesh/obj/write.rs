use std::fmt::Write;

use glam::Vec4;
use kiln_graph::value::mesh::{Attribute, Boundary, Domain, names};
use kiln_graph::value::{Mesh, linear_to_srgb};
use kiln_graph::{Result, memory};
use rayon::prelude::*;

use crate::formats::mesh::flip_v;

/// Appends to a string, which cannot fail.
macro_rules! put {
    ($text:expr, $($format:tt)*) => {{ write!($text, $($format)*).ok(); }};
}
pub(super) use put;

/// A name on one line, with nothing that a reader would take for a comment or a continued line.
pub fn plain(name: &str) -> String {
    name.trim().replace(|c: char| c.is_control() || matches!(c, '#' | '\\' | '\u{2028}' | '\u{2029}'), "_")
}

pub(super) fn material_name(mesh: &Mesh, index: usize) -> String {
    let name = plain(&mesh.materials[index].name);
    let is_taken = name.is_empty() || mesh.materials[..index].iter().any(|other| plain(&other.name) == name);
    if is_taken { format!("{name}material_{index}") } else { name }
}

/// Writes `count` items, a block to a thread, and a few blocks at a time so that the text is never held twice.
fn lines(out: &mut Vec<u8>, count: usize, line: impl Fn(&mut String, usize) + Sync) -> Result<()> {
    const BLOCK: usize = 1 << 13;
    let mut blocks = vec![String::new(); 32];
    for first in (0..count).step_by(BLOCK * blocks.len()) {
        blocks.par_iter_mut().enumerate().for_each(|(index, text)| {
            text.clear();
            (first + index * BLOCK..count.min(first + (index + 1) * BLOCK)).for_each(|item| line(text, item));
        });
        memory::reserve(out, blocks.iter().map(String::len).sum())?;
        blocks.iter().for_each(|text| out.extend_from_slice(text.as_bytes()));
    }
    Ok(())
}

fn put_floats(text: &mut String, keyword: &str, floats: &[f32]) {
    text.push_str(keyword);
    for &float in floats {
        text.push(' ');
        text.push_str(zmij::Buffer::new().format(float).trim_end_matches(".0"));
    }
}

/// The `vt` or `vn` lines of a file.
struct Written {
    domain: Domain,
    /// For an attribute of corners, each one's line. Otherwise there is a line for each element.
    line_of_corners: Option<Vec<u32>>,
}

/// Writes an attribute's values, if the mesh has it. A corner that agrees with its point's last one shares that line.
fn put_values<const N: usize>(
    out: &mut Vec<u8>,
    mesh: &Mesh,
    name: &str,
    keyword: &str,
    floats: impl Fn(Vec4) -> [f32; N] + Sync,
) -> Result<Option<Written>> {
    let Some(attribute) = mesh.attribute(name) else { return Ok(None) };
    let domain = attribute.domain;
    let line = |text: &mut String, element: usize| {
        put_floats(text, keyword, &floats(attribute.get(element)));
        text.push('\n');
    };
    if domain != Domain::Corner {
        lines(out, mesh.count(domain), line)?;
        return Ok(Some(Written { domain, line_of_corners: None }));
    }
    memory::check(mesh.faces.corners.len(), 12)?;
    let (mut written, mut last) = (Vec::<u32>::new(), vec![u32::MAX; mesh.positions.len()]);
    let number = |(corner, &point): (usize, &u32)| {
        let last = &mut last[point as usize];
        if written.get(*last as usize).is_none_or(|&other| attribute.get(other as usize) != attribute.get(corner)) {
            *last = written.len() as u32;
            written.push(corner as u32);
        }
        *last
    };
    let numbers = mesh.faces.corners.iter().enumerate().map(number).collect();
    lines(out, written.len(), |text, index| line(text, written[index] as usize))?;
    Ok(Some(Written { domain, line_of_corners: Some(numbers) }))
}

/// `stem` is the file's name without its ending, which its MTL file shares.
pub fn write(mesh: &Mesh, stem: &str) -> Result<Vec<u8>> {
    let mut out =
        if mesh.materials.is_empty() { Vec::new() } else { format!("mtllib {}.mtl\n", plain(stem)).into_bytes() };
    memory::reserve(&mut out, 36 * (mesh.positions.len() + mesh.faces.corners.len()))?;
    let colors = mesh.attribute(names::COLOR).filter(|colors| colors.domain == Domain::Point);
    lines(&mut out, mesh.positions.len(), |text, point| {
        put_floats(text, "v", &mesh.positions[point].to_array());
        colors
            .iter()
            .flat_map(|colors| colors.get(point).truncate().to_array())
            .for_each(|c| put!(text, " {:.4}", linear_to_srgb(c)));
        text.push('\n');
    })?;
    let uvs = put_values(&mut out, mesh, &names::uv(0), "vt", |uv| flip_v(uv.truncate().truncate()).to_array())?;
    let normals = put_values(&mut out, mesh, names::NORMAL, "vn", |normal| normal.truncate().to_array())?;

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
            let line_of = |written: &Written| match &written.line_of_corners {
                Some(lines) => lines[corner],
                None => mesh.element(written.domain, face, corner) as u32,
            };
            let indices = [Some(mesh.faces.corners[corner]), uvs.as_ref().map(line_of), normals.as_ref().map(line_of)];
            let marks = [" ", "/", if uvs.is_some() { "/" } else { "//" }];
            for (mark, index) in marks.into_iter().zip(indices) {
                if let Some(index) = index {
                    text.push_str(mark);
                    text.push_str(itoa::Buffer::new().format(index + 1));
                }
            }
        }
        text.push('\n');
    })?;
    out.extend(tags(mesh).into_bytes());
    Ok(out)
}

fn tags(mesh: &Mesh) -> String {
    let mut text = String::new();
    mesh.creases().for_each(|([a, b], sharpness)| put!(text, "t crease 2/1/0 {a} {b} {sharpness}\n"));
    let corners = mesh.attribute(names::CORNER_SHARPNESS).and_then(Attribute::as_floats::<f32>).unwrap_or_default();
    for (point, sharpness) in corners.iter().enumerate().filter(|(_, sharpness)| **sharpness > 0.0) {
        put!(text, "t corner 1/1/0 {point} {sharpness}\n");
    }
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
