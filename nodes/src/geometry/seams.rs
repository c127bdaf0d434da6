//! The places where the parts of a mesh meet.

use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use rayon::prelude::*;

use super::bvh::{Bvh, Contact};

/// A corner with less of a share in a contact does not hold it in place.
const MIN_WEIGHT: f32 = 1e-3;

/// Marks the vertices that must stay if no gap is to open between parts: those on the rim of where one part lies on
/// another, and the corners of the triangles that they lie on. Where two faces lie against each other, the inside of that
/// patch is hidden and stays free. No vertex may belong to two parts.
pub fn seam_vertices(
    positions: &[Vec3],
    triangles: &[[u32; 3]],
    part_of_triangles: &[u32],
    tolerance: f32,
    progress: &Progress,
) -> Result<Vec<bool>> {
    let mut is_on_seam = vec![false; positions.len()];
    if part_of_triangles.windows(2).all(|pair| pair[0] == pair[1]) {
        return Ok(is_on_seam);
    }
    let mut part_of_vertices = vec![0; positions.len()];
    for (corners, &part) in triangles.iter().zip(part_of_triangles) {
        for &vertex in corners {
            part_of_vertices[vertex as usize] = part;
        }
    }
    let surface = Bvh::new(positions, triangles);
    let part_of_nodes = surface.pieces_of_nodes(|triangle| part_of_triangles[triangle]);
    let contact_at = |place: Vec3, part: u32| -> Result<Option<Contact>> {
        progress.check()?;
        let is_own = |node: usize| part_of_nodes[node] == Some(part);
        Ok(surface.nearest_skipping(place, tolerance, is_own, |contact| part_of_triangles[contact.triangle] != part))
    };
    let contacts = positions.par_iter().zip(&part_of_vertices).map(|(&place, &part)| contact_at(place, part));
    let contacts: Vec<Option<Contact>> = contacts.collect::<Result<_>>()?;
    let is_hidden = |(corners, &part): (&[u32; 3], &u32)| -> Result<bool> {
        let centre = corners.iter().map(|&vertex| positions[vertex as usize]).sum::<Vec3>() / 3.0;
        Ok(corners.iter().all(|&vertex| contacts[vertex as usize].is_some()) && contact_at(centre, part)?.is_some())
    };
    let hidden: Vec<bool> = triangles.par_iter().zip(part_of_triangles).map(is_hidden).collect::<Result<_>>()?;

    for (corners, _) in triangles.iter().zip(hidden).filter(|&(_, is_hidden)| !is_hidden) {
        for &vertex in corners {
            let Some(contact) = contacts[vertex as usize] else { continue };
            is_on_seam[vertex as usize] = true;
            for (other, weight) in triangles[contact.triangle].into_iter().zip(contact.weights.to_array()) {
                is_on_seam[other as usize] |= weight > MIN_WEIGHT;
            }
        }
    }
    Ok(is_on_seam)
}
