//! What every engine's templates can read.

use std::collections::BTreeMap;

use kiln_graph::value::field::{EventList, SceneUse};
use minijinja::{Environment, Error, UndefinedBehavior, Value};
use serde::Serialize;

use super::Package;
use super::manifest::{TextureFile, WrittenTexture};
use crate::lower::{Needs, Wearer};
use crate::print::Code;

/// Mips blur a leaf's alpha to below its cutoff, which leaves a far crown a third of its cover. This share makes up for that.
const ALPHA_PER_MIP: f64 = 0.05;

const INCLUDED: [(&str, &str); 9] = [
    ("lists.glsl", include_str!("lists.glsl.jinja")),
    ("levels.md", include_str!("levels.md.jinja")),
    ("attaching.md", include_str!("attaching.md.jinja")),
    ("godot/move.glsl", include_str!("godot/move.glsl.jinja")),
    ("godot/toon.glsl", include_str!("godot/toon.glsl.jinja")),
    ("godot/calls.glsl", include_str!("godot/calls.glsl.jinja")),
    ("surroundings.md", include_str!("surroundings.md.jinja")),
    ("godot/program.glsl", include_str!("godot/program.glsl.jinja")),
    ("godot/srgb.glsl", include_str!("godot/srgb.glsl")),
];

/// It holds nothing that a user typed.
#[derive(Serialize)]
struct Context<'a> {
    name: &'a str,
    class_name: String,
    code: &'a Code,
    needs: Needs,
    /// The globals that a vertex reads, those that a pixel does, and both.
    world: &'a [&'static str],
    pixel_world: &'a [&'static str],
    globals: Vec<&'static str>,
    /// A pixel reads the copy's axes, so its normals must be in the space of its own instance.
    reads_axes: bool,
    reads_scene: SceneUse,
    /// Whether this program or a companion does.
    any_reads_scene: bool,
    has_toon: bool,
    has_translucency: bool,
    uv_sets: usize,
    varyings: usize,
    /// The uniforms' names.
    numbers: Vec<&'a str>,
    vectors: Vec<&'a str>,
    textures: Vec<TextureFile>,
    written_textures: Vec<WrittenTexture>,
    event_lists: &'a [&'static EventList],
    /// The jobs that its uniforms do, such as `kiln_blend`.
    roles: Vec<&'a str>,
    /// Which effects have told of themselves in the manifest, and each switch among their facts.
    #[serde(flatten)]
    has: BTreeMap<&'a str, bool>,
    game_values: bool,
    /// It is the program for a game's own model.
    attached: bool,
    /// Why the effect cannot go onto one, or nothing.
    refusal: &'a str,
    has_rig: bool,
    follows_bones: bool,
    /// It draws the mesh that a game's model takes the place of.
    is_solid: bool,
    /// The metres from which each further level of detail shows.
    distances: Vec<f32>,
    forest: bool,
    /// What a cut-out's alpha gains with each mip, or 0.
    alpha_per_mip: f64,
}

/// What Unity's component and shader are called.
pub fn class_name(name: &str) -> String {
    let capitalized = |word: &str| word.split_at_checked(1).map(|(first, rest)| first.to_uppercase() + rest);
    format!("Kiln{}", name.split('_').filter_map(capitalized).collect::<String>())
}

impl Package {
    pub(super) fn class_name(&self) -> String {
        class_name(&format!("{}{}", self.manifest.name, self.suffix()))
    }

    /// Whether it comes with a demo that plants many copies.
    pub(super) fn has_forest(&self) -> bool {
        self.mesh.hierarchy.is_some() && !self.far.is_empty()
    }

    /// A tree with levels of detail is meant to be seen from afar. Other cut-outs look as in the engine's own material.
    fn keeps_cover(&self) -> bool {
        self.mesh.hierarchy.is_some() && (self.level > 1 || !self.far.is_empty())
    }

    /// A template's text, with `more` beside the usual context.
    pub(super) fn render(&self, template: &str, more: impl Serialize) -> Result<String, Error> {
        let manifest = &self.manifest;
        let is_read = |name: &str| self.program.bindings.textures.iter().any(|own| own.name == name);
        let textures = Vec::from_iter(manifest.textures.iter().filter(|own| is_read(&own.name)).cloned());
        let mut has = BTreeMap::new();
        for (effect, facts) in &manifest.facts {
            has.insert(effect.as_str(), true);
            let switches = facts.as_object().into_iter().flatten();
            has.extend(switches.filter_map(|(fact, value)| Some((fact.as_str(), value.as_bool()?))));
        }
        let context = Context {
            name: &manifest.name,
            class_name: self.class_name(),
            code: &self.code,
            needs: self.program.needs,
            world: &self.program.world,
            pixel_world: &self.program.pixel_world,
            globals: self.program.globals().collect(),
            reads_axes: self.program.pixel_world.iter().any(|name| name.starts_with("kiln_axis")),
            reads_scene: self.program.scene,
            any_reads_scene: manifest.reads_scene != SceneUse::Nothing,
            has_toon: self.program.has_toon(),
            has_translucency: self.program.finishes.iter().any(|finish| finish.drawing.translucency > 0.0),
            uv_sets: manifest.uv_sets,
            varyings: self.program.varyings,
            numbers: manifest.numbers.iter().map(|number| number.name.as_str()).collect(),
            vectors: manifest.vectors.iter().map(|vector| vector.name.as_str()).collect(),
            textures,
            written_textures: manifest.written_textures.iter().filter(|own| is_read(&own.name)).cloned().collect(),
            event_lists: &manifest.event_lists,
            roles: manifest.numbers.iter().map(|number| number.role).collect(),
            has,
            game_values: !manifest.game_values.is_empty(),
            attached: self.program.wearer == Wearer::Host,
            refusal: &manifest.attach.refusal,
            has_rig: self.mesh.rig.is_some(),
            is_solid: self.program.wearer == Wearer::Own && !self.mesh.is_drawn_apart(),
            follows_bones: !manifest.bones.is_empty(),
            distances: manifest.levels.iter().map(|level| level.distance / self.engine.units_a_metre()).collect(),
            forest: self.has_forest(),
            alpha_per_mip: if self.keeps_cover() { ALPHA_PER_MIP } else { 0.0 },
        };
        let mut environment = Environment::new();
        environment.set_trim_blocks(true);
        environment.set_keep_trailing_newline(true);
        environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        environment.set_auto_escape_callback(|_| minijinja::AutoEscape::None);
        for (name, text) in INCLUDED {
            environment.add_template(name, text)?;
        }
        let context = minijinja::context! { ..Value::from_serialize(more), ..Value::from_serialize(context) };
        environment.render_str(template, context)
    }
}
