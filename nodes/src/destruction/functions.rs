//! The functions of `parts.wgsl`, with their CPU forms.

use glam::{Vec2, Vec3, Vec3Swizzles};
use kiln_graph::value::Image;
use kiln_graph::value::field::{Function, NumberTable, Range};
use kiln_shaders::library::CELLS;

const SOURCE: &str = include_str!("parts.wgsl");

pub static PART_HEALTH: Function = Function {
    name: "kiln_part_health",
    source: SOURCE,
    on_cpu: Some(|numbers, textures, result| {
        result[0] = textures[0].stored(textures[0].index_at(Vec2::from_slice(numbers))).x
    }),
    reads_events: true,
    range: Range::Between(0.0, 1.0),
    ..Function::PLAIN
};

pub static WOUNDED: Function = Function {
    name: "kiln_wounded",
    samples: 5,
    source: SOURCE,
    on_cpu: Some(|numbers, textures, result| result[0] = wounded(textures[0], numbers)),
    range: Range::Between(0.0, 1.0),
    ..Function::PLAIN
};

pub static CRACKED: Function = Function {
    name: "kiln_cracked",
    source: SOURCE,
    on_cpu: Some(|numbers, _, result| result[0] = cracked(Vec3::from_slice(numbers), numbers[3])),
    range: Range::Between(0.0, 1.0),
    ..Function::PLAIN
};

fn cracked(at: Vec3, hurt: f32) -> f32 {
    let Some(cells) = CELLS.on_cpu.filter(|_| hurt > 0.002) else { return 1.0 };
    let zigzag = ((at.yzx() * 2.3 + at.zxy() * 1.7).fract_gl() - 0.5).abs();
    let mut shard = [0.0; 3];
    cells(&(at + 0.3 * zigzag).extend(1.0).to_array(), &[], &mut shard);
    let [_, to_border, chance] = shard;
    let opened = (12.0 * (0.1 + 1.4 * hurt - chance)).clamp(0.0, 1.0);
    let crack = opened * (1.6 - to_border / (0.015 + 0.015 * hurt)).clamp(0.0, 1.0);
    (1.0 - hurt * (0.15 + 0.4 * chance)) * (1.0 - 0.9 * crack)
}

fn wounded(wounds: &Image, numbers: &[f32]) -> f32 {
    let &[part, mut left, seconds] = numbers else { return 0.0 };
    let [first, end] = [0, 1].map(|next| NumberTable::whole(wounds, (part + 0.5) as usize + next) as usize);
    for wound in (first..end).step_by(3) {
        let [time, span, amount] = [0, 1, 2].map(|index| NumberTable::number(wounds, wound + index));
        left = (left - amount * (1.0 - (time - seconds) / span.max(1e-6)).clamp(0.0, 1.0)).min(1.0);
        if left < 1e-4 {
            left = 0.0;
        }
    }
    left
}
