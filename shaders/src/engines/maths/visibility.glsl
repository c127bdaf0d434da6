// A part's health, from the texel that its UV names.
float kiln_part_health(sampler2D table, vec2 coords) {
    return float(kiln_bytes(table, kiln_inside(table, ivec2(coords * vec2(kiln_size(table))))).x) / 255.0;
}

// Below a quarter of its health a part dithers away, in interleaved gradient noise.
bool kiln_part_is_shown(float left, vec2 screen) {
    return left * 4.0 > fract(52.9829 * fract(dot(floor(screen), vec2(0.0671106, 0.00583715))));
}

