// The ground: grid lines at powers of ten, the X and Z axes, and the shadow that falls on it.

struct Ground {
    @builtin(position) clip: vec4f,
    @location(0) at: vec2f,
}

const GRID_REACH: f32 = 2.5;

@vertex
fn ground_vertex(@builtin(vertex_index) index: u32) -> Ground {
    let corner = vec2f(f32((0x32u >> index) & 1u), f32((0x2cu >> index) & 1u)) * 2.0 - 1.0;
    let at = frame.focus.xz + corner * frame.distance * GRID_REACH;
    return Ground(frame.world_to_clip * vec4f(at.x, frame.grid_height, at.y, 1.0), at);
}

fn grid_lines(at: vec2f, pixel: vec2f, spacing: f32) -> f32 {
    let away = abs(fract(at / spacing - 0.5) - 0.5) * spacing / pixel;
    let cover = saturate(1.0 - away) * smoothstep(vec2f(3.0), vec2f(14.0), spacing / pixel);
    return max(cover.x, cover.y);
}

fn over(below: vec4f, color: vec3f, alpha: f32) -> vec4f {
    return mix(below, vec4f(color, 1.0), alpha);
}

@fragment
fn ground_fragment(in: Ground) -> @location(0) vec4f {
    let pixel = max(fwidth(in.at), vec2f(1e-9));
    let level = log(frame.distance * 0.13) / log(10.0);
    let spacing = pow(10.0, floor(level));
    let fine = grid_lines(in.at, pixel, spacing) * (1.0 - fract(level));
    let lines = max(0.45 * fine, grid_lines(in.at, pixel, spacing * 10.0) * (1.0 - 0.55 * fract(level)));
    let axes = saturate(1.3 - abs(in.at) / pixel) * frame.grid_lines;
    let fade = 1.0 - smoothstep(0.15, 1.0, distance(in.at, frame.focus.xz) / (frame.distance * GRID_REACH));

    let shadow = 1.0 - sunlight(vec3f(in.at.x, frame.grid_height, in.at.y), vec3f(0.0, 1.0, 0.0), frame.ground_shadow > 0.0);
    var color = vec4f(0.0, 0.0, 0.0, 0.9 * shadow * frame.ground_shadow);
    color = over(color, vec3f(0.16, 0.165, 0.18), 0.3 * lines * frame.grid_lines);
    color = over(color, vec3f(0.4, 0.07, 0.08), 0.7 * axes.y);
    color = over(color, vec3f(0.07, 0.16, 0.45), 0.7 * axes.x);
    return color * fade;
}
