//! Several levels of detail in one export, each with its companions.
//!
//! Each level has a program of its own, since a proxy has other UVs and may leave a layer out. The programs give one
//! name to one value or table, so a player keeps a single state and sends it to all of them.

use kiln_graph::Result;
use kiln_graph::value::mesh::names;
use kiln_graph::value::{Image, Material, Mesh, Role};

use super::Package;
use super::attaching::{refusal, stand_in};
use super::manifest::{self, Attach, Coat, Companion, Level, Manifest};
use super::package::{Job, add_written, used_materials};
use crate::Engine;
use crate::lower::{Bindings, Wearer};
use crate::runtime::Bounds;

/// A level of detail after the first.
#[derive(Clone, Debug)]
pub struct FarLevel {
    pub mesh: Mesh,
    /// It shows from this many metres on.
    pub distance: f32,
}

/// In [`Level::borrowed`], a material that is the level's own.
const OWN: i32 = -1;

impl Package {
    /// `name` must be safe in any language. The cued clocks wait at `time`.
    pub fn new(mesh: &Mesh, engine: Engine, name: &str, time: f64) -> Result<Self> {
        Self::with_levels(mesh, &[], engine, name, time, Bindings::default())
    }

    /// The same, with lighter meshes that have the same parts and branches.
    pub fn with_levels(
        mesh: &Mesh,
        levels: &[FarLevel],
        engine: Engine,
        name: &str,
        time: f64,
        mut names: Bindings,
    ) -> Result<Self> {
        let job = Job { engine, name, time, wearer: Wearer::Own };
        let mut bounds = Bounds::default();
        let mut first = Self::of_level(mesh, &job, 1, &mut names, &mut bounds)?;
        let mut far: Vec<Self> = Vec::new();
        for (number, level) in (2..).zip(levels) {
            let own = Self::of_level(&level.mesh, &job, number, &mut names, &mut bounds);
            let own = own.map_err(|error| error.at(format!("Level {number}")))?;
            first.take_in_values(&own);
            far.push(own);
        }
        if let Some(stand_in) = stand_in(mesh) {
            let coat = Self::of_level(&stand_in, &Job { wearer: Wearer::Host, ..job }, 1, &mut names, &mut bounds)?;
            first.take_in_values(&coat);
            first.coat = Some(Box::new(coat));
        }
        first.manifest.watched.clone_from(&bounds.watched);
        first.manifest.events = first.manifest.event_lists.iter().map(|list| list.name.to_owned()).collect();
        first.bounds = bounds;
        if engine == Engine::Unreal {
            let values = first.manifest.clone();
            for level in far.iter_mut().chain([&mut first]) {
                for companion in level.companions.iter_mut().chain(level.coat.as_deref_mut()) {
                    copy_values(&values, &mut companion.manifest);
                    super::unreal::describe_material(companion)?;
                }
                copy_values(&values, &mut level.manifest);
                super::unreal::describe_material(level)?;
            }
        }
        let mut companions = first.adopt_companions();
        for (mut own, level) in far.into_iter().zip(levels) {
            let mut borrowed = own.borrow_materials(&first);
            companions.extend(own.adopt_companions());
            borrowed.resize(own.manifest.materials.len(), OWN);
            first.manifest.levels.push(Level {
                distance: level.distance * engine.units_a_metre(),
                mesh: own.manifest.mesh.clone(),
                suffix: own.suffix(),
                uv_sets: own.manifest.uv_sets,
                materials: own.manifest.materials.clone(),
                borrowed,
                wiring: own.manifest.wiring.clone(),
            });
            first.maps.append(&mut own.maps);
            for warning in std::mem::take(&mut own.warnings) {
                if !first.warnings.contains(&warning) {
                    first.warnings.push(warning);
                }
            }
            first.far.push(own);
        }
        first.manifest.companions = companions;
        let hull = first.manifest.materials.iter().map(|material| &material.look).rfind(|look| look.is_hull).cloned();
        first.manifest.attach = Attach {
            refusal: refusal(mesh).unwrap_or_default(),
            by_placing: false,
            hides_mesh: !mesh.is_drawn_apart(),
            coat: first.coat.as_deref().map(|coat| coat.as_coat(hull)),
        };
        first.manifest.rig = mesh.rig.as_ref().map(|rig| manifest::Rig {
            clip: rig.playing.map(|clip| rig.clip_names().swap_remove(clip)).unwrap_or_default(),
            clip_number: rig.playing.map_or(-1, |clip| clip as i32),
            bones: rig.bones.iter().map(|bone| bone.name.clone()).collect(),
        });
        Ok(first)
    }

    /// A mesh with its companions. It adds their uniforms' names to `names`, and their motion to `bounds`.
    fn of_level(mesh: &Mesh, job: &Job, level: usize, names: &mut Bindings, bounds: &mut Bounds) -> Result<Self> {
        let mut packaged = |own: &Mesh, companion: usize| -> Result<Self> {
            let package = Self::of_mesh(own, job, [level, companion], std::mem::take(names))?;
            *names = package.program.bindings.names_only();
            bounds.include(own, &package.program, job.engine)?;
            Ok(package)
        };
        let mut package = packaged(mesh, 0)?;
        for (number, companion) in (1..).zip(&mesh.companions) {
            let companion = packaged(companion, number)?;
            package.take_in_values(&companion);
            package.companions.push(companion);
        }
        Ok(package)
    }

    /// Lists its companions' materials after its own, and gives their programs.
    fn adopt_companions(&mut self) -> Vec<Companion> {
        let mut programs = Vec::new();
        for companion in &mut self.companions {
            self.manifest.materials.extend(companion.manifest.materials.iter().cloned());
            self.maps.append(&mut companion.maps);
            self.warnings.append(&mut companion.warnings);
            programs.push(companion.as_companion());
        }
        programs
    }

    fn as_companion(&self) -> Companion {
        Companion {
            suffix: self.suffix(),
            class_name: self.class_name(),
            uv_sets: self.manifest.uv_sets,
            wiring: self.manifest.wiring.clone(),
        }
    }

    fn as_coat(&self, hull: Option<manifest::Look>) -> Coat {
        let look = self.manifest.materials[0].look.clone();
        let is_relit = !look.toon.is_empty() || look.translucency > 0.0;
        let reshapes = self.program.needs.moves || self.program.needs.cuts || look.blend != manifest::Blend::Opaque;
        Coat { program: self.as_companion(), look, hull, reshapes: reshapes || is_relit }
    }

    /// Every level, each followed by its companions, and then the coat.
    pub(super) fn all(&self) -> impl Iterator<Item = &Self> {
        let levels = std::iter::once(self).chain(&self.far);
        levels.flat_map(|level| std::iter::once(level).chain(&level.companions)).chain(self.coat.as_deref())
    }

    /// What tells its files from those of the first level's own mesh.
    pub(super) fn suffix(&self) -> String {
        if self.program.wearer == Wearer::Host {
            return "_attached".to_owned();
        }
        let level = if self.level == 1 { String::new() } else { format!("_level{}", self.level) };
        if self.companion == 0 { level } else { format!("{level}_system{}", self.companion) }
    }

    /// Those of the materials in its manifest that its own program draws.
    pub(super) fn own_materials(&self) -> impl Iterator<Item = &manifest::Material> {
        self.manifest.materials.iter().filter(|material| self.companion > 0 || material.companion.is_empty())
    }

    /// Each that needs a shader: itself, the further levels that have a material of their own, and all companions.
    pub(super) fn shaded(&self) -> impl Iterator<Item = &Self> {
        self.all().filter(|own| {
            let level = own.level.checked_sub(2).filter(|_| own.companion == 0).map(|far| &self.manifest.levels[far]);
            level.is_none_or(|level| level.borrowed[..own.own_materials().count()].contains(&OWN))
        })
    }

    /// Adds the values and textures that only a further level or a companion reads.
    fn take_in_values(&mut self, far: &Self) {
        let manifest = &mut self.manifest;
        add_new(&mut manifest.numbers, &far.manifest.numbers, |own| &own.name);
        add_new(&mut manifest.vectors, &far.manifest.vectors, |own| &own.name);
        add_new(&mut manifest.clocks, &far.manifest.clocks, |own| &own.name);
        add_new(&mut manifest.game_values, &far.manifest.game_values, |own| &own.uniform);
        add_new(&mut manifest.bones, &far.manifest.bones, |own| &own.uniform);
        add_new(&mut manifest.textures, &far.manifest.textures, |own| &own.name);
        add_new(&mut self.textures, &far.textures, |(file, _)| file);
        add_new(&mut manifest.event_lists, &far.manifest.event_lists, |list| list.name);
        for (described, texture) in far.manifest.written_textures.iter().zip(&far.written) {
            add_written(manifest, &mut self.written, &described.name, texture);
        }
        add_new(&mut manifest.globals, &far.manifest.globals, |name| name);
        manifest.reads_scene = manifest.reads_scene.max(far.manifest.reads_scene);
        manifest.margin = manifest.margin.max(far.manifest.margin);
    }

    /// Leaves out the maps of each material that the first level draws alike. Gives [`Level::borrowed`].
    fn borrow_materials(&mut self, first: &Self) -> Vec<i32> {
        let streams = |mesh: &Mesh| [names::COLOR, names::TANGENT].map(|name| mesh.attribute(name).is_some());
        // A table of corners serves only its own mesh.
        let has_corners = first.manifest.wiring.as_ref().is_some_and(|wiring| wiring.corners.is_some());
        let is_drawn_alike =
            self.program.code == first.program.code && streams(&self.mesh) == streams(&first.mesh) && !has_corners;
        let lent = used_materials(&first.mesh);
        let mut borrowed = Vec::new();
        for (slot, id) in used_materials(&self.mesh).into_iter().enumerate() {
            let is_same = |&other: &usize| {
                first.program.finishes[other] == self.program.finishes[id]
                    && first.mesh.materials[other] == self.mesh.materials[id]
            };
            let Some(lender) = lent.iter().position(is_same).filter(|_| is_drawn_alike) else {
                borrowed.push(OWN);
                continue;
            };
            borrowed.push(lender as i32);
            let look = &mut self.manifest.materials[slot];
            self.maps.retain(|(file, _)| !look.maps.values().any(|map| map.file == *file));
            *look = first.manifest.materials[lender].clone();

            let material = &mut self.mesh.materials[id];
            let mut bare = Material { name: material.name.clone(), ..Default::default() };
            // Unity's importer works out tangents only for a mesh with a normal map.
            if self.engine == Engine::Unity && material.normal_map.is_some() {
                bare.normal_map = Some(Image::from_bytes(1, 1, Role::Data, vec![128, 128, 255]).into());
            }
            *material = bare.into();
        }
        borrowed
    }
}

fn add_new<T: Clone>(known: &mut Vec<T>, more: &[T], name: impl Fn(&T) -> &str) {
    for item in more {
        if known.iter().all(|own| name(own) != name(item)) {
            known.push(item.clone());
        }
    }
}

/// Unreal's component finds parameters on one material and sets them on all, so each must have every one.
fn copy_values(from: &Manifest, to: &mut Manifest) {
    to.numbers.clone_from(&from.numbers);
    to.vectors.clone_from(&from.vectors);
    to.clocks.clone_from(&from.clocks);
    to.game_values.clone_from(&from.game_values);
    to.event_lists.clone_from(&from.event_lists);
}
