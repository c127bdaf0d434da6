// Parts that fall: as a simulation has them, or by a plain rule where a game has taken their support.

struct KilnRigid {
    offset: vec3f,
    rotation: vec4f,
}

fn kiln_quaternion(table: texture_2d<f32>, index: i32) -> vec4f {
    return vec4f(kiln_triple(table, index), kiln_number(table, index + 3));
}

// How far a rotation about the origin takes the end of an arm.
fn kiln_swept(arm: vec3f, rotation: vec4f) -> vec3f {
    return 2.0 * cross(rotation.xyz, cross(rotation.xyz, arm) + rotation.w * arm);
}

// A part is 6 numbers: its pivot, its first frame, its count of frames, and where their poses lie. A pose is 7: an
// offset and a rotation. The CPU form is in `functions.rs`.
fn kiln_collapsed(tracks: texture_2d<f32>, part: f32, position: vec3f, frame: f32) -> KilnRigid {
    let row = 6 * i32(part + 0.5);
    let last = kiln_whole(tracks, row + 4) - 1;
    let since = frame - f32(kiln_whole(tracks, row + 3));
    if (last < 1) | (since <= 0.0) {
        return KilnRigid(vec3f(0.0), vec4f(0.0, 0.0, 0.0, 1.0));
    }
    let earlier = min(floor(since), f32(last - 1));
    let share = min(since - earlier, 1.0);
    let pose = kiln_whole(tracks, row + 5) + 7 * i32(earlier);
    let offset = mix(kiln_triple(tracks, pose), kiln_triple(tracks, pose + 7), share);
    let rotation = normalize(mix(kiln_quaternion(tracks, pose + 3), kiln_quaternion(tracks, pose + 10), share));
    return KilnRigid(offset + kiln_swept(position - kiln_triple(tracks, row), rotation), rotation);
}

// The second of its lap at which a game let a part fall, or -1. Its texel holds 0, or else 1 more than the hundredths.
fn kiln_fall_start(falls: texture_2d<f32>, coords: vec2f) -> f32 {
    let word = kiln_word(falls, kiln_inside(falls, vec2i(coords * vec2f(kiln_size(falls)))));
    return select(-1.0, f32(word - 1) * 0.01, word > 0);
}

// Where a part's fall starts and ends, as shares of its way to the ground.
fn kiln_fall_span(rests: texture_2d<f32>, coords: vec2f) -> vec2f {
    let word = kiln_word(rests, kiln_inside(rests, vec2i(coords * vec2f(kiln_size(rests)))));
    return vec2f(f32(word / 4096), f32(word & 4095)) / 4095.0;
}

// It drops along its way, hops once and lies still. A part is 9 numbers: its middle, its way to the ground, and its turn
// by then as an axis times radians. Its pose follows from how far it has come, so it can fall on from where it lay.
fn kiln_dropped(bodies: texture_2d<f32>, part: f32, position: vec3f, start: f32, span: vec2f, seconds: f32) -> KilnRigid {
    if start < 0.0 {
        return KilnRigid(vec3f(0.0), vec4f(0.0, 0.0, 0.0, 1.0));
    }
    // The lap may have ended since. A start that rounding puts just ahead has not come yet.
    let age = max(seconds - start + select(0.0, 1024.0, seconds < start - 1.0), 0.0);
    let row = 9 * i32(part + 0.5);
    let way = kiln_triple(bodies, row + 3);
    let height = max(-way.y, 0.000001);
    let landing = sqrt(height * (span.y - span.x) / 4.905);
    let landed = max(age - landing, 0.0);
    let hop = max(landed * (1.2 * landing - 4.905 * landed), 0.0);
    let share = min(span.x + 4.905 * age * age / height, span.y);
    let turn = kiln_triple(bodies, row + 6) * share * (2.0 - share);
    let rotation = vec4f(kiln_unit(turn) * sin(0.5 * length(turn)), cos(0.5 * length(turn)));
    let offset = way * share + vec3f(0.0, hop, 0.0);
    return KilnRigid(offset + kiln_swept(position - kiln_triple(bodies, row), rotation), rotation);
}
