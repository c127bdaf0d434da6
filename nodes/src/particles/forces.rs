//! The nodes that a flight is solved for exactly.

use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Type, Value};

use super::system::{Forces, Ground, System};
use crate::inputs::any_number;
use crate::layers::vertex_field;

pub fn nodes() -> [NodeType; 2] {
    let node = |id, label, help| NodeType::new(id, label, Category::Particles, help).input(System::input());
    [
        node(
            "particles.forces",
            "Forces",
            "Gravity, drag and wind. They keep their directions in the world as the emitter turns.",
        )
        .input(
            Input::vector("gravity", "Gravity", [0.0, -9.81, 0.0])
                .unit("m/s²")
                .field()
                .help("Point it up for smoke and flames."),
        )
        .input(
            Input::number("drag", "Drag", 0.0, 0.0..=1e3)
                .slider(0.0..=10.0)
                .unit("/s")
                .field()
                .help("How soon a particle takes on the wind's speed. Sparks have about 1, and leaves 6."),
        )
        .input(
            Input::vector("wind", "Wind", [0.0; 3])
                .unit("m/s")
                .field()
                .help("The air's speed. It needs some Drag to take hold."),
        )
        .output(
            "particles",
            "Particles",
            Type::Particles,
            "With these forces added to any that they had.",
            forces,
        ),
        node("particles.ground", "Ground", "A level plane on which particles bounce, and come to rest.")
            .input(
                any_number("height", "Height", 0.0)
                    .slider(-2.0..=2.0)
                    .unit("m")
                    .field()
                    .help("Above the effect's origin."),
            )
            .input(
                Input::number("bounce", "Bounce", 0.4, 0.0..=1.0)
                    .field()
                    .help("The share of its upward speed that a particle keeps."),
            )
            .input(
                Input::number("friction", "Friction", 0.0, 0.0..=1e3)
                    .new_nodes_have(4.into())
                    .slider(0.0..=20.0)
                    .unit("/s")
                    .field()
                    .help("How soon it stops sliding and turning once it has landed."),
            )
            .output("particles", "Particles", Type::Particles, "Kept above the ground.", ground),
    ]
}

fn forces(cx: &mut Context) -> Result<Value> {
    let mut system = System::read(cx)?;
    let drag = vertex_field(cx, "drag")?;
    let mut forces =
        Forces { gravity: vertex_field(cx, "gravity")?, pull_of_wind: vertex_field(cx, "wind")? * &drag, drag };
    if let Some(earlier) = system.forces {
        forces.gravity = forces.gravity + earlier.gravity;
        forces.drag = forces.drag + earlier.drag;
        forces.pull_of_wind = forces.pull_of_wind + earlier.pull_of_wind;
    }
    system.forces = Some(forces);
    Ok(system.into())
}

fn ground(cx: &mut Context) -> Result<Value> {
    let mut system = System::read(cx)?;
    if system.ground.is_some() {
        cx.warn("it takes the place of the Ground before it".into());
    }
    system.ground = Some(Ground {
        height: vertex_field(cx, "height")?,
        bounce: vertex_field(cx, "bounce")?,
        friction: vertex_field(cx, "friction")?,
    });
    Ok(system.into())
}
