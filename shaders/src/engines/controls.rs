//! What a player needs to answer a game's calls: the ground's value, a part's health, and a hit.

use glam::{Vec2, Vec3};
use kiln_graph::value::Mesh;
use kiln_graph::value::field::Column;
use kiln_graph::value::layer::Layer;
use kiln_graph::value::mesh::{Attribute, names};

use super::manifest::{Ground, Hit, Lava, Parts, Tree};
use crate::Engine;
use crate::effects::bend::{BendEffect, LEVERAGE_AT_BASE, along_column, branch_column, branch_table};
use crate::effects::falls::FALLS;
use crate::effects::lava::{self, LavaEffect};
use crate::effects::visibility::VisibilityEffect;
use crate::lower::Program;
use crate::table::Table;

/// The ground's value is known on this many copies of a floor.
pub const MOST_GROUNDS: usize = 1024;

/// The set that holds a column; 0 if no layer reads it.
fn uv_set_of(program: &Program, column: Option<Column>) -> usize {
    let key = column.map(|column| column.key());
    program.uv_sets.iter().find(|set| Some(set.numbers[0].column.key()) == key).map_or(0, |set| set.index)
}

pub(super) fn lava(mesh: &Mesh, program: &Program, engine: Engine) -> Option<Lava> {
    let mut grounds = Vec::new();
    let mut flow = None;
    for layer in &mesh.layers {
        let Some(LavaEffect { record, .. }) = layer.effect() else { continue };
        flow.get_or_insert(record.look.flow);
        let name = |texture| program.bindings.name_of(&texture).unwrap_or_default().to_owned();
        let (start, arrival) = (name(lava::start_texture(&record.melt)), name(lava::arrival_texture(&record.melt)));
        for face in largest_faces(mesh, layer) {
            let [u, v] = uv_planes(mesh, layer, face, engine).unwrap_or_default();
            grounds.push(Ground {
                start: start.clone(),
                arrival: arrival.clone(),
                step_seconds: record.melt.step_seconds,
                rate: record.melt.rule.rate,
                threshold: record.melt.rule.threshold,
                u,
                v,
            });
        }
    }
    let &Ground { step_seconds, u, v, .. } = grounds.first()?;
    Some(Lava { step_seconds, flow: flow?, u, v, grounds })
}

/// The largest face of each copy that a layer covers.
fn largest_faces(mesh: &Mesh, layer: &Layer) -> Vec<usize> {
    let copies = layer.copies(mesh);
    let mut largest: Vec<Option<(f32, usize)>> = vec![None; layer.placements.len().clamp(1, MOST_GROUNDS)];
    for face in 0..mesh.faces.len() {
        if let Some(best) = largest.get_mut(copies.map_or(0, |copies| copies[face] as usize)) {
            let area = mesh.face_vector(face).length();
            if best.is_none_or(|(known, _)| area >= known) {
                *best = Some((area, face));
            }
        }
    }
    largest.into_iter().flatten().map(|(_, face)| face).collect()
}

fn uv_planes(mesh: &Mesh, layer: &Layer, face: usize, engine: Engine) -> Option<[[f32; 4]; 2]> {
    let uvs = layer.attribute(mesh, lava::UV)?;
    let corners = [0, 1, 2].map(|corner| mesh.faces.range(face).start + corner);
    let [a, b, c] = corners.map(|corner| engine.place(mesh.positions[mesh.faces.corners[corner] as usize]));
    let [at_a, at_b, at_c]: [Vec2; 3] =
        corners.map(|corner| uvs.get(mesh.element(uvs.domain, face, corner)).truncate().truncate());
    let normal = (b - a).cross(c - a);
    Some([0, 1].map(|axis| {
        let rise = (c - a).cross(normal) * (at_b - at_a)[axis] + normal.cross(b - a) * (at_c - at_a)[axis];
        let slope = rise / normal.length_squared().max(1e-30);
        slope.extend(at_a[axis] - slope.dot(a)).to_array()
    }))
}

pub(super) fn parts(mesh: &Mesh, program: &Program, name: &str) -> Option<Parts> {
    let effect = mesh.layers.iter().find_map(Layer::effect::<VisibilityEffect>)?;
    let table = effect.table(mesh);
    Some(Parts {
        uv_set: uv_set_of(program, Some(effect.part_column(mesh))),
        width: table.width,
        height: table.height,
        names: mesh.attribute(names::PART).map(Attribute::labels).unwrap_or_default().to_vec(),
        health: effect.bytes(table),
        file: format!("{name}_parts.json"),
        falls: program.bindings.textures.iter().any(|texture| texture.name == FALLS),
    })
}

pub(super) fn tree(mesh: &Mesh, program: &Program, engine: Engine) -> Option<Tree> {
    let effects = Vec::from_iter(mesh.layers.iter().filter_map(Layer::effect::<BendEffect>));
    let last = effects.last()?;
    let hierarchy = mesh.hierarchy.as_ref()?;
    let branches = branch_table(hierarchy);
    let mut beads = Vec::new();
    for branch in 0..branches.len() {
        for bead in hierarchy.spine(branch) {
            let Vec3 { x, y, z } = engine.place(bead.at);
            beads.extend([x, y, z, bead.radius * engine.units_a_metre(), bead.u, branch as f32]);
        }
    }
    let mut hits = Vec::new();
    for hit in effects.iter().flat_map(|effect| effect.record.hits.iter()) {
        hits.extend(branches.get(hit.branch as usize).map(|branch| Hit {
            time: hit.time,
            branch: hit.branch,
            push: engine.direction((hit.direction * hit.force).into()),
            speed: hit.pace / branch.pace,
        }));
    }
    let table = Table::for_entries(branches.len());
    Some(Tree {
        flexibility: last.record.flexibility,
        leverage_at_base: LEVERAGE_AT_BASE,
        speed: last.record.speed,
        wind_speed: last.wind_speed(),
        branch_uv_set: uv_set_of(program, branch_column(mesh)),
        along_uv_set: uv_set_of(program, along_column(mesh)),
        table_size: [table.width, table.height],
        hits,
        beads,
    })
}
