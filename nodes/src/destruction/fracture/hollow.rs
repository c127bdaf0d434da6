//! Leaves only the walls of a piece. Cutting each piece hollows the whole, and cannot harm the outside, as moving a
//! surface inward could.

use glam::DVec3;

use super::solid::{Face, Origin, Solid};
use super::space::Plane;

/// Faces lie in one wall if the cosine between their normals is above this.
const SAME_WALL: f64 = 0.9;
const MAX_WALLS: usize = 3;

fn outside(solid: &Solid) -> impl Iterator<Item = &Face> + Clone {
    solid.faces.iter().filter(|face| face.origin.triangle().is_some())
}

fn corners<'a>(solid: &'a Solid, face: &'a Face) -> impl Iterator<Item = DVec3> + 'a {
    solid.edges(face).iter().map(|&edge| solid.ends(edge)[0])
}

/// A piece at an edge or a corner gives a slab for each wall, so that the room inside has a clean corner too.
pub fn hollowed(solid: Solid, wall: f64) -> Vec<Solid> {
    if outside(&solid).next().is_none() {
        return Vec::new();
    }
    let backs = backs_of_walls(&solid, wall).unwrap_or_else(|| Vec::from_iter(back_of_wall(&solid, wall)));
    let mut slabs = Vec::new();
    let mut rest = solid;
    for (index, &back) in backs.iter().enumerate() {
        let Some(slab) = rest.cut(back, Origin::Inside) else { break };
        slabs.push(slab);
        if index + 1 == backs.len() {
            return slabs;
        }
        rest = rest.cut(Plane { normal: -back.normal, ..back }, Origin::Inside).unwrap_or(rest);
    }
    slabs.push(rest);
    slabs
}

/// One plane for each wall that a piece has a share of, the largest first. `None` unless it has two or three.
fn backs_of_walls(solid: &Solid, wall: f64) -> Option<Vec<Plane>> {
    let mut faces = Vec::from_iter(outside(solid));
    faces.sort_by(|a, b| solid.area_vector(b).length().total_cmp(&solid.area_vector(a).length()));
    let mut backs: Vec<Plane> = Vec::new();
    for &face in &faces {
        if backs.iter().any(|back| corners(solid, face).all(|corner| back.height(corner) < 0.0)) {
            // A bevel or a moulding lies within a wall. The end of another wall does too, but that wall goes on.
            let is_another_wall = backs.iter().all(|back| back.normal.dot(face.normal).abs() < 1.0 - SAME_WALL);
            if !is_another_wall || backs.len() == MAX_WALLS {
                continue;
            }
        }
        if backs.len() == MAX_WALLS {
            return None;
        }
        let alike = faces.iter().copied().filter(|other| other.normal.dot(face.normal) > SAME_WALL);
        backs.push(beneath(solid, alike, wall)?);
    }
    (backs.len() > 1).then_some(backs)
}

/// The plane that lies `depth` beneath all of some faces, and faces inward.
fn beneath<'a>(solid: &'a Solid, faces: impl Iterator<Item = &'a Face> + Clone, depth: f64) -> Option<Plane> {
    let inward = -faces.clone().map(|face| solid.area_vector(face)).sum::<DVec3>().try_normalize()?;
    let deepest = faces.flat_map(|face| corners(solid, face)).max_by(|a, b| a.dot(inward).total_cmp(&b.dot(inward)))?;
    Some(Plane { origin: deepest + inward * depth, normal: inward })
}

/// The one plane that lies beneath all that a piece has of the outside.
pub fn back_of_wall(solid: &Solid, wall: f64) -> Option<Plane> {
    // Where the outside bends, the piece is deep already.
    let area: f64 = outside(solid).map(|face| solid.area_vector(face).length()).sum();
    let flatness = outside(solid).map(|face| solid.area_vector(face)).sum::<DVec3>().length() / area;
    beneath(solid, outside(solid), wall * flatness * flatness)
}
