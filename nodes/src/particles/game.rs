//! What a player needs to keep the logs that particles read.

use std::collections::BTreeMap;

use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::Mesh;
use kiln_shaders::engines::Package;
use kiln_shaders::runtime::Module;
use serde_json::json;

use super::effect::{ParticleEffect, count, extent};
use super::logs::{Kind, Log};
use crate::game::{Plugin, Tables};

pub const PLUGIN: Plugin =
    Plugin { module: Module { name: "particles", source: include_str!("game.wgsl") }, add_tables };

/// How far back the log of poses reaches. A shader takes a row that is a minute later than a moment to be of the lap before.
const MIN_POSE_SECONDS: f32 = 0.1;
const MAX_POSE_SECONDS: f32 = 25.0;

/// Each log that a shader reads, by its first texel, with the seconds for which its rows matter.
fn logs_of(mesh: &Mesh, package: &Package) -> Result<BTreeMap<u32, (Log, f32)>> {
    let first_texel_of = |log: &Log| package.first_texel_of(package.name_of(log.texture().key())?);
    let mut logs = BTreeMap::new();
    let mut longest = MIN_POSE_SECONDS;
    for member in mesh.with_companions() {
        for layer in &member.layers {
            let Some(effect) = layer.effect::<ParticleEffect>() else { continue };
            longest = longest.max(effect.figure.memory());
            for log in effect.logs(member, layer)? {
                if let Some(first_texel) = first_texel_of(&log) {
                    let (_, seconds) = logs.entry(first_texel).or_insert((log, 0.0f32));
                    *seconds = seconds.max(effect.figure.memory());
                }
            }
        }
    }
    if let Some(first_texel) = first_texel_of(&Log::POSES) {
        logs.insert(first_texel, (Log::POSES, longest.min(MAX_POSE_SECONDS)));
    }
    Ok(logs)
}

fn add_tables(mesh: &Mesh, package: &mut Package, tables: &mut Tables, _: &Progress) -> Result<()> {
    let mut trails = false;
    for (first_texel, (log, seconds)) in logs_of(mesh, package)? {
        trails |= matches!(log.kind, Kind::Frames | Kind::WorldEvents(_));
        let [kind, subject] = match &log.kind {
            Kind::Frames => [0, 0],
            Kind::Value(uniform) => {
                let name = package.name_of(*uniform).unwrap_or_default().to_owned();
                [1, package.watch(&name)]
            }
            Kind::WorldEvents(name) => [2, package.listen_for(name)],
            Kind::OwnEvents(name) => [3, package.listen_for(name)],
            Kind::Poses => [4, 0],
        };
        let wholes = [kind, subject, first_texel as usize, log.rows, log.numbers_a_row()];
        tables.numbers("logs", wholes.into_iter().map(|whole| whole as f64).chain([seconds.into()]));
    }
    if !mesh.has_particles() {
        return Ok(());
    }
    let solid = mesh.bounds().filter(|_| !mesh.is_drawn_apart());
    let corners = solid.into_iter().chain(extent(mesh)).flatten().map(|corner| tables.engine.place(corner));
    let shown = crate::geometry::boxes::around(corners).map(|corner| corner.to_array().map(|x| x.clamp(-1e9, 1e9)));
    package.manifest.facts.insert("particles".into(), json!({"trails": trails, "count": count(mesh), "box": shown}));
    Ok(())
}
