//! Runs the exported HLSL on the GPU, on data that has been through each engine's own conversions.

use std::fmt::Write;
use std::process::Command;

use glam::{Vec2, Vec3, Vec4};
use kiln::render::Gpu;
use kiln::render::gpu::{DISPLAY, SCREEN, binding, cover, view_of};
use kiln_graph::eval::files::Disk;
use kiln_graph::value::mesh::names;
use kiln_nodes::lava::state_after;
use kiln_nodes::table::Table;

use super::{Export, HIDDEN, collapsed_tiles, everything, lava, rounded_box, run, tiles, tree};

const WIDTH: usize = 1024;
const UV_SETS: usize = 6;

/// Each pixel holds the bits of one coordinate of one vertex's result.
const MAIN: &str = "
float4 main(float4 pixel : SV_Position) : SV_Target {
    int2 at = int2(pixel.x, int(pixel.y) / 3 * 7);
    float2 sets[6];
    for (int set = 0; set < 6; set++) sets[set] = vertices.Load(int3(at.x, at.y + 1 + set, 0)).xy;
    uint bits = asuint(probe(vertices.Load(int3(at, 0)).xyz, sets)[int(pixel.y) % 3]);
    return float4(bits & 255, (bits >> 8) & 255, (bits >> 16) & 255, bits >> 24) / 255.0;
}";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Engine {
    Unity,
    Unreal,
}

const ENGINES: [(Engine, &str); 2] = [(Engine::Unity, "unity"), (Engine::Unreal, "unreal")];

impl Engine {
    /// What its glTF importer does to a position.
    fn import(self, place: Vec3) -> Vec3 {
        match self {
            Self::Unity => Vec3::new(-place.x, place.y, place.z),
            Self::Unreal => Vec3::new(place.x, place.z, place.y) * 100.0,
        }
    }

    fn back(self, place: Vec3) -> Vec3 {
        if self == Self::Unreal { self.import(place) / 10_000.0 } else { self.import(place) }
    }
}

fn float3(vector: Vec3) -> String {
    format!("float3({:?}, {:?}, {:?})", vector.x, vector.y, vector.z)
}

/// The export's values as HLSL: their declarations with Unreal's maths, and the statements that set them.
pub fn parameters(export: &Export) -> (String, String) {
    let (facts, mut declared, mut set) =
        (export.facts(), "static float kiln_melts, kiln_cutoff;\n".to_owned(), "kiln_melts = 1;\n".to_owned());
    for (list, ty) in [("numbers", "float"), ("vectors", "float3")] {
        for own in facts[list].as_array().unwrap() {
            let name = own["name"].as_str().unwrap();
            writeln!(declared, "static {ty} {name};").unwrap();
            writeln!(set, "{name} = {ty}({});", own["value"].to_string().trim_matches(['[', ']'])).unwrap();
        }
    }
    facts["textures"]
        .as_array()
        .unwrap()
        .iter()
        .for_each(|own| writeln!(declared, "Texture2D {};", own["name"].as_str().unwrap()).unwrap());
    // glslang takes a struct with methods only outside a function. Unreal's compilers take it inside too.
    declared += &std::fs::read_to_string(export.folder.join("maths.hlsl")).unwrap_or_default();
    (declared, set)
}

/// What a game does for `time`: Unity's through the component's arrays, and Unreal's as its README says.
fn play(engine: Engine, export: &Export, time: f64) -> String {
    let Some(bend) = &export.mesh.effects.bend else { return String::new() };
    let tree = &export.facts()["tree"];
    if engine == Engine::Unity {
        let hit = |(slot, hit): (usize, &serde_json::Value)| {
            let (push, age) =
                (hit["push"].to_string(), (time - hit["time"].as_f64().unwrap()) * hit["speed"].as_f64().unwrap());
            format!(
                "kiln_hits[{slot}] = float4({}, {age}); kiln_hit_branches[{slot}] = {};\n",
                push.trim_matches(['[', ']']),
                hit["branch"]
            )
        };
        let hits: String = tree["hits"].as_array().unwrap().iter().enumerate().map(hit).collect();
        return format!(
            "{hits}kiln_hit_count = {}; kiln_wind_time = {time} * {};",
            bend.hits.len(),
            tree["wind_speed"]
        );
    }
    let table = Table::for_entries(export.mesh.hierarchy.as_ref().unwrap().branches.len());
    let hit = |(slot, hit): (usize, &kiln_graph::value::effect::Hit)| {
        let (tip, push) = (
            table.uv(hit.branch as usize).extend(1.0),
            engine.import(hit.direction) / 100.0 * hit.force / bend.flexibility,
        );
        format!(
            "kiln_hit{slot}_place = {}; kiln_hit{slot}_push = {}; kiln_hit{slot}_time = {};\n",
            float3(tip),
            float3(push),
            hit.time
        )
    };
    bend.hits.iter().enumerate().map(hit).collect()
}

/// The data textures by name, with their rows in the engine's order.
fn textures(engine: Engine, export: &Export) -> Vec<(String, image::RgbaImage)> {
    let facts = export.facts();
    let file = |own: &serde_json::Value| {
        (
            own["name"].as_str().unwrap().to_owned(),
            image::open(export.folder.join(own["file"].as_str().unwrap())).unwrap().into_rgba8(),
        )
    };
    let mut textures: Vec<_> = facts["textures"].as_array().unwrap().iter().map(file).collect();
    if engine == Engine::Unity {
        if let Some(parts) = facts.get("parts") {
            let [width, height] = ["width", "height"].map(|side| parts[side].as_u64().unwrap() as u32);
            let health =
                |x, y| image::Rgba([parts["health"][(y * width + x) as usize].as_u64().unwrap() as u8, 0, 0, 255]);
            textures.push(("kiln_health".into(), image::RgbaImage::from_fn(width, height, health)));
        }
        textures.iter_mut().for_each(|(_, image)| image::imageops::flip_vertical_in_place(image));
    }
    textures
}

/// Compiles HLSL that defines `probe`, and runs that for each vertex.
fn on_gpu(engine: Engine, export: &Export, code: &str, vertices: &[(Vec3, [Vec2; UV_SETS])]) -> Vec<Vec3> {
    let (textures, mut code) =
        (textures(engine, export), format!("Texture2D vertices : register(t0);\n{code}\n{MAIN}"));
    for (slot, (name, _)) in (1..).zip(&textures) {
        code = code.replace(&format!("Texture2D {name};"), &format!("Texture2D {name} : register(t{slot});"));
    }
    let [source, binary] = ["probe.hlsl", "probe.spv"].map(|name| export.scratch.path().join(name));
    std::fs::write(&source, code).unwrap();
    run(Command::new("glslangValidator").args(["-D", "-V", "-S", "frag", "-e", "main", "-o"]).args([&binary, &source]));

    let required_features = wgpu::Features::PASSTHROUGH_SHADERS;
    let gpu = Gpu::headless_with(|usual| wgpu::DeviceDescriptor { required_features, ..usual }).unwrap();
    let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
        entry_points: vec![wgpu::PassthroughShaderEntryPoint { name: "main".into(), workgroup_size: (0, 0, 0) }].into(),
        spirv: Some(bytemuck::pod_collect_to_vec(&std::fs::read(binary).unwrap()).into()),
        ..Default::default()
    };
    #[allow(
        unsafe_code,
        reason = "glslang has just made the module, and it reads only the textures that are bound below"
    )]
    let fragment = unsafe { gpu.device.create_shader_module_passthrough(descriptor) };

    let rows = vertices.len().div_ceil(WIDTH);
    let mut table = vec![Vec4::ZERO; 7 * rows * WIDTH];
    for (index, (place, sets)) in vertices.iter().enumerate() {
        let fields = [*place].into_iter().chain(sets.map(|uv| uv.extend(0.0))).enumerate();
        fields
            .for_each(|(field, value)| table[(index / WIDTH * 7 + field) * WIDTH + index % WIDTH] = value.extend(0.0));
    }
    let table =
        gpu.filled_texture([WIDTH, 7 * rows], wgpu::TextureFormat::Rgba32Float, 1, bytemuck::cast_slice(&table));
    let maps = textures
        .iter()
        .map(|(_, image)| gpu.filled_texture([image.width() as usize, image.height() as usize], DISPLAY, 1, image));
    let views: Vec<_> = [table].into_iter().chain(maps).map(|texture| view_of(&texture)).collect();
    let layout = gpu.layout(&vec![binding::LOADED; views.len()]);
    let group = gpu.bind(&layout, &views.iter().map(wgpu::BindingResource::TextureView).collect::<Vec<_>>());
    let pipeline = gpu.covering_pipeline([&gpu.shader("cover", &[SCREEN]), &fragment], "main", &layout, DISPLAY.into());
    let (target, mut encoder) = (
        gpu.texture([WIDTH as u32, 3 * rows as u32], DISPLAY, 1, 1),
        gpu.device.create_command_encoder(&Default::default()),
    );
    cover(&mut encoder, &pipeline, &group, &view_of(&target));
    gpu.queue.submit([encoder.finish()]);
    let floats: Vec<f32> = bytemuck::pod_collect_to_vec(&gpu.read(&target).unwrap().rgba8()[..]);
    (0..vertices.len())
        .map(|index| Vec3::from([0, 1, 2].map(|axis| floats[(index / WIDTH * 3 + axis) * WIDTH + index % WIDTH])))
        .collect()
}

/// Unity's effect file, with values that the probe can set.
fn unity_effect(export: &Export) -> String {
    export.text("KilnEffect.hlsl").replace("uniform float", "static float").replace("uniform Texture2D", "Texture2D")
}

/// Each vertex of the exported GLB, and where the engine's shader puts it at `time`, in Kiln's axes.
fn moves(engine: Engine, export: &Export, time: f64) -> Vec<(Vec3, Vec3)> {
    let mesh = kiln_nodes::formats::mesh::load(&mut Disk::default(), &export.folder.join("effect.glb")).unwrap();
    let corners: Vec<_> =
        (0..mesh.faces.len()).flat_map(|face| mesh.faces.range(face).map(move |corner| (face, corner))).collect();
    let rest = |corner: usize| mesh.positions[mesh.faces.corners[corner] as usize];
    let uv = |set, face, corner| {
        mesh.attribute(&names::uv(set)).map_or(Vec4::ZERO, |uvs| uvs.get(mesh.element(uvs.domain, face, corner)))
    };
    let vertex = |&(face, corner): &(usize, usize)| {
        (engine.import(rest(corner)), std::array::from_fn(|set| uv(set, face, corner).truncate().truncate()))
    };
    let ((declared, set), played, sets) =
        (parameters(export), play(engine, export, time), 0..export.facts()["uv_sets"].as_u64().unwrap());
    let start = format!(
        "float3 probe(float3 position, float2 sets[6]) {{\n{}{played}\nfloat3 normal = float3(0, 1, 0);",
        set.replace("kiln_melts = 1;", "")
    );
    let code = match engine {
        Engine::Unity => {
            let coords: String = sets.map(|set| format!("coords.sets[{set}] = sets[{set}];")).collect();
            format!(
                "{}\n{start} KilnCoords coords; {coords} KilnMove(coords, position, normal); return position; }}",
                unity_effect(export)
            )
        }
        Engine::Unreal => {
            let coords: String = sets.map(|set| format!("float2 coords{set} = sets[{set}];")).collect();
            format!("{declared}{start} float seconds = {time:?}; {coords}\n{}\n}}", export.text("offset.hlsl"))
        }
    };
    let results = on_gpu(engine, export, &code, &corners.iter().map(vertex).collect::<Vec<_>>());
    let start = |corner| if engine == Engine::Unreal { rest(corner) } else { Vec3::ZERO };
    corners
        .iter()
        .zip(results)
        .map(|(&(_, corner), result)| (rest(corner), start(corner) + engine.back(result)))
        .collect()
}

#[test]
fn the_hlsl_lava_equals_the_rust_one() {
    for (engine, name) in ENGINES {
        let export = Export::new(name, lava);
        let (melt, (declared, set)) = (export.melt(), parameters(&export));
        let red = "kiln_lava_red(kiln_start, kiln_arrival, int2(at.xy), int(kiln_steps), int(kiln_rate), int(kiln_threshold)).xxx";
        let start = format!("float3 probe(float3 at, float2 sets[6]) {{ {set}");
        let code = match engine {
            Engine::Unity => format!("{}\n{start} kiln_steps = at.z; return {red}; }}", unity_effect(&export)),
            Engine::Unreal => {
                let node =
                    export.text("offset.hlsl").replace("return place - position;", &format!("return maths.{red};"));
                let clock = "kiln_then = 100; kiln_steps_then = 3; kiln_steps_per_second = 40; float seconds = 100 + (at.z - 2.5) / 40;";
                format!(
                    "{declared}{start} {clock} float3 position = at, normal = at; float2 coords0 = sets[0];\n{node}\n}}"
                )
            }
        };
        let texels = |steps: u32| {
            (0..melt.width * melt.height)
                .map(move |at| Vec3::new((at % melt.width) as f32, (at / melt.width) as f32, steps as f32))
        };
        let texels: Vec<_> =
            export.step_counts().into_iter().flat_map(texels).map(|at| (at, [Vec2::ZERO; UV_SETS])).collect();
        let reds = on_gpu(engine, &export, &code, &texels);
        for (steps, reds) in export.step_counts().into_iter().zip(reds.chunks(melt.width * melt.height)) {
            assert!(
                state_after(melt, steps).chunks(4).map(|texel| f32::from(texel[0])).eq(reds.iter().map(|red| red.x)),
                "{name} at step {steps}"
            );
        }
    }
}

#[test]
fn the_hlsl_hides_parts_past_255() {
    for (engine, name) in ENGINES {
        assert_eq!(collapsed_tiles(moves(engine, &Export::new(name, tiles), 0.0)), HIDDEN, "{name}");
    }
}

#[test]
fn the_hlsl_bend_and_displacement_equal_the_rust_ones() {
    for (engine, name) in ENGINES {
        for effect in [tree, rounded_box, everything] {
            let export = Export::new(name, effect);
            export.assert_moved_as_in_kiln(0.6, moves(engine, &export, 0.6));
        }
    }
}
