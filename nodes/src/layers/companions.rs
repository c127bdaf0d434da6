//! Meshes that are drawn apart, such as particles: how they travel with another, and how they are baked.

use std::sync::Arc;

use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::field::{Column, Field, Op, evaluate};
use kiln_graph::value::layer::compose;
use kiln_graph::value::mesh::{Attribute, Domain, Values, names};
use kiln_graph::value::{Alpha, Mesh};

use super::fields::attributes_read;
use super::{joined, with_rig_at};
use crate::geometry::rebuild::keep_faces;

/// The name under which a layer can provide a colour and an alpha, which a bake puts into the vertex colours.
pub const TINT: &str = "tint";
/// The same for the first UV set, which reads its picture.
pub const PICTURE_UV: &str = "picture_uv";

/// Changes a mesh, and each of its companions.
pub fn on_each(mesh: &mut Mesh, mut change: impl FnMut(&mut Mesh) -> Result<()>) -> Result<()> {
    mesh.companions.iter_mut().try_for_each(&mut change)?;
    change(mesh)
}

/// Takes out of `meshes` those that are drawn apart, and the companions of all, in their order.
pub fn take_companions(meshes: &mut Vec<Mesh>) -> Vec<Mesh> {
    let mut apart = Vec::new();
    for mut mesh in std::mem::take(meshes) {
        let companions = std::mem::take(&mut mesh.companions);
        if mesh.is_drawn_apart() {
            apart.push(mesh)
        } else {
            meshes.push(mesh)
        }
        apart.extend(companions);
    }
    apart
}

/// The mesh and its companions as one, posed at a time, with only the particles that live then. A rig stays.
pub fn shown_now(mesh: Arc<Mesh>, time: f64, progress: &Progress) -> Result<Arc<Mesh>> {
    if !mesh.has_particles() {
        return with_rig_at(mesh, time, progress);
    }
    let mut shown = Vec::new();
    for member in mesh.with_companions() {
        let mut member = Mesh { companions: Vec::new(), ..member.clone() };
        if member.is_drawn_apart() {
            member = living(member, time, progress)?;
        }
        shown.push(Arc::unwrap_or_clone(with_rig_at(Arc::new(member), time, progress)?));
    }
    // Faces that hold nothing would still give their attributes to the others.
    if shown.iter().any(|member| !member.faces.is_empty()) {
        shown.retain(|member| !member.faces.is_empty());
    }
    Ok(Arc::new(joined(shown)?))
}

/// The faces that show at a time, with their tint and their picture.
fn living(mut mesh: Mesh, time: f64, progress: &Progress) -> Result<Mesh> {
    let composed = compose(&mesh, &mesh.layers)?;
    if let Some(uv) = composed.provided.get(PICTURE_UV) {
        let data = evaluate(std::slice::from_ref(uv), &mesh, Domain::Corner, time, progress)?.concat().into();
        mesh.set(names::uv(0), Attribute { domain: Domain::Corner, values: Values::Floats { width: 2, data } });
    }
    for (id, drawing) in &composed.drawings {
        let Some(layer) = mesh.layer(*id).filter(|layer| layer.effect.is_drawn_apart()) else { continue };
        let picture = layer.effect.baked_picture()?;
        for material in mesh.materials.iter_mut().map(Arc::make_mut) {
            material.unlit |= drawing.unlit;
            if let Some(picture) = &picture {
                material.base_color_map = Some(picture.clone().into());
                material.alpha = Alpha::Cutout(0.5);
            }
            if drawing.blend.is_some() {
                material.alpha = Alpha::Blend;
            }
        }
    }
    let mut fields = vec![composed.health];
    if let Some(tint) = composed.provided.get(TINT) {
        let colors = mesh.attribute(names::COLOR).filter(|colors| colors.width() == 4);
        fields.push(colors.map_or(tint.clone(), |colors| tint * Field::from(Column::of(colors))).then(Op::Saturate));
    }
    let is_on_points = attributes_read(&fields, &mesh).iter().all(|attribute| attribute.domain == Domain::Point);
    let domain = if is_on_points { Domain::Point } else { Domain::Corner };
    let mut results = evaluate(&fields, &mesh, domain, time, progress)?.into_iter();
    let health = results.next().unwrap_or_default();
    if let Some(tints) = results.next().filter(|tints| tints.iter().any(|number| *number != 1.0)) {
        mesh.set(names::COLOR, Attribute { domain, values: Values::Floats { width: 4, data: tints.into() } });
    }
    Ok(keep_faces(&mesh, |face| health[mesh.element(domain, face, mesh.faces.range(face).start)] > 0.0))
}
