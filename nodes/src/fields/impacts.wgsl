// Points where something has landed, summed. The CPU forms are in `impact_sum.rs`.

// The impacts that a game has added, in the engine's axes and units.
var<private> kiln_impact_places: array<vec4f, 32>;
var<private> kiln_impact_pushes: array<vec4f, 32>;
var<private> kiln_impact_count: f32;

struct KilnPushes {
    timed: vec3f,
    added: vec3f,
}

// One impact's spot, ring and ripple. shape is the radius, the speed, the ring's width and the lifetime.
fn kiln_impact(away: f32, age: f32, shape: vec4f) -> vec3f {
    let left = select(0.0, saturate(1.0 - kiln_divide(age, shape.w)), age >= 0.0);
    let inside = saturate(1.0 - away / max(shape.x, 0.000001));
    let behind = clamp((away - shape.y * age) / max(shape.z, 0.000001), -1.0, 1.0);
    let ring = (1.0 - behind * behind) * (1.0 - behind * behind);
    return vec3f(inside * inside * (3.0 - 2.0 * inside), ring, ring * cos(6.2831853 * behind)) * left * left;
}

fn kiln_impact_shows(age: f32, shape: vec4f) -> bool {
    return (age >= 0.0) & (kiln_divide(age, shape.w) < 1.0);
}

// The timeline's impacts lie in a table after their count, each as its place, time, direction and strength. A game's lie
// in the space of the whole mesh, where this place is at placed.xyz and is scaled by placed.w. They are as they were
// `delay` ago.
fn kiln_impact_sum(table: texture_2d<f32>, position: vec3f, placed: vec4f, seconds: f32, shape: vec4f, delay: f32) -> vec3f {
    var sum = vec3f(0.0);
    let end = 1 + 8 * kiln_whole(table, 0);
    for (var row = 1; row < end; row += 8) {
        let age = seconds - kiln_number(table, row + 3);
        if kiln_impact_shows(age, shape) {
            sum += kiln_impact(length(position - kiln_triple(table, row)), age, shape) * kiln_number(table, row + 7);
        }
    }
    for (var added = 0; added < i32(kiln_impact_count); added += 1) {
        let away = kiln_divide(length(placed.xyz - kiln_axes(kiln_impact_places[added].xyz) / KILN_METRE), placed.w);
        sum += kiln_impact(away, kiln_impact_places[added].w - delay, shape) * kiln_impact_pushes[added].w;
    }
    return sum;
}

// The share of its push that an impact gives. shape has the swings a second in place of the speed.
fn kiln_impact_swing(away: f32, age: f32, shape: vec4f) -> f32 {
    return kiln_impact(away, age, shape).x * cos(6.2831853 * shape.y * age);
}

// The same impacts' pushes: the timeline's in the layer's space, and the game's in that of the whole mesh.
fn kiln_impact_push(table: texture_2d<f32>, position: vec3f, placed: vec4f, seconds: f32, shape: vec4f, delay: f32) -> KilnPushes {
    var timed = vec3f(0.0);
    var of_game = vec3f(0.0);
    let end = 1 + 8 * kiln_whole(table, 0);
    for (var row = 1; row < end; row += 8) {
        let age = seconds - kiln_number(table, row + 3);
        if kiln_impact_shows(age, shape) {
            let swing = kiln_impact_swing(length(position - kiln_triple(table, row)), age, shape);
            timed += kiln_triple(table, row + 4) * (swing * kiln_number(table, row + 7));
        }
    }
    for (var added = 0; added < i32(kiln_impact_count); added += 1) {
        let away = kiln_divide(length(placed.xyz - kiln_axes(kiln_impact_places[added].xyz) / KILN_METRE), placed.w);
        of_game += kiln_axes(kiln_impact_pushes[added].xyz) * kiln_impact_swing(away, kiln_impact_places[added].w - delay, shape);
    }
    return KilnPushes(timed, of_game);
}
