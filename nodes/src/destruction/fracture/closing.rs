//! Makes closed shells of a game mesh's loose pieces, without changing how the whole model looks.

use kiln_graph::Result;
use kiln_graph::eval::Progress;
use rayon::prelude::*;

use super::caps::{caps, stitched};
use super::inputs::Openings;
use super::loose::Loose;
use super::model::Model;
use super::shell::{Shell, Triangle};
use super::solid::Origin;
use super::space::{area_vector, middle};
use super::thicken::thickened;
use crate::random::Random;

/// The share of a shell's area that its caps may have in view: for one as thick as a room, and for a beam or a brick.
const MAX_SEEN_OF_ROOM: f64 = 0.01;
const MAX_SEEN_OF_BEAM: f64 = 0.1;
/// The share of a card that its texture cuts away, at least. A wall may share the material of one, and have no holes.
const MIN_CUT_FROM_CARD: f64 = 0.1;
const SAMPLES_OF_CAPS: usize = 24;

#[derive(Clone, Copy)]
pub struct Closing {
    pub openings: Openings,
    /// Of a wall.
    pub thickness: f64,
    /// A narrow sheet, such as a roof tile, is no thicker than this share of its width.
    pub most_of_width: f64,
    /// A sheet that is shorter than this is trim, whose new rim must not catch the eye.
    pub longest_trim: f64,
}

impl Closing {
    /// A cavity is one shell with the solid around it.
    pub fn close_all(self, pieces: Vec<Loose>, model: &Model, progress: &Progress) -> Result<Vec<Shell>> {
        if pieces.iter().any(|piece| !piece.shell.open_edges().is_empty()) {
            // Built here, or each thread would build its own.
            model.bvh();
        }
        let close = |piece: Loose| progress.check().map(|()| self.close(piece, model));
        let shells: Vec<Shell> = pieces.into_par_iter().map(close).collect::<Result<_>>()?;
        let (inverted, mut solids): (Vec<Shell>, Vec<Shell>) =
            shells.into_iter().partition(|shell| !shell.is_card && shell.volume() < 0.0);

        let bounds = Vec::from_iter(solids.iter().map(Shell::bounds));
        let mut cavities: Vec<Vec<Shell>> = solids.iter().map(|_| Vec::new()).collect();
        let mut turned = Vec::new();
        for shell in inverted {
            progress.check()?;
            let (inner, point) = (shell.bounds(), shell.points()[0].as_vec3());
            let around = (0..solids.len()).filter(|&solid| bounds[solid].holds(inner) && solids[solid].holds(point));
            match around.min_by(|&a, &b| bounds[a].diagonal().total_cmp(&bounds[b].diagonal())) {
                Some(solid) => cavities[solid].push(shell),
                None => turned.push(shell.with_triangles(shell.triangles().iter().map(|face| face.turned()).collect())),
            }
        }
        for (solid, cavities) in solids.iter_mut().zip(cavities).filter(|(_, cavities)| !cavities.is_empty()) {
            *solid = Shell::joined(std::iter::once(&*solid).chain(&cavities));
        }
        solids.extend(turned);
        Ok(solids)
    }

    fn close(self, mut piece: Loose, model: &Model) -> Shell {
        if piece.back.is_empty() {
            piece.shell = stitched(piece.shell);
        }
        let shell = &piece.shell;
        let open_edges = shell.open_edges();
        if open_edges.is_empty() {
            return piece.shell;
        }
        let length = |&[a, b]: &[u32; 2]| shell.points()[a as usize].distance(shell.points()[b as usize]);
        let width = 4.0 * shell.area() / open_edges.iter().map(length).sum::<f64>();
        let thickness = self.thickness.min(self.most_of_width * width);

        if is_card(shell, model) {
            let mut card = shell.with_triangles([shell.triangles(), &piece.back].concat());
            card.is_card = true;
            return card;
        }
        if piece.back.is_empty()
            && self.openings != Openings::Thicken
            && let Some(capped) = self.capped(shell, thickness, model)
        {
            return capped;
        }
        if shell.bounds().diagonal() < self.longest_trim {
            thickened(&piece, 0.5 * thickness, Origin::Front, model)
        } else {
            thickened(&piece, thickness, Origin::Patch, model)
        }
    }

    /// `None` if caps would enclose less than a back would, or would show.
    fn capped(self, shell: &Shell, sheet_thickness: f64, model: &Model) -> Option<Shell> {
        let caps = shell.with_triangles(caps(shell));
        let thickness = shell.with_triangles([shell.triangles(), caps.triangles()].concat()).thickness();
        if thickness < 0.5 * sheet_thickness {
            return None;
        }
        if self.openings == Openings::Auto {
            let samples = caps.scatter(SAMPLES_OF_CAPS, &mut Random::new(0));
            let seen =
                samples.iter().filter(|&&(at, normal)| !model.has_face_at(at, normal) && model.shows(at, normal));
            let seen_area = caps.area() * seen.count() as f64 / SAMPLES_OF_CAPS as f64;
            let most = if thickness > self.thickness { MAX_SEEN_OF_ROOM } else { MAX_SEEN_OF_BEAM };
            if seen_area > most * shell.area() {
                return None;
            }
        }

        // A cap that lies in a face of the model would flicker through it, so it is dented.
        let mut points = shell.points().to_vec();
        let mut triangles = shell.triangles().to_vec();
        for cap in caps.triangles() {
            let corners = caps.corners(cap);
            let (centre, vector) = (middle(corners), area_vector(corners));
            let normal = vector.normalize_or_zero();
            let mut spots = corners.into_iter().map(|corner| centre.lerp(corner, 0.7)).chain([centre]);
            if !spots.any(|at| model.has_face_at(at, normal) && model.shows(at, normal)) {
                triangles.push(*cap);
                continue;
            }
            let ([a, b, c], dent) = (cap.points, points.len() as u32);
            points.push(centre - normal * (0.2 * thickness).min(0.1 * vector.length().sqrt()));
            triangles.extend([[a, b, dent], [b, c, dent], [c, a, dent]].map(|points| Triangle { points, ..*cap }));
        }
        Some(Shell::new(points, triangles))
    }
}

fn is_card(shell: &Shell, model: &Model) -> bool {
    let cut_away = |triangle: &Triangle| {
        area_vector(shell.corners(triangle)).length() * model.share_cut_out(triangle.source() as usize)
    };
    shell.triangles().iter().map(cut_away).sum::<f64>() > MIN_CUT_FROM_CARD * shell.area()
}
