//! Brings materials within what an engine's shader draws. three.js draws them all as they are.

use std::sync::Arc;

use glam::Vec4;
use kiln_graph::value::{Alpha, Material, Mesh, Role};
use kiln_shaders::engines::Engine;

use crate::formats::listed;
use crate::formats::mesh::surface::{Canvas, Feed};
use crate::geometry::uv_sets::bring_maps_to_first_set;

/// The opacity that stands in for clear glass. With none it would lose its reflections too.
const GLASS_OPACITY: f32 = 0.25;
/// Indices of refraction this near to the usual one reflect within a hundredth of what that does.
const IOR_SLACK: f32 = 0.07;

/// The mesh, and a warning for each thing that its materials have lost.
pub fn fitted(mesh: &Mesh, engine: Engine) -> (Mesh, Vec<String>) {
    let mut mesh = mesh.clone();
    if engine == Engine::Three {
        return (mesh, Vec::new());
    }
    bring_maps_to_first_set(&mut mesh);
    mesh.companions.iter_mut().for_each(bring_maps_to_first_set);
    let (mut glasses, mut refracting) = (Vec::new(), Vec::new());
    let of_companions = mesh.companions.iter_mut().flat_map(|companion| &mut companion.materials);
    for material in mesh.materials.iter_mut().chain(of_companions) {
        if material.occlusion_strength < 1.0 {
            mix_occlusion(Arc::make_mut(material));
        }
        if material.transmission > 0.0 && !material.unlit {
            glasses.push(material.name.clone());
            blend_glass(Arc::make_mut(material));
        }
        if (material.ior - Material::USUAL_IOR).abs() > IOR_SLACK {
            refracting.push(material.name.clone());
        }
    }
    let mut warnings = Vec::new();
    for (materials, loss) in [
        (glasses, "has no transmission, so glass is blended by alpha and does not tint what lies behind it"),
        (refracting, "takes every index of refraction as 1.5"),
    ] {
        if !materials.is_empty() {
            warnings.push(format!("the engine's shader {loss}; see the material {}", listed(&materials)));
        }
    }
    (mesh, warnings)
}

/// Paints the strength into the map, which then also suits the engine's own material.
fn mix_occlusion(material: &mut Material) {
    let strength = std::mem::replace(&mut material.occlusion_strength, 1.0);
    let feed = Feed::map_or(material.occlusion_map.take(), 1.0).inverted().scaled(Vec4::splat(strength)).inverted();
    material.occlusion_map = Canvas::under(&[&feed]).map(|canvas| canvas.paint::<1>(Role::Data, |at| at.read(&feed)));
}

fn blend_glass(material: &mut Material) {
    let color = Feed::map_or(material.base_color_map.clone(), 1.0);
    let clear = Feed::map_or(material.transmission_map.take(), 1.0).only(0);
    let clear = clear.scaled(Vec4::splat(std::mem::take(&mut material.transmission).min(1.0)));
    // Metal lets nothing through.
    let metal_map = material.metallic_roughness_map.clone().filter(|_| material.metallic > 0.0);
    let metal = Feed::map_or(metal_map, 1.0).only(2).scaled(Vec4::splat(material.metallic));
    let (alpha, factor) = (std::mem::replace(&mut material.alpha, Alpha::Blend), material.base_color.w);
    let opacity = |texel_alpha: f32, clear: f32, metal: f32| {
        let cover = match alpha {
            Alpha::Opaque => 1.0,
            Alpha::Cutout(cutoff) => f32::from(texel_alpha * factor >= cutoff),
            Alpha::Blend => texel_alpha * factor,
        };
        cover * (1.0 - (1.0 - GLASS_OPACITY) * clear * (1.0 - metal))
    };
    let Some(canvas) = Canvas::under(&[&color, &clear, &metal]) else {
        material.base_color.w = opacity(1.0, clear.bias.x, metal.bias.x);
        return;
    };
    material.base_color.w = 1.0;
    material.base_color_map = Some(canvas.paint::<4>(Role::Color, |at| {
        let texel = at.read(&color);
        texel.with_w(opacity(texel.w, at.read(&clear).x, at.read(&metal).x))
    }));
}
