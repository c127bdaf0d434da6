// The 2D view.

struct Flat {
    // The image's place in the target, in pixels.
    origin: vec2f,
    size: vec2f,
    channels: vec4f,
    // The values shown as black and as white.
    range: vec2f,
    is_color: u32,
}

@group(0) @binding(0) var<uniform> view: Flat;
@group(0) @binding(1) var image: texture_2d<f32>;

fn texel_at(pixel: vec2f, level: i32) -> vec4f {
    let size = vec2i(textureDimensions(image, level));
    return textureLoad(image, clamp(vec2i((pixel - view.origin) / view.size * vec2f(size)), vec2i(0), size - 1), level);
}

@fragment
fn flat_view(in: Screen) -> @location(0) vec4f {
    let uv = (in.pixel.xy - view.origin) / view.size;
    if any(uv < vec2f(0.0)) || any(uv >= vec2f(1.0)) {
        return vec4f(0.094, 0.098, 0.114, 1.0);
    }
    let size = vec2f(textureDimensions(image));
    let zoom = view.size.x / size.x;
    var texel = texel_at(in.pixel.xy, 0);
    if view.is_color != 0u && zoom < 1.0 {
        let level = min(i32(-log2(zoom)), i32(textureNumLevels(image)) - 1);
        texel = vec4f(0.0);
        for (var tap = 0; tap < 4; tap++) {
            texel += 0.25 * texel_at(in.pixel.xy + 0.5 * vec2f(f32(tap & 1), f32(tap >> 1u)) - 0.25, level);
        }
    }
    let scaled = (texel.rgb - view.range.x) / (view.range.y - view.range.x);
    var shown = select(saturate(scaled), to_srgb(texel.rgb), view.is_color != 0u);
    if dot(view.channels, vec4f(1.0)) == 1.0 {
        shown = vec3f(dot(vec4f(shown, texel.a), view.channels));
    } else {
        let square = vec2i(in.pixel.xy / 8.0);
        let checks = vec3f(0.22 + 0.1 * f32((square.x + square.y) & 1));
        shown = mix(checks, shown * view.channels.rgb, mix(1.0, saturate(texel.a), view.channels.a));
    }
    let on_border = any(fract(uv * size) * zoom < vec2f(1.0));
    return vec4f(mix(shown, vec3f(0.5), 0.25 * smoothstep(10.0, 24.0, zoom) * f32(on_border)), 1.0);
}
