// The step at which a texel turns to lava. The largest word means never.
int kiln_arrival_at(sampler2D arrivals, ivec2 texel) {
    ivec2 inside = kiln_inside(arrivals, texel);
    return (inside.x == texel.x && inside.y == texel.y) ? kiln_word(arrivals, inside) : 16777215;
}

// Four neighbours of equal weight: offset and its quarter turns.
ivec4 kiln_ring(sampler2D arrivals, ivec2 texel, ivec2 offset) {
    ivec2 turned = ivec2(-offset.y, offset.x);
    return ivec4(
        kiln_arrival_at(arrivals, texel + offset), kiln_arrival_at(arrivals, texel + turned),
        kiln_arrival_at(arrivals, texel - offset), kiln_arrival_at(arrivals, texel - turned));
}

// The heat that a ring has given by a step, and the heat that it gave in that step.
ivec2 kiln_ring_heat(ivec4 ring, int by) {
    ivec4 heated = max(ivec4(by, by, by, by) - ring, ivec4(0, 0, 0, 0));
    ivec4 giving = min(heated, ivec4(1, 1, 1, 1));
    return ivec2(heated.x + heated.y + heated.z + heated.w, giving.x + giving.y + giving.z + giving.w);
}

// A texel's exact red after any number of steps. starts holds the arena's red, alpha and blue.
int kiln_lava_red(sampler2D starts, sampler2D arrivals, ivec2 texel, int steps, int rate, int threshold) {
    ivec3 start = kiln_bytes(starts, texel);
    if (start.y < 200 || start.x <= start.z) {
        return start.x;
    }
    // Poured ground is lava before its red has fallen.
    int most = kiln_word(arrivals, texel) <= steps ? threshold - 1 : 255;
    ivec4 sides = kiln_ring(arrivals, texel, ivec2(1, 0));
    ivec4 diagonals = kiln_ring(arrivals, texel, ivec2(1, 1));
    ivec4 outer = kiln_ring(arrivals, texel, ivec2(2, 0));
    ivec4 firsts = min(sides, min(diagonals, outer));

    // Melting stops at the first step whose summed heat reaches needed. Newton's method finds it from above.
    int needed = (start.x - start.z - 1) * 256 / max(rate, 1) + 1;
    int by = min(steps, min(min(firsts.x, firsts.y), min(firsts.z, firsts.w)) + 32768);
    ivec2 heat = ivec2(0, 0);
    for (int attempt = 0; attempt < 16; attempt++) {
        heat = 4 * kiln_ring_heat(sides, by) + 3 * kiln_ring_heat(diagonals, by) + 2 * kiln_ring_heat(outer, by);
        if (heat.x < needed + heat.y) {
            break;
        }
        by -= (heat.x - needed) / heat.y;
    }
    return min(max(start.x * 256 - heat.x * rate, 0) / 256, most);
}

// How molten a texel is, how near its end is, how fresh its lava is, and whether it is stone that never melts.
vec4 kiln_lava_field(sampler2D starts, sampler2D arrivals, ivec2 texel, float steps, float warning, float threshold) {
    ivec2 inside = kiln_inside(arrivals, texel);
    int arrival = kiln_word(arrivals, inside);
    float ahead = (float(arrival) - steps) / warning;
    if (arrival == 16777215) {
        ivec3 start = kiln_bytes(starts, inside);
        return vec4(0.0, 0.0, 0.0, (start.y < 200 || float(start.z) >= threshold) ? 1.0 : 0.0);
    }
    if (ahead <= 0.0) {
        return vec4(arrival == 0 ? 1.0 : min(0.55 - 4.0 * ahead, 1.0), 1.0, arrival == 0 ? 0.0 : exp(0.6 * ahead), 0.0);
    }
    return vec4(max(0.45 - 4.0 * ahead, 0.0), max(1.0 - ahead, 0.0), max(1.0 - 2.0 * ahead, 0.0), 0.0);
}

vec4 kiln_lava_fields(sampler2D starts, sampler2D arrivals, vec2 coords, float steps, float warning, float threshold) {
    vec2 at = coords * vec2(kiln_size(arrivals)) - 0.5;
    ivec2 corner = ivec2(floor(at));
    vec2 share = at - floor(at);
    vec4 upper = mix(
        kiln_lava_field(starts, arrivals, corner, steps, warning, threshold),
        kiln_lava_field(starts, arrivals, corner + ivec2(1, 0), steps, warning, threshold), share.x);
    vec4 lower = mix(
        kiln_lava_field(starts, arrivals, corner + ivec2(0, 1), steps, warning, threshold),
        kiln_lava_field(starts, arrivals, corner + ivec2(1, 1), steps, warning, threshold), share.x);
    return mix(upper, lower, share.y);
}

// Integer hashing gives the same pattern on every GPU.
vec2 kiln_hash(vec2 cell) {
    uint a = uint(int(cell.x)) * 1664525u + 1013904223u;
    uint b = uint(int(cell.y)) * 1664525u + 1013904223u;
    a += b * 1664525u;
    b += a * 1664525u;
    a ^= a >> 16u;
    b ^= b >> 16u;
    a += b * 1664525u;
    b += a * 1664525u;
    return vec2(float(a >> 8u), float(b >> 8u)) / 16777216.0;
}

// Two value noises from 0 to 1.
vec2 kiln_noise(vec2 at) {
    vec2 cell = floor(at);
    vec2 share = (at - cell) * (at - cell) * (3.0 - 2.0 * (at - cell));
    return mix(
        mix(kiln_hash(cell), kiln_hash(cell + vec2(1.0, 0.0)), share.x),
        mix(kiln_hash(cell + vec2(0.0, 1.0)), kiln_hash(cell + vec2(1.0, 1.0)), share.x), share.y);
}

// The distance to the border of a Voronoi cell, and a random number for the cell.
vec2 kiln_cells(vec2 at) {
    vec3 found = vec3(9.0, 9.0, 0.0);
    for (int index = 0; index < 9; index++) {
        vec2 cell = floor(at) + vec2(float(index % 3 - 1), float(index / 3 - 1));
        vec2 jitter = kiln_hash(cell);
        float away = length(cell + 0.1 + 0.8 * jitter - at);
        found = away < found.x ? vec3(away, found.x, fract(17.0 * jitter.x)) : vec3(found.x, min(found.y, away), found.z);
    }
    return vec2(0.5 * (found.y - found.x), found.z);
}

// Dull red through the chosen colour to yellow-white, as a hot body glows.
vec3 kiln_light(vec3 tint, float temperature) {
    float t = clamp(temperature, 0.0, 1.0);
    return exp((2.3 - 1.45 * t) * log(max(tint, vec3(0.00001, 0.00001, 0.00001)))) * t * t * t * (2.2 + 4.0 * t * t * t * t * t);
}

// The temperature of lava that drifts, and that crusts over as it ages.
float kiln_liquid(vec2 at, float freshness, float drift, float crust) {
    vec2 flowed = at + 2.4 * kiln_noise(at * 0.2 + vec2(0.021, -0.013) * drift) + vec2(0.1, 0.06) * drift;
    vec2 swirl = 0.65 * kiln_noise(flowed * 1.5) + 0.35 * kiln_noise(flowed * 3.7);
    vec2 raft = kiln_cells(flowed * 1.1 + 0.4 * swirl);
    float cover = clamp(crust * (1.6 * (1.0 - freshness) * (0.35 + 1.3 * kiln_noise(flowed * 0.3).x) + 0.45 * (raft.y - 0.5)), 0.0, 1.0);
    float seam = mix(0.3, 0.015, sqrt(cover)) * (0.2 + 3.2 * swirl.x * swirl.x);
    float cooled = smoothstep(0.0, 2.2 * seam + 0.02, raft.x) * smoothstep(0.12, 0.6, cover);
    return mix(0.48 + 0.3 * swirl.x + 0.2 * freshness * freshness * freshness, mix(0.3, 0.02, cover) + 0.2 * swirl.y, cooled);
}

// The shade and the temperature of slabs whose cracks glow as their end nears.
vec2 kiln_ground(vec2 at, float heat, float pixel_width) {
    vec2 rough = 0.65 * kiln_noise(at * 2.3) + 0.35 * kiln_noise(at * 9.0);
    vec2 slab = kiln_cells(at + 0.12 * rough);
    float hot = heat * (0.72 + 0.5 * rough.x);
    float gap = 0.012 + 0.07 * hot * hot * hot;
    float crack = (1.0 - smoothstep(gap - pixel_width, gap + pixel_width, slab.x)) * min(1.0, 1.5 * gap / pixel_width);
    float shade = (0.6 + 0.7 * slab.y) * (0.55 + 0.9 * rough.y) * (1.0 - 0.85 * crack) * (0.7 + 0.3 * smoothstep(gap, gap + 0.1, slab.x));
    return vec2(shade * (1.0 - 0.5 * min(hot, 1.0)), max(crack * sqrt(hot) * (0.5 + 0.4 * hot), 0.6 * hot * exp(-8.0 * slab.x)));
}

