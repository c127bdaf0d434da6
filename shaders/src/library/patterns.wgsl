// Noise and cells in three dimensions. The twins are in `patterns.rs`.

// Three numbers from 0 to 1 for a cell. Integer hashing gives the same pattern on every GPU.
fn kiln_random(cell: vec3f) -> vec3f {
    var bits = vec3u(vec3i(clamp(cell, vec3f(-1000000000.0), vec3f(1000000000.0)))) * 1664525u + vec3u(1013904223u);
    bits.x += bits.y * bits.z;
    bits.y += bits.z * bits.x;
    bits.z += bits.x * bits.y;
    bits = bits ^ (bits >> vec3u(16u));
    bits.x += bits.y * bits.z;
    bits.y += bits.z * bits.x;
    bits.z += bits.x * bits.y;
    return vec3f(bits >> vec3u(8u)) / 16777216.0;
}

fn kiln_corner(cell: vec3f, within: vec3f, corner: vec3f) -> f32 {
    return dot(kiln_random(cell + corner) - 0.5, within - corner);
}

// Gradient noise, mostly within a quarter of 0.
fn kiln_gradient_noise(at: vec3f) -> f32 {
    let cell = floor(at);
    let within = at - cell;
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

// Octaves of it, from 0 to 1.
fn kiln_noise(position: vec3f, octaves: f32, roughness: f32) -> f32 {
    var at = position + vec3f(0.37, 0.61, 0.13);
    var weight = 1.0;
    var sum = 0.0;
    var squares = 0.0;
    for (var octave = 0; octave < i32(octaves); octave += 1) {
        sum += weight * kiln_gradient_noise(at);
        squares += weight * weight;
        weight *= roughness;
        at = at.yzx * 2.0 + vec3f(17.3, 5.7, 11.1);
    }
    return saturate(0.5 + 1.6 * kiln_divide(sum, sqrt(squares)));
}

// The distance to the nearest seed, about that to its cell's border, and a random number for that cell.
fn kiln_cells(at: vec3f, disorder: f32) -> vec3f {
    let cell = floor(at);
    var nearest = 9.0;
    var second = 9.0;
    var chance = 0.0;
    for (var index = 0; index < 27; index += 1) {
        let beside = vec3f(f32(index % 3 - 1), f32(index / 3 % 3 - 1), f32(index / 9 - 1));
        let jitter = kiln_random(cell + beside);
        let away = length(beside + 0.5 + (jitter - 0.5) * disorder - (at - cell));
        second = min(second, max(nearest, away));
        chance = select(chance, fract(jitter.x * 16.0), away < nearest);
        nearest = min(nearest, away);
    }
    return vec3f(nearest, 0.5 * (second - nearest), chance);
}
