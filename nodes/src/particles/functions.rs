//! The functions of `particles.wgsl`, `logs.wgsl` and `skins.wgsl`, with their CPU forms.

use glam::{Vec2, Vec4};
use kiln_graph::value::Image;
use kiln_graph::value::field::{Function, NumberTable, Range};
use kiln_shaders::library::random;

const SOURCE: &str = include_str!("particles.wgsl");
const LOGS: &str = concat!(include_str!("logs.wgsl"), "\n", include_str!("skins.wgsl"));

/// The landing age of a particle that never lands.
pub const NEVER: f32 = 1e9;
pub const NUMBERS_AN_EVENT: usize = 14;

pub static CHANCES: Function = Function {
    name: "kiln_particle_chances",
    source: SOURCE,
    result: &[("", 3)],
    on_cpu: Some(|numbers, _, result| {
        result.copy_from_slice(&random([particle_number(numbers), numbers[4] as i32, numbers[3] as i32]));
    }),
    range: Range::Between(0.0, 1.0),
    ..Function::PLAIN
};

pub static RANK: Function = Function {
    name: "kiln_particle_rank",
    source: SOURCE,
    on_cpu: Some(|numbers, _, result| {
        result[0] = (particle_number(numbers).cast_unsigned().reverse_bits() >> 22) as f32 / 1024.0;
    }),
    ..Function::PLAIN
};

pub static DRAG: Function = Function {
    name: "kiln_drag",
    source: SOURCE,
    result: &[("", 2)],
    on_cpu: Some(|numbers, _, result| travel(numbers[0], numbers[1]).write_to_slice(result)),
    ..Function::PLAIN
};

pub static BOUNCES: Function = Function {
    name: "kiln_bounces",
    source: SOURCE,
    result: &[("", 2)],
    on_cpu: Some(|numbers, _, result| {
        let [height, speed, push, drag] = Vec4::from_slice(numbers).to_array();
        bounces(Rise { height, speed, push, drag }, numbers[4], numbers[5]).write_to_slice(result);
    }),
    ..Function::PLAIN
};

pub static EVENTS_UNTIL: Function = Function {
    name: "kiln_events_until",
    source: SOURCE,
    samples: 8,
    on_cpu: Some(|numbers, textures, result| result[0] = events_until(textures[0], numbers[0] as usize, numbers[1])),
    ..Function::PLAIN
};

pub static LOGGED_EVENT: Function = Function {
    name: "kiln_logged_event",
    source: LOGS,
    samples: 24,
    result: &[("age", 1), ("place", 3), ("direction", 3), ("facts", 4)],
    on_cpu: Some(|_, _, result| {
        result.fill(0.0);
        result[0] = -1.0;
    }),
    reads_events: true,
    ..Function::PLAIN
};

pub static LOGGED_FRAME: Function = Function {
    name: "kiln_logged_frame",
    source: LOGS,
    result: &[("origin", 3), ("axis_x", 3), ("axis_y", 3), ("axis_z", 3)],
    on_cpu: Some(|numbers, _, result| result.copy_from_slice(&numbers[2..])),
    reads_events: true,
    ..Function::PLAIN
};

pub static LOGGED_VALUE: Function = Function {
    name: "kiln_logged_value",
    source: LOGS,
    samples: 8,
    result: &[("", 3)],
    on_cpu: Some(|numbers, _, result| result.copy_from_slice(&numbers[2..5])),
    reads_events: true,
    ..Function::PLAIN
};

pub static LOGGED_POSE: Function = Function {
    name: "kiln_logged_pose",
    source: LOGS,
    result: &[("position", 3), ("normal", 3), ("is_known", 1)],
    on_cpu: Some(|_, _, result| result.fill(0.0)),
    reads_events: true,
    ..Function::PLAIN
};

pub static HOST_PLACE: Function = Function {
    name: "kiln_host_place",
    source: LOGS,
    result: &[
        ("saved_position", 3),
        ("saved_normal", 3),
        ("position", 3),
        ("normal", 3),
        ("coords", 2),
        ("is_known", 1),
    ],
    on_cpu: Some(|_, _, result| result.fill(0.0)),
    reads_events: true,
    ..Function::PLAIN
};

fn particle_number(numbers: &[f32]) -> i32 {
    (numbers[0] as i32).wrapping_add((numbers[1] as i32).wrapping_mul(numbers[2] as i32))
}

fn travel(drag: f32, seconds: f32) -> Vec2 {
    let slowed = drag * seconds;
    let second = if slowed < 0.3 {
        0.5 - slowed * (1.0 - slowed * (1.0 - slowed * (1.0 - slowed / 6.0) / 5.0) / 4.0) / 6.0
    } else {
        (1.0 - (1.0 - libm::expf(-slowed)) / slowed) / slowed
    };
    Vec2::new(seconds * (1.0 - slowed * second), seconds * seconds * second)
}

/// The upward part of a flight.
#[derive(Clone, Copy)]
struct Rise {
    height: f32,
    speed: f32,
    push: f32,
    drag: f32,
}

impl Rise {
    fn after(self, seconds: f32) -> Self {
        let travel = travel(self.drag, seconds);
        let height = self.height + self.speed * travel.x + self.push * travel.y;
        Self { height, speed: self.speed + (self.push - self.drag * self.speed) * travel.x, ..self }
    }

    fn landing(self) -> f32 {
        let Self { height, speed, push, drag } = self;
        let falls = push < 0.0;
        let mut seconds = if falls { (speed + (speed * speed - 2.0 * push * height).sqrt()) / -push } else { 0.0 };
        let mut miss = 0.0;
        for _ in 0..if falls && drag == 0.0 { 0 } else { 8 } {
            let then = self.after(seconds);
            miss = then.height;
            if then.speed < 0.0 {
                seconds = (seconds - then.height / then.speed.min(-1e-9)).clamp(0.0, 1e6);
            }
        }
        if miss.abs() < 0.001 * (1.0 + height) && (falls || speed < 0.0) { seconds } else { NEVER }
    }
}

fn bounces(mut rise: Rise, bounce: f32, age: f32) -> Vec2 {
    let first_landing = rise.landing();
    let mut lasts = first_landing;
    let mut left = age;
    for _ in 0..64 {
        if left <= lasts {
            break;
        }
        left -= lasts;
        rise = Rise { height: 0.0, speed: -rise.after(lasts).speed * bounce, ..rise };
        lasts = if rise.speed < 0.02 { NEVER } else { rise.landing() };
    }
    Vec2::new(rise.after(left).height.max(0.0), first_landing)
}

fn events_until(table: &Image, count: usize, seconds: f32) -> f32 {
    let number = |event: usize, index: usize| NumberTable::number(table, NUMBERS_AN_EVENT * event + index);
    let mut range = 0..count;
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        range =
            if number(middle, 0) + number(middle, 1) <= seconds { middle + 1..range.end } else { range.start..middle };
    }
    range.start as f32
}
