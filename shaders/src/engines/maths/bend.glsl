// The branch table is ten tables, one under the other: pivot x, y, z, chord x, y, z, attach_u, give, pace and parent + 1.
ivec2 kiln_branch_texel(sampler2D table, int index, int field) {
    ivec2 size = kiln_size(table);
    return ivec2(index % size.x, index / size.x + field * (size.y / 10));
}

int kiln_branch_at(sampler2D table, vec2 coords) {
    ivec2 size = kiln_size(table) / ivec2(1, 10);
    ivec2 texel = clamp(ivec2(coords * vec2(size)), ivec2(0, 0), size - ivec2(1, 1));
    return texel.y * size.x + texel.x;
}

// From -1 to 1.
float kiln_branch_number(sampler2D table, int index, int field) {
    return float(kiln_word(table, kiln_branch_texel(table, index, field)) - 8388608) / 8388607.0;
}

vec3 kiln_branch_vector(sampler2D table, int index, int field) {
    return vec3(kiln_branch_number(table, index, field), kiln_branch_number(table, index, field + 1), kiln_branch_number(table, index, field + 2));
}

// Turns are an axis times an angle, at a branch's tip.
vec3 kiln_sway(int index, vec3 chord, float give, float pace, vec3 wind, float seconds, float gusts) {
    float phase = 0.3 * pace * seconds + float((uint(index) * 2654435769u) >> 22u) * (6.2831853 / 1024.0);
    float gust = 1.0 + gusts * sin(0.7 * seconds) * sin(0.23 * seconds + 1.0);
    vec3 lean = cross(chord, wind);
    return (lean * (0.6 + 0.5 * sin(phase)) {{ "-" if mirrored else "+" }} cross(chord, lean) * 0.3 * sin(1.31 * phase)) * 0.3 * give * gust;
}

// A damped spring, whose first peak never passes 1.4 radians.
vec3 kiln_swing(vec3 chord, float give, vec3 push, float phase, float damping) {
    float force = max(length(push), 0.000001);
    float peak = atan(1.0 / damping);
    float swing = exp(-damping * (phase - peak)) * sin(phase) / sin(peak);
    return cross(chord, push / force) * 1.4 * tanh(min(force * give / 1.4, 9.0)) * swing;
}

vec3 kiln_tremble(int index, float along, float seconds) {
    float beat = 9.0 * seconds + float(index % 61) + 40.0 * along;
    vec3 way = vec3(sin(beat), sin(1.3 * beat + 2.0), sin(0.8 * beat + 4.0));
    return {{ way_in_engine }};
}

vec3 kiln_turned(vec3 v, vec3 turn) {
    float angle = max(length(turn), 0.00000001);
    vec3 axis = turn * (sin(0.5 * angle) / angle);
    return v + 2.0 * cross(axis, cross(axis, v) + cos(0.5 * angle) * v);
}

