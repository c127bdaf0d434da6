//! For a place on the mesh that is baked, the place on the source that it shows.
//!
//! A ray comes in along the normal from a little way out, and takes the first face that it meets from the front. It
//! starts no further out than halfway to the mesh's next face, so a beam is not also painted on the wall behind it.

use std::sync::Arc;

use glam::{Mat3, Vec3};
use kiln_graph::value::{Footprint, Stored};

use super::pairing::Pairing;
use super::surface::{Site, TracedMesh};
use crate::geometry::bvh::Contact;
use crate::geometry::parts::Parts;

/// A place with less alpha is a hole, and rays go on through it.
const MIN_ALPHA: f32 = 0.05;

#[derive(Clone, Copy)]
pub struct Hit {
    pub site: Site,
    /// In metres: the side of the square that it stands for.
    pub blur: f32,
    /// It is seen from behind.
    pub is_back: bool,
    /// Nothing lay within reach, so it is just the nearest place.
    pub is_far: bool,
}

pub struct Projection {
    pub target: Arc<TracedMesh>,
    pub source: Arc<TracedMesh>,
    /// In metres.
    reach: f32,
    /// Both have the same triangles, so each place shows itself.
    pub is_identity: bool,
    /// Glass takes only glass, and other faces look through it.
    pub separates_glass: bool,
    pairing: Option<Pairing>,
}

impl Stored for Projection {
    fn measure(&self, footprint: &mut Footprint) {
        self.target.measure(footprint);
        self.source.measure(footprint);
    }
}

impl Projection {
    pub fn new(target: Arc<TracedMesh>, source: Arc<TracedMesh>, reach: f32) -> Self {
        let count = target.points.len() as u32;
        let is_identity = source.points.len() == target.points.len()
            && (0..count).all(|triangle| source.corners(triangle) == target.corners(triangle));
        let has = |surface: &TracedMesh, is_glass: bool| {
            surface.materials.iter().any(|used| used.is_see_through() == is_glass)
        };
        let separates_glass = has(&source, true) && has(&source, false) && has(&target, true);
        Self { reach: reach.max(2.0 * source.lift), target, source, is_identity, separates_glass, pairing: None }
    }

    /// Has each part show only its namesakes in the source. Gives the names of those that have none.
    pub fn pair_parts(&mut self) -> Vec<String> {
        let (pairing, unpaired) = Pairing::new(Parts::of(&self.target.mesh), Parts::of(&self.source.mesh));
        self.pairing = Some(pairing);
        unpaired
    }

    /// The hit stands for a square whose side is `blur` metres.
    pub fn find(&self, site: Site, blur: f32) -> Hit {
        if self.is_identity {
            return Hit { site, blur, is_back: false, is_far: false };
        }
        let source = &self.source;
        let place = self.target.inner_place(site);
        let (_, normal) = self.target.facing_and_normal(site);
        let may_show = |contact: &Contact| self.may_show(site.triangle, contact.triangle as u32);
        let shows = |contact: &Contact| self.shows(site, normal, contact);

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
        if found.is_some_and(|contact| !self.is_solid(&contact, blur)) {
            let length = height + self.room(site, place, -normal, self.reach).unwrap_or(self.reach);
            let stops = |contact: &Contact| shows(contact) && self.is_solid(contact, blur);
            found = source.tree.cast(place + normal * height, -normal, length, stops).or(found);
        }
        let found = found
            .or_else(|| source.tree.nearest(place, self.reach, shows))
            .or_else(|| source.tree.nearest(place, self.reach, may_show));
        match found.or_else(|| source.tree.nearest(place, f32::INFINITY, |_| true)) {
            Some(contact) => {
                let is_far = found.is_none() && contact.distance > self.reach;
                Hit { site: contact.into(), blur, is_back: self.is_back(normal, &contact), is_far }
            }
            // Distances overflow in a mesh of absurd size.
            None => Hit { site: Site { triangle: 0, ..site }, blur, is_back: false, is_far: true },
        }
    }

    /// What rays meet that run beside the one which found `centre`. Each goes through the site with its weights changed
    /// by one of `steps`, and stands for an equal share of the centre's square. Those that meet nothing are left out.
    pub fn find_around(&self, site: Site, centre: Hit, steps: impl ExactSizeIterator<Item = Vec3>) -> Vec<Hit> {
        let source = &self.source;
        let corners = Mat3::from_cols_array_2d(&self.target.corners(site.triangle).map(Vec3::into));
        let place = self.target.inner_place(site);
        let (_, normal) = self.target.facing_and_normal(site);
        let [above, below] = [normal, -normal].map(|way| match self.is_identity {
            true => centre.blur,
            false => self.room(site, place, way, self.reach).unwrap_or(self.reach),
        });
        let level = source.inner_place(centre.site).dot(normal);
        let below = below.max(place.dot(normal) - level + centre.blur);
        let blur = centre.blur / (steps.len() as f32).sqrt();
        let find = |step: Vec3| {
            let stops = |contact: &Contact| self.shows(site, normal, contact) && self.is_solid(contact, 0.0);
            let contact = source.tree.cast(place + corners * step + normal * above, -normal, above + below, stops)?;
            // Past the triangle's edge the mesh may turn away, and the ray go on to something else.
            let is_astray =
                (site.weights + step).min_element() < 0.0 && (contact.point.dot(normal) - level).abs() > centre.blur;
            (!is_astray).then(|| Hit {
                site: contact.into(),
                blur,
                is_back: self.is_back(normal, &contact),
                is_far: false,
            })
        };
        steps.filter_map(find).collect()
    }

    fn is_back(&self, normal: Vec3, contact: &Contact) -> bool {
        self.source.area_vector(contact.triangle as u32).dot(normal) < 0.0
    }

    fn shows(&self, site: Site, normal: Vec3, contact: &Contact) -> bool {
        let triangle = contact.triangle as u32;
        self.may_show(site.triangle, triangle)
            && (self.source.material(triangle).two_sided || !self.is_back(normal, contact))
    }

    fn is_solid(&self, contact: &Contact, blur: f32) -> bool {
        self.source.alpha((*contact).into(), blur) >= MIN_ALPHA
    }

    /// Whether glass at a site's hit has nothing opaque behind it within reach, so that one sees through the mesh there.
    pub fn is_window(&self, site: Site, hit: Hit) -> bool {
        let is_glass = |triangle: u32| self.source.material(triangle).is_see_through();
        if !is_glass(hit.site.triangle) {
            return false;
        }
        let (_, normal) = self.target.facing_and_normal(site);
        let is_backing =
            |hit: &Contact| !is_glass(hit.triangle as u32) && self.shows(site, normal, hit) && self.is_solid(hit, 0.0);
        let start = self.source.inner_place(hit.site) + normal * self.source.lift;
        self.source.tree.cast(start, -normal, self.reach, is_backing).is_none()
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
        self.pairing.as_ref().is_none_or(|pairing| {
            pairing.allows(self.target.triangles.faces[target as usize], self.source.triangles.faces[source as usize])
        })
    }
}
