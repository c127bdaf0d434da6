// Integer hashing gives the same pattern on every GPU.
fn hash2(cell: vec2f) -> vec2f {
    var v = bitcast<vec2u>(vec2i(cell)) * 1664525u + 1013904223u;
    v.x += v.y * 1664525u;
    v.y += v.x * 1664525u;
    v ^= v >> vec2u(16u);
    v.x += v.y * 1664525u;
    v.y += v.x * 1664525u;
    return vec2f(v >> vec2u(8u)) / 16777216.0;
}

// Value noise from 0 to 1 in x, with its slope in y and z.
fn noise(p: vec2f) -> vec3f {
    let cell = floor(p);
    let f = p - cell;
    let a = hash2(cell).x;
    let b = hash2(cell + vec2f(1.0, 0.0)).x;
    let c = hash2(cell + vec2f(0.0, 1.0)).x;
    let d = hash2(cell + vec2f(1.0, 1.0)).x;
    let s = f * f * (3.0 - 2.0 * f);
    let twist = a - b - c + d;
    let slope = 6.0 * f * (1.0 - f) * (vec2f(b - a, c - a) + twist * s.yx);
    return vec3f(a + (b - a) * s.x + (c - a) * s.y + twist * s.x * s.y, slope);
}

// Three octaves of `noise`.
fn rough_noise(p: vec2f) -> vec3f {
    return 0.55 * noise(p) + vec3f(0.3, 0.63, 0.63) * noise(p * 2.1 + 7.3) + vec3f(0.15, 0.68, 0.68) * noise(p * 4.5 + 3.1);
}

struct Cell {
    // The distance to the cell's border, and the direction in which the border lies.
    border: f32,
    outward: vec2f,
    random: vec2f,
}

// Voronoi cells. The border is taken from the two nearest seeds, which is exact except close to corners.
fn cells(p: vec2f) -> Cell {
    let base = floor(p);
    var nearest = vec3f(0.0, 0.0, 9.0);
    var second = vec3f(0.0, 0.0, 9.0);
    var random = vec2f(0.0);
    for (var y = -1.0; y <= 1.0; y += 1.0) {
        for (var x = -1.0; x <= 1.0; x += 1.0) {
            let jitter = hash2(base + vec2f(x, y));
            let to_seed = base + vec2f(x, y) + 0.1 + 0.8 * jitter - p;
            let seed = vec3f(to_seed, dot(to_seed, to_seed));
            let is_nearest = seed.z < nearest.z;
            second = select(select(second, seed, seed.z < second.z), nearest, is_nearest);
            random = select(random, jitter, is_nearest);
            nearest = select(nearest, seed, is_nearest);
        }
    }
    let gap = second.xy - nearest.xy;
    let spacing = max(length(gap), 1e-4);
    return Cell(0.5 * (second.z - nearest.z) / max(spacing, 0.6), gap / spacing, fract(random * 17.0));
}
