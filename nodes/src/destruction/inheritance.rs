//! A Visibility Mask through nodes that make other parts. A mesh has one table of parts, and so one such layer.

use std::sync::Arc;

use kiln_graph::eval::Context;
use kiln_graph::value::mesh::{Attribute, Domain, Groups, names};
use kiln_graph::value::{Buffer, Mesh};

use super::destroyed::mask_and_parts;
use super::effect::{Harm, Visibility, VisibilityEffect, Wound, health_of_texel};
use crate::geometry::packed::Packed;
use crate::geometry::parts::Parts;
use crate::layers::{self, is};

fn in_order(mut wounds: Vec<Wound>) -> Buffer<Wound> {
    wounds.sort_by(|a, b| a.time.total_cmp(&b.time));
    wounds.into()
}

/// Two masks of the same parts as one.
pub fn combined(first: &VisibilityEffect, second: &VisibilityEffect, time: f64) -> VisibilityEffect {
    let health = second.health.iter().enumerate().map(|(part, health)| health * first.health.get(part).unwrap_or(&1.0));
    let mut wounds = [&first.wounds[..], &second.wounds[..]].concat();
    wounds.retain(|wound| (wound.part as usize) < second.health.len());
    let harms = [&first.harms[..], &second.harms].concat();
    VisibilityEffect::new(health.collect(), harms, in_order(wounds), time)
}

/// The masks of the meshes that a node takes in, as one over all their parts.
#[derive(Default)]
pub struct Health {
    health: Vec<f64>,
    /// The health at the time of the evaluation.
    shown: Vec<f64>,
    harms: Vec<(usize, Harm)>,
    wounds: Vec<Wound>,
    is_masked: bool,
}

impl Health {
    /// The attribute in which faces take their old parts through the node.
    pub const OLD_PART: &str = ".old_part";
    pub const MIXED: &str = "a new part spans several that Visibility Mask had hurt, and has the health of just one";

    /// Takes in a mesh's mask, and marks each face with its part. A mesh with no mask stays as it is.
    pub fn take(&mut self, mesh: &mut Mesh) {
        let Some((mask, parts)) = mask_and_parts(mesh) else {
            return;
        };
        // 0 is for faces with no mask, as joining fills that in.
        let first = self.health.len();
        let old_part = |&part: &u32| if (part as usize) < mask.health.len() { first as u32 + part + 1 } else { 0 };
        let marks = Attribute::ids(Domain::Face, parts.iter().map(old_part).collect());
        self.health.extend_from_slice(&mask.health);
        self.shown.extend((0..mask.health.len() as u32).map(|part| health_of_texel(mask.record.health(part))));
        self.harms.extend(mask.harms.iter().map(|harm| (first, harm.clone())));
        self.wounds.extend(mask.wounds.iter().map(|wound| Wound { part: wound.part + first as u32, ..*wound }));
        self.is_masked = true;
        mesh.set(Self::OLD_PART, marks);
    }

    /// Gives the mesh these parts, each with the health of the old part that it came from. Gives
    /// whether a part came from several that differed.
    pub fn give(self, mesh: &mut Mesh, parts: &Parts) -> bool {
        mesh.set(names::PART, Attribute::labelled(Domain::Face, parts.of_faces.clone(), parts.names.clone()));
        let marks = mesh.attributes.remove(Self::OLD_PART);
        let (Some(marks), Some(index)) = (marks, mesh.layers.iter().position(is::<VisibilityEffect>)) else {
            layers::remove(mesh, is::<VisibilityEffect>);
            return false;
        };
        let mut is_hurt = Vec::from_iter(self.health.iter().map(|health| *health < 1.0 || !self.harms.is_empty()));
        for wound in &self.wounds {
            is_hurt[wound.part as usize] = true;
        }
        let mut origins: Vec<Option<usize>> = vec![None; parts.names.len()];
        let mut is_mixed = false;
        for (&part, &mark) in parts.of_faces.iter().zip(marks.words()) {
            if let (Some(origin), Some(old)) = (origins.get_mut(part as usize), (mark as usize).checked_sub(1)) {
                let first = *origin.get_or_insert(old);
                is_mixed |= first != old && (is_hurt[first] || is_hurt[old]);
            }
        }

        let gather = |value: &dyn Fn(usize) -> Option<f64>, otherwise: f64| -> Buffer<f64> {
            origins.iter().map(|origin| origin.and_then(value).unwrap_or(otherwise)).collect()
        };
        let heirs =
            Groups::new(self.health.len() + 1, origins.iter().map(|origin| origin.unwrap_or(self.health.len()) as u32));
        let mut wounds = Vec::new();
        for wound in &self.wounds {
            wounds.extend(heirs.get(wound.part as usize).iter().map(|&part| Wound { part, ..*wound }));
        }
        let harm = |(first, harm): &(usize, Harm)| Harm {
            shares: gather(&|old| harm.shares.get(old.checked_sub(*first)?).copied(), 0.0),
            amount: harm.amount.clone(),
        };
        mesh.layers[index].effect = Arc::new(VisibilityEffect {
            health: gather(&|old| Some(self.health[old]), 1.0),
            harms: self.harms.iter().map(harm).collect(),
            wounds: in_order(wounds),
            record: Visibility::new(&gather(&|old| Some(self.shown[old]), 1.0)),
        });
        is_mixed
    }

    pub fn is_masked(&self) -> bool {
        self.is_masked
    }
}

/// The mesh with other parts, which its mask and its packed ids follow.
pub fn with_parts(cx: &mut Context, mut mesh: Mesh, parts: &Parts) -> Mesh {
    let packed = Packed::of(&mesh);
    let mut health = Health::default();
    health.take(&mut mesh);
    if health.give(&mut mesh, parts) {
        cx.warn(Health::MIXED.into());
    }
    packed.rewrite(&mut mesh);
    mesh
}
