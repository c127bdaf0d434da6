// The camera and the lights, which every 3D pass shares.

struct Frame {
    world_to_clip: mat4x4f,
    world_to_shadow: mat4x4f,
    eye: vec3f,
    // The size in metres of a texel of the shadow map.
    shadow_texel: f32,
    to_sun: vec3f,
    grid_height: f32,
    focus: vec3f,
    distance: f32,
    pixels: vec2f,
    ground_shadow: f32,
    grid_lines: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;
@group(0) @binding(3) var smooth_sampler: sampler;

const PI: f32 = 3.14159265;

fn sunlight(position: vec3f, normal: vec3f) -> f32 {
    let at = (frame.world_to_shadow * vec4f(position + (normal * 2.2 + frame.to_sun) * frame.shadow_texel, 1.0)).xyz;
    if any(abs(at.xy) > vec2f(0.998)) {
        return 1.0;
    }
    let uv = at.xy * vec2f(0.5, -0.5) + 0.5;
    let d = vec2f(1.1, 0.45) / f32(textureDimensions(shadow_map).x);
    let depth = max(at.z, 1e-6);
    return 0.25 * (textureSampleCompareLevel(shadow_map, shadow_sampler, uv + d, depth)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv - d, depth)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv + vec2f(-d.y, d.x), depth)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv + vec2f(d.y, -d.x), depth));
}

// A cool sky over warm ground, with a soft light opposite the sun so that shaded sides keep their shape.
fn sky(direction: vec3f) -> vec3f {
    let fill = saturate(dot(direction, normalize(vec3f(-frame.to_sun.x, 0.25, -frame.to_sun.z))));
    return mix(vec3f(0.13, 0.115, 0.1), vec3f(0.3, 0.35, 0.45), direction.y * 0.5 + 0.5) + vec3f(0.16, 0.18, 0.22) * fill * fill;
}

// GGX with Lambert's diffuse. `reflectance` is the colour of the reflection, head on.
fn shade(position: vec3f, normal: vec3f, flat_normal: vec3f, diffuse: vec3f, reflectance: vec3f, roughness: f32, metallic: f32, occlusion: f32) -> vec3f {
    let to_eye = normalize(frame.eye - position);
    let halfway = normalize(to_eye + frame.to_sun);
    let facing_sun = saturate(dot(normal, frame.to_sun));
    let facing_eye = max(abs(dot(normal, to_eye)), 1e-3);
    let alpha = max(roughness * roughness, 0.01);
    let along = saturate(dot(normal, halfway));
    let peak = alpha / (along * along * (alpha * alpha - 1.0) + 1.0);
    let visible = 0.5 / mix(2.0 * facing_sun * facing_eye, facing_sun + facing_eye, alpha);
    let fresnel = mix(reflectance, vec3f(1.0), pow(1.0 - saturate(dot(halfway, to_eye)), 5.0));

    let sun = vec3f(1.0, 0.94, 0.84) * 1.05 * facing_sun * sunlight(position, flat_normal);
    let grazing = (1.0 - 0.6 * alpha * (1.0 - metallic)) * mix(reflectance, max(vec3f(1.0 - roughness), reflectance), pow(1.0 - min(facing_eye, 1.0), 5.0));
    let mirrored = sky(normalize(mix(reflect(-to_eye, normal), normal, 0.9 * alpha)));
    return sun * (diffuse + fresnel * peak * peak * visible) + (diffuse * sky(normal) + grazing * mirrored) * occlusion;
}
