use glam::{Affine3A, Vec3};
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::text::counted;
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::value::{Material, Mesh, Type, Value};
use kiln_graph::{Result, fail};

use super::voronoi::Breakable;
use crate::geometry::hierarchy::with_branches_on_points;
use crate::geometry::join::join_with_hidden_attributes;
use crate::geometry::packed::{Packed, place_pivots};
use crate::geometry::parts::Parts;
use crate::geometry::placing::transformed;
use crate::layers::{self, Health};
use crate::random::Random;

pub fn node() -> NodeType {
    let help = "Breaks a closed mesh into Voronoi pieces with closed cut faces. Each piece is a part.";
    NodeType::new("destruction.fracture", "Fracture", Category::Destruction, help)
        .input(Input::wire("mesh", "Mesh", Type::Mesh).help("A closed mesh, which may be concave or hollow."))
        .input(Input::whole("pieces", "Pieces", 24, 1..=10_000).slider(1.0..=200.0).help("How many."))
        .input(
            Input::whole("seed", "Seed", 1, 0..=1_000_000)
                .slider(0.0..=100.0)
                .help("Each number breaks it another way."),
        )
        .input(
            Input::vector("impact", "Impact", [0.0; 3])
                .unit("m")
                .help("The place that Focus gathers small pieces around."),
        )
        .input(
            Input::number("focus", "Focus", 0.0, 0.0..=1.0)
                .help("0 makes even pieces; 1 shatters it most at the impact."),
        )
        .input(
            Input::number("spread", "Spread", 0.0, 0.0..=100.0)
                .slider(0.0..=1.0)
                .help("Pushes the pieces apart, to look inside."),
        )
        .input(
            Input::color("interior", "Interior", Vec3::new(0.42, 0.33, 0.26))
                .help("The colour of the cut faces, which get a material of their own."),
        )
        .output("mesh", "Mesh", Type::Mesh, "The pieces, as parts named piece_0 and up.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let mut mesh = layers::settled(layers::without_dead_parts(layers::input(cx, "mesh")?));
    let packed = Packed::of(&mesh);
    let mut health = Health::default();
    health.take(&mut mesh);
    let Some([min, max]) = mesh.bounds() else { fail!("the mesh has no faces") };
    let breakable = Breakable::new(&mesh, &packed);
    if !breakable.is_closed() {
        cx.warn("the mesh is not closed, so some cut faces stay open".into());
    }
    let mut random = Random::new(cx.count("seed")? as u64);
    let seeds =
        breakable.seeds(cx.count("pieces")?, cx.vector("impact")?.clamp(min, max), cx.float("focus")?, &mut random);
    let interior = Material {
        name: "Interior".into(),
        base_color: cx.color("interior")?.extend(1.0),
        roughness: 0.95,
        ..Material::default()
    };
    let spread = cx.float("spread")?;
    let place = |(index, piece): (usize, &Mesh)| {
        let outward = piece.bounds().map_or(Vec3::ZERO, |[low, high]| (low + high - min - max) / 2.0);
        let mut piece = transformed(piece, Affine3A::from_translation(outward * spread));
        place_pivots(&mut piece, Affine3A::from_translation(outward * spread));
        let label =
            Attribute::labelled(Domain::Face, vec![0; piece.faces.len()], vec![format!("piece_{index}")].into());
        piece.attributes.extend([names::PART, names::OBJECT].map(|name| (name.to_owned(), label.clone())));
        piece
    };
    let pieces: Vec<Mesh> = breakable.pieces(&seeds, interior, cx.progress())?.iter().enumerate().map(place).collect();
    cx.note(counted(pieces.len(), "piece"));
    let mut broken = join_with_hidden_attributes(&Vec::from_iter(&pieces))?;
    broken.hierarchy.clone_from(&mesh.hierarchy);
    layers::inherit(&mut broken, &mesh);
    let parts = Parts::of(&broken);
    if health.give(&mut broken, &parts, true) {
        cx.warn(Health::MIXED.into());
    }
    let mut broken = with_branches_on_points(broken);
    packed.rewrite(&mut broken);
    Ok(broken.into())
}
