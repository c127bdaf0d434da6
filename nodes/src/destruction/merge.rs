use std::sync::Arc;

use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::text::counted;
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::value::{Mesh, Type, Value};
use kiln_graph::{Result, fail};

use crate::choice::choice;
use crate::effects::flatten;
use crate::geometry::join::join;
use crate::geometry::parts::{Parts, listing};
use crate::geometry::rebuild::split_between;
use crate::table::{MOST_IN_HALF_FLOATS, Table};

choice! {
    enum IdStore {
        UvSet("uv", "UV set"),
        Colors("colors", "Vertex colours"),
        Nowhere("none", "Nowhere"),
    }
}

pub fn node() -> NodeType {
    let help = "Joins meshes into one in which each vertex knows its part. Nothing is welded across parts.";
    NodeType::new("destruction.merge", "Merge", Category::Destruction, help)
        .input(Input::wire("meshes", "Meshes", Type::Mesh).many().help("Any number. One that has no parts gets a part for each object."))
        .input(Input::choice("store", "Part id in", IdStore::OPTIONS).help(
            "A UV set holds the centre of the part's texel in the visibility texture. Colours hold its entry + 1, low byte in blue.",
        ))
        .input(Input::whole("uv_set", "UV set", 1, 0..=7).help("Which set takes the id. UVs that are there already move to a free set."))
        .output("mesh", "Mesh", Type::Mesh, "The merged mesh.", merged)
        .output("parts", "Parts", Type::Data, "Each part's name and bounds, in table order.", |cx| Ok(listing(&*cx.shared(joined)?).into()))
}

fn joined(cx: &mut Context) -> Result<Mesh> {
    let mut meshes = Vec::new();
    for value in cx.values("meshes")? {
        if let Value::Mesh(mesh) = value {
            let mesh = flatten(cx, mesh);
            meshes.push(Parts::of(&mesh).given_to(&mesh));
        }
    }
    let mesh = join(&meshes.iter().collect::<Vec<_>>())?;
    let parts = Parts::of(&mesh).tidied(&mesh);
    cx.note(if parts.names.len() == 1 {
        "1 part: try Assign Parts or Fracture".into()
    } else {
        counted(parts.names.len(), "part")
    });
    Ok(split_between(&parts.given_to(&mesh), &parts.of_faces))
}

fn merged(cx: &mut Context) -> Result<Value> {
    let mut mesh = Arc::unwrap_or_clone(cx.shared(joined)?);
    let parts = Parts::of(&mesh);
    mesh.attributes.remove(names::PART_COLOR);
    match IdStore::read(cx, "store")? {
        IdStore::UvSet => {
            if parts.names.len() > MOST_IN_HALF_FLOATS {
                cx.warn("with over a million parts, the engine must keep this UV set in full floats".into());
            }
            // Faces with no owner read the last texel, which is unused, and so always shown, unless the table is full.
            let table = Table::for_entries(parts.names.len());
            let uvs = parts.of_faces.iter().map(|&part| table.uv((part as usize).min(table.texels() - 1))).collect();
            let set = cx.count("uv_set")?;
            crate::geometry::uv_sets::vacate(cx, &mut mesh, set..set + 1);
            mesh.set(names::uv(set), Attribute::floats(Domain::Face, uvs));
        }
        IdStore::Colors if parts.names.len() >= 1 << 24 => {
            fail!("vertex colours cannot number {} parts", parts.names.len())
        }
        IdStore::Colors => mesh.set(names::PART_COLOR, parts.colors()),
        IdStore::Nowhere => {}
    }
    Ok(mesh.into())
}
