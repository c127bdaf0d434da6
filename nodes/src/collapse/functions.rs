//! The functions of `collapse.wgsl`, with their CPU forms.

use glam::{Quat, Vec3, Vec4};
use kiln_graph::value::Image;
use kiln_graph::value::field::{Function, NumberTable};

const SOURCE: &str = include_str!("collapse.wgsl");
const RIGID: &[(&str, usize)] = &[("offset", 3), ("rotation", 4)];

pub static COLLAPSED: Function = Function {
    name: "kiln_collapsed",
    source: SOURCE,
    samples: 20,
    result: RIGID,
    on_cpu: Some(|numbers, textures, result| {
        let (offset, rotation) = collapsed(textures[0], numbers[0], Vec3::from_slice(&numbers[1..]), numbers[4]);
        offset.write_to_slice(result);
        rotation.write_to_slice(&mut result[3..]);
    }),
    ..Function::PLAIN
};

/// Outside a game, no part has been let fall.
pub static FALL_START: Function = Function {
    name: "kiln_fall_start",
    source: SOURCE,
    on_cpu: Some(|_, _, result| result[0] = -1.0),
    reads_events: true,
    ..Function::PLAIN
};

pub static FALL_SPAN: Function = Function {
    name: "kiln_fall_span",
    source: SOURCE,
    result: &[("", 2)],
    on_cpu: Some(|_, _, result| result.fill(0.0)),
    reads_events: true,
    ..Function::PLAIN
};

pub static DROPPED: Function =
    Function { name: "kiln_dropped", source: SOURCE, samples: 9, result: RIGID, ..Function::PLAIN };

fn collapsed(tracks: &Image, part: f32, position: Vec3, frame: f32) -> (Vec3, Quat) {
    let row = 6 * (part + 0.5) as usize;
    let count = NumberTable::whole(tracks, row + 4);
    let since = frame - NumberTable::whole(tracks, row + 3) as f32;
    if count < 2 || since <= 0.0 {
        return (Vec3::ZERO, Quat::IDENTITY);
    }
    let earlier = since.floor().min((count - 2) as f32);
    let share = (since - earlier).min(1.0);
    let pose = NumberTable::whole(tracks, row + 5) as usize + 7 * earlier as usize;
    let triple = |first: usize| Vec3::from([0, 1, 2].map(|axis| NumberTable::number(tracks, first + axis)));
    let quaternion = |first: usize| triple(first).extend(NumberTable::number(tracks, first + 3));
    let offset = triple(pose).lerp(triple(pose + 7), share);
    let rotation = Quat::from_vec4(Vec4::lerp(quaternion(pose + 3), quaternion(pose + 10), share).normalize());
    let arm = position - triple(row);
    (offset + (rotation * arm - arm), rotation)
}
