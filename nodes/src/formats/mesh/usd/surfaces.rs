//! The surface shaders: `UsdPreviewSurface`, and MaterialX's Standard Surface, OpenPBR, glTF and unlit ones.

use glam::Vec4;
use kiln_graph::value::{Alpha, Material, Role};
use openusd::usd::Prim;

use super::network::{Network, Node, Primvar};
use crate::formats::mesh::surface::{AlphaRule, Feed, SurfaceShader, normals_of};

/// A surface, and the primvars that multiply its colour and its opacity.
#[derive(Default)]
pub struct Shaded {
    pub surface: SurfaceShader,
    pub color: Option<Primvar>,
    pub opacity: Option<Primvar>,
}

/// What Standard Surface and OpenPBR call the inputs that they share.
struct Layered {
    base: &'static str,
    metal: &'static str,
    usual_roughness: f32,
    ior: &'static str,
    transmission: &'static str,
    emission: &'static str,
    opacity: &'static str,
    normal: &'static str,
    specular: &'static str,
    lost: [&'static str; 5],
}

const STANDARD_SURFACE: Layered = Layered {
    base: "base",
    metal: "metalness",
    usual_roughness: 0.2,
    ior: "specular_IOR",
    transmission: "transmission",
    emission: "emission",
    opacity: "opacity",
    normal: "normal",
    specular: "specular",
    lost: ["coat", "sheen", "subsurface", "thin_film_thickness", "specular_anisotropy"],
};

const OPEN_PBR: Layered = Layered {
    base: "base_weight",
    metal: "base_metalness",
    usual_roughness: 0.3,
    ior: "specular_ior",
    transmission: "transmission_weight",
    emission: "emission_luminance",
    opacity: "geometry_opacity",
    normal: "geometry_normal",
    specular: "specular_weight",
    lost: ["coat_weight", "fuzz_weight", "subsurface_weight", "thin_film_weight", "specular_roughness_anisotropy"],
};

struct Reader<'r, 'a, 's> {
    network: &'r mut Network<'a, 's>,
    node: Node,
    shaded: Shaded,
}

pub fn read(network: &mut Network, material: &Prim) -> Shaded {
    let names = material.property_names().unwrap_or_default();
    let mut outputs: Vec<&str> =
        names.iter().map(|name| name.as_str()).filter(|name| name.starts_with("outputs:")).collect();
    if outputs.iter().any(|name| name.ends_with(":displacement") && is_displaced(material, name)) {
        network.lose("displacement");
    }
    outputs.retain(|name| name.ends_with(":surface"));
    let mut nodes: Vec<Node> = outputs.into_iter().filter_map(|name| Node::behind(material, name)).collect();
    // The preview is what the author made for real time, but for the one that Blender adds with its viewport's colour.
    nodes.sort_by_key(|node| (node.prim.path().name() == Some("previewShader"), node.id != "UsdPreviewSurface"));
    let has_materialx = nodes.iter().any(|node| node.id.starts_with("ND_"));

    let mut unknown = None;
    for node in nodes {
        if node.id == "UsdPreviewSurface" && has_materialx {
            network.lose("the MaterialX surface beside a preview surface");
        }
        let id = node.id.clone();
        let mut reader = Reader { network: &mut *network, node, shaded: Shaded::default() };
        let surface = match id.strip_prefix("ND_").unwrap_or(&id) {
            name if name.starts_with("UsdPreviewSurface") => reader.preview(),
            name if name.starts_with("standard_surface_surfaceshader") => reader.layered(&STANDARD_SURFACE),
            "open_pbr_surface_surfaceshader" => reader.layered(&OPEN_PBR),
            "gltf_pbr_surfaceshader" => reader.gltf(),
            "surface_unlit" => reader.unlit(),
            _ => {
                unknown.get_or_insert(id);
                continue;
            }
        };
        return Shaded { surface, ..reader.shaded };
    }
    network.lose(&match unknown {
        Some(id) if id.starts_with("ND_") => format!("the MaterialX surface {id}"),
        Some(id) if !id.starts_with("source") => format!("the surface shader {id}"),
        _ => "a surface that is neither a UsdPreviewSurface nor MaterialX nodes in USD".to_owned(),
    });
    Shaded::default()
}

/// Exporters connect the preview surface's displacement whether or not it has any.
fn is_displaced(material: &Prim, output: &str) -> bool {
    Node::behind(material, output)
        .is_some_and(|node| node.kind() != "UsdPreviewSurface" || is_used(&node, "displacement"))
}

fn is_used(node: &Node, input: &str) -> bool {
    node.input(input).is_some() || node.constant(input).is_some_and(|value| value.truncate().max_element() > 0.0)
}

impl Reader<'_, '_, '_> {
    /// The feed, and the primvar that multiplies it.
    fn varying(&mut self, input: &str, role: Role, default: f32) -> (Feed, Option<Primvar>) {
        self.network.nodes_followed = 0;
        let feed = self.network.feed(&self.node, input, role).unwrap_or(default.into());
        (feed, self.network.primvar.take())
    }

    fn feed(&mut self, input: &str, role: Role, default: f32) -> Feed {
        let (feed, primvar) = self.varying(input, role, default);
        let Some(primvar) = primvar else { return feed };
        self.network.lose(&format!("a primvar that drives {input}"));
        feed.scaled(primvar.fallback)
    }

    fn level(&mut self, input: &str, default: f32) -> Feed {
        self.feed(input, Role::Data, default).only(0)
    }

    fn base_color(&mut self, input: &str, default: f32) -> Feed {
        let color;
        (color, self.shaded.color) = self.varying(input, Role::Color, default);
        color
    }

    fn opacity(&mut self, input: &str) -> Feed {
        let opacity;
        (opacity, self.shaded.opacity) = self.varying(input, Role::Data, 1.0);
        opacity.only(0)
    }

    fn blending(&self) -> AlphaRule {
        if self.shaded.opacity.is_some() { AlphaRule::Given(Alpha::Blend) } else { AlphaRule::Blended }
    }

    fn weighted(&mut self, color: Feed, input: &str, default: f32) -> Feed {
        let weight = self.level(input, default);
        color.clone().times(weight).unwrap_or_else(|| {
            self.network.lose(&format!("the map of {input}"));
            color
        })
    }

    fn normal(&mut self, input: &str) -> Option<Feed> {
        let mut feed = self.feed(input, Role::Data, 0.0);
        let image = &mut feed.map.as_mut()?.image;
        image.role = Role::Data;
        // Many files leave out the scale and bias that make the texels signed.
        let is_signed =
            image.is_float() && (0..image.texel_count()).any(|index| image.stored(index).min_element() < 0.0);
        Some(if feed.bias.truncate() == glam::Vec3::ZERO && !is_signed { normals_of(feed, 1.0) } else { feed })
    }

    fn lose_if_used(&mut self, inputs: &[&str]) {
        for input in inputs.iter().filter(|input| is_used(&self.node, input)) {
            self.network.lose(&format!("the input {input}"));
        }
    }

    fn lose_unless_white(&mut self, inputs: &[&str]) {
        for input in inputs {
            let is_tinted = self.node.constant(input).is_some_and(|value| value.truncate() != glam::Vec3::ONE);
            if is_tinted || self.node.input(input).is_some() {
                self.network.lose(&format!("the input {input}"));
            }
        }
    }

    fn preview(&mut self) -> SurfaceShader {
        self.lose_if_used(&["clearcoat"]);
        let threshold = self.node.number("opacityThreshold", 0.0);
        let has_specular = self.node.number("useSpecularWorkflow", 0.0) != 0.0;
        SurfaceShader {
            color: self.base_color("diffuseColor", 0.18),
            opacity: self.opacity("opacity"),
            alpha_rule: if threshold > 0.0 { AlphaRule::Given(Alpha::Cutout(threshold)) } else { self.blending() },
            roughness: self.level("roughness", 0.5),
            metallic: self.level("metallic", 0.0),
            specular: has_specular.then(|| self.feed("specularColor", Role::Color, 0.0)),
            normal: self.normal("normal"),
            occlusion: self.level("occlusion", 1.0),
            emission: self.feed("emissiveColor", Role::Color, 0.0),
            ior: self.node.number("ior", Material::USUAL_IOR),
            ..SurfaceShader::default()
        }
    }

    fn layered(&mut self, names: &Layered) -> SurfaceShader {
        self.lose_if_used(&names.lost);
        self.lose_unless_white(&[names.specular, "specular_color"]);
        let (color, glow) = (self.base_color("base_color", 0.8), self.feed("emission_color", Role::Color, 1.0));
        let mut surface = SurfaceShader {
            color: self.weighted(color, names.base, 1.0),
            opacity: self.opacity(names.opacity),
            alpha_rule: self.blending(),
            roughness: self.level("specular_roughness", names.usual_roughness),
            metallic: self.level(names.metal, 0.0),
            normal: self.normal(names.normal),
            emission: self.weighted(glow, names.emission, 0.0),
            transmission: self.level(names.transmission, 0.0),
            ior: self.node.number(names.ior, Material::USUAL_IOR),
            ..SurfaceShader::default()
        };
        if surface.transmission.most().x > 0.0 {
            surface.tint_glass(self.feed("transmission_color", Role::Color, 1.0));
        }
        surface
    }

    fn gltf(&mut self) -> SurfaceShader {
        self.lose_if_used(&["clearcoat", "sheen_color", "iridescence", "thickness"]);
        self.lose_unless_white(&["specular", "specular_color"]);
        let glow = self.feed("emissive", Role::Color, 0.0);
        let alpha = match self.node.number("alpha_mode", 0.0) as u32 {
            0 => Alpha::Opaque,
            1 => Alpha::Cutout(self.node.number("alpha_cutoff", 0.5)),
            _ => Alpha::Blend,
        };
        SurfaceShader {
            color: self.base_color("base_color", 1.0),
            opacity: self.opacity("alpha"),
            alpha_rule: AlphaRule::Given(alpha),
            roughness: self.level("roughness", 1.0),
            metallic: self.level("metallic", 1.0),
            normal: self.normal("normal"),
            occlusion: self.level("occlusion", 1.0),
            emission: self.weighted(glow, "emissive_strength", 1.0),
            transmission: self.level("transmission", 0.0),
            ior: self.node.number("ior", Material::USUAL_IOR),
            ..SurfaceShader::default()
        }
    }

    fn unlit(&mut self) -> SurfaceShader {
        self.lose_if_used(&["transmission"]);
        SurfaceShader {
            color: self.base_color("emission_color", 1.0).scaled(Vec4::splat(self.node.number("emission", 1.0))),
            opacity: self.opacity("opacity"),
            alpha_rule: self.blending(),
            unlit: true,
            ..SurfaceShader::default()
        }
    }
}
