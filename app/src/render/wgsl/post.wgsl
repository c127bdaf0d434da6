// Halving for mips and bloom, and the tone map.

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

// Narkowicz's fit of the ACES curve. Per channel, so that hot orange turns yellow as it does on film.
fn film(light: vec3f) -> vec3f {
    let x = 0.72 * clamp(light, vec3f(0.0), vec3f(1e3));
    return x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14);
}

@fragment
fn tone_map(in: Screen) -> @location(0) vec4f {
    let scene = textureLoad(source, vec2i(in.pixel.xy), 0);
    let glow = 0.09 * textureSampleLevel(bloom, smooth_sampler, in.uv, 0.0).rgb;
    // The backdrop joins after the curve, so that it matches the editor's theme.
    let backdrop = mix(vec3f(0.022, 0.024, 0.03), vec3f(0.008, 0.0085, 0.011), saturate(length(in.uv - vec2f(0.5, 0.4)) * 1.3));
    let covered = film(scene.rgb / max(scene.a, 1e-4) + glow);
    let dither = (fract(52.9829 * fract(dot(in.pixel.xy, vec2f(0.0671106, 0.00583715)))) - 0.5) / 255.0;
    return vec4f(to_srgb(mix(backdrop + film(glow), covered, saturate(scene.a))) + dither, 1.0);
}
