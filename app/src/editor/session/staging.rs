//! The light, the camera and the playhead, which are saved with the project.
//!
//! A change of light is a step to undo. Moving the camera or the playhead is not, and is no unsaved change, so those
//! two stay out of the open document and join it as it is saved.

use kiln_graph::document::Document;
use kiln_graph::document::extras::{CAMERA, ID, PLAYHEAD};

use super::{Session, Tone};
use crate::render::Light;
use crate::render::pose::Pose;

impl Session {
    /// The default stands in for a saved light that cannot be read. Opening the project has warned of that.
    pub fn light(&self) -> Light {
        Light::of(self.document()).unwrap_or_default()
    }

    /// Joins the undo step of the current drag or click.
    pub fn set_light(&mut self, light: &Light) {
        self.drag_change("Change Light", |document| {
            light.save_in(document);
            Ok(())
        });
    }

    pub fn document_to_save(&self) -> Document {
        let mut document = Document::clone(self.document());
        document.set_extra(ID, self.id.as_ref());
        document.set_extra(CAMERA, self.pose.as_ref());
        document.set_extra(PLAYHEAD, Some(&self.time).filter(|time| **time > 0.0));
        document
    }

    /// Moves the camera and the playhead out of a document that is being opened.
    pub(super) fn take_staging(&mut self, document: &mut Document) {
        let pose = Pose::of(document);
        let playhead = document.playhead();
        let errors = [Light::of(document).err(), pose.clone().err(), playhead.clone().err()];
        let errors = Vec::from_iter(errors.iter().flatten().map(ToString::to_string));
        if !errors.is_empty() {
            self.tell(Tone::Warning, format!("{}; the default is used", errors.join("; ")));
        }
        self.pose = pose.unwrap_or_default();
        self.time = playhead.unwrap_or_default();
        document.unknown.remove(CAMERA);
        document.unknown.remove(PLAYHEAD);
    }
}
