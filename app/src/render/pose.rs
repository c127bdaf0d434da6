//! The camera as a project saves it.

use glam::Vec3;
use kiln_graph::document::Document;
use kiln_graph::document::extras::CAMERA;
use kiln_graph::{Result, fail};
use serde::{Deserialize, Serialize};

use super::Camera;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    focus: [f32; 3],
    distance: f32,
    /// In degrees.
    yaw: f32,
    pitch: f32,
    /// The bounds of the model that it looked at.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    subject: Option<[[f32; 3]; 2]>,
    /// The width of its picture over the height.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aspect: Option<f32>,
}

/// Whether two bounds are plainly of different things, and not of one thing before and after an edit.
pub fn is_another_subject(old: [Vec3; 2], new: [Vec3; 2]) -> bool {
    let size = old[0].distance(old[1]).min(new[0].distance(new[1]));
    old[0].distance(new[0]) + old[1].distance(new[1]) > 0.6 * size
}

impl Pose {
    pub fn new(camera: Camera, subject: [Vec3; 2], aspect: f32) -> Self {
        Self {
            focus: camera.focus.into(),
            distance: camera.distance,
            yaw: camera.yaw.to_degrees(),
            pitch: camera.pitch.to_degrees(),
            subject: Some(subject.map(Vec3::into)),
            aspect: Some(aspect),
        }
    }

    pub fn of(document: &Document) -> Result<Option<Self>> {
        let pose: Option<Self> = document.extra(CAMERA)?;
        if pose.is_some_and(|pose| pose.distance <= 0.0 || !pose.camera().world_to_clip(1.0).is_finite()) {
            fail!("the saved \"{CAMERA}\": its numbers must be finite, and its distance above 0");
        }
        Ok(pose)
    }

    pub fn camera(&self) -> Camera {
        let Self { focus, distance, yaw, pitch, .. } = *self;
        Camera { focus: focus.into(), distance, yaw: yaw.to_radians(), pitch: pitch.to_radians() }
    }

    /// Whether it was set up for a model of about these bounds.
    pub fn suits(&self, bounds: [Vec3; 2]) -> bool {
        self.subject.is_none_or(|subject| !is_another_subject(subject.map(Vec3::from), bounds))
    }
}
