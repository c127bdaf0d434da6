//! Unity with URP: the effect's HLSL, a shader around it, a component, and an editor script that sets up the import.

use kiln_graph::value::mesh::names;
use minijinja::Error;
use serde::Serialize;

use super::manifest::Blend;
use super::{Package, Source};

/// What the mesh and its materials need from the shader.
#[derive(Serialize)]
struct Features {
    blends: bool,
    cuts_out: bool,
    /// Otherwise Unity works them out.
    has_tangents: bool,
}

pub(super) fn sources(package: &Package) -> Result<Vec<Source>, Error> {
    let materials = &package.manifest.materials;
    let features = Features {
        blends: materials.iter().any(|material| material.blend != Blend::Opaque),
        cuts_out: materials.iter().any(|material| material.cutoff > 0.0),
        has_tangents: package.mesh.attribute(names::TANGENT).is_some(),
    };
    let class = package.class_name();
    let made = |name: &str, template| Ok::<_, Error>(Source::new(name, package.render(template, &features)?));
    let renamed = |name: &str, script: &str| Source::new(name, script.replace("KilnEffect", &class));
    Ok(vec![
        made("README.md", include_str!("unity/README.md.jinja"))?,
        made(&format!("{class}.hlsl"), include_str!("unity/effect.hlsl.jinja"))?,
        made(&format!("{class}.shader"), include_str!("unity/effect.shader.jinja"))?,
        renamed(&format!("{class}.cs"), include_str!("unity/KilnEffect.cs")),
        renamed(&format!("{class}Parts.cs"), include_str!("unity/KilnEffectParts.cs")),
        renamed(&format!("{class}PartShapes.cs"), include_str!("unity/KilnEffectPartShapes.cs")),
        renamed(&format!("{class}PartStates.cs"), include_str!("unity/KilnEffectPartStates.cs")),
        renamed(&format!("{class}PartDisplay.cs"), include_str!("unity/KilnEffectPartDisplay.cs")),
        renamed(&format!("{class}Import.cs"), include_str!("unity/KilnEffectImport.cs")),
    ])
}
