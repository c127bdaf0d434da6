use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{Vec3, Vec4};
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::field::{self, Column, Expr, Field, Input as Read};
use kiln_graph::value::mesh::{Attribute, Domain, Values, names};
use kiln_graph::value::{Image, Mesh, Role, Type, Value};
use rayon::prelude::*;

use crate::choice::choice;
use crate::geometry::shapes::plane;
use crate::geometry::unwrapped::Unwrapped;
use crate::images::infill::infilled;
use crate::inputs::size_input;
use crate::layers;
use crate::unique_uvs::Need;

/// Texels that are computed together, which bounds the memory for what they read.
const BATCH: usize = 1 << 15;

choice! {
    enum Holds {
        Color("color", "Colour"),
        Data("data", "Data"),
    }
}

pub fn node() -> NodeType {
    let help = "Bakes a field into an image through a mesh's UVs, texel by texel, as it is at this time.";
    NodeType::new("field.to_image", "Field to Image", Category::Field, help)
        .input(
            Input::wire("mesh", "Mesh", Type::Mesh)
                .optional()
                .help("A mesh whose UVs do not overlap. Without one, a 1 m plane."),
        )
        .input(Input::vector("value", "Value", [0.0; 3]).field().help("Red, green and blue. A number gives grey."))
        .input(
            Input::number("alpha", "Alpha", 1.0, 0.0..=1.0)
                .optional()
                .field()
                .help("With it, the image has a fourth channel."),
        )
        .input(Input::choice("holds", "Holds", Holds::OPTIONS).help("Colour is saved as sRGB, and data as it is."))
        .input(Input::whole("uv_set", "UV set", 0, 0..=7).help("The layout to bake into."))
        .input(size_input())
        .input(
            Input::whole("gutter", "Gutter", 4, 0..=64)
                .unit("px")
                .help("How far each island's edge is carried outward. With none, the image is 0 where no face lies."),
        )
        .output(
            "image",
            "Image",
            Type::Image,
            "Floats. Beyond the gutter they are the mean of the nearest islands, so that mips keep their colour.",
            run,
        )
}

fn mesh(cx: &mut Context) -> Result<Mesh> {
    Ok(match cx.optional_mesh("mesh")? {
        Some(mesh) => mesh.with_normals(),
        None => plane(glam::Vec2::ONE, 1, 1),
    })
}

fn unwrapped(cx: &mut Context) -> Result<Unwrapped> {
    let mesh = cx.shared(mesh)?;
    Need::for_baking(cx)?.check(cx, &mesh)?;
    Unwrapped::new(&mesh, cx.count("uv_set")?, [cx.count("size")?; 2], cx.count("gutter")?, cx.progress())
}

fn run(cx: &mut Context) -> Result<Value> {
    let value = cx.field("value")?;
    let field = match cx.optional_field("alpha")? {
        Some(alpha) => Field::quaternion(&value, alpha),
        None => value,
    };
    let mesh = cx.shared(mesh)?;
    let baking = layers::Baking::new(cx, &field, "Value", &mesh)?;
    let unwrapped = cx.shared(unwrapped)?;
    let side = cx.count("size")?;
    let mut floats = vec![0.0; side * side * field.width()];
    let (width, progress, done) = (baking.field.width(), cx.progress(), AtomicUsize::new(0));
    // Its columns and textures are made now, as making them within the threads that read them could deadlock those.
    for term in Field::terms([&baking.field]) {
        match term.expr() {
            Expr::Column(column, _) => _ = column.attribute(),
            Expr::Texture(texture) => _ = texture.image(),
            _ => {}
        }
    }
    floats.par_chunks_mut(BATCH * width).enumerate().try_for_each(|(batch, floats)| -> Result<()> {
        progress.advance(done.fetch_add(BATCH, Ordering::Relaxed), side * side)?;
        let first = batch * BATCH;
        let covered = (first..first + floats.len() / width).filter(|&texel| unwrapped.covers(texel));
        let texels = Texels { mesh: &baking.mesh, unwrapped: &unwrapped, indices: covered.collect() };
        let (points, field) = texels.as_points(&baking.field);
        let numbers = field::evaluate(&[field], &points, Domain::Point, baking.time, progress)?.remove(0);
        if numbers.len() == floats.len() {
            floats.copy_from_slice(&numbers);
            return Ok(());
        }
        for (&texel, channels) in texels.indices.iter().zip(numbers.chunks(width)) {
            floats[(texel - first) * width..][..width].copy_from_slice(channels);
        }
        Ok(())
    })?;
    let role = if Holds::read(cx, "holds")? == Holds::Color { Role::Color } else { Role::Data };
    let image = Image::from_floats(side, side, role, floats);
    let has_gutter = cx.count("gutter")? > 0;
    Ok(infilled(image, |texel| !has_gutter || unwrapped.covers(texel), cx.progress())?.into())
}

struct Texels<'a> {
    mesh: &'a Mesh,
    unwrapped: &'a Unwrapped,
    indices: Vec<usize>,
}

impl Texels<'_> {
    fn blended<T>(&self, value: impl Fn(usize, usize) -> Vec4, keep: impl Fn(Vec4) -> T) -> Vec<T> {
        self.unwrapped.blend_each(&self.indices, value).map(keep).collect()
    }

    fn of_attribute<T>(&self, attribute: &Attribute, keep: impl Fn(Vec4) -> T) -> Vec<T> {
        self.blended(|face, corner| attribute.get(self.mesh.element(attribute.domain, face, corner)), keep)
    }

    /// A mesh with a point for each texel, and the field as it reads that.
    fn as_points(&self, field: &Field) -> (Mesh, Field) {
        let place = |_, corner: usize| self.mesh.positions[self.mesh.faces.corners[corner] as usize].extend(0.0);
        let points = Mesh { positions: self.blended(place, Vec4::truncate).into(), ..Mesh::default() };
        let field = field.rewritten(|term| match term.expr() {
            Expr::Column(column, component) => {
                let data = self.of_attribute(column.attribute(), |texel| texel[*component]).into();
                Some(Column::of(&Attribute { domain: Domain::Point, values: Values::Floats { width: 1, data } }).into())
            }
            Expr::Input(Read::Normal) => {
                let normals = self
                    .of_attribute(self.mesh.attribute(names::NORMAL)?, |texel| texel.truncate().normalize_or(Vec3::Y));
                Some(Column::of(&Attribute::floats(Domain::Point, normals)).into())
            }
            _ => None,
        });
        (points, field)
    }
}
