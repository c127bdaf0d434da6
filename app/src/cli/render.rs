//! `kiln render`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use glam::{UVec2, Vec2};
use kiln_graph::bake::{explain, warnings};
use kiln_graph::disk::write_atomically;
use kiln_graph::eval::{Evaluator, Progress};
use kiln_graph::value::Value;
use kiln_nodes::formats::{extension, image};
use kiln_nodes::registry;

use crate::fields::{Fallback, Viewer};
use crate::render::{Camera, FlatView, Gpu, Models, Paint, Renderer, Shot, value_range};

const LARGEST_SIDE: u32 = 8192;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    pub(super) snapshot: super::Snapshot,
    /// The picture to write
    #[arg(long, value_name = "FILE.png")]
    out: PathBuf,
    /// The picture's size in pixels
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "1280x720", value_parser = size)]
    size: UVec2,
    /// What to colour a mesh by
    #[arg(long, value_name = "WHAT", default_value = "material")]
    color_by: Paint,
    /// Draw a tree's skeleton and pivots, or the bonds between parts
    #[arg(long)]
    skeleton: bool,
}

fn size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=LARGEST_SIDE).contains(side));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or_else(|| format!("write it as 1280x720, with sides of 1 to {LARGEST_SIDE}"))
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (project, out) = (arguments.snapshot.project.display(), &arguments.out);
    if extension(out) != "png" {
        bail!("{}: the picture's name must end in .png", out.display());
    }
    let (document, mut guard) = arguments.snapshot.load()?;
    guard.check_known(out)?;
    let time = arguments.snapshot.time;
    let view = document.view.as_ref().with_context(|| format!("{project}: no node is being viewed"))?;
    let (mut evaluator, progress) = (Evaluator::default(), Progress::default());
    let mut evaluation = evaluator.begin(&document, registry(), time, &progress);
    let value = match Viewer::new(&document).view(&mut evaluation, view, Fallback::Model) {
        Ok(Some(field)) => field.mesh(&mut evaluation).map(Value::Mesh),
        Ok(None) => evaluation.output(view),
        Err(error) => Err(error),
    };
    let value = value.map_err(|error| explain(error, &evaluation, &document, registry()));
    let value = value.with_context(|| project.to_string())?;
    super::print_warnings(&warnings(&evaluation, &document, registry()));
    guard.keep_read(evaluation.sources());
    guard.check(out, &progress)?;
    value.check_memory_to_show().with_context(|| project.to_string())?;

    let mut renderer = Renderer::new(Gpu::headless()?);
    let (target, size) = (renderer.target(arguments.size.into()), arguments.size.as_vec2());
    let mut draw = |model: crate::render::Model| {
        if arguments.skeleton {
            model.find_bonds(&progress)?;
        }
        let camera = Camera::facing(model.framed(), size.x / size.y);
        renderer.draw_model(
            Some(&model),
            &Shot { paint: arguments.color_by, skeleton: arguments.skeleton, ..Shot::new(camera, time) },
            &target,
        )
    };
    match value {
        Value::Mesh(mesh) => draw(Models::default().of_mesh(mesh))?,
        Value::Melt(melt) => draw(Models::default().of_melt(melt))?,
        Value::Image(image) => {
            let view = FlatView::fitted(Vec2::new(image.width as f32, image.height as f32), size, value_range(&image));
            renderer.draw_image(&image, &view, &target);
        }
        other => bail!("{project}: the viewed output is a {}, which has no picture", other.ty().name()),
    }
    let bytes = image::encode(&renderer.gpu.read(&target)?, image::Format::Png8)?;
    let write = || {
        out.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        write_atomically(out, &bytes)
    };
    write().with_context(|| out.display().to_string())?;
    super::print(out.display());
    Ok(())
}
