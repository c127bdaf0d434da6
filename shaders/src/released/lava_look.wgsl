// Slabs of basalt whose cracks glow as their end nears, beside lava that crusts over as it ages.

struct LavaLook {
    rock_color: vec3f,
    glow: f32,
    stone_color: vec3f,
    plates: f32,
    lava_color: vec3f,
    drift: f32,
    crust: f32,
    depth: f32,
}

struct LavaSurface {
    albedo: vec3f,
    roughness: f32,
    emission: vec3f,
    // How much of it is solid ground, which takes the mesh's own base colour map.
    solid: f32,
    // The slope of the floor in metres per unit of UV, and of fine detail as a plain gradient.
    relief: vec2f,
    bump: vec2f,
}

// The fields, blurred over about `width` of the texture's longer side.
fn lava_blurred(uv: vec2f, width: f32) -> vec4f {
    let size = textureDimensions(lava_field);
    return textureSampleLevel(lava_field, smooth_sampler, uv, max(log2(width * f32(max(size.x, size.y))), 0.0));
}

// A cubic filter from four bilinear taps, so that a coarse arena has round shores.
fn lava_sharp(uv: vec2f) -> vec4f {
    let size = vec2f(textureDimensions(lava_field));
    let base = floor(uv * size - 0.5);
    let f = uv * size - 0.5 - base;
    let outer_low = (1.0 - f) * (1.0 - f) * (1.0 - f) / 6.0;
    let outer_high = f * f * f / 6.0;
    let inner_low = 2.0 / 3.0 - f * f * (1.0 - 0.5 * f);
    let low = outer_low + inner_low;
    let a = (base - 0.5 + inner_low / low) / size;
    let b = (base + 1.5 + outer_high / (1.0 - low)) / size;
    let top = mix(lava_blurred(vec2f(b.x, a.y), 0.0001), lava_blurred(a, 0.0001), low.x);
    let bottom = mix(lava_blurred(b, 0.0001), lava_blurred(vec2f(a.x, b.y), 0.0001), low.x);
    return mix(bottom, top, low.y);
}

// In metres along the normal.
fn lava_height(uv: vec2f) -> f32 {
    let fields = lava_blurred(uv, 1.0 / 180.0);
    let sagging = 0.22 * fields.g * fields.g;
    return lava_look.depth * (0.6 * fields.a - mix(sagging, 1.0, smoothstep(0.0, 0.62, fields.r)));
}

// Dull red through the chosen colour to yellow-white, as a hot body glows.
fn lava_light(temperature: f32) -> vec3f {
    let t = saturate(temperature);
    let t2 = t * t;
    let tint = max(lava_look.lava_color, vec3f(1e-5));
    return pow(tint, vec3f(2.3 - 1.45 * t)) * (2.2 * t2 * t + 4.0 * t2 * t2 * t2 * t2) * lava_look.glow;
}

fn lava_liquid(p: vec2f, fields: vec4f, open_sea: f32, pixel: f32) -> LavaSurface {
    let drift = lava_look.drift;
    // The slope of noise, turned a quarter, is a flow with no sources or sinks.
    let eddy = noise(p * 0.16 + vec2f(0.021, -0.013) * drift);
    let ripple = noise(p * 0.6 - vec2f(0.05, 0.07) * drift);
    let q = p + vec2f(eddy.z, -eddy.y) * 1.25 + vec2f(ripple.z, -ripple.y) * 0.16 + vec2f(0.1, 0.06) * drift;
    let swirl = rough_noise(q * 1.5);
    let raft = cells(q * 1.1 + swirl.yz * 0.09);
    let grain = noise(q * 11.0);

    let cooled = (1.0 - fields.b) * mix(0.45, 1.0, open_sea) * (0.35 + 1.3 * noise(q * 0.3 + 5.0).x);
    let cover = saturate(lava_look.crust * (1.6 * cooled + 0.45 * (raft.random.x - 0.5)));
    let seam = mix(0.3, 0.012, sqrt(cover)) * (0.2 + 3.2 * swirl.x * swirl.x);
    let crust = smoothstep(0.0, 2.2 * seam + 1.5 * pixel, raft.border - 0.1 * seam) * smoothstep(0.12, 0.6, cover);
    // Folds of hotter lava run along the flow.
    let folds = 1.0 - abs(2.0 * fract(swirl.x * 2.0 + ripple.x) - 1.0);
    let molten = 0.44 + 0.27 * swirl.x + 0.16 * folds * folds + 0.2 * fields.b * fields.b * fields.b - 0.07 * cover * cover;
    let skin = mix(0.3, 0.02, cover) + 0.22 * swirl.x * (0.5 + grain.x);
    let bump = (0.25 * swirl.yz + 0.2 * grain.yz) * crust;
    let albedo = lava_look.rock_color * 0.35 * crust;
    return LavaSurface(albedo, 0.8, lava_light(mix(molten, skin, crust)), 0.0, vec2f(0.0), bump);
}

// Flagstones in offset rows.
fn lava_paving(p: vec2f) -> Cell {
    let row = floor(p.y);
    let q = vec2f(p.x * 0.7 + hash2(vec2f(row, 3.0)).x, p.y);
    let from_centre = fract(q) - 0.5;
    let gaps = (0.5 - abs(from_centre)) / vec2f(0.7, 1.0);
    let outward = sign(from_centre) * select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), gaps.x < gaps.y);
    return Cell(min(gaps.x, gaps.y), outward, hash2(floor(q)));
}

fn lava_ground(p: vec2f, fields: vec4f, uv: vec2f, pixel: f32) -> LavaSurface {
    let rough = rough_noise(p * 2.3);
    let grain = noise(p * 16.0);
    let is_stone = fields.a > 0.3;
    var slab: Cell;
    if is_stone {
        slab = lava_paving(p * 1.25 + rough.yz * 0.008);
    } else {
        slab = cells(p + rough.yz * 0.022);
    }

    let shore = lava_blurred(uv, 1.0 / 110.0).r;
    let near = lava_blurred(uv, 1.0 / 40.0).r;
    let doom = mix(fields.g, lava_blurred(uv, 1.0 / 128.0).g, select(0.5, 0.0, is_stone));
    let heat = select(max(doom, 0.75 * sqrt(near) + 0.22 * lava_blurred(uv, 0.1).r), 0.7 * doom, is_stone) * (0.72 + 0.5 * rough.x);
    let width = 0.012 + 0.07 * heat * heat * heat;
    // A crack thinner than a pixel fades instead of flickering.
    let crack = (1.0 - smoothstep(width - pixel, width + pixel, slab.border)) * min(1.0, 1.5 * width / pixel);
    let bevel = 1.0 - smoothstep(width, width + 0.09, slab.border);

    let detail = saturate(1.0 - pixel * 14.0);
    let tint = select(lava_look.rock_color, lava_look.stone_color * mix(0.62, 1.0, smoothstep(0.7, 0.9, fields.a)), is_stone);
    let shade = (0.6 + 0.7 * slab.random.x) * (0.55 + 0.9 * rough.x) * (1.0 + 0.5 * detail * (grain.x - 0.5));
    let albedo = tint * shade * (1.0 - 0.85 * crack) * (1.0 - 0.25 * bevel) * (1.0 - 0.5 * saturate(heat));

    let seep = heat * exp(-slab.border * mix(16.0, 6.0, saturate(heat * heat)));
    let rim = smoothstep(0.12, 0.62, mix(shore, fields.r, 0.4)) * (0.45 + 0.4 * rough.x);
    let temperature = max(max(crack * sqrt(heat) * (0.5 + 0.4 * heat), 0.6 * seep), rim * select(1.0, 0.7, is_stone));
    let spill = albedo * lava_look.lava_color * lava_look.glow * (3.5 * shore + 1.6 * near + 0.45 * lava_blurred(uv, 0.12).r);

    let tilt = (slab.random - 0.5) * select(0.3 + 0.7 * heat, 0.08, is_stone);
    let bump = tilt - slab.outward * bevel * 0.7 + rough.yz * select(0.2, 0.08, is_stone) + grain.yz * 0.12 * detail;
    return LavaSurface(albedo, 0.62 + 0.3 * rough.x, lava_light(temperature) + spill, 1.0, vec2f(0.0), bump);
}

// `footprint` is the size of a pixel in UV.
fn lava_surface(uv: vec2f, footprint: f32) -> LavaSurface {
    let size = vec2f(textureDimensions(lava_field));
    let aspect = size / max(size.x, size.y);
    let p = uv * aspect * lava_look.plates;
    let pixel = max(footprint * lava_look.plates, 1e-4);
    let fields = lava_sharp(uv);
    let ragged = fields.r + 0.9 * fields.r * (1.0 - fields.r) * (noise(p * 5.0).x - 0.5);
    let liquid = smoothstep(0.42, 0.58, ragged);

    var ground = LavaSurface();
    var lava = LavaSurface();
    if liquid < 1.0 {
        ground = lava_ground(p, fields, uv, pixel);
    }
    if liquid > 0.0 {
        lava = lava_liquid(p, fields, smoothstep(0.55, 1.0, lava_blurred(uv, 1.0 / 45.0).r), pixel);
    }
    let step = 0.003 / aspect;
    let rise = vec2f(
        lava_height(uv + vec2f(step.x, 0.0)) - lava_height(uv - vec2f(step.x, 0.0)),
        lava_height(uv + vec2f(0.0, step.y)) - lava_height(uv - vec2f(0.0, step.y)),
    );
    return LavaSurface(
        mix(ground.albedo, lava.albedo, liquid),
        mix(ground.roughness, lava.roughness, liquid),
        mix(ground.emission, lava.emission, liquid),
        1.0 - liquid,
        rise / (2.0 * step),
        mix(ground.bump, lava.bump, liquid),
    );
}
