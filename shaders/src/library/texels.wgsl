// Data travels in RGB8 textures with no alpha, which every engine loads exactly. Texel (0, 0) is at the top left.

fn kiln_size(map: texture_2d<f32>) -> vec2i {
    return vec2i(textureDimensions(map));
}

fn kiln_bytes(map: texture_2d<f32>, texel: vec2i) -> vec3i {
    return vec3i(textureLoad(map, texel, 0).xyz * 255.0 + 0.5);
}

// A texel as one number of 24 bits, with red highest.
fn kiln_word(map: texture_2d<f32>, texel: vec2i) -> i32 {
    let bytes = kiln_bytes(map, texel);
    return bytes.x * 65536 + bytes.y * 256 + bytes.z;
}

fn kiln_inside(map: texture_2d<f32>, texel: vec2i) -> vec2i {
    return clamp(texel, vec2i(0), kiln_size(map) - vec2i(1));
}

// A table's entry as a whole number. The table's width is a power of two.
fn kiln_whole(table: texture_2d<f32>, index: i32) -> i32 {
    let width = kiln_size(table).x;
    return kiln_word(table, vec2i(index & (width - 1), i32(f32(index) / f32(width) + 0.00001)));
}

// A table's entry as a float without its lowest byte.
fn kiln_number(table: texture_2d<f32>, index: i32) -> f32 {
    return bitcast<f32>(u32(kiln_whole(table, index)) << 8u);
}

fn kiln_triple(table: texture_2d<f32>, index: i32) -> vec3f {
    return vec3f(kiln_number(table, index), kiln_number(table, index + 1), kiln_number(table, index + 2));
}

fn kiln_entry(table: texture_2d<f32>, index: f32) -> f32 {
    return kiln_number(table, i32(index + 0.5));
}

// The bytes of the texel that holds a place, from 0 to 255.
fn kiln_nearest(map: texture_2d<f32>, coords: vec2f) -> vec3f {
    return vec3f(kiln_bytes(map, kiln_inside(map, vec2i(coords * vec2f(kiln_size(map))))));
}

// A texel of a map that repeats, or else the nearest that it has.
fn kiln_wrapped(map: texture_2d<f32>, texel: vec2f, repeats: f32) -> vec3f {
    let size = vec2f(kiln_size(map));
    return vec3f(kiln_bytes(map, kiln_inside(map, vec2i(texel - repeats * size * floor((texel + 0.5) / size)))));
}

// Bilinear by hand, so that the result does not depend on the GPU's precision. It gives bytes, from 0 to 255.
fn kiln_filtered(map: texture_2d<f32>, coords: vec2f, repeats: f32) -> vec3f {
    let at = coords * vec2f(kiln_size(map)) - 0.5;
    let corner = floor(at);
    let share = at - corner;
    let upper = mix(kiln_wrapped(map, corner, repeats), kiln_wrapped(map, corner + vec2f(1.0, 0.0), repeats), share.x);
    let lower = mix(kiln_wrapped(map, corner + vec2f(0.0, 1.0), repeats), kiln_wrapped(map, corner + 1.0, repeats), share.x);
    return mix(upper, lower, share.y);
}
