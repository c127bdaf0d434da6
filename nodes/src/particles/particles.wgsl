// What a particle's fields need loops or integers for. The CPU forms are in `functions.rs`.

// Three numbers from 0 to 1 for a key. number is the particle's slot, its cycle, the slots in a cycle, and its copy.
fn kiln_particle_chances(number: vec4f, key: f32) -> vec3f {
    return kiln_random(vec3i(i32(number.x) + i32(number.y) * i32(number.z), i32(key), i32(number.w)));
}

// From 0 to 1, by the particle's lowest bits in reverse. Those below any share are evenly spaced.
fn kiln_particle_rank(number: vec4f) -> f32 {
    var bits = (i32(number.x) + i32(number.y) * i32(number.z)) & 1023;
    var reversed = 0;
    for (var place = 0; place < 10; place += 1) {
        reversed = 2 * reversed + (bits & 1);
        bits /= 2;
    }
    return f32(reversed) / 1024.0;
}

// How far a unit of speed, and a unit of acceleration, take what flies against drag.
fn kiln_drag(drag: f32, seconds: f32) -> vec2f {
    let slowed = drag * seconds;
    let series = 0.5 - slowed * (1.0 - slowed * (1.0 - slowed * (1.0 - slowed / 6.0) / 5.0) / 4.0) / 6.0;
    let large = max(slowed, 0.3);
    let second = select((1.0 - (1.0 - exp(-large)) / large) / large, series, slowed < 0.3);
    return vec2f(seconds * (1.0 - slowed * second), seconds * seconds * second);
}

// The seconds until a flight comes down to 0, or a billion. It is a height, a speed, an acceleration and the drag.
fn kiln_landing(flight: vec4f) -> f32 {
    var seconds = 0.0;
    if flight.z < 0.0 {
        seconds = (flight.y + sqrt(flight.y * flight.y - 2.0 * flight.z * flight.x)) / -flight.z;
    }
    // Newton's method, from that answer for no drag.
    let attempts = select(8, 0, (flight.z < 0.0) & (flight.w == 0.0));
    var height = 0.0;
    for (var attempt = 0; attempt < attempts; attempt += 1) {
        let travel = kiln_drag(flight.w, seconds);
        let speed = flight.y + (flight.z - flight.w * flight.y) * travel.x;
        height = flight.x + dot(flight.yz, travel);
        seconds = clamp(seconds - select(0.0, height / min(speed, -1e-9), speed < 0.0), 0.0, 1e6);
    }
    let lands = (abs(height) < 0.001 * (1.0 + flight.x)) & ((flight.z < 0.0) | (flight.y < 0.0));
    return select(1e9, seconds, lands);
}

// The height of that flight as it bounces, and the age at which it first lands.
fn kiln_bounces(first_flight: vec4f, bounce: f32, age: f32) -> vec2f {
    var flight = first_flight;
    var lasts = kiln_landing(flight);
    let first_landing = lasts;
    var left = age;
    for (var hop = 0; (hop < 64) & (left > lasts); hop += 1) {
        let speed = flight.y + (flight.z - flight.w * flight.y) * kiln_drag(flight.w, lasts).x;
        left -= lasts;
        flight = vec4f(0.0, -speed * bounce, flight.z, flight.w);
        // It rests once its hops are too low to see.
        lasts = select(kiln_landing(flight), 1e9, flight.y < 0.02);
    }
    return vec2f(max(flight.x + dot(flight.yz, kiln_drag(flight.w, left)), 0.0), first_landing);
}

// How many of a table's events have happened. Each is 14 numbers, of which the first two add up to its time.
fn kiln_events_until(table: texture_2d<f32>, count: f32, seconds: f32) -> f32 {
    var low = 0;
    var high = i32(count);
    for (var attempt = 0; (attempt < 24) & (low < high); attempt += 1) {
        let middle = (low + high) / 2;
        if kiln_number(table, 14 * middle) + kiln_number(table, 14 * middle + 1) <= seconds {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return f32(low);
}
