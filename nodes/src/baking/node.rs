use std::sync::Arc;

use glam::{Vec3, Vec4};
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::text::counted;
use kiln_graph::value::layer::Layer;
use kiln_graph::value::mesh::{Attribute, Domain};
use kiln_graph::value::{Buffer, Footprint, Mesh, Role, Stored, Type, Value};
use rayon::prelude::*;

use super::curvature::Curvature;
use super::layout::Layout;
use super::light::Light;
use super::material::{Look, dressed};
use super::projection::{Hit, Projection};
use super::surface::{Site, TracedMesh};
use super::timeline::{at_start, caught_up};
use crate::geometry::column::{build, moved_to};
use crate::images::maps::Map;
use crate::inputs::{percent_of_size, rays_input, size_input};
use crate::layers;
use crate::unique_uvs::Need;

/// A few texels at the rim of any simplified mesh find nothing.
const MAX_OUT_OF_REACH: f32 = 0.02;

pub fn node() -> NodeType {
    let help = "Bakes the look of a source onto a mesh, or of a mesh onto itself, as images or as attributes.";
    NodeType::new("mesh.bake_maps", "Bake Maps", Category::Material, help)
        .input(Input::wire("mesh", "Mesh", Type::Mesh).help("The mesh to bake onto. Images need it to have unique UVs."))
        .input(Input::wire("source", "Source", Type::Mesh).optional().help("The mesh to bake from. Without one, the mesh itself."))
        .input(Input::whole("uv_set", "UV set", 0, 0..=7).help("The layout to bake into."))
        .input(size_input().starting_as(1024.into()).fixed())
        .input(Input::whole("gutter", "Gutter", 8, 0..=64).unit("px").help("How far each island's edge is carried outward."))
        .input(percent_of_size("reach", "Reach", 2.0).help("How far from the mesh to look for the source, as a share of the source's diagonal."))
        .input(Input::switch("by_part", "Match parts", false).help("Each part takes its look only from the source's parts of the same name, as body_low from body_high. Occlusion still comes from all."))
        .input(rays_input())
        .input(percent_of_size("distance", "Ray length", 10.0).help("How far occlusion and thickness look, as a share of the source's diagonal."))
        .input(percent_of_size("radius", "Curvature radius", 0.5).help("How far from an edge its curvature shows, as a share of the source's diagonal."))
        .output("mesh", "Mesh", Type::Mesh, "The mesh with one baked material, and a second for what is see-through.", |cx| {
            let dressed = cx.shared(with_material)?;
            Ok(caught_up(cx, "mesh", &dressed)?.into())
        })
        .output(
            "attributes",
            "Attributes",
            Type::Mesh,
            "The mesh, which needs no UVs for this, with occlusion, curvature and thickness on its points, and baked_color, baked_normal, roughness, metallic and emission on its corners.",
            |cx| {
                let attributes = cx.shared(attributes)?;
                let mut mesh = layers::input(cx, "mesh")?;
                if mesh.faces != attributes.0.faces {
                    return Ok(caught_up(cx, "mesh", &attributes.0)?.into());
                }
                mesh.attributes.extend(attributes.1.iter().map(|(name, values)| ((*name).to_owned(), values.clone())));
                Ok(mesh.into())
            },
        )
        .output("color", "Colour", Type::Image, "The base colour times the vertex colours, with alpha if the source has any.", color)
        .output("normal", "Normal", Type::Image, "In the mesh's MikkTSpace tangent space, with green up.", normal)
        .output("roughness", "Roughness", Type::Image, "The source's roughness.", |cx| {
            grey(cx, |look, hit| look.plain(Map::MetallicRoughness, hit).y)
        })
        .output("metallic", "Metallic", Type::Image, "How far the source is metal.", |cx| {
            grey(cx, |look, hit| look.plain(Map::MetallicRoughness, hit).z)
        })
        .output("emission", "Emission", Type::Image, "The source's light, which may exceed 1.", emission)
        .output("occlusion", "Occlusion", Type::Image, "The share of the sky's light that arrives: 1 is open.", |cx| {
            let occlusion = cx.shared(occlusion)?;
            traced(cx, &occlusion.0)
        })
        .output("curvature", "Curvature", Type::Image, "A half where flat, 1 on a convex right angle and 0 in a concave one.", curvature)
        .output("thickness", "Thickness", Type::Image, "How far rays get into the source: 0 is thin, and 1 their whole length.", thickness)
}

fn surface(cx: &mut Context, id: &str, label: &str) -> Result<Arc<TracedMesh>> {
    Ok(Arc::new(TracedMesh::new(&at_start(cx, id)?, label, cx.progress())?))
}

/// A displacement is in the source's shape by now, and a mask and its Support change nothing until a part is hurt.
fn is_missed(layer: &Layer) -> bool {
    layer.effect.hides_colors() || layer.effect.moves() && !layers::is_shape(layer)
}

fn projection(cx: &mut Context) -> Result<Projection> {
    let target = surface(cx, "mesh", "the mesh")?;
    if !cx.is_set("source")? {
        return Ok(Projection::new(target.clone(), target, 0.0));
    }
    let source = surface(cx, "source", "the source")?;
    let is_lost = |layer: &&Layer| !target.mesh.layers.contains(layer) && is_missed(layer);
    let lost = layers::names(source.mesh.layers.iter().filter(is_lost));
    if !lost.is_empty() {
        cx.warn(format!("the source's {lost} is not baked; put it after this node"));
    }
    let reach = source.size * cx.float("reach")? / 100.0;
    let mut projection = Projection::new(target, source, reach);
    if cx.switch("by_part")?
        && let unpaired @ [first, ..] = &projection.pair_parts()[..]
    {
        let count = counted(unpaired.len(), "part");
        cx.warn(format!("the source has no namesake of {count}, such as \"{first}\"; all of it is baked there"));
    }
    Ok(projection)
}

fn layout(cx: &mut Context) -> Result<Layout> {
    let projection = cx.shared(projection)?;
    let uv_set = cx.count("uv_set")?;
    Need::for_baking(cx)?.check(cx, &projection.target.mesh)?;
    let layout = Layout::new(projection, uv_set, cx.count("size")?, cx.count("gutter")?, cx.progress())?;
    let share = layout.share_out_of_reach();
    if share > MAX_OUT_OF_REACH {
        cx.warn(format!("{:.0}% of the mesh has no source within Reach, and shows the nearest", 100.0 * share));
    }
    Ok(layout)
}

fn light(cx: &mut Context, source: &TracedMesh) -> Result<Light> {
    Ok(Light { rays: cx.count("rays")?, distance: source.size * cx.float("distance")? / 100.0 })
}

fn curvature_of<'a>(cx: &mut Context, source: &'a TracedMesh) -> Result<Curvature<'a>> {
    Curvature::new(source, source.size * cx.float("radius")? / 100.0, cx.progress())
}

struct Occlusion(Buffer<f32>);

impl Stored for Occlusion {
    fn measure(&self, footprint: &mut Footprint) {
        footprint.add(&self.0);
    }
}

fn occlusion(cx: &mut Context) -> Result<Occlusion> {
    let layout = cx.shared(layout)?;
    let source = &layout.projection.source;
    let light = light(cx, source)?;
    Ok(Occlusion(layout.traced(|hits| light.occlusion(source, hits, cx.progress()))?.into()))
}

fn with_material(cx: &mut Context) -> Result<Mesh> {
    let layout = cx.shared(layout)?;
    let mesh = dressed(&layout, &cx.shared(occlusion)?.0, cx.progress())?;
    layers::warn_if_blending_spreads(cx, &mesh);
    Ok(mesh)
}

fn image(
    cx: &mut Context,
    layout: &Layout,
    channels: usize,
    role: Role,
    value: impl Fn(usize, Hit) -> Vec4 + Sync,
) -> Result<Value> {
    Ok(layout.canvas(channels, role).fill(cx.progress(), layout.painter(value))?.into())
}

fn color(cx: &mut Context) -> Result<Value> {
    let layout = cx.shared(layout)?;
    let look = Look::of(&layout);
    image(cx, &layout, look.color_channels(), Role::Color, |texel, centre| {
        layout.mean(texel, centre, |hit| look.color(hit))
    })
}

fn normal(cx: &mut Context) -> Result<Value> {
    let layout = cx.shared(layout)?;
    let look = Look::of(&layout);
    image(cx, &layout, 3, Role::Data, |texel, hit| look.normal_texel(&layout, texel, hit))
}

fn emission(cx: &mut Context) -> Result<Value> {
    let layout = cx.shared(layout)?;
    let look = Look::of(&layout);
    image(cx, &layout, 3, Role::Color, |texel, centre| layout.mean(texel, centre, |hit| look.emission(hit).extend(1.0)))
}

fn grey(cx: &mut Context, value: fn(&Look, Hit) -> f32) -> Result<Value> {
    let layout = cx.shared(layout)?;
    let look = Look::of(&layout);
    image(cx, &layout, 1, Role::Data, |texel, centre| layout.mean(texel, centre, |hit| Vec4::splat(value(&look, hit))))
}

fn traced(cx: &mut Context, values: &[f32]) -> Result<Value> {
    let layout = cx.shared(layout)?;
    image(cx, &layout, 1, Role::Data, |texel, _| Vec4::splat(values[texel]))
}

fn thickness(cx: &mut Context) -> Result<Value> {
    let layout = cx.shared(layout)?;
    let source = &layout.projection.source;
    let light = light(cx, source)?;
    let values = layout.traced(|hits| light.thickness(source, hits, cx.progress()))?;
    traced(cx, &values)
}

fn curvature(cx: &mut Context) -> Result<Value> {
    let layout = cx.shared(layout)?;
    let curvature = curvature_of(cx, &layout.projection.source)?;
    let bend = |hit: Hit| Vec4::splat(curvature.at(hit.site, hit.is_back));
    image(cx, &layout, 1, Role::Data, |texel, centre| layout.mean(texel, centre, bend))
}

/// The mesh with the baked attributes, and those by themselves.
struct Attributes(Mesh, Vec<(&'static str, Attribute)>);

impl Stored for Attributes {
    fn measure(&self, footprint: &mut Footprint) {
        self.0.measure(footprint);
    }
}

fn attributes(cx: &mut Context) -> Result<Attributes> {
    let projection = cx.shared(projection)?;
    let Projection { target, source, .. } = &*projection;
    let progress = cx.progress();
    let mut mesh = target.mesh.clone();
    kiln_graph::memory::check(mesh.faces.corners.len(), 128)?;
    let mut sites = vec![None; mesh.faces.corners.len()];
    for (triangle, corners) in (0..).zip(&target.triangles.corners) {
        for (&corner, weights) in corners.iter().zip(Vec3::AXES) {
            sites[corner as usize].get_or_insert(Site { triangle, weights });
        }
    }
    let find = |site: &Option<Site>| progress.check().map(|()| site.map(|site| projection.find(site, 0.0)));
    let hits: Vec<Option<Hit>> = sites.par_iter().map(find).collect::<Result<_>>()?;

    let curvature = curvature_of(cx, source)?;
    let bend =
        |hit: &Option<Hit>| progress.check().map(|()| hit.map_or(0.5, |hit| curvature.at(hit.site, hit.is_back)));
    let bends: Vec<f32> = hits.par_iter().map(bend).collect::<Result<_>>()?;
    let light = light(cx, source)?;
    let look = Look::new(source);
    let on_points = |values: Vec<f32>| moved_to(&mesh, &Attribute::floats(Domain::Corner, values), Domain::Point);
    let on_corners = |width: usize, value: &(dyn Fn(Hit) -> Vec4 + Sync)| {
        build(&mesh, Domain::Corner, width, |corner| hits[corner].map_or(Vec4::ZERO, value))
    };
    let baked = vec![
        ("occlusion", on_points(light.occlusion(source, &hits, progress)?)),
        ("thickness", on_points(light.thickness(source, &hits, progress)?)),
        ("curvature", on_points(bends)),
        ("baked_color", on_corners(4, &|hit| look.color(hit))),
        ("baked_normal", on_corners(3, &|hit| look.normal(hit).extend(0.0))),
        ("roughness", on_corners(1, &|hit| Vec4::splat(look.plain(Map::MetallicRoughness, hit).y))),
        ("metallic", on_corners(1, &|hit| Vec4::splat(look.plain(Map::MetallicRoughness, hit).z))),
        ("emission", on_corners(3, &|hit| look.emission(hit).extend(0.0))),
    ];
    mesh.attributes.extend(baked.iter().map(|(name, values)| ((*name).to_owned(), values.clone())));
    Ok(Attributes(mesh, baked))
}
