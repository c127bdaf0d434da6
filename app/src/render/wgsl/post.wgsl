// Halving for mips and bloom.

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;
@group(0) @binding(2) var bloom: texture_2d<f32>;

fn tent(uv: vec2f, reach: f32) -> vec4f {
    let d = reach / vec2f(textureDimensions(source));
    return 0.25 * (textureSampleLevel(source, smooth_sampler, uv + d, 0.0)
        + textureSampleLevel(source, smooth_sampler, uv - d, 0.0)
        + textureSampleLevel(source, smooth_sampler, uv + vec2f(d.x, -d.y), 0.0)
        + textureSampleLevel(source, smooth_sampler, uv + vec2f(-d.x, d.y), 0.0));
}

@fragment
fn halve(in: Screen) -> @location(0) vec4f {
    return textureSampleLevel(source, smooth_sampler, in.uv, 0.0);
}

@fragment
fn blur(in: Screen) -> @location(0) vec4f {
    return tent(in.uv, 0.85);
}

// Only light brighter than white blooms, so that ordinary surfaces stay crisp.
@fragment
fn bright(in: Screen) -> @location(0) vec4f {
    let light = clamp(tent(in.uv, 1.0).rgb, vec3f(0.0), vec3f(24.0));
    return vec4f(light * smoothstep(0.7, 2.2, max(light.r, max(light.g, light.b))), 1.0);
}
