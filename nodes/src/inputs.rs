//! Inputs that nodes of several subjects declare and read alike.

use kiln_graph::Result;
use kiln_graph::error::suggestion;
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

pub fn percent_of_size(id: &'static str, label: &'static str, default: f64) -> Input {
    Input::number(id, label, default, 0.0..=100.0).slider(0.0..=5.0 * default).unit("%").fixed()
}

pub fn rays_input() -> Input {
    Input::whole("rays", "Rays", 64, 4..=4096)
        .slider(16.0..=512.0)
        .fixed()
        .help("How many leave each texel, for occlusion. More give finer steps of shade.")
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

pub const PATTERNS: &str = "Names with commas between. * stands for any text, and letter case does not matter.";

fn fits(pattern: &str, name: &str) -> bool {
    let mut pieces = pattern.split('*');
    let Some(rest) = name.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)).is_some_and(|rest| rest.ends_with(last))
}

/// For each name, whether one of the [`PATTERNS`] fits it. One that fits none gets a warning.
pub fn matching(cx: &mut Context, names: &[String], patterns: &str) -> Vec<bool> {
    let mut is_named = vec![false; names.len()];
    let lowered = Vec::from_iter(names.iter().map(|name| name.to_lowercase()));
    // A name may itself hold commas.
    let most_patterns = if names.iter().any(|name| name == patterns) { 1 } else { usize::MAX };
    for pattern in patterns.splitn(most_patterns, ',').map(str::trim).filter(|pattern| !pattern.is_empty()) {
        let wanted = pattern.to_lowercase();
        let mut is_found = false;
        for (is_named, name) in is_named.iter_mut().zip(&lowered) {
            if fits(&wanted, name) {
                *is_named = true;
                is_found = true;
            }
        }
        if !is_found {
            cx.warn(format!(
                "nothing is named \"{pattern}\"; {}",
                suggestion(pattern, names.iter().map(String::as_str))
            ));
        }
    }
    is_named
}
