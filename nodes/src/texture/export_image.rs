use kiln_graph::bake::FileList;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Image, Type, Udim};
use kiln_graph::{Result, fail};

use crate::choice::choice;
use crate::formats::extension;
use crate::formats::image::{Format, encode};
use crate::images::resize::rearrange;

choice! {
    enum Depth {
        Standard("standard", "Standard"),
        SixteenBit("16", "16-bit"),
    }
}

pub fn node() -> NodeType {
    let help = "Writes an image as PNG, TGA or EXR. Data is written as it is; colour is sRGB, or linear in an EXR.";
    NodeType::new("export.image", "Export Image", Category::Export, help)
        .input(
            Input::wire("image", "Image", Type::Image).help(
                "The image, at the time of the export. UDIM tiles go to files of their own, such as image.1001.png.",
            ),
        )
        .input(file_input("image.png"))
        .input(depth_input())
        .exports(export)
}

fn export(cx: &mut Context, files: &mut FileList) -> Result<()> {
    let (name, format) = name_and_format(cx)?;
    let (stem, ending) = name.rsplit_once('.').unwrap_or_default();
    let tiled = if files.may_want(stem) {
        Some(cx.image("image")?).filter(|image| image.udim != Udim::default())
    } else {
        None
    };
    let Some(whole) = tiled else {
        return files.add(&name, || {
            let image = cx.image("image")?;
            warn_of_clipping(cx, &image, format);
            Ok(move || encode(&image, format))
        });
    };
    warn_of_clipping(cx, &whole, format);
    let (width, height) = (whole.width / whole.udim.columns() as usize, whole.height / whole.udim.rows() as usize);
    whole.udim.tiles().try_for_each(|tile| {
        let [column, row] = whole.udim.place(tile).map(|place| place as usize);
        let whole = whole.clone();
        let cut = move || {
            rearrange(&[&whole], width, height, |x, y| Some((0, (row * height + y) * whole.width + column * width + x)))
        };
        files.add(&format!("{stem}.{tile}.{ending}"), || Ok(move || encode(&cut(), format)))
    })
}

pub(super) fn file_input(default: &str) -> Input {
    Input::text("file", "File", default)
        .help("Its name in the export folder. The ending picks the format: .png, .tga or .exr.")
}

pub(super) fn depth_input() -> Input {
    Input::choice("depth", "Depth", Depth::OPTIONS)
        .help("Standard is 8 bits for PNG and TGA, and 32-bit floats for EXR. 16-bit is integers in a PNG, and half floats in an EXR.")
}

pub(super) fn name_and_format(cx: &mut Context) -> Result<(String, Format)> {
    let name = cx.text("file")?.trim().to_owned();
    let format = match (extension(&name).as_str(), Depth::read(cx, "depth")?) {
        ("png", Depth::Standard) => Format::Png8,
        ("png", Depth::SixteenBit) => Format::Png16,
        ("exr", Depth::Standard) => Format::Exr,
        ("exr", Depth::SixteenBit) => Format::ExrHalf,
        ("tga", Depth::Standard) => Format::Tga,
        ("tga", Depth::SixteenBit) => fail!("a TGA holds only 8 bits; use .png or .exr for 16"),
        _ => fail!("the file name \"{name}\" must end in .png, .tga or .exr"),
    };
    cx.note(name.clone());
    Ok((name, format))
}

pub(super) fn warn_of_clipping(cx: &mut Context, image: &Image, format: Format) {
    if let kiln_graph::value::Pixels::F32(floats) = &image.pixels
        && !matches!(format, Format::Exr | Format::ExrHalf)
        && floats.iter().any(|value| !(-1e-3..=1.001).contains(value))
    {
        cx.warn("values outside 0 to 1 are clipped; an .exr keeps them".into());
    }
}
