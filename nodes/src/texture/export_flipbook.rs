use kiln_graph::bake::FileList;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Image, Type, Value};
use kiln_graph::{Result, fail, memory};

use super::export_image::{depth_input, file_input, name_and_format, warn_of_clipping};
use crate::formats::image::encode;
use crate::images::resize::{rearrange, resize};

pub fn node() -> NodeType {
    let help = "Writes an image that changes with time as one sheet of frames, from the top left and row by row.";
    let seconds = |id, label, default| Input::number(id, label, default, 0.0..=1e6).slider(0.0..=120.0).unit("s");
    NodeType::new("export.flipbook", "Export Flipbook", Category::Export, help)
        .input(Input::wire("image", "Image", Type::Image).help("The image, which is evaluated once for each frame."))
        .input(file_input("flipbook.png"))
        .input(depth_input())
        .input(Input::whole("columns", "Columns", 4, 1..=256).slider(1.0..=16.0).help("Frames across the sheet."))
        .input(Input::whole("rows", "Rows", 4, 1..=256).slider(1.0..=16.0).help("Frames down the sheet."))
        .input(seconds("start", "Start", 0.0).help("The time of the first frame."))
        .input(seconds("end", "End", 30.0).help("The time of the last frame."))
        .input(
            Input::whole("frame_width", "Frame width", 0, 0..=16_384)
                .slider(0.0..=1024.0)
                .unit("px")
                .help("The width of one frame; its height follows. 0 keeps the image's size."),
        )
        .output("sheet", "Sheet", Type::Image, "The sheet, as it will be written.", |cx| {
            Ok(Image::clone(&*cx.shared(sheet)?).into())
        })
        .exports(export)
}

fn export(cx: &mut Context, files: &mut FileList) -> Result<()> {
    let (name, format) = name_and_format(cx)?;
    files.add(&name, || {
        let sheet = cx.shared(sheet)?;
        cx.note(format!("{} × {}", sheet.width, sheet.height));
        warn_of_clipping(cx, &sheet, format);
        Ok(move || encode(&sheet, format))
    })
}

fn sheet(cx: &mut Context) -> Result<Image> {
    let (columns, rows, frame_width) = (cx.count("columns")?, cx.count("rows")?, cx.count("frame_width")?);
    let (start, end, count) = (cx.number("start")?, cx.number("end")?, columns * rows);
    let mut frames: Vec<Image> = Vec::new();
    for frame in 0..count {
        cx.progress().advance(frame, count)?;
        let time = start + (end - start) * frame as f64 / (count - 1).max(1) as f64;
        let Value::Image(image) = cx.value_at("image", time)? else { fail!("Image takes an image") };
        let (width, height) = match frames.first() {
            Some(first) => (first.width, first.height),
            None if frame_width == 0 => (image.width, image.height),
            None => (frame_width, ((image.height * frame_width + image.width / 2) / image.width).max(1)),
        };
        Image::check_size(width * columns, height * rows).map_err(|error| error.at("the sheet"))?;
        // The frames that are still to come, the sheet, and a copy of it.
        memory::check(width * height * (3 * count - frame), image.bytes_per_texel())?;
        frames.push(resize(&image, width, height));
        if frames[frame].summary() != frames[0].summary() {
            fail!("the image is {} at first, but {} at {time:.2} s", frames[0].summary(), frames[frame].summary());
        }
    }
    let (width, height) = (frames[0].width, frames[0].height);
    Ok(rearrange(&frames.iter().collect::<Vec<_>>(), width * columns, height * rows, |x, y| {
        Some((y / height * columns + x / width, y % height * width + x % width))
    }))
}
