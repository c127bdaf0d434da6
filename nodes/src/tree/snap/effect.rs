//! The layer that lets a broken branch fall as one piece. It works on the hierarchy as the mesh has it now.

use glam::Vec3;
use kiln_graph::value::field::{Field, Function, Input, NumberTable, Op, Texture};
use kiln_graph::value::layer::{Effect, Fields, Layer, Motion, Order};
use kiln_graph::value::mesh::{Domain, names};
use kiln_graph::value::{Footprint, Mesh, Stored};
use kiln_graph::{Result, fail};
use kiln_shaders::table::Table;

use super::falls;
use crate::tree::effect::{BendEffect, branch_column};

/// The texture that a player writes: see `game.wgsl`.
pub const SNAPS: &str = "kiln_snaps";
const TEXTURE_WIDTH: usize = 128;
/// The seconds for which a branch bends before it gives way.
pub const HOLDS_FOR: f32 = 0.1;
/// The seconds that a broken branch takes to stop swaying, and to settle once it has landed.
const CALMING: f32 = 0.4;
pub const NEVER: f32 = 1e9;

/// Outside a game, no branch has been broken by one.
static GAME_SNAP: Function = Function {
    name: "kiln_game_snap",
    source: include_str!("snap.wgsl"),
    samples: 2,
    result: &[("", 2)],
    on_cpu: Some(|_, _, result| result.fill(-1.0)),
    reads_events: true,
    ..Function::PLAIN
};

#[derive(Clone, Debug, PartialEq)]
pub struct SnapEffect {
    pub above: f32,
    pub gravity: f32,
}

/// When a branch comes down. `root` is the one that was hit: itself, or an ancestor that takes it along.
#[derive(Clone, Copy, Debug)]
pub struct Snap {
    pub time: f32,
    pub root: u32,
}

impl SnapEffect {
    /// For each branch.
    pub fn timed_snaps(&self, mesh: &Mesh) -> Vec<Option<Snap>> {
        let Some(hierarchy) = &mesh.hierarchy else { return Vec::new() };
        // Trees that have been merged each bring their own Bend.
        let bends = mesh.layers.iter().filter_map(Layer::effect::<BendEffect>);
        let mut hits = Vec::from_iter(bends.flat_map(|bend| bend.hits.iter()));
        hits.sort_by(|a, b| a.time.total_cmp(&b.time));
        let mut snaps = vec![None; hierarchy.branches.len()];
        for hit in hits.into_iter().filter(|hit| hit.strength.abs() > self.above) {
            let branch = hierarchy.branches.get(hit.branch as usize).filter(|branch| branch.parent.is_some());
            let family = branch.map_or(0..0, |branch| hit.branch as usize..branch.family_end as usize);
            for snap in &mut snaps[family] {
                snap.get_or_insert(Snap { time: hit.time as f32 + HOLDS_FOR, root: hit.branch });
            }
        }
        snaps
    }

    /// For each vertex: the branch that it falls with, and the seconds since that broke off, or 0.
    fn root_and_age(&self, mesh: &Mesh) -> Result<[Field; 2]> {
        let (Some(hierarchy), Some(column)) = (&mesh.hierarchy, branch_column(mesh)) else {
            fail!("the mesh has lost its hierarchy");
        };
        let count = hierarchy.branches.len();
        let branch = Table::for_entries(count).entry_field(&column.into());
        let snaps = self.timed_snaps(mesh);
        let rows = snaps.iter().flat_map(|snap| snap.map_or([NEVER, 0.0], |snap| [snap.time, snap.root as f32]));
        let numbers = Vec::from_iter(rows);
        let sources = Vec::from_iter(numbers.iter().map(|number| number.to_bits()));
        let timed = NumberTable::lazy("kiln_timed_snaps", sources, 2 * count, move |table| table.extend(numbers));
        let timed_age = Field::cued_time() - timed.number(&branch * 2.0);

        let size = [TEXTURE_WIDTH, (2 * count).div_ceil(TEXTURE_WIDTH)];
        let written = Texture::from_texels(SNAPS, (SNAPS, count), size, |_| [0; 3]).written();
        let now = Field::lap_time();
        let of_game = Field::call(&GAME_SNAP, [written.into(), branch.clone(), now]);
        let is_of_game = of_game.component(0).reaches(0.0);
        let root = timed.number(branch * 2.0 + 1.0).mix(of_game.component(0), &is_of_game);
        Ok([root, timed_age.with(Op::Maximum, 0.0).mix(of_game.component(1), is_of_game)])
    }
}

/// For each branch: its pivot, how far that moves, and its turn as an axis times radians.
fn fall_table(mesh: &Mesh) -> Result<Texture> {
    let ids = mesh.attribute(names::BRANCH).filter(|ids| ids.domain == Domain::Point).cloned();
    let Some((hierarchy, ids)) = mesh.hierarchy.clone().zip(ids) else { fail!("the mesh has lost its hierarchy") };
    let positions = mesh.positions.clone();
    let length = 9 * hierarchy.branches.len();
    NumberTable::check_length(length, "the branches")?;
    let sources = (hierarchy.branches.id(), positions.id(), ids.id());
    let table = NumberTable::lazy("kiln_branch_falls", sources, length, move |table| {
        for (branch, fall) in hierarchy.branches.iter().zip(falls::of(&hierarchy, &positions, ids.words())) {
            table.extend([branch.pivot, fall.offset, fall.rotation.to_scaled_axis()].iter().flat_map(Vec3::to_array));
        }
    });
    Ok(table.spanning_levels())
}

impl Effect for SnapEffect {
    fn name(&self) -> &'static str {
        "Snap"
    }

    fn fields(&self, mesh: &Mesh, _: &Layer) -> Result<Fields> {
        let [root, age] = self.root_and_age(mesh)?;
        let table = fall_table(mesh)?;
        let [pivot, way, turn] = [0.0, 3.0, 6.0]
            .map(|first| Field::vector([0.0, 1.0, 2.0].map(|axis| table.number(&root * 9.0 + (first + axis)))));
        let drop = way.component(1).then(Op::Absolute);
        let lasts = (&drop * Field::number(2.0 / self.gravity)).then(Op::Root).with(Op::Maximum, CALMING);
        let share = (&age / &lasts).then(Op::Saturate);
        let settling = ((age - lasts) * CALMING.recip()).then(Op::Saturate);
        let hop = &settling * settling.complement() * drop * 0.12;
        let offset = way * Field::vector([share.clone(), &share * &share, share.clone()]) + hop * Vec3::Y;
        let rotation = Field::rotation(&turn.normalized(), &(turn.then(Op::Length) * share.eased()));
        let arm = Field::from(Input::Position) - pivot;
        Ok(Fields {
            motion: Motion::Rigid { offset: offset + (arm.turned(&rotation) - arm), rotation },
            ..Fields::default()
        })
    }

    fn follows_time(&self) -> bool {
        true
    }

    fn moves(&self) -> bool {
        true
    }

    fn order(&self) -> Order {
        Order::InPlace
    }

    fn looseness(&self, mesh: &Mesh, _: &Layer) -> Option<Field> {
        let [_, age] = self.root_and_age(mesh).ok()?;
        Some((age * CALMING.recip()).then(Op::Saturate).eased())
    }

    fn furthest_move(&self, mesh: &Mesh) -> Option<f32> {
        mesh.bounds().map(|[min, max]| min.distance(max))
    }

    fn keeps_its_space(&self) -> bool {
        false
    }

    fn state_name(&self) -> Option<&'static str> {
        Some(self.name())
    }

    fn equals(&self, other: &Layer) -> bool {
        other.effect() == Some(self)
    }
}

impl Stored for SnapEffect {
    fn measure(&self, _: &mut Footprint) {}
}
