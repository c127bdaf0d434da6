//! Unreal 5: HLSL for two Custom nodes, a script that builds a material around them, and a component.
//!
//! The material works out its clocks and lists from parameters, so it plays with no code and no work in each frame.

mod corners;

use std::collections::BTreeMap;

use include_dir::{Dir, include_dir};
use kiln_graph::value::field::Pace;
use minijinja::Error;
use serde::Serialize;

use super::manifest::{Clock, Manifest, Value, Wiring};
use super::{Package, Source};
use crate::lower::{Program, Wearer};

static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/engines/unreal");

/// How many numbers a material can hand from vertex to pixel, with the UV sets that its maps read.
const INTERPOLATED_NUMBERS: usize = 16;

/// A clock, with the parameter that holds its rate, and the default of that.
#[derive(Serialize)]
struct ClockCode<'a> {
    #[serde(flatten)]
    clock: &'a Clock,
    rate_parameter: String,
    exported_rate: f32,
}

#[derive(Serialize)]
struct Context<'a> {
    wiring: &'a Option<Wiring>,
    clocks: Vec<ClockCode<'a>>,
    facts: &'a serde_json::Map<String, serde_json::Value>,
}

impl<'a> Context<'a> {
    fn of(manifest: &'a Manifest) -> Self {
        let code = |clock| {
            let rate_parameter = rate_parameter(clock);
            let default = manifest.numbers.iter().find(|number| number.name == rate_parameter);
            ClockCode { clock, rate_parameter, exported_rate: default.map_or(0.0, |number| number.value) }
        };
        Self { wiring: &manifest.wiring, clocks: manifest.clocks.iter().map(code).collect(), facts: &manifest.facts }
    }
}

const NODE_TEMPLATES: [(&str, &str); 3] = [
    ("maths", include_str!("unreal/maths.hlsl.jinja")),
    ("offset", concat!(include_str!("unreal/start.hlsl.jinja"), include_str!("unreal/offset.hlsl.jinja"))),
    ("surface", concat!(include_str!("unreal/start.hlsl.jinja"), include_str!("unreal/surface.hlsl.jinja"))),
];

/// The name and the template of the printed run-time.
pub(super) const RUNTIME: (&str, &str) = ("KilnRuntime.h", include_str!("unreal/KilnRuntime.h.jinja"));

pub(super) fn sources(package: &Package) -> Result<Vec<Source>, Error> {
    let readme = package.render(include_str!("unreal/README.md.jinja"), Context::of(&package.manifest))?;
    let mut sources = vec![Source::new("README.md", readme)];
    for level in package.shaded() {
        for (name, template) in NODE_TEMPLATES {
            let text = level.render(template, Context::of(&level.manifest))?;
            sources.push(Source::new(format!("{name}{}.hlsl", level.suffix()), text));
        }
    }
    sources.extend(package.plain_files(&FOLDER, &[".py", ".h", ".cpp"]));
    Ok(sources)
}

/// Makes the manifest describe the material: its parameters in place of the clocks, and its wires.
pub(super) fn describe_material(package: &mut Package) -> kiln_graph::Result<()> {
    let mut interpolated = interpolated(&package.program, &package.manifest);
    let mut corners = None;
    if interpolated.is_none() && package.program.wearer == Wearer::Host {
        // A game's mesh has no table of corners, so each pixel runs the vertex code on its own saved place.
        interpolated = Some(["handed_position", "handed_normal"].map(|name| (name.to_owned(), 3)).into());
    } else if interpolated.is_none() {
        corners = Some(corners::add_table(package)?);
    }
    let manifest = &mut package.manifest;
    manifest.wiring = Some(Wiring {
        interpolated: interpolated.unwrap_or_default(),
        corners,
        cuts: package.program.needs.cuts,
        has_toon: package.program.has_toon(),
        world: package.program.globals().collect(),
        parameter_names: game_value_parameters(manifest),
    });
    add_time(manifest, package.cued_seconds);
    add_events(manifest);
    Ok(())
}

/// What the vertex node hands to the pixel node, each with its width; `None` if there is no room for it.
fn interpolated(program: &Program, manifest: &Manifest) -> Option<BTreeMap<String, usize>> {
    let mut interpolated = BTreeMap::from_iter((0..program.varyings).map(|row| (format!("varying{row}"), 4)));
    if program.needs.turns {
        interpolated.insert("moved_normal".to_owned(), 3);
    }
    let has_normal_map = manifest.materials.iter().any(|material| material.maps.contains_key("normal_map"));
    if program.needs.turns && has_normal_map {
        interpolated.insert("moved_tangent".to_owned(), 3);
    }
    let maps = manifest.materials.iter().flat_map(|material| material.maps.values());
    let last_uv_set = maps.map(|map| map.sampler.uv_set).max().unwrap_or(0);
    let count = 2 * (last_uv_set + 1) + interpolated.values().sum::<usize>();
    (count <= INTERPOLATED_NUMBERS).then_some(interpolated)
}

/// A packaged game has no `effect.json`, so a Game Value's name reaches it as the name of a parameter.
fn game_value_parameters(manifest: &Manifest) -> BTreeMap<String, String> {
    let mut uses: BTreeMap<(String, usize), usize> = BTreeMap::new();
    let mut names = BTreeMap::new();
    for own in &manifest.game_values {
        // Parameters of one name would share one default, and Unreal's names ignore case.
        let count = uses.entry((own.name.to_ascii_lowercase(), own.width)).or_default();
        *count += 1;
        let prefix = if *count == 1 { "Game Value".to_owned() } else { format!("Game Value {count}") };
        names.insert(own.uniform.clone(), format!("{prefix}: {}", own.name));
    }
    names
}

fn parameter<T>(name: impl Into<String>, value: T) -> Value<T> {
    Value { name: name.into(), role: "parameter", value }
}

fn rate_parameter(clock: &Clock) -> String {
    for (uniform, parameter) in
        [("kiln_drift", "kiln_flow"), ("kiln_wind_time", "kiln_wind_speed"), ("kiln_wind_laps", "kiln_wind_speed")]
    {
        if let Some(number) = clock.name.strip_prefix(uniform) {
            return format!("{parameter}{number}");
        }
    }
    format!("{}_scale", clock.name)
}

fn add_time(manifest: &mut Manifest, cued_seconds: f64) {
    let Manifest { numbers, clocks, .. } = manifest;
    numbers.retain(|number| clocks.iter().all(|clock| clock.name != number.name));
    numbers.extend([
        parameter("kiln_timeline", 0.0),
        parameter("kiln_timeline_since", 0.0),
        parameter("kiln_timeline_rate", 1.0),
        parameter("kiln_cued", 0.0),
        parameter("kiln_cued_offset", cued_seconds as f32),
        parameter("kiln_exact_clocks", 0.0),
        parameter("kiln_hidden", 0.0),
    ]);
    // The adjustable clocks follow a count of steps, and with no lava a step is a second.
    let adjustable = clocks.iter().find(|clock| clock.pace == Pace::Adjustable);
    let step_seconds = adjustable.map_or(1.0, |clock| clock.rate.recip());
    if adjustable.is_some() {
        numbers.extend([
            parameter("kiln_steps_per_second", step_seconds.recip() as f32),
            parameter("kiln_steps_then", 0.0),
            parameter("kiln_then", 0.0),
        ]);
    }
    for clock in clocks {
        numbers.push(parameter(format!("{}_exact", clock.name), 0.0));
        let unit = if clock.pace == Pace::Adjustable { step_seconds } else { 1.0 };
        if numbers.iter().all(|number| number.name != rate_parameter(clock)) {
            numbers.push(parameter(rate_parameter(clock), (clock.rate * unit) as f32));
        }
    }
}

fn add_events(manifest: &mut Manifest) {
    let Manifest { numbers, vectors, event_lists, .. } = manifest;
    for list in event_lists {
        for slot in 0..list.unreal_capacity {
            let named = |part: &str| format!("kiln_{}{slot}_{part}", list.name);
            numbers.push(parameter(named("time"), 0.0));
            // Unless it is 0, the age at `kiln_timeline`. The component sets it once the times are too coarse.
            numbers.push(parameter(named("age"), 0.0));
            vectors.push(parameter(named("place"), [0.0; 3]));
            vectors.push(parameter(named("push"), [0.0; 3]));
            if list.has_strength {
                numbers.push(parameter(named("strength"), 0.0));
            }
        }
    }
}
