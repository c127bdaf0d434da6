// The two passes that run the exact lava rule.

@group(0) @binding(0) var<uniform> lava_rule: LavaRule;
@group(0) @binding(1) var lava_start: texture_2d<f32>;
@group(0) @binding(2) var lava_arrival: texture_2d<u32>;

fn texel_at(uv: vec2f) -> vec2i {
    let size = vec2i(textureDimensions(lava_start));
    return min(vec2i(uv * vec2f(size)), size - 1);
}

@fragment
fn fields(in: Screen) -> @location(0) vec4f {
    return lava_fields(texel_at(in.uv));
}

@fragment
fn state(in: Screen) -> @location(0) vec4f {
    return vec4f(lava_state(vec2i(in.pixel.xy))) / 255.0;
}
