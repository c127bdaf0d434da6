//! Lowers a mesh's layers to two WGSL functions: `kiln_move` for each vertex, and `kiln_shade` for each pixel.
//!
//! Both take and give vectors in the target's own object space. Inside, all is in Kiln's axes and metres.

mod bindings;
mod columns;
pub mod materials;
pub mod world;
mod writer;

use std::fmt::Write;

use kiln_graph::eval::Key;
use kiln_graph::value::Mesh;
use kiln_graph::value::field::{
    Column, EventList, Expr, Field, Filter, Function, Input, MAX_OPERATIONS, Meaning, Rewriter, SCENE_COLOR,
    SCENE_DEPTH, SceneUse, steadied,
};
use kiln_graph::value::layer::{Composed, Pose, compose_posed};
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::{Result, fail};
use rustc_hash::{FxHashMap, FxHashSet};

pub use bindings::{Bindings, Named};
pub use columns::{Number, UvSet};
pub use materials::Finish;

use crate::Engine;
use crate::library::played_pose;
use columns::Layout;
use writer::{Stage, Writer, is_constant, type_of};

/// How many `vec4`s the vertex stage can hand to the pixel stage.
pub const MAX_VARYINGS: usize = 8;
/// What the least of the targets leaves beside a material's own maps and its shadows.
pub const MAX_TEXTURES: usize = 10;
/// The viewport's values lie in one uniform, which every GPU lets be 64 KiB.
const MAX_VALUE_ROWS: usize = 4096;
/// The bind group of the program's own uniform and textures.
pub const GROUP: u32 = 3;

/// How many UV sets one of Unreal's skeletal meshes has.
const UNREAL_SKINNED_SETS: usize = 4;

/// Which vertices a program is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wearer {
    /// Those of its own mesh.
    Own,
    /// Those of any model of a game. `KilnVertex` then ends in `saved_position` and `saved_normal`.
    Host,
}

/// What a program needs from the shader around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Needs {
    /// It changes positions, or hides triangles.
    pub moves: bool,
    /// It changes each vertex's normal and tangent.
    pub turns: bool,
    pub hides: bool,
    /// It cuts pixels out.
    pub cuts: bool,
    /// It changes each pixel's normal.
    pub writes_normal: bool,
    /// It reads a pixel's normals or the view, or changes the normal.
    pub has_pixel_normals: bool,
}

/// What a program takes to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    pub vertex_operations: usize,
    pub pixel_operations: usize,
    /// About how many texels each reads; loops over branches and events count once.
    pub vertex_samples: usize,
    pub pixel_samples: usize,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub wearer: Wearer,
    /// It follows [`crate::library::source`], and starts with the WGSL of the effects' own functions.
    pub code: String,
    pub bindings: Bindings,
    /// The sets after the first that hold its data.
    pub uv_sets: Vec<UvSet>,
    /// How many `vec4`s it hands from vertex to pixel.
    pub varyings: usize,
    pub needs: Needs,
    /// Those of the [`world::globals`] that a vertex reads, and those that a pixel does.
    pub world: Vec<&'static str>,
    pub pixel_world: Vec<&'static str>,
    pub scene: SceneUse,
    pub event_lists: Vec<&'static EventList>,
    pub cost: Cost,
    /// For each material.
    pub finishes: Vec<Finish>,
}

impl Program {
    /// For an engine, or with none for the viewport, where each value lies in a uniform.
    pub fn new(mesh: &Mesh, engine: Option<Engine>) -> Result<Self> {
        Self::with_bindings(mesh, engine, Wearer::Own, Bindings::default())
    }

    /// The same, with the names that `bindings` has given out already.
    pub fn with_bindings(mesh: &Mesh, engine: Option<Engine>, wearer: Wearer, mut bindings: Bindings) -> Result<Self> {
        let pose = match (wearer, engine) {
            (Wearer::Host, _) => Pose::after_skinning(Input::SavedPosition.into(), Input::SavedNormal.into()),
            (Wearer::Own, None) => played_pose(mesh),
            (Wearer::Own, Some(_)) => pose_in_engine(mesh),
        };
        let composed = compose_posed(mesh, &mesh.layers, pose)?;
        let spells_out_constants = engine.is_some() && !bindings.is_tunable;
        let mut stages = Stages::new(&composed, spells_out_constants, engine.is_some() && measures_host(mesh, wearer))?;
        let mut free_sets = Vec::from_iter(1..uv_set_limit(mesh, engine));
        if engine.is_some() && wearer == Wearer::Own {
            let maps = Vec::from_iter(mesh.materials.iter().flat_map(|material| material.textures()));
            free_sets.retain(|set| maps.iter().all(|map| map.uv_set != *set));
            // In the viewport this would send new data with each drag.
            stages.rewrite_vertex(|term| columns::baked_call(mesh, term));
        }
        let layout = Layout::new(mesh, &stages.vertex, &free_sets, engine.is_some())?;
        stages.rewrite_vertex(|term| match term.expr() {
            Expr::Column(column, component) => layout.spilled.get(&(column.key(), *component)).cloned(),
            _ => None,
        });

        let functions = stages.write(engine, &mut bindings, &layout)?;
        if bindings.textures.len() > MAX_TEXTURES {
            fail!("the layers read {} textures, which is past the limit of {MAX_TEXTURES}", bindings.textures.len());
        }
        if bindings.value_rows() > MAX_VALUE_ROWS {
            fail!("the layers are past the limit of {} values", 4 * MAX_VALUE_ROWS);
        }
        let mut program = Self {
            wearer,
            code: String::new(),
            bindings,
            uv_sets: layout.sets,
            varyings: stages.varying_rows(),
            needs: stages.needs(&composed),
            world: globals_in(&Field::terms(&stages.vertex), engine),
            pixel_world: globals_in(&stages.pixel_terms(), engine),
            scene: SceneUse::of(&stages.pixel),
            event_lists: stages.of_functions(|function| function.event_list),
            cost: stages.cost(),
            finishes: materials::finishes(mesh, &composed),
        };
        program.code = stages.sources() + &program.declarations(engine) + &functions;
        Ok(program)
    }

    /// How many UV sets a vertex has, with the first and any that the materials keep for themselves.
    pub fn uv_set_count(&self) -> usize {
        1 + self.uv_sets.last().map_or(0, |set| set.index)
    }

    /// Those that either stage reads.
    pub fn globals(&self) -> impl Iterator<Item = &'static str> {
        world::globals().filter(|name| self.world.contains(name) || self.pixel_world.contains(name))
    }

    pub fn has_toon(&self) -> bool {
        self.finishes.iter().any(|finish| finish.drawing.toon.is_some())
    }

    fn declarations(&self, engine: Option<Engine>) -> String {
        let mut uvs = String::from_iter((0..self.uv_set_count()).map(|set| format!("    uv{set}: vec2f,\n")));
        if self.wearer == Wearer::Host {
            uvs += "    saved_position: vec3f,\n    saved_normal: vec3f,\n";
        }
        let varyings = String::from_iter((0..self.varyings).map(|row| format!("    varying{row}: vec4f,\n")));
        let frame = "    position: vec3f,\n    normal: vec3f,\n    tangent: vec3f,\n";
        let mut code = format!(
            "struct KilnVertex {{\n{frame}{uvs}}}\n\n\
             struct KilnMoved {{\n{frame}    health: f32,\n{varyings}}}\n\n\
             struct KilnPixel {{\n    screen: vec2f,\n    view: vec3f,\n    smooth_normal: vec3f,\n{varyings}}}\n\n\
             struct KilnSurface {{\n    color: vec3f,\n    emission: vec3f,\n    roughness: f32,\n    metallic: f32,\n    \
             alpha: f32,\n    normal: vec3f,\n    kept: f32,\n}}\n\n"
        );
        if engine.is_none() {
            let rows = self.bindings.value_rows();
            writeln!(code, "@group({GROUP}) @binding(0) var<uniform> kiln_values: array<vec4f, {rows}>;").ok();
        }
        for name in self.globals() {
            writeln!(code, "var<private> {name}: vec3f;").ok();
        }
        for Named { name, item } in &self.bindings.uniforms {
            writeln!(code, "var<private> {name}: {};", type_of(item.width)).ok();
        }
        let mut binding = 0;
        for Named { name, item } in &self.bindings.textures {
            binding += 1;
            writeln!(code, "@group({GROUP}) @binding({binding}) var {name}: texture_2d<f32>;").ok();
            if item.filter != Filter::Exact {
                binding += 1;
                writeln!(code, "@group({GROUP}) @binding({binding}) var {name}_sampler: sampler;").ok();
            }
        }
        code
    }
}

fn globals_in(terms: &[&Field], engine: Option<Engine>) -> Vec<&'static str> {
    let mut read = Vec::new();
    for term in terms {
        if let Expr::Input(Input::World(world)) = term.expr() {
            read.push(world::Global::of(*world, engine).name);
        }
    }
    world::globals().filter(|name| read.contains(name)).collect()
}

pub(crate) fn uv_set_limit(mesh: &Mesh, engine: Option<Engine>) -> usize {
    if engine == Some(Engine::Unreal) && mesh.rig.is_some() { UNREAL_SKINNED_SETS } else { names::MAX_UV_SETS }
}

/// Whether the box that its fields read is that of the model which the effect is attached to.
pub(crate) fn measures_host(mesh: &Mesh, wearer: Wearer) -> bool {
    wearer == Wearer::Host || mesh.is_drawn_apart()
}

/// An engine skins a vertex before the program runs, so the saved pose comes along as data.
fn pose_in_engine(mesh: &Mesh) -> Pose {
    let Some(normals) = mesh.attribute(names::NORMAL).filter(|_| mesh.rig.is_some()) else { return Pose::still() };
    let positions = Attribute::floats(Domain::Point, mesh.positions.to_vec());
    Pose::after_skinning(Column::of(&positions).into(), Column::of(normals).into())
}

/// The fields of each stage.
struct Stages {
    /// The health, position, normal and tangent, and then each number that the pixel stage reads.
    vertex: Vec<Field>,
    /// In the order of `KilnSurface`.
    pixel: Vec<Field>,
    varyings: FxHashMap<Key, usize>,
}

/// How many of [`Stages::vertex`] come before the varyings.
const MOVED: usize = 4;

impl Stages {
    fn new(composed: &Composed, spells_out_constants: bool, measures_host: bool) -> Result<Self> {
        // As literals, constants that are equal are also shared.
        let mut folding = Rewriter::new(|term: &Field| {
            (spells_out_constants && is_constant(term)).then(|| Field::literal(term.at(0.0), term.width()))
        });
        let moved = [&composed.health, &composed.position, &composed.normal, &composed.tangent];
        let mut measuring = Rewriter::new(|term: &Field| term.extent_uniform().filter(|_| measures_host));
        let mut measured = |field: &Field| measuring.apply(field);
        let [vertex, pixel] = steadied([&moved.map(&mut measured), &composed.surface.all().map(&mut measured)]);
        let mut stages = Self {
            vertex: vertex.iter().map(|field| folding.apply(field)).collect(),
            pixel: pixel.iter().map(|field| folding.apply(field)).collect(),
            varyings: FxHashMap::default(),
        };
        let handed_on = Vec::from_iter(stages.pixel_terms().into_iter().filter_map(|term| match term.expr() {
            Expr::Interpolated => Some(term.operands()[0].clone()),
            Expr::Column(..) => Some(term.clone()),
            _ => None,
        }));
        for field in handed_on {
            for number in (0..field.width()).map(|axis| field.component(axis)) {
                if !stages.varyings.contains_key(&number.key()) {
                    stages.varyings.insert(number.key(), stages.varyings.len());
                    stages.vertex.push(number);
                }
            }
        }
        if stages.varying_rows() > MAX_VARYINGS {
            fail!(
                "each pixel reads {} numbers of its vertices, which is past the limit of {}; use fewer attributes",
                stages.varyings.len(),
                4 * MAX_VARYINGS
            );
        }
        if Field::terms(stages.vertex.iter().chain(&stages.pixel)).len() > 5 * MAX_OPERATIONS {
            fail!("the layers together are past the limit of {} operations", 5 * MAX_OPERATIONS);
        }
        Ok(stages)
    }

    fn varying_rows(&self) -> usize {
        self.varyings.len().div_ceil(4)
    }

    /// The terms that the pixel stage computes or is handed, without those behind the latter.
    fn pixel_terms(&self) -> Vec<&Field> {
        let mut reached: FxHashSet<Key> = self.pixel.iter().map(Field::key).collect();
        let mut terms = Field::terms(&self.pixel);
        for term in terms.iter().rev() {
            if reached.contains(&term.key()) && !matches!(term.expr(), Expr::Interpolated) {
                reached.extend(term.operands().iter().map(Field::key));
            }
        }
        terms.retain(|term| reached.contains(&term.key()));
        terms
    }

    fn rewrite_vertex(&mut self, replace: impl FnMut(&Field) -> Option<Field>) {
        let mut rewriter = Rewriter::new(replace);
        for field in &mut self.vertex {
            *field = rewriter.apply(field);
        }
    }

    fn write(&self, engine: Option<Engine>, bindings: &mut Bindings, layout: &Layout) -> Result<String> {
        let mut writer = Writer { engine, stage: Stage::Vertex, bindings, layout, varyings: &self.varyings };
        let (statements, mut codes) = writer.write(&self.vertex)?;
        codes.resize(MOVED + 4 * self.varying_rows(), "0.0".to_owned());
        let mut moved = vec![
            writer.in_engine_space(codes[1].clone(), Meaning::Metres),
            writer.in_engine_space(codes[2].clone(), Meaning::Direction),
            writer.in_engine_space(codes[3].clone(), Meaning::Direction),
            codes[0].clone(),
        ];
        moved.extend(codes[MOVED..].chunks(4).map(|row| format!("vec4f({})", row.join(", "))));
        let mut code = format!(
            "\n// Moves a vertex. A triangle whose health is 0 is not to be drawn.\n\
             fn kiln_move(rest: KilnVertex) -> KilnMoved {{\n{statements}    return KilnMoved({});\n}}\n",
            moved.join(", ")
        );

        writer.stage = Stage::Pixel;
        let (statements, mut codes) = writer.write(&self.pixel)?;
        codes[5] = writer.in_engine_space(codes[5].clone(), Meaning::Direction);
        write!(
            code,
            "\n// Shades a pixel, in linear light and with the normal of its front. It is cut out where kept is 0.\n\
             fn kiln_shade(pixel: KilnPixel, base: KilnSurface) -> KilnSurface {{\n\
             {statements}    return KilnSurface({});\n}}\n",
            codes.join(", ")
        )
        .ok();
        Ok(code)
    }

    fn needs(&self, composed: &Composed) -> Needs {
        let pixel_terms = self.pixel_terms();
        let is_direction =
            |term: &Field| matches!(term.expr(), Expr::Input(Input::Normal | Input::SmoothNormal | Input::View));
        let mut users = pixel_terms.iter().filter(|term| !matches!(term.expr(), Expr::Interpolated));
        let writes_normal = composed.surface.normal != Input::Normal.into();
        let hides = composed.health != 1.0.into();
        Needs {
            moves: hides || composed.position != Input::Position.into(),
            turns: composed.normal != Input::Normal.into(),
            hides,
            cuts: composed.surface.kept != 1.0.into(),
            writes_normal,
            has_pixel_normals: writes_normal
                || self.pixel[..2].iter().any(is_direction)
                || users.any(|term| term.operands().iter().any(is_direction)),
        }
    }

    /// What `pick` finds in the functions that are called, each once.
    fn of_functions<T: PartialEq>(&self, pick: fn(&Function) -> Option<T>) -> Vec<T> {
        let mut found = Vec::new();
        for term in Field::terms(self.vertex.iter().chain(&self.pixel)) {
            if let Expr::Call(function) = term.expr()
                && let Some(item) = pick(function)
                && !found.contains(&item)
            {
                found.push(item);
            }
        }
        found
    }

    fn sources(&self) -> String {
        self.of_functions(|function| Some(function.source)).join("\n") + "\n"
    }

    fn cost(&self) -> Cost {
        let count = |terms: Vec<&Field>| {
            let computed = terms.into_iter().filter(|term| !is_constant(term));
            computed.fold((0, 0), |(operations, samples), term| match term.expr() {
                Expr::Op(_) => (operations + 1, samples),
                Expr::Call(function) if term.operands().iter().any(|operand| operand.width() == 0) => {
                    (operations + 1, samples + function.samples)
                }
                Expr::Call(function) if [SCENE_DEPTH.name, SCENE_COLOR.name].contains(&function.name) => {
                    (operations, samples + 1)
                }
                Expr::Call(_) => (operations + 1, samples),
                _ => (operations, samples),
            })
        };
        let (vertex_operations, vertex_samples) = count(Field::terms(&self.vertex));
        let (pixel_operations, pixel_samples) = count(self.pixel_terms());
        Cost { vertex_operations, pixel_operations, vertex_samples, pixel_samples }
    }
}
