//! Puts a mesh in an order in which neighbours in space are neighbours in memory. Later passes then stay in the
//! processor's cache, however the file was shuffled.

use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::Faces;
use rayon::prelude::*;

use super::rebuild::{Origins, rebuild};

/// Spreads 21 bits out to every third place.
fn spread(bits: u64) -> u64 {
    let steps = [
        (32, 0x1F_0000_0000_FFFF),
        (16, 0x1F_0000_FF00_00FF),
        (8, 0x100F_00F0_0F00_F00F),
        (4, 0x10C3_0C30_C30C_30C3),
        (2, 0x1249_2492_4924_9249),
    ];
    steps.into_iter().fold(bits & 0x1F_FFFF, |bits, (shift, mask)| (bits | bits << shift) & mask)
}

/// Points follow a Morton curve, and faces follow their first points.
pub fn in_spatial_order(mesh: &Mesh) -> Mesh {
    let Some([min, max]) = mesh.bounds() else { return mesh.clone() };
    let scale = 2_097_000.0 / (max - min).max_element().max(1e-30);
    let code = |at: &glam::Vec3| {
        ((at - min) * scale).to_array().into_iter().fold(0, |code, along| code << 1 | spread(along as u64))
    };
    let mut points: Vec<(u64, u32)> = mesh.positions.par_iter().map(code).zip(0..mesh.positions.len() as u32).collect();
    points.par_sort_unstable();
    let points: Vec<u32> = points.into_iter().map(|(_, point)| point).collect();
    let mut new_point = vec![0; mesh.positions.len()];
    points.iter().zip(0u32..).for_each(|(&old, new)| new_point[old as usize] = new);

    let renumbered: Vec<u32> = mesh.faces.corners.par_iter().map(|&point| new_point[point as usize]).collect();
    let key = |face: usize| u64::from(renumbered[mesh.faces.range(face).start]) << 32 | face as u64;
    let mut faces: Vec<u64> = (0..mesh.faces.len()).into_par_iter().map(key).collect();
    faces.par_sort_unstable();
    let faces: Vec<u32> = faces.into_iter().map(|key| key as u32).collect();
    let ranges: Vec<_> = faces.par_iter().map(|&face| mesh.faces.range(face as usize)).collect();
    let sizes: Vec<u32> = ranges.iter().map(|range| range.len() as u32).collect();
    let corners: Vec<u32> = ranges.into_iter().flatten().map(|corner| corner as u32).collect();
    let sorted = Faces::from_sizes(&sizes, corners.par_iter().map(|&corner| renumbered[corner as usize]).collect());
    rebuild(mesh, sorted, &Origins { points: Some(&points), faces: Some(&faces), corners: Some(&corners) })
}
