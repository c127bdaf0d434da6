// Noise and cells in three dimensions. The CPU forms are in `patterns.rs`.

fn kiln_cell(at: vec3f) -> vec3i {
    return vec3i(clamp(floor(at), vec3f(-1000000000.0), vec3f(1000000000.0)));
}

// Three numbers from 0 to 1 for a cell. Integer hashing gives the same pattern on every GPU.
fn kiln_random(cell: vec3i) -> vec3f {
    var bits = vec3u(cell) * 1664525u + vec3u(1013904223u);
    bits.x += bits.y * bits.z;
    bits.y += bits.z * bits.x;
    bits.z += bits.x * bits.y;
    bits = bits ^ (bits >> vec3u(16u));
    bits.x += bits.y * bits.z;
    bits.y += bits.z * bits.x;
    bits.z += bits.x * bits.y;
    return vec3f(bits >> vec3u(8u)) / 16777216.0;
}

fn kiln_corner(cell: vec3i, within: vec3f, corner: vec3f) -> f32 {
    return dot(kiln_random(cell + vec3i(corner)) - 0.5, within - corner);
}

// Gradient noise, mostly within a quarter of 0.
fn kiln_gradient_noise(at: vec3f, origin: vec3i) -> f32 {
    let cell = kiln_cell(at) + origin;
    let within = at - floor(at);
    let share = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
    let low = mix(
        vec4f(
            kiln_corner(cell, within, vec3f(0.0, 0.0, 0.0)), kiln_corner(cell, within, vec3f(1.0, 0.0, 0.0)),
            kiln_corner(cell, within, vec3f(0.0, 1.0, 0.0)), kiln_corner(cell, within, vec3f(1.0, 1.0, 0.0)),
        ),
        vec4f(
            kiln_corner(cell, within, vec3f(0.0, 0.0, 1.0)), kiln_corner(cell, within, vec3f(1.0, 0.0, 1.0)),
            kiln_corner(cell, within, vec3f(0.0, 1.0, 1.0)), kiln_corner(cell, within, vec3f(1.0, 1.0, 1.0)),
        ),
        share.z,
    );
    let row = mix(low.xy, low.zw, share.y);
    return mix(row.x, row.y, share.x);
}

// Octaves of it, from 0 to 1. The position counts from a cell that has moved by drift.xyz in each of drift.w laps.
fn kiln_drifting_noise(position: vec3f, octaves: f32, roughness: f32, drift: vec4f) -> f32 {
    var origin = kiln_cell(drift.xyz) * i32(drift.w);
    var at = position + vec3f(0.37, 0.61, 0.13);
    var weight = 1.0;
    var sum = 0.0;
    var squares = 0.0;
    for (var octave = 0; octave < i32(octaves); octave += 1) {
        sum += weight * kiln_gradient_noise(at, origin);
        squares += weight * weight;
        weight *= roughness;
        at = at.yzx * 2.0 + vec3f(17.3, 5.7, 11.1);
        origin = origin.yzx * 2;
    }
    return saturate(0.5 + 1.6 * kiln_divide(sum, sqrt(squares)));
}

fn kiln_noise(position: vec3f, octaves: f32, roughness: f32) -> f32 {
    return kiln_drifting_noise(position, octaves, roughness, vec4f(0.0));
}

// The distance to the nearest seed, about that to its cell's border, and a random number for that cell.
fn kiln_drifting_cells(at: vec3f, disorder: f32, drift: vec4f) -> vec3f {
    let cell = kiln_cell(at) + kiln_cell(drift.xyz) * i32(drift.w);
    var nearest = 9.0;
    var second = 9.0;
    var chance = 0.0;
    for (var index = 0; index < 27; index += 1) {
        let beside = vec3f(f32(index % 3 - 1), f32(index / 3 % 3 - 1), f32(index / 9 - 1));
        let jitter = kiln_random(cell + vec3i(beside));
        let away = length(beside + 0.5 + (jitter - 0.5) * disorder - (at - floor(at)));
        second = min(second, max(nearest, away));
        chance = select(chance, fract(jitter.x * 16.0), away < nearest);
        nearest = min(nearest, away);
    }
    return vec3f(nearest, 0.5 * (second - nearest), chance);
}

fn kiln_cells(at: vec3f, disorder: f32) -> vec3f {
    return kiln_drifting_cells(at, disorder, vec4f(0.0));
}
