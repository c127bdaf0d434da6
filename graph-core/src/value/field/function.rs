//! How a function of the shader library is declared, so that a field can call it.

use super::LANES;
use crate::value::Image;

/// Computes a function for one element, from its arguments' numbers and textures.
pub type CpuForm = fn(numbers: &[f32], textures: &[&Image], result: &mut [f32]);
/// The same for a whole block of elements, in vector instructions. It gives the CPU form's bits.
pub type CpuBlockForm = fn(numbers: &[&[f32; LANES]], results: &mut [[f32; LANES]]);

/// A function of the shader library.
#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    /// The name and width of each member of the struct that it returns, or one unnamed member.
    pub result: &'static [(&'static str, usize)],
    /// Its WGSL, unless that is in the library that every shader has.
    pub source: &'static str,
    /// About how many texels a call reads. A loop over branches or events counts once.
    pub samples: usize,
    /// `None` for a look, and for motion that has a reference of its own. Evaluating it on the CPU is then an error.
    pub on_cpu: Option<CpuForm>,
    pub on_cpu_blocks: Option<CpuBlockForm>,
    /// It reads what a game adds as it runs, so its result cannot be baked.
    pub reads_events: bool,
    /// The list that it reads them from, unless that is a texture.
    pub event_list: Option<&'static EventList>,
    pub range: Range,
    /// Its result is without steps, so a small step tells its slope.
    pub is_smooth: bool,
    pub repetition: Repetition,
}

impl Function {
    /// What most functions have, for the rest of a struct.
    pub const PLAIN: Self = Self {
        name: "",
        result: &[("", 1)],
        source: "",
        samples: 1,
        on_cpu: None,
        on_cpu_blocks: None,
        reads_events: false,
        event_list: None,
        range: Range::Unknown,
        is_smooth: false,
        repetition: Repetition::Never,
    };
}

/// Events that a game adds as it runs. For the list `name`, a shader has `kiln_name_count`, and for each event a place
/// and its age in `kiln_name_places`, and a direction times a strength and that strength in `kiln_name_pushes`.
#[derive(Debug, PartialEq, serde::Serialize)]
pub struct EventList {
    pub name: &'static str,
    pub capacity: usize,
    /// Unreal has a parameter for each number of each event, and so fewer events.
    pub unreal_capacity: usize,
    /// Whether a strength can be below 0, and so is more than the length of its push.
    pub has_strength: bool,
}

/// What each number of a function's result lies within, for the bounds of a mesh that it moves.
#[derive(Clone, Copy, Debug)]
pub enum Range {
    Unknown,
    Between(f32, f32),
    /// It is an entry of the table that it takes first.
    OfTable,
    /// Up to the total strength of the events, either way. In its table, every `stride`th entry is a strength.
    SumOfEvents {
        stride: usize,
    },
}

/// How a function can be read far from the origin with no loss of precision.
#[derive(Clone, Copy, Debug)]
pub enum Repetition {
    Never,
    /// It takes a texture, a UV and whether the texture repeats.
    Tiles,
    /// It takes a position first. This other function takes one more vector: whole cells a lap, and the laps.
    Lattice(&'static Function),
}
