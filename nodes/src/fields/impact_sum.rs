//! The functions of `impacts.wgsl`, with their CPU forms. On the CPU no game has added an impact.

use std::f32::consts::TAU;

use glam::{Vec3, Vec4, vec3};
use kiln_graph::value::Image;
use kiln_graph::value::field::{EventList, Function, NumberTable, Range};

pub static IMPACTS: EventList = EventList { name: "impact", capacity: 32, unreal_capacity: 16, has_strength: true };

const NUMBERS_AN_IMPACT: usize = 8;

/// It gives the spot, the ring and the ripple.
pub static IMPACT_SUM: Function = Function {
    name: "kiln_impact_sum",
    source: include_str!("impacts.wgsl"),
    samples: 6,
    result: &[("", 3)],
    on_cpu: Some(|numbers, textures, result| {
        let shape = Vec4::from_slice(&numbers[8..]);
        let sum: Vec3 = landed(textures[0], numbers).map(|impact| impact.marks(shape)).sum();
        sum.write_to_slice(result);
    }),
    reads_events: true,
    event_list: Some(&IMPACTS),
    range: Range::SumOfEvents { stride: NUMBERS_AN_IMPACT },
    is_smooth: true,
    ..Function::PLAIN
};

pub static IMPACT_PUSH: Function = Function {
    name: "kiln_impact_push",
    samples: 9,
    result: &[("timed", 3), ("added", 3)],
    on_cpu: Some(|numbers, textures, result| {
        let shape = Vec4::from_slice(&numbers[8..]);
        let push = |impact: Landed| impact.direction * impact.marks(shape).x * libm::cosf(TAU * shape.y * impact.age);
        result.fill(0.0);
        landed(textures[0], numbers).map(push).sum::<Vec3>().write_to_slice(result);
    }),
    ..IMPACT_SUM
};

/// An impact as one place sees it at one moment.
struct Landed {
    away: f32,
    age: f32,
    direction: Vec3,
    strength: f32,
}

/// `numbers` are the functions' arguments.
fn landed(table: &Image, numbers: &[f32]) -> impl Iterator<Item = Landed> {
    let position = Vec3::from_slice(numbers);
    let seconds = numbers[7];
    let impact = move |number: usize| {
        let row: [f32; NUMBERS_AN_IMPACT] =
            std::array::from_fn(|index| NumberTable::number(table, 1 + NUMBERS_AN_IMPACT * number + index));
        let away = position.distance(Vec3::from_slice(&row));
        Landed { away, age: seconds - row[3], direction: Vec3::from_slice(&row[4..]), strength: row[7] }
    };
    (0..NumberTable::whole(table, 0) as usize).map(impact).filter(|impact| impact.age >= 0.0)
}

impl Landed {
    fn marks(&self, shape: Vec4) -> Vec3 {
        let [radius, speed, width, lifetime] = shape.to_array();
        let left = if lifetime == 0.0 { 1.0 } else { (1.0 - self.age / lifetime).clamp(0.0, 1.0) };
        let inside = (1.0 - self.away / radius.max(1e-6)).clamp(0.0, 1.0);
        let behind = ((self.away - speed * self.age) / width.max(1e-6)).clamp(-1.0, 1.0);
        let ring = (1.0 - behind * behind) * (1.0 - behind * behind);
        let ripple = ring * libm::cosf(TAU * behind);
        vec3(inside * inside * (3.0 - 2.0 * inside), ring, ripple) * left * left * self.strength
    }
}
