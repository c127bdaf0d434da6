// Hits and wind. The reference is `kiln_nodes::tree::Pose`, and `bend_cpu.rs` runs this on the CPU.

// The hits that a game has added. The place of one is the UV of its branch's entry, and curve_u there.
var<private> kiln_hit_places: array<vec4f, 32>;
var<private> kiln_hit_pushes: array<vec4f, 32>;
var<private> kiln_hit_count: f32;

struct KilnBent {
    position: vec3f,
    rotation: vec4f,
}

// A damped spring, scaled so that its first peak is 1.
fn kiln_spring(phase: f32, damping: f32) -> f32 {
    let peak = atan2(1.0, damping);
    return exp(-damping * (phase - peak)) * sin(phase) / sin(peak);
}

// The sine of a steadily growing angle. clock is the seconds into a lap of 1024, and the whole laps before it.
fn kiln_wave(pace: f32, clock: vec2f, start: f32) -> f32 {
    return sin(pace * clock.x + start + 6.2831853 * fract(fract(pace * 162.97466) * clock.y));
}

// Turns are an axis times an angle, at a branch's tip.
fn kiln_sway(index: i32, chord: vec3f, give: f32, pace: f32, wind: vec3f, clock: vec2f, gusts: f32) -> vec3f {
    let start = f32((u32(index) * 2654435769u) >> 22u) * (6.2831853 / 1024.0);
    let gust = 1.0 + gusts * kiln_wave(0.7, clock, 0.0) * kiln_wave(0.23, clock, 1.0);
    let lean = cross(chord, wind);
    let circling = cross(chord, lean) * 0.3 * kiln_wave(0.393 * pace, clock, 1.31 * start);
    return (lean * (0.6 + 0.5 * kiln_wave(0.3 * pace, clock, start)) + circling) * 0.3 * give * gust;
}

// The turn that a game's hits give a branch. However hard one is, its first peak stays under 1.4 radians.
// response is the width and the height of the table of branches, the flexibility and the speed.
fn kiln_struck(index: i32, chord: vec3f, give: f32, pace: f32, damping: f32, response: vec4f, delay: f32) -> vec3f {
    var turn = vec3f(0.0);
    for (var hit = 0; hit < i32(kiln_hit_count); hit += 1) {
        let place = kiln_hit_places[hit];
        if i32(dot(floor(place.xy * response.xy), vec2f(1.0, response.x))) == index {
            // Leverage: a hit near the base does less.
            let push = kiln_axes(kiln_hit_pushes[hit].xyz) * response.z * mix(0.12, 1.0, place.z);
            let angle = 1.4 * tanh(min(length(push) * give / 1.4, 9.0));
            let phase = clamp((place.w - delay) * response.w * pace, 0.0, 10000.0);
            turn += cross(chord, kiln_unit(push)) * angle * kiln_spring(phase, damping);
        }
    }
    return turn;
}

// Each branch turns about its pivot by an angle that grows along it, and carries its descendants as rigid pieces.
// A branch is 12 numbers: pivot, chord, attach_u, give, pace, its parent + 1, and the range of its timed hits. A hit
// is 5: its time, its pace and its turn.
// place is the branch, curve_u and the distance along a leaf; air is the wind's clock, gusts and flutter; and swing is
// the time, the damping, and how much the timed hits and a game's count. A game's are as they were `delay` ago.
fn kiln_bend(branches: texture_2d<f32>, rest: vec3f, place: vec3f, wind: vec3f, air: vec4f, swing: vec4f, response: vec4f, delay: f32) -> KilnBent {
    var index = i32(floor(place.x + 0.5));
    var along = place.y;
    var position = rest;
    var rotation = vec4f(0.0, 0.0, 0.0, 1.0);
    if index >= 0 {
        let beat = f32(index % 61) + 40.0 * along;
        let quiver = vec3f(
            kiln_wave(9.0, air.xy, beat),
            kiln_wave(11.7, air.xy, 1.3 * beat + 2.0),
            kiln_wave(7.2, air.xy, 0.8 * beat + 4.0),
        );
        position += quiver * 0.12 * place.z * air.w * length(wind);
    }
    for (var level = 0; (level < 1024) & (index >= 0); level += 1) {
        let row = 12 * index;
        let pivot = kiln_triple(branches, row);
        let chord = kiln_triple(branches, row + 3);
        let joint = kiln_triple(branches, row + 6);
        var turn = kiln_sway(index, chord, joint.y, joint.z, wind, air.xy, air.z);
        turn += kiln_struck(index, chord, joint.y, joint.z, swing.y, response, delay) * swing.w;
        let end = kiln_whole(branches, row + 11);
        for (var hit = kiln_whole(branches, row + 10); hit < end; hit += 5) {
            let phase = max(swing.x - kiln_number(branches, hit), 0.0) * kiln_number(branches, hit + 1);
            turn += kiln_triple(branches, hit + 2) * kiln_spring(min(phase, 10000.0), swing.y) * swing.z;
        }
        let angle = length(turn) * along;
        let axis = kiln_unit(turn) * sin(0.5 * angle);
        let scalar = cos(0.5 * angle);
        position += 2.0 * cross(axis, cross(axis, position - pivot) + scalar * (position - pivot));
        rotation = vec4f(
            scalar * rotation.xyz + rotation.w * axis + cross(axis, rotation.xyz),
            scalar * rotation.w - dot(axis, rotation.xyz),
        );
        along = joint.x;
        index = kiln_whole(branches, row + 9) - 1;
    }
    return KilnBent(position, rotation);
}
