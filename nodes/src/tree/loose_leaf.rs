use glam::{Affine3A, Quat, Vec2, Vec3};
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::field::{Field, Input as Read, Op};
use kiln_graph::value::mesh::{Attribute, Domain, Faces, names};
use kiln_graph::value::{Alpha, Material, Mesh, Type, Value};
use kiln_graph::{Result, fail};

use crate::geometry::placing::transformed;
use crate::geometry::rebuild::{keep_faces, pieces, sides};
use crate::geometry::sampling::samples;
use crate::layers::{FieldEffect, is};

/// A leaf is at most this share of the tree's height long. A larger card is a whole spray of them.
const LONGEST: f32 = 0.045;
/// Foliage in pieces with more faces than this is modelled as masses, and not as leaves.
const MAX_CARD_FACES: usize = 24;

pub fn node() -> NodeType {
    let help = "One of a tree's own leaves, lying flat at the origin, for Draw's Item.";
    NodeType::new("tree.leaf", "Loose Leaf", Category::Tree, help)
        .input(Input::wire("mesh", "Mesh", Type::Mesh).help("A tree with a hierarchy."))
        .output(
            "mesh",
            "Leaf",
            Type::Mesh,
            "A usual one of its leaf cards. Foliage that has none gets a plain leaf in its own colour.",
            run,
        )
        .field(
            "foliage",
            "Foliage",
            Type::Number,
            "For Emit's Density: 1 on the leaves, or on the twigs of a bare tree.",
            |cx| {
                let mesh = cx.mesh("mesh")?;
                let name = if foliage(&mesh).contains(&true) { names::LEAF } else { names::CURVE_U };
                Ok(Field::from(Read::Attribute(name.into(), 1)).then(Op::Sign))
            },
        )
}

/// For each face, whether it belongs to a leaf.
fn foliage(mesh: &Mesh) -> Vec<bool> {
    let leaf = mesh.attribute(names::LEAF).filter(|leaf| leaf.domain == Domain::Point);
    let is_leaf = |point: &u32| leaf.is_some_and(|leaf| leaf.get(*point as usize).x > 0.0);
    mesh.faces.iter().map(|points| points.iter().any(is_leaf)).collect()
}

fn run(cx: &mut Context) -> Result<Value> {
    let tree = cx.mesh("mesh")?;
    let (Some([min, max]), Some(_)) = (tree.bounds(), &tree.hierarchy) else {
        fail!("Loose Leaf needs a hierarchy; put Extract Hierarchy before this node");
    };
    if tree.layers.iter().any(|layer| is::<FieldEffect>(layer) && !layer.effect.moves()) {
        cx.warn("the leaf has the model's own look, without Set Surface; give it a Set Surface after this node".into());
    }
    let is_leaf = foliage(&tree);
    let mut leaves = keep_faces(&tree, |face| is_leaf[face]);
    leaves.layers.clear();
    leaves.companions.clear();
    leaves.hierarchy = None;
    let kept = [names::NORMAL, names::COLOR, names::MATERIAL].map(String::from);
    leaves.attributes.retain(|name, _| kept.contains(name) || *name == names::uv(0));

    let longest = LONGEST * (max - min).max_element();
    let mut leaf = match usual_card(&leaves) {
        Some(card) => laid_flat(&card, longest),
        None => plain_leaf(&leaves, 0.5 * longest),
    };
    leaf.ensure_material();
    for material in &mut leaf.materials {
        let material = std::sync::Arc::make_mut(material);
        material.two_sided = true;
        // Tumbling leaves cannot be sorted.
        if material.alpha == Alpha::Blend {
            material.alpha = Alpha::Cutout(0.5);
        }
    }
    Ok(leaf.into())
}

/// The connected piece of middling area, unless the foliage is not made of cards.
fn usual_card(leaves: &Mesh) -> Option<Mesh> {
    let (of_points, count) = pieces(leaves.positions.len(), leaves.faces.iter().flat_map(sides));
    let piece_of = |face: usize| of_points[leaves.faces.points(face)[0] as usize] as usize;
    let mut areas = vec![0.0; count];
    for face in 0..leaves.faces.len() {
        areas[piece_of(face)] += leaves.face_vector(face).length();
    }
    let mut order = Vec::from_iter((0..count).filter(|&piece| areas[piece] > 0.0));
    order.sort_by(|a, b| areas[*a].total_cmp(&areas[*b]));
    let usual = *order.get(order.len() / 2)?;
    let card = keep_faces(leaves, |face| piece_of(face) == usual);
    let id = card.ids(names::MATERIAL, Domain::Face).map_or(0, |ids| ids[0] as usize);
    let is_cut_out = card.materials.get(id).is_some_and(|material| material.alpha != Alpha::Opaque);
    let is_sheet = facing(&card).length() > 0.5 * areas[usual];
    (card.faces.len() <= MAX_CARD_FACES && (is_cut_out || is_sheet && card.faces.len() > 1)).then_some(card)
}

fn facing(card: &Mesh) -> Vec3 {
    (0..card.faces.len()).map(|face| card.face_vector(face)).sum()
}

fn laid_flat(card: &Mesh, longest: f32) -> Mesh {
    let middle = card.positions.iter().sum::<Vec3>() / card.positions.len() as f32;
    let length = 2.0 * card.positions.iter().map(|point| point.distance(middle)).fold(0.0, f32::max);
    let rotation = Quat::from_rotation_arc(facing(card).normalize_or(Vec3::Y), Vec3::Y);
    let turn =
        Affine3A::from_scale_rotation_translation(Vec3::splat((longest / length).min(1.0)), rotation, Vec3::ZERO);
    let mut flat = transformed(card, turn * Affine3A::from_translation(-middle));
    // Foliage often has the normals of its whole crown.
    flat.attributes.remove(names::NORMAL);
    flat
}

/// A pointed leaf with a fold, which has all over the look of one place on the foliage.
fn plain_leaf(leaves: &Mesh, length: f32) -> Mesh {
    let outline = [
        [0.0, 0.0, -0.5],
        [-0.24, 0.05, -0.2],
        [-0.2, 0.05, 0.18],
        [0.0, 0.0, 0.5],
        [0.2, 0.05, 0.18],
        [0.24, 0.05, -0.2],
    ];
    let points = Vec::from_iter(outline.map(|point| Vec3::from(point) * length));
    let mut leaf = Mesh::new(points, Faces::uniform(4, vec![0, 1, 2, 3, 3, 4, 5, 0]));
    let Some(sample) = samples(leaves, 1, |_| 1.0, |_| 0).pop() else {
        let base_color = glam::Vec4::new(0.25, 0.13, 0.03, 1.0);
        leaf.materials.push(Material { name: "Leaf".into(), base_color, ..Material::default() }.into());
        return leaf;
    };
    let id = leaves.ids(names::MATERIAL, Domain::Face).map_or(0, |ids| ids[sample.face as usize] as usize);
    let opaque = leaves.materials.get(id).map(|source| Material { alpha: Alpha::Opaque, ..Material::clone(source) });
    leaf.materials.extend(opaque.map(Into::into));
    if let Some(uvs) = leaves.attribute(&names::uv(0)) {
        let uv = Vec2::from_slice(&sample.read(leaves, uvs).to_array());
        leaf.set(names::uv(0), Attribute::floats(Domain::Point, vec![uv; outline.len()]));
    }
    if let Some(colors) = leaves.attribute(names::COLOR) {
        let color = sample.read(leaves, colors).to_array();
        leaf.set(names::COLOR, Attribute::floats(Domain::Point, vec![color; outline.len()]));
    }
    leaf
}
