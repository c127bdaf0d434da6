//! Lays a patch flat. One that would fold, overlap, strain or be too long for the map is halved until it does not.

use std::f32::consts::TAU;

use glam::Vec2;
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::mesh::Groups;

use super::chart::Chart;
use super::outline::{Frame, overlaps_itself};
use super::relax::{is_folded, is_strained, relax};
use super::surface::Surface;
use crate::geometry::rebuild::pieces;

/// A projection that keeps this share of the area needs no relaxing.
const FLAT: f32 = 0.9999;
/// A chart of long faces is not cut for its length, as the halves would be no shorter.
const LONGEST_SIDE: f32 = 0.6;

pub fn flatten(surface: &Surface, faces: &[u32], longest: f32, progress: &Progress) -> Result<Vec<Chart>> {
    let mut charts = Vec::new();
    let mut waiting = vec![faces.to_vec()];
    while let Some(faces) = waiting.pop() {
        progress.check()?;
        let mut chart = Chart::projected(surface, &faces);
        let is_sound = make_sound(&mut chart, progress)?;
        if faces.len() == 1 {
            if !is_sound && (is_folded(&chart) || flat_share(&chart) < 0.5 || overlaps_itself(&chart, progress)?) {
                make_round(&mut chart);
            }
            charts.push(chart);
        } else if is_sound && !is_too_long(&chart, longest) {
            charts.push(chart);
        } else {
            waiting.extend(halves(surface, &faces, &chart));
        }
    }
    Ok(charts)
}

/// Its area in the plane, as a share of its true area.
fn flat_share(chart: &Chart) -> f32 {
    chart.flat_area() as f32 / chart.area
}

/// Relaxes a projected chart, and tells whether it can be used. It stays as it is where relaxing does not help.
fn make_sound(chart: &mut Chart, progress: &Progress) -> Result<bool> {
    let is_sound = |chart: &mut Chart| -> Result<bool> {
        let scale = flat_share(chart).max(0.1).sqrt().recip();
        for uv in &mut chart.uvs {
            *uv *= scale;
        }
        Ok(!chart.border.is_empty() && !is_folded(chart) && !is_strained(chart) && !overlaps_itself(chart, progress)?)
    };
    if flat_share(chart) < FLAT {
        let projected = chart.uvs.clone();
        relax(chart, &[], progress)?;
        if is_sound(chart)? {
            return Ok(true);
        }
        chart.uvs = projected;
    }
    is_sound(chart)
}

fn is_too_long(chart: &Chart, longest: f32) -> bool {
    if chart.perimeter() < 2.0 * longest {
        return false;
    }
    let length = Frame::of(chart, 0.0).size.x;
    let mut sides = chart.border.iter().map(|side| chart.ends(side));
    length > longest && sides.all(|[from, to]| from.distance(to) < LONGEST_SIDE * length)
}

/// Puts the vertices of one twisted or self-crossing face on a circle, where none of its triangles can overlap.
fn make_round(chart: &mut Chart) {
    let step = TAU / chart.uvs.len() as f32;
    let radius = (2.0 * chart.area / (chart.uvs.len() as f32 * libm::sinf(step)).max(1.0)).sqrt();
    for (index, uv) in chart.uvs.iter_mut().enumerate() {
        let (sine, cosine) = libm::sincosf(step * index as f32);
        *uv = Vec2::new(cosine, sine) * radius;
    }
}

/// Cuts across the chart's length, and gives the connected pieces on each side.
fn halves(surface: &Surface, faces: &[u32], chart: &Chart) -> Vec<Vec<u32>> {
    let frame = Frame::of(chart, 0.0);
    let along = |&[_, vertex]: &[u32; 2]| frame.transform.transform_point2(chart.uvs[vertex as usize]).x;
    let of_faces = chart.corners.chunk_by(|a, b| surface.face_of[a[0] as usize] == surface.face_of[b[0] as usize]);
    let places = Vec::from_iter(of_faces.map(|corners| corners.iter().map(along).sum::<f32>() / corners.len() as f32));
    let mut order = Vec::from_iter(0..faces.len());
    order.select_nth_unstable_by(faces.len() / 2, |&a, &b| places[a].total_cmp(&places[b]).then(a.cmp(&b)));
    let mut is_first = vec![false; faces.len()];
    for &index in &order[..faces.len() / 2] {
        is_first[index] = true;
    }

    let mut links = Vec::new();
    for (index, &face) in faces.iter().enumerate() {
        let beyond = surface.corners(face).filter_map(|side| faces.binary_search(&surface.face_beyond(side)?).ok());
        links.extend(
            beyond.filter(|&other| is_first[other] == is_first[index]).map(|other| [index as u32, other as u32]),
        );
    }
    let (piece_of, count) = pieces(faces.len(), links.into_iter());
    let pieces = Groups::new(count, piece_of.into_iter());
    pieces.iter().map(|indices| indices.iter().map(|&index| faces[index as usize]).collect()).collect()
}
