//! The look of cut faces.

use glam::{Vec3, Vec4, Vec4Swizzles};
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::value::Material;

use super::cutting::Lump;
use super::inputs::Tint;
use super::model::{Model, Spot};

/// A lump's colour is averaged over at most this many of its faces.
const MAX_FACES_SAMPLED: usize = 32;

pub struct Interior {
    pub material: Material,
    /// Metres to a unit of UV.
    pub scale: f32,
    pub tint: Tint,
}

impl Interior {
    pub fn read(cx: &mut Context) -> Result<Self> {
        let tint = Tint::read(cx, "interior_tint")?;
        let map = cx.optional_image("interior_map")?;
        let is_colored = tint == Tint::Color && (map.is_none() || cx.is_set("interior")?);
        let material = Material {
            name: "Interior".into(),
            base_color: if is_colored { cx.color("interior")?.extend(1.0) } else { Vec4::ONE },
            base_color_map: map.map(Into::into),
            roughness: 0.95,
            ..Material::default()
        };
        Ok(Self { material, scale: cx.float("interior_scale")?, tint })
    }

    /// The vertex colour of a lump's cut faces.
    pub fn color(&self, lump: &Lump, model: &Model) -> Vec3 {
        if self.tint == Tint::Color {
            return Vec3::ONE;
        }
        let solid = &lump.solid;
        let mut sum = Vec4::ZERO;
        let outside = Vec::from_iter(solid.faces.iter().filter_map(|face| Some((face, face.origin.triangle()?))));
        for &(face, triangle) in outside.iter().step_by(outside.len().div_ceil(MAX_FACES_SAMPLED).max(1)) {
            let corner = model.spot_nearest(triangle, solid.plane(face).origin.as_vec3());
            // Off the triangle's edge, where a texture's next island may start.
            let spot = Spot { triangle, weights: corner.weights.lerp(Vec3::splat(1.0 / 3.0), 0.3) };
            sum += model.color(spot).xyz().extend(1.0) * solid.area_vector(face).length() as f32;
        }
        let mean = Some(sum.xyz() / sum.w).filter(|mean| mean.is_finite());
        let surface = mean.unwrap_or_else(|| {
            let centre = solid.bounds().centre().as_vec3();
            model.color(model.spot_on(lump.shell, centre)).xyz()
        });
        freshly_broken(surface, lump.grain.is_some())
    }
}

/// Under its weathered skin, wood is paler and yellower, and stone is paler and greyer.
fn freshly_broken(surface: Vec3, is_wood: bool) -> Vec3 {
    let surface = surface.max(Vec3::ZERO).min(Vec3::ONE);
    let brightness = surface.dot(Vec3::new(0.3, 0.55, 0.15));
    let (core, share) = if is_wood { (Vec3::new(2.4, 1.6, 0.8), 0.5) } else { (Vec3::new(1.35, 1.25, 1.1), 0.4) };
    surface.lerp((core * (brightness + 0.02)).min(core / core.x * 0.8), share)
}
