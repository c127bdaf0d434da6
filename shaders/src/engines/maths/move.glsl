{# The vertex stage. It changes place and facing, in the object's space, and reads coords0 and up. #}
{% if lava %}
if (kiln_melts > 0.5) {
    // The floor sags as its end nears, and lava lies lower. Stone stands a little higher.
    vec4 fields = kiln_lava_fields(kiln_start, kiln_arrival, coords0, kiln_steps, kiln_warning_steps, kiln_threshold);
    place += facing * kiln_depth * (0.4 * fields.a - mix(0.22 * fields.g * fields.g, 1.0, smoothstep(0.0, 1.0, fields.r)));
}
{% endif %}
{% if offset_uv %}
place += kiln_offset(kiln_coarse, kiln_fine, coords{{ offset_uv }}) * kiln_range * kiln_blend;
{% if normal_uv and branch_uv %}
facing = kiln_smoothed(facing, kiln_normals, coords{{ normal_uv }}, kiln_blend);
{% endif %}
{% endif %}
{% if branch_uv %}
// Each branch turns about its pivot by an angle that grows along it, and carries its descendants.
int limb = kiln_branch_at(kiln_branches, coords{{ branch_uv }});
float along = coords{{ branch_uv + 1 }}.x;
place += kiln_tremble(limb, along, kiln_wind_time) * 0.12 * coords{{ branch_uv + 1 }}.y * kiln_flutter * length(kiln_wind);
for (int depth = 0; depth < 256 && limb >= 0; depth++) {
    vec3 pivot = kiln_branch_vector(kiln_branches, limb, 0) * kiln_reach;
    vec3 chord = kiln_branch_vector(kiln_branches, limb, 3);
    float give = kiln_branch_number(kiln_branches, limb, 7);
    float pace = kiln_branch_number(kiln_branches, limb, 8) * 32.0;
    vec3 turn = kiln_sway(limb, chord, give, pace, kiln_wind, kiln_wind_time, kiln_gusts);
    for (int hit = 0; hit < int(kiln_hit_count); hit++) {
        if (int(kiln_hit_branches[hit]) == limb) {
            turn += kiln_swing(chord, give, kiln_hits[hit].xyz, kiln_hits[hit].w * pace, kiln_damping);
        }
    }
    place = pivot + kiln_turned(place - pivot, turn * along);
    facing = kiln_turned(facing, turn * along);
    along = kiln_branch_number(kiln_branches, limb, 6);
    limb = kiln_word(kiln_branches, kiln_branch_texel(kiln_branches, limb, 9)) - 1;
}
{% endif %}
{% if part_uv %}
// A destroyed part shrinks to a point, and so costs no pixels.
place *= kiln_part_health(kiln_health, coords{{ part_uv }}) > 0.0 ? 1.0 : 0.0;
{% endif %}
