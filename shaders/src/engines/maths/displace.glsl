// Bilinear by hand, so that the result does not depend on the GPU's precision. It gives bytes, from 0 to 255.
vec3 kiln_filtered(sampler2D map, vec2 coords) {
    vec2 at = coords * vec2(kiln_size(map)) - 0.5;
    ivec2 low = kiln_inside(map, ivec2(floor(at)));
    ivec2 high = kiln_inside(map, ivec2(floor(at)) + ivec2(1, 1));
    vec2 share = at - floor(at);
    vec3 upper = mix(vec3(kiln_bytes(map, low)), vec3(kiln_bytes(map, ivec2(high.x, low.y))), share.x);
    vec3 lower = mix(vec3(kiln_bytes(map, ivec2(low.x, high.y))), vec3(kiln_bytes(map, high)), share.x);
    return mix(upper, lower, share.y);
}

// The offset from -1 to 1, whose 16 bits are split over two textures.
vec3 kiln_offset(sampler2D coarse, sampler2D fine, vec2 coords) {
    return (kiln_filtered(coarse, coords) * 256.0 + kiln_filtered(fine, coords) - 32768.0) / 32767.0;
}

vec3 kiln_smoothed(vec3 plain, sampler2D map, vec2 coords, float share) {
    return normalize(mix(plain, normalize(kiln_filtered(map, coords) / 127.5 - 1.0), clamp(share, 0.0, 1.0)));
}

