//! Rock that gives way to lava, laid over a UV set.

use std::sync::Arc;

use glam::Vec3;
use kiln_graph::value::field::{
    Clock, Field, Function, Input, Meaning, NumberTable, Op, Pace, Range, Reading, Texture, Uniform,
};
use kiln_graph::value::layer::{Effect, Fields, Layer, Motion};
use kiln_graph::value::mesh::names;
use kiln_graph::value::{Footprint, Melt, Mesh, Stored};
use kiln_graph::{Result, fail};
use kiln_shaders::lower::materials::covered_materials;

use super::surroundings::surroundings;
use crate::layers;

pub const SOURCE: &str = concat!(include_str!("state.wgsl"), include_str!("fields.wgsl"), include_str!("look.wgsl"));

static LAVA_HEIGHT: Function = Function {
    name: "kiln_lava_height",
    source: SOURCE,
    samples: 18,
    range: Range::Between(-2.0, 2.0),
    ..Function::PLAIN
};

static LAVA: Function = Function {
    name: "kiln_lava",
    source: SOURCE,
    samples: 52,
    result: &[("albedo", 3), ("roughness", 1), ("emission", 3), ("solid", 1), ("relief", 2), ("bump", 2)],
    ..Function::PLAIN
};

/// The attribute that its layer keeps.
pub const UV: &str = "uv";
/// One that it may keep: the way that each point rises, where normals would open edges and seams.
pub const RISE: &str = "rise";
/// The largest word, which stands for never.
pub const NEVER: u32 = NumberTable::LARGEST_WHOLE;

/// The depth in metres that suits an arena.
pub const USUAL_DEPTH: f32 = 0.5;

/// The settings of Lava Material. The graph can drive those that are fields.
#[derive(Clone, Debug)]
pub struct Look {
    pub rock: Field,
    pub stone: Field,
    pub lava: Field,
    pub glow: Field,
    pub crust: Field,
    /// How far the lava lies below the floor, in metres.
    pub depth: Field,
    /// Rock plates across the texture.
    pub plates: f32,
    /// How many seconds before it gives way the rock starts to glow.
    pub warning_seconds: f32,
    pub flow: f32,
}

impl Look {
    fn fields(&self) -> [&Field; 6] {
        [&self.rock, &self.stone, &self.lava, &self.glow, &self.crust, &self.depth]
    }
}

impl PartialEq for Look {
    fn eq(&self, other: &Self) -> bool {
        let values =
            |look: &Self| (look.fields().map(Field::content_key), look.plates, look.warning_seconds, look.flow);
        values(self) == values(other)
    }
}

impl Default for Look {
    fn default() -> Self {
        Self {
            rock: Field::triple(Vec3::new(0.05, 0.045, 0.047)),
            stone: Field::triple(Vec3::new(0.17, 0.155, 0.14)),
            lava: Field::triple(Vec3::new(1.0, 0.2, 0.02)),
            glow: Field::number(1.0),
            crust: Field::number(0.6),
            depth: Field::number(USUAL_DEPTH),
            plates: 34.0,
            warning_seconds: 8.0,
            flow: 1.0,
        }
    }
}

/// It is a look, and changes no exported geometry.
#[derive(Clone, Debug, PartialEq)]
pub struct LavaEffect {
    pub melt: Melt,
    /// The one material that shows it, by name. Empty for all.
    pub material: String,
    pub look: Look,
    /// The look's depth at the time of the evaluation.
    pub depth_now: f32,
    /// The floor had no base colour map until Atlas gave it one, which must not stand in for the rock's colour.
    pub ignores_maps: bool,
}

/// Adds lava in the default look, on one material or on all. It replaces any lava that it would cover whole.
pub fn add_lava(mesh: &mut Mesh, melt: Melt, material: &str) -> Result<()> {
    layers::remove(mesh, |layer| {
        layer.effect::<LavaEffect>().is_some_and(|other| material.is_empty() || other.material == material)
    });
    let covered = (!material.is_empty()).then(|| layers::faces_with_material(mesh, material));
    let attributes = layers::kept(mesh, &[(UV, &names::uv(0))]);
    let effect = LavaEffect {
        melt,
        material: material.to_owned(),
        look: Look::default(),
        depth_now: USUAL_DEPTH,
        ignores_maps: false,
    };
    layers::add(mesh, effect, attributes, covered)
}

/// The arena's red, alpha and blue.
pub fn start_texture(melt: &Melt) -> Texture {
    let start = melt.start.clone();
    Texture::from_texels("kiln_start", start.id(), [melt.width, melt.height], move |texel| {
        [0, 3, 2].map(|channel| start[4 * texel + channel])
    })
}

/// The step at which each texel turns to lava.
pub fn arrival_texture(melt: &Melt) -> Texture {
    let arrival = melt.arrival.clone();
    Texture::from_texels("kiln_arrival", arrival.id(), [melt.width, melt.height], move |texel| {
        NumberTable::texel(arrival[texel].min(NEVER))
    })
}

fn last_step(melt: &Melt) -> u32 {
    melt.floor_left.last().map_or(0, |&(step, _)| step)
}

/// Refuses a melt that a shader cannot play.
pub fn check_steps(melt: &Melt) -> Result<()> {
    if last_step(melt) >= NEVER {
        fail!("the melt takes more than {NEVER} steps, which a shader's texture cannot count; raise the melt value");
    }
    Ok(())
}

impl LavaEffect {
    /// Whether a base colour map stands in for the rock's own colour. It keeps the rock's cracks and shading.
    pub fn is_mapped(&self, mesh: &Mesh, layer: &Layer) -> bool {
        let mut materials = mesh.materials.iter().zip(covered_materials(mesh, layer));
        !self.ignores_maps && materials.any(|(material, is_covered)| is_covered && material.base_color_map.is_some())
    }
}

impl Effect for LavaEffect {
    fn equals(&self, other: &Layer) -> bool {
        other.effect() == Some(self)
    }

    fn name(&self) -> &'static str {
        "Lava Material"
    }

    fn fields(&self, mesh: &Mesh, layer: &Layer) -> Result<Fields> {
        let Self { melt, look, .. } = self;
        check_steps(melt)?;
        let held = melt.clock.map(|seconds| seconds.max(0.0));
        let steps = Clock { reading: Reading::Steps, held, ..Clock::new(Pace::Adjustable, melt.step_seconds.recip()) };
        let drift = Clock { reading: Reading::WithinLap, held, ..Clock::new(Pace::Timeline, look.flow.into()) };
        let last_step = last_step(melt).max(1);
        let clock = Field::vector([
            Uniform::clock("kiln_steps", steps),
            Uniform::number("kiln_warning_steps", look.warning_seconds / melt.step_seconds as f32),
            Uniform::number("kiln_last_step", last_step as f32),
            Uniform::number("kiln_threshold", melt.rule.threshold as f32),
        ]);
        let plain = |name, field| Uniform::unless_driven(name, Meaning::Plain, field);
        let melts = Uniform::number("kiln_melts", 1.0);
        let depth = Uniform::unless_driven("kiln_depth", Meaning::Metres, &look.depth) * &melts;
        let around = Field::from(surroundings(melt, last_step));
        let uv = Field::from(Input::Attribute(UV.to_owned(), 2));
        let height = Field::call(&LAVA_HEIGHT, [around.clone(), uv.clone(), clock.clone()]);

        let footprint = uv.then(Op::ChangeAlongX).then(Op::Absolute) + uv.then(Op::ChangeAlongY).then(Op::Absolute);
        let rock = plain("kiln_rock_color", &look.rock);
        let lava = Field::call(
            &LAVA,
            [
                start_texture(melt).into(),
                arrival_texture(melt).into(),
                around,
                Field::vector([
                    uv.component(0),
                    uv.component(1),
                    footprint.then(Op::Length) * 0.6,
                    Input::Covered.into(),
                ]),
                clock,
                Uniform::number("kiln_rate", melt.rule.rate as f32),
                Field::vector([
                    Uniform::number("kiln_plates", look.plates),
                    Uniform::clock("kiln_drift", drift),
                    plain("kiln_crust", &look.crust),
                    plain("kiln_glow", &look.glow),
                ]),
                rock.clone(),
                plain("kiln_stone_color", &look.stone),
                plain("kiln_lava_color", &look.lava),
            ],
        );
        let [albedo, roughness, emission, solid, relief, bump] = std::array::from_fn(|index| lava.member(index));

        let mut normal = Field::from(Input::SmoothNormal).mix(Input::Normal, &solid);
        for axis in 0..2 {
            let gradient = uv.component(axis).surface_gradient();
            normal =
                normal - &gradient * (relief.component(axis) * &depth) - gradient.normalized() * bump.component(axis);
        }
        let color = if self.is_mapped(mesh, layer) {
            let mapped = Field::from(Input::Color) / rock.with(Op::Maximum, 0.02);
            (albedo * Field::from(Vec3::ONE).mix(mapped, &solid)).with(Op::Minimum, 1.0)
        } else {
            albedo
        };
        let rise = layer.attribute(mesh, RISE).map_or(Input::Normal, |_| Input::Attribute(RISE.to_owned(), 3));
        let unless_off = |old: Input, new: Field| Some(Field::from(old).mix(new, &melts));
        Ok(Fields {
            motion: Motion::Shift { offset: height * &depth * rise },
            color: unless_off(Input::Color, color),
            emission: unless_off(Input::Emission, emission + &solid * Input::Emission),
            roughness: unless_off(Input::Roughness, roughness),
            metallic: unless_off(Input::Metallic, 0.0.into()),
            normal: unless_off(Input::Normal, normal.normalized()),
            ..Fields::default()
        })
    }

    fn reach(&self) -> f32 {
        self.depth_now
    }

    fn unmapped(&self, mesh: &Mesh, layer: &Layer) -> Option<Arc<dyn Effect>> {
        if self.is_mapped(mesh, layer) { None } else { Some(Arc::new(Self { ignores_maps: true, ..self.clone() })) }
    }

    fn state_name(&self) -> Option<&'static str> {
        Some(self.name())
    }

    fn check_level(&self, _: &Mesh, _: &Mesh, far_layer: &Layer) -> Result<()> {
        if far_layer.effect::<Self>().is_some_and(|other| other.melt != self.melt) {
            fail!("it has another melt than Mesh");
        }
        Ok(())
    }

    fn hides_colors(&self) -> bool {
        true
    }

    fn follows_time(&self) -> bool {
        self.melt.clock.is_none() || self.look.fields().iter().any(|field| field.depends().time)
    }
}

impl Stored for LavaEffect {
    fn measure(&self, footprint: &mut Footprint) {
        self.melt.measure(footprint);
    }
}
