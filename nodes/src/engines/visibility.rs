use kiln_graph::value::effect::Visibility;
use kiln_graph::value::mesh::{Attribute, Domain};
use kiln_graph::value::unit_to_byte;
use kiln_shaders::engines::Engine;
use serde_json::json;

use super::package::Package;
use crate::geometry::parts::Parts;
use crate::table::Table;

pub fn add(package: &mut Package, mask: &Visibility) {
    let parts = Parts::of(&package.mesh);
    // Faces with no owner need a texel of their own, which is always whole.
    let has_strays = parts.of_faces.iter().any(|&part| part as usize >= parts.names.len());
    let table = Table::for_entries(parts.names.len() + usize::from(has_strays));
    let uvs = parts.of_faces.iter().map(|&part| table.uv((part as usize).min(parts.names.len()))).collect();
    package.recipe.part_uv = package.uv_set(Attribute::floats(Domain::Face, uvs));
    let health: Vec<u8> = (0..table.texels() as u32).map(|part| unit_to_byte(mask.health(part))).collect();
    package.facts["parts"] = json!({"uv_set": package.recipe.part_uv, "width": table.width, "height": table.height, "names": &parts.names[..], "health": health});
    match package.engine {
        Engine::Unreal => package.texture("kiln_health", [table.width, table.height], move |texel| [health[texel]; 3]),
        // Their run-time code makes a texture that it can write to.
        _ => package.recipe.textures.push("kiln_health"),
    }
}
