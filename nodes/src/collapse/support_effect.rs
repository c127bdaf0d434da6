//! The layer that knows what holds a mesh's parts up, and lets them fall in a game.

use std::sync::{Arc, Mutex};

use crate::destruction::effect::VisibilityEffect;
use glam::Affine3A;
use kiln_graph::Result;
use kiln_graph::eval::{Key, Progress};
use kiln_graph::value::layer::{Effect, Fields, Instance, Layer, Order};
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::value::{Buffer, Footprint, Mesh, Stored};

use super::falls;
use crate::geometry::boxes::around;
use crate::geometry::parts::Parts;
use crate::geometry::structure::Structure;
use crate::layers::{add, is, pose_at, remove};

/// Among the layer's attributes, a number on corners: 1 where the ground or an anchor holds the mesh. It goes with
/// the surface, so that parts which later nodes cut or join are held where the old ones were.
const HELD: &str = "held";
/// A part touches the ground within this share of its size.
const GROUND_SLACK: f32 = 1e-3;

#[derive(Debug)]
pub struct SupportEffect {
    gap: f32,
    /// The structure that was last asked for, under the key of its mesh.
    known: Mutex<Option<(Key, Arc<Structure>)>>,
}

/// What an artist can say about what holds a mesh up.
#[derive(Clone, Debug, Default)]
pub struct SupportSettings {
    /// Parts are bonded across this many metres.
    pub gap: f32,
    /// The ground holds what lies this far above the lowest point.
    pub depth: f32,
    /// For each part; empty for none.
    pub is_anchored: Vec<bool>,
}

impl SupportEffect {
    /// Its gap grows with the longest axis of any of the transforms, so that no bond is lost.
    fn scaled(&self, transforms: impl IntoIterator<Item = Affine3A>) -> Arc<dyn Effect> {
        let axes = transforms.into_iter().flat_map(|own| [own.x_axis, own.y_axis, own.z_axis]);
        let scale = axes.map(|axis| axis.length()).fold(0.0, f32::max);
        Arc::new(Self { gap: scale * self.gap, known: Mutex::default() })
    }

    /// It differs wherever the layer would give one mesh other bonds or grounded parts.
    pub fn key(&self, mesh: &Mesh, layer: &Layer) -> Key {
        Key::of((self.gap.to_bits(), layer.attribute(mesh, HELD).map(Attribute::id)))
    }
}

impl Effect for SupportEffect {
    fn name(&self) -> &'static str {
        "Support"
    }

    fn fields(&self, mesh: &Mesh, _: &Layer) -> Result<Fields> {
        falls::fields(mesh)
    }

    fn furthest_move(&self, mesh: &Mesh) -> Option<f32> {
        mesh.bounds().map(|[min, max]| min.distance(max))
    }

    fn order(&self) -> Order {
        Order::InPlace
    }

    fn follows_time(&self) -> bool {
        false
    }

    fn keeps_its_space(&self) -> bool {
        false
    }

    fn placed(&self, transform: Affine3A) -> Option<Arc<dyn Effect>> {
        Some(self.scaled([transform]))
    }

    fn copied(&self, copies: &[Instance]) -> Result<Option<Arc<dyn Effect>>> {
        Ok(Some(self.scaled(copies.iter().map(|copy| copy.transform))))
    }

    fn state_name(&self) -> Option<&'static str> {
        Some(self.name())
    }

    fn equals(&self, other: &Layer) -> bool {
        other.effect::<Self>().is_some_and(|other| other.gap == self.gap)
    }
}

impl Stored for SupportEffect {
    fn measure(&self, footprint: &mut Footprint) {
        if let Some((_, structure)) = self.known.lock().ok().and_then(|known| known.clone()) {
            structure.measure(footprint);
        }
    }
}

/// Takes the place of an earlier Support. The mesh gets parts and a mask if it has none, so that a game can hurt it.
pub fn add_support(mesh: &mut Mesh, settings: &SupportSettings, progress: &Progress) -> Result<()> {
    remove(mesh, is::<SupportEffect>);
    let parts = Parts::of(mesh);
    if mesh.attribute(names::PART).is_none() {
        *mesh = parts.given_to(mesh);
    }
    if !mesh.layers.iter().any(is::<VisibilityEffect>) {
        let whole = VisibilityEffect::new(vec![1.0; parts.names.len()].into(), Vec::new(), Buffer::default(), 0.0);
        add(mesh, whole, Vec::new(), None)?;
    }
    let held = held_corners(&*standing(mesh, progress)?, &parts, settings);
    add(mesh, SupportEffect { gap: settings.gap, known: Mutex::default() }, vec![(HELD.to_owned(), held)], None)
}

/// The mesh as it stands at the start, with its faces in their order. It does not sway, as what falls stops doing so.
pub fn standing(mesh: &Mesh, progress: &Progress) -> Result<Arc<Mesh>> {
    let mut calm = mesh.clone();
    remove(&mut calm, |layer| layer.effect.sways());
    pose_at(Arc::new(calm), 0.0, progress)
}

fn held_corners(mesh: &Mesh, parts: &Parts, settings: &SupportSettings) -> Attribute {
    let bounds = parts.bounds(mesh);
    let ground = bounds.iter().map(|[min, _]| min.y).fold(f32::INFINITY, f32::min);
    let mut held = Vec::with_capacity(mesh.faces.corners.len());
    for (points, &part) in mesh.faces.iter().zip(&parts.of_faces) {
        let [min, max] = bounds.get(part as usize).copied().unwrap_or(around([]));
        let level = ground + settings.depth + GROUND_SLACK * min.distance(max) + 3e-7 * ground.abs();
        let is_anchored = settings.is_anchored.get(part as usize) == Some(&true);
        held.extend(points.iter().map(|&point| f32::from(is_anchored || mesh.positions[point as usize].y <= level)));
    }
    Attribute::floats(Domain::Corner, held)
}

/// The bonds and grounded parts of the mesh as it is now; `None` if it has not been through Support.
pub fn structure(mesh: &Mesh, progress: &Progress) -> Result<Option<Arc<Structure>>> {
    let layers = Vec::from_iter(mesh.layers.iter().filter(|layer| is::<SupportEffect>(layer)));
    let Some(first) = layers.first().and_then(|layer| layer.effect::<SupportEffect>()) else { return Ok(None) };
    let held = Vec::from_iter(layers.iter().map(|layer| layer.attribute(mesh, HELD).map(Attribute::id)));
    let key =
        Key::of((mesh.positions.id(), mesh.faces.corners.id(), mesh.attribute(names::PART).map(Attribute::id), held));
    if let Some((_, known)) = first.known.lock().ok().and_then(|known| known.clone()).filter(|(own, _)| *own == key) {
        return Ok(Some(known));
    }
    let parts = Parts::of(mesh);
    let gaps = layers.iter().filter_map(|layer| layer.effect::<SupportEffect>()).map(|effect| effect.gap);
    let gap = gaps.fold(0.0, f32::max);
    let is_grounded = held_parts(mesh, &parts, &layers);
    let found = Arc::new(Structure::new(&*standing(mesh, progress)?, &parts, is_grounded, gap, progress)?);
    if let Ok(mut known) = first.known.lock() {
        *known = Some((key, found.clone()));
    }
    Ok(Some(found))
}

/// What was merged in from a mesh with no Support never falls.
fn held_parts(mesh: &Mesh, parts: &Parts, layers: &[&Layer]) -> Vec<bool> {
    let mut is_covered = vec![false; parts.names.len()];
    let mut is_held = is_covered.clone();
    for layer in layers {
        let Some(held) = layer.attribute(mesh, HELD) else { continue };
        let copies = layer.copies(mesh);
        for (face, &part) in parts.of_faces.iter().enumerate() {
            let part = part as usize;
            if part < is_held.len() && copies.is_none_or(|copies| copies[face] != Attribute::NO_ID) {
                is_covered[part] = true;
                let mut corners = mesh.faces.range(face);
                is_held[part] |= corners.any(|corner| held.get(mesh.element(held.domain, face, corner)).x > 0.99);
            }
        }
    }
    is_held.iter().zip(is_covered).map(|(&is_held, is_covered)| is_held || !is_covered).collect()
}
