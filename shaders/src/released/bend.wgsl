// Hits and wind. Each branch turns about its pivot by an angle that grows along it, and carries its descendants as
// rigid pieces. Needs `bend: Bend` and `bend_branches: array<BendBranch>`.
// The Rust twin is `kiln_nodes::tree::Pose`.

struct BendBranch {
    pivot: vec3f,
    // -1 for a trunk.
    parent: i32,
    // The unit direction from pivot to tip.
    chord: vec3f,
    attach_u: f32,
    // Radians at the tip for a push of 1, and radians a second of its swing.
    give: f32,
    pace: f32,
    // These two are only shown.
    level: f32,
    thickness: f32,
}

struct BendHit {
    // The axis, times the angle at the first peak.
    turn: vec3f,
    branch: u32,
    // Radians of its swing so far.
    phase: f32,
}

struct Bend {
    // The direction, times the strength.
    wind: vec3f,
    wind_time: f32,
    gusts: f32,
    flutter: f32,
    damping: f32,
    hit_count: u32,
    hits: array<BendHit, 32>,
}

struct Bent {
    position: vec3f,
    // A quaternion, for normals and tangents.
    rotation: vec4f,
}

fn bend_rotate(q: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

// A damped spring, scaled so that its first peak is 1.
fn bend_swing(phase: f32) -> f32 {
    let peak = atan2(1.0, bend.damping);
    return exp(-bend.damping * (phase - peak)) * sin(phase) / sin(peak);
}

// The axis times the angle by which a branch's tip has turned.
fn bend_turn(index: u32, branch: BendBranch) -> vec3f {
    let own = f32((index * 2654435769u) >> 22u) * (6.2831853 / 1024.0);
    let gust = 1.0 + bend.gusts * sin(0.7 * bend.wind_time) * sin(0.23 * bend.wind_time + 1.0);
    let phase = 0.3 * branch.pace * bend.wind_time + own;
    let lean = cross(branch.chord, bend.wind);
    var turn = (lean * (0.6 + 0.5 * sin(phase)) + cross(branch.chord, lean) * 0.3 * sin(1.31 * phase)) * 0.3 * branch.give * gust;
    for (var hit = 0u; hit < bend.hit_count; hit++) {
        if bend.hits[hit].branch == index {
            turn += bend.hits[hit].turn * bend_swing(bend.hits[hit].phase);
        }
    }
    return turn;
}

// `leaf` is how far the vertex of a leaf is from where the leaf hangs.
fn bend_vertex(rest: vec3f, first_branch: u32, curve_u: f32, leaf: f32) -> Bent {
    var out = Bent(rest, vec4f(0.0, 0.0, 0.0, 1.0));
    let beat = 9.0 * bend.wind_time + f32(first_branch % 61u) + 40.0 * curve_u;
    out.position += vec3f(sin(beat), sin(1.3 * beat + 2.0), sin(0.8 * beat + 4.0)) * 0.12 * leaf * bend.flutter * length(bend.wind);

    var index = i32(first_branch);
    var u = curve_u;
    while index >= 0 && u32(index) < arrayLength(&bend_branches) {
        let branch = bend_branches[index];
        let turn = bend_turn(u32(index), branch) * u;
        let angle = length(turn);
        if angle > 0.0 {
            let q = vec4f(turn * sin(0.5 * angle) / angle, cos(0.5 * angle));
            let r = out.rotation;
            out.position = branch.pivot + bend_rotate(q, out.position - branch.pivot);
            out.rotation = vec4f(q.w * r.xyz + r.w * q.xyz + cross(q.xyz, r.xyz), q.w * r.w - dot(q.xyz, r.xyz));
        }
        index = branch.parent;
        u = branch.attach_u;
    }
    return out;
}
