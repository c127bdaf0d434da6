//! The destruction preset's watch house.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Quat, Vec3, vec3};
use kiln_nodes::geometry::shapes;

use crate::site::{COURSE, Site, Substance};

const HOUSE: Vec3 = vec3(6.4, 8.0 * COURSE, 4.4);
const ROOF_RISE: f32 = 2.0;
const TOWER: Vec3 = vec3(-4.3, 0.0, 0.6);
const TOWER_RADIUS: f32 = 1.45;

pub fn build() -> Site {
    let mut site = Site::new();
    let facing = |quarters: f32| Quat::from_rotation_y(quarters * FRAC_PI_2);
    site.wall(HOUSE.x, HOUSE.z / 2.0, facing(0.0), false, &[(-1.7, 0.45, 3, 5), (0.1, 0.6, 0, 5), (1.9, 0.45, 3, 5)]);
    site.wall(HOUSE.x, HOUSE.z / 2.0, facing(2.0), false, &[(-1.3, 0.45, 3, 5), (1.3, 0.45, 3, 5)]);
    site.wall(HOUSE.z, HOUSE.x / 2.0, facing(1.0), true, &[(0.0, 0.55, 3, 5), (0.0, 0.35, 8, 9)]);
    site.wall(HOUSE.z, HOUSE.x / 2.0, facing(3.0), true, &[]);
    site.roof();
    site.tower();
    for board in 0..8 {
        site.block(
            "floor",
            Substance::Wood,
            vec3(HOUSE.x - 0.4, 0.08, 0.48),
            vec3(0.0, 0.04, (board as f32 - 3.5) * 0.5),
            Quat::IDENTITY,
        );
    }

    site
}

impl Site {
    /// A wall that faces along `turn`'s +Z. Each opening is its centre, its half width, and its first and last course.
    fn wall(&mut self, length: f32, out: f32, turn: Quat, is_gable: bool, openings: &[(f32, f32, usize, usize)]) {
        for course in 0..if is_gable { 12 } else { 8 } {
            let y = (course as f32 + 0.5) * COURSE;
            // The corner stones take turns, so that the walls interlock.
            let overlap = if (course % 2 == 0) == is_gable { 0.2 } else { -0.2 };
            let half = if y > HOUSE.y {
                length / 2.0 * (1.0 - (y + 0.1 - HOUSE.y) / ROOF_RISE)
            } else {
                length / 2.0 + overlap
            };
            let gaps = openings.iter().filter(|opening| (opening.2..=opening.3).contains(&course));
            let ends: Vec<f32> =
                [-half].into_iter().chain(gaps.flat_map(|&(x, half, ..)| [x - half, x + half])).chain([half]).collect();
            for &[from, to] in ends.as_chunks().0 {
                let count = ((to - from) / 0.85 + 0.5 * (course % 2) as f32).round().max(1.0) as usize;
                let jitter: Vec<f32> =
                    (0..=count).map(|k| if k % count == 0 { 0.0 } else { self.random.between(-0.18, 0.18) }).collect();
                let joint = |k: usize| from + (to - from) * (k as f32 + jitter[k]) / count as f32;
                for k in 0..count {
                    let size = vec3(joint(k + 1) - joint(k) - 0.025, COURSE - 0.025, self.random.between(0.38, 0.46));
                    self.block(
                        "wall",
                        Substance::Stone,
                        size,
                        turn * vec3((joint(k) + joint(k + 1)) / 2.0, y, out),
                        turn,
                    );
                }
            }
        }
        for &(x, half, first, last) in openings {
            let (bottom, top) = (first as f32 * COURSE, (last + 1) as f32 * COURSE);
            let (name, substance) = if first == 0 { ("door", Substance::Wood) } else { ("window", Substance::Glass) };
            let mut part =
                |name, substance, size, y, z| self.block(name, substance, size, turn * vec3(x, y, out + z), turn);
            part(name, substance, vec3(2.0 * half, top - bottom, 0.08), (top + bottom) / 2.0, -0.05);
            part("lintel", Substance::Wood, vec3(2.0 * half + 0.5, 0.22, 0.54), top + 0.03, 0.0);
            part("sill", Substance::Wood, vec3(2.0 * half + 0.2, 0.12, 0.66), bottom + 0.06, 0.03);
            part("mullion", Substance::Wood, vec3(0.07, top - bottom, 0.14), (top + bottom) / 2.0, -0.02);
        }
    }

    fn roof(&mut self) {
        let (run, pitch) = (HOUSE.z / 2.0, (ROOF_RISE / (HOUSE.z / 2.0)).atan());
        let ridge = vec3(0.0, HOUSE.y + ROOF_RISE + 0.25, 0.0);
        for side in [0.0, 0.5] {
            let slope = Quat::from_rotation_y(side * TAU) * Quat::from_rotation_x(pitch);
            for (row, column) in (0..7).flat_map(|row| (0..12).map(move |column| (row, column))) {
                let at = vec3((column as f32 - 5.5) * 0.6 + 0.06 * (row % 2) as f32, 0.08, 0.3 + row as f32 * 0.52);
                self.block(
                    "tile",
                    Substance::Tile,
                    vec3(0.57, 0.06, 0.66),
                    ridge + slope * at,
                    slope * Quat::from_rotation_x(-0.11),
                );
            }
            for rafter in 0..6 {
                let at = vec3((rafter as f32 - 2.5) * 1.35, -0.1, 0.82 * run);
                self.block("rafter", Substance::Wood, vec3(0.14, 0.2, 1.64 * run), ridge + slope * at, slope);
            }
        }
        for k in 0..6 {
            self.block(
                "ridge",
                Substance::Tile,
                vec3(1.2, 0.2, 0.2),
                ridge + vec3((k as f32 - 2.5) * 1.22, 0.07, 0.0),
                Quat::from_rotation_x(TAU / 8.0),
            );
        }
        for k in 0..5 {
            let width = if k == 4 { 0.86 } else { 0.7 };
            self.block(
                "chimney",
                Substance::Stone,
                vec3(width, 0.38, width),
                vec3(2.1, 4.6 + 0.4 * k as f32, -0.8),
                Quat::IDENTITY,
            );
        }
    }

    fn tower(&mut self) {
        for (course, k) in (0..19).flat_map(|course| (0..12).map(move |k| (course, k))) {
            let radius = TOWER_RADIUS + if course >= 16 { 0.2 } else { 0.0 };
            let turn = Quat::from_rotation_y((k as f32 + 0.5 * (course % 2) as f32) * TAU / 12.0);
            let is_slit = matches!(course, 6 | 12) && k % 3 == 0;
            if !is_slit && (course < 18 || k % 2 == 0) {
                let height = if course == 18 { 0.6 } else { COURSE };
                let size = vec3((radius + 0.17) * TAU / 12.0 - 0.03, height - 0.025, self.random.between(0.38, 0.46));
                self.block(
                    "tower",
                    Substance::Stone,
                    size,
                    TOWER + turn * vec3(0.0, course as f32 * COURSE + height / 2.0, radius),
                    turn,
                );
            }
        }
        self.place(
            "deck",
            Substance::Wood,
            shapes::cylinder(TOWER_RADIUS, 0.15, 12, 1),
            TOWER + Vec3::Y * 6.5,
            Quat::IDENTITY,
        );
    }
}
