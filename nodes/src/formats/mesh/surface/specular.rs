//! Diffuse and specular colours as a base colour and a share of metal.

use glam::{Vec3, Vec4};
use kiln_graph::value::Role;

use super::feed::Feed;
use super::packing::Packer;

/// What all but metals reflect, head on.
const DIELECTRIC: f32 = 0.04;

/// Gives the base colour and the metal.
pub fn as_metal(diffuse: &Feed, specular: &Feed, packer: &mut Packer) -> (Feed, Feed) {
    let strongest = specular.most().truncate().max_element();
    if strongest <= DIELECTRIC {
        return (diffuse.clone(), 0.0.into());
    }
    let Some(canvas) = packer.canvas(&[diffuse, specular]) else {
        let both = solve(diffuse.bias, specular.bias);
        return (both.truncate().into(), both.w.into());
    };
    let color = canvas.paint::<3>(Role::Color, |at| solve(at.read(diffuse), at.read(specular)));
    let metal = canvas.paint::<1>(Role::Data, |at| Vec4::splat(solve(at.read(diffuse), at.read(specular)).w));
    (color.into(), metal.into())
}

fn brightness(color: Vec3) -> f32 {
    (color * color).dot(Vec3::new(0.299, 0.587, 0.114)).sqrt()
}

/// The base colour, with the metal in place of alpha.
///
/// A base b and metal m scatter `b (1 - 0.04) (1 - m)` and reflect `0.04 (1 - m) + b m`. Taking b out of the two leaves
/// a quadratic in m.
fn solve(diffuse: Vec4, specular: Vec4) -> Vec4 {
    let specular = specular.truncate();
    let scattered = diffuse.truncate() * (1.0 - specular.max_element()) / (1.0 - DIELECTRIC);
    let linear = brightness(scattered) + brightness(specular) - 2.0 * DIELECTRIC;
    let constant = DIELECTRIC - brightness(specular);
    if constant >= 0.0 {
        return diffuse.with_w(0.0);
    }
    let root = (linear * linear - 4.0 * DIELECTRIC * constant).sqrt();
    let metal = ((root - linear) / (2.0 * DIELECTRIC)).clamp(0.0, 1.0);
    let from_diffuse = scattered / (1.0 - metal).max(1e-4);
    let from_specular = (specular - DIELECTRIC * (1.0 - metal)) / metal.max(1e-4);
    from_diffuse.lerp(from_specular, metal * metal).clamp(Vec3::ZERO, Vec3::ONE).extend(metal)
}
