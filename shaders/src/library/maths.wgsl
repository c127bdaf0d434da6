// The operations that can have no answer, and then give 0. Their CPU forms are in `kiln_graph::value::field::Op`.

fn kiln_divide(a: f32, b: f32) -> f32 {
    return select(a / b, 0.0, b == 0.0);
}

fn kiln_exponential(a: f32) -> f32 {
    return select(exp(min(a, 70.0)), 0.0, a > 69.07755);
}

fn kiln_power(a: f32, b: f32) -> f32 {
    if a == 0.0 {
        return select(0.0, 1.0, b == 0.0);
    }
    let size = kiln_exponential(b * log(abs(a)));
    if a > 0.0 {
        return size;
    }
    return select(0.0, select(-size, size, fract(0.5 * b) == 0.0), floor(b) == b);
}

fn kiln_modulo(a: f32, b: f32) -> f32 {
    return select(a - abs(b) * floor(a / abs(b)), 0.0, b == 0.0);
}

fn kiln_sign(a: f32) -> f32 {
    return select(0.0, 1.0, a > 0.0) - select(0.0, 1.0, a < 0.0);
}

// Halves go away from 0.
fn kiln_round(a: f32) -> f32 {
    return floor(abs(a) + 0.5) * kiln_sign(a);
}

fn kiln_root(a: f32) -> f32 {
    return sqrt(max(a, 0.0));
}

fn kiln_logarithm(a: f32) -> f32 {
    return log(select(1.0, a, a > 0.0));
}

fn kiln_arctangent(y: f32, x: f32) -> f32 {
    if y == 0.0 {
        return select(0.0, 3.14159265, x < 0.0);
    }
    return atan2(y, x);
}

// Through the arctangent, as some GPUs' own arcsine is coarse.
fn kiln_arcsine(a: f32) -> f32 {
    return select(kiln_arctangent(a, kiln_root(1.0 - a * a)), 0.0, abs(a) > 1.0);
}

fn kiln_arccosine(a: f32) -> f32 {
    return select(kiln_arctangent(kiln_root(1.0 - a * a), a), 0.0, abs(a) > 1.0);
}

fn kiln_unit(way: vec3f) -> vec3f {
    return way * kiln_divide(1.0, length(way));
}
