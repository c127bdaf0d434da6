use glam::Vec2;
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Mesh, Type, Value};

pub fn node() -> NodeType {
    let side = |id, label| Input::number(id, label, 2.0, 1e-4..=1e6).slider(0.1..=50.0).unit("m");
    NodeType::new("mesh.plane", "Plane", Category::Mesh, "A flat grid on the ground, with UVs from 0 to 1.")
        .input(
            Input::wire("shape", "Shape of", Type::Image)
                .optional()
                .help("Shrinks the plane to this image's proportions, so that the image is not stretched."),
        )
        .input(side("width", "Width").help("Its size along X."))
        .input(side("length", "Length").help("Its size along Z."))
        .input(
            Input::whole("segments", "Segments", 1, 1..=4096)
                .slider(1.0..=256.0)
                .new_nodes_have(64.into())
                .help("Quads along each side. Lava needs a hundred or more to sink below the floor."),
        )
        .output("mesh", "Mesh", Type::Mesh, "The grid.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let mut size = Vec2::new(cx.float("width")?, cx.float("length")?);
    let segments = cx.count("segments")? as u32;
    if let Some(image) = cx.optional_image("shape")? {
        let texels = Vec2::new(image.width as f32, image.height as f32);
        size = texels * (size / texels).min_element();
    }
    Mesh::check_face_count(u128::from(segments).pow(2))?;
    Ok(crate::geometry::shapes::plane(size, segments, segments).into())
}
