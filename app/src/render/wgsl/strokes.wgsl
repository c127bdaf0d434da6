// Lines of a steady width on screen, and small diamonds and puffs of a size in the world.

struct Stroke {
    @location(0) start: vec4f,
    @location(1) end: vec4f,
    @location(2) color: vec4f,
}

struct Ink {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
    // The place on a puff from -1 to 1, and in its noise. Other shapes have zeros.
    @location(1) puff: vec4f,
}

// `start.w` is the width. `end.w` is the `Shape`: 0 a line, 1 a line in front of everything, 2 a diamond, 3 a puff.
@vertex
fn stroke_vertex(stroke: Stroke, @builtin(vertex_index) index: u32) -> Ink {
    let corner = vec2f(f32((0x32u >> index) & 1u), f32((0x2cu >> index) & 1u));
    if stroke.end.w == 3.0 {
        let to_eye = normalize(frame.eye - stroke.start.xyz);
        let right = normalize(cross(vec3f(0.0, 1.0, 0.001), to_eye));
        let on_puff = 2.0 * corner - 1.0;
        // It stands a little toward the eye, so that less of it cuts into the rubble.
        let at = stroke.start.xyz + (right * on_puff.x + cross(to_eye, right) * on_puff.y + 0.6 * to_eye) * stroke.start.w;
        let in_noise = 1.0 + 40.0 * stroke.end.xy + on_puff * (2.0 - 0.8 * stroke.end.z);
        return Ink(frame.world_to_clip * vec4f(at, 1.0), stroke.color, vec4f(on_puff, in_noise));
    }
    if stroke.end.w == 2.0 {
        let along = stroke.end.xyz - stroke.start.xyz;
        let across = normalize(cross(along, frame.eye - stroke.start.xyz)) * stroke.start.w;
        let at = stroke.start.xyz + along * 0.5 * (corner.x + corner.y) + across * 0.5 * (corner.x - corner.y);
        return Ink(frame.world_to_clip * vec4f(at, 1.0), stroke.color, vec4f(0.0));
    }
    let a = frame.world_to_clip * vec4f(stroke.start.xyz, 1.0);
    let b = frame.world_to_clip * vec4f(stroke.end.xyz, 1.0);
    let heading = normalize((b.xy / b.w - a.xy / a.w) * frame.pixels + vec2f(1e-4, 0.0));
    let offset = heading * (2.0 * corner.x - 1.0) + vec2f(-heading.y, heading.x) * (2.0 * corner.y - 1.0);
    let end = mix(a, b, corner.x);
    let depth = select(end.z * 1.004, end.w * 0.999, stroke.end.w == 1.0);
    // Widths are for a picture 600 pixels high, and grow with it.
    let width = stroke.start.w * max(frame.pixels.y / 600.0, 0.7);
    return Ink(vec4f(end.xy + offset * width / frame.pixels * end.w, depth, end.w), stroke.color, vec4f(0.0));
}

fn billows(at: vec2f) -> f32 {
    let coarse = sin(at + 1.3 * sin(1.7 * at.yx));
    let fine = sin(2.7 * at.yx + 1.5 * coarse + sin(4.1 * at));
    return 0.35 * coarse.x * coarse.y + 0.15 * fine.x * fine.y;
}

@fragment
fn stroke_fragment(in: Ink) -> @location(0) vec4f {
    if all(in.puff == vec4f(0.0)) {
        return vec4f(in.color.rgb, 1.0) * in.color.a;
    }
    let lumps = billows(in.puff.zw);
    let inside = saturate(1.0 - length(in.puff.xy));
    let density = smoothstep(0.0, 0.8, inside * (1.0 + 1.6 * lumps));
    return vec4f(in.color.rgb * (0.85 + 0.4 * in.puff.y + 0.5 * lumps), 1.0) * in.color.a * density;
}
