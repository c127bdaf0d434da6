use glam::{Vec2, Vec3};
use kiln_graph::value::effect::{Bend, Hit, Wind};
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::{Result, fail};
use kiln_shaders::engines::{Engine, UNREAL_HITS};
use serde_json::json;

use super::package::{Package, decimal, decimals, word_bytes};
use crate::geometry::pose::branch_table;
use crate::table::Table;

/// The tables that `bend.glsl` reads, one under the other.
const FIELDS: usize = 10;
/// No branch swings faster than this many radians a second.
const FASTEST: f32 = 32.0;

pub fn add(package: &mut Package, bend: &Bend) -> Result<()> {
    let mesh = package.mesh.clone();
    let Some((hierarchy, ids)) = mesh.hierarchy.as_ref().zip(mesh.ids(names::BRANCH, Domain::Point)) else {
        fail!("the mesh has lost its hierarchy")
    };
    let (branches, table) = (branch_table(hierarchy), Table::for_entries(hierarchy.branches.len()));
    let number = |name: &str, point: usize| mesh.attribute(name).map_or(0.0, |attribute| attribute.get(point).x);
    package.recipe.branch_uv =
        package.uv_set(Attribute::floats(Domain::Point, ids.iter().map(|&id| table.uv(id as usize)).collect()));
    let along = (0..ids.len()).map(|point| Vec2::new(number(names::CURVE_U, point), number(names::LEAF, point)));
    package.uv_set(Attribute::floats(Domain::Point, along.collect()));

    let reach =
        branches.iter().map(|branch| package.place(branch.pivot.into()).abs().max_element()).fold(1e-6, f32::max);
    let mut words = vec![0; FIELDS * table.texels()];
    for (index, branch) in branches.iter().enumerate() {
        let vectors = [
            package.place(branch.pivot.into()) / reach,
            package.direction(branch.chord.into()),
            Vec3::new(branch.attach_u, branch.give, branch.pace / FASTEST),
        ];
        let shares = vectors
            .into_iter()
            .flat_map(|vector| vector.to_array())
            .map(|share| (f64::from(share.clamp(-1.0, 1.0)) * 8_388_607.0 + 8_388_608.5) as u32);
        shares
            .chain([(branch.parent + 1) as u32])
            .enumerate()
            .for_each(|(field, word)| words[field * table.texels() + index] = word);
    }
    package.texture("kiln_branches", [table.width, FIELDS * table.height], move |texel| word_bytes(words[texel]));

    let wind = bend.wind.unwrap_or(Wind { push: Vec3::ZERO, gusts: 0.6, flutter: 1.0, speed: 1.0 });
    package.vector("kiln_wind", package.direction(wind.push));
    for (name, value) in [
        ("kiln_reach", reach),
        ("kiln_gusts", wind.gusts),
        ("kiln_flutter", wind.flutter),
        ("kiln_damping", bend.damping),
    ] {
        package.number(name, value);
    }
    if package.engine == Engine::Unreal {
        for (name, value) in
            [("kiln_flexibility", bend.flexibility), ("kiln_speed", bend.speed), ("kiln_wind_speed", wind.speed)]
        {
            package.parameter(name, decimal(value).into());
        }
        for slot in 0..UNREAL_HITS {
            for (part, value) in
                [("place", json!([0.0, 0.0, 0.0])), ("push", json!([0.0, 0.0, 0.0])), ("time", json!(0.0))]
            {
                package.parameter(&format!("kiln_hit{slot}_{part}"), value);
            }
        }
    } else {
        package.number("kiln_wind_time", 0.0);
    }

    let bead = |branch: usize, bead: &kiln_graph::value::mesh::Bead| {
        let [x, y, z] = package.place(bead.at).to_array();
        [x, y, z, bead.radius * package.engine.units_a_metre(), bead.u, branch as f32].map(decimal)
    };
    let beads: Vec<f64> = (0..branches.len())
        .flat_map(|branch| hierarchy.spine(branch).iter().flat_map(move |own| bead(branch, own)))
        .collect();
    let hit = |hit: &Hit| {
        let (push, speed) = (
            decimals(package.direction(hit.direction) * hit.force),
            hit.pace / branches.get(hit.branch as usize)?.pace,
        );
        Some(json!({"time": hit.time, "branch": hit.branch, "push": push, "speed": decimal(speed)}))
    };
    let hits: Vec<_> = bend.hits.iter().filter_map(hit).collect();
    package.facts["tree"] = json!({"flexibility": decimal(bend.flexibility), "speed": decimal(bend.speed), "wind_speed": decimal(wind.speed), "hits": hits, "beads": beads});
    Ok(())
}
