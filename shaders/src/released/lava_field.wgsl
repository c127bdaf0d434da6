// What the look needs to know of a texel, as numbers from 0 to 1 that can be filtered:
// how molten it is (over a half exactly where it is lava), how near its end is, how fresh its lava is, and what it is
// made of (0 rock, 0.6 protected by blue, 1 inert).
fn lava_fields(texel: vec2i) -> vec4f {
    let start = round(textureLoad(lava_start, texel, 0) * 255.0);
    let threshold = f32(lava_rule.threshold);
    let arrival = lava_arrival_at(texel);
    let red = f32(lava_state(texel).r);
    let ahead = f32(i32(arrival) - i32(lava_rule.steps)) / lava_rule.warning_steps;

    if arrival == 0u {
        return vec4f(1.0, 1.0, 0.0, 0.0);
    }
    if arrival <= lava_rule.steps {
        return vec4f(mix(0.55, 1.0, saturate(max((threshold - red) / 96.0, -4.0 * ahead))), 1.0, exp(0.6 * ahead), 0.0);
    }
    let worn = saturate((start.r - red) / (start.r - threshold + 1.0));
    if arrival == LAVA_NEVER {
        let kind = select(select(0.0, 0.6, start.b >= threshold), 1.0, start.a < 200.0);
        return vec4f(0.3 * worn, 0.5 * worn, 0.0, kind);
    }
    return vec4f(0.45 * worn, saturate(1.0 - ahead), saturate(1.0 - 2.0 * ahead), 0.0);
}
