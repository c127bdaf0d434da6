//! The playhead.

use super::Session;

impl Session {
    /// Moves the playhead by whole frames, and pauses.
    pub fn step(&mut self, frames: f64) {
        let timeline = self.document().timeline;
        let frame = (self.time * timeline.frames_per_second).round() + frames;
        self.time = (frame / timeline.frames_per_second).clamp(0.0, timeline.seconds);
        self.playing = false;
    }

    pub fn toggle_play(&mut self) {
        self.playing = !self.playing;
        if self.playing && self.time >= self.document().timeline.seconds {
            self.time = 0.0;
        }
    }

    pub fn advance(&mut self, seconds: f64) {
        let timeline = self.document().timeline;
        self.time += if self.playing { seconds } else { 0.0 };
        if self.time > timeline.seconds {
            self.playing &= timeline.looping;
            self.time = if self.playing { self.time % timeline.seconds } else { timeline.seconds };
        }
    }
}
