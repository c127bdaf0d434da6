//! Noise and cells in space, which need no UVs.

use glam::vec3;
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::Type;
use kiln_graph::value::field::{Field, Op};
use kiln_shaders::library::{CELLS, NOISE};

use super::{position, position_input};
use crate::random::Random;

pub fn nodes() -> [NodeType; 2] {
    let node = |id, label, help| {
        NodeType::new(id, label, Category::Field, help)
            .input(position_input())
            .input(
                Input::number("scale", "Scale", 4.0, -1e6..=1e6)
                    .slider(0.1..=30.0)
                    .field()
                    .help("How many features lie in a unit of the position."),
            )
            .input(
                Input::vector("drift", "Drift", [0.0; 3])
                    .field()
                    .help("How many features pass in a second, along each axis."),
            )
            .input(Input::whole("seed", "Seed", 0, 0..=1_000_000).slider(0.0..=100.0).help("Picks another pattern."))
    };
    [
        node("field.noise", "Noise 3D", "Smooth noise in space, for clouds, edges and wobble. It needs no UVs.")
            .input(
                Input::whole("detail", "Detail", 3, 1..=8)
                    .help("How many ever finer layers it has. Each costs as much as the first."),
            )
            .input(
                Input::number("roughness", "Roughness", 0.5, 0.0..=1.0)
                    .field()
                    .help("How strong each layer is beside the last."),
            )
            .field("value", "Value", Type::Number, "From 0 to 1.", |cx| noise(cx, 0.0))
            .field("vector", "Vector", Type::Vector, "Three such noises, from -1 to 1.", |cx| {
                Ok(Field::vector([noise(cx, 0.0)?, noise(cx, 31.4)?, noise(cx, 57.7)?]) * 2.0 - 1.0)
            }),
        node("field.cells", "Cells 3D", "Voronoi cells in space, for cracks, scales and sparks. It needs no UVs.")
            .input(Input::number("disorder", "Disorder", 1.0, 0.0..=1.0).field().help("At 0 the cells are cubes."))
            .field("distance", "Distance", Type::Number, "To the nearest cell's middle, in cells.", |cx| {
                Ok(cells(cx)?.component(0))
            })
            .field("border", "Border", Type::Number, "To the nearest border, in cells.", |cx| {
                Ok(cells(cx)?.component(1))
            })
            .field("random", "Random", Type::Number, "Each cell's own number from 0 to 1.", |cx| {
                // Fraction changes no value here. It marks the field as one that jumps, for the normals that follow it.
                Ok(cells(cx)?.component(2).then(Op::Fraction))
            }),
    ]
}

/// Where in the pattern each place lies. Shared, so that a node's outputs are computed together.
fn place(cx: &mut Context) -> Result<Field> {
    let shift = (Random::new(cx.count("seed")? as u64).in_cube() * 64.0).floor();
    let at = position(cx)? * cx.field("scale")? + Field::triple(shift);
    // A still pattern can be baked, so it must not read the time.
    Ok(if cx.is_set("drift")? { at - cx.field("drift")? * Field::time() } else { at })
}

fn noise(cx: &mut Context, apart: f32) -> Result<Field> {
    let at = Field::clone(&*cx.shared(place)?);
    let at = if apart == 0.0 { at } else { at + vec3(apart, -apart, apart) };
    // A literal, so that the shader's loop can be unrolled.
    let octaves = Field::from(cx.float("detail")?);
    Ok(Field::call(&NOISE, [at, octaves, cx.field("roughness")?]))
}

fn cells(cx: &mut Context) -> Result<Field> {
    let call = |cx: &mut Context| Ok(Field::call(&CELLS, [place(cx)?, cx.field("disorder")?]));
    Ok(Field::clone(&*cx.shared(call)?))
}
