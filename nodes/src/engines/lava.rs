use glam::{Vec2, Vec3};
use kiln_graph::value::effect::Lava;
use kiln_graph::value::mesh::names;
use kiln_graph::value::{Melt, Mesh};
use kiln_graph::{Result, fail};
use kiln_shaders::engines::Engine;
use serde_json::json;

use super::package::{Package, decimal, decimals, word_bytes};

/// The largest word, which stands for never.
const NEVER: u32 = 0xFF_FFFF;

/// Whether the lava shows on a face.
fn melts(mesh: &Mesh, lava: &Lava, face: usize) -> bool {
    let id = mesh.ids(names::MATERIAL, kiln_graph::value::mesh::Domain::Face).map_or(0, |ids| ids[face] as usize);
    lava.material.is_empty() || mesh.materials.get(id).is_some_and(|material| material.name == lava.material)
}

/// U and V as functions of a place, from the floor's largest face: three slopes and a constant each.
fn uv_planes(package: &Package, lava: &Lava) -> Option<[[f64; 4]; 2]> {
    let (mesh, uvs) = (&package.mesh, package.mesh.attribute(&names::uv(0))?);
    let area = |face: &usize| mesh.face_vector(*face).length();
    let face =
        (0..mesh.faces.len()).filter(|&face| melts(mesh, lava, face)).max_by(|a, b| area(a).total_cmp(&area(b)))?;
    let corners = [0, 1, 2].map(|corner| mesh.faces.range(face).start + corner);
    let [a, b, c] = corners.map(|corner| package.place(mesh.positions[mesh.faces.corners[corner] as usize]));
    let [at_a, at_b, at_c]: [Vec2; 3] =
        corners.map(|corner| uvs.get(mesh.element(uvs.domain, face, corner)).truncate().truncate());
    let normal = (b - a).cross(c - a);
    Some([0, 1].map(|axis| {
        let slope = ((c - a).cross(normal) * (at_b - at_a)[axis] + normal.cross(b - a) * (at_c - at_a)[axis])
            / normal.length_squared().max(1e-30);
        let [x, y, z] = decimals(slope);
        [x, y, z, decimal(at_a[axis] - slope.dot(a))]
    }))
}

pub fn add(package: &mut Package, lava: &Lava) -> Result<()> {
    let Lava { melt, look, .. } = lava;
    if melt.floor_left.last().is_some_and(|&(step, _)| step >= NEVER) {
        fail!("the melt takes more than {NEVER} steps, which an engine's texture cannot count; raise the melt value");
    }
    let (size, start, arrival) = ([melt.width, melt.height], melt.start.clone(), melt.arrival.clone());
    package.texture("kiln_start", size, move |texel| [0, 3, 2].map(|channel| start[4 * texel + channel]));
    package.texture("kiln_arrival", size, move |texel| {
        word_bytes(if arrival[texel] == Melt::NEVER { NEVER } else { arrival[texel] })
    });
    // A base colour map stands in for the rock's own colour.
    let is_mapped = package
        .mesh
        .materials
        .iter()
        .any(|own| own.base_color_map.is_some() && (lava.material.is_empty() || own.name == lava.material));
    package.vector("kiln_rock_color", if is_mapped { Vec3::splat(0.8) } else { look.rock_color });
    package.vector("kiln_stone_color", if is_mapped { Vec3::ONE } else { look.stone_color });
    package.vector("kiln_lava_color", look.lava_color);
    for (name, value) in [
        ("kiln_rate", melt.rule.rate as f32),
        ("kiln_threshold", melt.rule.threshold as f32),
        ("kiln_warning_steps", look.warning_seconds / melt.step_seconds as f32),
        ("kiln_glow", look.glow),
        ("kiln_plates", look.plates),
        ("kiln_crust", look.crust),
        ("kiln_depth", look.depth * package.engine.units_a_metre()),
    ] {
        package.number(name, value);
    }
    if package.engine == Engine::Unreal {
        for (name, value) in [
            ("kiln_steps_per_second", 1.0 / melt.step_seconds),
            ("kiln_steps_then", 0.0),
            ("kiln_then", 0.0),
            ("kiln_flow", decimal(look.flow)),
        ] {
            package.parameter(name, value.into());
        }
    } else {
        package.number("kiln_steps", 0.0);
        package.number("kiln_drift", 0.0);
        package.recipe.numbers.push("kiln_melts");
    }
    let [u, v] = uv_planes(package, lava).unwrap_or_default();
    package.facts["lava"] = json!({"step_seconds": melt.step_seconds, "flow": decimal(look.flow), "u": u, "v": v});
    package.recipe.lava = true;
    Ok(())
}
