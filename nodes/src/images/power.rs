//! Powers and the sRGB curve with no branch and no table, so that a loop over them runs on several values at once.
//!
//! They use only arithmetic that gives the same bits on every platform, and are right to a few parts in a million.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

const FRACTION_BITS: u32 = 23;
/// Adding this to a small number rounds it to a whole one, which the low bits of the sum then hold.
const ROUNDER: f32 = (3 << 22) as f32;

/// 0 where the base is not above 0.
#[inline(always)]
pub fn power(base: f32, exponent: f32) -> f32 {
    let result = exp2(exponent * log2(base));
    if base >= f32::MIN_POSITIVE { result } else { 0.0 }
}

#[inline(always)]
pub fn to_srgb(light: f32) -> f32 {
    let curved = 1.055 * power(light, 1.0 / 2.4) - 0.055;
    if light <= 0.003_130_8 { light * 12.92 } else { curved }
}

#[inline(always)]
pub fn to_light(srgb: f32) -> f32 {
    let curved = power((srgb + 0.055) / 1.055, 2.4);
    if srgb <= 0.04045 { srgb / 12.92 } else { curved }
}

#[inline(always)]
fn log2(x: f32) -> f32 {
    // x is a power of two times a number between the square roots of a half and of two.
    let whole = (x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()) as i32) >> FRACTION_BITS;
    let near_one = f32::from_bits(x.to_bits().wrapping_sub((whole << FRACTION_BITS) as u32));
    // Its natural logarithm is twice the inverse hyperbolic tangent of s.
    let s = (near_one - 1.0) / (near_one + 1.0);
    let square = s * s;
    let series = 1.0 + square * (1.0 / 3.0 + square * (1.0 / 5.0 + square * (1.0 / 7.0)));
    whole as f32 + 2.0 * LOG2_E * s * series
}

#[inline(always)]
fn exp2(x: f32) -> f32 {
    // At these ends, the scale below is 0 and infinity.
    let x = x.clamp(-127.0, 128.0);
    let rounded = x + ROUNDER;
    let scale = f32::from_bits(rounded.to_bits().wrapping_add(127) << FRACTION_BITS);
    // Taylor's series, for what rounding took away.
    let r = (x - (rounded - ROUNDER)) * LN_2;
    let tail = 1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0)));
    scale * (1.0 + r * (1.0 + r * (0.5 + r * tail)))
}
