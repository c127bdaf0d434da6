use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3};
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::mesh::names;
use kiln_graph::value::{Alpha, Image, Material, Mesh, Role, Texture, Type, Value};

pub fn node() -> NodeType {
    let map = |id, label| Input::wire(id, label, Type::Image).optional();
    NodeType::new("mesh.material", "Material", Category::Material, "Gives a whole mesh one material.")
        .input(Input::wire("mesh", "Mesh", Type::Mesh).optional().help("The mesh. Without one, a 2 m plane."))
        .input(map("base_color_map", "Base colour map").help("Multiplies the base colour."))
        .input(map("normal_map", "Normal map").help("Tangent space, green up. It is always read as data."))
        .input(map("emissive_map", "Emissive map").help("Multiplies the emissive colour."))
        .input(Input::color("base_color", "Base colour", Vec3::splat(0.8)).help("The colour of the surface."))
        .input(Input::number("roughness", "Roughness", 0.7, 0.0..=1.0).help("0 is a mirror, and 1 is chalk."))
        .input(Input::number("metallic", "Metallic", 0.0, 0.0..=1.0).help("1 for bare metal, and 0 for all else."))
        .input(
            Input::number("normal_strength", "Normal strength", 1.0, -100.0..=100.0)
                .slider(0.0..=2.0)
                .help("Scales the slopes of the normal map."),
        )
        .input(
            Input::color("emissive", "Emissive colour", Vec3::ONE).help("The colour of the light that it gives off."),
        )
        .input(
            Input::number("emission", "Emission", 0.0, 0.0..=1e4)
                .slider(0.0..=10.0)
                .help("The strength of that light. With an emissive map, 0 counts as 1."),
        )
        .input(
            Input::number("tiling", "Tiling", 1.0, 1e-4..=1e4)
                .slider(0.1..=16.0)
                .unit("×")
                .help("How often the maps repeat across the UVs."),
        )
        .input(
            Input::switch("cutout", "Cut out", false)
                .help("Leaves holes where the base colour map's alpha is below a half."),
        )
        .input(Input::switch("two_sided", "Two-sided", false).help("Tells engines to draw the back of each face too."))
        .input(Input::text("name", "Name", "Material").help("Its name in exported files."))
        .output("mesh", "Mesh", Type::Mesh, "The mesh, with the material.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let plane = || crate::geometry::shapes::plane(Vec2::splat(2.0), 1, 1);
    let mut mesh: Mesh = cx.optional_mesh("mesh")?.map_or_else(plane, Arc::unwrap_or_clone);
    let transform = Affine2::from_scale(Vec2::splat(cx.float("tiling")?));
    let texture = |image: Image| Texture { transform, ..image.into() };
    let emissive_map = cx.optional_image("emissive_map")?.map(texture);
    let emission = cx.float("emission")?;
    let material = Material {
        name: cx.text("name")?,
        base_color: cx.color("base_color")?.extend(1.0),
        base_color_map: cx.optional_image("base_color_map")?.map(texture),
        roughness: cx.float("roughness")?,
        metallic: cx.float("metallic")?,
        normal_map: cx.optional_image("normal_map")?.map(|image| texture(Image { role: Role::Data, ..image })),
        normal_strength: cx.float("normal_strength")?,
        emissive: cx.color("emissive")? * if emission == 0.0 && emissive_map.is_some() { 1.0 } else { emission },
        emissive_map,
        alpha: if cx.switch("cutout")? { Alpha::Cutout(0.5) } else { Alpha::Opaque },
        two_sided: cx.switch("two_sided")?,
        ..Material::default()
    };
    if material.textures().next().is_some() && mesh.attribute(&names::uv(0)).is_none() {
        cx.warn("the mesh has no UVs, so the maps show as one colour".into());
    }
    crate::layers::warn_if_blending_spreads(cx, &mesh);
    mesh.materials = vec![Arc::new(material)];
    mesh.attributes.remove(names::MATERIAL);
    Ok(mesh.into())
}
