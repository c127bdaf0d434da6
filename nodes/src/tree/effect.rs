//! Hits and wind on a mesh's hierarchy. It works on the hierarchy as the mesh has it now, so one table serves a forest.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec4};
use kiln_graph::value::field::{
    Clock, Column, EventList, Field, Function, Input, Meaning, NumberTable, Op, Pace, Reading, Texture, Uniform,
};
use kiln_graph::value::layer::{Effect, Fields, Instance, Layer, Motion, Order, Poser};
use kiln_graph::value::mesh::{Attribute, Domain, Hierarchy, names};
use kiln_graph::value::{Buffer, Footprint, Mesh, Stored};
use kiln_graph::{Result, fail};
use kiln_shaders::table::Table;

use super::bend_cpu;
use super::forces::{Hit, Wind, placed_hits, rotation_of};
use crate::events;

pub static HITS: EventList = EventList { name: events::HIT, capacity: 32, unreal_capacity: 4, has_strength: false };

static BEND: Function = Function {
    name: "kiln_bend",
    source: include_str!("bend.wgsl"),
    samples: 12,
    result: &[("position", 3), ("rotation", 4)],
    on_cpu: Some(|numbers, textures, result| bend_cpu::bend(textures[0], numbers, result)),
    reads_events: true,
    event_list: Some(&HITS),
    ..Function::PLAIN
};

/// How much of its strength a hit has at a branch's base. At the tip it has all. `bend.wgsl` has the same.
pub const LEVERAGE_AT_BASE: f32 = 0.12;
/// The seconds by which the wind is ahead for each metre from the origin. The direction is skew, so that trees in a row
/// never sway in step, and the size is small, so that gusts pass through a wood as waves.
const WIND_STAGGER: Vec3 = Vec3::new(0.61, 0.23, 0.97);
pub const NUMBERS_A_BRANCH: usize = 12;
pub const NUMBERS_A_HIT: usize = 5;

/// How a branch moves.
#[derive(Clone, Copy, Debug)]
pub struct BranchMotion {
    pub pivot: Vec3,
    /// -1 for a trunk.
    pub parent: i32,
    /// The unit direction from its pivot to its tip.
    pub chord: Vec3,
    pub attach_u: f32,
    /// The radians that a unit of force turns it by, and the radians a second of its swing.
    pub give: f32,
    pub pace: f32,
    /// Its radius as a share of its trunk's.
    pub thickness: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BendEffect {
    /// In order of time.
    pub hits: Buffer<Hit>,
    /// How fast a swing decays, for each radian of it.
    pub damping: f32,
    /// These scale the hits that a game adds. They are part of `hits` already.
    pub flexibility: f32,
    pub speed: f32,
    pub wind: Option<Wind>,
}

impl Default for BendEffect {
    fn default() -> Self {
        Self { hits: Buffer::default(), damping: 0.13, flexibility: 1.0, speed: 1.0, wind: None }
    }
}

impl BendEffect {
    /// The table that `kiln_bend` reads.
    fn table(&self, hierarchy: &Hierarchy) -> Result<Texture> {
        let count = hierarchy.branches.len();
        let mut hits: Vec<Hit> = self.hits.iter().filter(|hit| (hit.branch as usize) < count).copied().collect();
        let length = NUMBERS_A_BRANCH * count + NUMBERS_A_HIT * hits.len();
        NumberTable::check_length(length, "the branches and hits")?;
        let sources = (hierarchy.branches.id(), self.hits.id());
        let hierarchy = hierarchy.clone();
        Ok(NumberTable::lazy("kiln_branches", sources, length, move |table| {
            hits.sort_by_key(|hit| hit.branch);
            let first_hit = |branch: u32| {
                NUMBERS_A_BRANCH * count + NUMBERS_A_HIT * hits.partition_point(|hit| hit.branch < branch)
            };
            for (index, branch) in (0..).zip(branch_table(&hierarchy)) {
                table.extend(branch.pivot.to_array());
                table.extend(branch.chord.to_array());
                table.extend([branch.attach_u, branch.give, branch.pace]);
                table.push_whole((branch.parent + 1) as u32);
                table.push_whole(first_hit(index) as u32);
                table.push_whole(first_hit(index + 1) as u32);
            }
            for hit in &hits {
                table.extend([hit.time as f32, hit.pace]);
                table.extend(hit.turn.to_array());
            }
        }))
    }
}

/// 0 while a game has turned the timeline's hits off.
pub fn plays_timed_hits() -> Field {
    Uniform::number("kiln_timed_hits", 1.0)
}

/// For each point, the UV of its branch's entry.
pub fn branch_column(mesh: &Mesh) -> Option<Column> {
    let table = Table::for_entries(mesh.hierarchy.as_ref()?.branches.len());
    let ids = mesh.attribute(names::BRANCH).filter(|ids| ids.domain == Domain::Point)?.clone();
    Some(Column::new(("branch", ids.id(), table.texels()), Domain::Point, 2, move || {
        Attribute::floats(Domain::Point, ids.words().iter().map(|&id| table.uv(id as usize)).collect())
    }))
}

/// For each point, its `curve_u` and how far along a leaf it lies.
pub fn along_column(mesh: &Mesh) -> Option<Column> {
    let on_points = |name| mesh.attribute(name).filter(|attribute| attribute.domain == Domain::Point).cloned();
    let (along, leaf) = on_points(names::CURVE_U).zip(on_points(names::LEAF))?;
    let points = 0..mesh.positions.len();
    Some(Column::new(("along", along.id(), leaf.id()), Domain::Point, 2, move || {
        let pair = |point| Vec2::new(along.get(point).x, leaf.get(point).x.max(0.0));
        Attribute::floats(Domain::Point, points.map(pair).collect())
    }))
}

/// From 0 to 1, how far each vertex has broken off. A broken branch no longer sways with the tree.
pub fn looseness(mesh: &Mesh) -> Option<Field> {
    let of_layers = mesh.layers.iter().filter_map(|layer| layer.effect.looseness(mesh, layer));
    of_layers.reduce(|first, second| first.with(Op::Maximum, second))
}

impl Effect for BendEffect {
    fn equals(&self, other: &Layer) -> bool {
        other.effect() == Some(self)
    }

    fn name(&self) -> &'static str {
        if self.wind.is_some() && self.hits.is_empty() { "Wind" } else { "Bend" }
    }

    fn fields(&self, mesh: &Mesh, layer: &Layer) -> Result<Fields> {
        let (Some(hierarchy), Some(branches), Some(along)) = (&mesh.hierarchy, branch_column(mesh), along_column(mesh))
        else {
            fail!("the mesh has lost its hierarchy");
        };
        let entries = Table::for_entries(hierarchy.branches.len());
        let branch = entries.entry_field(&branches.into());
        let branch = if layer.copies(mesh).is_some() { (branch + 1.0) * Input::Covered - 1.0 } else { branch };
        let along = Field::from(along);
        let wind = self.wind.clone().unwrap_or_else(Wind::calm);
        let clock = Clock::new(Pace::Timeline, wind.speed.into());
        // A copy that moves keeps the phase of its home, or its wind would race.
        let ahead = crate::layers::home().dot(WIND_STAGGER) * Field::number(wind.speed);
        let air = Field::vector([
            Uniform::clock("kiln_wind_time", clock.reading(Reading::WithinLap)) + ahead,
            Uniform::clock("kiln_wind_laps", clock.reading(Reading::Laps)),
            Uniform::unless_driven("kiln_gusts", Meaning::Plain, &wind.gusts),
            Uniform::unless_driven("kiln_flutter", Meaning::Plain, &wind.flutter),
        ]);
        // A game's hit must swing a branch once, however many layers bend it.
        let mut later = mesh.layers.iter().skip_while(|other| other.id != layer.id).skip(1);
        let is_bent_again = later.any(|other| other.effect::<Self>().is_some() && other.copies(mesh).is_none());
        let swing = Field::vector([
            Field::time(),
            Uniform::number("kiln_damping", self.damping),
            plays_timed_hits(),
            f32::from(!is_bent_again).into(),
        ]);
        let bent = Field::call(
            &BEND,
            [
                self.table(hierarchy)?.into(),
                Input::Position.into(),
                Field::vector([branch, along.component(0), along.component(1)]),
                Uniform::unless_driven("kiln_wind", Meaning::Direction, &wind.push),
                air,
                swing,
                Field::vector([
                    Field::number(entries.size().x),
                    Field::number(entries.size().y),
                    Uniform::number("kiln_flexibility", self.flexibility),
                    Uniform::number("kiln_speed", self.speed),
                ]),
                Input::Delay.into(),
            ],
        );
        let mut position = bent.member(0);
        let mut rotation = bent.member(1);
        if let Some(loose) = looseness(mesh) {
            position = position.mix(Input::Position, &loose);
            rotation = rotation.mix(Field::literal(Vec4::W, 4), &loose);
            rotation = &rotation / rotation.then(Op::Length);
        }
        Ok(Fields { motion: Motion::Turn { position, rotation }, ..Fields::default() })
    }

    fn furthest_move(&self, mesh: &Mesh) -> Option<f32> {
        mesh.bounds().map(|[min, max]| min.distance(max))
    }

    fn follows_game(&self) -> bool {
        self.wind.iter().flat_map(Wind::fields).any(|field| field.depends().game)
    }

    fn moves(&self) -> bool {
        true
    }

    fn order(&self) -> Order {
        Order::InPlace
    }

    fn follows_time(&self) -> bool {
        let blows = |wind: &Wind| wind.push.depends().time || wind.push.at(0.0).truncate() != Vec3::ZERO;
        !self.hits.is_empty() || self.wind.as_ref().is_some_and(blows)
    }

    fn keeps_its_space(&self) -> bool {
        false
    }

    fn placed(&self, transform: Affine3A) -> Option<Arc<dyn Effect>> {
        let rotation = rotation_of(transform);
        let axes = [rotation.x_axis, rotation.y_axis, rotation.z_axis].map(Field::triple);
        let wind = self.wind.clone().map(|wind| Wind { push: wind.push.through(&axes), ..wind });
        let hits = placed_hits(&self.hits, &[Instance { transform, first_branch: 0 }]);
        Some(Arc::new(Self { hits, wind, ..*self }))
    }

    /// One wind blows on all the copies.
    fn copied(&self, copies: &[Instance]) -> Result<Option<Arc<dyn Effect>>> {
        NumberTable::check_length(NUMBERS_A_HIT * self.hits.len() * copies.len(), "the copies' hits")?;
        Ok(Some(Arc::new(Self { hits: placed_hits(&self.hits, copies), ..self.clone() })))
    }

    fn poser(&self) -> Option<Poser> {
        Some(super::pose::pose)
    }

    fn sways(&self) -> bool {
        true
    }

    fn state_name(&self) -> Option<&'static str> {
        Some("Bend or Wind")
    }

    fn check_level(&self, mesh: &Mesh, far: &Mesh, far_layer: &Layer) -> Result<()> {
        if mesh.hierarchy != far.hierarchy {
            fail!("it has other branches than Mesh");
        }
        if far_layer.effect::<Self>().is_some_and(|other| other.hits != self.hits) {
            fail!("it has other hits than Mesh");
        }
        Ok(())
    }
}

impl Stored for BendEffect {
    fn measure(&self, footprint: &mut Footprint) {
        footprint.add(&self.hits);
    }
}

/// Thin branches give more and swing faster. Thickness is measured against the trunk's, so scale does not matter.
pub fn branch_table(hierarchy: &Hierarchy) -> Vec<BranchMotion> {
    let mut trunk_radius = 0.0;
    let entries = hierarchy.branches.iter().map(|branch| {
        if branch.parent.is_none() {
            trunk_radius = branch.radius;
        }
        let thickness = if trunk_radius > 0.0 { (branch.radius / trunk_radius).clamp(0.02, 1.0) } else { 1.0 };
        BranchMotion {
            pivot: branch.pivot,
            parent: branch.parent.map_or(-1, |parent| parent as i32),
            chord: (branch.tip - branch.pivot).normalize_or(branch.direction),
            attach_u: branch.attach_u,
            give: 0.08 + 0.5 * (1.0 - thickness.sqrt()),
            pace: 5.0 / thickness.sqrt().sqrt() * (2.0 - thickness),
            thickness,
        }
    });
    entries.collect()
}
