use glam::DVec3;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType, Table};
use kiln_graph::text::counted;
use kiln_graph::value::mesh::names;
use kiln_graph::value::{Footprint, Mesh, Stored, Type, Value};
use kiln_graph::{Result, memory};
use serde::{Deserialize, Serialize};

use super::net::Net;

/// An edge is the picked one if its middle is within this share of its length of where that was.
const REACH: f32 = 0.3;

/// It names its edge by position, so that it outlives a re-import.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CreasePick {
    pub sharpness: f64,
    pub middle: [f64; 3],
    /// The edge's whole loop, not the edge alone.
    #[serde(rename = "loop", default)]
    pub whole_loop: bool,
}

pub fn node() -> NodeType {
    let help = "Sharpens edges of a cage. In the viewport, press on an edge and drag sideways to set its sharpness.";
    let sharpness = |id, label, default| Input::number(id, label, default, 0.0..=10.0);
    NodeType::new("subdivision.crease", "Crease", Category::Subdivision, help)
        .input(
            Input::wire("mesh", "Cage", Type::Mesh)
                .help("Polygons that share their points. It keeps the creases that it has."),
        )
        .input(
            Input::switch("by_angle", "By angle", false).help("Creases edges whose faces meet at more than the angle."),
        )
        .input(Input::number("angle", "Angle", 40.0, 0.0..=180.0).unit("°").help("For creasing by angle."))
        .input(
            Input::switch("by_normals", "By hard normals", false)
                .help("Creases edges across which the mesh's normals jump."),
        )
        .input(Input::switch("by_uvs", "By UV border", false).help("Creases the seams of the first UV set."))
        .input(
            sharpness("sharpness", "Sharpness", 3.0)
                .help("For those three rules: the number of levels that an edge stays sharp. 10 never softens."),
        )
        .input(
            Input::number("scale", "Scale all", 1.0, 0.0..=100.0)
                .slider(0.0..=2.0)
                .unit("×")
                .help("Multiplies every edge's sharpness. 0 shows the cage without creases."),
        )
        .input(
            Input::table("picks", "Picked", Table::Creases)
                .help("Edges and loops picked in the viewport. They overrule the rules, and later ones earlier ones."),
        )
        .output("mesh", "Cage", Type::Mesh, "The cage, with its creases.", run)
}

impl Stored for Net {
    fn measure(&self, footprint: &mut Footprint) {
        footprint.other_bytes += 40 * self.ends.len();
    }
}

fn net(cx: &mut Context) -> Result<Net> {
    let mesh = cx.mesh("mesh")?;
    memory::check(mesh.faces.corners.len(), 60)?;
    Ok(Net::new(mesh.positions.len(), &mesh.faces))
}

fn run(cx: &mut Context) -> Result<Value> {
    let (mut mesh, net) = (Mesh::clone(&*cx.mesh("mesh")?), cx.shared(net)?);
    let least_cosine = if cx.switch("by_angle")? { libm::cosf(cx.float("angle")?.to_radians()) } else { -2.0 };
    let mut seams = Vec::new();
    for (id, name, tolerance) in [("by_normals", names::NORMAL.to_owned(), 0.02), ("by_uvs", names::uv(0), 1e-5)] {
        match (cx.switch(id)?, mesh.attribute(&name)) {
            (true, None) => cx.warn(format!("the cage has no {name} attribute to crease by")),
            (is_on, attribute) => seams.extend(attribute.filter(|_| is_on).map(|attribute| (attribute, tolerance))),
        }
    }
    let by_rule = cx.float("sharpness")?;
    let mut sharpness = net.creases(&mesh);
    let facing = |corner: usize| mesh.face_vector(net.face_of[corner] as usize).normalize_or_zero();
    for (corner, twin) in
        (0..net.ends.len()).filter_map(|corner| Some((corner, net.twin(corner).filter(|&twin| twin > corner)?)))
    {
        let is_steep = least_cosine >= -1.0 && facing(corner).dot(facing(twin)) < least_cosine;
        if is_steep || seams.iter().any(|&(attribute, tolerance)| net.is_seam(&mesh, attribute, corner, tolerance)) {
            let of_edge = &mut sharpness[net.ends[corner] as usize / 2];
            *of_edge = of_edge.max(by_rule);
        }
    }

    let ends = |edge: usize| net.edges[edge].map(|point| mesh.positions[point as usize]);
    for (number, pick) in (1..).zip(cx.parsed::<Vec<CreasePick>>("picks")?) {
        let away = |edge: usize| ends(edge)[0].midpoint(ends(edge)[1]).distance(DVec3::from(pick.middle).as_vec3());
        let nearest = (0..net.edges.len()).map(|edge| (away(edge), edge)).min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, edge)) = nearest.filter(|&(away, edge)| away <= REACH * ends(edge)[0].distance(ends(edge)[1]))
        else {
            cx.warn(format!("pick {number} is skipped: the cage has no edge there any more"));
            continue;
        };
        let edges = if pick.whole_loop { net.edge_loop(&mesh.positions, edge) } else { vec![edge] };
        edges.into_iter().for_each(|edge| sharpness[edge] = pick.sharpness as f32);
    }
    let scale = cx.float("scale")?;
    mesh.set_creases(
        net.edges.iter().zip(sharpness).filter(|(_, value)| *value > 0.0).map(|(&edge, value)| (edge, value * scale)),
    );
    cx.note(counted(mesh.edges.len(), "creased edge"));
    Ok(mesh.into())
}
