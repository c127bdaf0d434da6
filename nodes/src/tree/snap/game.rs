//! What a player needs to break off the branch that a hit has struck.

use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::Mesh;
use kiln_shaders::engines::Package;
use kiln_shaders::runtime::Module;

use super::effect::{HOLDS_FOR, NEVER, SNAPS, SnapEffect};
use crate::events::HIT;
use crate::game::{Plugin, Tables};

pub const PLUGIN: Plugin = Plugin { module: Module { name: "snap", source: include_str!("game.wgsl") }, add_tables };

fn add_tables(mesh: &Mesh, package: &mut Package, tables: &mut Tables, _: &Progress) -> Result<()> {
    let Some((effect, hierarchy)) = mesh.effect::<SnapEffect>().zip(mesh.hierarchy.as_ref()) else { return Ok(()) };
    let Some((first_texel, hits)) = package.first_texel_of(SNAPS).zip(package.event_number(HIT)) else { return Ok(()) };
    tables.integers("snap_places", [first_texel, hits]);
    tables.numbers("snap_rule", [effect.above, HOLDS_FOR].map(f64::from));
    let ends = hierarchy.branches.iter().map(|branch| if branch.parent.is_some() { branch.family_end } else { 0 });
    tables.integers("family_ends", ends);
    let times = effect.timed_snaps(mesh).into_iter().map(|snap| snap.map_or(NEVER, |snap| snap.time));
    tables.numbers("timed_snaps", times.map(f64::from));
    Ok(())
}
