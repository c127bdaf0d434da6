//! What a player needs to hit a branch.

use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::Mesh;
use kiln_graph::value::layer::Layer;
use kiln_shaders::engines::Package;
use kiln_shaders::runtime::Module;
use kiln_shaders::table::Table;
use serde_json::json;

use super::effect::{BendEffect, HITS, along_column, branch_column};
use crate::game::{Plugin, Tables};
use crate::geometry::hierarchy::branch_points_of;

/// A swing is over once its age times its speed and its damping passes this.
const DIED_DOWN: f32 = 1.25;

pub const PLUGIN: Plugin = Plugin { module: Module { name: "tree", source: include_str!("game.wgsl") }, add_tables };

fn add_tables(mesh: &Mesh, package: &mut Package, tables: &mut Tables, _: &Progress) -> Result<()> {
    let bends = mesh.layers.iter().filter_map(Layer::effect::<BendEffect>);
    let slowest_decay = bends.map(|bend| bend.damping * bend.speed).reduce(f32::min);
    let (Some(decay), Some(hierarchy), Some(points)) = (slowest_decay, &mesh.hierarchy, branch_points_of(mesh)) else {
        return Ok(());
    };
    let triangles = mesh.triangle_points(&mesh.triangles());
    let surface =
        tables.add_surface(triangles.iter().map(|corners| corners.map(|point| mesh.positions[point as usize])));
    let table = Table::for_entries(hierarchy.branches.len());
    tables.integers("branch_surface", [surface.root, surface.first_triangle, table.width as u32, table.height as u32]);
    let corners =
        || surface.order.iter().map(|&(index, order)| order.map(|corner| points[triangles[index][corner] as usize]));
    tables.integers("triangle_branches", corners().map(|[first, ..]| first.limb));
    tables.vectors("triangle_alongs", corners().map(|corners| Vec3::from(corners.map(|corner| corner.u))));

    package.set_lifetime(&HITS, DIED_DOWN / decay);
    let [branch_uv_set, along_uv_set] =
        [branch_column(mesh), along_column(mesh)].map(|column| package.uv_set_of(column));
    package.manifest.facts.insert("tree".into(), json!({"branch_uv_set": branch_uv_set, "along_uv_set": along_uv_set}));
    Ok(())
}
