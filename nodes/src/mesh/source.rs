use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use kiln_graph::document::Offer;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, Names, NodeType};
use kiln_graph::text::{counted, grouped};
use kiln_graph::value::mesh::Rig;
use kiln_graph::value::{Mesh, Type, Value};
use kiln_graph::{Result, fail};

use crate::choice::choice;
use crate::formats::listed;
use crate::formats::mesh::{self, Keep, Selection};
use crate::geometry::skinning::without_rig;
use crate::layers;

pub const ANY_CLIP: &str = "*";
/// A model whose longest side lies outside these metres may have been saved in another unit.
const USUAL_SIZES: RangeInclusive<f64> = 0.03..=100.0;
/// For metres, centimetres and millimetres, and for a model that has been converted once too often.
const UNIT_SCALES: [f64; 8] = [1.0, 0.01, 0.001, 1e-4, 1e-6, 100.0, 1000.0, 1e4];

choice! {
    enum Lods {
        One("one", "One level"),
        All("all", "All levels"),
    }
}

pub fn node() -> NodeType {
    let help = "Imports an OBJ, glTF, FBX or USD file as one mesh in metres with Y up, and loads it again whenever it changes on disk.";
    NodeType::new("mesh.source", "Mesh Source", Category::Source, help)
        .input(Input::path("file", "File", mesh::EXTENSIONS).help("The mesh file. You can also drop one on the node."))
        .input(
            Input::wire("stand_in", "Stand-in", Type::Mesh)
                .optional()
                .help("The mesh to pass on while no file is chosen."),
        )
        .input(
            Input::text("clip", "Clip", "")
                .naming(Names::Clip)
                .help("The animation that the timeline plays, looped. Empty holds the saved pose, and * picks one."),
        )
        .input(
            Input::switch("rig", "Keep rig", true)
                .help("Keeps its skeleton, shape keys and clips. Off gives a still mesh, in the saved pose."),
        )
        .input(
            Input::choice("hidden", "Hidden objects", Keep::OPTIONS)
                .help("Objects that the file hides, with their children, and USD's guides and proxies."),
        )
        .input(
            Input::choice("hulls", "Collision hulls", Keep::OPTIONS)
                .help("Objects named as Unreal's hulls (UCX_, UBX_, USP_, UCP_) or Godot's (-colonly, -convcolonly)."),
        )
        .input(
            Input::choice("lods", "LODs", Lods::OPTIONS)
                .help("Levels of detail, from a file's LOD groups or from names such as Rock_LOD1."),
        )
        .input(
            Input::whole("lod", "LOD", 0, 0..=15)
                .when("lods", &["one"])
                .help("The level to read, from 0 for the finest. An object with fewer levels gives its coarsest."),
        )
        .input(
            Input::number("scale", "Scale", 1.0, 1e-6..=1e6)
                .slider(0.01..=4.0)
                .unit("×")
                .fixed()
                .help("For a file that is not in metres. 0.01 turns centimetres into metres."),
        )
        .output("mesh", "Mesh", Type::Mesh, "All of its objects, each face knowing its own.", run)
        .output("unplayed", "Saved pose", Type::Mesh, "The same with no clip playing.", |cx| {
            Ok(Value::Mesh(cx.shared(unplayed)?))
        })
}

fn run(cx: &mut Context) -> Result<Value> {
    let mesh = cx.shared(unplayed)?;
    Ok(with_clip(cx, Mesh::clone(&mesh))?.into())
}

/// Kept, so that choosing another clip does not read the file again.
fn unplayed(cx: &mut Context) -> Result<Mesh> {
    let keeps_rig = cx.switch("rig")?;
    let Some(path) = cx.path("file")? else {
        let Some(stand_in) = cx.optional_mesh("stand_in")? else { fail!("choose a file, or drop one here") };
        cx.note("No file: using the stand-in".into());
        let stand_in = Arc::unwrap_or_clone(stand_in);
        return Ok(if keeps_rig { stand_in } else { without_rig(stand_in) });
    };
    let level = match Lods::read(cx, "lods")? {
        Lods::One => Some(cx.count("lod")?),
        Lods::All => None,
    };
    let selection = Selection { hidden: Keep::read(cx, "hidden")?, hulls: Keep::read(cx, "hulls")?, level, keeps_rig };
    let mesh = mesh::load_selection(cx, &path, &selection)?;
    let triangles = counted(mesh.faces.triangle_count(), "triangle");
    cx.note(match &mesh.rig {
        Some(rig) => format!("{triangles}, {}", counted(rig.clips.len(), "clip")),
        None => triangles,
    });
    let scale = cx.number("scale")?;
    if let Some(offer) = offer_of_scale(&mesh, scale) {
        cx.offer(offer);
    }
    Ok(layers::placed(&mesh, Affine3A::from_scale(Vec3::splat(scale as f32))))
}

fn with_clip(cx: &mut Context, mut mesh: Mesh) -> Result<Mesh> {
    let wanted = cx.text("clip")?;
    if wanted.trim().is_empty() || !cx.switch("rig")? {
        return Ok(mesh);
    }
    let names = mesh.rig.as_ref().map(Rig::clip_names).unwrap_or_default();
    let playing = if wanted.trim() == ANY_CLIP { usual_clip(&names) } else { Some(named_clip(&names, &wanted)?) };
    if let Some(rig) = &mut mesh.rig {
        rig.playing = playing;
    }
    Ok(mesh)
}

fn named_clip(names: &[String], wanted: &str) -> Result<usize> {
    let exact = names.iter().position(|name| name == wanted);
    match exact.or_else(|| names.iter().position(|name| name.eq_ignore_ascii_case(wanted.trim()))) {
        Some(clip) => Ok(clip),
        None if names.is_empty() => fail!("the model has no clip \"{wanted}\", nor any other; empty Clip"),
        None => fail!("the model has no clip \"{wanted}\"; it has {}", listed(names)),
    }
}

/// One that shows a character well: a walk, or else a stand, by the plainest such name.
fn usual_clip(names: &[String]) -> Option<usize> {
    let with_word = |word: &str| {
        let matching = (0..names.len()).filter(|&clip| names[clip].to_lowercase().contains(word));
        matching.min_by_key(|&clip| names[clip].len())
    };
    // Godot's RESET only holds the saved pose.
    ["walk", "idle", "run"].into_iter().find_map(with_word).or(names.iter().position(|name| name != "RESET"))
}

/// It is no warning, since a level can well be that large.
fn offer_of_scale(mesh: &Mesh, scale: f64) -> Option<Offer> {
    let [min, max] = mesh.bounds()?;
    let size = max - min;
    let longest = f64::from(size.max_element());
    if USUAL_SIZES.contains(&(longest * scale)) {
        return None;
    }
    let better = UNIT_SCALES.into_iter().find(|unit| USUAL_SIZES.contains(&(longest * unit)))?;
    let way = if size.y == size.max_element() { "tall" } else { "across" };
    Some(Offer::Value {
        input: "scale",
        value: better.into(),
        label: format!("Scale to {}", length(longest * better)),
        reason: format!("It is {} {way}. Its file may not be in metres.", length(longest * scale)),
    })
}

fn length(metres: f64) -> String {
    match metres {
        100.0.. => format!("{} m", grouped(metres as usize)),
        1.0.. => format!("{metres:.1} m"),
        _ => format!("{:.1} mm", metres * 1000.0),
    }
}
