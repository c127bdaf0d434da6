use std::sync::{Arc, LazyLock};

use glam::{Vec2, Vec3, Vec4};
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::text::counted;
use kiln_graph::value::{Alpha, Image, Material, Role, Type, Value, unit_to_byte};
use kiln_graph::{Result, fail, memory};

use super::growth::Habit;
use crate::random::Random;

const MAX_TRIANGLES: f64 = 8e6;

pub fn node() -> NodeType {
    NodeType::new(
        "tree.grow",
        "Grow Tree",
        Category::Tree,
        "Grows a broadleaf tree from a seed, as a plain mesh of bark and leaf cards.",
    )
    .input(Input::whole("seed", "Seed", 1, 0..=1_000_000).slider(0.0..=100.0).help("Each number grows another tree."))
    .input(
        Input::number("height", "Height", 7.0, 0.01..=1e4)
            .slider(1.0..=25.0)
            .unit("m")
            .help("The length of the trunk."),
    )
    .input(
        Input::whole("levels", "Levels", 4, 1..=7)
            .slider(1.0..=5.0)
            .help("1 is a bare trunk, 2 adds limbs, and so on."),
    )
    .input(
        Input::whole("limbs", "Limbs", 10, 1..=200)
            .slider(2.0..=24.0)
            .help("How many grow from the trunk. Each later level has fewer."),
    )
    .input(
        Input::number("spread", "Spread", 58.0, 5.0..=120.0)
            .unit("°")
            .help("The angle at which branches leave their parent."),
    )
    .input(
        Input::number("droop", "Droop", 0.1, -1.0..=3.0)
            .slider(-0.5..=2.0)
            .help("Below 0 branches reach up; above 1 they weep."),
    )
    .input(Input::whole("leaves", "Leaves", 5, 0..=100).slider(0.0..=16.0).help("Sprigs on each twig."))
    .input(
        Input::number("leaf_size", "Leaf size", 1.0, 0.01..=20.0)
            .slider(0.3..=3.0)
            .unit("×")
            .help("Scales the sprigs."),
    )
    .input(Input::color("leaf_color", "Leaf colour", Vec3::new(0.17, 0.33, 0.05)).help("Tints the leaves."))
    .input(Input::color("bark_color", "Bark colour", Vec3::new(0.2, 0.135, 0.09)).help("Tints the bark."))
    .output("mesh", "Mesh", Type::Mesh, "The tree.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let habit = Habit {
        height: cx.float("height")?,
        levels: cx.count("levels")?,
        limbs: cx.count("limbs")?,
        spread: cx.float("spread")?.to_radians(),
        droop: cx.float("droop")?,
        leaves: cx.count("leaves")?,
        leaf_size: cx.float("leaf_size")?,
    };
    if habit.triangles() > MAX_TRIANGLES {
        fail!(
            "that would be about {:.0} million triangles, past the limit of 8; use fewer levels or limbs",
            habit.triangles() / 1e6
        );
    }
    memory::check(habit.triangles() as usize, 100)?;
    static MAPS: LazyLock<[Image; 2]> = LazyLock::new(|| [bark_map(), sprig_map()]);
    let material = |name: &str, color: Vec3, map: &Image| Material {
        name: name.into(),
        base_color: color.extend(1.0),
        base_color_map: Some(map.clone().into()),
        roughness: 0.85,
        ..Material::default()
    };
    let bark = material("Bark", cx.color("bark_color")?, &MAPS[0]);
    let leaves = Material {
        alpha: Alpha::Cutout(0.5),
        two_sided: true,
        ..material("Leaves", cx.color("leaf_color")?, &MAPS[1])
    };
    let mut mesh = habit.grow(Random::new(cx.count("seed")? as u64));
    mesh.materials = vec![Arc::new(bark), Arc::new(leaves)];
    cx.note(counted(mesh.faces.triangle_count(), "triangle"));
    Ok(mesh.into())
}

fn painted(side: usize, texel: impl Fn(Vec2) -> Vec4) -> Image {
    let uv = |index: usize| (Vec2::new((index % side) as f32, (index / side) as f32) + 0.5) / side as f32;
    Image::from_bytes(
        side,
        side,
        Role::Color,
        (0..side * side).flat_map(|index| texel(uv(index)).to_array().map(unit_to_byte)).collect(),
    )
}

/// Furrows that run along V, and tile.
fn bark_map() -> Image {
    let noise = |uv: Vec2, cells: Vec2| {
        let corner = |offset: Vec2| {
            let at = ((uv * cells).floor() + offset) % cells;
            Random::new((at.x * 977.0 + at.y) as u64).unit()
        };
        let blend = (uv * cells).fract().map(|t| t * t * (3.0 - 2.0 * t));
        let row = |y: f32| corner(Vec2::new(0.0, y)) * (1.0 - blend.x) + corner(Vec2::new(1.0, y)) * blend.x;
        row(0.0) * (1.0 - blend.y) + row(1.0) * blend.y
    };
    painted(128, |uv| {
        let furrow = (2.0 * noise(uv, Vec2::new(18.0, 4.0)) - 1.0).abs().sqrt();
        Vec3::splat(0.48 + 0.4 * furrow + 0.14 * noise(uv, Vec2::new(48.0, 24.0))).extend(1.0)
    })
}

/// A stalk from the bottom edge, with pointed leaves along it.
fn sprig_map() -> Image {
    let leaves: Vec<(Vec2, Vec2, f32)> = (0..9u8)
        .map(|leaf| {
            let (height, side) = (f32::from(leaf) / 8.0, if leaf % 2 == 0 { 1.0 } else { -1.0 });
            let heading = Vec2::new(side * (1.0 - height * height * height), -0.45 - 0.5 * height).normalize();
            (Vec2::new(0.5, 0.92 - 0.53 * height), heading, 0.8 + 0.2 * Random::new(leaf.into()).unit())
        })
        .collect();
    painted(256, |uv| {
        let on_leaf = leaves.iter().rev().find_map(|&(stem, heading, shade)| {
            let (along, across) = ((uv - stem).dot(heading) / 0.38, (uv - stem).perp_dot(heading) / 0.38);
            let half_width = 0.66 * along.max(0.0).powi(2).min(along).sqrt().sqrt() * (1.0 - along);
            let vein = 1.0
                - 0.14 * f32::from(across.abs() < 0.012 || ((along - across.abs()) * 7.0).fract() < 0.09)
                - 0.07 * f32::from(across > 0.0);
            (along > 0.0 && across.abs() < half_width)
                .then(|| Vec3::new(shade * (0.86 + 0.14 * along), 0.5 + 0.5 * shade, 0.9 * shade) * vein)
        });
        let is_stalk = (uv.x - 0.5).abs() < 0.008 && uv.y > 0.38;
        on_leaf.map_or(Vec3::new(0.85, if is_stalk { 0.55 } else { 0.9 }, 0.8).extend(f32::from(is_stalk)), |color| {
            color.extend(1.0)
        })
    })
}
