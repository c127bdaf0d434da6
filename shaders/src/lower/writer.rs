//! Writes fields as the statements of a WGSL function. What is used once stays inside its user, for the reader's sake.

use std::fmt::Write;

use glam::Vec4;
use kiln_graph::eval::Key;
use kiln_graph::value::field::{Expr, Field, Input, Meaning, Rate, TEXTURE_SAMPLE};
use kiln_graph::{Result, fail};
use rustc_hash::FxHashMap;

use super::bindings::Bindings;
use super::columns::Layout;
use super::world::Global;
use crate::Engine;

/// A longer expression gets a name.
const LONGEST_INLINE: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Vertex,
    Pixel,
}

pub(super) struct Writer<'a> {
    pub engine: Option<Engine>,
    pub stage: Stage,
    pub bindings: &'a mut Bindings,
    pub layout: &'a Layout,
    /// The place of each number that the vertex stage hands on.
    pub varyings: &'a FxHashMap<Key, usize>,
}

pub(super) fn type_of(width: usize) -> &'static str {
    ["f32", "vec2f", "vec3f", "vec4f"][width - 1]
}

fn literal(value: Vec4, width: usize) -> String {
    let number =
        |number: f32| if number.is_sign_negative() { format!("({number:?}f)") } else { format!("{number:?}f") };
    let numbers = &value.to_array()[..width];
    match numbers {
        [only] => number(*only),
        [first, ..] if numbers.iter().all(|own| own == first) => format!("{}({})", type_of(width), number(*first)),
        _ => format!("{}({})", type_of(width), Vec::from_iter(numbers.iter().map(|&own| number(own))).join(", ")),
    }
}

/// Whether a term is a number or a vector that the CPU can work out once.
pub(super) fn is_constant(term: &Field) -> bool {
    let is_struct = matches!(term.expr(), Expr::Call(function) if function.result.len() > 1);
    term.rate() == Rate::Constant && term.width() > 0 && !is_struct
}

impl Writer<'_> {
    /// Gives the statements, and the code of each root.
    pub fn write(&mut self, roots: &[Field]) -> Result<(String, Vec<String>)> {
        // Users come before what they use here, so each term's count is known when it is reached.
        let terms = Field::terms(roots);
        let mut uses: FxHashMap<Key, usize> = FxHashMap::default();
        for root in roots {
            *uses.entry(root.key()).or_default() += 1;
        }
        for term in terms.iter().rev() {
            if uses.contains_key(&term.key()) && !Self::is_leaf(term) {
                for operand in Self::written_operands(term) {
                    *uses.entry(operand.key()).or_default() += 1;
                }
            }
        }

        let mut statements = String::new();
        let mut codes: FxHashMap<Key, String> = FxHashMap::default();
        let mut names = 0;
        for term in terms.into_iter().filter(|term| uses.contains_key(&term.key())) {
            let mut code = if Self::is_leaf(term) {
                self.leaf(term)?
            } else {
                let operands = Self::written_operands(term).iter().map(|operand| codes[&operand.key()].as_str());
                self.compound(term, &operands.collect::<Vec<_>>())
            };
            let is_free_to_repeat = !code.contains('(') || matches!(term.expr(), Expr::Literal(_));
            let is_call = matches!(term.expr(), Expr::Call(_)) && !Self::is_leaf(term);
            if is_call || !is_free_to_repeat && (uses[&term.key()] > 1 || code.len() > LONGEST_INLINE) {
                names += 1;
                let hint = match term.expr() {
                    Expr::Call(function) if function.name != TEXTURE_SAMPLE.name => &function.name["kiln_".len()..],
                    _ => "value",
                };
                writeln!(statements, "    let {hint}_{names} = {code};").ok();
                code = format!("{hint}_{names}");
            }
            codes.insert(term.key(), code);
        }
        Ok((statements, roots.iter().map(|root| codes[&root.key()].clone()).collect()))
    }

    fn is_leaf(term: &Field) -> bool {
        term.operands().is_empty() || is_constant(term) || matches!(term.expr(), Expr::Interpolated)
    }

    /// A vector of one number needs that number once.
    fn written_operands(term: &Field) -> &[Field] {
        let operands = term.operands();
        let is_splat = matches!(term.expr(), Expr::Vector) && operands.iter().all(|own| *own == operands[0]);
        if is_splat { &operands[..1] } else { operands }
    }

    fn leaf(&mut self, term: &Field) -> Result<String> {
        Ok(match (term.expr(), self.engine) {
            (Expr::Literal(value), _) => literal(*value, term.width()),
            (Expr::Texture(texture), _) => self.bindings.texture(texture),
            (Expr::Input(input), _) => self.input(input)?,
            (Expr::Column(column, component), _) if self.stage == Stage::Vertex => {
                let (set, axis) = self.layout.places[&(column.key(), *component)];
                format!("rest.uv{set}.{}", &"xy"[axis..=axis])
            }
            (Expr::Column(..), _) => self.varying(term),
            (Expr::Interpolated, _) => self.varying(&term.operands()[0]),
            (Expr::Uniform(uniform), Some(_)) => {
                let name = self.bindings.uniform(term.key(), uniform);
                self.in_kiln_space(name, uniform.meaning, uniform.width)
            }
            (_, Some(_)) => self.bindings.tuned(term).unwrap_or_else(|| literal(term.at(0.0), term.width())),
            (_, None) => self.bindings.value(term),
        })
    }

    fn input(&self, input: &Input) -> Result<String> {
        let (code, meaning) = match (self.stage, input) {
            (Stage::Vertex, Input::Position) => ("rest.position", Meaning::Metres),
            (Stage::Vertex, Input::Normal) => ("rest.normal", Meaning::Direction),
            (Stage::Vertex, Input::SavedPosition) => ("rest.saved_position", Meaning::Metres),
            (Stage::Vertex, Input::SavedNormal) => ("rest.saved_normal", Meaning::Direction),
            (Stage::Vertex, Input::Tangent) => ("rest.tangent", Meaning::Direction),
            (_, Input::World(world)) => {
                let Global { name, is_negated, meaning } = Global::of(*world, self.engine);
                return Ok(self.in_kiln_space(if is_negated { format!("(-{name})") } else { name.into() }, meaning, 3));
            }
            (_, Input::Delay) => ("0.0f", Meaning::Plain),
            (Stage::Pixel, Input::Normal) => ("base.normal", Meaning::Direction),
            (Stage::Pixel, Input::SmoothNormal) => ("pixel.smooth_normal", Meaning::Direction),
            (Stage::Pixel, Input::View) => ("pixel.view", Meaning::Direction),
            (Stage::Pixel, Input::Pixel) => ("pixel.screen", Meaning::Plain),
            (Stage::Pixel, Input::Color) => ("base.color", Meaning::Plain),
            (Stage::Pixel, Input::Emission) => ("base.emission", Meaning::Plain),
            (Stage::Pixel, Input::Roughness) => ("base.roughness", Meaning::Plain),
            (Stage::Pixel, Input::Metallic) => ("base.metallic", Meaning::Plain),
            (Stage::Pixel, Input::Alpha) => ("base.alpha", Meaning::Plain),
            (_, other) => fail!("internal error: a shader cannot read {other:?} there"),
        };
        Ok(self.in_kiln_space(code.to_owned(), meaning, input.width()))
    }

    fn with_axes_changed(&self, code: String, meaning: Meaning, width: usize) -> String {
        let is_mirror = self.engine.is_some_and(Engine::is_mirror);
        if is_mirror && meaning.has_direction() && width == 3 { format!("kiln_axes({code})") } else { code }
    }

    fn in_kiln_space(&self, code: String, meaning: Meaning, width: usize) -> String {
        let code = self.with_axes_changed(code, meaning, width);
        let is_scaled = meaning == Meaning::Metres && self.engine == Some(Engine::Unreal);
        if is_scaled { format!("({code} / KILN_METRE)") } else { code }
    }

    pub fn in_engine_space(&self, code: String, meaning: Meaning) -> String {
        let code = self.with_axes_changed(code, meaning, 3);
        let is_scaled = meaning == Meaning::Metres && self.engine == Some(Engine::Unreal);
        if is_scaled { format!("({code} * KILN_METRE)") } else { code }
    }

    fn varying(&self, field: &Field) -> String {
        let slots = Vec::from_iter((0..field.width()).map(|axis| self.varyings[&field.component(axis).key()]));
        let letter = |slot: &usize| &"xyzw"[slot % 4..=slot % 4];
        if slots.iter().all(|slot| slot / 4 == slots[0] / 4) {
            return format!("pixel.varying{}.{}", slots[0] / 4, String::from_iter(slots.iter().map(letter)));
        }
        let numbers = Vec::from_iter(slots.iter().map(|slot| format!("pixel.varying{}.{}", slot / 4, letter(slot))));
        format!("{}({})", type_of(field.width()), numbers.join(", "))
    }

    fn compound(&self, term: &Field, operands: &[&str]) -> String {
        let all = operands.join(", ");
        match term.expr() {
            Expr::Op(op) if op.shader().len() == 1 => format!("({} {} {})", operands[0], op.shader(), operands[1]),
            Expr::Op(op) => format!("{}({all})", op.shader()),
            Expr::Call(function) if function.name == TEXTURE_SAMPLE.name => match self.stage {
                Stage::Vertex => format!("textureSampleLevel({0}, {0}_sampler, {1}, 0.0)", operands[0], operands[1]),
                Stage::Pixel => format!("textureSample({0}, {0}_sampler, {1})", operands[0], operands[1]),
            },
            Expr::Call(function) => format!("{}({all})", function.name),
            Expr::Member(index) => match term.operands()[0].expr() {
                Expr::Call(function) => format!("{all}.{}", function.result[*index].0),
                _ => all,
            },
            Expr::Component(axis) => format!("{all}.{}", &"xyzw"[*axis..=*axis]),
            _ => format!("{}({all})", type_of(term.width())),
        }
    }
}
