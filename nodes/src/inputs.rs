//! Inputs that nodes of several subjects declare and read alike.

use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Input, Names};
use kiln_graph::value::{Image, Role};

use crate::choice::choice;
use crate::images::texels::{Canvas, as_data};

choice! {
    /// Which way the green of a tangent-space normal map points.
    pub enum Green {
        Up("up", "Up (OpenGL)"),
        Down("down", "Down (DirectX)"),
    }
}

/// A number with no natural limits, whose slider runs from 0 to 1.
pub fn any_number(id: &'static str, label: &'static str, default: f64) -> Input {
    Input::number(id, label, default, -1e9..=1e9).slider(0.0..=1.0)
}

pub fn name_input(id: &'static str, label: &'static str, default: &str) -> Input {
    Input::text(id, label, default).naming(Names::Attribute)
}

pub fn result_input(default: &str) -> Input {
    Input::text("result", "Result", default).naming(Names::Result).help(
        "The attribute to write. position moves the points, color tints them and glows above 1, and uv0 to uv7 reach an exported GLB.",
    )
}

pub fn size_input() -> Input {
    Input::whole("size", "Size", 512, 1..=16_384).slider(16.0..=2048.0).unit("px").help("The side of the square image.")
}

impl Canvas {
    /// Grey data of the size that [`size_input`] gives.
    pub fn square(cx: &mut Context) -> Result<Self> {
        let side = cx.count("size")?;
        Ok(Self { width: side, height: side, channels: 1, role: Role::Data })
    }
}

/// An image input that is read as a mask or a height.
pub fn data_input(cx: &mut Context, id: &str) -> Result<Image> {
    as_data(cx.image(id)?, cx.progress())
}

pub fn optional_data_input(cx: &mut Context, id: &str) -> Result<Option<Image>> {
    cx.optional_image(id)?.map(|image| as_data(image, cx.progress())).transpose()
}
