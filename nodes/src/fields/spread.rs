use glam::Vec3;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Handle, Input, NodeType};
use kiln_graph::value::field::{Field, Input as Read};
use kiln_graph::value::mesh::{Attribute, Domain};
use kiln_graph::value::{Footprint, Mesh, Stored, Type, Value};
use kiln_graph::{Result, fail, memory};

use crate::choice::choice;
use crate::geometry::column;
use crate::geometry::spread::{Start, along_wood, over_surface};
use crate::inputs::result_input;
use crate::layers;

choice! {
    enum Origin {
        Point("point", "A point"),
        Bottom("bottom", "The bottom"),
        Top("top", "The top"),
        Selection("selection", "A selection"),
    }
}

/// The bottom and the top are this share of the mesh's height.
const RIM: f32 = 0.01;

pub fn node() -> NodeType {
    let help = "Bakes the distance over a surface from where something starts, across UV seams and gaps. Compare it with time, and a front creeps over any model.";
    NodeType::new("field.spread", "Spread", Category::Field, help)
        .input(Input::wire("mesh", "Mesh", Type::Mesh).help("The mesh, at rest. The distance lies on its points."))
        .input(Input::choice("from", "From", Origin::OPTIONS).help("Where it starts."))
        .input(
            Input::vector("point", "Point", [0.0; 3])
                .unit("m")
                .handle(Handle::Point)
                .when("from", &["point"])
                .help("It starts at the nearest place on the surface."),
        )
        .input(
            Input::number("selection", "Selection", 0.0, 0.0..=1.0)
                .when("from", &["selection"])
                .field()
                .help("It starts at each point where this is over a half."),
        )
        .input(
            Input::number("gap", "Gap", 1.0, 0.0..=25.0)
                .slider(0.0..=5.0)
                .unit("%")
                .help("It crosses between loose pieces wherever they are within this share of the mesh's size. One further off is reached at its nearest point."),
        )
        .input(Input::switch("wood", "Along wood", true).help("On a mesh with a hierarchy, it follows the branches and does not leap between them."))
        .input(result_input("spread").help("The attribute to write, in metres."))
        .output("mesh", "Mesh", Type::Mesh, "The mesh, with the distance.", run)
        .field("distance", "Distance", Type::Number, "That attribute, as a field.", distance)
        .field("share", "Share", Type::Number, "The same, from 0 at the start to 1 at the furthest point.", |cx| {
            let furthest = cx.shared(distances)?.furthest;
            Ok(distance(cx)? * Field::number(furthest.max(1e-12).recip()))
        })
}

struct Distances {
    on_points: Attribute,
    furthest: f32,
}

impl Stored for Distances {
    fn measure(&self, footprint: &mut Footprint) {
        self.on_points.measure(footprint);
    }
}

fn start(cx: &mut Context, mesh: &Mesh, [min, max]: [Vec3; 2]) -> Result<Start> {
    let points = |is_start: &dyn Fn(usize) -> bool| {
        let mut points = Vec::from_iter(mesh.faces.corners.iter().copied().filter(|&point| is_start(point as usize)));
        points.sort_unstable();
        points.dedup();
        Start::Points(points)
    };
    let rim = RIM * (max.y - min.y);
    Ok(match Origin::read(cx, "from")? {
        Origin::Point => Start::Nearest(cx.vector("point")?),
        Origin::Bottom => points(&|point| mesh.positions[point].y <= min.y + rim),
        Origin::Top => points(&|point| mesh.positions[point].y >= max.y - rim),
        Origin::Selection => {
            let field = cx.field("selection")?;
            let selection = column::moved_to(mesh, &layers::evaluated(cx, &field, "Selection", mesh)?, Domain::Point);
            points(&|point| selection.get(point).x > 0.5)
        }
    })
}

fn distances(cx: &mut Context) -> Result<Distances> {
    let mesh = layers::settled(layers::input(cx, "mesh")?);
    memory::check(mesh.faces.corners.len(), 60)?;
    let Some([min, max]) = mesh.bounds() else { fail!("the mesh has no faces") };
    let start = start(cx, &mesh, [min, max])?;
    if matches!(&start, Start::Points(points) if points.is_empty()) {
        fail!("Selection is over a half at no point, so there is nowhere to start");
    }
    let of_wood = if cx.switch("wood")? { along_wood(&mesh, &start, cx.progress())? } else { None };
    let distances = match of_wood {
        Some(distances) => distances,
        None => over_surface(&mesh, &start, cx.float("gap")? / 100.0 * min.distance(max), cx.progress())?,
    };
    let furthest = distances.iter().copied().fold(0.0, f32::max);
    cx.note(format!("Reaches {furthest:.2} m"));
    Ok(Distances { on_points: Attribute::floats(Domain::Point, distances), furthest })
}

fn distance(cx: &mut Context) -> Result<Field> {
    Ok(Read::Attribute(cx.text("result")?.trim().to_owned(), 1).into())
}

fn run(cx: &mut Context) -> Result<Value> {
    let mut mesh = layers::input(cx, "mesh")?;
    let distances = cx.shared(distances)?.on_points.clone();
    column::write(&mut mesh, &cx.text("result")?, distances)?;
    Ok(mesh.into())
}
