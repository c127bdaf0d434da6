//! Part ids and pivots that have been packed into UV sets and colours. They are told by their content, so they are
//! found wherever a node has moved them, and in a mesh that was read from a file.

use glam::{Affine3A, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_shaders::table::Table;

use super::parts::Parts;
use super::placing::map_attribute;

/// A float holds seven digits of a code in the eight-UV layout.
const CODE_LIMIT: f32 = 1e7;

/// A unit direction as a point of the square from -1 to 1, folded where z is negative.
pub fn fold(direction: Vec3) -> Vec2 {
    let p = direction / direction.abs().element_sum();
    if p.z >= 0.0 { p.xy() } else { (1.0 - p.yx().abs()) * signs(p.xy()) }
}

pub fn unfold(point: Vec2) -> Vec3 {
    let z = 1.0 - point.abs().element_sum();
    if z >= 0.0 { point } else { (1.0 - point.yx().abs()) * signs(point) }.extend(z).normalize_or(Vec3::Y)
}

fn signs(point: Vec2) -> Vec2 {
    point.map(|x| if x >= 0.0 { 1.0 } else { -1.0 })
}

/// For each face, the UV of its part's entry. Faces with no owner read the last texel, which is unused, and so always
/// shown, unless the table is full.
pub fn part_uvs(parts: &Parts) -> Attribute {
    let table = Table::for_entries(parts.names.len());
    let uvs = parts.of_faces.iter().map(|&part| table.uv((part as usize).min(table.texels() - 1)));
    Attribute::floats(Domain::Face, uvs.collect())
}

fn branch_uvs(mesh: &Mesh) -> Option<Attribute> {
    let table = Table::for_entries(mesh.hierarchy.as_ref()?.branches.len());
    let uvs = mesh.ids(names::BRANCH, Domain::Point)?.iter().map(|&branch| table.uv(branch as usize));
    Some(Attribute::floats(Domain::Point, uvs.collect()))
}

/// Where a mesh has its ids packed.
#[derive(Clone, Debug, Default)]
pub struct Packed {
    pub part_sets: Vec<usize>,
    part_colors: bool,
    /// They name entries of the textures that Hierarchy Encode gives.
    pub branch_sets: Vec<usize>,
    pub has_eight_uvs: bool,
}

impl Packed {
    pub fn of(mesh: &Mesh) -> Self {
        let sets_like = |wanted: Option<Attribute>| {
            let Some(wanted) = wanted else { return Vec::new() };
            let at =
                |uvs: &Attribute, face: usize| uvs.get(mesh.element(uvs.domain, face, mesh.faces.range(face).start));
            let is_like =
                |uvs: &Attribute| (0..mesh.faces.len()).all(|face| at(uvs, face).abs_diff_eq(at(&wanted, face), 1e-5));
            (0..names::MAX_UV_SETS).filter(|&set| mesh.attribute(&names::uv(set)).is_some_and(is_like)).collect()
        };
        let branch_sets = sets_like(branch_uvs(mesh));
        let mut part_sets = sets_like(mesh.attribute(names::PART).map(|_| part_uvs(&Parts::of(mesh))));
        part_sets.retain(|set| !branch_sets.contains(set));
        let part_colors = mesh.attribute(names::PART_COLOR).is_some();
        Self { part_sets, part_colors, branch_sets, has_eight_uvs: codes(mesh).is_some() }
    }

    /// What either has.
    pub fn and(mut self, other: Self) -> Self {
        self.part_sets.extend(other.part_sets);
        self.branch_sets.extend(other.branch_sets);
        self.part_colors |= other.part_colors;
        self.has_eight_uvs |= other.has_eight_uvs;
        self
    }

    /// Packs the parts and the branches that the mesh has now into the same places.
    pub fn rewrite(&self, mesh: &mut Mesh) {
        if !self.part_sets.is_empty() || self.part_colors {
            let parts = Parts::of(mesh);
            for &set in &self.part_sets {
                mesh.set(names::uv(set), part_uvs(&parts));
            }
            if self.part_colors {
                mesh.set(names::PART_COLOR, parts.colors());
            }
        }
        for &set in &self.branch_sets {
            mesh.attributes.extend(branch_uvs(mesh).map(|uvs| (names::uv(set), uvs)));
        }
    }

    /// What a node that moves or renumbers branches must say.
    pub fn stale_textures(&self) -> Option<String> {
        let warning = "the pivots in Hierarchy Encode's textures do not follow; put Hierarchy Encode after this node";
        (!self.branch_sets.is_empty()).then(|| warning.to_owned())
    }
}

/// The set that starts with each vertex's code, if the mesh is in the eight-UV layout.
fn codes(mesh: &Mesh) -> Option<&[Vec2]> {
    if !(1..names::MAX_UV_SETS).all(|set| mesh.attribute(&names::uv(set)).is_some()) {
        return None;
    }
    let firsts = mesh.attribute(&names::uv(1))?.as_floats::<Vec2>()?;
    // Blending equal codes can leave a rounding error.
    let is_code = |uv: &Vec2| (0.0..CODE_LIMIT).contains(&uv.x) && (uv.x - uv.x.round()).abs() <= 1e-6 * uv.x;
    (firsts.iter().all(is_code) && firsts.iter().any(|uv| uv.x > 0.5)).then_some(firsts)
}

/// Makes the codes of a subdivided mesh whole again.
pub fn round_codes(mesh: &mut Mesh) {
    if codes(mesh).is_some() {
        map_attribute(mesh, &names::uv(1), |_, uv: Vec2| uv.with_x(uv.x.round()));
    }
}

/// Takes the pivots and directions of the eight-UV layout along with a transform.
pub fn place_pivots(mesh: &mut Mesh, transform: Affine3A) {
    let sets = [1, 2].map(|set| mesh.attribute(&names::uv(set)).cloned());
    let ([Some(mut first), Some(mut second)], Some(_)) = (sets, codes(mesh)) else { return };
    if first.domain != second.domain {
        first = mesh.on_corners(&first);
        second = mesh.on_corners(&second);
    }
    let mut firsts = Vec::new();
    let mut seconds = Vec::new();
    for element in 0..mesh.count(first.domain) {
        let (head, rest) = (first.get(element), second.get(element));
        let pivot = transform.transform_point3(Vec3::new(head.y, rest.x, rest.y));
        firsts.push(Vec2::new(head.x, pivot.x));
        seconds.push(pivot.yz());
    }
    mesh.set(names::uv(1), Attribute::floats(first.domain, firsts));
    mesh.set(names::uv(2), Attribute::floats(first.domain, seconds));
    map_attribute(mesh, &names::uv(3), |_, folded: Vec2| {
        fold(transform.transform_vector3(unfold(folded)).normalize_or(Vec3::Y))
    });
}

/// The worth of a code's first digit, which numbers its plant.
fn first_place(code: u32) -> u32 {
    10u32.pow(code.checked_ilog10().unwrap_or(0))
}

/// How many plants the eight-UV layout numbers in a mesh.
pub fn plant_count(mesh: &Mesh) -> usize {
    let plant = |uv: &Vec2| uv.x.round() as u32 / first_place(uv.x.round() as u32);
    codes(mesh).and_then(|codes| codes.iter().map(plant).max()).unwrap_or(0) as usize
}

/// Numbers a mesh's plants after `earlier` others. Those past the ninth get code 0, which no hit moves.
pub fn renumber_plants(mesh: &mut Mesh, earlier: usize) {
    if earlier == 0 || codes(mesh).is_none() {
        return;
    }
    map_attribute(mesh, &names::uv(1), |_, uv: Vec2| {
        let code = uv.x.round() as u32;
        let fits = code > 0 && (code / first_place(code)) as usize + earlier <= 9;
        uv.with_x(if fits { (code + earlier as u32 * first_place(code)) as f32 } else { 0.0 })
    });
}

/// What a node that has joined this many packed plants must say.
pub fn too_many_plants(plants: usize) -> Option<String> {
    (plants > 9).then(|| format!("the eight-UV layout numbers nine plants, so no hit moves the other {}", plants - 9))
}
