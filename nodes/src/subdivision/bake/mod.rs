//! Subdivide-Bake. Each output computes only the stages that it needs.

mod coverage;
mod layout;
mod tangents;

use std::collections::BTreeSet;

use glam::{Mat3A, Vec2, Vec3, Vec3A};
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::value::{Footprint, Image, Mesh, Pixels, Role, Stored, Type, Value, unit_to_byte};
use kiln_graph::{Result, memory};
use rayon::prelude::*;
use serde_json::json;

use super::subdivide::{final_points, refined, with_cage_inputs, with_rules};
use super::surface::{Scheme, Surface, flat_points};
use crate::choice::choice;
use crate::inputs::Green;
use crate::unique_uvs::Need;
use coverage::{Coverage, Spot, quantized};
use layout::{Atlas, Layout};

/// Offsets below this share of the largest coordinate are rounding, and are baked as zero.
const NOISE: f32 = 1e-6;

choice! {
    enum Space {
        Object("object", "Object space"),
        Tangent("tangent", "Tangent space"),
    }
}

pub fn node() -> NodeType {
    let help = "Bakes the maps that turn a flatly split copy of a cage into its smooth surface.";
    let lod = "The smooth surface with fewer faces, down to level 1, for use without maps.";
    with_cage_inputs(NodeType::new("subdivision.bake", "Subdivide-Bake", Category::Subdivision, help))
        .input(
            Input::whole("resolution", "Resolution", 1024, 8..=16_384)
                .slider(128.0..=4096.0)
                .unit("px")
                .help("The side of each map, or of each of its UDIM tiles."),
        )
        .input(
            Input::whole("gutter", "Gutter", 16, 1..=256)
                .slider(1.0..=32.0)
                .unit("px")
                .help("How far around each island its edge's value is carried."),
        )
        .input(
            Input::choice("space", "Displace in", Space::OPTIONS)
                .help("Tangent space holds tangent, normal and bitangent, and survives skinning."),
        )
        .input(
            Input::choice("green", "Green", Green::OPTIONS)
                .help("For the tangent-space normal map. Unreal wants down."),
        )
        .input(
            Input::switch("deep", "16-bit maps", false)
                .help("Makes the normal maps and the packed displacement 16-bit."),
        )
        .input(
            Input::choice("atlas", "Atlas", Atlas::OPTIONS)
                .help("For a cage whose own UVs will not do. Unwrap makes few seams, and patches never stretch."),
        )
        .output(
            "flat",
            "Flat",
            Type::Mesh,
            "The cage split bilinearly, with normals, tangents and the UV sets that read the maps.",
            flat_mesh,
        )
        .output("displacement", "Displacement", Type::Image, "Smooth minus flat, in metres. Export it as EXR.", |cx| {
            Ok(cx.shared(displacement)?.image.clone().into())
        })
        .output(
            "packed",
            "Packed",
            Type::Image,
            "Flat minus smooth, scaled from the largest component to 0..1, for PNG.",
            packed,
        )
        .output("height", "Height", Type::Image, "The displacement along the flat mesh's normal, in metres.", height)
        .output("normal_object", "Object normals", Type::Image, "The limit surface's normals, in object space.", |cx| {
            normal_map(cx, false)
        })
        .output("normal_tangent", "Tangent normals", Type::Image, "The same, in the flat mesh's MikkTSpace.", |cx| {
            normal_map(cx, true)
        })
        .output("info", "Info", Type::Data, "The displacement's scale, and which UV set reads each map.", info)
        .output("lod1", "LOD 1", Type::Mesh, lod, |cx| plain_lod(cx, 1))
        .output("lod2", "LOD 2", Type::Mesh, lod, |cx| plain_lod(cx, 2))
        .output("lod3", "LOD 3", Type::Mesh, lod, |cx| plain_lod(cx, 3))
}

fn cage(cx: &mut Context) -> Result<Mesh> {
    let mesh = crate::layers::still_input(cx, "mesh")?;
    with_rules(cx, mesh)
}

fn surface(cx: &mut Context) -> Result<Surface> {
    let cage = cx.shared(cage)?;
    refined(cx, &cage, Scheme::Smooth)
}

impl Stored for Layout {
    fn measure(&self, footprint: &mut Footprint) {
        self.uvs.measure(footprint);
    }
}

fn layout(cx: &mut Context) -> Result<Layout> {
    let resolution = cx.count("resolution")?;
    let surface = cx.shared(surface)?;
    memory::check(surface.cage.faces.corners.len(), 40)?;
    let layout = match Layout::of_cage(&surface, &*cx.shared(cage)?) {
        Ok(layout) => layout,
        Err(fault) => in_atlas(cx, &surface, resolution, fault)?,
    };
    Image::check_size(resolution * layout.udim.columns() as usize, resolution * layout.udim.rows() as usize)
        .map_err(|error| error.at("the resolution of all UDIM tiles"))?;
    let tiles = layout.udim.columns() as usize * layout.udim.rows() as usize;
    memory::check(resolution * resolution * tiles, 32)?;
    if layout.had_strays {
        cx.warn("a few of the cage's UVs lie just outside the square, and are moved to its edge".into());
    }
    Ok(layout)
}

fn in_atlas(cx: &mut Context, surface: &Surface, resolution: usize, fault: &str) -> Result<Layout> {
    if Atlas::read(cx, "atlas")? == Atlas::Patches {
        cx.warn(format!("the cage {fault}, so the maps use an atlas in a new UV set"));
        let mut offer = Need::new(0, resolution, "").offer();
        offer.values.push(("hard_edges", true.into()));
        cx.offer(offer);
    } else if let Some(layout) = Layout::unwrapped(surface, resolution, cx.progress())? {
        cx.note(format!("the cage {fault}, so it is unwrapped into a new UV set"));
        return Ok(layout);
    } else {
        cx.warn(format!(
            "the cage {fault}, and has faces that cannot be unwrapped, so the maps use an atlas of patches"
        ));
    }
    Layout::of_patches(surface, resolution)
}

fn coverage(cx: &mut Context) -> Result<Coverage> {
    let surface = cx.shared(surface)?;
    let layout = cx.shared(layout)?;
    Coverage::new(&surface, &layout, cx.count("resolution")?, cx.count("gutter")?, cx.progress())
}

/// The flat mesh's frame, on each patch's own points.
struct Frames {
    normals: Vec<Vec3>,
    tangents: Vec<Vec3>,
    signs: Vec<f32>,
}

impl Stored for Frames {
    fn measure(&self, footprint: &mut Footprint) {
        footprint.other_bytes += 28 * self.signs.len();
    }
}

impl Frames {
    /// A vector's parts along the tangent, the bitangent and the normal.
    #[inline(always)]
    fn local(&self, spot: &Spot, vector: Vec3A) -> Vec3A {
        let [normal, tangent] = [&self.normals, &self.tangents].map(|field| spot.read(field).normalize_or_zero());
        Mat3A::from_cols(tangent, normal.cross(tangent) * spot.pick(&self.signs), normal).transpose() * vector
    }
}

fn frames(cx: &mut Context) -> Result<Frames> {
    let surface = cx.shared(surface)?;
    let uvs = surface.interpolated(&cx.shared(layout)?.uvs);
    let normals = surface.flat_normals();
    let positions = surface.on_patches(&flat_points(surface.grid(), &surface.cage.positions));
    let (tangents, signs) = tangents::tangents(&surface, &positions, &normals, uvs.as_floats().unwrap_or_default());
    Ok(Frames { normals, tangents, signs })
}

/// The UV sets that read the displacement and the normal maps.
fn uv_sets(cx: &mut Context) -> Result<[usize; 2]> {
    let surface = cx.shared(surface)?;
    let layout = cx.shared(layout)?;
    let is_free = |set: &usize| surface.cage.attribute(&names::uv(*set)).is_none();
    let (free, taken): (Vec<usize>, Vec<usize>) = (1..names::MAX_UV_SETS).partition(is_free);
    let candidates = Vec::from_iter(free.into_iter().chain(taken.into_iter().rev()));
    let shared = candidates[0];
    let unique = if layout.is_atlas { candidates[1] } else { 0 };
    // Offsets in tangent space are read with the vertex's own frame, and so at its own UV.
    let sets = [if Space::read(cx, "space")? == Space::Object { shared } else { unique }, unique];
    for set in BTreeSet::from(sets).into_iter().filter(|set| *set > 0 && !is_free(set)) {
        cx.warn(format!("the cage's own UV set {set} is replaced, as all eight are taken"));
    }
    Ok(sets)
}

fn flat_mesh(cx: &mut Context) -> Result<Value> {
    let surface = cx.shared(surface)?;
    let uvs = surface.interpolated(&cx.shared(layout)?.uvs);
    let frames = cx.shared(frames)?;
    let [shared, unique] = uv_sets(cx)?;
    let points = flat_points(surface.grid(), &surface.cage.positions);
    let tangents = frames.tangents.iter().zip(&frames.signs).map(|(tangent, &sign)| tangent.extend(sign).to_array());
    let mut given = vec![
        (names::NORMAL.to_owned(), Attribute::floats(Domain::Point, frames.normals.clone())),
        (names::TANGENT.to_owned(), Attribute::floats(Domain::Point, tangents.collect())),
    ];
    if shared != unique {
        // All copies of a point take the UV of one of them, so they read the same offset and no seam can open.
        let mut of_points = vec![Vec2::ZERO; points.len()];
        let indices = surface.on_patches(&Vec::from_iter(0..points.len() as u32));
        for (&point, &uv) in indices.iter().zip(uvs.as_floats::<Vec2>().unwrap_or_default()) {
            of_points[point as usize] = uv;
        }
        given.push((names::uv(shared), Attribute::floats(Domain::Point, surface.on_patches(&of_points))));
    }
    given.push((names::uv(unique), uvs));
    let mut mesh = surface.patch_mesh(surface.on_patches(&points), given);
    mesh.placement = Default::default();
    Ok(mesh.into())
}

/// Smooth minus flat, on each patch's own points.
fn offsets(cx: &mut Context) -> Result<Vec<Vec3>> {
    let surface = cx.shared(surface)?;
    let noise = NOISE * surface.cage.bounds().map_or(0.0, |[min, max]| min.abs().max(max.abs()).max_element());
    let mut offsets = flat_points(surface.grid(), &surface.cage.positions);
    let smooth = final_points(cx, &surface)?;
    offsets
        .par_iter_mut()
        .zip(&smooth[..])
        .for_each(|(flat, &smooth)| *flat = (smooth - *flat).map(|x| if x.abs() > noise { x } else { 0.0 }));
    Ok(surface.on_patches(&offsets))
}

fn image(cx: &mut Context, channels: usize, pixels: Pixels) -> Result<Image> {
    let (coverage, udim) = (cx.shared(coverage)?, cx.shared(layout)?.udim);
    Ok(Image { width: coverage.width, height: coverage.height, channels, pixels, role: Role::Data, udim })
}

struct Displacement {
    image: Image,
    /// The largest component of any texel.
    largest: f32,
}

impl Stored for Displacement {
    fn measure(&self, footprint: &mut Footprint) {
        self.image.measure(footprint);
    }
}

fn displacement(cx: &mut Context) -> Result<Displacement> {
    let coverage = cx.shared(coverage)?;
    let offsets = offsets(cx)?;
    let frames = (Space::read(cx, "space")? == Space::Tangent).then(|| cx.shared(frames)).transpose()?;
    let floats = coverage.paint([0.0; 3], cx.progress(), &offsets, |spot, offset| match &frames {
        Some(frames) => glam::Vec3Swizzles::xzy(frames.local(spot, offset)).into(),
        None => offset.into(),
    })?;
    let largest = floats.par_iter().map(|value: &f32| value.abs()).reduce(|| 0.0, f32::max);
    Ok(Displacement { image: image(cx, 3, Pixels::F32(floats.into()))?, largest })
}

fn to_short(value: f32) -> u16 {
    (value * 65_535.0 + 0.5) as u16
}

fn packed(cx: &mut Context) -> Result<Value> {
    let (source, is_deep) = (cx.shared(displacement)?, cx.switch("deep")?);
    let Pixels::F32(floats) = &source.image.pixels else { return Ok(source.image.clone().into()) };
    let units = floats.par_iter().map(|value| 0.5 - 0.5 * value / source.largest.max(f32::MIN_POSITIVE));
    let pixels = if is_deep {
        Pixels::U16(units.map(to_short).collect::<Vec<_>>().into())
    } else {
        Pixels::U8(units.map(unit_to_byte).collect::<Vec<_>>().into())
    };
    Ok(image(cx, 3, pixels)?.into())
}

fn height(cx: &mut Context) -> Result<Value> {
    let (coverage, offsets, normals) = (cx.shared(coverage)?, offsets(cx)?, cx.shared(surface)?.flat_normals());
    let floats = coverage
        .paint([0.0], cx.progress(), &offsets, |spot, offset| [offset.dot(spot.read(&normals).normalize_or_zero())])?;
    Ok(image(cx, 1, Pixels::F32(floats.into()))?.into())
}

struct NormalMap<'a> {
    frames: Option<&'a Frames>,
    scale: Vec3A,
}

impl NormalMap<'_> {
    #[inline(always)]
    fn color(&self, spot: &Spot, mut normal: Vec3A, white: u16) -> [u32; 3] {
        if let Some(frames) = self.frames {
            normal = frames.local(spot, normal);
        }
        let [red, green, blue, _] = quantized((normal.normalize_or(Vec3A::Z) * self.scale + 0.5).extend(0.0), white);
        [red, green, blue]
    }
}

fn normal_map(cx: &mut Context, in_tangent_space: bool) -> Result<Value> {
    let coverage = cx.shared(coverage)?;
    let normals = cx.shared(surface)?.limit_normals();
    let frames = in_tangent_space.then(|| cx.shared(frames)).transpose()?;
    let flips_green = in_tangent_space && Green::read(cx, "green")? == Green::Down;
    let scale = Vec3A::new(0.5, if flips_green { -0.5 } else { 0.5 }, 0.5);
    let map = NormalMap { frames: frames.as_deref(), scale };
    let pixels = if cx.switch("deep")? {
        let shade = |spot: &Spot, normal| map.color(spot, normal, 65_535).map(|level| level as u16);
        Pixels::U16(coverage.paint([32_768, 32_768, 65_535], cx.progress(), &normals, shade)?.into())
    } else {
        let shade = |spot: &Spot, normal| map.color(spot, normal, 255).map(|level| level as u8);
        Pixels::U8(coverage.paint([128, 128, 255], cx.progress(), &normals, shade)?.into())
    };
    Ok(image(cx, 3, pixels)?.into())
}

fn info(cx: &mut Context) -> Result<Value> {
    let [displacement_uv, normal_uv] = uv_sets(cx)?;
    let layout = cx.shared(layout)?;
    let info = json!({
        "max_displacement": cx.shared(displacement)?.largest,
        "displacement_uv": displacement_uv,
        "normal_uv": normal_uv,
        "space": Space::read(cx, "space")?.id(),
        "green": Green::read(cx, "green")?.id(),
        "atlas": layout.is_atlas,
        "udim_tiles": layout.udim.tiles().collect::<Vec<_>>(),
    });
    Ok(info.into())
}

fn plain_lod(cx: &mut Context, fewer_levels: usize) -> Result<Value> {
    let level = cx.count("level")?.saturating_sub(fewer_levels).max(1);
    let surface = Surface::new(&*cx.shared(cage)?, level, Scheme::Smooth, cx.progress())?;
    // Always on the limit, so that the shape does not swell as the levels drop.
    let normals = (names::NORMAL.to_owned(), Attribute::floats(Domain::Point, surface.limit_normals()));
    Ok(surface.connected_mesh(surface.limit_points().into(), vec![normals]).into())
}
