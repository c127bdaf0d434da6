//! The uniforms and textures that a program reads, under the names that its code has for them.

use glam::Vec4;
use kiln_graph::eval::Key;
use kiln_graph::value::field::{Field, Meaning, Source, Texture, Uniform};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Debug)]
pub struct Named<T> {
    pub name: String,
    pub item: T,
}

#[derive(Clone, Debug, Default)]
pub struct Bindings {
    pub textures: Vec<Named<Texture>>,
    /// In an engine's program.
    pub uniforms: Vec<Named<Uniform>>,
    /// In the viewport's program: each value, and the first of its floats in `kiln_values`.
    values: Vec<(Field, usize)>,
    floats: usize,
    names: FxHashMap<Key, String>,
    uses_of_names: FxHashMap<&'static str, usize>,
    /// Those of the names that this program reads.
    read: FxHashSet<Key>,
    /// In an engine's program, the artist's numbers are uniforms too, so that tuning one changes no code.
    pub(super) is_tunable: bool,
}

/// WebGL promises a pixel 224 uniforms, of which the material and the lights need some.
const MAX_TUNABLE: usize = 140;

fn key_of(texture: &Texture) -> Key {
    if texture.spans_levels { Key::of(texture.name) } else { texture.key() }
}

impl Bindings {
    pub fn tunable() -> Self {
        Self { is_tunable: true, ..Self::default() }
    }

    /// For the program of a further level of detail, which has the same name for the same thing and no other.
    pub fn names_only(&self) -> Self {
        let (names, uses_of_names) = (self.names.clone(), self.uses_of_names.clone());
        Self { names, uses_of_names, is_tunable: self.is_tunable, ..Self::default() }
    }

    /// The name for `key`, and whether it is new to this program.
    fn name(&mut self, key: Key, wanted: &'static str) -> (String, bool) {
        let is_new = self.read.insert(key);
        if let Some(known) = self.names.get(&key) {
            return (known.clone(), is_new);
        }
        let uses = self.uses_of_names.entry(wanted).or_default();
        *uses += 1;
        let name = if *uses == 1 { wanted.to_owned() } else { format!("{wanted}_{uses}") };
        self.names.insert(key, name.clone());
        (name, true)
    }

    pub(super) fn texture(&mut self, texture: &Texture) -> String {
        let (name, is_new) = self.name(key_of(texture), texture.name);
        if is_new {
            self.textures.push(Named { name: name.clone(), item: texture.clone() });
        }
        name
    }

    pub(super) fn uniform(&mut self, key: Key, uniform: &Uniform) -> String {
        let (name, is_new) = self.name(key, uniform.name);
        if is_new {
            self.uniforms.push(Named { name: name.clone(), item: uniform.clone() });
        }
        name
    }

    /// The code that reads a constant from uniforms, if this program is tunable and has room for them.
    pub(super) fn tuned(&mut self, constant: &Field) -> Option<String> {
        let is_read = self.read.contains(&constant.key());
        if !self.is_tunable || self.uniforms.len() >= MAX_TUNABLE && !is_read {
            return None;
        }
        let value = constant.at(0.0);
        let mut name = |key, width, value| {
            self.uniform(
                key,
                &Uniform { name: "kiln_tuned", width, meaning: Meaning::Plain, source: Source::Fixed(value) },
            )
        };
        // Players know numbers, and vectors of three.
        Some(match constant.width() {
            2 => name(constant.key(), 3, value) + ".xy",
            4 => format!(
                "vec4f({}, {})",
                name(constant.key(), 3, value),
                name(constant.key().then(Key::of(3)), 1, Vec4::splat(value.w))
            ),
            width => name(constant.key(), width, value),
        })
    }

    /// The code that reads a field which is the same all over the mesh, from the viewport's one uniform.
    pub(super) fn value(&mut self, field: &Field) -> String {
        if let Some(known) = self.names.get(&field.key()) {
            return known.clone();
        }
        let first = if self.floats % 4 + field.width() > 4 { self.floats.next_multiple_of(4) } else { self.floats };
        self.floats = first + field.width();
        self.values.push((field.clone(), first));
        let code = format!("kiln_values[{}].{}", first / 4, &"xyzw"[first % 4..][..field.width()]);
        self.names.insert(field.key(), code.clone());
        code
    }

    pub fn name_of(&self, uniform: Key) -> Option<&str> {
        self.names.get(&uniform).map(String::as_str)
    }

    pub fn value_rows(&self) -> usize {
        self.floats.div_ceil(4).max(1)
    }

    /// The content of `kiln_values` at a moment.
    pub fn values_at(&self, time: f64) -> Vec<Vec4> {
        let mut rows = vec![Vec4::ZERO; self.value_rows()];
        for (field, first) in &self.values {
            let value = field.at(time);
            for axis in 0..field.width() {
                rows[first / 4][first % 4 + axis] = value[axis];
            }
        }
        rows
    }
}
