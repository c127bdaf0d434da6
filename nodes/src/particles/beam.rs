use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Handle, Input, NodeType};
use kiln_graph::value::field::{Field, Op};
use kiln_graph::value::{Type, Value};

use super::effect::{Figure, Vertex, drawn};
use super::frame::Stage;
use super::functions::CHANCES;
use super::info::Fact;
use super::look::{self, Binder, Canvas, Look};
use super::reach::{length, loosened};
use super::slots::{Slots, strip};
use super::trail::{facing_camera, segments_input, strip_coordinates, taper_input, tapered_width, width_input};
use crate::inputs::any_number;

/// For each size of zigzag: how many there are along a strand, and how far they reach.
const ZIGZAGS: [(f32, f32); 3] = [(3.0, 1.0), (8.0, 0.5), (24.0, 0.22)];
/// The bolts repeat after this many, which keeps their number exact.
const BOLTS: f32 = 4096.0;

pub fn node() -> NodeType {
    let help = "Draws a band between two points: straight like a laser, sagging like a rope, or forked like lightning.";
    let point = |id, label, default| Input::vector(id, label, default).unit("m").handle(Handle::Point).live();
    let node = NodeType::new("particles.beam", "Beam", Category::Particles, help)
        .input(point("from", "From", [0.0, 1.0, 0.0]).help("Wire a Game Vector here, for the game to aim it."))
        .input(point("to", "To", [3.0, 1.0, 0.0]).help("Its other end."))
        .input(width_input(0.1))
        .input(taper_input(0.0))
        .input(any_number("sag", "Sag", 0.0).slider(-1.0..=2.0).unit("m").live().help("How far its middle hangs down."))
        .input(
            Input::number("jitter", "Jitter", 0.0, 0.0..=1.0)
                .slider(0.0..=0.3)
                .live()
                .help("How far it zigzags, as a share of its length."),
        )
        .input(
            Input::number("flicker", "Flicker", 12.0, 0.0..=1e3)
                .slider(0.0..=30.0)
                .unit("/s")
                .help("How often it takes a new way."),
        )
        .input(
            Input::whole("forks", "Forks", 0, 0..=256)
                .slider(0.0..=12.0)
                .help("How many thinner strands branch off it."),
        );
    look::with_inputs(node, Canvas::Strip)
        .input(segments_input(48))
        .input(
            Input::whole("seed", "Seed", 0, 0..=1_000_000)
                .help("Beams of one seed take the same way, so a wide one can be a thin one's halo."),
        )
        .output("mesh", "Mesh", Type::Mesh, "Played on the GPU.", run)
}

#[derive(Debug)]
struct Beam {
    ends: [Field; 2],
    width: Field,
    sag: Field,
    jitter: Field,
    /// The number of the way that it takes now.
    bolt: Field,
    seed: f32,
}

fn slots(cx: &mut Context) -> Result<Slots> {
    Slots::new(&strip(cx.count("segments")?), 1 + cx.count("forks")?)
}

fn run(cx: &mut Context) -> Result<Value> {
    let figure = Beam {
        ends: [cx.uniform_field("from")?, cx.uniform_field("to")?],
        width: tapered_width(cx)?,
        sag: cx.uniform_field("sag")?,
        jitter: cx.uniform_field("jitter")?,
        bolt: (Field::time() * Field::number(cx.float("flicker")?)).with(Op::Modulo, BOLTS).then(Op::Floor),
        seed: cx.float("seed")?,
    };
    let look = Look::read(cx, Canvas::Strip, Fact::Along)?;
    drawn(&*cx.shared(slots)?, figure, look)
}

impl Beam {
    /// Three numbers from 0 to 1 for a joint of a strand, which change with each bolt.
    fn chances(&self, strand: &Field, joint: &Field, key: f32) -> Field {
        let number = Field::vector([joint.clone(), self.bolt.clone(), 64.0.into(), strand.clone()]);
        Field::call(&CHANCES, [number, (4.0 * self.seed + key).into()])
    }

    /// From about -1 to 1 on each axis, in straight pieces.
    fn zigzag(&self, strand: &Field, along: &Field) -> Field {
        let mut sum = Field::from(Vec3::ZERO);
        for (key, (count, reach)) in (0u8..).zip(ZIGZAGS) {
            let joint = (along * count).then(Op::Floor);
            let [before, after] = [0.0, 1.0].map(|next| self.chances(strand, &(&joint + next), key.into()));
            sum = sum + (before.mix(after, along * count - joint) * 2.0 - 1.0) * reach;
        }
        sum
    }

    /// A place on the main strand.
    fn place(&self, stage: &Stage, along: &Field) -> Field {
        let [from, to] = &self.ends;
        let belly = along * along.complement() * 4.0;
        let place = from.mix(to, along) - stage.now().up() * (&self.sag * &belly);
        if self.jitter.is_zero() {
            return place;
        }
        let looseness = (belly * 3.0).then(Op::Saturate) * &self.jitter * (to - from).then(Op::Length);
        place + self.zigzag(&0.0.into(), along) * looseness
    }
}

impl Figure for Beam {
    fn name(&self) -> &'static str {
        "Beam"
    }

    fn vertex<'a>(&'a self, stage: &'a Stage, strand: &Field, _: bool) -> Result<Vertex<'a>> {
        let [along, _] = strip_coordinates();
        let [from, to] = &self.ends;
        let span = (to - from).then(Op::Length);
        let is_fork = strand.reaches(0.5);
        let random = self.chances(strand, &0.0.into(), 3.0);
        let on_main = along.mix(random.component(0) * 0.7 + 0.1, &is_fork);
        let aside = self.chances(strand, &1.0.into(), 3.0) * 2.0 - 1.0;
        let fork = ((to - from) + aside * &span) * (random.component(1) * 0.2 + 0.12);
        let wander = self.zigzag(strand, &along) * ((&along * 4.0).then(Op::Saturate) * &self.jitter * span * 0.5);
        let middle = self.place(stage, &on_main) + (&fork * &along + wander) * &is_fork;

        let sagging = to - from - stage.now().up() * (&self.sag * (Field::from(4.0) - &along * 8.0));
        let onward = sagging.mix(fork, &is_fork);
        let thinness = Field::from(1.0).mix(along.complement() * 0.55, is_fork);
        let binder = Binder::Strip { position: middle.clone(), along, age: 0.0.into(), random };
        let [position, normal] =
            facing_camera(stage, &middle, &onward, &(binder.for_vertices(&self.width)? * thinness));
        Ok(Vertex { position, normal, tangent: None, is_alive: 1.0.into(), binder })
    }

    fn reach(&self) -> Result<Field> {
        let ends = length(&self.ends[0]) + length(&self.ends[1]);
        let reach = &ends * (&self.jitter * 5.0 + 2.0) + length(&self.sag);
        Ok(length(&loosened(&self.width, None, &reach)) + reach + 1.0)
    }

    fn outline(&self) -> Result<Vec<Vec3>> {
        let [from, to] = self.ends.each_ref().map(|end| end.at(0.0).truncate());
        let room = from.distance(to) * (0.05 + self.jitter.at(0.0).x) + 0.01;
        let lowest = from.midpoint(to) - Vec3::Y * self.sag.at(0.0).x;
        Ok([from, to, lowest].iter().flat_map(|place| [place - room, place + room]).collect())
    }
}
