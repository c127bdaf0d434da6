// The environment, behind everything.

@group(1) @binding(0) var backdrop: texture_2d<f32>;

struct Far {
    @builtin(position) clip: vec4f,
    @location(0) ray: vec3f,
}

@vertex
fn backdrop_vertex(@builtin(vertex_index) index: u32) -> Far {
    let film = vec2f(f32((index << 1u) & 2u), f32(index & 2u)) * 2.0 - 1.0;
    // The matrix's rows are the camera's axes, the first two divided by the slopes of its view.
    let rows = transpose(frame.world_to_clip);
    let right = rows[0].xyz / dot(rows[0].xyz, rows[0].xyz);
    let up = rows[1].xyz / dot(rows[1].xyz, rows[1].xyz);
    return Far(vec4f(film, 0.0, 1.0), rows[3].xyz + right * film.x + up * film.y);
}

@fragment
fn backdrop_fragment(in: Far) -> @location(0) vec4f {
    let light = textureSampleLevel(backdrop, panorama_sampler, panorama_uv(normalize(in.ray)), 0.0).rgb;
    return vec4f(exposed(light * frame.environment_strength), 1.0);
}
