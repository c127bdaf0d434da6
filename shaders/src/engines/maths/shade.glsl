{# The pixel stage. It changes albedo, glow, facing and shown, and reads pixel, and coords0 and up. #}
{% if lava %}
vec2 texels = vec2(kiln_size(kiln_start));
vec2 spot = coords0 * texels / max(texels.x, texels.y) * kiln_plates;
float pixel_width = max(0.6 * length(fwidth(spot)), 0.0001);
if (kiln_melts > 0.5) {
    ivec2 texel = kiln_inside(kiln_start, ivec2(coords0 * texels));
    int red = kiln_lava_red(kiln_start, kiln_arrival, texel, int(kiln_steps), int(kiln_rate), int(kiln_threshold));
    float worn = float(kiln_bytes(kiln_start, texel).x - red) / 128.0;
    vec4 fields = kiln_lava_fields(kiln_start, kiln_arrival, coords0, kiln_steps, kiln_warning_steps, kiln_threshold);
    float liquid = smoothstep(0.42, 0.58, fields.r + 0.9 * fields.r * (1.0 - fields.r) * (kiln_noise(spot * 5.0).x - 0.5));
    vec2 ground = kiln_ground(spot, max(fields.g, min(worn, 0.6)), pixel_width);
    float temperature = max(ground.y, 1.3 * min(fields.r, 0.55));
    if (liquid > 0.0) {
        temperature = mix(temperature, kiln_liquid(spot, fields.b, kiln_drift, kiln_crust), liquid);
    }
    albedo *= mix(mix(kiln_rock_color, kiln_stone_color, fields.a) * ground.x, kiln_rock_color * 0.3, liquid);
    glow = glow * (1.0 - liquid) + kiln_light(kiln_lava_color, temperature) * kiln_glow;
}
{% endif %}
{% if part_uv %}
float health = kiln_part_health(kiln_health, coords{{ part_uv }});
albedo *= mix(vec3(0.13, 0.1, 0.085), vec3(1.0, 1.0, 1.0), health * sqrt(health));
glow *= health;
shown = kiln_part_is_shown(health, pixel);
{% endif %}
{% if pixel_normals %}
facing = kiln_smoothed(normalize(facing), kiln_normals, coords{{ normal_uv }}, kiln_blend);
{% endif %}
