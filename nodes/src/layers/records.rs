//! The adapter between layers and the four records of `Mesh::effects`, which programs can read and set.

use std::sync::Arc;

use kiln_graph::Result;
use kiln_graph::value::Mesh;
use kiln_graph::value::effect::Effects;
use kiln_graph::value::field::Field;
use kiln_graph::value::layer::{Effect, Layer};
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_shaders::effects::bend::BendEffect;
use kiln_shaders::effects::displace::{self, DisplaceEffect, largest_texel};
use kiln_shaders::effects::lava::{self, LavaEffect};
use kiln_shaders::effects::visibility::VisibilityEffect;

use super::{add, coverage, is, remove};

fn last<T: Effect>(mesh: &Mesh) -> Option<(&Layer, &T)> {
    mesh.layers.iter().rev().find_map(|layer| Some((layer, layer.effect()?)))
}

fn records(mesh: &Mesh) -> Effects {
    // A record has no way to say that it covers only some faces, or has been applied.
    let displace =
        last::<DisplaceEffect>(mesh).filter(|(layer, own)| own.applied.is_none() && layer.copies(mesh).is_none());
    Effects {
        lava: last::<LavaEffect>(mesh).map(|(_, effect)| effect.record.clone()),
        visibility: last::<VisibilityEffect>(mesh).map(|(_, effect)| effect.record.clone()),
        bend: last::<BendEffect>(mesh).map(|(_, effect)| effect.record.clone()),
        displace: displace.map(|(_, effect)| effect.record.clone()),
    }
}

pub(super) fn mirror(mesh: &mut Mesh) {
    mesh.effects = records(mesh);
}

/// The mesh with a layer for each record that has been set, and none for each that has been cleared.
pub fn adopted(mesh: Arc<Mesh>) -> Arc<Mesh> {
    let known = records(&mesh);
    if known == mesh.effects {
        return mesh;
    }
    let mut mesh = Arc::unwrap_or_clone(mesh);
    let wanted = mesh.effects.clone();
    // A mesh with no room for another layer keeps those that it has.
    adopt(&mut mesh, wanted, &known).ok();
    mirror(&mut mesh);
    Arc::new(mesh)
}

fn adopt(mesh: &mut Mesh, wanted: Effects, known: &Effects) -> Result<()> {
    if wanted.lava != known.lava {
        remove(mesh, is::<LavaEffect>);
        if let Some(record) = wanted.lava {
            add_lava(mesh, record.into())?;
        }
    }
    if wanted.visibility != known.visibility {
        remove(mesh, is::<VisibilityEffect>);
        if let Some(record) = wanted.visibility {
            add(mesh, VisibilityEffect::from(record), Vec::new(), None)?;
        }
    }
    if wanted.displace != known.displace {
        remove(mesh, is::<DisplaceEffect>);
        if let Some(record) = wanted.displace {
            let blend = Field::number(record.blend);
            let largest_texel = largest_texel(&record.map);
            add_displace(
                mesh,
                DisplaceEffect { record, blend, placement: mesh.placement, largest_texel, applied: None },
            )?;
        }
    }
    if wanted.bend != known.bend {
        remove(mesh, is::<BendEffect>);
        if let Some(record) = wanted.bend.filter(|_| mesh.hierarchy.is_some()) {
            add(mesh, BendEffect::from(record), Vec::new(), None)?;
        }
    }
    Ok(())
}

fn kept(mesh: &Mesh, pairs: &[(&str, &str)]) -> Vec<(String, Attribute)> {
    pairs.iter().filter_map(|&(own, source)| Some((own.to_owned(), mesh.attribute(source)?.clone()))).collect()
}

/// It takes the place of lava that it would cover whole.
pub fn add_lava(mesh: &mut Mesh, effect: LavaEffect) -> Result<()> {
    let material = &effect.record.material;
    remove(mesh, |layer| {
        layer.effect::<LavaEffect>().is_some_and(|other| material.is_empty() || other.record.material == *material)
    });
    let covered = (!material.is_empty()).then(|| faces_with_material(mesh, material));
    let attributes = kept(mesh, &[(lava::UV, &names::uv(0))]);
    add(mesh, effect, attributes, covered)
}

/// What [`add`] takes for a layer that covers one material.
pub fn faces_with_material(mesh: &Mesh, name: &str) -> Attribute {
    let ids = mesh.ids(names::MATERIAL, Domain::Face);
    let is_named = Vec::from_iter(mesh.materials.iter().map(|material| material.name == name));
    coverage((0..mesh.faces.len()).map(|face| is_named.get(ids.map_or(0, |ids| ids[face] as usize)) == Some(&true)))
}

pub fn add_displace(mesh: &mut Mesh, effect: DisplaceEffect) -> Result<()> {
    let [map_uv, normal_uv] = [effect.record.uv_set, effect.record.normal_uv_set].map(names::uv);
    let attributes = kept(
        mesh,
        &[(displace::MAP_UV, &map_uv), (displace::NORMAL_UV, &normal_uv), (displace::TANGENT, names::TANGENT)],
    );
    add(mesh, effect, attributes, None)
}
