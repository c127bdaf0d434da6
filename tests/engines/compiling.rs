//! The code that no engine runs here, through compilers and linters.

use std::path::Path;
use std::process::Command;

use super::hlsl::parameters;
use super::{Export, everything, here, lava, rounded_box, run, tiles, tree};
use crate::graphs::Row;

const EFFECTS: [fn(&Path) -> Row; 5] = [lava, tiles, tree, rounded_box, everything];

fn compile(export: &Export, code: &str, flags: &[&str]) {
    std::fs::write(export.folder.join("whole"), code).unwrap();
    run(Command::new("glslangValidator").args(flags).arg("whole").current_dir(&export.folder));
}

fn python_tool(name: &str, export: &Export) -> Command {
    let mut command = Command::new(here().join(".venv/bin").join(name));
    command.current_dir(&export.folder);
    command
}

#[test]
fn every_pass_of_the_unity_shader_compiles() {
    for effect in EFFECTS {
        let export = Export::new("unity", effect);
        let shader = export.text("KilnEffect.shader");
        let shared = shader.split_once("HLSLINCLUDE").unwrap().1.split_once("ENDHLSL").unwrap().0;
        let own: Vec<_> = shared.lines().filter(|line| !line.contains("#include \"Packages/")).collect();
        let code = format!("{}\n{}", include_str!("stand_ins/urp.hlsl"), own.join("\n"));
        let mut entries = 0;
        for (pragma, stage) in [("#pragma vertex ", "vert"), ("#pragma fragment ", "frag")] {
            for entry in shader.lines().filter_map(|line| line.trim().strip_prefix(pragma)) {
                compile(&export, &code, &["-D", "-V", "-Od", "-I.", "--auto-map-bindings", "-S", stage, "-e", entry]);
                entries += 1;
            }
        }
        assert_eq!(entries, 8);
    }
}

#[test]
fn unreal_s_surface_node_compiles() {
    for effect in EFFECTS {
        let export = Export::new("unreal", effect);
        let coords: String = (0..export.facts()["uv_sets"].as_u64().unwrap())
            .map(|set| format!("float2 coords{set} = base.xy;"))
            .collect();
        let code = format!(
            "{}struct Pixel {{ float4 SvPosition : SV_Position; }};
            float3 main(Pixel Parameters, float3 base : COLOR) : SV_Target {{
                float3 emissive = base, normal = base, out_glow, out_facing;
                float alpha = 1, seconds = 1, out_opacity; {coords}\n{}\n}}",
            parameters(&export).0,
            export.text("surface.hlsl")
        );
        compile(&export, &code, &["-D", "-V", "-Od", "--auto-map-bindings", "-S", "frag", "-e", "main"]);
    }
}

/// Godot's language is GLSL ES 3.0, which converts no type by itself, with hints on its uniforms.
#[test]
fn the_godot_shader_compiles_as_glsl_es() {
    let plain = |line: &str| match line.split_once(' ') {
        Some(("shader_type" | "render_mode", _)) => String::new(),
        Some(("uniform", _)) => format!("{};", line.split([':', '=', ';']).next().unwrap()),
        Some(("varying", rest)) => rest.to_owned(),
        _ => line.to_owned(),
    };
    for effect in EFFECTS {
        let export = Export::new("godot", effect);
        let shader: Vec<_> = export.text("effect.gdshader").lines().map(plain).collect();
        let built_ins = include_str!("stand_ins/godot.glsl").split_once('\n').unwrap().1;
        compile(
            &export,
            &format!("{built_ins}{}\nvoid main() {{ vertex(); fragment(); }}", shader.join("\n")),
            &["-S", "frag"],
        );
    }
}

#[test]
fn the_scripts_pass_their_languages_tools() {
    run(python_tool("gdlint", &Export::new("godot", tree)).arg("kiln_effect.gd"));
    let unreal = Export::new("unreal", tree);
    run(python_tool("ruff", &unreal).args(["check", "--target-version=py39", "import_effect.py"]));
    run(python_tool("mypy", &unreal).args(["--strict", "--ignore-missing-imports", "import_effect.py"]));
    let three = Export::new("three", tree);
    run(Command::new(here().join("node_modules/.bin/oxlint"))
        .arg("--deny-warnings")
        .arg(".")
        .current_dir(&three.folder));
    let unity = Export::new("unity", tree);
    run(Command::new("mcs")
        .args(["--parse", "-d:UNITY_EDITOR", "KilnEffect.cs", "KilnEffectImport.cs"])
        .current_dir(&unity.folder));
}

#[test]
fn the_meshes_pass_the_khronos_validator() {
    let exports = EFFECTS.map(|effect| Export::new("godot", effect));
    run(Command::new("node")
        .arg(here().join("validate.js"))
        .args(exports.iter().map(|export| export.folder.join("effect.glb"))));
}
