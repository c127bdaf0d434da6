//! Fields as a list of operations on single numbers, for the interpreter.
//!
//! Vectors are taken apart, constants are folded, equal operations are shared, and what no result needs is dropped.

use glam::Vec4;
use rustc_hash::FxHashMap;

use super::kernels::Pair;
use super::{Column, Expr, Field, Function, Input, LAP, Op, Texture, steadied};
use crate::eval::Key;

/// The index of the step that gives a number.
pub type Slot = usize;

pub enum Step {
    Constant(f32),
    /// A component of the position, the normal or the tangent.
    Input(Input, usize),
    Column(Column, usize),
    Op(Op, [Slot; 3]),
    /// Only [`Program::pair_up`] makes these.
    Pair(Pair, [Slot; 3]),
    /// Its results are the steps that follow it.
    Call {
        function: &'static Function,
        numbers: Vec<Slot>,
        textures: Vec<Texture>,
        width: usize,
    },
    Result {
        call: Slot,
    },
}

impl Step {
    pub fn operands(&self) -> &[Slot] {
        match self {
            Self::Op(_, operands) | Self::Pair(_, operands) => operands,
            Self::Call { numbers, .. } => numbers,
            Self::Result { call } => std::slice::from_ref(call),
            Self::Constant(_) | Self::Input(..) | Self::Column(..) => &[],
        }
    }

    fn pairable(&self) -> Option<(Op, [Slot; 2])> {
        match *self {
            Self::Op(op, [a, b, _]) if Pair::takes(op) => Some((op, [a, b])),
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Program {
    pub steps: Vec<Step>,
    /// The numbers of each field.
    pub results: Vec<Vec<Slot>>,
    constants: FxHashMap<u32, Slot>,
    operations: FxHashMap<(Op, [Slot; 3]), Slot>,
}

impl Program {
    pub fn new(fields: &[Field], time: f64) -> Self {
        let steady = (time.abs() >= LAP).then(|| steadied([fields]));
        let fields = steady.as_ref().map_or(fields, |[steady]| steady);
        let mut program = Self::default();
        let mut slots: FxHashMap<Key, Vec<Slot>> = FxHashMap::default();
        for term in Field::terms(fields) {
            let operands: Vec<&[Slot]> = term.operands().iter().map(|operand| &slots[&operand.key()][..]).collect();
            let own = program.add(term, &operands, time);
            slots.insert(term.key(), own);
        }
        program.results = fields.iter().map(|field| slots[&field.key()].clone()).collect();
        program
    }

    /// A result that is the same for every element; else zeros.
    pub fn constant(&self, result: usize) -> Vec4 {
        let slots = &self.results[result];
        let number =
            |axis: usize| slots.get(if slots.len() == 1 { 0 } else { axis }).and_then(|&slot| self.known(slot));
        Vec4::from_array(std::array::from_fn(|axis| number(axis).filter(|x| x.is_finite()).unwrap_or(0.0)))
    }

    /// For each step that a result needs, the last step that reads it.
    pub fn last_uses(&self) -> Vec<Option<usize>> {
        let mut last_uses = vec![None; self.steps.len()];
        for &slot in self.results.iter().flatten() {
            last_uses[slot] = Some(usize::MAX);
        }
        for (index, step) in self.steps.iter().enumerate().rev() {
            if last_uses[index].is_some() {
                for &operand in step.operands() {
                    last_uses[operand].get_or_insert(index);
                }
            }
        }
        last_uses
    }

    /// Joins each sum, difference or product with one that only it reads. That one is then needed no longer.
    pub(super) fn pair_up(&mut self) {
        let mut readers = vec![0; self.steps.len()];
        let needed = self.steps.iter().zip(self.last_uses()).filter(|(_, last_use)| last_use.is_some());
        for (step, _) in needed {
            let operands = step.pairable().map_or(step.operands(), |_| &step.operands()[..2]);
            operands.iter().for_each(|&operand| readers[operand] += 1);
        }
        self.results.iter().flatten().for_each(|&result| readers[result] += 1);
        for slot in 0..self.steps.len() {
            let Some((second, [left, right])) = self.steps[slot].pairable() else { continue };
            for (inner, other, is_reversed) in [(right, left, true), (left, right, false)] {
                if let Some((first, [a, b])) = self.steps[inner].pairable().filter(|_| readers[inner] == 1) {
                    self.steps[slot] = Step::Pair(Pair { first, second, is_reversed }, [a, b, other]);
                    break;
                }
            }
        }
    }

    fn add(&mut self, term: &Field, operands: &[&[Slot]], time: f64) -> Vec<Slot> {
        let axes = 0..term.width();
        match term.expr() {
            Expr::Literal(value) | Expr::Setting(value) => axes.map(|axis| self.number(value[axis])).collect(),
            Expr::Uniform(uniform) => axes.map(|axis| self.number(uniform.at(time)[axis])).collect(),
            Expr::Input(input @ (Input::Position | Input::Normal | Input::Tangent)) => {
                axes.map(|axis| self.push(Step::Input(input.clone(), axis))).collect()
            }
            Expr::Input(Input::World(world)) => axes.map(|axis| self.number(world.at_rest()[axis])).collect(),
            Expr::Input(Input::PlacedStep(along)) => axes.map(|axis| self.number(f32::from(axis == *along))).collect(),
            Expr::Input(_) => vec![self.number(0.0); term.width()],
            Expr::Column(column, component) => vec![self.push(Step::Column(column.clone(), *component))],
            Expr::Texture(_) => Vec::new(),
            Expr::Op(op) => self.on_vectors(*op, operands, term.width()),
            Expr::Call(function) => self.call(function, term, operands.concat()),
            Expr::Member(index) => {
                let Expr::Call(function) = term.operands()[0].expr() else { return operands[0].to_vec() };
                let first: usize = function.result[..*index].iter().map(|(_, width)| width).sum();
                operands[0][first..][..term.width()].to_vec()
            }
            Expr::Component(axis) => vec![operands[0][*axis]],
            Expr::Vector | Expr::Interpolated => operands.concat(),
        }
    }

    fn on_vectors(&mut self, op: Op, operands: &[&[Slot]], width: usize) -> Vec<Slot> {
        let a = operands[0];
        match op {
            Op::Dot => vec![self.dot(a, operands[1])],
            Op::Length => vec![self.length(a)],
            Op::Normalize => {
                let length = self.length(a);
                let one = self.number(1.0);
                let scale = self.op(Op::Divide, &[one, length]);
                a.iter().map(|&own| self.op(Op::Multiply, &[own, scale])).collect()
            }
            Op::Cross => {
                let b = operands[1];
                let mut on_axis = |(first, second): (usize, usize)| {
                    let forward = self.op(Op::Multiply, &[a[first], b[second]]);
                    let backward = self.op(Op::Multiply, &[a[second], b[first]]);
                    self.op(Op::Subtract, &[forward, backward])
                };
                [(1, 2), (2, 0), (0, 1)].map(&mut on_axis).into()
            }
            _ => {
                let on_axis = |axis: usize| Vec::from_iter(operands.iter().map(|own| own[axis.min(own.len() - 1)]));
                (0..width).map(|axis| self.op(op, &on_axis(axis))).collect()
            }
        }
    }

    fn dot(&mut self, a: &[Slot], b: &[Slot]) -> Slot {
        let mut sum = self.op(Op::Multiply, &[a[0], b[0]]);
        for (&a, &b) in a.iter().zip(b).skip(1) {
            let product = self.op(Op::Multiply, &[a, b]);
            sum = self.op(Op::Add, &[sum, product]);
        }
        sum
    }

    fn length(&mut self, vector: &[Slot]) -> Slot {
        let square = self.dot(vector, vector);
        self.op(Op::Root, &[square])
    }

    fn op(&mut self, op: Op, operands: &[Slot]) -> Slot {
        let slots: [Slot; 3] = std::array::from_fn(|index| operands[index.min(operands.len() - 1)]);
        match (op, slots.map(|slot| self.known(slot))) {
            (_, [Some(a), Some(b), Some(c)]) => return self.number(op.on_numbers([a, b, c])),
            (Op::Add | Op::Subtract, [_, Some(0.0), _]) | (Op::Multiply, [_, Some(1.0), _]) => return slots[0],
            (Op::Add, [Some(0.0), ..]) | (Op::Multiply, [Some(1.0), ..]) => return slots[1],
            (Op::Multiply, [Some(0.0), ..] | [_, Some(0.0), _]) => return self.number(0.0),
            _ => {}
        }
        if let Some(&slot) = self.operations.get(&(op, slots)) {
            return slot;
        }
        let slot = self.push(Step::Op(op, slots));
        self.operations.insert((op, slots), slot);
        slot
    }

    fn call(&mut self, function: &'static Function, term: &Field, numbers: Vec<Slot>) -> Vec<Slot> {
        let width = term.width();
        let Some(on_cpu) = function.on_cpu else { return vec![self.number(0.0); width] };
        let mut textures = Vec::new();
        for operand in term.operands() {
            if let Expr::Texture(texture) = operand.expr() {
                // Made now, as making it from within the threads that read it could deadlock them.
                texture.image();
                textures.push(texture.clone());
            }
        }
        if let Some(known) = numbers.iter().map(|&slot| self.known(slot)).collect::<Option<Vec<f32>>>() {
            let mut result = vec![0.0; width];
            on_cpu(&known, &Vec::from_iter(textures.iter().map(Texture::image)), &mut result);
            return result.into_iter().map(|number| self.number(number)).collect();
        }
        let call = self.push(Step::Call { function, numbers, textures, width });
        (0..width).map(|_| self.push(Step::Result { call })).collect()
    }

    fn known(&self, slot: Slot) -> Option<f32> {
        if let Step::Constant(number) = self.steps[slot] { Some(number) } else { None }
    }

    fn number(&mut self, number: f32) -> Slot {
        *self.constants.entry(number.to_bits()).or_insert_with(|| {
            self.steps.push(Step::Constant(number));
            self.steps.len() - 1
        })
    }

    fn push(&mut self, step: Step) -> Slot {
        self.steps.push(step);
        self.steps.len() - 1
    }
}
