//! The functions of `integers.wgsl`, with their CPU forms.

use kiln_graph::value::field::{Function, Range};

use super::patterns::random;

const LARGEST: f32 = 16_777_216.0;

pub static DIVIDE_INTEGERS: Function = Function {
    name: "kiln_divide_integers",
    result: &[("", 2)],
    on_cpu: Some(|numbers, _, result| result.copy_from_slice(&divided(integer(numbers[0]), integer(numbers[1])))),
    ..Function::PLAIN
};

pub static BITWISE: Function = Function {
    name: "kiln_bitwise",
    result: &[("", 3)],
    on_cpu: Some(|numbers, _, result| {
        let [left, right] = [numbers[0], numbers[1]].map(integer);
        result.copy_from_slice(&[left & right, left | right, left ^ right].map(|bits| bits as f32));
    }),
    ..Function::PLAIN
};

pub static CHANCE: Function = Function {
    name: "kiln_chance",
    on_cpu: Some(|numbers, _, result| result[0] = random([integer(numbers[0]), integer(numbers[1]), 0])[0]),
    range: Range::Between(0.0, 1.0),
    ..Function::PLAIN
};

fn integer(number: f32) -> i32 {
    number.clamp(-LARGEST, LARGEST).floor() as i32
}

fn divided(dividend: i32, divisor: i32) -> [f32; 2] {
    if divisor == 0 {
        return [0.0; 2];
    }
    let quotient = (dividend * divisor.signum()).div_euclid(divisor.abs());
    [quotient as f32, (dividend - quotient * divisor) as f32]
}
