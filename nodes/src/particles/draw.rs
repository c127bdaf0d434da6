use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::Vec3;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::text::counted;
use kiln_graph::value::field::{Field, Input as Read, Op};
use kiln_graph::value::mesh::names;
use kiln_graph::value::{Material, Mesh, Type, Value};
use kiln_graph::{Result, fail};

use super::effect::{Figure, Vertex, drawn};
use super::frame::Stage;
use super::info::Fact;
use super::look::{self, Binder, Canvas, Flipbook, Look};
use super::particle::{Moment, Particle, Salt};
use super::probe;
use super::reach::{length, loosened};
use super::slots::{Slots, sprite};
use super::system::{System, unless_zero};
use crate::choice::choice;
use crate::destruction;
use crate::inputs::any_number;
use crate::layers::{self, vertex_field};

/// How far a sprite's normal leans out at its edge, so that light rounds it like a ball.
const BULGE: f32 = 1.6;
/// The seconds that an item takes to lie down once it has landed.
const LYING_DOWN: f32 = 0.25;
/// In perspective, the fewest pixels that a sprite's longest side spans. One of four samples stands for such a square.
const SMALLEST: f32 = 0.5;

choice! {
    enum Facing {
        Camera("camera", "The camera"),
        Upright("upright", "The camera, upright"),
        Flat("flat", "Up, lying flat"),
        Velocity("velocity", "Along its velocity"),
        Direction("direction", "Its direction"),
    }
}

pub fn node() -> NodeType {
    let help = "Draws each particle as a sprite, or as a copy of a mesh. Its fields are read as the particle lives.";
    let share = |id, label| Input::number(id, label, 0.0, 0.0..=1.0).field();
    let factor = |id, label| Input::number(id, label, 1.0, 0.0..=1e4).slider(0.0..=5.0).unit("×").field();
    let frames = |id, label| Input::whole(id, label, 1, 1..=64).slider(1.0..=8.0);
    let node = NodeType::new("particles.draw", "Draw", Category::Particles, help)
        .input(System::input())
        .input(
            Input::wire("item", "Item", Type::Mesh)
                .optional()
                .help("A mesh to draw in place of a sprite, with its origin at the particle."),
        )
        .input(
            Input::number("size", "Size", 0.1, 0.0..=1e6)
                .slider(0.0..=2.0)
                .field()
                .help("A sprite's side in metres, or an item's scale."),
        );
    look::with_fades(look::with_inputs(node, Canvas::Sprite), [0.1, 0.4])
        .input(factor("grow", "Grow").help("How many times as large it is by its end."))
        .input(share("shrink", "Shrink").help("The last share of its life, over which it shrinks to nothing."))
        .input(share("size_spread", "Size spread").help("The share by which its size may be more or less."))
        .input(factor("aspect", "Height").help("How many times as tall as wide it is."))
        .input(
            Input::choice("facing", "Faces", Facing::OPTIONS)
                .help("An item turns its +Y to its velocity or direction, and otherwise stays unturned."),
        )
        .input(
            Input::number("stretch", "Stretch", 0.03, 0.0..=10.0)
                .slider(0.0..=0.2)
                .unit("s")
                .field()
                .when("facing", &["velocity"])
                .help("A sprite grows longer by the way that it goes in this time."),
        )
        .input(
            any_number("turn", "Turn", 0.0)
                .slider(-180.0..=180.0)
                .unit("°")
                .field()
                .help("About the way that it faces."),
        )
        .input(
            Input::number("turn_spread", "Turn spread", 0.0, 0.0..=180.0)
                .unit("°")
                .field()
                .help("How far each may be turned from that."),
        )
        .input(
            any_number("spin", "Spin", 0.0)
                .slider(0.0..=360.0)
                .unit("°/s")
                .field()
                .help("The fastest that one goes on turning, either way."),
        )
        .input(
            any_number("tumble", "Tumble", 0.0)
                .slider(0.0..=1440.0)
                .unit("°/s")
                .field()
                .help("The same for an item, end over end. It lies flat once it lands."),
        )
        .input(frames("columns", "Columns").help("How many frames lie across the image."))
        .input(frames("rows", "Rows").help("How many lie down it."))
        .input(
            any_number("frame", "Frame", 0.0)
                .slider(0.0..=16.0)
                .optional()
                .field()
                .help("Which it shows; between two, they blend. Unless it is set, they play once over its life."),
        )
        .output(
            "mesh",
            "Mesh",
            Type::Mesh,
            "Played on the GPU. Merge it with other systems and meshes for one export.",
            run,
        )
}

#[derive(Debug)]
struct Drawn {
    system: System,
    /// How far the item reaches from its origin; `None` for sprites.
    item_radius: Option<f32>,
    has_tangents: bool,
    /// Over its life.
    size: Field,
    size_spread: Option<Field>,
    aspect: Field,
    facing: Facing,
    stretch: Field,
    /// In degrees.
    turn: Option<Field>,
    turn_spread: Option<Field>,
    spin: Option<Field>,
    tumble: Option<Field>,
}

fn item(cx: &mut Context) -> Result<Option<Mesh>> {
    let Some(item) = cx.optional_mesh("item")? else { return Ok(None) };
    if item.is_drawn_apart() {
        fail!("the item is itself particles; to bear particles of particles, use Particle Events");
    }
    if !item.companions.is_empty() {
        cx.warn("the item's own particles are left out".into());
    }
    let item = layers::still_at(cx, Arc::unwrap_or_clone(item), 0.0);
    let mut item = destruction::remaining(cx, &item).with_normals();
    if item.faces.is_empty() {
        fail!("the item has no faces");
    }
    item.companions.clear();
    layers::remove(&mut item, |layer| layer.effect.state_name().is_some() && !layer.effect.moves());
    item.attributes.retain(|name, _| ![names::OBJECT, names::PART, names::PART_COLOR].contains(&name.as_str()));
    item.ensure_material();
    item.materials = item.materials.iter().map(|material| Arc::new(Material::clone(material))).collect();
    Ok(Some(item))
}

/// Kept, so that dragging a value of the look sends no new geometry to the GPU.
fn slots(cx: &mut Context) -> Result<Slots> {
    let count = System::read(cx)?.slot_count();
    Slots::new(&item(cx)?.unwrap_or_else(sprite), count)
}

fn run(cx: &mut Context) -> Result<Value> {
    let slots = cx.shared(slots)?;
    let item = cx.optional_mesh("item")?;
    let life = Field::from(Fact::Life);
    let mut size = vertex_field(cx, "size")?;
    if cx.is_set("grow")? {
        // It grows fast at first, as a puff does.
        size = size * Field::from(1.0).mix(vertex_field(cx, "grow")?, &life * (life.complement() + 1.0));
    }
    if let Some(shrink) = unless_zero(cx, "shrink")? {
        size = size * (life.complement() / shrink.with(Op::Maximum, 1e-6)).then(Op::Saturate);
    }
    let figure = Drawn {
        system: System::read(cx)?,
        item_radius: item.as_ref().map(|item| item.positions.iter().map(|point| point.length()).fold(0.0, f32::max)),
        has_tangents: slots.mesh.attribute(names::TANGENT).is_some(),
        size,
        size_spread: unless_zero(cx, "size_spread")?,
        aspect: vertex_field(cx, "aspect")?,
        facing: Facing::read(cx, "facing")?,
        stretch: vertex_field(cx, "stretch")?,
        turn: unless_zero(cx, "turn")?,
        turn_spread: unless_zero(cx, "turn_spread")?,
        spin: unless_zero(cx, "spin")?,
        tumble: unless_zero(cx, "tumble")?,
    };
    let mut look = Look::read(cx, if item.is_some() { Canvas::Item } else { Canvas::Sprite }, Fact::Life)?;
    look.presence = look::fading(cx)?;
    look.flipbook = flipbook(cx)?;
    cx.note(counted(slots.count, "particle"));
    drawn(&slots, figure, look)
}

fn flipbook(cx: &mut Context) -> Result<Option<Flipbook>> {
    let columns = cx.count("columns")?;
    let rows = cx.count("rows")?;
    let over_life = Field::from(Fact::Life) * Field::number((columns * rows - 1) as f32);
    let frame = cx.optional_field("frame")?.unwrap_or(over_life);
    Ok((columns * rows > 1).then_some(Flipbook { columns, rows, frame }))
}

/// Dots of a size that suits the system, for particles that have not been drawn yet.
pub fn plainly(system: &System) -> Result<Value> {
    let [min, max] = crate::geometry::boxes::around(probe::places(system, &0.0.into())?.0);
    let figure = Drawn {
        system: system.clone(),
        item_radius: None,
        has_tangents: false,
        size: Field::number((0.02 * min.distance(max)).max(0.02)),
        size_spread: None,
        aspect: 1.0.into(),
        facing: Facing::Camera,
        stretch: 0.0.into(),
        turn: None,
        turn_spread: None,
        spin: None,
        tumble: None,
    };
    drawn(&Slots::new(&sprite(), system.slot_count())?, figure, Look::plain())
}

/// How many times as large a sprite is drawn, whose longest side is `side`. Of those under [`SMALLEST`], a few are drawn
/// that large and the rest not at all. They cover as much in all, with fewer triangles that flicker less.
fn thinning(particle: &Particle, centre: &Field, side: &Field) -> Field {
    let now = particle.stage.now();
    let smallest = now.in_world(centre).pixel_size_in_perspective() * SMALLEST;
    let growth = (smallest / now.offset_in_world(side).then(Op::Length)).with(Op::Maximum, 1.0);
    let chance = particle.chances(Salt::Thinning).component(0);
    Field::from(1.0).reaches(chance * &growth * &growth) * growth
}

impl Drawn {
    /// The radians that it has turned by; `None` if it never does.
    fn angle(&self, particle: &Particle, moment: &Moment) -> Result<Option<Field>> {
        let chances = particle.chances(Salt::Look) * 2.0 - 1.0;
        let moving_age = particle.flight(&moment.age)?.moving_age;
        let factors = [1.0.into(), chances.component(1), chances.component(2) * moving_age];
        let mut sum: Option<Field> = None;
        for (degrees, factor) in [&self.turn, &self.turn_spread, &self.spin].into_iter().zip(factors) {
            if let Some(degrees) = degrees {
                let term = particle.bound(degrees, moment)? * factor;
                sum = Some(sum.map_or(term.clone(), |sum| sum + term));
            }
        }
        Ok(sum.map(|degrees| degrees * 1f32.to_radians()))
    }

    /// A corner's offset from the centre, and its normal.
    fn sprite_corner(&self, particle: &Particle, moment: &Moment, centre: &Field, size: &Field) -> Result<[Field; 2]> {
        let camera = particle.stage.camera();
        let to_eye = (&camera.eye - centre).normalized();
        let mut height = size * particle.bound(&self.aspect, moment)?;
        let [mut right, mut up] = match self.facing {
            Facing::Camera => [camera.right, camera.up],
            Facing::Upright => {
                let up = particle.placed_offset(&particle.up()).normalized();
                [(up.cross(&to_eye) + camera.right * 1e-4).normalized(), up]
            }
            Facing::Flat => particle.placed_offset(&particle.up()).normalized().perpendiculars(),
            Facing::Direction => particle.placed_offset(&particle.direction).normalized().perpendiculars(),
            Facing::Velocity => {
                // Only the part across the view, or one that flies at the camera would be a sliver.
                let velocity = particle.placed_offset(&moment.velocity);
                let across = &velocity - &to_eye * velocity.dot(&to_eye);
                height = height + across.then(Op::Length) * particle.bound(&self.stretch, moment)? * size.reaches(1e-9);
                let up = (across + camera.up * 1e-4).normalized();
                [up.cross(&to_eye), up]
            }
        };
        let facing = right.cross(&up);
        let longest = &right * size.then(Op::Absolute).with(Op::Maximum, height.then(Op::Absolute));
        let growth = thinning(particle, centre, &longest);
        if let Some(angle) = self.angle(particle, moment)? {
            let [cosine, sine] = [Op::Cosine, Op::Sine].map(|op| angle.then(op));
            [right, up] = [&right * &cosine + &up * &sine, &up * &cosine - &right * &sine];
        }
        let corner = Field::from(Read::Position);
        let [sideways, upward] = [right * corner.component(0), up * corner.component(1)];
        let is_flat = matches!(self.facing, Facing::Flat | Facing::Direction);
        let normal = if is_flat { facing } else { (facing + (&sideways + &upward) * BULGE).normalized() };
        Ok([(sideways * size + upward * height) * growth, normal])
    }

    /// `None` for an item that stays unturned.
    fn item_rotation(&self, particle: &Particle, moment: &Moment) -> Result<Option<Field>> {
        let item_up = Field::from(Vec3::Y);
        let mut rotations = Vec::new();
        rotations.extend(self.angle(particle, moment)?.map(|angle| Field::rotation(&item_up, &angle)));
        if let Some(tumble) = &self.tumble {
            let chances = particle.chances(Salt::Tumble);
            let heading = chances.component(0) * TAU;
            let axis = Field::vector([heading.then(Op::Cosine), 0.0.into(), heading.then(Op::Sine)]);
            let landing = particle.flight(&moment.age)?.landing;
            let speed = particle.at_birth(tumble)? * (chances.component(1) * 0.7 + 0.3) * 1f32.to_radians();
            let angle = chances.component(2) * TAU + speed * moment.age.with(Op::Minimum, &landing);
            let lying = ((&moment.age - landing) * LYING_DOWN.recip()).then(Op::Saturate);
            rotations.push(Field::rotation(&axis, &angle.mix((&angle * PI.recip()).ceiling() * PI, lying)));
        }
        // The nudge gives a way straight down an axis to turn about.
        let toward = |way: &Field| item_up.arc_to(&(way.normalized() + Vec3::new(1e-3, 0.0, 0.0)).normalized());
        match self.facing {
            Facing::Velocity => rotations.push(toward(&moment.velocity)),
            Facing::Direction => rotations.push(toward(&particle.direction)),
            Facing::Camera | Facing::Upright | Facing::Flat => {}
        }
        Ok(rotations.into_iter().reduce(|first, second| first.followed_by(&second)))
    }
}

impl Figure for Drawn {
    fn name(&self) -> &'static str {
        "Draw"
    }

    fn system(&self) -> Option<&System> {
        Some(&self.system)
    }

    fn vertex<'a>(&'a self, stage: &'a Stage, slot: &Field, is_by_age: bool) -> Result<Vertex<'a>> {
        let particle = Particle::new(&self.system, stage, slot, self.system.longest_life, is_by_age)?;
        let moment = particle.moment(&particle.age())?;
        let is_alive = particle.is_alive();
        let mut size = particle.bound(&self.size, &moment)? * &is_alive;
        if let Some(spread) = &self.size_spread {
            let chance = particle.chances(Salt::Look).component(0) * 2.0 - 1.0;
            size = size * (particle.bound(spread, &moment)? * chance + 1.0);
        }
        let centre = particle.placed(&moment.position);
        let mut tangent = None;
        let [offset, normal] = if self.item_radius.is_some() {
            let rotation = self.item_rotation(&particle, &moment)?;
            let turned =
                |way: Field| particle.placed_offset(&rotation.as_ref().map_or(way.clone(), |turn| way.turned(turn)));
            let scale = Field::vector([1.0.into(), particle.bound(&self.aspect, &moment)?, 1.0.into()]);
            tangent = self.has_tangents.then(|| turned(Read::Tangent.into()).normalized());
            [turned(scale * size * Read::Position), turned(Read::Normal.into()).normalized()]
        } else {
            self.sprite_corner(&particle, &moment, &centre, &size)?
        };
        let binder = Binder::Particle(Box::new(particle), moment);
        Ok(Vertex { position: centre + offset, normal, tangent, is_alive, binder })
    }

    fn reach(&self) -> Result<Field> {
        let reach = self.system.reach()?;
        let most = |field: &Field| length(&loosened(field, Some(&self.system), &reach));
        let spread = self.size_spread.as_ref().map_or(1.0.into(), |spread| most(spread) + 1.0);
        let size =
            most(&self.size) * spread * most(&self.aspect).with(Op::Maximum, 1.0) * self.item_radius.unwrap_or(0.71);
        // A sprite that stretches reaches about as far beyond its flight as it flies in that time.
        let stretched = if self.facing == Facing::Velocity {
            most(&self.stretch) / self.system.longest_life + 1.0
        } else {
            1.0.into()
        };
        Ok(&reach * stretched + size)
    }

    fn outline(&self) -> Result<Vec<Vec3>> {
        let (places, size) = probe::places(&self.system, &self.size)?;
        Ok(probe::bulk(places, size * self.item_radius.unwrap_or(0.5)))
    }
}
