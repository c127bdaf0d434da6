use std::sync::Arc;

use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::text::counted;
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::value::{Footprint, Mesh, Stored, Type, Value};
use kiln_graph::{Result, fail};
use kiln_shaders::table::MAX_IN_HALF_FLOATS;

use crate::choice::choice;
use crate::destruction::Health;
use crate::geometry::packed::{Packed, part_uvs, plant_count, renumber_plants, too_many_plants};
use crate::geometry::parts::{Parts, listing};
use crate::geometry::rebuild::split_between;
use crate::layers;

choice! {
    enum IdStore {
        UvSet("uv", "UV set"),
        Colors("colors", "Vertex colours"),
        Nowhere("none", "Nowhere"),
    }
}

pub fn node() -> NodeType {
    let help = "Joins meshes into one in which each vertex knows its part. Nothing is welded across parts. Particles, trails and beams go along, each with its own shader.";
    NodeType::new("destruction.merge", "Merge", Category::Destruction, help)
        .input(Input::wire("meshes", "Meshes", Type::Mesh).many().help("Any number. One that has no parts gets a part for each object."))
        .input(Input::choice("store", "Part id in", IdStore::OPTIONS).help(
            "A UV set holds the centre of the part's texel in the visibility texture. Colours hold its entry + 1, low byte in blue.",
        ))
        .input(Input::whole("uv_set", "UV set", 1, 0..=7).help("Which set takes the id. UVs that are there already move to a free set."))
        .output("mesh", "Mesh", Type::Mesh, "The merged mesh.", merged)
        .output("parts", "Parts", Type::Data, "Each part's name and bounds, in table order.", |cx| Ok(listing(&cx.shared(joined)?.mesh).into()))
}

struct Joined {
    mesh: Mesh,
    /// The UV sets in which the meshes had their part ids. They are free now.
    part_sets: Vec<usize>,
    /// It is one mesh as it came, with particles beside it.
    is_whole: bool,
}

impl Stored for Joined {
    fn measure(&self, footprint: &mut Footprint) {
        self.mesh.measure(footprint);
    }
}

fn joined(cx: &mut Context) -> Result<Joined> {
    let mut meshes = Vec::new();
    let mut health = Health::default();
    let mut packed = Packed::default();
    let mut plants = 0;
    let mut solids = Vec::new();
    for value in cx.values("meshes")? {
        if let Value::Mesh(mesh) = value {
            solids.push(Arc::unwrap_or_clone(mesh));
        }
    }
    let mut companions = layers::take_companions(&mut solids);
    if !companions.is_empty() && solids.len() <= 1 {
        // There is nothing to join, so the mesh keeps its parts and UV sets as they are.
        let mesh = solids.pop().unwrap_or_else(|| companions.remove(0));
        let mesh = Mesh { companions, ..mesh };
        cx.note(counted(mesh.with_companions().filter(|member| member.is_drawn_apart()).count(), "system"));
        return Ok(Joined { mesh, part_sets: Vec::new(), is_whole: true });
    }
    for mut mesh in solids {
        let of_mesh = Packed::of(&mesh);
        for &set in &of_mesh.part_sets {
            mesh.attributes.remove(&names::uv(set));
        }
        packed = packed.and(of_mesh);
        let mesh_plants = plant_count(&mesh);
        renumber_plants(&mut mesh, plants);
        plants += mesh_plants;
        health.take(&mut mesh);
        let parts = Parts::of(&mesh);
        mesh.set(names::PART, Attribute::labelled(Domain::Face, parts.of_faces, parts.names));
        meshes.push(mesh);
    }
    let is_renumbered = meshes.iter().filter(|mesh| mesh.hierarchy.is_some()).count() > 1;
    let mut mesh = layers::joined(meshes)?;
    let parts = Parts::of(&mesh).tidied(&mesh);
    health.give(&mut mesh, &parts);
    let mut mesh = split_between(&mesh, &parts.of_faces);
    let part_sets = std::mem::take(&mut packed.part_sets);
    packed.rewrite(&mut mesh);
    for warning in too_many_plants(plants).into_iter().chain(packed.stale_textures().filter(|_| is_renumbered)) {
        cx.warn(warning);
    }
    cx.note(if parts.names.len() == 1 {
        "1 part: try Break Up or Assign Parts".into()
    } else {
        counted(parts.names.len(), "part")
    });
    Ok(Joined { mesh: Mesh { companions, ..mesh }, part_sets, is_whole: false })
}

fn merged(cx: &mut Context) -> Result<Value> {
    let joined = cx.shared(joined)?;
    let mut mesh = joined.mesh.clone();
    if joined.is_whole {
        return Ok(mesh.into());
    }
    let parts = Parts::of(&mesh);
    mesh.attributes.remove(names::PART_COLOR);
    match IdStore::read(cx, "store")? {
        IdStore::UvSet => {
            if parts.names.len() > MAX_IN_HALF_FLOATS {
                cx.warn("with over a million parts, the engine must keep this UV set in full floats".into());
            }
            let set = cx.count("uv_set")?;
            crate::geometry::uv_sets::vacate(cx, &mut mesh, set..set + 1);
            mesh.set(names::uv(set), part_uvs(&parts));
        }
        IdStore::Colors if parts.names.len() >= 1 << 24 => {
            fail!("vertex colours cannot number {} parts", parts.names.len())
        }
        IdStore::Colors => mesh.set(names::PART_COLOR, parts.colors()),
        IdStore::Nowhere => {}
    }
    for name in joined.part_sets.iter().copied().map(names::uv) {
        mesh.attributes.entry(name).or_insert_with(|| part_uvs(&parts));
    }
    Ok(mesh.into())
}
