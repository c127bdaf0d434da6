use glam::{Mat3, Vec2, Vec3};
use kiln_graph::value::effect::{Displace, DisplaceSpace};
use kiln_graph::value::mesh::{Attribute, names};
use kiln_graph::value::{Image, unit_to_byte};
use kiln_graph::{Result, fail};
use rayon::prelude::*;

use super::package::Package;

/// Takes a UV set for a map. UDIM tiles lie side by side in one texture.
fn uv_set(package: &mut Package, set: usize, map: &Image) -> Result<usize> {
    let own = package.mesh.attribute(&names::uv(set)).and_then(|uvs| Some((uvs.domain, uvs.as_floats::<Vec2>()?)));
    let Some((domain, uvs)) = own else { fail!("the mesh has no UV set {set} to read the map with") };
    let uvs = Attribute::floats(domain, uvs.iter().map(|&uv| map.udim.to_image(uv)).collect());
    Ok(package.uv_set(uvs))
}

pub fn add(package: &mut Package, displace: &Displace) -> Result<()> {
    if displace.space != DisplaceSpace::Object {
        fail!("the engines' shaders displace in object space; bake the map in that space");
    }
    let axes = Mat3::from_cols(package.direction(Vec3::X), package.direction(Vec3::Y), package.direction(Vec3::Z));
    let (placement, Displace { map, scale, bias, .. }) = (package.mesh.placement, displace.clone());
    package.recipe.offset_uv = uv_set(package, displace.uv_set, &map)?;
    let (size, to_engine) = ([map.width, map.height], axes * placement.linear * package.engine.units_a_metre());
    let offset = move |texel: usize| to_engine * (map.stored(texel).truncate() * scale + bias);
    let range = (0..size[0] * size[1])
        .into_par_iter()
        .map(|texel| offset(texel).abs().max_element())
        .reduce(|| 1e-12, f32::max);
    for (name, byte) in [("kiln_coarse", 0), ("kiln_fine", 1)] {
        let offset = offset.clone();
        package.texture(name, size, move |texel| {
            (offset(texel) / range).to_array().map(|share| ((share * 32_767.0 + 32_768.5) as u16).to_be_bytes()[byte])
        });
    }
    package.number("kiln_range", range);
    package.number("kiln_blend", displace.blend);

    if let Some(map) = displace.normal_map.clone() {
        package.recipe.normal_uv = uv_set(package, displace.normal_uv_set, &map)?;
        let (size, to_engine) = ([map.width, map.height], axes * placement.inverse().transpose());
        let normal = move |texel: usize| (to_engine * (map.stored(texel).truncate() * 2.0 - 1.0)).normalize_or(Vec3::Y);
        package.texture("kiln_normals", size, move |texel| (normal(texel) * 0.5 + 0.5).to_array().map(unit_to_byte));
    }
    Ok(())
}
