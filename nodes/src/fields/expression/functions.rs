//! The functions that a formula can call. Each takes numbers, or vectors of two or three.

use kiln_graph::value::field::{self, Field, Op};
use kiln_shaders::library::{BITWISE, CHANCE, DIVIDE_INTEGERS, NOISE};

pub struct Function {
    pub name: &'static str,
    pub arguments: usize,
    pub build: fn(&[Field]) -> Field,
}

macro_rules! functions {
    ($($($name:literal)|+ ($($argument:ident),*) $result:expr;)*) => {
        &[$(functions!(@each [$($name),+] ($($argument),*) $result)),*]
    };
    (@each [$($name:literal),+] $arguments:tt $result:expr) => {
        &[$(functions!(@one $name $arguments $result)),+]
    };
    (@one $name:literal ($($argument:ident),*) $result:expr) => {
        Function {
            name: $name,
            arguments: [$(stringify!($argument)),*].len(),
            build: |arguments| match arguments {
                [$($argument),*] => $result,
                _ => 0.0.into(),
            },
        }
    };
}

/// Each with the names that shading languages have for it.
const FUNCTIONS: &[&[Function]] = functions! {
    "sin"(a) a.then(Op::Sine);
    "cos"(a) a.then(Op::Cosine);
    "tan"(a) a.then(Op::Tangent);
    "asin"(a) a.then(Op::Arcsine);
    "acos"(a) a.then(Op::Arccosine);
    "atan"(a) a.with(Op::Arctangent, 1.0);
    "atan2"(y, x) y.with(Op::Arctangent, x);
    "radians"(a) a * 1f32.to_radians();
    "abs"(a) a.then(Op::Absolute);
    "sign"(a) a.then(Op::Sign);
    "floor"(a) a.then(Op::Floor);
    "ceil"(a) a.ceiling();
    "round"(a) a.then(Op::Round);
    "fract" | "frac"(a) a.then(Op::Fraction);
    "sqrt"(a) a.then(Op::Root);
    "exp"(a) a.then(Op::Exponential);
    "log"(a) a.then(Op::Logarithm);
    "pow"(a, b) a.with(Op::Power, b);
    "mod"(a, b) a.with(Op::Modulo, b);
    "min"(a, b) a.with(Op::Minimum, b);
    "max"(a, b) a.with(Op::Maximum, b);
    "clamp"(a, least, most) a.clamp(least, most);
    "saturate"(a) a.then(Op::Saturate);
    "mix" | "lerp"(a, b, share) a.mix(b, share);
    "step"(edge, a) a.reaches(edge);
    "smoothstep"(start, end, a) a.share_between(start, end).then(Op::Saturate).eased();
    "length"(a) length(a);
    "distance"(a, b) length(&(a - b));
    "dot"(a, b) dot(a, b);
    "cross"(a, b) a.widened(3).cross(b.widened(3));
    "normalize"(a) if a.width() == 1 { a.then(Op::Sign) } else { a.widened(3).normalized().widened(a.width()) };
    "vec2"(x, y) Field::vector([x.clone(), y.clone()]);
    "vec" | "vec3"(x, y, z) Field::vector([x, y, z].map(|number| number.component(0)));
    "noise"(at) Field::call(&NOISE, [at.widened(3), 1.0.into(), 0.5.into()]);
    "div"(a, b) on_integers(&DIVIDE_INTEGERS, 0, a, b);
    "rem"(a, b) on_integers(&DIVIDE_INTEGERS, 1, a, b);
    "and"(a, b) on_integers(&BITWISE, 0, a, b);
    "or"(a, b) on_integers(&BITWISE, 1, a, b);
    "xor"(a, b) on_integers(&BITWISE, 2, a, b);
    "hash"(a, seed) on_integers(&CHANCE, 0, a, seed);
};

/// One of a function's results, for each component.
fn on_integers(function: &'static field::Function, result: usize, a: &Field, b: &Field) -> Field {
    let width = a.width().max(b.width());
    let [a, b] = [a, b].map(|operand| operand.widened(width));
    let of_axis = |axis: usize| Field::call(function, [a.component(axis), b.component(axis)]).component(result);
    if width == 1 { of_axis(0) } else { Field::vector(Vec::from_iter((0..width).map(of_axis))) }
}

fn length(a: &Field) -> Field {
    a.then(if a.width() == 1 { Op::Absolute } else { Op::Length })
}

pub fn dot(a: &Field, b: &Field) -> Field {
    match a.width().max(b.width()) {
        1 => a * b,
        width => a.widened(width).dot(b.widened(width)),
    }
}

pub fn all() -> impl Iterator<Item = &'static Function> {
    FUNCTIONS.iter().copied().flatten()
}
