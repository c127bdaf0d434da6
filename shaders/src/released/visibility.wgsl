// A part's health, from its texel of the visibility table. Needs `visibility_table: texture_2d<f32>`.
// The Rust twin is `kiln_nodes::destruction::without_destroyed`.

// Below this health a part starts to dither away.
const VISIBILITY_FADES_BELOW: f32 = 0.25;

// An entry past the table has no owner, and is always shown.
fn part_health(entry: u32) -> f32 {
    let size = textureDimensions(visibility_table);
    let texel = min(vec2u(entry % size.x, entry / size.x), size - 1u);
    return select(1.0, textureLoad(visibility_table, texel, 0).r, entry < size.x * size.y);
}

fn part_shade(health: f32) -> vec3f {
    return mix(vec3f(0.13, 0.1, 0.085), vec3f(1.0), health * sqrt(health));
}

// Interleaved gradient noise, which spreads the kept pixels evenly.
fn part_is_shown(health: f32, pixel: vec2f) -> bool {
    return health / VISIBILITY_FADES_BELOW > fract(52.9829 * fract(dot(floor(pixel), vec2f(0.0671106, 0.00583715))));
}
