//! Joins small things, such as nails, trim and roof tiles, to the piece that they sit on.

use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use rayon::prelude::*;

use super::polygons::{fill, shapes};
use super::solid::Solid;
use super::space::Bounds;
use crate::geometry::bvh::{Bvh, Contact};

/// A detail is shorter than this many piece sizes; or shorter than the second, with less volume than the third.
const SHORT: f64 = 0.4;
pub const SHORT_IF_THIN: f64 = 1.3;
const THIN: f64 = 0.01;
/// A detail sits on another only if that is this much larger, so that a wall of small bricks stays bricks.
const LARGER: f64 = 1.5;
const MAX_CORNERS_TRIED: usize = 24;

struct Measures {
    bounds: Bounds,
    is_detail: bool,
}

/// For each solid, the one whose part it belongs to, which is itself for most.
pub fn hosts(solids: &[&Solid], size: f64, progress: &Progress) -> Result<Vec<usize>> {
    let measure = |solid: &&Solid| {
        let bounds = solid.bounds();
        let length = bounds.diagonal() / size;
        let is_thin = solid.volume() < THIN * size * size * size;
        Measures { bounds, is_detail: length < SHORT || is_thin && length < SHORT_IF_THIN }
    };
    let measures: Vec<Measures> = solids.par_iter().map(measure).collect();
    if !measures.iter().any(|measure| measure.is_detail) {
        return Ok((0..solids.len()).collect());
    }
    let (surfaces, owners) = surfaces(solids, progress)?;

    let host = |index: usize| {
        progress.check()?;
        let Measures { bounds, is_detail } = measures[index];
        if !is_detail {
            return Ok(index);
        }
        let can_carry = |contact: &Contact| {
            let other = &measures[owners[contact.triangle]];
            !other.is_detail || other.bounds.diagonal() > LARGER * bounds.diagonal()
        };
        let gap = 0.15 * bounds.diagonal();
        let nearest = |at: Vec3, reach: f64| surfaces.nearest(at, reach as f32, can_carry);
        // What lies under its middle carries it best.
        let under = nearest(bounds.centre().as_vec3(), 0.5 * bounds.diagonal() + gap);
        let under = under.filter(|contact| bounds.distance_squared(contact.point.as_dvec3()) <= gap * gap);
        let points = &solids[index].points;
        let corners = points.iter().step_by(points.len().div_ceil(MAX_CORNERS_TRIED));
        let beside =
            || corners.filter_map(|at| nearest(at.as_vec3(), gap)).min_by(|a, b| a.distance.total_cmp(&b.distance));
        Ok(under.or_else(beside).map_or(index, |contact| owners[contact.triangle]))
    };
    let direct: Vec<usize> = (0..solids.len()).into_par_iter().map(host).collect::<Result<_>>()?;

    // Each step leads to a larger detail or to no detail, so it ends.
    let last = |mut index: usize| {
        while direct[index] != index {
            index = direct[index];
        }
        index
    };
    Ok((0..solids.len()).map(last).collect())
}

/// The triangles of all, and the solid of each.
fn surfaces(solids: &[&Solid], progress: &Progress) -> Result<(Bvh, Vec<usize>)> {
    let triangulate = |solid: &&Solid| {
        progress.check()?;
        let mut triangles = Vec::new();
        for face in &solid.faces {
            for shape in shapes(solid.edges(face), &solid.points, face.normal) {
                match shape[0][..] {
                    [a, b, c] if shape.len() == 1 => triangles.push([a, b, c]),
                    _ => triangles.extend(fill(&shape, &solid.points, face.normal)),
                }
            }
        }
        Ok(triangles)
    };
    let of_solids: Vec<Vec<[u32; 3]>> = solids.par_iter().map(triangulate).collect::<Result<_>>()?;
    let (mut points, mut triangles, mut owners) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (solid, of_solid)) in solids.iter().zip(of_solids).enumerate() {
        let first = points.len() as u32;
        points.extend(solid.points.iter().map(|point| point.as_vec3()));
        triangles.extend(of_solid.iter().map(|triangle| triangle.map(|point| first + point)));
        owners.resize(triangles.len(), index);
    }
    Ok((Bvh::new(&points, &triangles), owners))
}
