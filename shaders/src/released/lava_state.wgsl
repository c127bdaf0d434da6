// A texel's exact state after any number of steps, from its start and its 12 neighbours' arrival steps.
// The Rust twin is `kiln_nodes::lava::state_after`.

struct LavaRule {
    rate: u32,
    threshold: u32,
    steps: u32,
    warning_steps: f32,
}

const LAVA_NEVER: u32 = 0x7fffffffu;
// Even the faintest heat at the lowest rate melts any texel in this many steps.
const LAVA_LONGEST: u32 = 32768u;

fn lava_arrival_at(texel: vec2i) -> u32 {
    let size = vec2i(textureDimensions(lava_arrival));
    let inside = clamp(texel, vec2i(0), size - 1);
    return select(LAVA_NEVER, textureLoad(lava_arrival, inside, 0).x, all(inside == texel));
}

// Four neighbours of equal weight: `offset` and its quarter turns.
fn lava_ring(texel: vec2i, offset: vec2i) -> vec4u {
    let turned = vec2i(-offset.y, offset.x);
    return vec4u(
        lava_arrival_at(texel + offset),
        lava_arrival_at(texel + turned),
        lava_arrival_at(texel - offset),
        lava_arrival_at(texel - turned),
    );
}

// The heat that a ring has given by `step`, and the heat that it gave in that step.
fn lava_ring_heat(arrivals: vec4u, step: u32) -> vec2u {
    let heated = vec4u(step) - min(arrivals, vec4u(step));
    return vec2u(dot(heated, vec4u(1u)), dot(min(heated, vec4u(1u)), vec4u(1u)));
}

// RGBA, from 0 to 255.
fn lava_state(texel: vec2i) -> vec4u {
    let start = vec4u(round(textureLoad(lava_start, texel, 0) * 255.0));
    if start.a < 200u || start.r <= start.b {
        return start;
    }
    // Poured ground is lava before its red has fallen.
    let most = select(255u, lava_rule.threshold - 1u, lava_arrival_at(texel) <= lava_rule.steps);
    if lava_rule.rate == 0u {
        return vec4u(min(start.r, most), start.gba);
    }
    let sides = lava_ring(texel, vec2i(1, 0));
    let diagonals = lava_ring(texel, vec2i(1, 1));
    let far = lava_ring(texel, vec2i(2, 0));
    let firsts = min(sides, min(diagonals, far));
    let first = min(min(firsts.x, firsts.y), min(firsts.z, firsts.w));

    // Melting stops at the first step whose summed heat reaches `needed`. Newton's method finds it from above.
    let needed = (start.r - start.b - 1u) * 256u / lava_rule.rate + 1u;
    var step = min(lava_rule.steps, first + LAVA_LONGEST);
    var heat = vec2u(0u);
    loop {
        heat = 4u * lava_ring_heat(sides, step) + 3u * lava_ring_heat(diagonals, step) + 2u * lava_ring_heat(far, step);
        if heat.x < needed + heat.y {
            break;
        }
        step -= (heat.x - needed) / heat.y;
    }
    let red = start.r * 256u - min(start.r * 256u, heat.x * lava_rule.rate);
    return vec4u(min(red >> 8u, most), start.gba);
}
