//! Exports for game engines, run or compiled by other people's tools and compared with Kiln's own results.

mod attaching;
mod attaching_hlsl;
mod compiling;
mod demos;
mod exporting;
pub mod godot;
pub mod graph;
mod hlsl;
mod hlsl_compiling;
mod hlsl_fields;
mod hlsl_players;
mod hlsl_probe;
mod hlsl_shader;
mod levels;
mod live;
mod materials;
mod part_calls;
mod particles;
mod parts;
mod pictures;
mod queries;
mod random_fields;
mod showcase;
mod surroundings;
mod surroundings_hlsl;
mod three;
mod unity;
mod unreal;
mod vertex_animation;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use glam::{Vec2, Vec3};
use kiln_graph::bake::{Baked, Options, bake};
use kiln_graph::eval::{Evaluator, Progress};
use kiln_graph::value::{Json, Melt, Mesh};
use kiln_nodes::lava::effect::LavaEffect;
use kiln_nodes::registry;
use serde_json::json;
use tempfile::TempDir;

use crate::graphs::{Row, chain, row};

/// The parts that [`tiles`] destroys.
const HIDDEN: [usize; 4] = [0, 255, 256, 1024];
/// A part's name that would end a string, a comment or a script in each language.
const AWKWARD: &str = "a\"b'c`${d}*/</script>\\é";

fn here() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/engines")
}

/// Runs a tool, which must succeed, and gives what it printed.
fn run(command: &mut Command) -> String {
    let name = command.get_program().display().to_string();
    let output = command.output().unwrap_or_else(|error| panic!("{name}: {error}; scripts/test installs it"));
    let [printed, complaints] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{command:?}\n{printed}\n{complaints}");
    printed
}

/// Random ground that is not square, with inert texels, floors in blue, and a pour.
fn lava(sources: &Path) -> Row {
    let texel = |x: u32, y: u32| {
        let bits = (u64::from(y * 61 + x) + 1)
            .wrapping_mul(0x9E37_79B9_7F4A_7C15)
            .rotate_left(29)
            .wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let [a, b, c, d, e, ..] = bits.to_be_bytes();
        image::Rgba([
            if a < 2 { b / 2 } else { b | 128 },
            c,
            if c < 80 { d } else { 0 },
            if e < 20 { 199 } else { 200 },
        ])
    };
    let file = sources.join("arena.png");
    image::RgbaImage::from_fn(61, 37, texel).save(&file).unwrap();
    vec![
        ("texture.source", json!({"file": file, "role": "data"})),
        ("lava.sim", json!({"melt_value": 0.7, "pours": [{"time": 0.4, "uv": [0.7, 0.3], "size": 0.1}]})),
        ("lava.material", json!({})),
    ]
}

fn tile_name(tile: usize) -> String {
    if tile == 300 { AWKWARD.to_owned() } else { format!("tile{tile:04}") }
}

/// 1,100 triangles that are a part each. Tile n has corners between x = n + 1 and n + 1.5.
fn tiles(sources: &Path) -> Row {
    let tile = |n: usize| format!("o {}\nv {1} 0 0\nv {1} 0 1\nv {1}.5 0 0\nf -3 -2 -1\n", tile_name(n), n + 1);
    let file = sources.join("tiles.obj");
    std::fs::write(&file, (0..1100).map(tile).collect::<String>()).unwrap();
    let health: serde_json::Map<_, _> = HIDDEN.map(|tile| (tile_name(tile), json!(0))).into_iter().collect();
    vec![
        ("mesh.source", json!({"file": file})),
        ("destruction.merge", json!({})),
        ("destruction.visibility_mask", json!({"health": health})),
    ]
}

fn hits() -> Json {
    json!([
        {"time": 0.1, "point": [1.5, 4.0, 0.5], "direction": [1.0, -0.4, 0.2], "strength": 2.0},
        {"time": 0.3, "point": [-1.0, 3.0, -1.5], "direction": [0.0, 0.3, -1.0], "strength": 1.0},
        {"time": 0.45, "point": [0.0, 2.0, 0.0], "direction": [-1.0, 0.0, 0.5], "strength": 3.0},
    ])
}

fn tree(_: &Path) -> Row {
    vec![
        ("tree.grow", json!({"levels": 3})),
        ("tree.bend", json!({"hits": hits(), "flexibility": 1.3, "speed": 0.8})),
        ("tree.wind", json!({"direction": [0.6, 0.0, -1.0], "strength": 1.5, "speed": 1.4})),
    ]
}

/// A box that is turned, scaled and mirrored after its bake.
fn rounded_box(_: &Path) -> Row {
    vec![
        ("mesh.box", json!({})),
        ("subdivision.bake", json!({"resolution": 128})),
        ("mesh.transform", json!({"rotate": [20, 40, 10], "scale": [-2, 1, 1.5]})),
        (
            "subdivision.displace",
            json!({"blend": 0.8, "map": "@2.displacement", "normals": "@2.normal_object", "info": "@2.info"}),
        ),
    ]
}

/// Every effect on one mesh, which takes the most UV sets.
fn everything(sources: &Path) -> Row {
    let more = [("destruction.visibility_mask", json!({})), ("tree.wind", json!({}))];
    let mut nodes = rounded_box(sources);
    nodes.insert(3, ("tree.extract", json!({})));
    nodes.into_iter().chain(more).collect()
}

struct Export {
    scratch: TempDir,
    nodes: Row,
    /// The engine's folder.
    folder: PathBuf,
    /// What went in, with its effects.
    mesh: Mesh,
}

impl Export {
    fn new(engine: &str, effect: fn(&Path) -> Row) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let mut nodes = effect(scratch.path());
        let (mesh, folder) = (chain(&nodes), scratch.path().join("out").join(engine));
        nodes.push(("export.engine", json!({"engine": engine})));
        let export = Self { scratch, nodes, folder, mesh };
        export.bake();
        export
    }

    fn bake(&self) -> Baked {
        let out = self.scratch.path().join("out");
        bake(&mut Evaluator::default(), &row(&self.nodes), registry(), &out, &Options::default(), &Progress::default())
            .unwrap()
    }

    fn text(&self, file: &str) -> String {
        std::fs::read_to_string(self.folder.join(file)).unwrap()
    }

    fn facts(&self) -> Json {
        serde_json::from_str(&self.text("effect.json")).unwrap()
    }

    fn melt(&self) -> &Melt {
        &self.mesh.effect::<LavaEffect>().unwrap().melt
    }

    /// Before the pour, just after it, on the way, and long after the end.
    fn step_counts(&self) -> [u32; 6] {
        let end = self.melt().floor_left.last().unwrap().0;
        [0, 7, 8, end / 8, end / 2, end + 40_000]
    }

    /// Checks pairs of a place at rest and where an engine has moved it to, in Kiln's axes, against the Rust twin.
    fn assert_moved_as_in_kiln(&self, time: f64, moves: impl IntoIterator<Item = (Vec3, Vec3)>) {
        let key = |place: Vec3| (place + 0.0).to_array().map(f32::to_bits);
        let posed = crate::graphs::pose_at(self.mesh.clone().into(), time);
        let mut wanted: HashMap<_, Vec<Vec3>> = HashMap::new();
        self.mesh
            .positions
            .iter()
            .zip(&*posed.positions)
            .for_each(|(rest, moved)| wanted.entry(key(*rest)).or_default().push(*moved));
        let (mut seen, mut furthest) = (std::collections::HashSet::new(), 0.0_f32);
        for (rest, moved) in moves {
            assert!(
                wanted[&key(rest)].iter().any(|own| own.distance(moved) < 1e-3),
                "{rest} went to {moved}, not {:?}",
                wanted[&key(rest)]
            );
            seen.insert(key(rest));
            furthest = furthest.max(rest.distance(moved));
        }
        assert!(
            seen.len() == wanted.len() && furthest > 0.2,
            "{} of {} places, by up to {furthest}",
            seen.len(),
            wanted.len()
        );
    }
}

/// The tiles of which a corner has collapsed, from pairs as above.
fn collapsed_tiles(moves: impl IntoIterator<Item = (Vec3, Vec3)>) -> Vec<usize> {
    let tiles =
        moves.into_iter().filter(|(rest, moved)| rest.distance(*moved) > 0.5).map(|(rest, _)| rest.x as usize - 1);
    tiles.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

/// The UV at the centre of each texel, row by row.
fn texel_centres(melt: &Melt) -> Vec<Vec2> {
    let size = Vec2::new(melt.width as f32, melt.height as f32);
    (0..melt.width * melt.height)
        .map(|texel| (Vec2::new((texel % melt.width) as f32, (texel / melt.width) as f32) + 0.5) / size)
        .collect()
}
