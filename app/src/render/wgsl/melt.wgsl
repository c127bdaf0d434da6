// A melt's exact state, by the library's rule.

struct Rule {
    rate: i32,
    threshold: i32,
    steps: i32,
}

@group(0) @binding(0) var<uniform> rule: Rule;
@group(0) @binding(1) var arena: texture_2d<f32>;
@group(0) @binding(2) var starts: texture_2d<f32>;
@group(0) @binding(3) var arrivals: texture_2d<f32>;

@fragment
fn state(in: Screen) -> @location(0) vec4f {
    let texel = vec2i(in.pixel.xy);
    let red = kiln_lava_red(starts, arrivals, texel, rule.steps, rule.rate, rule.threshold);
    return vec4f(f32(red) / 255.0, textureLoad(arena, texel, 0).gba);
}
