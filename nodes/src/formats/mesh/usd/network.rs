//! Follows a material's connections through the preview shaders and MaterialX's simple nodes.

use std::path::Path;

use glam::{Affine2, Vec2, Vec4};
use kiln_graph::value::{Role, Texture, Wrap};
use openusd::sdf::Value;
use openusd::usd::{Attribute, Prim};

use super::layers::Layers;
use super::values::{flatten, metadata, strings, texts, value};
use crate::formats::extension;
use crate::formats::mesh::flip_transform;
use crate::formats::mesh::surface::{Feed, normals_of};
use crate::formats::mesh::textures::Textures;

/// Connections are followed this far, which also ends a loop of them.
const MAX_HOPS: usize = 16;
/// How many nodes are followed for one input.
const MAX_NODES: usize = 64;
pub const UDIM: &str = "<UDIM>";

/// A set of UVs, and what is done to them. V counts from the top.
#[derive(Clone, Copy)]
pub struct Lookup {
    pub uv_set: usize,
    pub transform: Affine2,
}

/// A primvar that an input reads, and what it gives on a mesh without that.
#[derive(Clone)]
pub struct Primvar {
    pub name: String,
    pub fallback: Vec4,
}

pub struct Network<'a, 's> {
    pub textures: &'a mut Textures<'s>,
    pub layers: &'a Layers,
    pub folder: &'a Path,
    pub name: &'a str,
    pub uv_names: &'a [String],
    /// The column and row of the UDIM tile to read. With none, such maps are only noted in `tiled`.
    pub tile: Option<[u32; 2]>,
    pub tiled: Option<Lookup>,
    /// The last primvar that was met. It counts as 1 in the feed.
    pub primvar: Option<Primvar>,
    pub nodes_followed: usize,
}

/// An input, and each attribute that its connections lead through.
fn chain(prim: &Prim, name: &str) -> Vec<Attribute> {
    let next = |from: &Attribute| Some(from.stage().attribute(from.connections().ok()?.into_iter().next()?));
    std::iter::successors(Some(prim.attribute(name)), next).take(MAX_HOPS).collect()
}

/// A shader, and the output of it that something is connected to.
pub struct Node {
    pub prim: Prim,
    pub id: String,
    output: String,
}

impl Node {
    pub fn behind(prim: &Prim, name: &str) -> Option<Self> {
        let end = chain(prim, name).into_iter().skip(1).next_back()?;
        let output = end.path().split_property()?.1.strip_prefix("outputs:")?.to_owned();
        let prim = end.prim();
        let id = texts(&prim, "info:id").pop().or_else(|| texts(&prim, "info:implementationSource").pop())?;
        Some(Self { prim, id, output })
    }

    /// `image` for `ND_image_color3`, and `UsdUVTexture` with or without MaterialX's prefix.
    pub fn kind(&self) -> &str {
        let id = self.id.strip_prefix("ND_").unwrap_or(&self.id);
        id.strip_prefix("gltf_").unwrap_or(id).split('_').next().unwrap_or_default()
    }

    pub fn input(&self, name: &str) -> Option<Self> {
        Self::behind(&self.prim, &format!("inputs:{name}"))
    }

    /// A material's own input outranks the value of the shader's that is connected to it.
    fn holder(&self, name: &str) -> Option<(Attribute, Value)> {
        chain(&self.prim, &format!("inputs:{name}"))
            .into_iter()
            .rev()
            .find_map(|link| Some((link.clone(), value(&link)?)))
    }

    /// One number stands for all four channels, and a missing alpha is 1.
    pub fn constant(&self, name: &str) -> Option<Vec4> {
        let numbers: Vec<f32> = flatten(self.holder(name)?.1).into_iter().map(|number| number as f32).collect();
        let vector = match numbers[..] {
            [x] => Vec4::splat(x),
            [x, y] => Vec4::new(x, y, 0.0, 1.0),
            [x, y, z] => Vec4::new(x, y, z, 1.0),
            [x, y, z, w] => Vec4::new(x, y, z, w),
            _ => return None,
        };
        vector.is_finite().then_some(vector)
    }

    pub fn number(&self, name: &str, default: f32) -> f32 {
        self.constant(name).map_or(default, |vector| vector.x)
    }

    fn pair(&self, name: &str, default: f32) -> Vec2 {
        self.constant(name).map_or(Vec2::splat(default), |vector| Vec2::new(vector.x, vector.y))
    }

    fn text(&self, name: &str) -> Option<String> {
        strings(self.holder(name)?.1).pop()
    }

    /// The channel that an output such as `r`, `outx` or `outa` gives.
    fn channel(&self) -> Option<usize> {
        channel_named(self.output.strip_prefix("out").unwrap_or(&self.output))
    }
}

fn channel_named(name: &str) -> Option<usize> {
    ["r", "g", "b", "a", "x", "y", "z", "w"].iter().position(|letter| *letter == name).map(|place| place % 4)
}

impl Network<'_, '_> {
    pub fn lose(&mut self, what: &str) {
        self.textures.losses.note(what, self.name);
    }

    /// `role` is how an image is read if its node does not say. `None` where the input is neither wired nor set.
    pub fn feed(&mut self, node: &Node, input: &str, role: Role) -> Option<Feed> {
        let wired = node.input(input).and_then(|source| {
            let feed = self.output(&source, role)?;
            Some(match source.channel() {
                Some(channel) => feed.only(channel),
                None => feed,
            })
        });
        wired.or_else(|| node.constant(input).map(Feed::from))
    }

    fn output(&mut self, node: &Node, role: Role) -> Option<Feed> {
        self.nodes_followed += 1;
        let feed = match node.kind() {
            _ if self.nodes_followed > MAX_NODES => None,
            "UsdUVTexture" => return self.preview_texture(node, role),
            "normalmap" if node.id.contains("gltf") => return Some(normals_of(self.image(node, Role::Data)?, 1.0)),
            "image" | "tiledimage" | "colorimage" => return self.image(node, role),
            "UsdPrimvarReader" => self.read_primvar(node.text("varname"), node.constant("fallback")),
            "geompropvalue" => self.read_primvar(node.text("geomprop"), node.constant("default")),
            "geomcolor" => self.read_primvar(Some("displayColor".to_owned()), None),
            "normalmap" => return Some(normals_of(self.feed(node, "in", Role::Data)?, node.number("scale", 1.0))),
            // The mesh's own, which a material has anyway.
            "normal" => return None,
            "normalize" => return self.feed(node, "in", Role::Data),
            "constant" => return self.feed(node, "value", role),
            "convert" | "dot" | "separate2" | "separate3" | "separate4" => return self.feed(node, "in", role),
            "extract" => return Some(self.feed(node, "in", role)?.only((node.number("index", 0.0) as usize).min(3))),
            "swizzle" => match (self.feed(node, "in", role)?, node.text("channels").unwrap_or_default()) {
                (feed, channels) if matches!(&*channels, "rgb" | "xyz") => Some(feed),
                (feed, channels) => channel_named(&channels).map(|channel| feed.only(channel)),
            },
            "invert" => {
                let amount = node.constant("amount").unwrap_or(Vec4::ONE);
                Some(self.feed(node, "in", role)?.scaled(Vec4::NEG_ONE).shifted(amount))
            }
            "multiply" | "add" | "subtract" => self.arithmetic(node, role),
            _ => None,
        };
        if feed.is_none() {
            let language = if node.id.starts_with("ND_") { "MaterialX node" } else { "shader" };
            self.lose(&format!("the {language} {}", node.id));
        }
        feed
    }

    fn arithmetic(&mut self, node: &Node, role: Role) -> Option<Feed> {
        let first = self.feed(node, "in1", role).unwrap_or(0.0.into());
        let second = self.feed(node, "in2", role);
        if node.kind() == "multiply" {
            return first.times(second.unwrap_or(1.0.into()));
        }
        let second = second.unwrap_or(0.0.into()).scaled(Vec4::splat(if node.kind() == "add" { 1.0 } else { -1.0 }));
        match (first.constant(), second.constant()) {
            // A primvar can only be multiplied in.
            _ if self.primvar.is_some() => None,
            (_, Some(offset)) => Some(first.shifted(offset)),
            (Some(offset), _) => Some(second.shifted(offset)),
            _ => None,
        }
    }

    fn read_primvar(&mut self, name: Option<String>, fallback: Option<Vec4>) -> Option<Feed> {
        self.primvar = Some(Primvar { name: name?, fallback: fallback.unwrap_or(Vec4::ZERO) });
        Some(1.0.into())
    }

    fn preview_texture(&mut self, node: &Node, role: Role) -> Option<Feed> {
        let role = match node.text("sourceColorSpace").as_deref() {
            Some("raw") => Role::Data,
            Some("sRGB") => Role::Color,
            _ => role,
        };
        let lookup = self.lookup(node.input("st"), 0);
        let Some(map) = self.map(node, lookup, ["wrapS", "wrapT"], role) else {
            return node.constant("fallback").map(Feed::from);
        };
        let feed = Feed::from(map).scaled(node.constant("scale").unwrap_or(Vec4::ONE));
        Some(feed.shifted(node.constant("bias").unwrap_or(Vec4::ZERO)))
    }

    fn image(&mut self, node: &Node, role: Role) -> Option<Feed> {
        let space = node.holder("file").and_then(|(file, _)| strings(metadata(&file, "colorSpace")?).pop());
        let role = match space.map(|space| space.to_lowercase()) {
            Some(space) if space.starts_with("srgb") || space.starts_with("g22") => Role::Color,
            Some(_) => Role::Data,
            None => role,
        };
        let mut lookup = self.lookup(node.input("texcoord"), 0);
        let tiling =
            Affine2::from_translation(-node.pair("uvoffset", 0.0)) * Affine2::from_scale(node.pair("uvtiling", 1.0));
        lookup.transform = flip_transform(tiling) * lookup.transform;
        let Some(map) = self.map(node, lookup, ["uaddressmode", "vaddressmode"], role) else {
            return node.constant("default").map(Feed::from);
        };
        let factor = node.constant("factor").or(node.constant("color")).unwrap_or(Vec4::ONE);
        let feed = Feed::from(map).scaled(factor);
        Some(if node.id.contains("_float") { feed.only(0) } else { feed })
    }

    fn uv_set(&mut self, name: Option<String>) -> usize {
        let (Some(name), Some(first)) = (name, self.uv_names.first()) else { return 0 };
        self.uv_names.iter().position(|known| *known == name).unwrap_or_else(|| {
            let material = self.name;
            self.textures
                .sources
                .warn(format!("the material {material} reads the UVs {name}, but its mesh has {first}"));
            0
        })
    }

    fn lookup(&mut self, node: Option<Node>, depth: usize) -> Lookup {
        let in_set = |uv_set: usize| Lookup { uv_set, transform: Affine2::IDENTITY };
        let Some(node) = node.filter(|_| depth < MAX_HOPS) else { return in_set(0) };
        let turn = |degrees: f32| {
            let (sin, cos) = libm::sincosf(degrees.to_radians());
            Affine2::from_cols(Vec2::new(cos, sin), Vec2::new(-sin, cos), Vec2::ZERO)
        };
        let (input, step) = match node.kind() {
            "UsdPrimvarReader" => return in_set(self.uv_set(node.text("varname"))),
            "geompropvalue" => return in_set(self.uv_set(node.text("geomprop"))),
            "texcoord" => {
                return in_set((node.number("index", 0.0) as usize).min(self.uv_names.len().saturating_sub(1)));
            }
            "UsdTransform2d" => {
                let moved = Affine2::from_translation(node.pair("translation", 0.0));
                ("in", moved * turn(node.number("rotation", 0.0)) * Affine2::from_scale(node.pair("scale", 1.0)))
            }
            // It places the image, so the UVs go the other way.
            "place2d" => {
                let pivot = Affine2::from_translation(node.pair("pivot", 0.0));
                let shrink = Affine2::from_scale(node.pair("scale", 1.0).recip());
                let back = Affine2::from_translation(-node.pair("offset", 0.0));
                let turn = turn(-node.number("rotate", 0.0));
                let about_pivot =
                    if node.number("operationorder", 0.0) == 0.0 { back * turn * shrink } else { shrink * turn * back };
                ("texcoord", pivot * about_pivot * pivot.inverse())
            }
            "multiply" => ("in1", Affine2::from_scale(node.pair("in2", 1.0))),
            "add" => ("in1", Affine2::from_translation(node.pair("in2", 0.0))),
            "convert" | "dot" => ("in", Affine2::IDENTITY),
            _ => {
                self.lose(&format!("what {} does to UVs", node.id));
                return in_set(0);
            }
        };
        let before = self.lookup(node.input(input), depth + 1);
        Lookup {
            transform: if step.is_finite() { flip_transform(step) * before.transform } else { before.transform },
            ..before
        }
    }

    fn map(&mut self, node: &Node, lookup: Lookup, wraps: [&str; 2], role: Role) -> Option<Texture> {
        let Value::AssetPath(asset) = node.holder("file")?.1 else { return None };
        let mut paths = [asset.resolved_path().unwrap_or(asset.asset_path()), asset.asset_path()].map(str::to_owned);
        let Lookup { uv_set, mut transform } = lookup;
        let mut wrap = wraps.map(|name| match node.text(name).as_deref() {
            Some("clamp" | "black" | "constant") => Wrap::Clamp,
            Some("mirror") => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        if wraps.iter().any(|name| matches!(node.text(name).as_deref(), Some("black" | "constant"))) {
            self.lose("the plain border around a map, and stretches its edge");
        }
        if asset.asset_path().contains(UDIM) {
            self.tiled.get_or_insert(lookup);
            let [column, row] = self.tile?;
            paths = paths.map(|path| path.replace(UDIM, &(1001 + column + 10 * row).to_string()));
            transform = Affine2::from_translation(Vec2::new(-(column as f32), row as f32)) * transform;
            wrap = [Wrap::Clamp; 2];
        }
        let [resolved, written] = &paths;
        let texture = match self.layers.bytes(resolved) {
            Some(bytes) => self.textures.get(resolved, role, || Some((extension(written), bytes))),
            None => self.textures.open(self.folder, &[resolved, written], role),
        }?;
        Some(Texture {
            uv_set,
            transform,
            wrap,
            nearest: node.text("filtertype").is_some_and(|filter| filter == "closest"),
            ..texture
        })
    }
}
