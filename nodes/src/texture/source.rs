use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Role, Type, Value};
use kiln_graph::{Result, fail};

use crate::choice::choice;
use crate::formats::image;

choice! {
    enum ReadAs {
        Color("color", "Colour"),
        Data("data", "Data"),
    }
}

pub fn node() -> NodeType {
    let help = "Imports a PNG, JPEG, TGA, WebP, EXR, HDR, BMP, TIFF or DDS image, and loads it again whenever it changes on disk.";
    NodeType::new("texture.source", "Texture Source", Category::Source, help)
        .input(
            Input::path("file", "File", image::EXTENSIONS).help("The image file. You can also drop one on the node."),
        )
        .input(Input::choice("role", "Read as", ReadAs::OPTIONS).help(
            "Colour is light, such as a base colour. Data, such as a lava arena, a mask or a normal map, is never \
             gamma-converted, premultiplied or filtered into mips.",
        ))
        .output("image", "Image", Type::Image, "The image, in the precision of its file.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let Some(path) = cx.path("file")? else { fail!("choose a file, or drop one here") };
    let role = match ReadAs::read(cx, "role")? {
        ReadAs::Color => Role::Color,
        ReadAs::Data => Role::Data,
    };
    let image = image::load(cx, &path, role)?;
    cx.note(image.summary());
    Ok(image.into())
}
