//! A model's layers, lowered for the viewport: their code, and the numbers that it reads of each vertex.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::sync::{Arc, Weak};

use kiln_graph::eval::Key;
use kiln_graph::value::Buffer;
use kiln_graph::value::mesh::{Attribute, Domain};
use kiln_shaders::lower::{Number, Program};

use super::model::{Geometry, shared};
use super::pipelines::STREAMS;

/// After this many textures, which of them have been made is forgotten.
const MAX_REMEMBERED: usize = 1024;

/// What a global is in the viewport, where the model stands at the origin. A pixel has `in` and `is_front`.
fn global_value(name: &str) -> &'static str {
    match name {
        "kiln_axis_x" => "vec3f(1.0, 0.0, 0.0)",
        "kiln_axis_y" => "vec3f(0.0, 1.0, 0.0)",
        "kiln_axis_z" => "vec3f(0.0, 0.0, 1.0)",
        "kiln_eye" => "frame.eye",
        "kiln_camera_right" => "normalize(transpose(frame.world_to_clip)[0].xyz)",
        "kiln_camera_up" => "normalize(transpose(frame.world_to_clip)[1].xyz)",
        "kiln_lens" => "vec3f(0.0, 2.0 * frame.view_slope, 0.0)",
        "kiln_picture" => "vec3f(frame.pixels, 0.0)",
        "kiln_to_light" => "frame.to_sun",
        "kiln_light" => "frame.sun_light",
        "kiln_place" => "in.position",
        "kiln_screen" => "vec3f(in.clip.xy / frame.pixels, 0.0)",
        "kiln_side" => "vec3f(select(-1.0, 1.0, is_front))",
        "kiln_depths" => "vec3f(1.0 / frame.near, 0.0, 0.0)",
        _ => "vec3f(0.0)",
    }
}

pub struct Shading {
    pub program: Program,
    /// The program, with the structs and functions that join it to `surface.wgsl`.
    pub code: String,
    /// Names the code. Programs that differ only in values and data have one shape.
    pub shape: Key,
    /// For each vertex, [`data_rows`] rows of two UV sets each.
    pub data: Arc<Buffer<[f32; 4]>>,
}

/// Makes shadings, and shares the data of those that read the same.
#[derive(Default)]
pub struct Shadings {
    data: HashMap<Key, Weak<Buffer<[f32; 4]>>>,
    textures: HashSet<Key>,
}

pub fn data_rows(program: &Program) -> usize {
    program.uv_sets.len().div_ceil(2)
}

fn numbers(program: &Program) -> impl Iterator<Item = &Number> {
    program.uv_sets.iter().flat_map(|set| &set.numbers)
}

/// The columns that can differ between the corners of a point, and so decide what the vertices are.
pub fn splitting_columns(program: &Program) -> impl Iterator<Item = &Number> {
    numbers(program).filter(|number| number.column.domain() != Domain::Point)
}

impl Shadings {
    pub fn of(&mut self, program: Program, geometry: &Geometry) -> Shading {
        let columns = Vec::from_iter(numbers(&program).map(|number| (number.column.key(), number.component)));
        let key = Key::of((geometry.positions.id(), columns));
        let data = shared(&mut self.data, key, || vertex_data(&program, geometry));

        if self.textures.len() > MAX_REMEMBERED {
            self.textures.clear();
        }
        for texture in &program.bindings.textures {
            // A new one is made here, off the thread that draws. The GPU has the others already.
            if self.textures.insert(texture.item.key()) {
                texture.item.image();
            }
        }
        let code = format!("{}\n{}", program.code, joints(&program));
        Shading { shape: Key::of(&code), code, program, data }
    }
}

fn vertex_data(program: &Program, geometry: &Geometry) -> Buffer<[f32; 4]> {
    let rows = data_rows(program);
    let mut data = vec![[0.0; 4]; rows * geometry.positions.len()];
    for (index, set) in program.uv_sets.iter().enumerate() {
        for (axis, Number { column, component }) in set.numbers.iter().enumerate() {
            let attribute: &Attribute = column.attribute();
            let elements = geometry.vertices.elements(attribute.domain).unwrap_or_default();
            for (vertex, &element) in data.chunks_exact_mut(rows).zip(elements) {
                vertex[index / 2][index % 2 * 2 + axis] = attribute.get(element as usize)[*component];
            }
        }
    }
    data.into()
}

/// What `surface.wgsl` needs that depends on how many numbers a program reads and hands on.
fn joints(program: &Program) -> String {
    const FIRST_DATA: usize = STREAMS.len();
    const FIRST_VARYING: usize = 7;
    let mut data = String::new();
    for row in 0..data_rows(program).max(1) {
        writeln!(data, "@location({}) row{row}: vec4f,", FIRST_DATA + row).ok();
    }
    let mut uvs = String::new();
    for index in 0..program.uv_sets.len() {
        write!(uvs, ", data.row{}.{}", index / 2, ["xy", "zw"][index % 2]).ok();
    }
    let [mut members, mut handing_on, mut handed_on] = <[String; 3]>::default();
    for row in 0..program.varyings {
        writeln!(members, "@location({}) varying{row}: vec4f,", FIRST_VARYING + row).ok();
        writeln!(handing_on, "point.varying{row} = moved.varying{row};").ok();
        write!(handed_on, ", in.varying{row}").ok();
    }
    let set =
        |names: &[&str]| String::from_iter(names.iter().map(|name| format!("{name} = {};\n", global_value(name))));
    let [world, pixel_world] = [&program.world, &program.pixel_world].map(|names| set(names));
    format!(
        "const CUTS = {cuts};
        struct Data {{ {data} }}
        struct Point {{
            @builtin(position) clip: vec4f,
            @location(0) position: vec3f,
            @location(1) normal: vec3f,
            // The two sets that the material's maps read.
            @location(2) uv: vec4f,
            @location(3) color: vec4f,
            @location(4) tangent: vec4f,
            // A colour that replaces the material's by its alpha.
            @location(5) paint: vec4f,
            // Its part's health, and whether it is lit.
            @location(6) @interpolate(flat) state: vec2f,
            {members}
        }}
        fn moved_vertex(position: vec3f, normal: vec3f, tangent: vec3f, uv: vec2f, data: Data) -> KilnMoved {{
            {world}
            return kiln_move(KilnVertex(position, normal, tangent, uv{uvs}));
        }}
        fn handing_on(moved: KilnMoved) -> Point {{
            var point: Point;
            {handing_on}
            return point;
        }}
        fn pixel_of(in: Point, view: vec3f, smooth_normal: vec3f, is_front: bool) -> KilnPixel {{
            {pixel_world}
            return KilnPixel(in.clip.xy, view, smooth_normal{handed_on});
        }}",
        cuts = program.needs.cuts
    )
}
