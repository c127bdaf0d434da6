//! All of a source's materials as one, and a second for what is see-through.

use std::sync::Arc;

use glam::{Vec3, Vec4, Vec4Swizzles};
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::value::{Alpha, Material, Mesh, Texture};

use super::layout::Layout;
use super::projection::{Hit, Projection};
use super::surface::{TracedMesh, has_holes};
use crate::images::maps::Map;
use crate::layers;

/// How a source looks at each place, whichever material is there.
pub struct Look<'a> {
    source: &'a TracedMesh,
    /// Unless all is unlit, what is unlit is baked as a black surface that glows.
    is_unlit: bool,
}

impl<'a> Look<'a> {
    pub fn new(source: &'a TracedMesh) -> Self {
        Self { source, is_unlit: source.materials.iter().all(|material| material.unlit) }
    }

    pub fn of(layout: &'a Layout) -> Self {
        Self::new(&layout.projection.source)
    }

    fn glows_instead(&self, material: &Material) -> bool {
        material.unlit && !self.is_unlit
    }

    /// A map times its material's factors.
    pub fn plain(&self, map: Map, hit: Hit) -> Vec4 {
        map.baked(self.source.material(hit.site.triangle), self.source.texel(map, hit.site, hit.blur), 1.0)
    }

    fn own_color(&self, hit: Hit) -> Vec4 {
        let texel = self.source.texel(Map::BaseColor, hit.site, hit.blur).unwrap_or(Vec4::ONE);
        let tinted = texel * self.source.tint(hit.site).min(Vec4::ONE);
        Map::BaseColor.baked(self.source.material(hit.site.triangle), Some(tinted), 1.0)
    }

    pub fn color(&self, hit: Hit) -> Vec4 {
        let color = self.own_color(hit);
        if self.glows_instead(self.source.material(hit.site.triangle)) { Vec3::ZERO.extend(color.w) } else { color }
    }

    pub fn emission(&self, hit: Hit) -> Vec3 {
        let mut light = self.plain(Map::Emissive, hit).xyz() + (self.source.tint(hit.site).xyz() - 1.0).max(Vec3::ZERO);
        if self.glows_instead(self.source.material(hit.site.triangle)) {
            light += self.own_color(hit).xyz();
        }
        light
    }

    pub fn normal(&self, hit: Hit) -> Vec3 {
        self.source.bumped_normal(hit.site, hit.blur) * if hit.is_back { -1.0 } else { 1.0 }
    }

    /// A texel of the normal map.
    pub fn normal_texel(&self, layout: &Layout, texel: usize, centre: Hit) -> Vec4 {
        layout.in_tangent_space(texel, layout.mean(texel, centre, |hit| self.normal(hit).extend(1.0)).xyz())
    }

    fn brightest(&self) -> f32 {
        let light =
            |material: &Arc<Material>| material.emissive.max_element() + f32::from(self.glows_instead(material));
        self.source.materials.iter().map(light).fold(0.0, f32::max) + self.source.brightest_tint()
    }

    pub fn color_channels(&self) -> usize {
        Map::BaseColor.channels(self.source.materials.iter().any(|used| used.alpha == Alpha::Blend || has_holes(used)))
    }
}

/// The mesh that was baked, with its maps in place of its materials and vertex colours.
pub fn dressed(layout: &Layout, occlusion: &[f32], progress: &Progress) -> Result<Mesh> {
    let projection = &layout.projection;
    let source = &projection.source;
    let look = Look::of(layout);
    let any = |test: &dyn Fn(&Material) -> bool| source.materials.iter().any(|material| test(material));
    let paint = |map: Map, channels: usize, value: &(dyn Fn(usize, Hit) -> Vec4 + Sync)| -> Result<Option<Texture>> {
        let image = layout.canvas(channels, map.role()).fill_bytes(progress, layout.painter(value))?;
        Ok(Some(Texture { uv_set: layout.uv_set, wrap: [layout.wrap(); 2], ..image.into() }))
    };
    let paint_mean = |map: Map, channels: usize, value: &(dyn Fn(Hit) -> Vec4 + Sync)| {
        paint(map, channels, &|texel, centre| layout.mean(texel, centre, value))
    };

    let finish = |hit| look.plain(Map::MetallicRoughness, hit);
    let packed = |texel: usize, centre| layout.mean(texel, centre, finish).with_x(occlusion[texel]);
    let packed = paint(Map::MetallicRoughness, 3, &packed)?;
    let mut opaque = Material {
        name: "Baked".into(),
        base_color: Vec4::ONE,
        base_color_map: paint_mean(Map::BaseColor, look.color_channels(), &|hit| look.color(hit))?,
        roughness: 1.0,
        metallic: 1.0,
        metallic_roughness_map: packed.clone(),
        occlusion_map: packed,
        alpha: if any(&has_holes) { Alpha::Cutout(0.5) } else { Alpha::Opaque },
        two_sided: source.materials.iter().chain(&projection.target.materials).any(|material| material.two_sided),
        unlit: look.is_unlit,
        ..Material::default()
    };
    if !projection.is_identity || !has_same_normals(layout) || any(&|material| material.normal_map.is_some()) {
        opaque.normal_map = paint(Map::Normal, 3, &|texel, hit| look.normal_texel(layout, texel, hit))?;
    }
    let brightest = look.brightest();
    if brightest > 0.0 {
        opaque.emissive = Vec3::splat(brightest);
        opaque.emissive_map = paint_mean(Map::Emissive, 3, &|hit| (look.emission(hit) / brightest).extend(1.0))?;
    }

    let mut glass = Material { name: "Baked, see-through".into(), ..opaque.clone() };
    if any(&|material| material.alpha == Alpha::Blend) {
        glass.alpha = Alpha::Blend;
    }
    if let Some(first) = source.materials.iter().find(|material| material.transmission > 0.0) {
        glass.transmission = 1.0;
        glass.ior = first.ior;
        glass.transmission_map = paint_mean(Map::Transmission, 1, &|hit| look.plain(Map::Transmission, hit))?;
    }

    let target = &projection.target;
    let mut mesh = target.mesh.clone();
    layers::keep_unmapped(&mut mesh);
    mesh.attributes.remove(names::COLOR);
    mesh.attributes.remove(names::MATERIAL);
    mesh.set(names::TANGENT, layout.tangents.clone());
    let is_glass = glass_faces(layout);
    let materials = if !is_glass.contains(&true) {
        vec![opaque]
    } else if !is_glass.contains(&false) {
        vec![glass]
    } else {
        mesh.set(names::MATERIAL, Attribute::ids(Domain::Face, is_glass.into_iter().map(u32::from).collect()));
        vec![opaque, glass]
    };
    mesh.materials = materials.into_iter().map(Arc::new).collect();
    Ok(mesh)
}

/// For each face of the mesh, whether it gets the see-through material.
fn glass_faces(layout: &Layout) -> Vec<bool> {
    let Projection { source, target, separates_glass, .. } = &*layout.projection;
    let glass_count = source.materials.iter().filter(|material| material.is_see_through()).count();
    let mut is_glass = vec![glass_count > 0; target.mesh.faces.len()];
    if *separates_glass {
        for (triangle, &face) in (0..).zip(&target.triangles.faces) {
            is_glass[face as usize] = target.material(triangle).is_see_through();
        }
    } else if (1..source.materials.len()).contains(&glass_count) {
        is_glass = layout.windows();
    }
    is_glass
}

fn has_same_normals(layout: &Layout) -> bool {
    layout.projection.source.mesh.attribute(names::NORMAL) == layout.projection.target.mesh.attribute(names::NORMAL)
}
