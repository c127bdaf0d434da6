//! The health of a mesh's parts, which cracks them and at last takes them away.

use kiln_graph::eval::Key;
use kiln_graph::text::counted;
use kiln_graph::value::field::{Column, Field, Input, NumberTable, Op, Texture};
use kiln_graph::value::layer::{Effect, Fields, Layer};
use kiln_graph::value::mesh::{Groups, names};
use kiln_graph::value::{Buffer, Footprint, Image, Mesh, Role, Stored};
use kiln_graph::{Result, fail};
use kiln_shaders::table::Table;

use super::functions::{CRACKED, PART_HEALTH, WOUNDED};
use super::part_ids::PartIds;
use crate::geometry::parts::Parts;

/// The texture that a player writes, with a byte for each part.
pub const HEALTH: &str = "kiln_health";
/// How many shards lie across a usual part.
const SHARDS_A_PART: f32 = 1.0;

/// The health of each of the mesh's parts.
#[derive(Clone, Debug, PartialEq)]
pub struct Visibility {
    /// 8-bit grey, one texel for each part.
    pub table: Image,
}

impl Visibility {
    pub fn new(health: &[f64]) -> Self {
        let table = Table::for_entries(health.len());
        Self { table: Image::from_bytes(table.width, table.height, Role::Data, health_bytes(health, table)) }
    }

    /// What no part owns is always whole.
    pub fn health(&self, part: u32) -> f32 {
        if (part as usize) < self.table.texel_count() { self.table.stored(part as usize).x } else { 1.0 }
    }
}

/// What one event does to one part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wound {
    /// The second by which it has had its full effect, and the seconds before that over which it builds up.
    pub time: f64,
    pub span: f64,
    pub part: u32,
    pub amount: f32,
}

/// Harm that the graph drives: each part loses its share of the amount.
#[derive(Clone, Debug)]
pub struct Harm {
    pub shares: Buffer<f64>,
    pub amount: Field,
}

#[derive(Clone, Debug)]
pub struct VisibilityEffect {
    /// For each part, before harm and wounds.
    pub health: Buffer<f64>,
    pub harms: Vec<Harm>,
    /// In order of time.
    pub wounds: Buffer<Wound>,
    /// The table at the time of the evaluation.
    pub record: Visibility,
}

/// A living part never rounds down to 0.
pub fn health_byte(health: f64) -> u8 {
    ((health * 255.0) as u8).max(u8::from(health > 0.0))
}

/// The health that a texel's red stands for. The nudge makes [`health_byte`] give the same byte back.
pub fn health_of_texel(red: f32) -> f64 {
    if red > 0.0 { (f64::from(red) + 1e-6).min(1.0) } else { 0.0 }
}

/// A byte for each of a table's texels. Those after the parts' are whole.
fn health_bytes(health: &[f64], table: Table) -> Vec<u8> {
    let mut bytes: Vec<u8> = health.iter().copied().map(health_byte).collect();
    bytes.resize(table.texels(), 255);
    bytes
}

/// Three blows of a third must not leave a sliver alive.
pub fn health_after(health: f64, loss: f64) -> f64 {
    Some(health - loss).filter(|left| *left > 1e-6).map_or(0.0, |left| left.min(1.0))
}

impl VisibilityEffect {
    /// Its record shows the health at `time`.
    pub fn new(health: Buffer<f64>, harms: Vec<Harm>, wounds: Buffer<Wound>, time: f64) -> Self {
        let mut effect = Self { health, harms, wounds, record: Visibility::new(&[]) };
        effect.record = Visibility::new(&effect.health_at(time));
        effect
    }

    pub fn health_at(&self, time: f64) -> Vec<f64> {
        let mut health = self.health.to_vec();
        for harm in &self.harms {
            let amount = f64::from(harm.amount.at(time).x);
            for (health, share) in health.iter_mut().zip(harm.shares.iter()) {
                *health = health_after(*health, share * amount);
            }
        }
        for wound in self.wounds.iter() {
            let share = if time >= wound.time { 1.0 } else { 1.0 - (wound.time - time) / wound.span };
            if share > 0.0 {
                let left = &mut health[wound.part as usize];
                *left = health_after(*left, share * f64::from(wound.amount));
            }
        }
        health
    }

    fn parts(&self, mesh: &Mesh) -> PartIds {
        PartIds::new(mesh, mesh.attribute(names::PART), self.health.len())
    }

    /// Faces with no owner have a texel of their own, which is always whole.
    pub fn table(&self, mesh: &Mesh) -> Table {
        self.parts(mesh).table
    }

    /// For each face, the UV of its part's entry.
    pub fn part_column(&self, mesh: &Mesh) -> Column {
        self.parts(mesh).column()
    }

    /// The table that `kiln_wounded` reads.
    fn wound_table(&self, table: Table) -> Result<Texture> {
        let entries = table.texels();
        let length = entries + 1 + 3 * self.wounds.len();
        NumberTable::check_length(length, "the timed damage")?;
        let wounds = self.wounds.clone();
        Ok(NumberTable::lazy("kiln_wounds", (wounds.id(), entries), length, move |numbers| {
            let by_part = Groups::new(entries, wounds.iter().map(|wound| wound.part));
            let mut first = entries + 1;
            for of_part in by_part.iter() {
                numbers.push_whole(first as u32);
                first += 3 * of_part.len();
            }
            numbers.push_whole(first as u32);
            for &index in by_part.iter().flatten() {
                let wound = wounds[index as usize];
                numbers.push_time(wound.time);
                numbers.extend([wound.span as f32, wound.amount]);
            }
        }))
    }
}

impl Effect for VisibilityEffect {
    fn equals(&self, other: &Layer) -> bool {
        other.effect::<Self>().is_some_and(|other| self.record == other.record)
    }

    fn name(&self) -> &'static str {
        "Visibility Mask"
    }

    fn fields(&self, mesh: &Mesh, _: &Layer) -> Result<Fields> {
        let parts = self.parts(mesh);
        let table = parts.table;
        let uv = Field::from(parts.column());
        let bytes = health_bytes(&self.health, table);
        let size = [table.width, table.height];
        let texture = Texture::from_texels(HEALTH, Key::of_bytes(&bytes), size, move |texel| [bytes[texel]; 3]);
        let mut health = Field::call(&PART_HEALTH, [texture.written().into(), uv.clone()]);
        for harm in &self.harms {
            let shares = harm.shares.clone();
            let share = parts.column_of(shares.id(), move |part| shares.get(part).map_or(0.0, |&share| share as f32));
            health = (health - &harm.amount * share).then(Op::Saturate);
            health = &health * health.reaches(1e-5);
        }
        if !self.wounds.is_empty() {
            health =
                Field::call(&WOUNDED, [self.wound_table(table)?.into(), parts.entry(), health, Field::cued_time()]);
        }

        let left = health.interpolated();
        let across = mesh.bounds().map_or(1.0, |[min, max]| min.distance(max).max(1e-6));
        let shards_a_metre = Field::number(SHARDS_A_PART * (self.health.len().max(4) as f32).sqrt() / across);
        let shade = Field::call(&CRACKED, [shards_a_metre * Input::Position, left.complement()]);
        Ok(Fields {
            color: Some(shade * Input::Color),
            emission: Some(&left * Input::Emission),
            health: Some(health),
            ..Fields::default()
        })
    }

    fn follows_time(&self) -> bool {
        !self.wounds.is_empty() || self.harms.iter().any(|harm| harm.amount.depends().time)
    }

    fn keeps_its_space(&self) -> bool {
        false
    }

    fn gives_health(&self) -> bool {
        true
    }

    fn state_name(&self) -> Option<&'static str> {
        Some(self.name())
    }

    fn check_level(&self, mesh: &Mesh, far: &Mesh, far_layer: &Layer) -> Result<()> {
        let Some(other) = far_layer.effect::<Self>() else { return Ok(()) };
        let [names, far_names] = [mesh, far].map(|level| Parts::of(level).names);
        if names.len() != far_names.len() {
            fail!("it has {}, and Mesh has {}", counted(far_names.len(), "part"), names.len());
        }
        if let Some((name, far_name)) = names.iter().zip(far_names.iter()).find(|(name, far_name)| name != far_name) {
            fail!("it has the part \"{far_name}\" where Mesh has \"{name}\"");
        }
        if self.table(mesh) != other.table(far) {
            fail!(
                "just one of it and Mesh has faces that belong to no part, which Assign Parts before both would mend"
            );
        }
        if self.health != other.health || self.wounds != other.wounds || self.harms.len() != other.harms.len() {
            fail!("its parts have other health or damage than in Mesh");
        }
        Ok(())
    }
}

impl Stored for VisibilityEffect {
    fn measure(&self, footprint: &mut Footprint) {
        footprint.add(&self.health);
        footprint.add(&self.wounds);
        for harm in &self.harms {
            footprint.add(&harm.shares);
        }
        self.record.table.measure(footprint);
    }
}
