//! The poses of a simulation, kept as tracks that a shader's table can hold.

use crate::collapse::effect::{CollapseEffect, Impact, Pose, Track};
use glam::Vec3;
use kiln_graph::value::field::NumberTable;
use kiln_graph::{Result, fail};

use super::scene::{Piece, RATE, Scene};
use super::world::Placing;
use crate::geometry::boxes::around;

/// The frames are halved until they fit the table, and this many fit at a quarter of the rate.
const MAX_POSES: usize = 9_000_000;
/// A part has come to rest once it stays within this share of its size.
const AT_REST: f32 = 2e-3;

pub struct Recording {
    tracks: Vec<Track>,
    poses: usize,
}

impl Recording {
    pub fn new(scene: &Scene) -> Self {
        let track = |piece: &Piece| Track { pivot: piece.centre.map(NumberTable::rounded), ..Track::default() };
        Self { tracks: scene.pieces.iter().map(track).collect(), poses: 0 }
    }

    /// Whether another frame of this many parts fits.
    pub fn has_room_for(&self, parts: usize) -> bool {
        self.poses + parts <= MAX_POSES
    }

    /// A part has lain still in the frames that it has no record of.
    pub fn add(&mut self, part: u32, frame: usize, placing: &Placing) -> Result<()> {
        let track = &mut self.tracks[part as usize];
        if track.poses.is_empty() {
            track.first_frame = frame - 1;
        }
        let index = frame - track.first_frame;
        self.poses += index + 1 - track.poses.len();
        if self.poses > MAX_POSES {
            fail!("the collapse is past the limit of {MAX_POSES} poses; use fewer parts, or a shorter Settle");
        }
        let last = track.poses.last().copied().unwrap_or_default();
        track.poses.resize(index, last);
        let rotation = if placing.rotation.dot(last.rotation) < 0.0 { -placing.rotation } else { placing.rotation };
        let pose = Pose { offset: placing.of(track.pivot) - track.pivot, rotation };
        track.poses.push(if pose.offset.is_finite() && rotation.is_finite() { pose } else { last });
        Ok(())
    }

    pub fn finish(mut self, scene: &Scene, impacts: Vec<Impact>) -> CollapseEffect {
        let mut reached = Vec::new();
        for (track, piece) in self.tracks.iter_mut().zip(&scene.pieces) {
            trim(track, piece.size);
            if !track.poses.is_empty() {
                let [min, max] = around(track.poses.iter().map(|pose| track.pivot + pose.offset));
                reached.extend([min - piece.size / 2.0, max + piece.size / 2.0]);
            }
        }
        let above_ground = |point: &Vec3| point.with_y(point.y.max(scene.ground));
        let swept = (!reached.is_empty()).then(|| around(reached.iter().map(above_ground)));
        let mut effect = CollapseEffect { rate: RATE, tracks: self.tracks.into(), impacts: impacts.into(), swept };
        while effect.table_length() > NumberTable::MOST && effect.rate > 1.0 {
            effect.tracks = effect.tracks.iter().map(halved).collect();
            effect.rate /= 2.0;
        }
        effect
    }
}

/// Drops the frames at the end in which the part only trembles.
fn trim(track: &mut Track, size: f32) {
    let Some(&last) = track.poses.last() else { return };
    let differs = |pose: &Pose| {
        pose.offset.distance(last.offset) + size * (pose.rotation - last.rotation).length() > AT_REST * size.min(1.0)
    };
    let kept = track.poses.iter().rposition(differs).map_or(0, |moving| moving + 2);
    track.poses.truncate(kept);
    track.poses.shrink_to_fit();
}

fn halved(track: &Track) -> Track {
    let Some([first, last]) = track.frames() else { return track.clone() };
    let frames = first / 2..=last.div_ceil(2);
    Track {
        pivot: track.pivot,
        first_frame: first / 2,
        poses: frames.map(|frame| track.pose_at(2.0 * frame as f64)).collect(),
    }
}
