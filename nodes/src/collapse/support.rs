use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, Names, NodeType};
use kiln_graph::text::{counted, grouped};
use kiln_graph::value::{Mesh, Type, Value};
use serde_json::json;

use crate::collapse::SupportSettings;
use crate::geometry::parts::Parts;
use crate::inputs::matching;
use crate::layers::SolvedOnce;

pub const SUPPORT: &str = "destruction.support";

pub fn node() -> NodeType {
    let help =
        "Finds which parts are bonded and which stand on the ground. In a game, what loses its support then falls.";
    let metres = |id, label| Input::number(id, label, 0.0, 0.0..=1e6).slider(0.0..=0.5).unit("m").fixed();
    NodeType::new(SUPPORT, "Support", Category::Destruction, help)
        .input(Input::wire("mesh", "Mesh", Type::Mesh).help("A mesh with parts, such as from Break Up or Visibility Mask."))
        .input(Input::text("anchors", "Anchors", "").naming(Names::Part).help(
            "Parts that hold like the ground, with commas between and * for any text. Click parts in the viewport to add them.",
        ))
        .input(metres("gap", "Gap").help("Surfaces that face each other across this much are bonded too, as by mortar."))
        .input(metres("depth", "Ground depth").help("The ground holds each part that comes this near to the lowest point."))
        .output("mesh", "Mesh", Type::Mesh, "The mesh, which knows what holds it up.", |cx| {
            Ok(cx.shared(supported)?.now(cx, "mesh")?.into())
        })
        .output("bonds", "Bonds", Type::Data, "Each part's name and whether it is grounded, and the pairs that are bonded.", bonds)
}

pub(super) fn add(cx: &mut Context, mesh: &mut Mesh, settings: &SupportSettings) -> Result<()> {
    super::add_support(mesh, settings, cx.progress())
}

fn supported(cx: &mut Context) -> Result<SolvedOnce> {
    let mut lasting = SolvedOnce::start(cx, "mesh")?;
    let anchors = cx.text("anchors")?;
    let is_anchored = matching(cx, &Parts::of(&lasting.after).names, &anchors);
    let settings = SupportSettings { gap: cx.float("gap")?, depth: cx.float("depth")?, is_anchored };
    add(cx, &mut lasting.after, &settings)?;
    if let Some(structure) = super::structure(&lasting.after, cx.progress())? {
        let grounded = structure.is_grounded.iter().filter(|is_grounded| **is_grounded).count();
        cx.note(format!("{}, {} grounded", counted(structure.bonds.len(), "bond"), grouped(grounded)));
    }
    Ok(lasting)
}

fn bonds(cx: &mut Context) -> Result<Value> {
    let mesh = &cx.shared(supported)?.after;
    let mut parts = Vec::new();
    let mut bonds = Vec::new();
    if let Some(structure) = super::structure(mesh, cx.progress())? {
        for (name, grounded) in Parts::of(mesh).names.iter().zip(&structure.is_grounded) {
            parts.push(json!({"name": name, "grounded": grounded}));
        }
        bonds.extend(structure.bonds.iter().map(|bond| json!({"parts": bond.parts})));
    }
    let mut listing = json!({});
    listing["parts"] = parts.into();
    listing["bonds"] = bonds.into();
    Ok(listing.into())
}
