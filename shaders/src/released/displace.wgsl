// Needs `displace: Displace` and `displace_map: texture_2d<f32>`.
// The Rust twin is `kiln_nodes::subdivision::displaced`.

struct Displace {
    // How the mesh has been turned and scaled since the bake, and the inverse of that.
    placement: mat3x3f,
    undo: mat3x3f,
    // The columns and rows of UDIM tiles in each map; 0 for a normal map that is absent.
    tiles: vec2f,
    normal_tiles: vec2f,
    // A texel times the scale, plus the bias, is in metres.
    scale: f32,
    bias: f32,
    blend: f32,
    // 0 object space, 1 tangent space, 2 along the normal.
    space: u32,
}

fn displace_uv(uv: vec2f, tiles: vec2f) -> vec2f {
    return vec2f(uv.x, uv.y + (tiles.y - 1.0)) / tiles;
}

// Filtered by hand, as not every GPU filters 32-bit floats.
fn displace_texel(uv: vec2f) -> vec3f {
    let size = vec2i(textureDimensions(displace_map));
    let at = displace_uv(uv, displace.tiles) * vec2f(size) - 0.5;
    let low = clamp(vec2i(floor(at)), vec2i(0), size - 1);
    let high = clamp(vec2i(floor(at)) + 1, vec2i(0), size - 1);
    let upper = mix(textureLoad(displace_map, low, 0), textureLoad(displace_map, vec2i(high.x, low.y), 0), fract(at.x));
    let lower = mix(textureLoad(displace_map, vec2i(low.x, high.y), 0), textureLoad(displace_map, high, 0), fract(at.x));
    return mix(upper, lower, fract(at.y)).xyz;
}

fn displace_offset(uv: vec2f, placed_normal: vec3f, placed_tangent: vec4f) -> vec3f {
    var offset = displace_texel(uv) * displace.scale + displace.bias;
    let normal = normalize(transpose(displace.placement) * placed_normal);
    if displace.space == 1u {
        let along = normalize(displace.undo * placed_tangent.xyz);
        offset = along * offset.x + normal * offset.y + cross(normal, along) * sign(placed_tangent.w * determinant(displace.placement)) * offset.z;
    } else if displace.space == 2u {
        offset = normal * offset.x;
    }
    return displace.placement * offset * displace.blend;
}

// `texel` is from the object-space normal map.
fn displace_normal(flat_normal: vec3f, texel: vec3f) -> vec3f {
    return normalize(mix(flat_normal, normalize(transpose(displace.undo) * (texel * 2.0 - 1.0)), saturate(displace.blend)));
}
