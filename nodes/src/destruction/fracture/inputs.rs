//! The inputs that Fracture and Break Up share.

use glam::{DVec3, Vec3};
use kiln_graph::eval::Context;
use kiln_graph::node::{Input, NodeType};
use kiln_graph::text::grouped;
use kiln_graph::value::{Alpha, Type};
use kiln_graph::{Result, fail, memory};
use serde_json::json;

use super::closing::Closing;
use super::model::Model;
use super::rough::Roughness;
use super::shell::{Axes, Shell};
use super::space::area_vector;
use crate::choice::choice;

const MAX_ROUGH_TRIANGLES: usize = 8_000_000;
/// Measured at the peak, on a box in 10,000 pieces.
const BYTES_A_PIECE: usize = 18_000;
const BYTES_A_ROUGH_TRIANGLE: usize = 550;

choice! {
    pub enum Pattern {
        Stone("stone", "Stone"),
        Wood("wood", "Wood"),
        Glass("glass", "Glass"),
        Auto("auto", "By material and shape"),
    }
}

choice! {
    pub enum Openings {
        Auto("auto", "Cap where hidden"),
        Cap("cap", "Cap"),
        Thicken("thicken", "Thicken"),
    }
}

choice! {
    pub enum Tint {
        Color("color", "One colour"),
        Surface("surface", "Like each piece's surface"),
    }
}

/// What the two nodes start with, where they differ.
pub struct Defaults {
    pub pattern: Pattern,
    pub roughness: f64,
    pub tint: Tint,
}

pub fn seed() -> Input {
    Input::whole("seed", "Seed", 1, 0..=1_000_000).slider(0.0..=100.0).help("Each number breaks it another way.")
}

pub fn with_shared_inputs(node: NodeType, defaults: Defaults) -> NodeType {
    let inputs = [
        Input::number("spread", "Spread", 0.0, 0.0..=100.0)
            .slider(0.0..=1.0)
            .help("Pushes the pieces apart, to look inside."),
        Input::color("interior", "Interior", Vec3::new(0.42, 0.33, 0.26))
            .when("interior_tint", &["color"])
            .help("The colour of the cut faces, which get a material of their own."),
        Input::choice("interior_tint", "Interior tint", Tint::OPTIONS)
            .starting_as(json!(defaults.tint.id()))
            .help("Whether all cut faces have one colour, or each a paler shade of its piece."),
        Input::wire("interior_map", "Interior map", Type::Image)
            .optional()
            .help("A tiling texture for the cut faces. Their tint multiplies it; Interior does once you have set it."),
        Input::number("interior_scale", "Interior scale", 1.0, 1e-4..=1e4)
            .slider(0.1..=10.0)
            .unit("m")
            .help("The width of one repeat of the interior map."),
        Input::choice("pattern", "Pattern", Pattern::OPTIONS)
            .starting_as(json!(defaults.pattern.id()))
            .help("Stone breaks into chunks, wood into splinters along its grain, and glass into a web of shards."),
        Input::vector("grain", "Grain", [0.0; 3])
            .when("pattern", &["wood", "auto"])
            .help("The direction of wood's grain. At 0, 0, 0 it runs along each piece of timber."),
        Input::number("roughness", "Roughness", defaults.roughness, 0.0..=1.0)
            .when("pattern", &["stone", "wood", "auto"])
            .help("0 cuts flat; more makes cracks zigzag and cut faces uneven."),
        Input::whole("detail", "Detail", 2, 1..=8)
            .when("pattern", &["stone", "wood", "auto"])
            .help("About how many facets lie across a rough cut. More cost triangles."),
        Input::choice("openings", "Openings", Openings::OPTIONS)
            .help("How an open surface becomes solid: by caps on its holes, or by a back behind it."),
        Input::number("thickness", "Thickness", 0.0, 0.0..=1e4)
            .slider(0.0..=1.0)
            .unit("m")
            .help("Of walls that have no back in the model. 0 suits it to the model's size."),
    ];
    inputs.into_iter().fold(node, NodeType::input)
}

/// How one part or loose piece breaks.
#[derive(Clone, Copy, PartialEq)]
pub enum Substance {
    Stone,
    Wood { grain: DVec3 },
    Glass,
}

impl Substance {
    pub fn grain(self) -> Option<DVec3> {
        match self {
            Self::Wood { grain } => Some(grain),
            Self::Stone | Self::Glass => None,
        }
    }
}

pub struct Settings {
    pub seed: u64,
    pattern: Pattern,
    grain: Option<DVec3>,
    roughness: Roughness,
    openings: Openings,
    thickness: Option<f64>,
}

impl Settings {
    pub fn read(cx: &mut Context) -> Result<Self> {
        let thickness = f64::from(cx.float("thickness")?);
        Ok(Self {
            seed: cx.count("seed")? as u64,
            pattern: Pattern::read(cx, "pattern")?,
            grain: cx.vector("grain")?.as_dvec3().try_normalize(),
            roughness: Roughness { amount: f64::from(cx.float("roughness")?), detail: cx.count("detail")? },
            openings: Openings::read(cx, "openings")?,
            thickness: (thickness > 0.0).then_some(thickness),
        })
    }

    pub fn closing(&self, usual_thickness: f64) -> Closing {
        let most_of_width = if self.thickness.is_some() { 0.25 } else { 0.05 };
        Closing {
            openings: self.openings,
            thickness: self.thickness.unwrap_or(usual_thickness),
            most_of_width,
            longest_trim: 0.0,
        }
    }

    /// Refuses more rough pieces than there is room for, before they are cut.
    pub fn check_triangles(&self, pieces: usize) -> Result<()> {
        let triangles = self.roughness().map_or(0, |roughness| roughness.triangles_of_piece().saturating_mul(pieces));
        if triangles > MAX_ROUGH_TRIANGLES {
            fail!(
                "{} rough pieces would have more than {} triangles; lower Detail, or make fewer",
                grouped(pieces),
                grouped(MAX_ROUGH_TRIANGLES)
            );
        }
        memory::check(pieces, BYTES_A_PIECE + BYTES_A_ROUGH_TRIANGLE * triangles / pieces.max(1))
    }

    pub fn roughness(&self) -> Option<Roughness> {
        (self.roughness.amount > 0.0).then_some(self.roughness)
    }

    pub fn substance(&self, shell: &Shell, model: &Model) -> Substance {
        let pattern = if self.pattern == Pattern::Auto { likely_pattern(shell, model) } else { self.pattern };
        match pattern {
            Pattern::Wood => Substance::Wood { grain: self.grain.unwrap_or_else(|| shell.axes().directions[0]) },
            Pattern::Glass => Substance::Glass,
            Pattern::Stone | Pattern::Auto => Substance::Stone,
        }
    }
}

/// By the name of its largest face's material, or else by its shape.
fn likely_pattern(shell: &Shell, model: &Model) -> Pattern {
    let area = |triangle| area_vector(shell.corners(triangle)).length();
    let largest = shell.triangles().iter().max_by(|a, b| area(a).total_cmp(&area(b)));
    let material = largest.and_then(|triangle| model.material(triangle.source() as usize));
    let name = material.map(|material| material.name.to_lowercase()).unwrap_or_default();
    let names_any = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let is_clear = material.is_some_and(|material| material.alpha == Alpha::Blend);
    let Axes { lengths: [length, width, depth], .. } = shell.axes();
    if depth < 0.2 * width && (is_clear || names_any(&["glass", "window"])) {
        Pattern::Glass
    } else if names_any(&["stone", "rock", "brick", "concrete", "plaster", "marble", "metal"]) {
        Pattern::Stone
    } else if length > 5.0 * width || names_any(&["wood", "timber", "plank", "bark"]) {
        Pattern::Wood
    } else {
        Pattern::Stone
    }
}
