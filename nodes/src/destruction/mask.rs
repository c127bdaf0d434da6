use std::cell::LazyCell;
use std::collections::BTreeMap;

use glam::{DVec3, Vec3Swizzles};
use kiln_graph::error::suggestion;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType, Table as TableKind};
use kiln_graph::text::counted;
use kiln_graph::value::field::{Pace, Rate};
use kiln_graph::value::layer::Effect;
use kiln_graph::value::mesh::names;
use kiln_graph::value::{Buffer, Footprint, Mesh, Stored, Type, Value};
use kiln_graph::{Result, fail};
use rustc_hash::{FxHashMap, FxHashSet};

use super::effect::{Harm, VisibilityEffect, Wound, health_after, health_of_texel};
use super::health::{Damage, Wounds};
use crate::choice::choice;
use crate::events::{self, Event, Events, Grouping};
use crate::geometry::column::on_faces;
use crate::geometry::parts::{Parts, listing};
use crate::geometry::struck::Targets;
use crate::inputs::name_input;
use crate::layers;

/// How often the mask is asked which parts it has destroyed.
const BREAKS_A_SECOND: f64 = 60.0;

choice! {
    enum IdSource {
        Auto("auto", "Automatic"),
        Colors("colors", "Vertex colours"),
        Parts("parts", "Parts or objects"),
        Branches("branches", "Branches"),
    }
}

choice! {
    enum ImageLayout {
        Table("table", "A texel for each part"),
        Top("top", "Seen from above"),
    }
}

pub fn node() -> NodeType {
    let help = "Gives each part its health, which cracks it and at last takes it away. Click parts in the viewport to damage them.";
    NodeType::new("destruction.visibility_mask", "Visibility Mask", Category::Destruction, help)
        .input(
            Input::wire("mesh", "Mesh", Type::Mesh)
                .help("A merged mesh, from Merge or from a file with ids in its vertex colours."),
        )
        .input(
            Input::wire("image", "Health image", Type::Image).optional().help("Its red multiplies each part's health."),
        )
        .input(
            Input::choice("layout", "Image layout", ImageLayout::OPTIONS)
                .help("How the image is read: like the visibility texture, or laid over the mesh's bounds."),
        )
        .input(Input::choice("ids", "Part ids", IdSource::OPTIONS).help(
            "Where to find the parts. Automatic takes the mesh's parts, else ids in its colours, else its objects.",
        ))
        .input(name_input("harmed", "Harm attribute", "").help("An attribute whose average over each part is taken from its health, such as descendants from Hierarchy Decode."))
        .input(Input::number("harm", "Harm", 1.0, 0.0..=1e6).slider(0.0..=1.0).unit("×").live().help("Scales that attribute. Animate it to choose when the parts go."))
        .input(Input::number("fade", "Fade", 0.4, 0.0..=1e3)
                .slider(0.0..=2.0)
                .unit("s")
                .help("How long damage takes to build up to its event."),
        )
        .input(
            Input::table("damage", "Damage", TableKind::Damage)
                .help("Timed events, each with a point, a radius and an amount."),
        )
        .input(
            Input::table("health", "Health", TableKind::Health)
                .help("Each named part's health before any damage, from 0 to 1. Other parts have 1. An object's name stands for all of its pieces."),
        )
        .output("mesh", "Mesh", Type::Mesh, "The mesh, with its parts cracked and hidden on the GPU.", masked)
        .output("texture", "Texture", Type::Image, "The visibility texture: a byte of health for each part.", |cx| {
            Ok(effect(cx, |cx| cx.time())?.record.table.into())
        })
        .output("parts", "Parts", Type::Data, "Each part's name and bounds, in table order.", |cx| {
            Ok(listing(&*cx.shared(with_parts)?).into())
        })
        .output("blows", "Blows", Type::Events, "Each damage, the game's too, with its radius. Its amount is the strength.", blows)
        .output("breaks", "Breaks", Type::Events, "Each part's end. An Emit on this mesh bears its particles on that part.", breaks)
}

fn with_parts(cx: &mut Context) -> Result<Mesh> {
    let mesh = layers::input(cx, "mesh")?;
    let ids = IdSource::read(cx, "ids")?;
    let from_colors = match ids {
        IdSource::Branches => {
            let parts = Parts::by_branch(&mesh)?;
            return Ok(super::with_parts(cx, mesh, &parts));
        }
        IdSource::Colors => Some(Parts::from_colors(&mesh)?),
        IdSource::Auto if mesh.attribute(names::PART).is_none() => {
            Parts::from_colors(&mesh).ok().filter(|parts| !parts.names.is_empty())
        }
        IdSource::Auto | IdSource::Parts => None,
    };
    let Some(parts) = from_colors else {
        return Ok(if mesh.attribute(names::PART).is_some() { mesh } else { Parts::of(&mesh).given_to(&mesh) });
    };
    // They are ids, and must not tint the mesh.
    let mut mesh = super::with_parts(cx, mesh, &parts);
    if mesh.attribute(names::PART_COLOR).is_none() {
        mesh.attributes.remove(names::COLOR);
        mesh.set(names::PART_COLOR, parts.colors());
    }
    Ok(mesh)
}

/// Each part's health before any damage.
struct Unhurt(Buffer<f64>);

impl Stored for Unhurt {
    fn measure(&self, footprint: &mut Footprint) {
        footprint.add(&self.0);
    }
}

/// An object that has been broken up gives its health to its pieces. Gives the names that were of objects.
fn inherit_health(mesh: &Mesh, table: &BTreeMap<String, f64>, health: &mut [f64]) -> FxHashSet<String> {
    let parts = Parts::of(mesh);
    let objects = Parts::by_object(mesh);
    let part_names = FxHashSet::from_iter(parts.names.iter());
    let given = |name: &String| table.get(name).filter(|_| !part_names.contains(name));
    let of_objects = Vec::from_iter(objects.names.iter().map(given));
    for (&part, &object) in parts.of_faces.iter().zip(&objects.of_faces) {
        if let (Some(health), Some(value)) = (health.get_mut(part as usize), of_objects[object as usize]) {
            *health = *value;
        }
    }
    objects.names.iter().filter(|name| given(name).is_some()).cloned().collect()
}

fn unhurt(cx: &mut Context) -> Result<Unhurt> {
    let (mesh, table) = (cx.shared(with_parts)?, cx.parsed::<BTreeMap<String, f64>>("health")?);
    let names = mesh.attribute(names::PART).map(|parts| parts.labels()).unwrap_or_default();
    let by_name: FxHashMap<&String, usize> = names.iter().zip(0..).filter(|_| !table.is_empty()).collect();
    let blame = cx.overriding_parameter("health").map_or("Health".to_owned(), |name| format!("parameter \"{name}\""));
    let mut health = vec![1.0; names.len()];
    let is_of_parts = table.keys().all(|name| by_name.contains_key(name));
    let objects = if is_of_parts { FxHashSet::default() } else { inherit_health(&mesh, &table, &mut health) };
    for (name, &value) in &table {
        match by_name.get(name) {
            _ if !(0.0..=1.0).contains(&value) => fail!("{blame}: the health {value} of \"{name}\" is outside 0 to 1"),
            Some(&part) => health[part] = value,
            None if objects.contains(name) => {}
            None if cx.overriding_parameter("health").is_some() => {
                fail!("{blame}: there is no part \"{name}\"; {}", suggestion(name, names.iter().map(String::as_str)))
            }
            None => cx.warn(format!("there is health for \"{name}\", which is no longer a part")),
        }
    }
    if let Some(image) = cx.optional_image("image")? {
        let texels: Vec<usize> = match (ImageLayout::read(cx, "layout")?, mesh.bounds()) {
            (ImageLayout::Top, Some([min, max])) => {
                let from_above =
                    |[low, high]: [glam::Vec3; 2]| image.index_at((((low + high) / 2.0 - min) / (max - min)).xz());
                Parts::of(&mesh).bounds(&mesh).into_iter().map(from_above).collect()
            }
            _ => (0..image.texel_count()).collect(),
        };
        if texels.len() < health.len() {
            cx.warn(format!(
                "the image has {} texels for {} parts; the others keep their health",
                texels.len(),
                health.len()
            ));
        }
        health.iter_mut().zip(texels).for_each(|(health, texel)| *health *= health_of_texel(image.stored(texel).x));
    }
    Ok(Unhurt(health.into()))
}

fn wounds(cx: &mut Context) -> Result<Wounds> {
    let events: Vec<Damage> = cx.parsed("damage")?;
    let (wounds, strays) = Wounds::new(&*cx.shared(with_parts)?, &events, cx.progress())?;
    if strays > 0 {
        cx.note(format!("{} for another mesh", counted(strays, "event")));
    }
    Ok(wounds)
}

/// Each part's average of the harm attribute.
struct HarmShares(Buffer<f64>);

impl Stored for HarmShares {
    fn measure(&self, footprint: &mut Footprint) {
        footprint.add(&self.0);
    }
}

fn harm(cx: &mut Context) -> Result<HarmShares> {
    let mesh = cx.shared(with_parts)?;
    let (parts, values) = (Parts::of(&mesh), on_faces(&mesh, &cx.text("harmed")?)?);
    let mut sums = vec![(0.0, 0.0f64); parts.names.len()];
    for (&part, value) in parts.of_faces.iter().zip(values) {
        if let Some((sum, count)) = sums.get_mut(part as usize) {
            *sum += f64::from(value);
            *count += 1.0;
        }
    }
    Ok(HarmShares(sums.into_iter().map(|(sum, count)| sum / count.max(1.0)).collect()))
}

/// Each part's health at the start, and the damage that comes later.
struct Timeline {
    health: Buffer<f64>,
    wounds: Buffer<Wound>,
}

impl Stored for Timeline {
    fn measure(&self, footprint: &mut Footprint) {
        footprint.add(&self.health);
        footprint.add(&self.wounds);
    }
}

fn timeline(cx: &mut Context) -> Result<Timeline> {
    let mut health = cx.shared(unhurt)?.0.to_vec();
    let wounds = cx.shared(wounds)?.fading(cx.number("fade")?, &mut health);
    Ok(Timeline { health: health.into(), wounds: wounds.into() })
}

/// The mask, with its table at the time that `now` gives if it changes.
fn effect(cx: &mut Context, now: fn(&mut Context) -> f64) -> Result<VisibilityEffect> {
    let timeline = cx.shared(timeline)?;
    let mut health = timeline.health.clone();
    let mut harms = Vec::new();
    if !cx.text("harmed")?.trim().is_empty() {
        let shares = cx.shared(harm)?.0.clone();
        let amount = cx.live("harm")?;
        if amount.field.rate() == Rate::Constant {
            let harmed = |(&health, share): (&f64, &f64)| health_after(health, share * f64::from(amount.now.x));
            health = health.iter().zip(shares.iter()).map(harmed).collect();
        } else {
            harms.push(Harm { shares, amount: amount.field });
        }
    }
    let changes = !timeline.wounds.is_empty() || harms.iter().any(|harm| harm.amount.depends().time);
    let time = if changes { now(cx) } else { 0.0 };
    Ok(VisibilityEffect::new(health, harms, timeline.wounds.clone(), time))
}

fn masked(cx: &mut Context) -> Result<Value> {
    let mut mesh = Mesh::clone(&*cx.shared(with_parts)?);
    let mut effect = effect(cx, |cx| cx.played_time())?;
    if let Some(layer) = mesh.layers.iter().find(|layer| layer.effect.bakes_in_health()) {
        cx.warn(format!("the {} before it does not see this damage; put the mask first", layer.effect.name()));
    }
    // The damage of a mask upstream goes on.
    if let Some(earlier) = mesh.effect::<VisibilityEffect>() {
        let time = if earlier.follows_time() || effect.follows_time() { cx.played_time() } else { 0.0 };
        effect = super::combined(earlier, &effect, time);
        layers::remove(&mut mesh, layers::is::<VisibilityEffect>);
    }
    layers::add(&mut mesh, effect, Vec::new(), None)?;
    Ok(mesh.into())
}

fn blows(cx: &mut Context) -> Result<Value> {
    let mut events = Vec::new();
    let mesh = cx.shared(with_parts)?;
    let parts = Parts::of(&mesh);
    let targets = LazyCell::new(|| Targets::new(&mesh, &parts));
    for damage in cx.parsed::<Vec<Damage>>("damage")? {
        let point = DVec3::from(damage.point).as_vec3();
        if damage.amount > 0.0 && damage.part.as_ref().is_none_or(|name| targets.struck(name, point).is_some()) {
            events.push(Event {
                strength: damage.amount as f32,
                radius: damage.radius as f32,
                ..Event::new(damage.time, point)
            });
        }
    }
    Ok(Events::new(events, Pace::Cued).named(events::DAMAGE).into())
}

fn breaks(cx: &mut Context) -> Result<Value> {
    let mut mesh = Mesh::clone(&*cx.shared(with_parts)?);
    let added = effect(cx, |_| 0.0)?;
    let effect =
        mesh.effect::<VisibilityEffect>().map_or(added.clone(), |earlier| super::combined(earlier, &added, 0.0));
    layers::remove(&mut mesh, layers::is::<VisibilityEffect>);
    layers::add(&mut mesh, effect, Vec::new(), None)?;
    let mut events = Vec::new();
    let deaths = super::deaths(&mesh, BREAKS_A_SECOND, cx.progress())?;
    for (part, (death, [min, max])) in (0..).zip(deaths.into_iter().zip(Parts::of(&mesh).bounds(&mesh))) {
        // What is gone from the start has never been seen to break.
        if let Some(time) = death.filter(|time| *time > 0.0 && min.x <= max.x) {
            events.push(Event {
                radius: min.distance(max) / 2.0,
                group: Some(part),
                ..Event::new(time, min.midpoint(max))
            });
        }
    }
    Ok(Events::new(events, Pace::Cued).named(events::BREAK).grouped_by(Grouping::Part).into())
}
