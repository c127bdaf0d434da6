//! Fields: numbers and vectors that are computed for each vertex or pixel, by the CPU or by a shader.
//!
//! A field is an immutable expression with no loops. Equal subexpressions have equal keys, so each is computed once.

mod arithmetic;
mod data;
mod extent;
mod function;
mod input;
mod interpreter;
mod kernels;
mod laps;
mod op;
pub mod program;
mod world;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{Vec3, Vec4};
use rustc_hash::{FxHashMap, FxHashSet};

pub use data::{Column, Derived, Filter, NumberTable, TABLE_NUMBER, TEXTURE_SAMPLE, Texture};
pub use function::{CpuBlockForm, CpuForm, EventList, Function, Range, Repetition};
pub use input::{Clock, Input, Meaning, Pace, Reading, Source, Uniform, World};
pub use interpreter::evaluate;
pub use kernels::LANES;
pub use laps::{LAP, steadied};
pub use op::{Op, Shape};
pub use world::{SCENE_COLOR, SCENE_DEPTH, SceneUse, WorldFrame};

use super::{Footprint, Stored};
use crate::eval::Key;
use crate::{Result, fail};

/// How many operations one field can have, and how many of them can lie in a chain.
pub const MAX_OPERATIONS: usize = 10_000;
pub const MAX_DEPTH: u32 = 1_000;
/// No number that Kiln keeps is further from 0, so that areas and volumes stay finite.
pub const MAX_NUMBER: f32 = 1e12;

#[derive(Clone, Debug)]
pub enum Expr {
    /// A number of Kiln's own, which a shader spells out.
    Literal(Vec4),
    /// A number that an artist can drag. The viewport keeps it in a uniform, so that dragging compiles nothing.
    Setting(Vec4),
    Input(Input),
    Uniform(Uniform),
    /// One number of each of a column's elements.
    Column(Column, usize),
    Texture(Texture),
    Op(Op),
    Call(&'static Function),
    /// A member of a call's result.
    Member(usize),
    /// A vector, from a number for each component.
    Vector,
    Component(usize),
    /// Computed for each vertex, and blended across each triangle.
    Interpolated,
}

/// What a field depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dependence {
    pub time: bool,
    pub game: bool,
    pub mesh: bool,
    /// It has an answer only for a pixel.
    pub pixel: bool,
}

impl Dependence {
    pub fn or(self, other: Self) -> Self {
        Self {
            time: self.time || other.time,
            game: self.game || other.game,
            mesh: self.mesh || other.mesh,
            pixel: self.pixel || other.pixel,
        }
    }
}

/// How often a field must be computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rate {
    Constant,
    /// Once for each vertex.
    Baked,
    /// Once for each frame.
    Uniform,
    Vertex,
    Pixel,
}

#[derive(Debug)]
struct Term {
    expr: Expr,
    operands: Vec<Field>,
    /// How many numbers it gives; 0 for a texture.
    width: usize,
    key: Key,
    depth: u32,
    depends: Dependence,
}

#[derive(Clone)]
pub struct Field(Arc<Term>);

impl Field {
    fn new(expr: Expr, operands: Vec<Field>, width: usize) -> Self {
        static NEXT_SETTING: AtomicU64 = AtomicU64::new(0);
        let mut depends = Dependence::default();
        let own = match &expr {
            Expr::Literal(value) => Key::of(value.to_array().map(f32::to_bits)),
            // Never equal to another, so that the shader keeps its shape as a drag passes that one's value.
            Expr::Setting(_) => Key::of(NEXT_SETTING.fetch_add(1, Ordering::Relaxed)),
            Expr::Input(input) => {
                depends = input.depends();
                input.key()
            }
            Expr::Uniform(uniform) => {
                depends.time = matches!(uniform.source, Source::Clock(_));
                depends.game = !depends.time;
                Key::of(format!("{uniform:?}"))
            }
            Expr::Column(column, component) => {
                depends.mesh = true;
                Key::of((column.key(), component))
            }
            Expr::Texture(texture) => texture.key(),
            Expr::Op(op) => {
                depends.pixel = op.is_derivative();
                Key::of(op)
            }
            Expr::Call(function) => {
                depends.game = function.reads_events;
                Key::of(function.name)
            }
            Expr::Member(index) | Expr::Component(index) => Key::of(index),
            Expr::Vector => Key::of(()),
            Expr::Interpolated => {
                depends.pixel = true;
                Key::of(())
            }
        };
        let mut key = Key::of((std::mem::discriminant(&expr), width, own));
        let mut depth = 0;
        for operand in &operands {
            key = key.then(operand.key());
            depth = depth.max(operand.depth() + 1);
            depends = depends.or(operand.depends());
        }
        Self(Arc::new(Term { expr, operands, width, key, depth, depends }))
    }

    pub fn literal(value: Vec4, width: usize) -> Self {
        Self::new(Expr::Literal(value), Vec::new(), width)
    }

    pub fn setting(value: Vec4, width: usize) -> Self {
        Self::new(Expr::Setting(value), Vec::new(), width)
    }

    pub fn number(value: f32) -> Self {
        Self::setting(Vec4::splat(value), 1)
    }

    pub fn triple(value: Vec3) -> Self {
        Self::setting(value.extend(0.0), 3)
    }

    pub fn of_column(column: &Column, component: usize) -> Self {
        Self::new(Expr::Column(column.clone(), component), Vec::new(), 1)
    }

    /// The timeline's time in seconds.
    pub fn time() -> Self {
        Uniform::clock("kiln_time", Clock::new(Pace::Timeline, 1.0))
    }

    /// The seconds into the timeline's [lap](LAP).
    pub fn lap_time() -> Self {
        Uniform::clock("kiln_lap_time", Clock::new(Pace::Timeline, 1.0).reading(Reading::WithinLap))
    }

    /// The timeline's time, which in a game waits for play or seek.
    pub fn cued_time() -> Self {
        Uniform::clock("kiln_damage_time", Clock::new(Pace::Cued, 1.0))
    }

    /// A number among vectors is repeated.
    pub fn op(op: Op, operands: impl Into<Vec<Field>>) -> Self {
        let operands: Vec<Field> = operands.into();
        let width = operands.iter().map(Field::width).max().unwrap_or(1);
        match op.shape() {
            Shape::Vectors(result) => Self::new(Expr::Op(op), operands, result.unwrap_or(width)),
            Shape::Numbers if width > 1 => {
                let on_axis = |axis| Self::op(op, Vec::from_iter(operands.iter().map(|own| own.component(axis))));
                Self::vector(Vec::from_iter((0..width).map(on_axis)))
            }
            Shape::Numbers | Shape::Either => {
                let mut fitted = Vec::new();
                for (index, operand) in operands.iter().enumerate() {
                    let stays = operand.width() == 1 && op.takes_number_at(index);
                    fitted.push(if stays { operand.clone() } else { operand.widened(width) });
                }
                Self::new(Expr::Op(op), fitted, width)
            }
        }
    }

    pub fn call(function: &'static Function, arguments: impl Into<Vec<Field>>) -> Self {
        Self::new(Expr::Call(function), arguments.into(), function.result.iter().map(|(_, width)| width).sum())
    }

    /// A member of a call's result, by its place in [`Function::result`].
    pub fn member(&self, index: usize) -> Self {
        match self.expr() {
            Expr::Call(function) if function.result.len() > 1 => {
                Self::new(Expr::Member(index), vec![self.clone()], function.result[index].1)
            }
            _ => self.clone(),
        }
    }

    pub fn vector(numbers: impl Into<Vec<Field>>) -> Self {
        let mut numbers: Vec<Field> = numbers.into();
        match numbers.len() {
            1 => numbers.remove(0),
            width => Self::new(Expr::Vector, numbers, width),
        }
    }

    /// A number is each of its own components, and a vector has zeros past its end.
    pub fn component(&self, axis: usize) -> Self {
        match self.expr() {
            _ if self.width() == 1 => self.clone(),
            _ if axis >= self.width() => 0.0.into(),
            Expr::Vector => self.operands()[axis].clone(),
            Expr::Literal(value) => value[axis].into(),
            Expr::Interpolated => self.operands()[0].component(axis).interpolated(),
            _ => Self::new(Expr::Component(axis), vec![self.clone()], 1),
        }
    }

    pub fn widened(&self, width: usize) -> Self {
        match self.expr() {
            _ if self.width() == width => self.clone(),
            Expr::Literal(value) if self.width() == 1 => Self::literal(Vec4::splat(value.x), width),
            _ => Self::vector(Vec::from_iter((0..width).map(|axis| self.component(axis)))),
        }
    }

    pub fn interpolated(&self) -> Self {
        if self.depends().mesh { Self::new(Expr::Interpolated, vec![self.clone()], self.width()) } else { self.clone() }
    }

    pub fn expr(&self) -> &Expr {
        &self.0.expr
    }

    pub fn operands(&self) -> &[Field] {
        &self.0.operands
    }

    pub fn width(&self) -> usize {
        self.0.width
    }

    pub fn key(&self) -> Key {
        self.0.key
    }

    /// The same for two fields that were made apart, if they compute the same. Their keys differ by their settings.
    pub fn content_key(&self) -> Key {
        let spelled_out = |term: &Field| match term.expr() {
            Expr::Setting(value) => Some(Self::literal(*value, term.width())),
            _ => None,
        };
        self.rewritten(spelled_out).key()
    }

    pub fn depth(&self) -> u32 {
        self.0.depth
    }

    pub fn depends(&self) -> Dependence {
        self.0.depends
    }

    pub fn rate(&self) -> Rate {
        let Dependence { time, game, mesh, pixel } = self.depends();
        match (mesh, time || game) {
            _ if pixel => Rate::Pixel,
            (true, true) => Rate::Vertex,
            (true, false) => Rate::Baked,
            (false, true) => Rate::Uniform,
            (false, false) => Rate::Constant,
        }
    }

    /// Whether it differs from place to place on a mesh.
    pub fn varies(&self) -> bool {
        self.depends().mesh || self.depends().pixel
    }

    pub fn is_zero(&self) -> bool {
        self.rate() == Rate::Constant && self.at(0.0).to_array()[..self.width()].iter().all(|number| *number == 0.0)
    }

    /// The value of a field that does not vary, with each Game Value as the graph has it.
    pub fn at(&self, time: f64) -> Vec4 {
        match self.expr() {
            Expr::Literal(value) | Expr::Setting(value) => *value,
            _ => program::Program::new(std::slice::from_ref(self), time).constant(0),
        }
    }

    /// Each distinct term of `roots`, after its operands.
    pub fn terms<'a>(roots: impl IntoIterator<Item = &'a Field>) -> Vec<&'a Field> {
        let mut seen = FxHashSet::default();
        let mut order = Vec::new();
        for root in roots {
            let mut waiting = vec![(root, false)];
            while let Some((field, has_operands)) = waiting.pop() {
                if has_operands {
                    order.push(field);
                } else if seen.insert(field.key()) {
                    waiting.push((field, true));
                    waiting.extend(field.operands().iter().rev().map(|operand| (operand, false)));
                }
            }
        }
        order
    }

    /// Refuses a field past the limits.
    pub fn check_size(&self) -> Result<()> {
        if self.depth() > MAX_DEPTH {
            fail!("the field is past the limit of {MAX_DEPTH} operations in a chain; bake a part with Store Attribute");
        }
        if Self::terms([self]).len() > MAX_OPERATIONS {
            fail!("the field is past the limit of {MAX_OPERATIONS} operations; bake a part with Store Attribute");
        }
        Ok(())
    }

    /// This field with each term for which `replace` has an answer replaced by that.
    pub fn rewritten(&self, replace: impl FnMut(&Field) -> Option<Field>) -> Self {
        Rewriter::new(replace).apply(self)
    }

    fn with_operands(&self, operands: Vec<Field>) -> Self {
        match self.expr() {
            _ if operands == self.operands() => self.clone(),
            Expr::Component(axis) => operands[0].component(*axis),
            Expr::Interpolated => operands[0].interpolated(),
            expr => Self::new(expr.clone(), operands, self.width()),
        }
    }
}

/// Rewrites several fields alike, visiting what they share once. It does not look inside what it replaces.
pub struct Rewriter<F> {
    replace: F,
    done: FxHashMap<Key, Field>,
}

impl<F: FnMut(&Field) -> Option<Field>> Rewriter<F> {
    pub fn new(replace: F) -> Self {
        Self { replace, done: FxHashMap::default() }
    }

    pub fn apply(&mut self, field: &Field) -> Field {
        if let Some(known) = self.done.get(&field.key()) {
            return known.clone();
        }
        let result = (self.replace)(field).unwrap_or_else(|| {
            stacker::maybe_grow(256 << 10, 4 << 20, || {
                field.with_operands(field.operands().iter().map(|operand| self.apply(operand)).collect())
            })
        });
        self.done.insert(field.key(), result.clone());
        result
    }
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl std::fmt::Debug for Field {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?} of {} operands", self.expr(), self.operands().len())
    }
}

impl Stored for Field {
    fn measure(&self, footprint: &mut Footprint) {
        // Operands belong to the nodes upstream, and are counted there.
        footprint.other_bytes += 8 * size_of::<Term>();
    }
}

impl From<f32> for Field {
    fn from(number: f32) -> Self {
        Self::literal(Vec4::splat(number), 1)
    }
}

impl From<Vec3> for Field {
    fn from(vector: Vec3) -> Self {
        Self::literal(vector.extend(0.0), 3)
    }
}

impl From<&Field> for Field {
    fn from(field: &Field) -> Self {
        field.clone()
    }
}

impl From<Input> for Field {
    fn from(input: Input) -> Self {
        let width = input.width();
        Self::new(Expr::Input(input), Vec::new(), width)
    }
}

impl From<Uniform> for Field {
    fn from(uniform: Uniform) -> Self {
        let width = uniform.width;
        Self::new(Expr::Uniform(uniform), Vec::new(), width)
    }
}

impl From<Texture> for Field {
    fn from(texture: Texture) -> Self {
        Self::new(Expr::Texture(texture), Vec::new(), 0)
    }
}

impl From<Column> for Field {
    fn from(column: Column) -> Self {
        Self::vector(Vec::from_iter((0..column.width()).map(|component| Self::of_column(&column, component))))
    }
}
