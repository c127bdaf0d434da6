//! Runs Unity's C# component and Unreal's C++ one against stand-ins, to learn what they hand to the shader.
//!
//! Each game reads a call a line: its verb, a name and numbers, with tabs between. It prints a value a line likewise.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use glam::Vec3;
use serde::Deserialize;

use super::hlsl::Engine;
use super::{Export, here, run};

/// The includes of Unreal's component.
const UNREAL_HEADERS: [&str; 7] = [
    "CoreMinimal.h",
    "KilnEffectComponent.generated.h",
    "Components/ActorComponent.h",
    "Components/StaticMeshComponent.h",
    "Engine/World.h",
    "GameFramework/Actor.h",
    "Materials/MaterialInstanceDynamic.h",
];

/// The first material's values, by name.
pub type Values = BTreeMap<String, Vec<f32>>;

/// What a game does. Places and directions are in Kiln's axes, and a Game Value is in the engine's.
#[derive(Clone, Debug)]
pub enum Call<'a> {
    Wait(f64),
    Seek(f64),
    Play,
    Pause,
    Number(&'a str, f32),
    Vector(&'a str, Vec3),
    /// In the engine's own type: sRGB for Unity, and linear for Unreal.
    Color(&'a str, Vec3),
    Impact(Vec3, f32),
    /// Sets a uniform or a parameter, in the engine's axes.
    Set(String, Vec<f32>),
    // Only Unity has the rest.
    LavaSteps(f64),
    Health(&'a str, f32),
    Hit {
        point: Vec3,
        direction: Vec3,
        strength: f32,
    },
    LeaveOutTimedHits,
    /// Adds to the value `answers`.
    GroundValue(Vec3),
}

fn line<T: ToString>(verb: &str, name: &str, numbers: &[T]) -> String {
    format!("{verb}\t{name}\t{}\n", Vec::from_iter(numbers.iter().map(T::to_string)).join(" "))
}

impl Call<'_> {
    fn line(&self, engine: Engine) -> String {
        let place = |point: &Vec3| engine.place(*point).to_array();
        match self {
            Self::Wait(seconds) => line("wait", "", &[seconds]),
            Self::Seek(seconds) => line("seek", "", &[seconds]),
            Self::Play => line::<f32>("play", "", &[]),
            Self::Pause => line::<f32>("pause", "", &[]),
            Self::Number(name, number) => line("number", name, &[number]),
            Self::Vector(name, vector) => line("vector", name, &vector.to_array()),
            Self::Color(name, color) => line("color", name, &color.to_array()),
            Self::Impact(point, strength) => line("impact", "", &[&place(point)[..], &[*strength]].concat()),
            Self::Set(name, numbers) => line("set", name, numbers),
            Self::LavaSteps(steps) => line("steps", "", &[steps]),
            Self::Health(part, health) => line("health", part, &[health]),
            Self::Hit { point, direction, strength } => {
                line("hit", "", &[&place(point)[..], &place(direction), &[*strength]].concat())
            }
            Self::LeaveOutTimedHits => line::<f32>("untimed", "", &[]),
            Self::GroundValue(point) => line("ground", "", &place(point)),
        }
    }
}

/// What `import_effect.py` builds.
#[derive(Deserialize)]
pub struct UnrealMaterial {
    /// A function for each output, which takes a `Corner`.
    pub hlsl: String,
    pub parameters: Vec<Parameter>,
    pub instances: Vec<Overrides>,
}

#[derive(Deserialize)]
pub struct Parameter {
    pub name: String,
    /// What the HLSL calls it.
    pub variable: String,
    pub default: Vec<f32>,
}

#[derive(Deserialize)]
pub struct Overrides {
    pub blend_mode: String,
    pub two_sided: bool,
}

impl UnrealMaterial {
    pub fn of(export: &Export) -> Self {
        let mut python = Command::new(here().join(".venv/bin/python"));
        serde_json::from_str(&run(python.arg(stand_in("unreal_editor.py")).current_dir(&export.folder))).unwrap()
    }
}

fn stand_in(name: &str) -> PathBuf {
    here().join("stand_ins").join(name)
}

fn build_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

/// Every export has the same component, so each game is built once.
fn unity_game(export: &Export) -> &'static Path {
    static GAME: OnceLock<PathBuf> = OnceLock::new();
    GAME.get_or_init(|| {
        let game = build_folder("unity_game").join("game.exe");
        let sources = [export.folder.join("KilnEffect.cs"), stand_in("unity.cs")];
        run(Command::new("mcs").arg("-warnaserror").arg(format!("-out:{}", game.display())).args(sources));
        game
    })
}

fn unreal_game(export: &Export) -> &'static Path {
    static GAME: OnceLock<PathBuf> = OnceLock::new();
    GAME.get_or_init(|| {
        let folder = build_folder("unreal_game");
        for header in UNREAL_HEADERS.map(|header| folder.join(header)) {
            std::fs::create_dir_all(header.parent().unwrap()).unwrap();
            std::fs::write(header, "#include <unreal.h>\n").unwrap();
        }
        let game = folder.join("game");
        let mut compiler = Command::new("c++");
        compiler.args(["-std=c++17", "-Wall", "-Werror"]);
        for included in [&folder, &export.folder, &stand_in("")] {
            compiler.arg("-I").arg(included);
        }
        run(compiler
            .arg(export.folder.join("KilnEffectComponent.cpp"))
            .arg(stand_in("unreal.cpp"))
            .arg("-o")
            .arg(&game));
        game
    })
}

fn values_after(game: &mut Command, export: &Export, calls: &str) -> Values {
    let file = export.scratch.path().join("calls.tsv");
    std::fs::write(&file, calls).unwrap();
    let printed = run(game.arg(file).current_dir(&export.folder));
    let value = |line: &str| {
        let (name, numbers) = line.split_once('\t').unwrap();
        (name.to_owned(), numbers.split_whitespace().map(|number| number.parse().unwrap()).collect())
    };
    printed.lines().map(value).collect()
}

pub fn play_in_unity(export: &Export, calls: &[Call]) -> Values {
    for texture in export.facts()["textures"].as_array().unwrap() {
        let file = texture["file"].as_str().unwrap();
        let image = image::open(export.folder.join(file)).unwrap().flipv().into_rgba8();
        let raw = [&image.width().to_le_bytes()[..], &image].concat();
        std::fs::write(export.folder.join(format!("{file}.raw")), raw).unwrap();
    }
    let calls = String::from_iter(calls.iter().map(|call| call.line(Engine::Unity)));
    values_after(Command::new("mono").arg(unity_game(export)), export, &calls)
}

/// The actor appears some time into the level. The value `seconds` is the level's time in the end.
pub fn play_in_unreal(export: &Export, material: &UnrealMaterial, calls: &[Call]) -> Values {
    let mut lines = String::from_iter(material.parameters.iter().map(|own| line("default", &own.name, &own.default)));
    lines += &line("wait", "", &[4.0]);
    lines += &line::<f32>("begin", "", &[]);
    lines.extend(calls.iter().map(|call| call.line(Engine::Unreal)));
    values_after(&mut Command::new(unreal_game(export)), export, &lines)
}
