// Whole numbers, which a field holds exactly up to 2^24. The CPU forms are in `integers.rs`.

fn kiln_integer(number: f32) -> i32 {
    return i32(floor(clamp(number, -16777216.0, 16777216.0)));
}

// The quotient, rounded down, and the remainder. A GPU's floats can make 6 / 3 fall short of 2.
fn kiln_divide_integers(first: f32, second: f32) -> vec2f {
    let dividend = kiln_integer(first);
    let divisor = kiln_integer(second);
    if divisor == 0 {
        return vec2f(0.0);
    }
    // GLSL leaves the division of negative integers undefined.
    var quotient = abs(dividend) / abs(divisor);
    if dividend * sign(divisor) < 0 {
        quotient = -((abs(dividend) + abs(divisor) - 1) / abs(divisor));
    }
    return vec2f(f32(quotient), f32(dividend - quotient * divisor));
}

// And, or and exclusive or.
fn kiln_bitwise(first: f32, second: f32) -> vec3f {
    let left = kiln_integer(first);
    let right = kiln_integer(second);
    let differing = left ^ right;
    let common_bits = (left + right - differing) / 2;
    return vec3f(f32(common_bits), f32(common_bits + differing), f32(differing));
}

// A number from 0 to 1 for each whole number and seed.
fn kiln_chance(number: f32, seed: f32) -> f32 {
    return kiln_random(vec3i(kiln_integer(number), kiln_integer(seed), 0)).x;
}
