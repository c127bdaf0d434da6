use std::sync::Arc;

use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, Names, NodeType};
use kiln_graph::value::field::{Field, Input as Read};
use kiln_graph::value::layer::{Blend, Drawing, Fields};
use kiln_graph::value::mesh::Attribute;
use kiln_graph::value::{Footprint, Material, Mesh, Stored, Type, Value};

use super::lighting::{Lighting, read_toon};
use crate::choice::choice;
use crate::layers::{self, FieldEffect};

choice! {
    enum AlphaMode {
        Cut("cut", "Cuts"),
        Blend("blend", "Blends"),
        Add("add", "Adds light"),
        Both("both", "Blends, and adds its emission"),
    }
}

pub fn node() -> NodeType {
    let help = "Lays fields over the model's own materials, for each pixel, in the viewport and in the game. What is not wired or set stays as the material has it.";
    let share = |id, label, default| Input::number(id, label, default, 0.0..=1.0).field();
    let node = NodeType::new("field.set_surface", "Set Surface", Category::Field, help)
        .input(Input::wire("mesh", "Mesh", Type::Mesh).help("The mesh."))
        .input(Input::color("color", "Colour", Vec3::splat(0.8)).optional().field().help("The base colour."))
        .input(Input::color("emission", "Emission", Vec3::ZERO).optional().field().help("The light that it gives off."))
        .input(share("alpha", "Alpha", 1.0).optional().help("How solid it is."))
        .input(share("roughness", "Roughness", 0.7).optional().help("0 is a mirror, and 1 is chalk."))
        .input(share("metallic", "Metallic", 0.0).optional().help("1 for bare metal."))
        .input(
            Input::wire("normal", "Normal", Type::Vector)
                .optional()
                .field()
                .help("From Bump, or any direction in the mesh's space."),
        )
        .input(
            share("selection", "Selection", 1.0)
                .help("Where it applies. Between 0 and 1 it mixes with what was there."),
        )
        .input(
            Input::number("glow", "Glow", 1.0, 0.0..=1e4)
                .slider(0.0..=10.0)
                .unit("×")
                .field()
                .help("Multiplies the emission."),
        )
        .input(Input::choice("alpha_mode", "Alpha mode", AlphaMode::OPTIONS).help(
            "Cutting drops the pixels whose alpha is below a half. Blending and adding apply to whole materials.",
        ));
    Lighting::inputs_with_toon()
        .into_iter()
        .fold(node, NodeType::input)
        .input(
            Input::switch("two_sided", "Two-sided", false)
                .help("Draws the backs of faces too, as a flag or a hollow shell needs."),
        )
        .input(
            Input::switch("through_walls", "Through walls", false)
                .help("Draws it over whatever stands in front of it."),
        )
        .input(
            Input::text("material", "Only on", "")
                .naming(Names::Material)
                .help("The one material that it covers. Empty for all."),
        )
        .output("mesh", "Mesh", Type::Mesh, "The mesh, shaded on the GPU.", run)
}

/// Kept, so that dragging a value sends no new geometry to the GPU.
struct Covered(Option<Attribute>);

impl Stored for Covered {
    fn measure(&self, footprint: &mut Footprint) {
        self.0.iter().for_each(|faces| faces.measure(footprint));
    }
}

fn covered(cx: &mut Context) -> Result<Covered> {
    let name = cx.text("material")?;
    if name.is_empty() {
        return Ok(Covered(None));
    }
    let mesh = cx.mesh("mesh")?;
    if !mesh.with_companions().flat_map(|member| &member.materials).any(|material| material.name == name) {
        cx.warn(format!("the mesh has no material \"{name}\""));
    }
    Ok(Covered(Some(layers::faces_with_material(&mesh, &name))))
}

fn run(cx: &mut Context) -> Result<Value> {
    let mut mesh = layers::input(cx, "mesh")?;
    let selection = if cx.is_set("selection")? { Some(cx.field("selection")?) } else { None };
    let selected = |old: Field, new: Field| selection.as_ref().map_or(new.clone(), |selection| old.mix(new, selection));
    let over = |old: Read, new: Option<Field>| new.map(|new| selected(old.into(), new));

    let mut emission = cx.optional_field("emission")?;
    if cx.is_set("glow")? {
        emission = Some(emission.unwrap_or(Read::Emission.into()) * cx.field("glow")?);
    }
    let normal = cx.optional_field("normal")?.map(|normal| normal.normalized());
    let lighting = Lighting::read(cx, "lighting")?;
    let mut fields = Fields {
        color: over(Read::Color, cx.optional_field("color")?),
        emission: over(Read::Emission, emission),
        roughness: over(Read::Roughness, cx.optional_field("roughness")?),
        metallic: over(Read::Metallic, cx.optional_field("metallic")?),
        normal: over(Read::Normal, normal).map(|normal| normal.normalized()),
        drawing: Drawing {
            two_sided: cx.switch("two_sided")?,
            unlit: lighting == Lighting::Unlit,
            translucency: cx.float("translucency")?,
            through_walls: cx.switch("through_walls")?,
            ..Drawing::default()
        },
        ..Fields::default()
    };
    if lighting == Lighting::Toon {
        let (toon, shade) = read_toon(cx)?;
        fields.drawing.toon = Some(toon);
        if shade != Vec3::ZERO {
            let color = fields.color.clone().unwrap_or(Read::Color.into());
            fields.emission = Some(fields.emission.unwrap_or(Read::Emission.into()) + color * Field::triple(shade));
        }
    }
    let alpha = cx.optional_field("alpha")?;
    match AlphaMode::read(cx, "alpha_mode")? {
        AlphaMode::Cut => fields.kept = alpha.map(|alpha| selected(1.0.into(), alpha).reaches(0.5)),
        mode => {
            fields.alpha = over(Read::Alpha, alpha);
            fields.drawing.blend = Some(match mode {
                AlphaMode::Add => Blend::Add,
                AlphaMode::Both => Blend::Both,
                _ => Blend::Over,
            });
        }
    }
    let only = cx.text("material")?;
    if let Some(blend) = fields.drawing.blend.filter(|_| only.is_empty()) {
        let mut earlier = mesh.layers.iter().filter_map(|layer| layer.effect::<FieldEffect>()?.fields.drawing.blend);
        if earlier.any(|earlier| earlier != blend) {
            cx.warn("a material either blends or adds, so this replaces an earlier Set Surface's Alpha mode".into());
        }
    }
    fields.note_scene_use();
    if fields.drawing != Drawing::default() {
        // Materials of its own, so that what it is merged with later is not drawn alike.
        mesh.materials = mesh.materials.iter().map(|material| Arc::new(Material::clone(material))).collect();
        mesh.ensure_material();
    }
    let covered = cx.shared(covered)?.0.clone();
    let is_covered =
        |companion: &Mesh| only.is_empty() || companion.materials.iter().any(|material| material.name == only);
    layers::add_to_companions(&mut mesh, "Set Surface", &fields, is_covered)?;
    layers::add_fields(&mut mesh, "Set Surface", fields, covered)?;
    Ok(mesh.into())
}
