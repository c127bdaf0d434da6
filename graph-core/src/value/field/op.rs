//! The operations on fields: for each, its shader text and its CPU kernel. What has no answer gives 0.
//!
//! The kernels give the same bits on every platform, and the common ones have no branches, so that they vectorise.

use std::f32::consts::{FRAC_1_PI, PI};

use super::kernels::{Block, Places};

/// What an operation takes and gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Numbers or vectors, component by component.
    Either,
    /// Only numbers, so a vector is taken apart for it.
    Numbers,
    /// Whole vectors. The result has this width, or else theirs.
    Vectors(Option<usize>),
}

macro_rules! operations {
    ($($name:ident($($operand:ident),*) $shape:expr, $shader:literal, $kernel:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $($name),*
        }

        impl Op {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub fn shape(self) -> Shape {
                use Shape::{Either, Numbers, Vectors};
                match self {
                    $(Self::$name => $shape),*
                }
            }

            /// A WGSL function's name, or an infix operator. Names that start with `kiln_` are the library's.
            pub fn shader(self) -> &'static str {
                match self {
                    $(Self::$name => $shader),*
                }
            }

            /// The result for numbers. Operands that it does not take are ignored.
            #[inline(always)]
            pub fn on_numbers(self, operands: [f32; 3]) -> f32 {
                match self {
                    $(Self::$name => {
                        let [$($operand),*, ..] = operands;
                        $kernel
                    }),*
                }
            }

            #[inline(always)]
            pub(super) fn on_blocks(self, blocks: &mut [Block], places: &Places) {
                match self {
                    $(Self::$name => places.fill(blocks, #[inline(always)] |operands| Self::$name.on_numbers(operands))),*
                }
            }
        }
    };
}

operations! {
    Add(a, b) Either, "+", a + b;
    Subtract(a, b) Either, "-", a - b;
    Multiply(a, b) Either, "*", a * b;
    Divide(a, b) Numbers, "kiln_divide", if b == 0.0 { 0.0 } else { a / b };
    Power(a, b) Numbers, "kiln_power", or_zero(libm::powf(a, b));
    Minimum(a, b) Either, "min", if b < a { b } else { a };
    Maximum(a, b) Either, "max", if b > a { b } else { a };
    Modulo(a, b) Numbers, "kiln_modulo", if b == 0.0 { 0.0 } else { a - b.abs() * floor(a / b.abs()) };
    Step(edge, a) Either, "step", f32::from(a >= edge);
    Absolute(a) Either, "abs", a.abs();
    Sign(a) Numbers, "kiln_sign", f32::from(a > 0.0) - f32::from(a < 0.0);
    Floor(a) Either, "floor", floor(a);
    Round(a) Numbers, "kiln_round", floor(a.abs() + 0.5).copysign(a);
    Fraction(a) Either, "fract", a - floor(a);
    Saturate(a) Either, "saturate", a.clamp(0.0, 1.0);
    Root(a) Numbers, "kiln_root", if a > 0.0 { a.sqrt() } else { 0.0 };
    Exponential(a) Numbers, "kiln_exponential", or_zero(libm::expf(a));
    Logarithm(a) Numbers, "kiln_logarithm", or_zero(libm::logf(a));
    Sine(a) Either, "sin", wave(a, 0.0);
    Cosine(a) Either, "cos", wave(a, 0.5);
    Tangent(a) Either, "tan", libm::tanf(a);
    Arcsine(a) Numbers, "kiln_arcsine", or_zero(libm::asinf(a));
    Arccosine(a) Numbers, "kiln_arccosine", or_zero(libm::acosf(a));
    Arctangent(y, x) Numbers, "kiln_arctangent", libm::atan2f(y + 0.0, x + 0.0);
    Mix(a, b, share) Either, "mix", a * (1.0 - share) + b * share;
    // The interpreter spells these out for each component.
    Dot(a, b) Vectors(Some(1)), "dot", a * b;
    Cross(a, b) Vectors(None), "cross", a * b;
    Length(a) Vectors(Some(1)), "length", a.abs();
    Normalize(a) Vectors(None), "kiln_unit", a.signum();
    // The change from a pixel to the next, which only a shader knows.
    ChangeAlongX(_a) Either, "dpdx", 0.0;
    ChangeAlongY(_a) Either, "dpdy", 0.0;
}

impl Op {
    pub fn is_derivative(self) -> bool {
        matches!(self, Self::ChangeAlongX | Self::ChangeAlongY)
    }

    /// Whether every shading language takes a number in this place among vectors.
    pub(super) fn takes_number_at(self, index: usize) -> bool {
        self == Self::Multiply || self == Self::Mix && index == 2
    }
}

#[inline(always)]
fn or_zero(result: f32) -> f32 {
    if result.abs() < 1e30 { result } else { 0.0 }
}

/// From here up, every float is whole, so adding it rounds.
const ALL_WHOLE: f32 = 8_388_608.0;

/// Unlike `f32::floor`, it vectorises on every x86-64.
#[inline(always)]
fn floor(a: f32) -> f32 {
    let nearest = ((a.abs() + ALL_WHOLE) - ALL_WHOLE).copysign(a);
    let below = nearest - f32::from(nearest > a);
    if a.abs() < ALL_WHOLE { below } else { a }
}

/// The sine of `angle` plus `shift` half turns. A fused multiply and add is rounded alike by every processor.
#[inline(always)]
fn wave(angle: f32, shift: f32) -> f32 {
    /// What a float's π leaves of the true one.
    const REST_OF_PI: f32 = -8.742_278e-8;
    /// Of the third to the ninth power: a minimax fit, nudged so that the peak is exactly 1.
    const FACTORS: [f32; 4] = [-0.166_666_54, 8.332_961e-3, -1.980_357_9e-4, 2.594_546_5e-6];
    const ROUNDER: f32 = 1.5 * ALL_WHOLE;
    let counted =
        if shift == 0.0 { angle.mul_add(FRAC_1_PI, ROUNDER) } else { angle.mul_add(FRAC_1_PI, shift) + ROUNDER };
    let half_turns = (counted - ROUNDER) - shift;
    let rest = half_turns.mul_add(-REST_OF_PI, half_turns.mul_add(-PI, angle));
    let x = if rest.abs() < 1.6 { rest } else { 0.0 };
    let square = x * x;
    let tail = FACTORS[3].mul_add(square, FACTORS[2]).mul_add(square, FACTORS[1]).mul_add(square, FACTORS[0]);
    let series = (x * square).mul_add(tail, x);
    f32::from_bits(series.to_bits() ^ (counted.to_bits() << 31))
}

#[cfg(test)]
mod tests {
    use std::f32::consts::FRAC_PI_2;

    use super::*;

    #[test]
    fn sine_and_cosine_are_right_to_the_last_digit_and_peak_at_one() {
        let near_the_peak = (0..20_000).map(|step| f32::from_bits(FRAC_PI_2.to_bits() - 10_000 + step));
        let far_and_wide = (-50_000..50_000).map(|step| step as f32 * 0.731);
        for angle in near_the_peak.chain(far_and_wide) {
            let (sine, cosine) = f64::from(angle).sin_cos();
            for (op, wanted) in [(Op::Sine, sine), (Op::Cosine, cosine)] {
                let found = op.on_numbers([angle; 3]);
                assert!((f64::from(found) - wanted).abs() < 1.5e-7 && found.abs() <= 1.0, "{op:?} of {angle}: {found}");
            }
        }
        assert_eq!([Op::Sine.on_numbers([FRAC_PI_2; 3]), Op::Cosine.on_numbers([0.0; 3])], [1.0, 1.0]);
    }
}
