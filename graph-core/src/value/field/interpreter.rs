//! Computes fields on the CPU: one operation at a time over a block of elements, in reused registers, on all cores.

use rayon::prelude::*;

use super::kernels::{self, Block, Kernel, LANES, Places, Register};
use super::program::{Program, Slot, Step};
use super::{CpuBlockForm, CpuForm, Field, Function, Input};
use crate::eval::Progress;
use crate::value::mesh::{Attribute, Domain, names};
use crate::value::{Image, Mesh};
use crate::{Result, fail};

/// How many elements a thread takes at a time.
const TASK: usize = 32 * LANES;

/// One number of each element of an attribute.
#[derive(Clone, Copy)]
struct Reader<'a> {
    numbers: &'a [f32],
    stride: usize,
    /// For each element that is computed, the attribute's; `None` where they are the same.
    elements: Option<&'a [u32]>,
}

enum Instruction<'a> {
    Read(Reader<'a>, Register),
    Kernels(Vec<(Kernel, Places)>),
    Call { on_cpu: CpuForm, numbers: Vec<Register>, textures: Vec<&'a Image>, results: Vec<Register> },
    CallOnBlocks { on_cpu: CpuBlockForm, numbers: Vec<Register>, results: Vec<Register> },
}

#[derive(Default)]
struct Machine<'a> {
    instructions: Vec<Instruction<'a>>,
    /// What each register starts with. Those of constants keep it.
    registers: Vec<f32>,
    results: Vec<Vec<Register>>,
}

/// Each field's numbers for each element of `domain`, with 0 for what is not finite.
///
/// On corners, a field can read any attribute. On points or faces, it can read only those of that domain.
pub fn evaluate(
    fields: &[Field],
    mesh: &Mesh,
    domain: Domain,
    time: f64,
    progress: &Progress,
) -> Result<Vec<Vec<f32>>> {
    for term in Field::terms(fields) {
        if let super::Expr::Call(Function { name, on_cpu: None, .. }) = term.expr() {
            crate::fail!("{name} can be drawn, but has no form that can be baked");
        }
    }
    let count = mesh.count(domain);
    if count == 0 {
        return Ok(vec![Vec::new(); fields.len()]);
    }
    let mut program = Program::new(fields, time);
    program.pair_up();
    let face_of_corners = if domain == Domain::Corner { mesh.faces.face_of_corners() } else { Vec::new() };
    let machine = Machine::new(&program, &Elements { mesh, domain, face_of_corners: &face_of_corners })?;

    let mut results: Vec<Vec<f32>> = fields.iter().map(|field| vec![0.0; count * field.width()]).collect();
    let mut tasks: Vec<Vec<&mut [f32]>> = (0..count.div_ceil(TASK)).map(|_| Vec::new()).collect();
    for (result, field) in results.iter_mut().zip(fields) {
        for (task, chunk) in tasks.iter_mut().zip(result.chunks_mut(TASK * field.width())) {
            task.push(chunk);
        }
    }
    tasks.into_par_iter().enumerate().try_for_each_init(
        || Vec::from_iter(machine.registers.iter().map(|&number| Block([number; LANES]))),
        |registers, (task, mut chunks)| {
            for first in (task * TASK..count.min((task + 1) * TASK)).step_by(LANES) {
                progress.check()?;
                let lanes = LANES.min(count - first);
                machine.run(registers, first, lanes);
                for (chunk, result) in chunks.iter_mut().zip(&machine.results) {
                    kernels::write(
                        registers,
                        result,
                        &mut chunk[first % TASK * result.len()..][..lanes * result.len()],
                    );
                }
            }
            Ok::<(), crate::Error>(())
        },
    )?;
    Ok(results)
}

struct Elements<'a> {
    mesh: &'a Mesh,
    domain: Domain,
    face_of_corners: &'a [u32],
}

impl<'a> Elements<'a> {
    fn reader(&self, numbers: &'a [f32], stride: usize, domain: Domain, component: usize) -> Result<Reader<'a>> {
        let elements = match (self.domain, domain) {
            (wanted, own) if wanted == own => None,
            (Domain::Corner, Domain::Point) => Some(&self.mesh.faces.corners[..]),
            (Domain::Corner, Domain::Face) => Some(self.face_of_corners),
            (wanted, own) => fail!("internal error: a field on each {wanted:?} reads an attribute of each {own:?}"),
        };
        Ok(Reader { numbers: &numbers[component..], stride, elements })
    }

    fn of_attribute(&self, attribute: &'a Attribute, component: usize) -> Result<Reader<'a>> {
        self.reader(bytemuck::cast_slice(attribute.words()), attribute.width(), attribute.domain, component)
    }

    fn of_input(&self, input: &Input, axis: usize) -> Result<Reader<'a>> {
        let name = match input {
            Input::Normal => names::NORMAL,
            Input::Tangent => names::TANGENT,
            _ => return self.reader(bytemuck::cast_slice(&self.mesh.positions), 3, Domain::Point, axis),
        };
        match self.mesh.attribute(name) {
            Some(attribute) => self.of_attribute(attribute, axis),
            None => fail!("the mesh has no {name}s"),
        }
    }
}

impl<'a> Machine<'a> {
    fn new(program: &'a Program, elements: &Elements<'a>) -> Result<Self> {
        let last_uses = program.last_uses();
        let mut machine = Self::default();
        let mut register_of: Vec<Register> = vec![0; program.steps.len()];
        let mut free: Vec<Register> = Vec::new();
        for (slot, step) in program.steps.iter().enumerate().filter(|(slot, _)| last_uses[*slot].is_some()) {
            let mut take = |slot: Slot| {
                register_of[slot] = free.pop().unwrap_or_else(|| machine.add_register(0.0));
                register_of[slot]
            };
            let instruction = match step {
                Step::Constant(number) => {
                    register_of[slot] = machine.add_register(*number);
                    continue;
                }
                Step::Result { .. } => continue,
                Step::Input(input, axis) => Instruction::Read(elements.of_input(input, *axis)?, take(slot)),
                Step::Column(column, axis) => {
                    Instruction::Read(elements.of_attribute(column.attribute(), *axis)?, take(slot))
                }
                Step::Op(op, operands) => kernel(Kernel::Single(*op), operands, take(slot), program, &register_of),
                Step::Pair(pair, operands) => kernel(Kernel::Pair(*pair), operands, take(slot), program, &register_of),
                Step::Call { function: Function { on_cpu_blocks: Some(on_cpu), .. }, numbers, width, .. } => {
                    Instruction::CallOnBlocks {
                        on_cpu: *on_cpu,
                        results: (slot + 1..=slot + width).map(take).collect(),
                        numbers: numbers.iter().map(|&operand| register_of[operand]).collect(),
                    }
                }
                Step::Call { function, numbers, textures, width } => Instruction::Call {
                    on_cpu: function.on_cpu.unwrap_or(|_, _, _| {}),
                    results: (slot + 1..=slot + width).map(take).collect(),
                    numbers: numbers.iter().map(|&operand| register_of[operand]).collect(),
                    textures: textures.iter().map(super::Texture::image).collect(),
                },
            };
            match (machine.instructions.last_mut(), instruction) {
                (Some(Instruction::Kernels(earlier)), Instruction::Kernels(own)) => earlier.extend(own),
                (_, instruction) => machine.instructions.push(instruction),
            }
            for &operand in step.operands() {
                let is_spent = last_uses[operand] == Some(slot) && !matches!(program.steps[operand], Step::Constant(_));
                if is_spent && !free.contains(&register_of[operand]) {
                    free.push(register_of[operand]);
                }
            }
        }
        let registers = |slots: &Vec<Slot>| slots.iter().map(|&slot| register_of[slot]).collect();
        machine.results = program.results.iter().map(registers).collect();
        Ok(machine)
    }

    fn add_register(&mut self, number: f32) -> Register {
        self.registers.push(number);
        self.registers.len() - 1
    }

    fn run(&self, registers: &mut [Block], first: usize, lanes: usize) {
        for instruction in &self.instructions {
            match instruction {
                Instruction::Read(reader, result) => reader.read(first, &mut registers[*result].0[..lanes]),
                Instruction::Kernels(all) => kernels::run(all, registers),
                Instruction::CallOnBlocks { on_cpu, numbers, results } => {
                    let mut given = [[0.0; LANES]; 4];
                    on_cpu(&Vec::from_iter(numbers.iter().map(|&own| &registers[own].0)), &mut given);
                    for (block, &register) in given.iter().zip(results) {
                        registers[register].0 = *block;
                    }
                }
                Instruction::Call { on_cpu, numbers, textures, results } => {
                    let mut taken = vec![0.0; numbers.len()];
                    let mut given = vec![0.0; results.len()];
                    for lane in 0..lanes {
                        for (number, &register) in taken.iter_mut().zip(numbers) {
                            *number = registers[register].0[lane];
                        }
                        on_cpu(&taken, textures, &mut given);
                        for (&number, &register) in given.iter().zip(results) {
                            registers[register].0[lane] = number;
                        }
                    }
                }
            }
        }
    }
}

fn kernel<'a>(
    kernel: Kernel,
    operands: &[Slot; 3],
    result: Register,
    program: &Program,
    register_of: &[Register],
) -> Instruction<'a> {
    let are_constant = operands.map(|operand| matches!(program.steps[operand], Step::Constant(_)));
    let operands = operands.map(|operand| register_of[operand]);
    Instruction::Kernels(vec![(kernel, Places { operands, are_constant, result })])
}

impl Reader<'_> {
    fn read(&self, first: usize, lanes: &mut [f32]) {
        match self.elements {
            Some(elements) => {
                for (lane, &element) in lanes.iter_mut().zip(&elements[first..]) {
                    *lane = self.numbers[element as usize * self.stride];
                }
            }
            None => kernels::read(&self.numbers[first * self.stride..], self.stride, lanes),
        }
    }
}
