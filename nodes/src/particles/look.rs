//! The colour, cover and glow that sprites, items, trails and beams share.

use glam::Vec3;
use kiln_graph::eval::{Context, Progress};
use kiln_graph::node::{Input, NodeType};
use kiln_graph::value::field::{Expr, Field, Input as Read, Op, evaluate};
use kiln_graph::value::layer::{Blend, Drawing, Fields};
use kiln_graph::value::mesh::{Domain, names};
use kiln_graph::value::{Image, Mesh, Role, Type, unit_to_byte};
use kiln_graph::{Result, fail};

use super::info::{Fact, rewritten};
use super::particle::{Moment, Particle};
use crate::choice::choice;
use crate::fields::{Lighting, Picture};
use crate::layers::{PICTURE_UV, TINT};

choice! {
    pub enum Outline {
        Soft("soft", "Soft"),
        Square("square", "Square"),
        Disc("disc", "Disc"),
        Ring("ring", "Ring"),
        Star("star", "Star"),
    }
}

choice! {
    enum Blending {
        Auto("auto", "Automatic"),
        Blend("blend", "Blends"),
        Add("add", "Adds light"),
        Both("both", "Blends, and adds its glow"),
        Cut("cut", "Cuts"),
    }
}

/// What a look is laid on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Canvas {
    Sprite,
    /// A mesh with a material of its own.
    Item,
    /// Its outline goes only across it.
    Strip,
}

#[derive(Clone, Debug)]
pub struct Look {
    canvas: Canvas,
    outline: Outline,
    image: Option<Image>,
    pub flipbook: Option<Flipbook>,
    /// Over its life.
    color: Field,
    glow: Field,
    alpha: Field,
    /// From 0 to 1, as it fades in and out.
    pub presence: Field,
    blending: Blending,
    is_unlit: bool,
    /// In metres.
    softness: f32,
}

#[derive(Clone, Debug)]
pub struct Flipbook {
    pub columns: usize,
    pub rows: usize,
    pub frame: Field,
}

/// Adds the inputs that [`Look::read`] reads.
pub fn with_inputs(node: NodeType, canvas: Canvas) -> NodeType {
    let share = |id, label, default| Input::number(id, label, default, 0.0..=1.0).field();
    let outlines = if canvas == Canvas::Strip { &Outline::OPTIONS[..2] } else { Outline::OPTIONS };
    node.input(Input::color("color", "Colour", Vec3::ONE).field().help("It multiplies the image, or an item's own."))
        .input(Input::color("end_color", "End colour", Vec3::ONE).optional().field().help("What it turns to by the end. For more colours, wire Life through a Ramp."))
        .input(Input::number("glow", "Glow", 0.0, 0.0..=1e4).slider(0.0..=10.0).unit("×").field().help("How much of its colour it gives off as light."))
        .input(share("alpha", "Alpha", 1.0).help("How solid it is."))
        .input(Input::choice("shape", "Shape", outlines).help("Its outline, unless it has an image."))
        .input(Input::wire("image", "Image", Type::Image).optional().help("Its picture. One with no alpha is as solid as it is bright."))
        .input(Input::choice("blending", "Blending", Blending::OPTIONS).help(
            "Automatic blends, but leaves an item as its material has it. With both, one particle can be a flame at first and smoke later.",
        ))
        .input(Lighting::input())
        .input(Input::number("softness", "Soft edge", 0.0, 0.0..=1e3).slider(0.0..=2.0).unit("m").help(
            "If it blends, it fades over this distance from a solid thing behind it. At 0 it reads no depth.",
        ))
}

/// Adds the inputs that [`fading`] reads.
pub fn with_fades(node: NodeType, [fade_in, fade_out]: [f64; 2]) -> NodeType {
    let share = |id, label, default| Input::number(id, label, default, 0.0..=1.0).field();
    node.input(share("fade_in", "Fade in", fade_in).help("The share of its life over which it appears, if it blends."))
        .input(share("fade_out", "Fade out", fade_out).help("The share over which it goes."))
}

/// 1 in the middle of a life, and 0 at its ends.
pub fn fading(cx: &mut Context) -> Result<Field> {
    let life = Field::from(Fact::Life);
    let within = |share: Field, edge: Field| (share / edge.with(Op::Maximum, 1e-6)).then(Op::Saturate).eased();
    Ok(within(&life + 1e-6, cx.field("fade_in")?) * within(life.complement(), cx.field("fade_out")?))
}

impl Look {
    /// The colour turns to its end colour as `progress` goes from 0 to 1.
    pub fn read(cx: &mut Context, canvas: Canvas, progress: Fact) -> Result<Self> {
        let mut color = cx.field("color")?;
        if let Some(end) = cx.optional_field("end_color")? {
            color = color.mix(end, progress);
        }
        let blending = match Blending::read(cx, "blending")? {
            Blending::Auto if canvas != Canvas::Item || cx.is_set("alpha")? => Blending::Blend,
            chosen => chosen,
        };
        Ok(Self {
            canvas,
            outline: Outline::read(cx, "shape")?,
            image: cx.optional_image("image")?,
            flipbook: None,
            color,
            glow: cx.field("glow")?,
            alpha: cx.field("alpha")?,
            presence: 1.0.into(),
            blending,
            is_unlit: Lighting::read(cx, "lighting")? == Lighting::Unlit,
            softness: cx.float("softness")?,
        })
    }

    /// Plain dots, for particles that have not been drawn yet.
    pub fn plain() -> Self {
        Self {
            canvas: Canvas::Sprite,
            outline: Outline::Disc,
            image: None,
            flipbook: None,
            color: Vec3::new(1.0, 0.8, 0.45).into(),
            glow: 0.0.into(),
            alpha: 1.0.into(),
            presence: 1.0.into(),
            blending: Blending::Blend,
            is_unlit: true,
            softness: 0.0,
        }
    }

    /// Whether what lies in front must be drawn last.
    pub fn needs_order(&self) -> bool {
        matches!(self.blending, Blending::Blend | Blending::Both)
    }

    pub fn fields(&self, binder: &Binder, uv: &Field) -> Result<Fields> {
        let (pattern, mut mask) = self.pattern(binder, uv)?;
        if self.softness > 0.0 && !matches!(self.blending, Blending::Auto | Blending::Cut) {
            mask = mask * (Field::scene_gap() / Field::number(self.softness)).then(Op::Saturate).eased();
        }
        let tint = binder.for_pixels(&self.color, uv)?;
        let color = match (self.canvas, pattern) {
            (Canvas::Item, pattern) => pattern.unwrap_or(Read::Color.into()) * tint,
            (_, Some(pattern)) => pattern * tint,
            (_, None) => tint,
        };
        let alpha = binder.for_pixels(&(&self.alpha * &self.presence), uv)? * &mask;
        let blend = match self.blending {
            Blending::Auto | Blending::Cut => None,
            Blending::Blend => Some(Blend::Over),
            Blending::Add => Some(Blend::Add),
            Blending::Both => Some(Blend::Both),
        };
        let mut fields = Fields::default();
        if !self.glow.is_zero() {
            let glow = match blend {
                Some(Blend::Both) => binder.for_pixels(&(&self.glow * &self.presence), uv)? * &mask,
                _ => binder.for_pixels(&self.glow, uv)?,
            };
            fields.emission = Some(&color * glow + Read::Emission);
        }
        if self.blending == Blending::Cut {
            fields.kept = Some((binder.for_pixels(&self.alpha, uv)? * mask).reaches(0.5));
        } else if blend.is_some() {
            fields.alpha = Some(alpha * Read::Alpha);
        }
        let tint =
            Field::quaternion(&self.color, if blend.is_some() { &self.alpha * &self.presence } else { 1.0.into() });
        if !varies_over_a_particle(&tint) {
            fields.provides.push((TINT, binder.for_vertices(&tint)?));
        }
        if let Some(flipbook) = self.flipbook.as_ref().filter(|flipbook| !varies_over_a_particle(&flipbook.frame)) {
            let frame = binder.for_vertices(&flipbook.frame)?.then(Op::Round);
            fields.provides.push((PICTURE_UV, flipbook.uv_in(&frame, uv)));
        }
        let drawing = Drawing {
            blend,
            two_sided: self.canvas != Canvas::Item,
            unlit: self.is_unlit,
            is_airy: true,
            ..Drawing::default()
        };
        let mut fields = Fields { color: Some(color), drawing, ..fields };
        fields.note_scene_use();
        Ok(fields)
    }

    /// The image's colour if there is one, and how much of each pixel the image or the outline covers.
    fn pattern(&self, binder: &Binder, uv: &Field) -> Result<(Option<Field>, Field)> {
        let Some(image) = &self.image else {
            return Ok((None, if self.canvas == Canvas::Item { 1.0.into() } else { self.outline_at(uv) }));
        };
        let picture = Picture::new(image, self.canvas == Canvas::Strip)?;
        let texel = match &self.flipbook {
            Some(flipbook) => flipbook.sample(&picture, &binder.for_pixels(&flipbook.frame, uv)?, uv),
            None => picture.sample(uv.clone()),
        };
        Ok((Some(texel.widened(3)), texel.component(3)))
    }

    /// Its image, or else its outline as a small one.
    pub fn baked_picture(&self) -> Result<Option<Image>> {
        const SIDE: usize = 32;
        if self.image.is_some() || self.canvas == Canvas::Item || self.outline == Outline::Square {
            return Ok(self.image.clone());
        }
        let centre = |texel: usize| (Vec3::new((texel % SIDE) as f32, (texel / SIDE) as f32, 0.0) + 0.5) / SIDE as f32;
        let texels = Mesh { positions: (0..SIDE * SIDE).map(centre).collect(), ..Mesh::default() };
        let cover = self.outline_at(&Field::from(Read::Position).widened(2));
        let covers = evaluate(&[cover], &texels, Domain::Point, 0.0, &Progress::default())?.concat();
        let bytes = covers.into_iter().flat_map(|cover| [255, 255, 255, unit_to_byte(cover)]);
        Ok(Some(Image::from_bytes(SIDE, SIDE, Role::Color, bytes.collect())))
    }

    fn outline_at(&self, uv: &Field) -> Field {
        let from_middle = ((uv - 0.5) * 2.0).then(Op::Absolute);
        let radius = if self.canvas == Canvas::Strip { from_middle.component(1) } else { from_middle.then(Op::Length) };
        let bump = |distance: Field| {
            let left = (&distance * &distance).complement().then(Op::Saturate);
            &left * &left
        };
        match self.outline {
            Outline::Soft => bump(radius.clone()) * bump(radius * 0.8),
            Outline::Square => 1.0.into(),
            Outline::Disc => (radius.complement() * 8.0).then(Op::Saturate),
            Outline::Ring => bump((radius - 0.8) * 5.0),
            Outline::Star => {
                let rays =
                    (from_middle.then(Op::Root).dot(Field::from(1.0).widened(2)).complement() * 2.0).then(Op::Saturate);
                (&rays * &rays + bump(radius * 1.6) * 0.25).then(Op::Saturate)
            }
        }
    }
}

impl Flipbook {
    /// Where a place of a frame lies in the image. Frames run row by row from the top left, and start again after the last.
    fn uv_in(&self, frame: &Field, uv: &Field) -> Field {
        let grid = Field::vector([self.columns, self.rows].map(|count| Field::number(count as f32)));
        let row = ((frame + 0.5) / grid.component(0)).then(Op::Floor);
        let column = frame - &row * grid.component(0);
        let row = (row + 0.5).with(Op::Modulo, grid.component(1)).then(Op::Floor);
        (Field::vector([column, row]) + uv) / grid
    }

    /// Two frames, blended.
    fn sample(&self, picture: &Picture, frame: &Field, uv: &Field) -> Field {
        let earlier = frame.then(Op::Floor);
        let [first, second] = [0.0, 1.0].map(|next| picture.sample(self.uv_in(&(&earlier + next), uv)));
        first.mix(second, frame - earlier)
    }
}

fn is_first_uv(term: &Field) -> bool {
    matches!(term.expr(), Expr::Input(Read::Attribute(name, _)) if *name == names::uv(0))
}

fn varies_over_a_particle(field: &Field) -> bool {
    field.depends().pixel || Field::terms([field]).into_iter().any(is_first_uv)
}

/// Gives an artist's fields what they read of a figure's vertex.
pub enum Binder<'a> {
    Particle(Box<Particle<'a>>, Moment),
    /// A ribbon or a beam, which has no particles. Its life runs along it.
    Strip {
        position: Field,
        along: Field,
        age: Field,
        random: Field,
    },
}

impl Binder<'_> {
    pub fn fact(&self, fact: Fact) -> Field {
        match (self, fact) {
            (Self::Particle(particle, moment), _) => particle.fact(fact, moment),
            (Self::Strip { along, .. }, Fact::Life | Fact::Along) => along.clone(),
            (Self::Strip { age, .. }, Fact::Age) => age.clone(),
            (Self::Strip { position, .. }, Fact::Position | Fact::Birthplace) => position.clone(),
            (Self::Strip { random, .. }, Fact::Random) => random.component(0),
            (Self::Strip { random, .. }, Fact::RandomVector) => random * 2.0 - 1.0,
            (Self::Strip { .. }, Fact::Strength | Fact::Lifetime | Fact::Color) => {
                Field::from(1.0).widened(fact.width())
            }
            (Self::Strip { .. }, _) => Field::from(0.0).widened(fact.width()),
        }
    }

    fn read(&self, term: &Field) -> Result<Option<Field>> {
        match (self, term.expr()) {
            (Self::Particle(particle, moment), _) => particle.read(term, moment),
            (_, Expr::Input(Read::Provided(name, _))) => Ok(Fact::named(name).map(|fact| self.fact(fact))),
            (_, Expr::Input(Read::Position | Read::Posed)) => Ok(Some(self.fact(Fact::Position))),
            (_, Expr::Input(Read::Attribute(..) | Read::Derived(_) | Read::Least | Read::Greatest)) => {
                fail!("a field reads an attribute or a mesh's size, and this node has no mesh to read it from")
            }
            _ => Ok(None),
        }
    }

    pub fn for_vertices(&self, field: &Field) -> Result<Field> {
        rewritten(field, |term| self.read(term))
    }

    /// What is the same all over a particle is worked out for its vertices, and not for each pixel.
    fn for_pixels(&self, field: &Field, uv: &Field) -> Result<Field> {
        if !varies_over_a_particle(field) {
            return Ok(self.for_vertices(field)?.interpolated());
        }
        rewritten(field, |term| match is_first_uv(term) {
            true => Ok(Some(uv.widened(term.width()))),
            false => Ok(self.read(term)?.map(|bound| bound.interpolated())),
        })
    }
}
