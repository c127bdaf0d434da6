//! Fields of the game's world: the way there and back, the camera, and the solid things behind a pixel.

use serde::Serialize;

use super::{Expr, Field, Function, Input, Op, World};

/// Each engine's shell defines these two. They take a place in the picture.
pub static SCENE_DEPTH: Function = Function { name: "kiln_scene_depth", ..Function::PLAIN };
pub static SCENE_COLOR: Function = Function { name: "kiln_scene_color", result: &[("", 3)], ..Function::PLAIN };

/// What a surface reads of the solid things behind it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SceneUse {
    #[default]
    Nothing,
    Depth,
    /// And their depth.
    Color,
}

impl SceneUse {
    pub fn of<'a>(fields: impl IntoIterator<Item = &'a Field>) -> Self {
        let of_term = |term: &Field| match term.expr() {
            Expr::Call(function) if function.name == SCENE_COLOR.name => Self::Color,
            Expr::Call(function) if function.name == SCENE_DEPTH.name => Self::Depth,
            _ => Self::Nothing,
        };
        Field::terms(fields).into_iter().map(of_term).max().unwrap_or_default()
    }
}

/// The way between a space and the world, under any scale or mirror.
#[derive(Clone)]
pub struct WorldFrame {
    pub origin: Field,
    pub axes: [Field; 3],
    /// The rows of the axes' inverse.
    inverse: [Field; 3],
}

impl WorldFrame {
    pub fn new(origin: Field, axes: [Field; 3]) -> Self {
        let [x, y, z] = &axes;
        let cofactors = [y.cross(z), z.cross(x), x.cross(y)];
        let scale = Field::from(1.0) / x.dot(&cofactors[0]);
        Self { origin, inverse: cofactors.map(|row| row * &scale), axes }
    }

    /// That of the copy which an engine draws.
    pub fn of_copy() -> Self {
        Self::new(World::Origin.into(), [0, 1, 2].map(|axis| World::Axis(axis).into()))
    }

    /// That of a layer's own space, wherever Transform or Scatter has put it within the copy.
    pub fn of_layer() -> Self {
        let copy = Self::of_copy();
        let axes = [0, 1, 2].map(|axis| copy.offset_in_world(&Input::PlacedStep(axis).into()));
        Self::new(copy.point_in_world(&Input::PlacedOrigin.into()), axes)
    }

    pub fn point_in_world(&self, point: &Field) -> Field {
        self.offset_in_world(point) + &self.origin
    }

    pub fn offset_in_world(&self, offset: &Field) -> Field {
        offset.through(&self.axes)
    }

    pub fn normal_in_world(&self, normal: &Field) -> Field {
        normal.through(&self.inverse).normalized()
    }

    pub fn own_point(&self, point: &Field) -> Field {
        self.own_offset(&(point - &self.origin))
    }

    pub fn own_offset(&self, offset: &Field) -> Field {
        offset.against(&self.inverse)
    }

    pub fn own_normal(&self, normal: &Field) -> Field {
        normal.against(&self.axes).normalized()
    }
}

fn camera_forward() -> Field {
    Field::from(World::CameraUp).cross(World::CameraRight)
}

/// 1 or 0.
fn is_perspective() -> Field {
    Field::from(World::Lens).component(1).then(Op::Sign)
}

impl Field {
    /// For a point of the world, the metres that it lies ahead of the camera.
    pub fn view_depth(&self) -> Self {
        (self - World::Eye).dot(camera_forward())
    }

    /// For a point of the world, the metres that a pixel covers there.
    pub fn pixel_size(&self) -> Self {
        let lens = Self::from(World::Lens);
        (lens.component(0) + lens.component(1) * self.view_depth()) / Self::from(World::Picture).component(1)
    }

    /// The same in perspective, and 0 for any other camera and for a bake.
    pub fn pixel_size_in_perspective(&self) -> Self {
        self.pixel_size() * is_perspective()
    }

    /// The step along a pixel's line of sight that gains a metre of depth.
    pub fn sight() -> Self {
        let place = Self::from(World::Place);
        camera_forward().mix((&place - World::Eye) * (Self::from(1.0) / place.view_depth()), is_perspective())
    }

    /// For a place in the picture, how much deeper the solid thing there lies than this pixel.
    pub fn depth_behind(&self) -> Self {
        let depths = Self::from(World::Depths);
        let linear = Self::call(&SCENE_DEPTH, [self.clone()]) * depths.component(0) + depths.component(1);
        let depth = linear.mix(Self::from(1.0) / linear.with(Op::Maximum, 1e-6), is_perspective());
        depth - Self::from(World::Place).view_depth()
    }

    /// Metres along the line of sight, from this pixel to the solid thing behind it.
    pub fn scene_gap() -> Self {
        Self::from(World::Screen).widened(2).depth_behind() * Self::sight().then(Op::Length)
    }

    /// Where that thing is in the world.
    pub fn scene_position() -> Self {
        Self::sight() * Self::from(World::Screen).widened(2).depth_behind() + World::Place
    }
}
