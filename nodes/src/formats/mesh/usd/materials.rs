//! Gives a mesh's faces their materials, and the vertex colours that those read.
//!
//! USD keeps sides on the mesh and UDIM tiles in the UVs, so one of its materials can become several of Kiln's.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};
use kiln_graph::Result;
use kiln_graph::eval::files::Sources;
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::value::{Alpha, Material, Mesh};
use openusd::usd::Prim;

use super::bindings::Bindings;
use super::geometry::{indices, primvar};
use super::layers::Layers;
use super::network::{Lookup, Network, Primvar};
use super::surfaces;
use super::values::{kind_of, numbers, owner_of, texts};
use crate::formats::mesh::surface::{AlphaRule, SurfaceShader};
use crate::formats::mesh::textures::Textures;

const UDIM_COLUMNS: f32 = 10.0;
const UDIM_ROWS: f32 = 100.0;
/// How far a face may reach into the next tile unremarked, in tiles.
const TILE_SLACK: f32 = 0.01;

/// All that decides which of Kiln's materials a USD material becomes.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Usage {
    material: openusd::sdf::Path,
    uv_names: Vec<String>,
    two_sided: bool,
    tile: Option<[u32; 2]>,
}

#[derive(Clone, Default)]
struct Look {
    /// `None` leaves the faces plain.
    material: Option<Arc<Material>>,
    color: Option<Primvar>,
    opacity: Option<Primvar>,
    /// Set where the material has UDIM maps.
    tiled: Option<Lookup>,
}

pub struct Materials<'a> {
    textures: Textures<'a>,
    layers: &'a Layers,
    folder: &'a Path,
    bindings: Bindings,
    known: HashMap<Usage, Look>,
    /// By name. Each reference to an asset brings its own copy of the asset's materials, and those are shared.
    packed: HashMap<String, Vec<(SurfaceShader, Arc<Material>)>>,
    has_crossed_tiles: bool,
}

impl<'a> Materials<'a> {
    pub fn new(sources: &'a mut dyn Sources, layers: &'a Layers, path: &'a Path) -> Self {
        Self {
            textures: Textures::new(sources),
            layers,
            folder: path.parent().unwrap_or(path),
            bindings: Bindings::default(),
            known: HashMap::new(),
            packed: HashMap::new(),
            has_crossed_tiles: false,
        }
    }

    pub fn warn(&mut self, message: String) {
        self.textures.sources.warn(message);
    }

    pub fn warn_of_losses(mut self) {
        if self.bindings.has_met_an_expression {
            self.warn("a material that is bound by a collection's membershipExpression is left out".into());
        }
        self.textures.warn_of_losses();
    }

    pub fn assign(&mut self, prim: &Prim, mesh: &mut Mesh, uv_names: &[String]) -> Result<()> {
        let two_sided = numbers(prim, "doubleSided") == [1.0];
        let (bound, group_of_face) = self.groups(prim, mesh.faces.len())?;
        let usage = |material: &Prim, tile| Usage {
            material: material.path().clone(),
            uv_names: uv_names.to_vec(),
            two_sided,
            tile,
        };

        let (mut looks, mut ids) = (Vec::new(), Vec::with_capacity(mesh.faces.len()));
        let (mut of_groups, mut slots) = (vec![None; bound.len()], HashMap::new());
        for (face, &group) in group_of_face.iter().enumerate() {
            let whole: &Look = of_groups[group].get_or_insert_with(|| match &bound[group] {
                Some(material) => self.look(material, usage(material, None)),
                None => self.display_look(prim, two_sided),
            });
            let tile = whole.tiled.map(|lookup| self.tile_of(mesh, face, lookup));
            ids.push(*slots.entry((group, tile)).or_insert_with(|| {
                looks.push(match &bound[group] {
                    Some(material) if tile.is_some() => self.look(material, usage(material, tile)),
                    _ => whole.clone(),
                });
                looks.len() as u32 - 1
            }));
        }
        paint(prim, mesh, &looks, &ids);
        if looks.iter().any(|look| look.material.is_some()) {
            mesh.materials = looks.into_iter().map(|look| look.material.unwrap_or_default()).collect();
        }
        if mesh.materials.len() > 1 {
            mesh.set(names::MATERIAL, Attribute::ids(Domain::Face, ids));
        }
        Ok(())
    }

    /// A shape in the display colour of its instance. `None` if it has a material or a display colour of its own.
    pub fn with_instance_color(&mut self, prim: &Prim, mesh: &Mesh, color: Vec3) -> Option<Mesh> {
        let has_color =
            owner_of(prim, "primvars:displayColor").is_some_and(|owner| kind_of(&owner) != "PointInstancer");
        // Only a material that is bound has a name.
        if has_color || mesh.materials.iter().any(|material| !material.name.is_empty()) {
            return None;
        }
        let mut mesh = mesh.clone();
        if mesh.attribute(names::COLOR).is_none() {
            let two_sided = mesh.materials.iter().any(|material| material.two_sided);
            mesh.materials =
                vec![self.pack(SurfaceShader { color: Vec3::ONE.into(), two_sided, ..SurfaceShader::default() }, "")];
        }
        let old = mesh.attribute(names::COLOR).map(|colors| mesh.on_corners(colors));
        let opacity = |corner: usize| old.as_ref().map_or(1.0, |old| old.get(corner).w);
        let colors = (0..mesh.faces.corners.len()).map(|corner| color.extend(opacity(corner)).to_array());
        mesh.set(names::COLOR, Attribute::floats(Domain::Corner, colors.collect()));
        Some(mesh)
    }

    /// The different materials of the mesh and its subsets, and which of them each face has.
    fn groups(&mut self, prim: &Prim, face_count: usize) -> Result<(Vec<Option<Prim>>, Vec<usize>)> {
        let (mut bound, mut group_of_face) = (vec![self.bindings.material_of(prim)], vec![0; face_count]);
        for subset in prim.children().unwrap_or_default().iter().filter(|child| kind_of(child) == "GeomSubset") {
            let material = self.bindings.material_of(subset);
            let is_same = |other: &Option<Prim>| other.as_ref().map(Prim::path) == material.as_ref().map(Prim::path);
            if is_same(&bound[0]) || texts(subset, "elementType").iter().any(|kind| kind != "face") {
                continue;
            }
            let group = bound.iter().position(is_same).unwrap_or(bound.len());
            if group == bound.len() {
                bound.push(material);
            }
            for face in indices(subset, "indices", face_count)? {
                group_of_face[face as usize] = group;
            }
        }
        Ok((bound, group_of_face))
    }

    fn look(&mut self, material: &Prim, usage: Usage) -> Look {
        if let Some(known) = self.known.get(&usage) {
            return known.clone();
        }
        let name = material.path().name().unwrap_or_default();
        if !material.is_valid().unwrap_or(false) {
            self.warn(format!("the material {} was not found", material.path().as_str()));
            return self.known.entry(usage).or_default().clone();
        }
        let mut network = Network {
            textures: &mut self.textures,
            layers: self.layers,
            folder: self.folder,
            name,
            uv_names: &usage.uv_names,
            tile: usage.tile,
            tiled: None,
            primvar: None,
            nodes_followed: 0,
        };
        let shaded = surfaces::read(&mut network, material);
        let tiled = network.tiled;
        let name = usage.tile.map_or(name.to_owned(), |[column, row]| format!("{name}_{}", 1001 + column + 10 * row));
        let packed = self.pack(SurfaceShader { two_sided: usage.two_sided, ..shaded.surface }, &name);
        let look = Look { material: Some(packed), color: shaded.color, opacity: shaded.opacity, tiled };
        self.known.insert(usage, look.clone());
        look
    }

    /// A display colour only stands in for a material.
    fn display_look(&mut self, prim: &Prim, two_sided: bool) -> Look {
        let values = |name: &str| {
            let primvar = format!("primvars:{name}");
            owner_of(prim, &primvar).map(|owner| numbers(&owner, &primvar)).unwrap_or_default()
        };
        let read = |name: &str| Primvar { name: name.to_owned(), fallback: Vec4::ONE };
        let color = (!values("displayColor").is_empty()).then(|| read("displayColor"));
        let opacity = values("displayOpacity").iter().any(|&opacity| opacity < 1.0).then(|| read("displayOpacity"));
        let mut surface = SurfaceShader { two_sided, ..SurfaceShader::default() };
        if color.is_some() {
            surface.color = Vec3::ONE.into();
        }
        if opacity.is_some() {
            surface.alpha_rule = AlphaRule::Given(Alpha::Blend);
        }
        let material = (surface != SurfaceShader::default()).then(|| self.pack(surface, ""));
        Look { material, color, opacity, tiled: None }
    }

    fn pack(&mut self, surface: SurfaceShader, name: &str) -> Arc<Material> {
        let namesakes = self.packed.entry(name.to_owned()).or_default();
        if let Some((_, material)) = namesakes.iter().find(|(known, _)| *known == surface) {
            return material.clone();
        }
        let material = Arc::new(self.textures.pack(surface.clone(), name));
        namesakes.push((surface, material.clone()));
        material
    }

    /// The column and row of the tile that holds the middle of a face.
    fn tile_of(&mut self, mesh: &Mesh, face: usize, lookup: Lookup) -> [u32; 2] {
        let Some(uvs) = mesh.attribute(&names::uv(lookup.uv_set)) else { return [0, 0] };
        let places = mesh.faces.range(face).map(|corner| {
            let uv = lookup.transform.transform_point2(uvs.get(mesh.element(uvs.domain, face, corner)).xy());
            Vec2::new(uv.x, 1.0 - uv.y)
        });
        let middle = places.clone().sum::<Vec2>() / places.len().max(1) as f32;
        let tile = middle.floor().max(Vec2::ZERO).min(Vec2::new(UDIM_COLUMNS, UDIM_ROWS) - 1.0);
        if !self.has_crossed_tiles && places.clone().any(|at| (at - tile - 0.5).abs().max_element() > 0.5 + TILE_SLACK)
        {
            self.has_crossed_tiles = true;
            self.warn("a face that lies across UDIM tiles shows only the one under its middle".into());
        }
        tile.as_uvec2().to_array()
    }
}

/// Sets the mesh's colours to the primvars that each face's look reads, and to white elsewhere.
fn paint(prim: &Prim, mesh: &mut Mesh, looks: &[Look], look_of_face: &[u32]) {
    if looks.iter().all(|look| look.color.is_none() && look.opacity.is_none()) {
        return;
    }
    let column = |read: &Option<Primvar>, widths: &[usize]| {
        let Some(read) = read else { return (None, Vec4::ONE) };
        let name = format!("primvars:{}", read.name);
        let kind = owner_of(prim, &name).and_then(|owner| owner.attribute(name.as_str()).type_name().ok()?);
        let has_four = kind.is_some_and(|kind| kind.as_str().contains('4'));
        (primvar(prim, &name, widths[usize::from(has_four)], mesh), read.fallback)
    };
    let columns: Vec<_> =
        looks.iter().map(|look| [column(&look.color, &[3, 4]), column(&look.opacity, &[1, 4])]).collect();
    let mut colors = Vec::with_capacity(mesh.faces.corners.len());
    for (face, &look) in look_of_face.iter().enumerate() {
        for corner in mesh.faces.range(face) {
            let [color, opacity] = columns[look as usize].each_ref().map(|(values, fallback)| {
                values.as_ref().map_or(*fallback, |values| values.get(mesh.element(values.domain, face, corner)))
            });
            let is_in_alpha = columns[look as usize][1].0.as_ref().is_some_and(|values| values.width() == 4);
            colors.push(color.with_w(if is_in_alpha { opacity.w } else { opacity.x }).to_array());
        }
    }
    // On points where that loses nothing, since an OBJ keeps only those.
    let mut on_points = vec![[1.0; 4]; mesh.positions.len()];
    for (&point, &color) in mesh.faces.corners.iter().zip(&colors) {
        on_points[point as usize] = color;
    }
    let agree = mesh.faces.corners.iter().zip(&colors).all(|(&point, color)| on_points[point as usize] == *color);
    let colors =
        if agree { Attribute::floats(Domain::Point, on_points) } else { Attribute::floats(Domain::Corner, colors) };
    mesh.set(names::COLOR, colors);
}
