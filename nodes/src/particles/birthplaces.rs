//! The places on a mesh where particles can be born, as a table that a shader reads.
//!
//! The mesh's own layers are composed on a row of that table, as they would be on a vertex.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use kiln_graph::eval::Key;
use kiln_graph::value::field::{Column, Expr, Field, Input, NumberTable, Op, Rewriter, Texture};
use kiln_graph::value::layer::{Composed, Pose, compose_posed};
use kiln_graph::value::mesh::{Attribute, Domain, Rig, names};
use kiln_graph::value::{Buffer, Footprint, Mesh, Stored};
use kiln_graph::{Result, fail};
use kiln_shaders::library::{ClipTable, influence_of};

use super::skins::{HostPlace, posed_by_game};
use crate::events::Grouping;
use crate::geometry::column;
use crate::geometry::parts::Parts;
use crate::geometry::sampling::{Sample, samples};
use crate::geometry::weights::Influence;
use crate::layers;

/// A table's numbers are exact up to here, which the rows of a group must be.
const MAX_GROUPED_ROWS: usize = 1 << 16;
const MAX_ROWS: usize = 1 << 19;
const COLORS: &str = "kiln_birth_colors";
const ATTRIBUTES: &str = "kiln_birth_attributes";
/// The tables with what only the effect's own mesh can give.
pub const UNPORTABLE_TABLES: [&str; 2] = [COLORS, ATTRIBUTES];

#[derive(Debug)]
pub struct Birthplaces {
    /// With normals, and only the layers that move it or give it health.
    pub mesh: Mesh,
    samples: Buffer<Sample>,
    /// For each group: its first row, and the row after its last.
    ranges: Option<Buffer<[u32; 2]>>,
    pub grouping: Option<Grouping>,
    positions: Column,
    /// Whether the effect can be attached to any model, whose surface then replaces this one.
    is_portable: bool,
}

impl Birthplaces {
    /// With enough rows that a system of so many slots seldom uses one twice. `density` is for each face.
    pub fn new(mesh: &Mesh, slots: usize, density: Option<&[f32]>, grouping: Option<Grouping>) -> Result<Self> {
        let mut mesh = mesh.with_normals();
        mesh.companions.clear();
        layers::remove(&mut mesh, |layer| !layer.effect.moves() && !layer.effect.gives_health());
        let groups = grouping.and_then(|grouping| groups_of(&mesh, grouping));
        let rows = match &groups {
            Some((_, ends)) => (32 * ends.len()).clamp(4096, MAX_GROUPED_ROWS),
            None => slots.saturating_mul(8).clamp(2048, MAX_ROWS).next_power_of_two(),
        };
        let group = |face: usize| groups.as_ref().map_or(0, |(of_faces, _)| of_faces[face]);
        let samples = samples(&mesh, rows, |face| density.map_or(1.0, |density| density[face]), group);
        if samples.is_empty() {
            fail!("the mesh has no surface to be born on, or none where Density is above 0");
        }
        let first_row = |wanted: u32| samples.partition_point(|sample| group(sample.face as usize) < wanted) as u32;
        let range = |(first, &end): (u32, &u32)| [first_row(first), first_row(end)];
        let ranges = groups.as_ref().map(|(_, ends)| (0..).zip(ends).map(range).collect());
        let points = mesh.positions.clone();
        let positions =
            Column::new(points.id(), Domain::Point, 3, move || Attribute::floats(Domain::Point, points.to_vec()));
        let is_portable = density.is_none()
            && groups.is_none()
            && mesh.layers.iter().all(|layer| layer.effect.is_portable(&mesh, layer));
        let grouping = grouping.filter(|_| groups.is_some());
        Ok(Self { mesh, samples: samples.into(), grouping, ranges, positions, is_portable })
    }

    /// The row that `chance`, from 0 to 1, picks within a group, or among all rows for group -1. The second field is 1 if
    /// the group has any row, and else 0.
    fn row(&self, chance: &Field, group: Option<&Field>) -> [Field; 2] {
        let count = Field::number(self.samples.len() as f32);
        let (Some(ranges), Some(group)) = (self.ranges.clone(), group) else {
            return [(chance * count).then(Op::Floor), 1.0.into()];
        };
        let all = [0, self.samples.len() as u32];
        let last = Field::number(ranges.len() as f32);
        let table = NumberTable::lazy("kiln_birth_groups", ranges.id(), 2 * ranges.len() + 2, move |table| {
            table.extend(all.iter().chain(ranges.as_flattened()).map(|&row| row as f32));
        });
        let entry = (group + 1.5).then(Op::Floor).clamp(0.0, last) * 2.0;
        let first = table.number(entry.clone());
        let end = table.number(entry + 1.0);
        let row = (&first + chance * (&end - &first)).then(Op::Floor).with(Op::Minimum, count - 1.0);
        [row, end.reaches(first + 0.5)]
    }

    /// The pose that its rig gives it, on the timeline or in a game.
    fn pose(&self) -> Pose {
        let Some(rig) = &self.mesh.rig else { return Pose::still() };
        let clip = ClipTable::new(rig);
        let played = if rig.playing.is_some() { clip.pose(&self.mesh, rig) } else { Pose::still() };
        let saved = [Input::Position.into(), Input::Normal.into()];
        let [position, normal] = posed_by_game(saved, influence_of(&self.mesh), [played.position, played.normal]);
        Pose { position, normal, ..Pose::still() }
    }

    /// A column's value at each place.
    fn values(&self, column: &Column) -> Vec<Vec4> {
        let (mesh, attribute) = (&self.mesh, column.attribute());
        let rigged = mesh.attribute(Rig::BONES).zip(mesh.attribute(Rig::WEIGHTS));
        let value = |sample: &Sample| match rigged {
            Some(rig @ (bones, _)) if bones.id() == attribute.id() => {
                self.influence_at(sample, rig).bones.map(|bone| bone as f32).into()
            }
            Some(rig @ (_, weights)) if weights.id() == attribute.id() => self.influence_at(sample, rig).weights.into(),
            _ => sample.read(mesh, attribute),
        };
        self.samples.iter().map(value).collect()
    }

    /// Bones cannot be blended across a triangle, so each place gets its own strongest.
    fn influence_at(&self, sample: &Sample, (bones, weights): (&Attribute, &Attribute)) -> Influence {
        let pulls = sample.corners().flat_map(|(corner, share)| {
            let [bones, weights] = [bones, weights]
                .map(|attribute| attribute.get(self.mesh.element(attribute.domain, sample.face as usize, corner)));
            Influence::stored(bones, weights).pulls().map(move |(bone, weight)| (bone, weight * share))
        });
        Influence::strongest(pulls).unwrap_or(Influence::of_bone(0))
    }

    /// Whether it is the mesh's first UV set, or a layer's copy of that.
    fn is_first_uv_set(&self, column: &Column) -> bool {
        let mut uvs = self.mesh.attributes.iter().filter(|(name, _)| name.rsplit('.').next() == Some(&names::uv(0)));
        uvs.any(|(_, uv_set)| Column::of(uv_set).key() == column.key())
    }

    /// The linear colour of the material, its map and the vertices at a place.
    fn color_at(&self, sample: &Sample) -> Vec3 {
        let mesh = &self.mesh;
        let id = mesh.ids(names::MATERIAL, Domain::Face).map_or(0, |ids| ids[sample.face as usize] as usize);
        let plain = mesh.plain_material();
        let material = mesh.materials.get(id).map_or(&plain, |material| material);
        let mut color =
            material.base_color * mesh.attribute(names::COLOR).map_or(Vec4::ONE, |colors| sample.read(mesh, colors));
        if let Some(map) = &material.base_color_map
            && let Some(uvs) = mesh.attribute(&names::uv(map.uv_set))
        {
            color *= map.sample(map.transform.transform_point2(Vec2::from_slice(&sample.read(mesh, uvs).to_array())));
        }
        color.truncate()
    }
}

/// Each face's group, and for each group the one after the last that belongs with it.
fn groups_of(mesh: &Mesh, grouping: Grouping) -> Option<(Vec<u32>, Vec<u32>)> {
    match grouping {
        Grouping::Branch => {
            let ids = mesh.ids(names::BRANCH, Domain::Point)?;
            let ends = mesh.hierarchy.as_ref()?.branches.iter().map(|branch| branch.family_end).collect();
            Some((mesh.faces.iter().map(|points| ids[points[0] as usize]).collect(), ends))
        }
        Grouping::Part => {
            let Parts { of_faces, names } = Parts::of(mesh);
            Some((of_faces, (1..=names.len() as u32).collect()))
        }
    }
}

impl Stored for Birthplaces {
    fn measure(&self, footprint: &mut Footprint) {
        self.mesh.measure(footprint);
        footprint.add(&self.samples);
    }
}

/// One particle's place on the mesh. The table gets a column for each number that is read through it.
pub struct Birthplace {
    all: Arc<Birthplaces>,
    row: Field,
    /// 0 where the event's group has no place.
    pub exists: Field,
    composed: Composed,
    host: Option<HostPlace>,
    /// Set once a field reads an attribute that another model would not have.
    is_tied_to_mesh: Cell<bool>,
    columns: RefCell<Vec<(Column, usize)>>,
    /// Stands for the table until all its columns are known.
    placeholder: Texture,
}

impl Birthplace {
    /// `chance` picks its row, and `host` takes its place on a model that the effect is attached to.
    pub fn new(all: &Arc<Birthplaces>, chance: &Field, group: Option<&Field>, host: HostPlace) -> Result<Self> {
        let [row, exists] = all.row(chance, group);
        let host = all.is_portable.then_some(host);
        let pose = if all.is_portable { HostPlace::pose(&all.pose()) } else { all.pose() };
        Ok(Self {
            all: all.clone(),
            placeholder: NumberTable::lazy("kiln_unfinished", row.key(), 1, |_| {}),
            row,
            exists,
            composed: compose_posed(&all.mesh, &all.mesh.layers, pose)?,
            host,
            is_tied_to_mesh: Cell::new(!all.is_portable),
            columns: RefCell::default(),
        })
    }

    fn number(&self, column: &Column, component: usize) -> Field {
        let mut columns = self.columns.borrow_mut();
        let known = columns.iter().position(|(known, axis)| known.key() == column.key() && *axis == component);
        let index = known.unwrap_or_else(|| {
            columns.push((column.clone(), component));
            columns.len() - 1
        });
        let stored = self.placeholder.number(&self.row + Field::number((index * self.all.samples.len()) as f32));
        match &self.host {
            Some(host) if self.all.is_first_uv_set(column) => host.uv(component, &stored),
            _ => stored,
        }
    }

    fn vector(&self, column: &Column, width: usize) -> Field {
        let numbers = (0..column.width().min(width.max(1))).map(|axis| self.number(column, axis));
        Field::vector(Vec::from_iter(numbers)).widened(width)
    }

    /// A field of the mesh's layers, with `earlier` giving its clocks and Game Values at the birth.
    fn composed_at_birth(&self, field: &Field, earlier: impl Fn(&Field) -> Option<Field>) -> Field {
        let normals = self.all.mesh.attribute(names::NORMAL).map(Column::of);
        field.rewritten(|term| match term.expr() {
            Expr::Input(Input::Position) => Some(self.vector(&self.all.positions, 3)),
            Expr::Input(Input::Normal) => Some(self.vector(normals.as_ref()?, 3).normalized()),
            Expr::Input(Input::Tangent) => Some(Vec3::X.into()),
            Expr::Input(Input::Provided(name, _)) => self.host.as_ref()?.read(name),
            Expr::Column(column, component) => Some(self.number(column, *component)),
            _ => earlier(term),
        })
    }

    /// The position, the same in the saved pose, the normal and the health.
    pub fn vertex(&self, earlier: impl Fn(&Field) -> Option<Field>) -> [Field; 4] {
        let Composed { position, saved_position, normal, health, .. } = &self.composed;
        [position, saved_position, normal, health].map(|field| self.composed_at_birth(field, &earlier))
    }

    /// An attribute or the bounds of the mesh, at this place. `None` for any other input.
    pub fn read(&self, input: &Input) -> Result<Option<Field>> {
        let mesh = &self.all.mesh;
        let attribute = match input {
            Input::Attribute(name, _) => column::read(mesh, name)?,
            Input::Derived(derived) => derived.on(mesh)?,
            Input::Least => return Ok(mesh.bounds().map(|bounds| Field::extent(bounds)[0].clone())),
            Input::Greatest => return Ok(mesh.bounds().map(|bounds| Field::extent(bounds)[1].clone())),
            _ => return Ok(None),
        };
        let column = Column::of(&attribute);
        if !self.all.is_first_uv_set(&column) {
            self.is_tied_to_mesh.set(true);
        }
        Ok(Some(self.vector(&column, input.width())))
    }

    pub fn color(&self) -> Field {
        let all = self.all.clone();
        let table = NumberTable::lazy(COLORS, all.samples.id(), 3 * all.samples.len(), move |table| {
            table.extend(all.samples.iter().flat_map(|sample| all.color_at(sample).to_array()));
        });
        Field::vector([0.0, 1.0, 2.0].map(|axis| table.number(&self.row * 3.0 + axis)))
    }

    /// Makes the table, and has these fields read it.
    pub fn finish(&self, fields: &mut [&mut Field]) -> Result<()> {
        let all = self.all.clone();
        let columns = self.columns.borrow().clone();
        let length = columns.len() * all.samples.len();
        NumberTable::check_length(length, "the attributes of the birthplaces")?;
        // By their content, since an Emit that follows keyframes finds the same places again in each frame.
        let places = (Key::of_bytes(bytemuck::cast_slice(&all.samples)), all.mesh.faces.corners.id());
        let sources = (places, Vec::from_iter(columns.iter().map(|(column, axis)| (column.key(), *axis))));
        let name = if self.is_tied_to_mesh.get() { ATTRIBUTES } else { "kiln_birthplaces" };
        let table = NumberTable::lazy(name, sources, length, move |table| {
            for alike in columns.chunk_by(|(one, _), (next, _)| one.key() == next.key()) {
                let values = all.values(&alike[0].0);
                for (_, axis) in alike {
                    table.extend(values.iter().map(|value| value[*axis]));
                }
            }
        });
        let placeholder = Field::from(self.placeholder.clone());
        let mut rewriter = Rewriter::new(|term: &Field| (*term == placeholder).then(|| table.clone().into()));
        for field in fields {
            **field = rewriter.apply(field);
        }
        Ok(())
    }
}
