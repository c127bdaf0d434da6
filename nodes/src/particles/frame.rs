//! Where a copy of the effect stands in the world, now or at a particle's birth.

use glam::Vec3;
use kiln_graph::value::field::{Field, Op, World, WorldFrame};
use kiln_graph::value::layer::Space;

use super::logs::{Logs, earlier_clock};

/// What the fields of one layer of particles are built with.
#[derive(Default)]
pub struct Stage {
    pub space: Space,
    /// The number of the copy, where Scatter has made several.
    pub copy: Option<Field>,
    /// Where the viewport has carried the emitter, as a field of time.
    pub path: Option<Field>,
    pub logs: Logs,
}

/// The way between a layer's own space and the world.
#[derive(Clone)]
pub struct Frame<'a> {
    space: &'a Space,
    copy: WorldFrame,
}

/// The camera, in a layer's own space.
pub struct Camera {
    pub eye: Field,
    pub right: Field,
    pub up: Field,
}

impl Stage {
    pub fn copy(&self) -> Field {
        self.copy.clone().unwrap_or(0.0.into())
    }

    pub fn now(&self) -> Frame<'_> {
        Frame { space: &self.space, copy: WorldFrame::of_copy() }
    }

    /// Where the copy stood some seconds ago.
    pub fn earlier(&self, delay: &Field) -> Frame<'_> {
        let WorldFrame { origin, axes: [x, y, z], .. } = WorldFrame::of_copy();
        let then = self.logs.frame(delay, [origin, x, y, z]);
        let mut origin = then.member(0);
        if let Some(path) = &self.path {
            origin = origin + path.rewritten(|term| earlier_clock(term, delay)) - path;
        }
        Frame { space: &self.space, copy: WorldFrame::new(origin, [1, 2, 3].map(|index| then.member(index))) }
    }

    pub fn camera(&self) -> Camera {
        let now = self.now();
        let direction = |world: World| now.own_offset(&world.into()).normalized();
        Camera {
            eye: now.own_position(&World::Eye.into()),
            right: direction(World::CameraRight),
            up: direction(World::CameraUp),
        }
    }
}

impl Frame<'_> {
    pub fn own_position(&self, in_world: &Field) -> Field {
        self.space.own_position(&self.copy.own_point(in_world))
    }

    pub fn in_world(&self, position: &Field) -> Field {
        self.copy.point_in_world(&self.space.placed_position(position))
    }

    pub fn offset_in_world(&self, offset: &Field) -> Field {
        self.copy.offset_in_world(&self.space.placed_offset(offset))
    }

    pub fn own_offset(&self, in_world: &Field) -> Field {
        self.space.own_offset(&self.copy.own_offset(in_world))
    }

    /// The vector that points the same way in the world, however the copy is turned. It grows with the copy's scale.
    pub fn levelled(&self, vector: &Field) -> Field {
        self.own_offset(&(self.space.placed_offset(vector) * self.copy.axes[1].then(Op::Length)))
    }

    pub fn up(&self) -> Field {
        self.levelled(&Vec3::Y.into()).normalized()
    }

    /// The same place of the world, in another frame. The origins are taken apart first, which keeps the digits.
    pub fn position_in(&self, other: &Frame, position: &Field) -> Field {
        let from_other =
            self.copy.offset_in_world(&self.space.placed_position(position)) + (&self.copy.origin - &other.copy.origin);
        other.space.own_position(&other.copy.own_offset(&from_other))
    }

    pub fn offset_in(&self, other: &Frame, offset: &Field) -> Field {
        other.own_offset(&self.offset_in_world(offset))
    }
}
