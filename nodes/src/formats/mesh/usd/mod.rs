//! USD as text, crate and usdz. `openusd` composes the stage: references, payloads, variants and instances.

mod check_binary;
mod check_text;
mod geometry;
mod layers;
mod materials;
mod values;

use std::path::Path;

use glam::{DMat4, DQuat, DVec3};
use kiln_graph::eval::files::Sources;
use kiln_graph::value::Mesh;
use kiln_graph::{Error, Result, fail};
use openusd::usd::Prim;

use super::Scene;
use materials::Materials;
use values::{numbers, texts};

const MAX_DEPTH: usize = 256;
const MAX_VISITS: usize = 8_000_000;

pub fn read(sources: &mut dyn Sources, path: &Path, bytes: Vec<u8>) -> Result<Mesh> {
    let (stage, layers) = layers::open(sources, path, bytes)?;
    let setting = |name: &str| stage.stage_metadata(name).ok().flatten();
    // USD's default unit is the centimetre.
    let unit = setting("metersPerUnit").and_then(|unit| values::flatten(unit).first().copied()).unwrap_or(0.01);
    let z_up = setting("upAxis").is_some_and(|axis| values::strings(axis) == ["Z"]);
    let turn = if z_up {
        DMat4::from_cols(glam::DVec4::X, glam::DVec4::NEG_Z, glam::DVec4::Y, glam::DVec4::W)
    } else {
        DMat4::IDENTITY
    };
    let world = turn * DMat4::from_scale(DVec3::splat(unit));

    let materials = Materials::new(sources, &layers, path);
    let mut walk = Walk { scene: Scene::default(), materials, world, visits: 0 };
    for name in stage.root_prims().map_err(explain)? {
        let path = openusd::sdf::path(format!("/{}", name.as_str())).map_err(explain)?;
        walk.visit(&stage.prim(path), world, 0)?;
    }
    walk.scene.joined()
}

/// With its causes, which hold the place in the file.
fn explain(error: impl std::fmt::Display) -> Error {
    Error::Failed(format!("{error:#}"))
}

struct Walk<'a> {
    scene: Scene,
    materials: Materials<'a>,
    world: DMat4,
    visits: usize,
}

impl Walk<'_> {
    fn visit(&mut self, prim: &Prim, parent: DMat4, depth: usize) -> Result<()> {
        self.visits += 1;
        if depth > MAX_DEPTH || self.visits > MAX_VISITS {
            fail!(
                "{}: the stage is nested deeper than {MAX_DEPTH}, or places over 8 million prims",
                prim.path().as_str()
            );
        }
        let is_hidden = texts(prim, "visibility") == ["invisible"]
            || texts(prim, "purpose").iter().any(|p| p == "guide" || p == "proxy");
        if is_hidden || !prim.is_active().map_err(explain)? || prim.is_abstract().map_err(explain)? {
            return Ok(());
        }
        let transform = self.transform(prim, parent);
        let kind = prim.type_name().map_err(explain)?;
        match kind.as_ref().map_or("", |kind| kind.as_str()) {
            "PointInstancer" => return self.instances(prim, transform, depth),
            "Material" | "Shader" | "GeomSubset" => return Ok(()),
            kind => {
                let mesh =
                    geometry::read(prim, kind, &mut self.materials).map_err(|error| error.at(prim.path().as_str()))?;
                mesh.iter().try_for_each(|mesh| self.scene.place(&name_of(prim), mesh, transform))?;
            }
        }
        // What is only an `over` defines nothing, unless an instancer points into it.
        let children = prim.children().map_err(explain)?;
        let mut defined =
            children.iter().filter(|child| !matches!(child.specifier(), Ok(Some(openusd::sdf::Specifier::Over))));
        defined.try_for_each(|child| self.visit(child, transform, depth + 1))
    }

    fn instances(&mut self, prim: &Prim, transform: DMat4, depth: usize) -> Result<()> {
        let prototypes = prim.relationship("prototypes").targets().map_err(explain)?;
        let [moves, turns, scales] = ["positions", "orientations", "scales"].map(|name| numbers(prim, name));
        for (index, &prototype) in numbers(prim, "protoIndices").iter().enumerate() {
            let Some(prototype) = prototypes.get(prototype as usize) else {
                fail!("{}: instance {index} names no prototype", prim.path().as_str())
            };
            let vector = |all: &[f64], default| all.as_chunks().0.get(index).map_or(default, |&v| DVec3::from_array(v));
            let turn = turns.as_chunks().0.get(index).map_or(DQuat::IDENTITY, |&q| DQuat::from_array(q).normalize());
            let own =
                DMat4::from_scale_rotation_translation(vector(&scales, DVec3::ONE), turn, vector(&moves, DVec3::ZERO));
            self.visit(&prim.stage().prim(prototype.clone()), transform * own, depth + 1)?;
        }
        Ok(())
    }

    fn transform(&self, prim: &Prim, parent: DMat4) -> DMat4 {
        texts(prim, "xformOpOrder").iter().fold(parent, |so_far, name| match name.strip_prefix("!invert!") {
            _ if name == "!resetXformStack!" => self.world,
            Some(name) => so_far * operation(prim, name).inverse(),
            None => so_far * operation(prim, name),
        })
    }
}

fn operation(prim: &Prim, name: &str) -> DMat4 {
    let kind = name.split(':').nth(1).unwrap_or_default();
    let axis_of =
        |letter: char| DVec3::AXES.get((letter as usize).wrapping_sub('X' as usize)).copied().unwrap_or(DVec3::X);
    let about = |axis: DVec3, degrees: f64| {
        let (sin, cos) = libm::sincos(degrees.to_radians() / 2.0);
        DMat4::from_quat(DQuat::from_vec4((axis * sin).extend(cos)))
    };
    let last_axis = kind.chars().last().map_or(DVec3::X, axis_of);
    match (kind.trim_end_matches(['X', 'Y', 'Z']), &numbers(prim, name)[..]) {
        ("translate", &[x, y, z]) => DMat4::from_translation(DVec3::new(x, y, z)),
        ("translate", &[along]) => DMat4::from_translation(last_axis * along),
        ("scale", &[x, y, z]) => DMat4::from_scale(DVec3::new(x, y, z)),
        ("scale", &[along]) => DMat4::from_scale(DVec3::ONE + last_axis * (along - 1.0)),
        ("rotate", &[degrees]) => about(last_axis, degrees),
        // The angles are always X, Y, Z; the name gives the order in which they apply.
        ("rotate", &[x, y, z]) => kind["rotate".len()..]
            .chars()
            .map(axis_of)
            .rev()
            .map(|axis| about(axis, axis.dot(DVec3::new(x, y, z))))
            .product(),
        ("orient", &[x, y, z, w]) => DMat4::from_quat(DQuat::from_xyzw(x, y, z, w).normalize()),
        ("transform", rows) if rows.len() == 16 => DMat4::from_cols_slice(rows),
        _ => DMat4::IDENTITY,
    }
}

/// A mesh that is all that its parent holds takes that parent's name, which is the one that the artist gave.
fn name_of(prim: &Prim) -> String {
    let parent = prim.path().parent().map(|path| prim.stage().prim(path));
    let is_only_child = parent.as_ref().is_some_and(|parent| parent.child_names().is_ok_and(|names| names.len() == 1));
    let named = parent.as_ref().filter(|_| is_only_child).and_then(|parent| parent.path().name());
    named.filter(|name| !name.is_empty()).or(prim.path().name()).unwrap_or("mesh").to_owned()
}
