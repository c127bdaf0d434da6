mod sheet;

use std::sync::Arc;

use glam::{Vec3, Vec4};
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::text::counted;
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::value::{Alpha, Material, Mesh, Texture, Type, Value, Wrap};
use kiln_graph::{Result, fail};

use crate::geometry::packed::Packed;
use crate::images::maps::{Map, used_materials};
use crate::layers;
use sheet::{Sheet, share_sheets};

/// Indices of refraction that are nearer than this look the same. Tools differ by less in their defaults.
const SAME_IOR: f32 = 0.11;

pub fn node() -> NodeType {
    let help = "Packs all materials' maps into one set, for one draw call. What an engine must draw in another way, \
                such as glass, keeps a material of its own.";
    NodeType::new("mesh.atlas", "Atlas", Category::Material, help)
        .input(Input::wire("mesh", "Mesh", Type::Mesh).help("The mesh. Its first UV set is replaced."))
        .input(Input::switch("enabled", "Enabled", true).help("Off passes the mesh through unchanged."))
        .input(
            Input::whole("size", "Largest size", 2048, 16..=16_384)
                .slider(256.0..=4096.0)
                .unit("px")
                .help("The atlas is the smallest power of two that holds the maps unshrunk, up to this."),
        )
        .output("mesh", "Mesh", Type::Mesh, "The mesh, with as few materials as it can have.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    if !cx.switch("enabled")? {
        cx.note("Off".into());
        return cx.value("mesh");
    }
    let mut mesh = layers::input(cx, "mesh")?;
    keep_effects_as_they_look(cx, &mut mesh);
    let (materials, of_faces) = used_materials(&mesh);
    let materials = Vec::from_iter(materials.iter().map(Arc::as_ref));
    let (groups, group_of_materials) = drawn_together(&materials);
    let brightest = materials.iter().map(|material| material.emissive.max_element()).fold(0.0, f32::max);
    let has_alpha = materials.iter().any(|material| material.alpha != Alpha::Opaque);
    let mut combined = Vec::from_iter(groups.iter().map(|group| without_maps(group, brightest)));

    let source = mesh.clone();
    let mut written_sets = Vec::new();
    let mut sizes = Vec::new();
    for maps in share_sheets(&materials) {
        let uv_set = choose_uv_set(cx, &source, &materials, &maps, &written_sets)?;
        let sheet = Sheet::new(cx, &source, &materials, &of_faces, &maps)?;
        for map in maps {
            let image = sheet.paint(map, map.channels(has_alpha), brightest, cx.progress())?;
            for (group, material) in groups.iter().zip(&mut combined) {
                if group.iter().any(|member| map.is_needed_by(member)) {
                    let nearest = filtering(group, map).is_some_and(|texture| texture.nearest);
                    map.set(material, Texture { uv_set, nearest, wrap: [Wrap::Clamp; 2], ..image.clone().into() });
                }
            }
        }
        sizes.push(format!("{0} × {0}", sheet.side));
        mesh.set(names::uv(uv_set), Attribute::floats(Domain::Corner, sheet.uvs));
        written_sets.push(uv_set);
    }

    cx.note(format!("{} as {}, in {}", counted(materials.len(), "material"), combined.len(), sizes.join(" and ")));
    mesh.attributes.remove(names::MATERIAL);
    if combined.len() > 1 {
        let ids = of_faces.iter().map(|&material| group_of_materials[material]).collect();
        mesh.set(names::MATERIAL, Attribute::ids(Domain::Face, ids));
        for (number, material) in (1..).zip(&mut combined) {
            material.name = format!("Atlas {number}");
        }
    }
    mesh.materials = combined.into_iter().map(Arc::new).collect();
    Ok(mesh.into())
}

fn keep_effects_as_they_look(cx: &mut Context, mesh: &mut Mesh) {
    layers::warn_if_blending_spreads(cx, mesh);
    if Packed::of(mesh).part_sets.contains(&0) {
        cx.warn("the part ids in the first UV set are replaced; put Merge after this node".into());
    }
    layers::keep_unmapped(mesh);
}

/// The groups that can each become one material, and each material's group.
fn drawn_together<'a>(materials: &[&'a Material]) -> (Vec<Vec<&'a Material>>, Vec<u32>) {
    let way_of_drawing =
        |material: &Material| (material.alpha == Alpha::Blend, material.transmission > 0.0, material.unlit);
    let mut groups: Vec<Vec<&Material>> = Vec::new();
    let mut of_materials = Vec::new();
    for &material in materials {
        let fits = |group: &Vec<&Material>| {
            let mut pairs = Map::ALL.into_iter().filter_map(|map| map.of(material).zip(filtering(group, map)));
            way_of_drawing(group[0]) == way_of_drawing(material)
                && (group[0].ior - material.ior).abs() < SAME_IOR
                && pairs.all(|(ours, others)| ours.nearest == others.nearest)
        };
        let index = groups.iter().position(fits).unwrap_or(groups.len());
        groups.resize_with(groups.len().max(index + 1), Vec::new);
        groups[index].push(material);
        of_materials.push(index as u32);
    }
    (groups, of_materials)
}

/// The texture whose filtering a group's map follows.
fn filtering<'a>(group: &[&'a Material], map: Map) -> Option<&'a Texture> {
    group.iter().find_map(|material| map.of(material))
}

/// Its factors leave the atlas's maps as they are.
fn without_maps(group: &[&Material], brightest: f32) -> Material {
    let any = |test: fn(&Material) -> bool| group.iter().any(|material| test(material));
    let alpha = match group[0].alpha {
        Alpha::Blend => Alpha::Blend,
        _ if any(|material| material.alpha != Alpha::Opaque) => Alpha::Cutout(0.5),
        _ => Alpha::Opaque,
    };
    Material {
        name: "Atlas".into(),
        base_color: Vec4::ONE,
        roughness: 1.0,
        metallic: 1.0,
        emissive: Vec3::splat(if any(|material| Map::Emissive.is_needed_by(material)) { brightest } else { 0.0 }),
        alpha,
        two_sided: any(|material| material.two_sided),
        transmission: f32::from(group[0].transmission > 0.0),
        ior: group[0].ior,
        unlit: group[0].unlit,
        ..Material::default()
    }
}

/// A further sheet takes over the set that its maps read if it can, since engines give materials few sets to choose from.
fn choose_uv_set(
    cx: &mut Context,
    mesh: &Mesh,
    materials: &[&Material],
    maps: &[Map],
    taken: &[usize],
) -> Result<usize> {
    if taken.is_empty() {
        return Ok(0);
    }
    let mut read = maps.iter().flat_map(|map| materials.iter().filter_map(|material| Some(map.of(material)?.uv_set)));
    if let Some(set) = read.find(|set| !taken.contains(set)) {
        cx.warn(format!("UV set {set} is replaced too, as some maps lie on it"));
        return Ok(set);
    }
    let is_free = |set: &usize| !taken.contains(set) && mesh.attribute(&names::uv(*set)).is_none();
    let Some(set) = (0..names::MAX_UV_SETS).find(is_free) else {
        fail!("maps that repeat differently need a UV set each, and all eight are taken");
    };
    Ok(set)
}
