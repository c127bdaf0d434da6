//! The baked data that fields read. It is named by what it is made from, and made only when it is first needed, so
//! that a renderer can tell that it has a copy already.

use std::hash::Hash;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use glam::{Vec2, Vec4};
use rayon::prelude::*;

use super::{Field, Function, Range, Repetition};
use crate::eval::Key;
use crate::value::mesh::{Attribute, Domain};
use crate::value::{Image, Mesh, Role};
use crate::{Result, fail};

type Lazy<T> = Arc<LazyLock<T, Box<dyn FnOnce() -> T + Send>>>;

/// Floats for each element of a mesh.
#[derive(Clone)]
pub struct Column {
    key: Key,
    width: usize,
    domain: Domain,
    attribute: Lazy<Attribute>,
}

impl Column {
    /// `sources` must cover all that `make` reads.
    pub fn new(
        sources: impl Hash,
        domain: Domain,
        width: usize,
        make: impl FnOnce() -> Attribute + Send + 'static,
    ) -> Self {
        let key = Key::of((sources, domain, width));
        Self { key, width, domain, attribute: Arc::new(LazyLock::new(Box::new(make))) }
    }

    /// Ids become floats, with -1 for none.
    pub fn of(attribute: &Attribute) -> Self {
        let own = attribute.clone();
        Self::new(attribute.id(), attribute.domain, attribute.width(), move || match own.as_ids() {
            Some(ids) => Attribute::floats(own.domain, ids.iter().map(|id| id.cast_signed() as f32).collect()),
            None => own,
        })
    }

    pub fn key(&self) -> Key {
        self.key
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn domain(&self) -> Domain {
        self.domain
    }

    pub fn attribute(&self) -> &Attribute {
        &self.attribute
    }
}

impl std::fmt::Debug for Column {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} floats on each {:?}", self.width, self.domain)
    }
}

/// An attribute that is worked out from whichever mesh a field ends on. It remembers its last answer, so that
/// dragging a value further down the graph makes no new data.
#[derive(Clone, Debug)]
pub struct Derived {
    name: &'static str,
    width: usize,
    make: fn(&Mesh) -> Result<Attribute>,
    last: Arc<Mutex<Option<(Key, Attribute)>>>,
}

impl Derived {
    pub fn new(name: &'static str, width: usize, make: fn(&Mesh) -> Result<Attribute>) -> Self {
        Self { name, width, make, last: Arc::default() }
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn on(&self, mesh: &Mesh) -> Result<Attribute> {
        let attributes: Vec<_> = mesh.visible_attributes().map(|(name, attribute)| (name, attribute.id())).collect();
        let branches = mesh.hierarchy.as_ref().map(|hierarchy| hierarchy.branches.id());
        let key = Key::of((mesh.positions.id(), mesh.faces.corners.id(), attributes, branches));
        let last = || self.last.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, attribute)) = last().as_ref().filter(|(known, _)| *known == key) {
            return Ok(attribute.clone());
        }
        let attribute = (self.make)(mesh)?;
        *last() = Some((key, attribute.clone()));
        Ok(attribute)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    /// Read texel by texel. It is RGB with no alpha, which every engine loads exactly.
    Exact,
    /// Filtered by the GPU, with mips.
    Smooth { repeats: bool },
}

/// An 8-bit image that no engine may convert or compress.
#[derive(Clone)]
pub struct Texture {
    /// Its uniform's name. A second texture of this name gets a number after it.
    pub name: &'static str,
    pub size: [usize; 2],
    pub filter: Filter,
    /// A player writes to it, so each copy of the effect has its own.
    pub is_written: bool,
    /// Every level of detail reads the first level's texture of this name.
    pub spans_levels: bool,
    key: Key,
    image: Lazy<Image>,
}

impl Texture {
    /// `sources` must cover all that `bytes` reads. It gives three or four for each texel.
    pub fn new(
        name: &'static str,
        sources: impl Hash,
        [width, height]: [usize; 2],
        filter: Filter,
        bytes: impl FnOnce() -> Vec<u8> + Send + 'static,
    ) -> Self {
        let make = move || Image::from_bytes(width, height, Role::Data, bytes());
        let key = Key::of((name, sources, width, height, filter));
        Self {
            name,
            size: [width, height],
            filter,
            is_written: false,
            spans_levels: false,
            key,
            image: Arc::new(LazyLock::new(Box::new(make))),
        }
    }

    /// An exact texture, from each texel's three bytes.
    pub fn from_texels(
        name: &'static str,
        sources: impl Hash,
        size: [usize; 2],
        texel: impl Fn(usize) -> [u8; 3] + Send + Sync + 'static,
    ) -> Self {
        let texels = (0..size[0] * size[1]).into_par_iter().with_min_len(4096);
        Self::new(name, sources, size, Filter::Exact, move || texels.map(texel).collect::<Vec<_>>().into_flattened())
    }

    pub fn written(self) -> Self {
        Self { is_written: true, ..self }
    }

    pub fn spanning_levels(self) -> Self {
        Self { spans_levels: true, ..self }
    }

    pub fn key(&self) -> Key {
        self.key
    }

    pub fn image(&self) -> &Image {
        &self.image
    }

    /// The RGBA of a smooth texture, as it is stored.
    pub fn sample(&self, uv: Field) -> Field {
        let repeats = f32::from(self.filter == Filter::Smooth { repeats: true });
        Field::call(&TEXTURE_SAMPLE, [self.clone().into(), uv.widened(2), repeats.into()])
    }

    /// An entry of a [`NumberTable`].
    pub fn number(&self, index: Field) -> Field {
        Field::call(&TABLE_NUMBER, [self.clone().into(), index])
    }
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} of {:?}", self.name, self.size)
    }
}

pub static TEXTURE_SAMPLE: Function = Function {
    name: "textureSample",
    result: &[("", 4)],
    on_cpu: Some(|numbers, textures, result| {
        bilinear(textures[0], Vec2::from_slice(numbers), numbers[2] > 0.0).write_to_slice(result);
    }),
    range: Range::Between(0.0, 1.0),
    repetition: Repetition::Tiles,
    ..Function::PLAIN
};

pub static TABLE_NUMBER: Function = Function {
    name: "kiln_entry",
    result: &[("", 1)],
    on_cpu: Some(|numbers, textures, result| result[0] = NumberTable::number(textures[0], (numbers[0] + 0.5) as usize)),
    range: Range::OfTable,
    ..Function::PLAIN
};

fn bilinear(image: &Image, uv: Vec2, repeats: bool) -> Vec4 {
    let at = uv * Vec2::new(image.width as f32, image.height as f32) - 0.5;
    let corner = at.floor();
    let share = at - corner;
    let inside = |place: f32, side: usize| match repeats {
        true => (place as i64).rem_euclid(side as i64) as usize,
        false => (place as usize).min(side - 1),
    };
    let texel = |x: f32, y: f32| image.stored(inside(y, image.height) * image.width + inside(x, image.width));
    let row = |y: f32| texel(corner.x, y).lerp(texel(corner.x + 1.0, y), share.x);
    row(corner.y).lerp(row(corner.y + 1.0), share.y)
}

/// Numbers in an exact texture, one a texel, row by row. Each is 24 bits: a whole number, or a float without its
/// lowest byte, which keeps about five digits.
#[derive(Clone, Debug, Default)]
pub struct NumberTable(Vec<u32>);

impl NumberTable {
    /// As many as a float can count, and a texture of 4096² holds.
    pub const MOST: usize = 1 << 24;
    pub const LARGEST_WHOLE: u32 = 0xFF_FFFF;

    /// Refuses a length past the limit. Call it before filling the table.
    pub fn check_length(length: usize, of_what: &str) -> Result<()> {
        if length > Self::MOST {
            fail!("{of_what} take {length} numbers, which is past the {} that a shader's table holds", Self::MOST);
        }
        Ok(())
    }

    pub fn push_whole(&mut self, whole: u32) {
        self.0.push(whole.min(Self::LARGEST_WHOLE));
    }

    pub fn push(&mut self, number: f32) {
        self.0.push(Self::rounded(number).to_bits() >> 8);
    }

    /// What a table gives back for a number.
    pub fn rounded(number: f32) -> f32 {
        f32::from_bits((number.clamp(-1e38, 1e38).to_bits() + 0x80) & !0xFF)
    }

    /// Rounded toward 0, so that what happens at this second has happened when a clock shows it.
    pub fn push_time(&mut self, seconds: f64) {
        self.0.push((seconds as f32).clamp(-1e38, 1e38).to_bits() >> 8);
    }

    pub fn extend(&mut self, numbers: impl IntoIterator<Item = f32>) {
        for number in numbers {
            self.push(number);
        }
    }

    fn size_for(length: usize) -> [usize; 2] {
        let width = length.next_power_of_two().min(if length > 1 << 20 { 4096 } else { 1024 });
        [width, length.div_ceil(width).max(1)]
    }

    fn bytes(&self, [width, height]: [usize; 2]) -> Vec<u8> {
        let mut bytes: Vec<u8> = self.0.iter().flat_map(|&word| Self::texel(word)).collect();
        bytes.resize(3 * width * height, 0);
        bytes
    }

    pub fn into_texture(self, name: &'static str) -> Texture {
        let size = Self::size_for(self.0.len());
        Texture::new(name, Key::of_bytes(bytemuck::cast_slice(&self.0)), size, Filter::Exact, move || self.bytes(size))
    }

    /// A table of `length` numbers that is filled only if it is needed. `sources` must cover all that `fill` reads.
    pub fn lazy(
        name: &'static str,
        sources: impl Hash,
        length: usize,
        fill: impl FnOnce(&mut Self) + Send + 'static,
    ) -> Texture {
        let size = Self::size_for(length);
        Texture::new(name, sources, size, Filter::Exact, move || {
            let mut table = Self(Vec::with_capacity(length));
            fill(&mut table);
            table.bytes(size)
        })
    }

    /// The low 24 bits, with the highest in red.
    pub fn texel(word: u32) -> [u8; 3] {
        let [_, red, green, blue] = word.to_be_bytes();
        [red, green, blue]
    }

    pub fn whole(table: &Image, index: usize) -> u32 {
        let texel = table.stored(index.min(table.texel_count() - 1));
        let [red, green, blue, _] = texel.to_array().map(crate::value::unit_to_byte);
        u32::from_be_bytes([0, red, green, blue])
    }

    pub fn number(table: &Image, index: usize) -> f32 {
        f32::from_bits(Self::whole(table, index) << 8)
    }
}
