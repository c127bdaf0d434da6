//! A rig's played clip as fields: for the viewport, and for what is born on a skin or follows a bone.

use glam::{Affine3A, Mat4, Vec4};
use kiln_graph::value::Mesh;
use kiln_graph::value::field::{
    Clock, Column, Field, Function, Input, LAP, NumberTable, Op, Pace, Reading, Texture, Uniform,
};
use kiln_graph::value::layer::Pose;
use kiln_graph::value::mesh::{Channel, Rig, Stance};

const FRAMES_A_SECOND: f32 = 60.0;
/// A long clip of a large rig gets fewer frames, to fit in so many numbers.
const MAX_CLIP_NUMBERS: usize = 1 << 22;
/// Shape keys past this many numbers hold still, since they lie in one table.
const MAX_SHAPE_NUMBERS: usize = NumberTable::MOST / 2;
const NUMBERS_A_BONE: usize = 12;

static SKIN: Function = Function {
    name: "kiln_skin",
    source: include_str!("skin.wgsl"),
    samples: 48,
    result: &[("row_x", 4), ("row_y", 4), ("row_z", 4)],
    on_cpu: Some(|numbers, textures, result| {
        let [moment, stride] = [numbers[0], numbers[1]];
        let (bones, weights) = numbers[2..].split_at(4);
        write_rows(Affine3A::IDENTITY, result);
        let unweighted = 1.0 - weights.iter().sum::<f32>();
        for (index, number) in result.iter_mut().enumerate() {
            *number *= unweighted;
            for (bone, weight) in bones.iter().zip(weights).take_while(|(_, weight)| **weight > 0.0) {
                let first = moment as usize * stride as usize + NUMBERS_A_BONE * (bone + 0.5) as usize + index;
                let [earlier, later] = [first, first + stride as usize].map(|at| NumberTable::number(textures[0], at));
                *number += (earlier + (later - earlier) * moment.fract()) * weight;
            }
        }
    }),
    is_smooth: true,
    ..Function::PLAIN
};

fn write_rows(matrix: Affine3A, numbers: &mut [f32]) {
    numbers.copy_from_slice(&Mat4::from(matrix).transpose().to_cols_array()[..NUMBERS_A_BONE]);
}

/// The rows of a matrix that takes a vertex from the bind pose to another.
pub struct Skin([Field; 3]);

impl Skin {
    pub fn place(&self, position: &Field) -> Field {
        Field::quaternion(position, 1.0.into()).against(&self.0)
    }

    pub fn turn(&self, direction: &Field) -> Field {
        Field::quaternion(direction, 0.0.into()).against(&self.0)
    }

    fn inverse(&self) -> Self {
        let [x, y, z] = self.0.each_ref().map(|row| row.widened(3));
        let scale = Field::from(1.0) / x.dot(y.cross(&z));
        let columns = [y.cross(&z), z.cross(&x), x.cross(&y)].map(|column| column * &scale);
        let shift = Field::vector(self.0.each_ref().map(|row| row.component(3))).through(&columns) * -1.0;
        let row = |axis| Field::vector([&columns[0], &columns[1], &columns[2], &shift].map(|own| own.component(axis)));
        Self([0, 1, 2].map(row))
    }
}

/// The saved pose and then each frame of the played clip, with the bones' matrices and the shape keys' weights.
pub struct ClipTable {
    texture: Texture,
    stride: usize,
    /// The frame that the timeline shows.
    moment: Field,
}

impl ClipTable {
    pub fn new(rig: &Rig) -> Self {
        let seconds = rig.played_clip().map_or(0.0, |clip| clip.seconds());
        let stride = NUMBERS_A_BONE * rig.bones.len() + rig.shapes.len();
        let steps = ((seconds * FRAMES_A_SECOND).ceil() as usize).min(MAX_CLIP_NUMBERS / stride).max(1);
        let sources = (rig.bones.id(), rig.shapes.id(), rig.clips.id(), rig.playing);
        let rig = rig.clone();
        // One frame more lets the last be mixed with a next.
        let texture = NumberTable::lazy("kiln_clip", sources, (steps + 3) * stride, move |table| {
            push_stance(table, &rig, &rig.saved_stance());
            for step in 0..steps + 2 {
                push_stance(table, &rig, &rig.stance_in_clip(seconds * step as f32 / steps as f32));
            }
        });
        let mut moment = Field::from(1.0);
        if seconds > 0.0 {
            let clock = Clock::new(Pace::Timeline, LAP / f64::from(seconds)).reading(Reading::WithinLap);
            let share = (Uniform::clock("kiln_clip_time", clock) * LAP.recip() as f32).then(Op::Fraction);
            moment = share * Field::number(steps as f32) + 1.0;
        }
        Self { texture, stride, moment }
    }

    fn skin_at(&self, moment: &Field, influence: &[Field; 2]) -> Skin {
        let table = [self.texture.clone().into(), moment.clone(), Field::number(self.stride as f32)];
        let call = Field::call(&SKIN, [&table[..], influence].concat());
        Skin([0, 1, 2].map(|row| call.member(row)))
    }

    /// Takes the numbers of four bones, and their weights.
    pub fn skin(&self, influence: &[Field; 2]) -> Skin {
        self.skin_at(&self.moment, influence)
    }

    fn number(&self, index: usize) -> Field {
        let stride = Field::number(self.stride as f32);
        let first = self.moment.then(Op::Floor) * &stride + Field::number(index as f32);
        self.texture.number(first.clone()).mix(self.texture.number(first + stride), self.moment.then(Op::Fraction))
    }

    /// The position and the normal of each vertex with the clip's shape keys, in the saved pose.
    pub fn shaped(&self, mesh: &Mesh, rig: &Rig) -> [Field; 2] {
        let mut vertex = [Input::Position, Input::Normal].map(Field::from);
        let mut numbers = 0;
        for track in rig.played_clip().into_iter().flat_map(|clip| &clip.tracks) {
            let Channel::Weight(shape) = track.channel else { continue };
            let saved = rig.shapes[shape].saved_weight;
            if track.values.iter().all(|weight| weight.x == saved) {
                continue;
            }
            let change = self.number(NUMBERS_A_BONE * rig.bones.len() + shape) - Field::number(saved);
            for (sum, name) in vertex.iter_mut().zip(Rig::shape_attributes(shape)) {
                let Some(attribute) = mesh.attribute(&name) else { continue };
                numbers += attribute.words().len();
                if numbers <= MAX_SHAPE_NUMBERS {
                    *sum = &*sum + Field::from(Column::of(attribute)) * &change;
                }
            }
        }
        vertex
    }

    pub fn pose(&self, mesh: &Mesh, rig: &Rig) -> Pose {
        let influence = influence_of(mesh);
        let [mut position, mut normal] = self.shaped(mesh, rig);
        let mut tangent = Field::from(Input::Tangent);
        let back = (!rig.is_saved_as_bound()).then(|| self.skin_at(&0.0.into(), &influence).inverse());
        for skin in back.into_iter().chain([self.skin(&influence)]) {
            position = skin.place(&position);
            normal = skin.turn(&normal);
            tangent = skin.turn(&tangent);
        }
        Pose { position, normal: normal.normalized(), tangent: tangent.normalized(), ..Pose::still() }
    }
}

fn push_stance(table: &mut NumberTable, rig: &Rig, stance: &Stance) {
    for matrix in rig.skin_matrices(stance) {
        let mut rows = [0.0; NUMBERS_A_BONE];
        write_rows(matrix, &mut rows);
        table.extend(rows);
    }
    table.extend(stance.weights.iter().copied());
}

/// The numbers of each vertex's four bones, and their weights.
pub fn influence_of(mesh: &Mesh) -> [Field; 2] {
    [Rig::BONES, Rig::WEIGHTS]
        .map(|name| mesh.attribute(name).map_or(Field::literal(Vec4::ZERO, 4), |own| Column::of(own).into()))
}

/// What the layers of a mesh start from on the timeline.
pub fn played_pose(mesh: &Mesh) -> Pose {
    match mesh.rig.as_ref().filter(|rig| rig.playing.is_some()) {
        Some(rig) => ClipTable::new(rig).pose(mesh, rig),
        None => Pose::still(),
    }
}
