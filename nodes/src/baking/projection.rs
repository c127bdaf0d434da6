//! For a place on the mesh that is baked, the place on the source that it shows.
//!
//! A ray comes in along the normal from a little way out, and takes the first face that it meets from the front. It
//! starts no further out than halfway to the mesh's next face, so a beam is not also painted on the wall behind it.

use std::sync::Arc;

use glam::Vec3;
use kiln_graph::value::{Footprint, Stored};
use rustc_hash::FxHashMap;

use super::surface::{Site, Surface};
use crate::geometry::bvh::Contact;
use crate::geometry::parts::Parts;

/// A place with less alpha is a hole, and rays go on through it.
const LEAST_ALPHA: f32 = 0.05;

#[derive(Clone, Copy)]
pub struct Hit {
    pub site: Site,
    /// It is seen from behind.
    pub is_back: bool,
    /// Nothing lay within reach, so it is just the nearest place.
    pub is_far: bool,
}

pub struct Projection {
    pub target: Arc<Surface>,
    pub source: Arc<Surface>,
    /// In metres.
    reach: f32,
    /// Both have the same triangles, so each place shows itself.
    pub is_identity: bool,
    /// Glass takes only glass, and other faces look through it.
    pub separates_glass: bool,
    pairing: Option<Pairing>,
}

/// Parts are numbered as in the source.
struct Pairing {
    of_source_faces: Vec<u32>,
    /// `None` where the source has no part of that name.
    of_target_faces: Vec<Option<u32>>,
}

impl Stored for Projection {
    fn measure(&self, footprint: &mut Footprint) {
        self.target.measure(footprint);
        self.source.measure(footprint);
    }
}

impl Projection {
    pub fn new(target: Arc<Surface>, source: Arc<Surface>, reach: f32) -> Self {
        let count = target.points.len() as u32;
        let is_identity = source.points.len() == target.points.len()
            && (0..count).all(|triangle| source.corners(triangle) == target.corners(triangle));
        let has =
            |surface: &Surface, is_glass: bool| surface.materials.iter().any(|own| own.is_see_through() == is_glass);
        let separates_glass = has(&source, true) && has(&source, false) && has(&target, true);
        Self { reach: reach.max(2.0 * source.lift), target, source, is_identity, separates_glass, pairing: None }
    }

    /// Has each part show only the source's part of the same name. Gives the names that the source lacks.
    pub fn pair_parts(&mut self) -> Vec<String> {
        let [source, target] = [&self.source, &self.target].map(|surface| Parts::of(&surface.mesh));
        let ids: FxHashMap<&String, u32> = source.names.iter().zip(0..).collect();
        let partners = Vec::from_iter(target.names.iter().map(|name| ids.get(name).copied()));
        let of_target_faces = target.of_faces.iter().map(|&part| *partners.get(part as usize)?).collect();
        let unpaired = target.names.iter().filter(|name| !ids.contains_key(name)).cloned().collect();
        self.pairing = Some(Pairing { of_source_faces: source.of_faces, of_target_faces });
        unpaired
    }

    pub fn find(&self, site: Site) -> Hit {
        let itself = Hit { site, is_back: false, is_far: false };
        if self.is_identity {
            return itself;
        }
        let source = &self.source;
        let place = self.target.inner_place(site);
        let (_, normal) = self.target.facing_and_normal(site);
        let may_show = |contact: &Contact| self.may_show(site.triangle, contact.triangle as u32);
        let is_back = |triangle: u32| source.area_vector(triangle).dot(normal) < 0.0;
        let shows = |contact: &Contact| {
            let triangle = contact.triangle as u32;
            may_show(contact) && (source.material(triangle).two_sided || !is_back(triangle))
        };
        let is_solid = |contact: &Contact| source.alpha((*contact).into()) >= LEAST_ALPHA;

        let from = |height: f32| source.tree.cast(place + normal * height, -normal, height + self.reach, shows);
        let mut height = self.reach;
        let mut found = from(height);
        // Mostly the source is found at the place itself, and no other face need be looked for.
        if let Some(contact) = found
            && height - contact.distance > source.lift
            && let Some(room) = self.room(site, place, normal, height - contact.distance)
        {
            height = room;
            found = from(height);
        }
        if found.is_some_and(|contact| !is_solid(&contact)) {
            let length = height + self.room(site, place, -normal, self.reach).unwrap_or(self.reach);
            found =
                source.tree.cast(place + normal * height, -normal, length, |own| shows(own) && is_solid(own)).or(found);
        }
        let found = found
            .or_else(|| source.tree.nearest(place, self.reach, shows))
            .or_else(|| source.tree.nearest(place, self.reach, may_show));
        match found.or_else(|| source.tree.nearest(place, f32::INFINITY, |_| true)) {
            Some(contact) => {
                let is_far = found.is_none() && contact.distance > self.reach;
                Hit { site: contact.into(), is_back: is_back(contact.triangle as u32), is_far }
            }
            // Distances overflow in a mesh of absurd size.
            None => Hit { site: Site { triangle: 0, ..site }, is_back: false, is_far: true },
        }
    }

    /// The way from a place to halfway to the mesh's next face, if that is less than is `wanted`.
    fn room(&self, site: Site, place: Vec3, direction: Vec3, wanted: f32) -> Option<f32> {
        let least = 4.0 * self.target.lift;
        let is_other = |contact: &Contact| contact.triangle as u32 != site.triangle && contact.distance > least;
        self.target.tree.cast(place, direction, 2.0 * wanted, is_other).map(|contact| contact.distance / 2.0)
    }

    fn may_show(&self, target: u32, source: u32) -> bool {
        if self.separates_glass
            && self.target.material(target).is_see_through() != self.source.material(source).is_see_through()
        {
            return false;
        }
        let Some(pairing) = &self.pairing else { return true };
        let wanted = pairing.of_target_faces[self.target.triangles.faces[target as usize] as usize];
        wanted.is_none_or(|part| part == pairing.of_source_faces[self.source.triangles.faces[source as usize] as usize])
    }
}
