use std::sync::Arc;

use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::text::{counted, grouped};
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::value::{Footprint, Mesh, Stored, Type, Value};
use kiln_graph::{Result, fail, memory};

use super::carry::Carrier;
use super::exposure::Viewers;
use super::search::{Goal, Method, Start, search};
use crate::baking::Light;
use crate::baking::layout::Layout;
use crate::baking::material::dressed;
use crate::baking::projection::Projection;
use crate::baking::surface::TracedMesh;
use crate::baking::timeline::{at_start, caught_up};
use crate::geometry::packed::Packed;
use crate::geometry::parts::Parts;
use crate::geometry::unwrap::{self, unwrap};
use crate::inputs::{percent_of_size, rays_input};
use crate::layers;

/// How far from the proxy its source is looked for, as a share of the diagonal.
const REACH: f32 = 0.025;
/// How far the maps are carried past each island, in texels.
const GUTTER: usize = 4;

/// A proxy that is less alike than this no longer passes for its source.
const MAX_ERROR: f32 = 0.4;

pub fn node() -> NodeType {
    let help = "Makes a light stand-in for far away: few triangles, new UVs and one baked material. It keeps every part's id, so it breaks as its source does.";
    NodeType::new("mesh.proxy", "Proxy", Category::Mesh, help)
        .input(Input::wire("mesh", "Mesh", Type::Mesh).help("The source. Without parts, each object is one."))
        .input(
            Input::whole("triangles", "Triangles", 2000, 4..=1_000_000)
                .slider(100.0..=20_000.0)
                .fixed()
                .help("The most that it may have. A source within this keeps its shape exactly."),
        )
        .input(
            Input::whole("resolution", "Resolution", 1024, 16..=8192)
                .slider(128.0..=2048.0)
                .unit("px")
                .fixed()
                .help("The side of its maps."),
        )
        .input(Input::choice("method", "Method", Method::OPTIONS).help(
            "Simplify collapses edges, and Remesh wraps the source in a new skin. Automatic remeshes where simplifying looks poor, and takes the better.",
        ))
        .input(Input::switch("inner_faces", "Keep inner faces", false).help(
            "Spends triangles on the faces between parts, which breaking lays bare. Off, those get only what the outside can spare.",
        ))
        .input(
            Input::number("below", "Seen from below", 0.25, 0.0..=1.0)
                .fixed()
                .help("What a view from underneath counts for. At 0, faces that only it sees are dropped."),
        )
        .input(rays_input())
        .input(percent_of_size("distance", "Ray length", 10.0).help("How far occlusion looks, as a share of the diagonal."))
        .output("mesh", "Mesh", Type::Mesh, "The proxy. Its first UV set is unique, and holds the source's look.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let baked = cx.shared(baked)?;
    Ok(caught_up(cx, "mesh", &baked)?.into())
}

fn source(cx: &mut Context) -> Result<TracedMesh> {
    let mesh = at_start(cx, "mesh")?;
    let mesh = layers::still_at(cx, mesh, 0.0);
    // The ids are stored as parts, which keep their numbers when one loses all its faces. Objects do not.
    TracedMesh::new(&Parts::of(&mesh).given_to(&mesh), "the mesh", cx.progress())
}

struct Reduced {
    mesh: Mesh,
    /// Its triangles lie on their own parts alone.
    follows_parts: bool,
}

impl Stored for Reduced {
    fn measure(&self, footprint: &mut Footprint) {
        self.mesh.measure(footprint);
    }
}

fn reduced(cx: &mut Context) -> Result<Reduced> {
    let source = cx.shared(source)?;
    let budget = cx.count("triangles")?;
    let before = source.points.len();
    if before <= budget {
        cx.note(format!("{}, all kept", counted(before, "triangle")));
        return Ok(Reduced { mesh: source.mesh.clone(), follows_parts: true });
    }
    let goal = Goal {
        budget,
        method: Method::read(cx, "method")?,
        viewers: Viewers { below: cx.float("below")? },
        keeps_inner_faces: cx.switch("inner_faces")?,
    };
    memory::check(before, 600)?;
    let carrier = Carrier::new(&source);
    let shape = carrier.shape().undoubled(cx.progress())?.stitched(cx.progress())?;
    if shape.area() == 0.0 {
        fail!("the mesh has no surface");
    }
    let found = search(&shape, goal, cx.progress())?;
    let mut mesh = carrier.mesh(&found.shape, cx.progress())?;
    if found.needs_backs {
        mesh.ensure_material();
        for material in &mut mesh.materials {
            Arc::make_mut(material).two_sided = true;
        }
    }

    cx.note(format!("{} to {}", grouped(before), counted(mesh.faces.len(), "triangle")));
    let how = match found.start {
        Start::Whole | Start::Outside => "Simplified",
        Start::Patched => "Partly remeshed",
        Start::Remeshed | Start::Fused => "Remeshed",
    };
    cx.note(format!("{how}, {:.0}% alike", 100.0 * (1.0 - found.error)));
    if found.error > MAX_ERROR {
        cx.warn("much of the model's shape is lost; raise Triangles, or give a tree to Tree Detail".into());
    }
    if found.lost_parts > 0 {
        let lost = counted(found.lost_parts, "part");
        cx.warn(format!(
            "no triangle is left of {lost}, though all ids stay; raise Triangles to twice the number of parts"
        ));
    }
    if mesh.layers.iter().any(layers::has_offset) {
        cx.warn("Set Position is left with fewer points to move, as Proxy sees the mesh at rest".into());
    }
    if mesh.layers.iter().any(layers::is_shape) {
        cx.warn("Displace is baked in as it is at the start, and its Blend no longer plays".into());
        layers::remove(&mut mesh, layers::is_shape);
    }
    Ok(Reduced { mesh, follows_parts: found.start != Start::Fused })
}

fn baked(cx: &mut Context) -> Result<Mesh> {
    let source = cx.shared(source)?;
    let reduced = cx.shared(reduced)?;
    let side = cx.count("resolution")?;
    let light = Light { rays: cx.count("rays")?, distance: source.size * cx.float("distance")? / 100.0 };
    let mut mesh = reduced.mesh.clone();
    if Packed::of(&mesh).part_sets.contains(&0) {
        cx.warn("the part ids in the first UV set are replaced; have Merge put them in another".into());
    }
    let progress = cx.progress();
    let uvs =
        unwrap(&mesh, &unwrap::Settings { resolution: side, stretches_to_fill: true, ..Default::default() }, progress)?;
    mesh.set(names::uv(0), Attribute::floats(Domain::Corner, uvs));

    let target = Arc::new(TracedMesh::new(&mesh, "the proxy", progress)?);
    let mut projection = Projection::new(target, source.clone(), REACH * source.size);
    if reduced.follows_parts {
        projection.pair_parts();
    }
    let layout = Layout::new(Arc::new(projection), 0, side, GUTTER, progress)?;
    let occlusion = layout.traced(|hits| light.occlusion(&source, hits, progress))?;
    let mesh = dressed(&layout, &occlusion, progress)?;
    layers::warn_if_blending_spreads(cx, &mesh);
    Ok(mesh)
}
