use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::text::counted;
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::value::{Alpha, Image, Material, Mesh, Role, Texture, Type, Value, Wrap, linear_to_srgb, unit_to_byte};
use kiln_graph::{Result, fail};
use kiln_shaders::effects::lava::LavaEffect;
use rayon::prelude::*;

use crate::geometry::packed::Packed;
use crate::geometry::packing::{Slot, pack};
use crate::images::resize::resize;
use crate::layers;

const GUTTER: u32 = 4;
/// The size in texels of a material that is one colour.
const SWATCH: f32 = 8.0;
/// A texture that repeats more often than this across one face is stretched, or it would be left with no texels.
const MOST_REPEATS: f32 = 8.0;

pub fn node() -> NodeType {
    let help = "Packs all materials' maps into one set, so that the mesh has one material and one draw call.";
    NodeType::new("mesh.atlas", "Atlas", Category::Material, help)
        .input(Input::wire("mesh", "Mesh", Type::Mesh).help("The mesh. Its first UV set is replaced."))
        .input(Input::switch("enabled", "Enabled", true).help("Off passes the mesh through unchanged."))
        .input(
            Input::whole("size", "Largest size", 2048, 16..=16_384)
                .slider(256.0..=4096.0)
                .unit("px")
                .help("The atlas is the smallest power of two that holds the maps unshrunk, up to this."),
        )
        .output("mesh", "Mesh", Type::Mesh, "The mesh, with one material.", run)
}

/// One material's part of the atlas.
struct Chart<'a> {
    material: &'a Material,
    /// The stretch of its texture space that the faces use.
    low: Vec2,
    high: Vec2,
}

impl Chart<'_> {
    /// Its first map sets the UVs for all of them.
    fn lead(&self) -> Option<&Texture> {
        self.material.textures().next()
    }

    fn texels(&self) -> Vec2 {
        let largest = self
            .material
            .textures()
            .map(|map| Vec2::new(map.image.width as f32, map.image.height as f32))
            .reduce(Vec2::max);
        largest.map_or(Vec2::ZERO, |size| size * (self.high - self.low)).max(Vec2::splat(SWATCH))
    }
}

fn run(cx: &mut Context) -> Result<Value> {
    if !cx.switch("enabled")? {
        cx.note("Off".into());
        return cx.value("mesh");
    }
    let mut mesh = layers::input(cx, "mesh")?;
    keep_effects_as_they_look(cx, &mut mesh);
    let materials = if mesh.materials.is_empty() { vec![Arc::default()] } else { mesh.materials.clone() };
    let mut charts: Vec<Chart> =
        materials.iter().map(|material| Chart { material, low: Vec2::INFINITY, high: Vec2::NEG_INFINITY }).collect();
    let (mut uvs, chart_of_corners) = texture_coordinates(cx, &mesh, &mut charts);

    let (sizes, largest) = (charts.iter().map(Chart::texels).collect::<Vec<_>>(), cx.count("size")? as u32);
    let is_unshrunk =
        |slots: &Vec<Slot>| slots.iter().zip(&sizes).all(|(slot, size)| slot.size == size.round().as_uvec2());
    let snug = (4..)
        .map(|power| 1 << power)
        .take_while(|&side| side < largest)
        .find_map(|side| Some((side, pack(&sizes, side, GUTTER, 1.0).filter(is_unshrunk)?)));
    let Some((side, slots)) = snug.or_else(|| Some((largest, pack(&sizes, largest, GUTTER, 1.0)?))) else {
        fail!("{} materials do not fit in {largest} texels; raise the size", charts.len());
    };
    for (uv, &index) in uvs.iter_mut().zip(&chart_of_corners) {
        let (chart, slot) = (&charts[index], slots[index]);
        let within = ((*uv - chart.low) / (chart.high - chart.low)).map(|x| if x.is_finite() { x } else { 0.5 });
        *uv = (slot.origin.as_vec2() + within * slot.size.as_vec2()) / side as f32;
    }
    mesh.materials = vec![Arc::new(combined(&charts, &slots, side as usize))];
    mesh.attributes.remove(names::MATERIAL);
    mesh.set(names::uv(0), Attribute::floats(Domain::Corner, uvs));
    cx.note(format!("{} in {side} × {side}", counted(charts.len(), "material")));
    Ok(mesh.into())
}

fn keep_effects_as_they_look(cx: &mut Context, mesh: &mut Mesh) {
    layers::warn_if_blending_spreads(cx, mesh);
    if Packed::of(mesh).part_sets.contains(&0) {
        cx.warn("the part ids in the first UV set are replaced; put Merge after this node".into());
    }
    for (index, layer) in mesh.layers.clone().iter().enumerate() {
        if let Some(lava) = layer.effect::<LavaEffect>().filter(|lava| !lava.is_mapped(mesh, layer)) {
            layers::replace(mesh, index, LavaEffect { ignores_maps: true, ..lava.clone() });
        }
    }
}

/// Each corner's place in its material's texture, with each face shifted by whole repeats toward the origin.
fn texture_coordinates(cx: &mut Context, mesh: &Mesh, charts: &mut [Chart]) -> (Vec<Vec2>, Vec<usize>) {
    let ids = mesh.ids(names::MATERIAL, Domain::Face);
    let sets: Vec<_> = charts.iter().map(|chart| mesh.attribute(&names::uv(chart.lead()?.uv_set))).collect();
    let (mut uvs, mut owners) = (vec![Vec2::ZERO; mesh.faces.corners.len()], vec![0; mesh.faces.corners.len()]);
    for face in 0..mesh.faces.len() {
        let (index, corners) = (ids.map_or(0, |ids| ids[face] as usize).min(charts.len() - 1), mesh.faces.range(face));
        let (chart, own) = (&mut charts[index], &mut uvs[corners.clone()]);
        owners[corners.clone()].fill(index);
        if let Some((lead, set)) = chart.lead().zip(sets[index]) {
            own.iter_mut().zip(corners).for_each(|(uv, c)| {
                *uv = lead.transform.transform_point2(set.get(mesh.element(set.domain, face, c)).xy())
            });
            let (low, high) = own.iter().fold((own[0], own[0]), |(low, high), &uv| (low.min(uv), high.max(uv)));
            let shift = Vec2::from([0, 1].map(|axis| match lead.wrap[axis] {
                Wrap::Repeat => (low[axis] + 1e-3).floor(),
                Wrap::Mirror => 2.0 * (low[axis] / 2.0 + 1e-3).floor(),
                Wrap::Clamp => 0.0,
            }));
            let squeeze = (MOST_REPEATS / (high - low).max_element()).min(1.0);
            if squeeze < 1.0 {
                cx.warn(format!(
                    "\"{}\" repeats over {MOST_REPEATS} times across a face, and is stretched there",
                    chart.material.name
                ));
            }
            own.iter_mut().for_each(|uv| *uv = low - shift + (*uv - low) * squeeze);
        }
        own.iter().for_each(|&uv| (chart.low, chart.high) = (chart.low.min(uv), chart.high.max(uv)));
    }
    (uvs, owners)
}

fn combined(charts: &[Chart], slots: &[Slot], side: usize) -> Material {
    let any = |test: fn(&Material) -> bool| charts.iter().any(|chart| test(chart.material));
    let paint = |role, channels, map, shade: &(dyn Fn(&Material, Option<Vec4>) -> Vec4 + Sync)| {
        Some(Texture { wrap: [Wrap::Clamp; 2], ..paint(charts, slots, side, (role, channels), map, shade).into() })
    };
    let brightest = charts.iter().map(|chart| chart.material.emissive.max_element()).fold(0.0, f32::max);
    let alpha = match () {
        () if any(|material| material.alpha == Alpha::Blend) => Alpha::Blend,
        () if any(|material| material.alpha != Alpha::Opaque) => Alpha::Cutout(0.5),
        () => Alpha::Opaque,
    };
    let base_color = |material: &Material, texel: Option<Vec4>| {
        let color = material.base_color * texel.unwrap_or(Vec4::ONE);
        color.with_w(match material.alpha {
            Alpha::Opaque => 1.0,
            Alpha::Cutout(cutoff) => f32::from(color.w >= cutoff),
            Alpha::Blend => color.w,
        })
    };
    let finish = |material: &Material, texel: Option<Vec4>| {
        Vec4::new(1.0, material.roughness, material.metallic, 1.0) * texel.unwrap_or(Vec4::ONE)
    };
    let normal = |material: &Material, texel: Option<Vec4>| {
        let slope = texel
            .map_or(Vec3::Z, |texel| (texel.xyz() * 2.0 - 1.0) * Vec2::splat(material.normal_strength).extend(1.0));
        (slope.normalize_or(Vec3::Z) * 0.5 + 0.5).extend(1.0)
    };
    let glow = |material: &Material, texel: Option<Vec4>| {
        (material.emissive / brightest).extend(1.0) * texel.unwrap_or(Vec4::ONE)
    };
    Material {
        name: "Atlas".into(),
        base_color: Vec4::ONE,
        base_color_map: paint(
            Role::Color,
            if alpha == Alpha::Opaque { 3 } else { 4 },
            |m| &m.base_color_map,
            &base_color,
        ),
        roughness: 1.0,
        metallic: 1.0,
        metallic_roughness_map: paint(Role::Data, 3, |m| &m.metallic_roughness_map, &finish),
        normal_map: any(|m| m.normal_map.is_some()).then(|| paint(Role::Data, 3, |m| &m.normal_map, &normal)).flatten(),
        normal_strength: 1.0,
        occlusion_map: any(|m| m.occlusion_map.is_some())
            .then(|| paint(Role::Data, 1, |m| &m.occlusion_map, &|_, texel| texel.unwrap_or(Vec4::ONE)))
            .flatten(),
        emissive: Vec3::splat(brightest),
        emissive_map: (brightest > 0.0).then(|| paint(Role::Color, 3, |m| &m.emissive_map, &glow)).flatten(),
        alpha,
        two_sided: any(|material| material.two_sided),
        ..Material::default()
    }
}

/// One map of the atlas. Each chart's texture runs on into its gutter.
fn paint(
    charts: &[Chart],
    slots: &[Slot],
    side: usize,
    (role, channels): (Role, usize),
    map: fn(&Material) -> &Option<Texture>,
    shade: &(dyn Fn(&Material, Option<Vec4>) -> Vec4 + Sync),
) -> Image {
    let mut bytes = vec![0; side * side * channels];
    for (chart, slot) in charts.iter().zip(slots) {
        let span = (chart.high - chart.low).max(Vec2::splat(1e-6));
        // Shrunk first, so that sampling it does not alias.
        let source = map(chart.material).as_ref().filter(|_| chart.low.is_finite()).map(|texture| {
            let size = (slot.size.as_vec2() / span)
                .ceil()
                .as_uvec2()
                .clamp(UVec2::ONE, UVec2::new(texture.image.width as u32, texture.image.height as u32));
            Texture { image: resize(&texture.image, size.x as usize, size.y as usize), ..texture.clone() }
        });
        let (first, end) = (slot.origin - GUTTER, slot.origin + slot.size + GUTTER);
        bytes.par_chunks_mut(side * channels).enumerate().take(end.y as usize).skip(first.y as usize).for_each(
            |(y, row)| {
                for x in first.x as usize..end.x as usize {
                    let uv = chart.low
                        + span * (Vec2::new(x as f32, y as f32) + 0.5 - slot.origin.as_vec2()) / slot.size.as_vec2();
                    let value = shade(chart.material, source.as_ref().map(|texture| texture.sample(uv)));
                    let value =
                        if role == Role::Color { value.xyz().map(linear_to_srgb).extend(value.w) } else { value };
                    row[x * channels..][..channels].copy_from_slice(&value.to_array().map(unit_to_byte)[..channels]);
                }
            },
        );
    }
    Image::from_bytes(side, side, role, bytes)
}
