//! Damage events, and the health that they leave at any time.

use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::mesh::Groups;
use kiln_graph::value::{Footprint, Mesh, Stored};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::effect::{Wound, health_after};
use crate::geometry::boxes::gap;
use crate::geometry::bvh::nearest_on_triangle;
use crate::geometry::parts::Parts;
use crate::geometry::rebuild::faces_by_id;
use crate::geometry::struck::Targets;

/// The distance to a part with more faces is measured to a sample of this many.
const MAX_MEASURED: usize = 2048;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Damage {
    /// The second by which it has had its full effect.
    pub time: f64,
    pub point: [f64; 3],
    /// Parts within half of it take the full amount, and those beyond it none.
    #[serde(default)]
    pub radius: f64,
    pub amount: f64,
    /// The part that was struck, which takes the full amount. If Break Up has cut anew, it is the piece now in its
    /// place. On another mesh the event does nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
}

/// In order of time.
pub struct Wounds(Vec<Wound>);

impl Stored for Wounds {
    fn measure(&self, footprint: &mut Footprint) {
        footprint.other_bytes += size_of_val(&self.0[..]);
    }
}

impl Wounds {
    /// Also gives how many events struck a part that the mesh does not have.
    pub fn new(mesh: &Mesh, events: &[Damage], progress: &Progress) -> Result<(Self, usize)> {
        if events.is_empty() {
            return Ok((Self(Vec::new()), 0));
        }
        let parts = Parts::of(mesh);
        let faces = faces_by_id(&parts.of_faces, parts.names.len());
        let targets = Targets::new(mesh, &parts);
        let Targets { bounds, tree, .. } = &targets;
        let mut fitting = Vec::new();
        for event in events {
            let point = glam::DVec3::from(event.point).as_vec3();
            let struck = event.part.as_ref().and_then(|name| targets.struck(name, point));
            if event.part.is_none() || struck.is_some() {
                fitting.push((event, point, struck));
            }
        }
        let wounds_of = |&(event, point, struck): &(&Damage, Vec3, Option<u32>)| {
            progress.check()?;
            let radius = event.radius as f32;
            let mut shares = Vec::from_iter(struck.map(|part| (part, 1.0)));
            tree.near([point; 2], radius, |part| {
                if Some(part) != struck && gap(bounds[part as usize], [point; 2]) < radius {
                    shares
                        .push((part, (2.0 - 2.0 * distance_to(mesh, &faces, part as usize, point) / radius).min(1.0)));
                }
            });
            shares.retain(|&(_, share)| share > 0.0);
            shares.sort_by_key(|&(part, _)| part);
            let wound = |(part, share): (u32, f32)| Wound {
                time: event.time,
                span: 0.0,
                part,
                amount: event.amount as f32 * share,
            };
            Ok(shares.into_iter().map(wound).collect::<Vec<_>>())
        };
        let mut wounds: Vec<Wound> =
            fitting.par_iter().map(wounds_of).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        wounds.sort_by(|a, b| a.time.total_cmp(&b.time));
        Ok((Self(wounds), events.len() - fitting.len()))
    }

    /// Takes the wounds up to time 0 from `health`, and returns the later ones. Each of those builds up over the `fade`
    /// seconds before its time, so that damage which is added at the playhead shows there in full.
    pub fn fading(&self, fade: f64, health: &mut [f64]) -> Vec<Wound> {
        let (early, later) = self.0.split_at(self.0.partition_point(|wound| wound.time <= 0.0));
        for wound in early {
            let left = &mut health[wound.part as usize];
            *left = health_after(*left, wound.amount.into());
        }
        later.iter().map(|wound| Wound { span: fade.min(wound.time), ..*wound }).collect()
    }
}

fn distance_to(mesh: &Mesh, faces: &Groups, part: usize, point: Vec3) -> f32 {
    let of_part = faces.get(part);
    let triangles = of_part.iter().step_by(of_part.len() / MAX_MEASURED + 1).flat_map(|&face| {
        let points = mesh.faces.points(face as usize);
        (2..points.len()).map(move |k| [0, k - 1, k].map(|corner| mesh.positions[points[corner] as usize]))
    });
    let distance =
        |[a, b, c]: [Vec3; 3]| point.distance(glam::Mat3::from_cols(a, b, c) * nearest_on_triangle(point, a, b, c));
    triangles.map(distance).fold(f32::INFINITY, f32::min)
}
