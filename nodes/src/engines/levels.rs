//! Export for Engine's further levels of detail: their inputs, and what each must have in common with the first.

use kiln_graph::eval::Context;
use kiln_graph::node::Input;
use kiln_graph::text::counted;
use kiln_graph::value::layer::Layer;
use kiln_graph::value::{Mesh, Type};
use kiln_graph::{Result, fail};
use kiln_shaders::engines::FarLevel;

use crate::layers;

/// The two inputs of one level.
pub struct LevelInputs {
    pub mesh: &'static str,
    pub distance: &'static str,
    pub label: &'static str,
    distance_label: &'static str,
    /// Where it starts unless that is set, in diagonals of the first level's box.
    usual_diagonals: f32,
}

pub const FAR_INPUTS: [LevelInputs; 3] = [
    LevelInputs {
        mesh: "level2",
        distance: "distance2",
        label: "Level 2",
        distance_label: "Level 2 from",
        usual_diagonals: 2.5,
    },
    LevelInputs {
        mesh: "level3",
        distance: "distance3",
        label: "Level 3",
        distance_label: "Level 3 from",
        usual_diagonals: 6.0,
    },
    LevelInputs {
        mesh: "level4",
        distance: "distance4",
        label: "Level 4",
        distance_label: "Level 4 from",
        usual_diagonals: 15.0,
    },
];

const REMEDY: &str = "make each level from the mesh that goes into Mesh, after its effects";

impl LevelInputs {
    pub(super) fn declared(&self) -> [Input; 2] {
        [
            Input::wire(self.mesh, self.label, Type::Mesh)
                .optional()
                .help("A lighter mesh with the same effects, which a game shows further away."),
            Input::number(self.distance, self.distance_label, 0.0, 0.0..=1e6)
                .slider(0.0..=300.0)
                .unit("m")
                .help("How far the camera is from the mesh's middle when that level takes over. At 0 it follows the mesh's size."),
        ]
    }

    /// The metres at which it starts, when its input holds `typed` and the mesh's box has this diagonal.
    pub fn start(&self, typed: f32, diagonal: f32) -> f32 {
        if typed > 0.0 { typed } else { self.usual_diagonals * diagonal }
    }
}

/// The levels that are wired, from near to far.
pub(super) fn read(cx: &mut Context, first: &Mesh) -> Result<Vec<FarLevel>> {
    let diagonal = first.bounds().map_or(0.0, |[min, max]| min.distance(max));
    let mut levels: Vec<FarLevel> = Vec::new();
    for (index, inputs) in FAR_INPUTS.iter().enumerate() {
        let Some(mesh) = cx.optional_mesh(inputs.mesh)? else { continue };
        let label = inputs.label;
        if levels.len() < index {
            fail!("{label} is wired, but {} is not", FAR_INPUTS[levels.len()].label);
        }
        let mesh = Mesh::clone(&mesh);
        check_match(first, &mesh).map_err(|error| error.at(label))?;
        if let Some(warning) = lost_layers(first, &mesh) {
            cx.warn(format!("{label} {warning}"));
        }
        let distance = inputs.start(cx.float(inputs.distance)?, diagonal);
        let nearer = levels.last().map_or(0.0, |level| level.distance);
        if distance <= nearer {
            let input = inputs.distance_label;
            fail!("{label} starts at {distance:.1} m, and the level before it at {nearer:.1} m; raise \"{input}\"");
        }
        cx.note(format!("{label} from {distance:.1} m: {}", counted(mesh.faces.triangle_count(), "triangle")));
        levels.push(FarLevel { mesh, distance });
    }
    Ok(levels)
}

fn of_kind<'a>(mesh: &'a Mesh, kind: &str) -> Vec<&'a Layer> {
    mesh.layers.iter().filter(|layer| layer.effect.state_name() == Some(kind)).collect()
}

/// A player has one state for all levels: the parts' health, their fall, the hits and the melt.
fn check_match(first: &Mesh, far: &Mesh) -> Result<()> {
    let Some(([min, max], [least, most])) = first.bounds().zip(far.bounds()) else { fail!("it has no faces") };
    let bones = |mesh: &Mesh| mesh.rig.as_ref().map(|rig| rig.bones.to_vec());
    if bones(first) != bones(far) {
        fail!("it does not have the rig that Mesh has; {REMEDY}, with Simplify");
    }
    if far.layers.is_empty() && far.companions.is_empty() && far.rig.is_none() {
        fail!("it carries no effect; {REMEDY}");
    }
    for kind in first.layers.iter().chain(&far.layers).filter_map(|layer| layer.effect.state_name()) {
        let [near_layers, far_layers] = [first, far].map(|mesh| of_kind(mesh, kind));
        if far_layers.len() < near_layers.len() {
            fail!("it lacks the {kind} that Mesh has; {REMEDY}");
        }
        if far_layers.len() > near_layers.len() {
            fail!("it has a {kind} that Mesh lacks; {REMEDY}");
        }
        for (near_layer, far_layer) in near_layers.into_iter().zip(far_layers) {
            if let Err(error) = near_layer.effect.check_level(first, far, far_layer) {
                fail!("{error}; {REMEDY}");
            }
        }
    }
    if min.distance(least).max(max.distance(most)) > 0.5 * min.distance(max) {
        fail!("it lies elsewhere than Mesh, or has another size; {REMEDY}");
    }
    Ok(())
}

/// A far level may do without a layer that has no state, to be cheaper.
fn lost_layers(first: &Mesh, far: &Mesh) -> Option<String> {
    let mut unmatched = Vec::from_iter(far.layers.iter().map(|layer| layer.effect.name()));
    let mut lost = Vec::new();
    for layer in first.layers.iter().filter(|layer| layer.effect.state_name().is_none()) {
        if let Some(index) = unmatched.iter().position(|name| *name == layer.effect.name()) {
            unmatched.swap_remove(index);
        } else {
            lost.push(layer);
        }
    }
    (!lost.is_empty())
        .then(|| format!("lacks the {} of Mesh, so that stops playing where this level starts", layers::names(lost)))
}
