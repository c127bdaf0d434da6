use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::text::counted;
use kiln_graph::value::mesh::{Attribute, Boundary, Domain, names};
use kiln_graph::value::{Buffer, Mesh, Type, Value};

use super::surface::{Scheme, Surface};
use crate::choice::choice;
use crate::geometry::hierarchy::with_branches_on_points;
use crate::geometry::packed::round_codes;
use crate::geometry::weights;
use crate::layers;

choice! {
    enum SchemeChoice {
        CatmullClark("smooth", "Catmull-Clark"),
        Bilinear("bilinear", "Bilinear"),
    }
}

choice! {
    enum UvInterpolation {
        Linear("linear", "Linear"),
        Smooth("smooth", "Smooth"),
    }
}

choice! {
    enum OpenBorders {
        AsMesh("mesh", "As the mesh says"),
        SharpEdges("edges", "Sharp edges"),
        SharpEdgesAndCorners("corners", "Sharp edges and corners"),
        LeftOut("none", "Leave them out"),
    }
}

choice! {
    enum RuleOverride {
        AsMesh("mesh", "As the mesh says"),
        On("on", "On"),
        Off("off", "Off"),
    }
}

pub fn node() -> NodeType {
    let help = "Catmull-Clark subdivision with semi-sharp creases, equal to OpenSubdiv's, on any polygons.";
    with_cage_inputs(NodeType::new("subdivision.subdivide", "Subdivide", Category::Subdivision, help))
        .input(Input::choice("scheme", "Scheme", SchemeChoice::OPTIONS).help("Bilinear splits the faces without moving them, and numbers its points alike."))
        .input(Input::choice("uvs", "UVs", UvInterpolation::OPTIONS).help("Smooth UVs stretch less, and keep the outline of each island."))
        .input(Input::switch("normals", "Normals", true).help("Adds the limit surface's normals, split along what is still sharp."))
        .output("patches", "Patches", Type::Mesh, "The surface with its points split along the cage's edges. It is the quickest to draw and to export as GLB.", patches)
        .output("mesh", "Mesh", Type::Mesh, "The surface as one connected mesh, with the sharpness that is left.", connected)
}

/// The inputs that say which surface a cage stands for.
pub(super) fn with_cage_inputs(node: NodeType) -> NodeType {
    node.input(
        Input::wire("mesh", "Cage", Type::Mesh)
            .help("Polygons that share their points. Put Quadrangulate before it if they came from glTF."),
    )
    .input(Input::whole("level", "Level", 3, 1..=12).slider(1.0..=6.0).help("Each level makes four times the faces."))
    .input(
        Input::switch("limit", "On the limit", false)
            .help("Moves the points onto the surface that endless subdivision would give."),
    )
    .input(
        Input::choice("boundary", "Open borders", OpenBorders::OPTIONS)
            .help("What happens to the faces at an open border."),
    )
    .input(
        Input::choice("chaikin", "Chaikin", RuleOverride::OPTIONS)
            .help("Blends sharpness along a crease where it varies."),
    )
    .input(
        Input::choice("smooth_triangles", "Smooth triangles", RuleOverride::OPTIONS)
            .help("Weights triangles so that they pinch less."),
    )
}

fn cage(cx: &mut Context) -> Result<Mesh> {
    let mesh = layers::input(cx, "mesh")?;
    let mut cage = with_rules(cx, mesh)?;
    let points = cage.faces.corners.len().saturating_mul(4usize.pow(cx.count("level")? as u32));
    weights::spread(&mut cage, points)?;
    Ok(cage)
}

pub(super) fn with_rules(cx: &mut Context, mesh: Mesh) -> Result<Mesh> {
    let mut mesh = layers::settled(mesh);
    mesh.rules.boundary = match OpenBorders::read(cx, "boundary")? {
        OpenBorders::SharpEdges => Boundary::Edges,
        OpenBorders::SharpEdgesAndCorners => Boundary::EdgesAndCorners,
        OpenBorders::LeftOut => Boundary::None,
        OpenBorders::AsMesh => mesh.rules.boundary,
    };
    for (id, rule) in [("chaikin", &mut mesh.rules.chaikin), ("smooth_triangles", &mut mesh.rules.smooth_triangles)] {
        match RuleOverride::read(cx, id)? {
            RuleOverride::AsMesh => {}
            RuleOverride::On => *rule = true,
            RuleOverride::Off => *rule = false,
        }
    }
    Ok(mesh)
}

pub(super) fn refined(cx: &mut Context, cage: &Mesh, scheme: Scheme) -> Result<Surface> {
    let level = cx.count("level")?;
    let surface = Surface::new(cage, level, scheme, cx.progress())?;
    if surface.patches.is_empty() {
        cx.warn("every face is a hole, or touches a border that is left out".into());
    } else if cage.faces.uniform_size() == Some(3) && cage.faces.len() > 20 && cage.hierarchy.is_none() {
        // Extract Hierarchy makes triangles of any tree, so that is no fault of the source.
        cx.warn("the cage is all triangles, which subdivide lumpily; Quadrangulate can recover its quads".into());
    }
    cx.note(counted(surface.patches.len() * surface.n * surface.n, "face"));
    Ok(surface)
}

pub(super) fn final_points(cx: &mut Context, surface: &Surface) -> Result<Buffer<Vec3>> {
    Ok(if cx.switch("limit")? { surface.limit_points().into() } else { surface.points.clone() })
}

fn is_smooth(cx: &mut Context) -> Result<bool> {
    Ok(SchemeChoice::read(cx, "scheme")? == SchemeChoice::CatmullClark)
}

fn surface(cx: &mut Context) -> Result<Surface> {
    let scheme = if is_smooth(cx)? { Scheme::Smooth } else { Scheme::Bilinear };
    let cage = cx.shared(cage)?;
    refined(cx, &cage, scheme)
}

/// The points, and the attributes that are not simply interpolated.
type Parts = (Buffer<Vec3>, Vec<(String, Attribute)>);

fn parts(cx: &mut Context, surface: &Surface) -> Result<Parts> {
    let is_smooth = is_smooth(cx)?;
    let mut given = Vec::new();
    cx.progress().check()?;
    if cx.switch("normals")? {
        let normals = if is_smooth { surface.limit_normals() } else { surface.flat_normals() };
        given.push((names::NORMAL.to_owned(), Attribute::floats(Domain::Point, normals)));
    }
    cx.progress().check()?;
    if is_smooth && UvInterpolation::read(cx, "uvs")? == UvInterpolation::Smooth {
        let (cage, level) = (cx.shared(cage)?, cx.count("level")?);
        for name in (0..names::MAX_UV_SETS).map(names::uv) {
            if let Some(uvs) = cage.attribute(&name).filter(|uvs| uvs.domain != Domain::Face) {
                given.push((name, surface.smooth_uvs(&cage, uvs, level, cx.progress())?));
            }
        }
    }
    cx.progress().check()?;
    Ok((if is_smooth { final_points(cx, surface)? } else { surface.points.clone() }, given))
}

fn patches(cx: &mut Context) -> Result<Value> {
    let surface = cx.shared(surface)?;
    let (points, given) = parts(cx, &surface)?;
    Ok(finished(surface.patch_mesh(surface.on_patches(&points), given)))
}

fn connected(cx: &mut Context) -> Result<Value> {
    let surface = cx.shared(surface)?;
    let (points, given) = parts(cx, &surface)?;
    let mut mesh = surface.connected_mesh(points, given);
    if is_smooth(cx)? {
        surface.pass_on_sharpness(&mut mesh);
    }
    Ok(finished(mesh))
}

/// Mends what cannot simply be interpolated: packed codes, skin weights and branches.
fn finished(mut mesh: Mesh) -> Value {
    round_codes(&mut mesh);
    weights::gather(&mut mesh);
    with_branches_on_points(mesh).into()
}
