use glam::Vec3;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::text::counted;
use kiln_graph::value::mesh::{Domain, names};
use kiln_graph::value::{Mesh, Type, Value};
use kiln_graph::{Result, memory};

use super::net::Net;
use crate::choice::choice;
use crate::geometry::hierarchy::with_branches_on_points;
use crate::geometry::rebuild::{coincident_points, from_corners, keep_faces, sides, weld_tolerance};
use crate::layers;

/// Exporters write a quad's two triangles one after the other, so such a pair wins over all that merely look better.
const IN_SEQUENCE_BONUS: f32 = 100.0;

choice! {
    enum When {
        Always("always", "Always"),
        IfLikeGltf("gltf", "Only for glTF-like meshes"),
        Never("never", "Never"),
    }
}

pub fn node() -> NodeType {
    let help = "Welds a triangulated cage and recovers its quads, since glTF has neither shared points nor quads.";
    NodeType::new("subdivision.quadrangulate", "Quadrangulate", Category::Subdivision, help)
        .input(Input::wire("mesh", "Mesh", Type::Mesh).help("The mesh. Faces that are not triangles stay as they are."))
        .input(
            Input::choice("when", "When", When::OPTIONS)
                .help("A mesh is like glTF if it is all triangles, with normals or UVs on its points."),
        )
        .input(
            Input::number("angle", "Largest fold", 60.0, 0.0..=180.0)
                .unit("°")
                .help("Triangles that meet at more than this are not paired."),
        )
        .output("mesh", "Cage", Type::Mesh, "The welded mesh, with quads wherever two triangles make one.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let mesh = cx.mesh("mesh")?;
    let is_on_points = |name: &str| mesh.attribute(name).is_some_and(|attribute| attribute.domain == Domain::Point);
    let is_like_gltf =
        mesh.faces.uniform_size() == Some(3) && (is_on_points(names::NORMAL) || is_on_points(&names::uv(0)));
    let is_wanted = match When::read(cx, "when")? {
        When::Always => true,
        When::IfLikeGltf => is_like_gltf,
        When::Never => false,
    };
    if !is_wanted {
        cx.note("Left as it is".into());
        return Ok(Value::Mesh(mesh));
    }
    let source = layers::settled(layers::input(cx, "mesh")?);
    memory::check(source.faces.corners.len(), 80)?;
    let mut mesh = paired(&welded(&source), libm::cosf(cx.float("angle")?.to_radians()));
    mesh.hierarchy = source.hierarchy;
    let mesh = with_branches_on_points(mesh);
    let count = |size: usize| mesh.faces.iter().filter(|points| points.len() == size).count();
    cx.note(format!("{}, {}", counted(count(4), "quad"), counted(count(3), "triangle")));
    Ok(mesh.into())
}

/// Joins the points that lie together. What was on points moves to corners, so that seams stay.
pub fn welded(mesh: &Mesh) -> Mesh {
    let first = coincident_points(&mesh.positions, weld_tolerance(mesh));
    let mut joined = Mesh { hierarchy: None, ..mesh.clone() };
    for (name, attribute) in &mut joined.attributes {
        if attribute.domain == Domain::Point && name != names::CORNER_SHARPNESS {
            *attribute = mesh.on_corners(attribute);
        }
    }
    joined.faces = mesh.faces.with_corners(mesh.faces.corners.iter().map(|&point| first[point as usize]).collect());
    joined.set_creases(mesh.creases().map(|(edge, sharpness)| (edge.map(|point| first[point as usize]), sharpness)));
    keep_faces(&joined, |face| {
        joined.faces.points(face).len() > 3 || sides(joined.faces.points(face)).all(|[a, b]| a != b)
    })
}

fn paired(mesh: &Mesh, least_cosine: f32) -> Mesh {
    let net = Net::new(mesh.positions.len(), &mesh.faces);
    let creases = net.creases(mesh);
    let face_of = |corner: usize| net.face_of[corner] as usize;
    let quad = |corner: usize, twin: usize| [net.previous(corner), corner, net.previous(twin), twin];
    // A flat-shaded quad that is not quite planar has a slight jump in its normals.
    let kept_apart: Vec<_> = mesh
        .attributes
        .iter()
        .filter(|(name, a)| a.domain != Domain::Edge && *name != names::TANGENT)
        .map(|(name, a)| (a, if name == names::NORMAL { 0.3 } else { 1e-5 }))
        .collect();
    let cost = |corner: usize| {
        let twin = net
            .twin(corner)
            .filter(|&twin| twin > corner && [corner, twin].iter().all(|&c| mesh.faces.range(face_of(c)).len() == 3))?;
        let [normal, other] = [corner, twin].map(|corner| mesh.face_vector(face_of(corner)).normalize_or_zero());
        let points = quad(corner, twin).map(|corner| mesh.positions[mesh.faces.corners[corner] as usize]);
        let heading: [Vec3; 4] = std::array::from_fn(|k| (points[(k + 1) % 4] - points[k]).normalize_or_zero());
        let is_convex = (0..4).all(|k| heading[k].cross(heading[(k + 1) % 4]).dot(normal + other) > -0.05);
        let is_parted = creases[net.ends[corner] as usize / 2] > 0.0
            || kept_apart.iter().any(|&(attribute, tolerance)| net.is_seam(mesh, attribute, corner, tolerance));
        let skew: f32 = (0..4).map(|k| heading[k].dot(heading[(k + 1) % 4]).abs()).sum();
        let flatness = normal.dot(other);
        (is_convex && !is_parted && flatness >= least_cosine).then_some((skew + 2.0 * (1.0 - flatness), corner, twin))
    };
    let mut candidates: Vec<(f32, usize, usize)> = (0..net.ends.len()).filter_map(cost).collect();
    // Pairs in sequence are taken from the front, which keeps them in step past a lone triangle. They count only where
    // most triangles have one, as they do not once a mesh has been reordered for the vertex cache.
    let mut in_sequence = Vec::new();
    for (index, &(_, corner, twin)) in
        candidates.iter().enumerate().filter(|(_, pair)| face_of(pair.2) == face_of(pair.1) + 1)
    {
        if in_sequence.last().is_none_or(|&(_, taken)| taken < face_of(corner)) {
            in_sequence.push((index, face_of(twin)));
        }
    }
    let mean = |costs: &mut dyn ExactSizeIterator<Item = f32>| 1.0 / costs.len().max(1) as f32 * costs.sum::<f32>();
    let is_better = mean(&mut in_sequence.iter().map(|&(index, _)| candidates[index].0))
        <= mean(&mut candidates.iter().map(|pair| pair.0));
    if is_better && 2 * in_sequence.len() > mesh.faces.len() * 7 / 10 {
        in_sequence.into_iter().for_each(|(index, _)| candidates[index].0 -= IN_SEQUENCE_BONUS);
    }
    candidates.sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut partner: Vec<Option<(usize, usize)>> = vec![None; mesh.faces.len()];
    for (_, corner, twin) in candidates {
        if partner[face_of(corner)].is_none() && partner[face_of(twin)].is_none() {
            (partner[face_of(corner)], partner[face_of(twin)]) = (Some((corner, twin)), Some((corner, twin)));
        }
    }
    let (mut sizes, mut corners, mut faces) = (Vec::new(), Vec::new(), Vec::new());
    for (face, pair) in
        partner.into_iter().enumerate().filter(|(face, pair)| pair.is_none_or(|(corner, _)| face_of(corner) == *face))
    {
        let polygon: Vec<usize> =
            pair.map_or_else(|| mesh.faces.range(face).collect(), |(corner, twin)| quad(corner, twin).into());
        sizes.push(polygon.len() as u32);
        corners.extend(polygon.into_iter().map(|corner| corner as u32));
        faces.push(face as u32);
    }
    from_corners(mesh, &sizes, &corners, &faces)
}
