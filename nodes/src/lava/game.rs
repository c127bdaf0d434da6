//! What a player needs to give the ground's value.

use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::mesh::Attribute;
use kiln_graph::value::{Melt, Mesh};
use kiln_shaders::engines::Package;
use kiln_shaders::runtime::Module;
use serde_json::json;

use super::INERT_BELOW;
use super::effect::{LavaEffect, NEVER, UV};
use crate::game::{Plugin, Tables};

pub const PLUGIN: Plugin = Plugin { module: Module { name: "lava", source: include_str!("game.wgsl") }, add_tables };

fn add_tables(mesh: &Mesh, package: &mut Package, tables: &mut Tables, _: &Progress) -> Result<()> {
    // For each face, the last melt that covers it, and the UVs that its layer keeps.
    let mut floors: Vec<Option<(u32, &Attribute)>> = vec![None; mesh.faces.len()];
    let mut melts: Vec<&Melt> = Vec::new();
    for layer in &mesh.layers {
        let Some((lava, uvs)) = layer.effect::<LavaEffect>().zip(layer.attribute(mesh, UV)) else { continue };
        let known = melts.iter().position(|melt| melt.arrival.id() == lava.melt.arrival.id());
        let number = known.unwrap_or(melts.len());
        melts.extend(known.is_none().then_some(&lava.melt));
        let copies = layer.copies(mesh);
        for (face, floor) in floors.iter_mut().enumerate() {
            if copies.is_none_or(|copies| copies[face] != Attribute::NO_ID) {
                *floor = Some((number as u32, uvs));
            }
        }
    }
    let Some(first) = melts.first() else { return Ok(()) };
    package.manifest.facts.insert("lava".into(), json!({"step_seconds": first.step_seconds}));
    add_melts(&melts, tables);

    let triangles = mesh.triangles();
    let mut grounds = Vec::new();
    for (corners, &face) in triangles.corners.iter().zip(&triangles.faces) {
        if let Some((melt, uvs)) = floors[face as usize] {
            let places = corners.map(|corner| mesh.positions[mesh.faces.corners[corner as usize] as usize]);
            grounds.push((
                melt,
                places,
                corners.map(|corner| uvs.get(mesh.element(uvs.domain, face as usize, corner as usize))),
            ));
        }
    }
    let surface = tables.add_surface(grounds.iter().map(|(_, places, _)| *places));
    tables.integers("ground_surface", [surface.root, surface.first_triangle]);
    tables.integers("ground_melts", surface.order.iter().map(|&(index, _)| grounds[index].0));
    for (axis, name) in ["ground_us", "ground_vs"].into_iter().enumerate() {
        let of_corners =
            |&(index, order): &(usize, [usize; 3])| Vec3::from(order.map(|corner| grounds[index].2[corner][axis]));
        tables.vectors(name, surface.order.iter().map(of_corners));
    }
    tables.vectors("ground_up", [tables.engine.direction(Vec3::Y.into()).into()]);
    Ok(())
}

fn add_melts(melts: &[&Melt], tables: &mut Tables) {
    let mut first_texel = 0;
    for melt in melts {
        let [width, height, first] = [melt.width, melt.height, first_texel].map(|count| count as f64);
        tables.numbers(
            "melts",
            [width, height, first, melt.step_seconds, melt.rule.rate.into(), melt.rule.threshold.into()],
        );
        let start = |&[red, _, blue, alpha]: &[u8; 4]| match alpha {
            ..INERT_BELOW => u32::MAX,
            _ => u32::from_le_bytes([red, blue, 0, 0]),
        };
        tables.integers("melt_starts", melt.start.as_chunks().0.iter().map(start));
        tables.integers("melt_arrivals", melt.arrival.iter().map(|step| NEVER.min(*step)));
        first_texel += melt.width * melt.height;
    }
}
