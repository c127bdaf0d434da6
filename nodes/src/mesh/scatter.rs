use glam::{Affine3A, Mat3, Quat, Vec3};
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::text::counted;
use kiln_graph::value::field::NumberTable;
use kiln_graph::value::layer::Layer;
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::value::{Buffer, Mesh, Type, Value};
use kiln_graph::{Result, fail, memory};
use rayon::prelude::*;

use crate::choice::choice;
use crate::destruction::{self, Health};
use crate::geometry::column;
use crate::geometry::join::join_with_hidden_attributes;
use crate::geometry::packed::{self, Packed};
use crate::geometry::parts::Parts;
use crate::geometry::placing::{rotation_from_degrees, transformed};
use crate::inputs::name_input;
use crate::layers;
use crate::random::Random;

const MAX_COPIES: usize = 1_000_000;
/// Copies are joined at most this many at a time, which bounds the memory that they take apart.
const BATCH: usize = 4096;
/// A batch of large copies has about this many faces, so that it ends soon.
const BATCH_FACES: usize = 1 << 18;

choice! {
    enum Place {
        Surface("surface", "At random"),
        Faces("faces", "On each face"),
        Points("points", "On each point"),
    }
}

pub fn node() -> NodeType {
    NodeType::new("mesh.scatter", "Scatter", Category::Mesh, "Instances copies of one mesh over another. Each copy is an object, and so can be a part.")
        .input(Input::wire("mesh", "Surface", Type::Mesh).help("Where the copies go."))
        .input(Input::wire("item", "Item", Type::Mesh).help("What to copy. Its origin lands on the surface."))
        .input(Input::choice("place", "Place", Place::OPTIONS).help("At random is even by area."))
        .input(Input::whole("count", "Count", 100, 0..=MAX_COPIES as i64).slider(0.0..=1000.0).when("place", &["surface"]).help("How many copies to make."))
        .input(name_input("density", "Density", "").help("An attribute of the surface that weights the random places, or gives each face or point its chance from 0 to 1."))
        .input(Input::number("size", "Scale", 1.0, 1e-6..=1e6).slider(0.01..=2.0).unit("×").help("Scales every copy."))
        .input(Input::number("size_spread", "Random scale", 0.0, 0.0..=1.0).help("How much smaller a copy may be."))
        .input(Input::number("turn", "Random turn", 0.0, 0.0..=180.0).unit("°").help("How far a copy may turn either way about its up."))
        .input(Input::number("align", "Follow normal", 1.0, 0.0..=1.0).help("At 1 a copy's up is the surface's normal, and at 0 the world's."))
        .input(Input::whole("seed", "Seed", 1, 0..=1_000_000_000).slider(0.0..=100.0).help("Picks other places, sizes and turns."))
        .input(Input::text("name", "Name", "copy").help("The copies are named this and a number."))
        .output("mesh", "Mesh", Type::Mesh, "The copies, without the surface.", run)
}

/// Each copy's place and the normal there.
fn sites(cx: &mut Context, surface: &Mesh, random: &mut Random) -> Result<Vec<[Vec3; 2]>> {
    let place = Place::read(cx, "place")?;
    let domain = if place == Place::Points { Domain::Point } else { Domain::Face };
    let density = Some(cx.text("density")?)
        .filter(|name| !name.trim().is_empty())
        .map(|name| column::read(surface, &name))
        .transpose()?;
    let density = density.map(|density| column::moved_to(surface, &density, domain));
    let weight = |element: usize| density.as_ref().map_or(1.0, |density| density.get(element).x.max(0.0));
    let normal = |face: usize| surface.face_vector(face).normalize_or(Vec3::Y);
    if place != Place::Surface {
        let normals = surface.point_normals();
        let site = |element: usize| match domain {
            Domain::Point => [surface.positions[element], normals[element]],
            _ => {
                let points = surface.faces.points(element);
                [
                    points.iter().map(|&point| surface.positions[point as usize]).sum::<Vec3>() / points.len() as f32,
                    normal(element),
                ]
            }
        };
        return Ok((0..surface.count(domain)).filter(|&element| random.unit() < weight(element)).map(site).collect());
    }
    let triangles = surface.triangles();
    let points = surface.triangle_points(&triangles);
    let corners = |triangle: usize| points[triangle].map(|point| surface.positions[point as usize]);
    let running_total = triangles.faces.iter().enumerate().scan(0.0, |total, (triangle, &face)| {
        let [a, b, c] = corners(triangle).map(|corner| corner.as_dvec3());
        *total += (b - a).cross(c - a).length() * f64::from(weight(face as usize));
        Some(*total)
    });
    let ends: Vec<f64> = running_total.collect();
    let Some(&total) = ends.last().filter(|total| **total > 0.0) else { return Ok(Vec::new()) };
    let site = |_| {
        let share = (random.bits() >> 11) as f64 / (1u64 << 53) as f64;
        let triangle = ends.partition_point(|&end| end <= share * total).min(ends.len() - 1);
        let [a, b, c] = corners(triangle);
        let reach = random.unit().sqrt();
        let across = random.unit();
        [
            Mat3::from_cols(a, b, c) * Vec3::new(1.0 - reach, reach * (1.0 - across), reach * across),
            normal(triangles.faces[triangle] as usize),
        ]
    };
    Ok((0..cx.count("count")?).map(site).collect())
}

/// Where each copy goes.
fn transforms(cx: &mut Context) -> Result<Vec<Affine3A>> {
    let carried = cx.mesh("mesh")?;
    layers::check_solid(&carried)?;
    let plays = |layer: &&Layer| layer.effect.moves() && (layer.effect.follows_time() || layer.effect.follows_game());
    let motions = layers::names(carried.layers.iter().filter(plays));
    if !motions.is_empty() {
        cx.warn(format!(
            "in a game the copies stay where the surface's {motions} has put them; add it after this node"
        ));
    }
    if carried.rig.is_some() {
        cx.warn("the copies stand on the rig's pose at this moment, and do not follow it".into());
    }
    let posed = layers::posed(cx, "mesh")?;
    let surface = destruction::remaining(cx, &posed);
    let seed = cx.count("seed")? as u64;
    let sites = sites(cx, &surface, &mut Random::new(seed))?;
    if sites.len() > MAX_COPIES {
        fail!("{} copies are past the limit of a million", sites.len());
    }
    let size = cx.float("size")?;
    let spread = cx.float("size_spread")?;
    let turn = cx.float("turn")?;
    let align = cx.float("align")?;
    let transform = |(number, &[at, normal]): (usize, &[Vec3; 2])| {
        let mut random = Random::new(seed << 32 | number as u64 | 1 << 63);
        let lean = Quat::from_rotation_arc(Vec3::Y, Vec3::Y.lerp(normal, align).normalize_or(normal));
        let rotation = lean * rotation_from_degrees(Vec3::Y * random.between(-turn, turn));
        Affine3A::from_scale_rotation_translation(Vec3::splat(size * (1.0 - spread * random.unit())), rotation, at)
    };
    Ok(sites.iter().enumerate().map(transform).collect())
}

fn copies(cx: &mut Context, item: &Mesh, transforms: &[Affine3A]) -> Result<Mesh> {
    let plants = packed::plant_count(item);
    if let Some(warning) = packed::too_many_plants(plants * transforms.len()) {
        cx.warn(warning);
    }
    let copy = |number: usize| {
        let mut copy = transformed(item, transforms[number]);
        packed::place_pivots(&mut copy, transforms[number]);
        packed::renumber_plants(&mut copy, number * plants);
        copy
    };
    let mut batches = Vec::new();
    let batch = (BATCH_FACES / item.faces.len().max(1)).clamp(1, BATCH);
    for first in (0..transforms.len()).step_by(batch) {
        cx.progress().advance(first, transforms.len())?;
        let copies: Vec<Mesh> = (first..transforms.len().min(first + batch)).into_par_iter().map(copy).collect();
        batches.push(join_with_hidden_attributes(&Vec::from_iter(&copies))?);
    }
    let mut mesh = join_with_hidden_attributes(&Vec::from_iter(&batches))?;
    layers::scattered(&mut mesh, item, transforms)?;
    Ok(mesh)
}

fn run(cx: &mut Context) -> Result<Value> {
    let transforms = transforms(cx)?;
    let mut item = layers::still_input(cx, "item")?.with_normals();
    Mesh::check_face_count(transforms.len() as u128 * item.faces.len().max(item.positions.len() / 4) as u128)?;
    // The batches, and the mesh that they are joined into.
    memory::check(transforms.len(), 3 * item.geometry_bytes())?;
    let packed = Packed::of(&item);
    let mut health = Health::default();
    health.take(&mut item);
    let item_parts = Parts::of(&item);
    item.attributes.retain(|name, _| ![names::OBJECT, names::PART, names::PART_COLOR].contains(&name.as_str()));

    let mut companions = Vec::new();
    for companion in std::mem::take(&mut item.companions) {
        Mesh::check_face_count(transforms.len() as u128 * companion.faces.len() as u128)?;
        companions.push(copies(cx, &companion, &transforms)?);
    }
    let mut mesh = Mesh { companions, ..copies(cx, &item, &transforms)? };
    let name = cx.text("name")?;
    let objects: Buffer<String> = (0..transforms.len()).map(|number| format!("{name}_{number}")).collect();
    let owners = (0..mesh.faces.len()).map(|face| (face / item.faces.len()) as u32).collect();
    mesh.set(names::OBJECT, Attribute::labelled(Domain::Face, owners, objects.clone()));
    if health.is_masked() {
        health.give(&mut mesh, &parts_of_copies(&item_parts, &objects)?);
    }
    packed.rewrite(&mut mesh);
    if let Some(warning) = packed.stale_textures() {
        cx.warn(warning);
    }
    cx.note(counted(transforms.len(), "copy"));
    Ok(mesh.into())
}

/// Each of the item's parts in each copy.
fn parts_of_copies(item: &Parts, copies: &[String]) -> Result<Parts> {
    let count = item.names.len();
    NumberTable::check_length(count * copies.len(), "the copies' parts")?;
    let mut of_faces = Vec::new();
    for copy in 0..copies.len() {
        of_faces.extend(item.of_faces.iter().map(|part| part.saturating_add((copy * count) as u32)));
    }
    let names = copies.iter().flat_map(|copy| item.names.iter().map(move |part| format!("{copy}.{part}")));
    Ok(Parts { of_faces, names: names.collect() })
}
