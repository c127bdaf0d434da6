//! Vector displacement from a baked map.

use glam::{Mat3, Vec3};
use kiln_graph::Result;
use kiln_graph::value::field::{Field, Input, Meaning, Op, Texture, Uniform};
use kiln_graph::value::layer::{Effect, Fields, Layer, Motion, Order, Poser, Settler};
use kiln_graph::value::mesh::{Placement, names};
use kiln_graph::value::{Footprint, Image, Mesh, Stored, unit_to_byte};
use kiln_shaders::library::{FILTERED, deep_sample, deep_textures};
use rayon::prelude::*;

use super::posing;
use crate::layers;

/// The attributes that its layer keeps.
pub const MAP_UV: &str = "map_uv";
pub const NORMAL_UV: &str = "normal_uv";
pub const TANGENT: &str = "tangent";
/// Each point's whole displacement, once that has been applied.
pub const OFFSET: &str = "offset";

/// A baked map that moves the mesh's points.
#[derive(Clone, Debug, PartialEq)]
pub struct Displace {
    pub map: Image,
    pub uv_set: usize,
    /// A texel times the scale, plus the bias, is in metres.
    pub scale: f32,
    pub bias: f32,
    pub space: DisplaceSpace,
    pub blend: f32,
    /// In object space.
    pub normal_map: Option<Image>,
    pub normal_uv_set: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DisplaceSpace {
    Object,
    /// Red along the tangent, green along the normal, and blue along the bitangent.
    Tangent,
    /// A height.
    Normal,
}

#[derive(Clone, Debug)]
pub struct DisplaceEffect {
    /// With the blend as it is at the time of the evaluation.
    pub record: Displace,
    pub blend: Field,
    /// How the mesh had been turned and scaled since the bake, when it got this layer.
    pub placement: Placement,
    /// The largest component of the map's texels.
    pub largest_texel: f32,
    /// The blend that the points have been moved by already, for a node that needed their true places.
    pub applied: Option<f32>,
}

pub fn add_displace(mesh: &mut Mesh, effect: DisplaceEffect) -> Result<()> {
    let [map_uv, normal_uv] = [effect.record.uv_set, effect.record.normal_uv_set].map(names::uv);
    let attributes = layers::kept(mesh, &[(MAP_UV, &map_uv), (NORMAL_UV, &normal_uv), (TANGENT, names::TANGENT)]);
    layers::add(mesh, effect, attributes, None)
}

pub fn largest_texel(map: &Image) -> f32 {
    if !map.is_float() {
        return 1.0;
    }
    let largest = |texel: usize| Some(map.stored(texel).truncate().abs().max_element()).filter(|size| size.is_finite());
    (0..map.texel_count()).into_par_iter().with_min_len(1 << 14).filter_map(largest).reduce(|| 1e-12, f32::max)
}

fn filtered(texture: Field, map: &Image, uv_name: &str) -> Field {
    let uv = Field::from(Input::Attribute(uv_name.to_owned(), 2));
    let (columns, rows) = (map.udim.columns() as f32, map.udim.rows() as f32);
    let uv = if columns * rows > 1.0 {
        Field::vector([uv.component(0) * columns.recip(), (uv.component(1) + (rows - 1.0)) * rows.recip()])
    } else {
        uv
    };
    Field::call(&FILTERED, [texture, uv, 0.0.into()])
}

fn times(matrix: Mat3, vector: Field) -> Field {
    if matrix == Mat3::IDENTITY {
        return vector;
    }
    vector.through(&[matrix.x_axis, matrix.y_axis, matrix.z_axis].map(Field::triple))
}

impl DisplaceEffect {
    /// The whole displacement of a vertex.
    fn offset(&self) -> Field {
        let Displace { map, scale, bias, space, .. } = self.record.clone();
        let range = (bias.abs()).max((self.largest_texel * scale + bias).abs()).max(1e-12);
        let sources = (map.id(), scale.to_bits(), bias.to_bits());
        let textures = deep_textures(sources, [map.width, map.height], move |texel| {
            (map.stored(texel).truncate() * scale + bias) / range
        });
        let value = deep_sample(textures, |texture| filtered(texture, &self.record.map, MAP_UV))
            * Uniform::unless_driven("kiln_range", Meaning::Metres, &Field::number(range));

        // The frame as it was when the map was baked.
        let linear = self.placement.linear;
        let normal = times(linear.transpose(), Input::Normal.into()).normalized();
        let offset = match space {
            DisplaceSpace::Object => value,
            DisplaceSpace::Normal => normal * value.component(0),
            DisplaceSpace::Tangent => {
                let along = times(self.placement.inverse(), Input::Tangent.into()).normalized();
                let side = Field::from(Input::Attribute(TANGENT.to_owned(), 4)).component(3).then(Op::Sign);
                let across = normal.cross(&along) * (side * Field::number(linear.determinant().signum()));
                value.through(&[along, normal, across])
            }
        };
        times(linear, offset)
    }

    /// A pixel's normal on the displaced surface.
    fn normal(&self, offset: &Field, blend: &Field) -> Field {
        let flat = Field::from(Input::SmoothNormal);
        let Some(map) = self.record.normal_map.clone() else {
            let position = offset.interpolated() + Input::Position;
            let facet = position.then(Op::ChangeAlongX).cross(position.then(Op::ChangeAlongY)).normalized();
            return &facet * (facet.dot(flat).reaches(0.0) * 2.0 - 1.0);
        };
        let source = map.clone();
        let texture = Texture::from_texels("kiln_normals", map.id(), [map.width, map.height], move |texel| {
            source.stored(texel).truncate().to_array().map(unit_to_byte)
        });
        let baked = filtered(texture.into(), &map, NORMAL_UV) * (2.0 / 255.0) - Vec3::ONE;
        let smooth = times(self.placement.inverse().transpose(), baked).normalized();
        flat.mix(smooth, blend.then(Op::Saturate)).normalized()
    }
}

impl Effect for DisplaceEffect {
    fn equals(&self, other: &Layer) -> bool {
        other.effect::<Self>().is_some_and(|other| self.record == other.record)
    }

    fn name(&self) -> &'static str {
        "Displace"
    }

    fn fields(&self, _: &Mesh, _: &Layer) -> Result<Fields> {
        let blend = Uniform::unless_driven("kiln_blend", Meaning::Plain, &self.blend);
        let offset = match self.applied {
            Some(applied) => (&blend - Field::number(applied)) * Input::Attribute(OFFSET.to_owned(), 3),
            None => self.offset() * &blend,
        };
        // What the material's normal map has added stays.
        let detail = Field::from(Input::Normal) - Input::SmoothNormal;
        let is_shaded_by_mesh = self.applied.is_some() && self.record.normal_map.is_none();
        let normal = (!is_shaded_by_mesh).then(|| (self.normal(&offset, &blend) + detail).normalized());
        Ok(Fields { motion: Motion::Shift { offset }, normal, ..Fields::default() })
    }

    fn moves(&self) -> bool {
        true
    }

    fn order(&self) -> Order {
        Order::InPlace
    }

    fn poser(&self) -> Option<Poser> {
        Some(posing::pose)
    }

    fn settler(&self) -> Option<Settler> {
        Some(posing::settle)
    }

    fn follows_game(&self) -> bool {
        self.blend.depends().game
    }

    fn follows_time(&self) -> bool {
        self.blend.depends().time
    }
}

impl Stored for DisplaceEffect {
    fn measure(&self, footprint: &mut Footprint) {
        for map in self.record.normal_map.iter().chain([&self.record.map]) {
            map.measure(footprint);
        }
    }
}
