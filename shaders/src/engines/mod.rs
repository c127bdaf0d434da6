//! Shaders, run-time code and import settings for game engines.
//!
//! Each effect's maths is written once, in `maths/`, in the GLSL that three.js and Godot share. It keeps to what also
//! turns into HLSL word for word: constructors name every component, and functions take their textures as arguments.
//! Only names and numbers enter a template. All that a user typed travels in `effect.json`.

use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

/// How many hits can swing at once in Unreal, where each needs parameters of its own.
pub const UNREAL_HITS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    Unreal,
    Unity,
    Godot,
    Three,
}

impl Engine {
    /// A direction in this engine's axes.
    pub fn direction(self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        match self {
            Self::Unreal => [x, z, y],
            Self::Unity => [-x, y, z],
            Self::Godot | Self::Three => [x, y, z],
        }
    }

    pub fn units_a_metre(self) -> f32 {
        if self == Self::Unreal { 100.0 } else { 1.0 }
    }
}

/// What the code of one export depends on.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Recipe {
    /// Letters, digits and underscores only.
    pub name: String,
    pub lava: bool,
    /// The UV set of each effect's data, or 0 without that effect. The branch's is followed by `curve_u`'s.
    pub part_uv: usize,
    pub branch_uv: usize,
    pub offset_uv: usize,
    pub normal_uv: usize,
    pub uv_sets: usize,
    /// The uniforms' names.
    pub textures: Vec<&'static str>,
    pub numbers: Vec<&'static str>,
    pub vectors: Vec<&'static str>,
    /// The sphere around the mesh.
    pub centre: [f32; 3],
    pub radius: f32,
}

impl Recipe {
    /// A bent surface takes its displaced normals for each vertex instead.
    pub fn has_pixel_normals(&self) -> bool {
        self.normal_uv > 0 && self.branch_uv == 0
    }

    /// Unity needs one that no other export in the project has.
    fn class_name(&self) -> String {
        let capitalized = |word: &str| word.split_at_checked(1).map(|(first, rest)| first.to_uppercase() + rest);
        format!("Kiln{}", self.name.split('_').filter_map(capitalized).collect::<String>())
    }
}

pub struct Source {
    pub name: String,
    pub text: String,
}

macro_rules! embedded {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!($path))),*] };
}

const TEMPLATES: &[(&str, &str)] = embedded![
    "maths/bend.glsl",
    "maths/displace.glsl",
    "maths/functions.glsl",
    "maths/lava.glsl",
    "maths/move.glsl",
    "maths/shade.glsl",
    "maths/texels.glsl",
    "maths/uniforms.glsl",
    "maths/visibility.glsl",
    "godot/README.md.jinja",
    "godot/demo.tscn.jinja",
    "godot/effect.tscn.jinja",
    "godot/shader.gdshader.jinja",
    "three/README.md.jinja",
    "three/index.html.jinja",
    "three/shader.js.jinja",
    "unity/README.md.jinja",
    "unity/effect.hlsl.jinja",
    "unity/effect.shader.jinja",
    "unreal/README.md.jinja",
    "unreal/maths.hlsl.jinja",
    "unreal/start.hlsl.jinja",
    "unreal/offset.hlsl.jinja",
    "unreal/surface.hlsl.jinja",
];

/// Godot's settings, for the file beside a mesh and beside a data texture.
pub const GODOT_MESH_IMPORT: &str = include_str!("godot/mesh.import");
pub const GODOT_TEXTURE_IMPORT: &str = include_str!("godot/texture.import");

/// Rewrites each identifier. `change` also sees the text after it.
fn map_words(code: &str, change: impl Fn(&str, &str) -> Option<String>) -> String {
    let (mut out, mut rest) = (String::new(), code);
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len());
        let (word, after) = rest.split_at(length.max(first.len_utf8()));
        out += &change(word, after).unwrap_or_else(|| word.to_owned());
        rest = after;
    }
    out
}

fn hlsl(glsl: &str) -> String {
    map_words(glsl, |word, after| match word {
        "vec2" | "vec3" | "vec4" => Some(word.replace("vec", "float")),
        "ivec2" | "ivec3" | "ivec4" => Some(word.replace("ivec", "int")),
        "sampler2D" => Some("Texture2D".into()),
        "mix" if after.starts_with('(') => Some("lerp".into()),
        "fract" => Some("frac".into()),
        _ => None,
    })
}

/// Turns calls of the shared functions into calls on the struct that holds them.
fn methods(code: &str) -> String {
    map_words(code, |word, after| {
        (word.starts_with("kiln_") && after.starts_with('(')).then(|| format!("maths.{word}"))
    })
}

/// Every shader, script and scene of an export, and its README.
pub fn sources(engine: Engine, recipe: &Recipe) -> Result<Vec<Source>, minijinja::Error> {
    let mut templates = Environment::new();
    templates.set_trim_blocks(true);
    templates.set_keep_trailing_newline(true);
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    templates.set_auto_escape_callback(|_| minijinja::AutoEscape::None);
    templates.add_filter("hlsl", hlsl);
    templates.add_filter("methods", methods);
    TEMPLATES.iter().try_for_each(|(path, text)| templates.add_template(path, text))?;

    let (class, is_hlsl) = (recipe.class_name(), matches!(engine, Engine::Unreal | Engine::Unity));
    let way_in_engine = match engine {
        Engine::Unreal => "way.xzy * 100.0",
        Engine::Unity => "vec3(-way.x, way.y, way.z)",
        Engine::Godot | Engine::Three => "way",
    };
    let context = minijinja::context! {
        engine, way_in_engine, class_name => class, hlsl => is_hlsl, mirrored => is_hlsl, unreal_hits => UNREAL_HITS,
        pixel_normals => recipe.has_pixel_normals(), ..minijinja::Value::from_serialize(recipe)
    };
    let plain = |name: &str, text: &str| Ok(Source { name: name.to_owned(), text: text.to_owned() });
    let made = |name: &str, template: &str| plain(name, &templates.get_template(template)?.render(&context)?);
    let files: Vec<Result<Source, minijinja::Error>> = match engine {
        Engine::Unreal => vec![
            made("README.md", "unreal/README.md.jinja"),
            made("maths.hlsl", "unreal/maths.hlsl.jinja"),
            made("offset.hlsl", "unreal/offset.hlsl.jinja"),
            made("surface.hlsl", "unreal/surface.hlsl.jinja"),
            plain("import_effect.py", include_str!("unreal/import_effect.py")),
        ],
        Engine::Unity => vec![
            made("README.md", "unity/README.md.jinja"),
            made(&format!("{class}.hlsl"), "unity/effect.hlsl.jinja"),
            made(&format!("{class}.shader"), "unity/effect.shader.jinja"),
            plain(&format!("{class}.cs"), &include_str!("unity/KilnEffect.cs").replace("KilnEffect", &class)),
            plain(
                &format!("{class}Import.cs"),
                &include_str!("unity/KilnEffectImport.cs").replace("KilnEffect", &class),
            ),
        ],
        Engine::Godot => vec![
            made("README.md", "godot/README.md.jinja"),
            made("effect.gdshader", "godot/shader.gdshader.jinja"),
            made("effect.tscn", "godot/effect.tscn.jinja"),
            made("demo.tscn", "godot/demo.tscn.jinja"),
            plain("kiln_effect.gd", include_str!("godot/kiln_effect.gd")),
        ],
        Engine::Three => vec![
            made("README.md", "three/README.md.jinja"),
            made("shader.js", "three/shader.js.jinja"),
            made("index.html", "three/index.html.jinja"),
            plain("kiln.js", include_str!("three/kiln.js")),
            plain("demo.js", include_str!("three/demo.js")),
        ],
    };
    files.into_iter().collect()
}
