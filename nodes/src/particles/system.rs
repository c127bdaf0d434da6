//! What a Particles wire carries: all that decides where each particle is at any age.
//!
//! Its fields are as the artist wired them. A [`Particle`](super::particle::Particle) binds what they read.

use std::sync::Arc;

use kiln_graph::eval::Context;
use kiln_graph::node::Input;
use kiln_graph::text::counted;
use kiln_graph::value::field::Field;
use kiln_graph::value::{Footprint, Recipe, Stored, Summarized, Type, Value};
use kiln_graph::{Result, fail};

use super::birthplaces::Birthplaces;
use super::schedule::Schedule;
use super::steering::Steering;
use crate::layers::vertex_field;

#[derive(Clone, Debug)]
pub struct System {
    pub schedule: Schedule,
    pub surface: Option<Arc<Birthplaces>>,
    pub launch: Launch,
    /// No particle lives longer.
    pub longest_life: f32,
    pub seed: u32,
    /// Its particles move with the node, and do not stay in the world.
    pub is_tied: bool,
    pub forces: Option<Forces>,
    pub ground: Option<Ground>,
    pub steering: Vec<Steering>,
}

/// What is read at a particle's birth. What is `None` has no effect.
#[derive(Clone, Debug)]
pub struct Launch {
    pub point: Field,
    pub volume: Volume,
    pub selection: Option<Field>,
    pub lifetime: Field,
    pub lifetime_spread: Option<Field>,
    pub velocity: Field,
    pub outward: Option<Field>,
    /// In degrees.
    pub spread: Option<Field>,
    pub speed_spread: Option<Field>,
}

/// Where around its point a particle is born.
#[derive(Clone, Debug)]
pub enum Volume {
    Point,
    Sphere { radius: Field },
    Disc { radius: Field, axis: Field },
    Ring { radius: Field, axis: Field },
    Box { size: Field },
}

/// The acceleration is `gravity + pull_of_wind - drag * velocity`.
#[derive(Clone, Debug)]
pub struct Forces {
    pub gravity: Field,
    pub drag: Field,
    /// The wind times the drag.
    pub pull_of_wind: Field,
}

#[derive(Clone, Debug)]
pub struct Ground {
    pub height: Field,
    pub bounce: Field,
    pub friction: Field,
}

/// The moments in the lives of one system's particles that another's are born of.
#[derive(Clone, Debug)]
pub struct Milestones {
    pub system: Arc<System>,
    pub milestone: Milestone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Milestone {
    Death,
    Landing,
}

impl System {
    pub fn input() -> Input {
        Input::wire("particles", "Particles", Type::Particles)
            .help("From Emit, or from a node that moves its particles.")
    }

    pub fn read(cx: &mut Context) -> Result<Self> {
        if let Value::Particles(recipe) = &cx.value("particles")?
            && let Some(system) = recipe.get::<Self>()
        {
            return Ok(system.clone());
        }
        fail!("internal error: the input holds no particles")
    }

    /// How many slots its particles need.
    pub fn slot_count(&self) -> usize {
        self.schedule.slot_count(self.longest_life)
    }

    /// The seconds from the first cause of a particle to its end.
    pub fn memory(&self) -> f32 {
        self.longest_life + self.schedule.lead()
    }
}

/// An input as a field for vertices, or `None` where it is 0, so that a shader does no work for it.
pub fn unless_zero(cx: &mut Context, id: &str) -> Result<Option<Field>> {
    let field = vertex_field(cx, id)?;
    Ok((!field.is_zero()).then_some(field))
}

impl Stored for System {
    fn measure(&self, footprint: &mut Footprint) {
        footprint.other_bytes += size_of::<Self>();
        if let Some(surface) = &self.surface {
            surface.measure(footprint);
        }
    }
}

impl Summarized for System {
    fn summary(&self) -> String {
        format!("up to {}", counted(self.slot_count(), "particle"))
    }
}

impl Stored for Milestones {
    fn measure(&self, footprint: &mut Footprint) {
        self.system.measure(footprint);
    }
}

impl Summarized for Milestones {
    fn summary(&self) -> String {
        match self.milestone {
            Milestone::Death => "each particle's death".into(),
            Milestone::Landing => "each particle's first landing".into(),
        }
    }
}

impl From<System> for Value {
    fn from(system: System) -> Self {
        Self::Particles(Recipe::new(system))
    }
}
