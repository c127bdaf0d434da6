//! Brush strokes, replayed onto an image. They are kept as paths, so they stay sharp at any size.

use std::sync::Arc;

use glam::{DVec3, Vec3, Vec4};
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType, Table};
use kiln_graph::text::counted;
use kiln_graph::value::mesh::names;
use kiln_graph::value::{Footprint, Image, Material, Role, Stored, Type, Value};
use kiln_graph::{Result, fail};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::choice::choice;
use crate::geometry::boxes::around;
use crate::geometry::bvh::along_segment;
use crate::geometry::unwrapped::Unwrapped;
use crate::images::infill::infilled;
use crate::images::texels::Canvas;
use crate::inputs::size_input;
use crate::unique_uvs::{Checked, Need};

/// Texels are tested against strokes in squares of this side.
const TILE: usize = 16;
const GUTTER: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stroke {
    /// Linear RGB.
    pub color: [f64; 3],
    pub radius: f64,
    /// The share of the radius that is painted in full.
    pub hardness: f64,
    pub opacity: f64,
    /// It brings back the image underneath.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub erase: bool,
    /// The points and the radius are in metres on the mesh. Otherwise they are UVs, and the radius is in widths.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub on_mesh: bool,
    /// The path, two numbers a point in UV and three on the mesh.
    pub points: Vec<f64>,
}

choice! {
    enum PaintAs {
        Data("data", "Data"),
        Color("color", "Colour"),
    }
}

pub fn node() -> NodeType {
    let help = "A brush. View it, or anything that it feeds, and paint in the 2D view or on the 3D surface.";
    NodeType::new("image.paint", "Paint", Category::Image, help)
        .input(
            Input::wire("image", "Image", Type::Image)
                .optional()
                .help("The image to paint over. It gives the size, and whether the result is colour or data."),
        )
        .input(
            Input::wire("mesh", "Mesh", Type::Mesh)
                .optional()
                .help("The mesh that the image is for. With it, strokes made in 3D cross its UV seams cleanly."),
        )
        .input(
            Input::color("background", "Background", Vec3::ZERO)
                .help("What lies under the strokes while there is no image."),
        )
        .input(
            Input::choice("role", "Paint as", PaintAs::OPTIONS)
                .help("While there is no image: data for masks, and colour for base colour maps."),
        )
        .input(size_input())
        .input(
            Input::table("strokes", "Strokes", Table::Strokes)
                .help("Each stroke's colour, radius and path. They are saved in the project."),
        )
        .output("image", "Image", Type::Image, "The painted image.", run)
        .output(
            "mesh",
            "On mesh",
            Type::Mesh,
            "The mesh with the image as its base colour. View it to paint in 3D.",
            on_mesh,
        )
}

fn on_mesh(cx: &mut Context) -> Result<Value> {
    let Some(mesh) = cx.optional_mesh("mesh")? else { fail!("wire the mesh to paint on into Mesh") };
    let mut mesh = Arc::unwrap_or_clone(mesh);
    cx.shared(check_uvs)?;
    let map = Image::clone(&*cx.shared(painted)?).into();
    mesh.materials =
        vec![Arc::new(Material { base_color: Vec4::ONE, base_color_map: Some(map), ..Material::default() })];
    mesh.attributes.remove(names::MATERIAL);
    Ok(mesh.into())
}

fn run(cx: &mut Context) -> Result<Value> {
    Ok(Image::clone(&*cx.shared(painted)?).into())
}

fn canvas(cx: &mut Context) -> Result<Canvas> {
    let Some(image) = cx.optional_image("image")? else {
        let role = match PaintAs::read(cx, "role")? {
            PaintAs::Data => Role::Data,
            PaintAs::Color => Role::Color,
        };
        return Ok(Canvas { role, ..Canvas::square(cx)? });
    };
    Ok(Canvas::like(&image))
}

fn check_uvs(cx: &mut Context) -> Result<Checked> {
    let canvas = canvas(cx)?;
    let Some(mesh) = cx.optional_mesh("mesh")? else { return Ok(Checked) };
    if mesh.attribute(&names::uv(0)).is_none() {
        cx.warn("the mesh has no UVs to paint in; put Unwrap before this node".into());
    }
    let need = Need::new(0, canvas.width.min(canvas.height), "paint shows in the wrong places");
    need.check(cx, &mesh).map(|()| Checked)
}

/// Where each texel lies on the mesh; NaN where it shows none of it.
#[derive(Default)]
struct PositionMap {
    places: Vec<Vec3>,
    /// Where it lies on the faces that are whole squares aside, such as a mirrored half. Empty if none are.
    places_aside: Vec<Vec3>,
}

impl Stored for PositionMap {
    fn measure(&self, footprint: &mut Footprint) {
        footprint.other_bytes += size_of_val(&self.places[..]) + size_of_val(&self.places_aside[..]);
    }
}

fn surface(cx: &mut Context) -> Result<PositionMap> {
    let (canvas, Some(mesh)) = (canvas(cx)?, cx.optional_mesh("mesh")?) else {
        cx.warn("strokes that were made on a mesh need it wired to Mesh".into());
        return Ok(PositionMap::default());
    };
    cx.shared(check_uvs)?;
    let position = |_, corner: usize| mesh.positions[mesh.faces.corners[corner] as usize].extend(0.0);
    let places_in = |unwrapped: &Unwrapped| {
        let place = |texel| unwrapped.blend(texel, position).map_or(Vec3::NAN, Vec4::truncate);
        (0..canvas.width * canvas.height).into_par_iter().map(place).collect()
    };
    let size = [canvas.width, canvas.height];
    let unwrapped = Unwrapped::new(&mesh, 0, size, GUTTER, cx.progress())?;
    let mut surface = PositionMap { places: places_in(&unwrapped), ..PositionMap::default() };
    if unwrapped.repeats {
        surface.places_aside = places_in(&Unwrapped::aside(&mesh, 0, size, GUTTER, cx.progress())?);
    }
    Ok(surface)
}

/// A stroke's path as segments, in a space where its brush is round.
fn segments(stroke: &Stroke, aspect: f32) -> Vec<[Vec3; 2]> {
    let points: Vec<Vec3> = match stroke.on_mesh {
        true => stroke.points.as_chunks().0.iter().map(|&point| DVec3::from(point).as_vec3()).collect(),
        false => {
            stroke.points.as_chunks().0.iter().map(|&[u, v]| Vec3::new(u as f32, v as f32 / aspect, 0.0)).collect()
        }
    };
    (0..points.len()).map(|point| [points[point.saturating_sub(1)], points[point]]).collect()
}

fn bounds(points: impl Iterator<Item = Vec3>) -> [Vec3; 2] {
    around(points.filter(|point| point.is_finite()))
}

fn painted(cx: &mut Context) -> Result<Image> {
    let strokes: Vec<Stroke> = cx.parsed("strokes")?;
    let base = cx.optional_image("image")?;
    let background = cx.color("background")?;
    let mut canvas = canvas(cx)?;
    let mut colors = strokes.iter().map(|stroke| DVec3::from(stroke.color).as_vec3()).chain([background]);
    canvas.channels = canvas.channels.max(if colors.all(|color| color == Vec3::splat(color.x)) { 1 } else { 3 });
    let surface =
        strokes.iter().any(|stroke| stroke.on_mesh).then(|| cx.shared(surface)).transpose()?.unwrap_or_default();
    let Canvas { width, height, .. } = canvas;
    let progress = cx.progress();
    let unpainted = |x, y| base.as_ref().map_or(background.extend(1.0), |base| base.linear(y * width + x));
    let aspect = width as f32 / height as f32;
    let paths: Vec<_> = strokes.iter().map(|stroke| segments(stroke, aspect)).collect();
    let extents: Vec<_> = paths.iter().map(|path| bounds(path.iter().map(|segment| segment[1]))).collect();

    let paint_tile = |tile: usize| {
        let (left, top) = (tile % width.div_ceil(TILE) * TILE, tile / width.div_ceil(TILE) * TILE);
        let texels: [_; TILE * TILE] =
            std::array::from_fn(|at| ((left + at % TILE).min(width - 1), (top + at / TILE).min(height - 1)));
        let flat = texels.map(|(x, y)| (canvas.uv(x, y) / glam::Vec2::new(1.0, aspect)).extend(0.0));
        let on_mesh = |places: &[Vec3]| texels.map(|(x, y)| places.get(y * width + x).copied().unwrap_or(Vec3::NAN));
        let solid = on_mesh(&surface.places);
        let aside = (!surface.places_aside.is_empty()).then(|| on_mesh(&surface.places_aside));
        let spaces = [(&flat, None), (&solid, aside.as_ref())]
            .map(|(places, aside)| (places, aside, bounds(places.iter().chain(aside.into_iter().flatten()).copied())));
        let under = texels.map(|(x, y)| unpainted(x, y));
        let (mut painted, mut near) = (None, Vec::new());
        for ((stroke, path), &extent) in strokes.iter().zip(&paths).zip(&extents) {
            let (places, aside, [min, max]) = spaces[usize::from(stroke.on_mesh)];
            let radius = stroke.radius as f32;
            let touches = |[low, high]: [Vec3; 2]| (low - radius).cmple(max).all() && (high + radius).cmpge(min).all();
            near.clear();
            near.extend(path.iter().take_while(|_| touches(extent)).filter(|[a, b]| touches([a.min(*b), a.max(*b)])));
            if near.is_empty() {
                continue;
            }
            // A hard brush keeps a texel of softness, so that its edge does not stair-step.
            let fade = (radius * (1.0 - stroke.hardness as f32)).max(if stroke.on_mesh {
                0.05 * radius
            } else {
                1.0 / width as f32
            });
            let distance = |at: Vec3| {
                let squares =
                    near.iter().map(|&&[a, b]: &&[Vec3; 2]| at.distance_squared(a.lerp(b, along_segment(at, a, b))));
                squares.fold(f32::INFINITY, f32::min).sqrt()
            };
            for (index, texel) in painted.get_or_insert_with(|| Box::new(under)).iter_mut().enumerate() {
                let away = distance(places[index]).min(aside.map_or(f32::INFINITY, |aside| distance(aside[index])));
                let share = ((radius - away) / fade).clamp(0.0, 1.0);
                let color = if stroke.erase { under[index] } else { DVec3::from(stroke.color).as_vec3().extend(1.0) };
                *texel =
                    texel.lerp(color, share * share * (3.0 - 2.0 * share) * (stroke.opacity as f32).clamp(0.0, 1.0));
            }
        }
        progress.check().map(|()| painted)
    };
    let tiles: Vec<_> =
        (0..width.div_ceil(TILE) * height.div_ceil(TILE)).into_par_iter().map(paint_tile).collect::<Result<_>>()?;
    let texel = |x: usize, y: usize| match &tiles[y / TILE * width.div_ceil(TILE) + x / TILE] {
        Some(tile) => tile[y % TILE * TILE + x % TILE],
        None => unpainted(x, y),
    };
    cx.note(counted(strokes.len(), "stroke"));
    let image = canvas.fill(progress, texel)?;
    // Between the islands, an image underneath or a stroke in UV may have something to show.
    if base.is_some() || surface.places.is_empty() || !strokes.iter().all(|stroke| stroke.on_mesh) {
        return Ok(image);
    }
    infilled(image, |texel| !surface.places[texel].is_nan(), progress)
}
