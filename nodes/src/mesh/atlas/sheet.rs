//! One layout of the atlas: a chart for each material, and the UVs that lead there.
//!
//! Maps that lie alike on the mesh share a sheet. One with UVs of its own, such as baked occlusion over a tiling colour,
//! gets another.

use glam::{Vec2, Vec4Swizzles};
use kiln_graph::eval::{Context, Progress};
use kiln_graph::value::mesh::names;
use kiln_graph::value::{Image, Material, Mesh, Texture, Wrap};
use kiln_graph::{Result, fail};
use rayon::prelude::*;

use crate::geometry::packing::{Slot, pack};
use crate::images::maps::Map;
use crate::images::mipmapped::{Mipmapped, lie_alike};
use crate::images::texels::encoded_bytes;

const GUTTER: u32 = 4;
/// The size in texels of a material that is one colour.
const SWATCH: f32 = 8.0;
/// A texture that repeats more often than this across one face gets no more texels, or it would leave others none.
const MAX_REPEATS: f32 = 8.0;

/// The maps that the materials need, grouped into sheets. The first holds the base colour.
pub fn share_sheets(materials: &[&Material]) -> Vec<Vec<Map>> {
    let always_alike = |a: Map, b: Map| {
        let mut pairs = materials.iter().filter_map(|material| a.of(material).zip(b.of(material)));
        pairs.all(|(a, b)| lie_alike(a, b))
    };
    let mut sheets: Vec<Vec<Map>> = Vec::new();
    for map in Map::ALL.into_iter().filter(|map| materials.iter().any(|material| map.is_needed_by(material))) {
        match sheets.iter_mut().find(|sheet| sheet.iter().all(|&other| always_alike(map, other))) {
            Some(sheet) => sheet.push(map),
            None => sheets.push(vec![map]),
        }
    }
    sheets
}

/// One material's part of a sheet.
struct Chart<'a> {
    material: &'a Material,
    /// Its maps on this sheet.
    textures: Vec<&'a Texture>,
    /// The stretch of their texture space that the faces use.
    low: Vec2,
    high: Vec2,
    /// The most of it that one face uses.
    repeats: Vec2,
}

impl Chart<'_> {
    /// Widens it to whole texels, so that they are copied and not mixed. Gives the size that it wants in the atlas.
    fn fit_to_texels(&mut self) -> Vec2 {
        let sizes = self.textures.iter().map(|map| Vec2::new(map.image.width as f32, map.image.height as f32));
        let Some(size) = sizes.reduce(Vec2::max).filter(|_| self.low.is_finite()) else { return Vec2::splat(SWATCH) };
        let first = (self.low * size + 0.01).floor();
        let texels = ((self.high * size - 0.01).ceil() - first).max(Vec2::ONE);
        self.low = first / size;
        self.high = (first + texels) / size;
        let texels = (texels * (MAX_REPEATS / self.repeats).min(Vec2::ONE)).ceil();
        texels * (SWATCH / texels).ceil()
    }
}

pub struct Sheet<'a> {
    charts: Vec<Chart<'a>>,
    slots: Vec<Slot>,
    pub side: u32,
    /// For each corner.
    pub uvs: Vec<Vec2>,
}

impl<'a> Sheet<'a> {
    /// `of_faces` gives each face's place among `materials`.
    pub fn new(
        cx: &mut Context,
        mesh: &Mesh,
        materials: &[&'a Material],
        of_faces: &[usize],
        maps: &[Map],
    ) -> Result<Self> {
        let chart = |&material| {
            let textures = maps.iter().filter_map(|map| map.of(material)).collect();
            Chart { material, textures, low: Vec2::INFINITY, high: Vec2::NEG_INFINITY, repeats: Vec2::ZERO }
        };
        let mut charts = Vec::from_iter(materials.iter().map(chart));
        let mut uvs = texture_coordinates(mesh, &mut charts, of_faces);
        let sizes = Vec::from_iter(charts.iter_mut().map(Chart::fit_to_texels));

        let largest = cx.count("size")? as u32;
        let is_whole = |(slot, size): (&Slot, &Vec2)| slot.size == size.round().as_uvec2();
        let mut sides = (4..).map(|power| 1 << power).take_while(|&side| side < largest);
        let snug = sides.find_map(|side| {
            let slots = pack(&sizes, side, GUTTER, 1.0)?;
            slots.iter().zip(&sizes).all(is_whole).then_some((side, slots))
        });
        let Some((side, slots)) = snug.or_else(|| Some((largest, pack(&sizes, largest, GUTTER, 1.0)?))) else {
            fail!("{} materials do not fit in {largest} texels; raise the size", charts.len());
        };
        for (chart, placed) in charts.iter().zip(slots.iter().zip(&sizes)) {
            if !is_whole(placed) && chart.textures.iter().any(|texture| texture.nearest) {
                cx.warn(format!("the sharp texels of \"{}\" are shrunk to fit; raise the size", chart.material.name));
            }
        }

        for (face, &index) in of_faces.iter().enumerate() {
            let Chart { low, high, .. } = charts[index];
            let slot = slots[index];
            for uv in &mut uvs[mesh.faces.range(face)] {
                let within = ((*uv - low) / (high - low)).map(|x| if x.is_finite() { x } else { 0.5 });
                *uv = (slot.origin.as_vec2() + within * slot.size.as_vec2()) / side as f32;
            }
        }
        Ok(Self { charts, slots, side, uvs })
    }

    /// Each chart's texture runs on into its gutter.
    pub fn paint(&self, map: Map, channels: usize, brightest: f32, progress: &Progress) -> Result<Image> {
        let side = self.side as usize;
        Image::check_size(side, side)?;
        let mut bytes = vec![0; side * side * channels];
        for (chart, slot) in self.charts.iter().zip(&self.slots) {
            let span = (chart.high - chart.low).max(Vec2::splat(1e-6));
            let source = Mipmapped::of(chart.material, map).filter(|_| chart.low.is_finite());
            let footprint = Vec2::AXES.map(|axis| axis * span / slot.size.as_vec2());
            let first = slot.origin - GUTTER;
            let end = slot.origin + slot.size + GUTTER;
            let rows = bytes.par_chunks_mut(side * channels).enumerate().take(end.y as usize).skip(first.y as usize);
            rows.try_for_each(|(y, row)| {
                for x in first.x as usize..end.x as usize {
                    let within = (Vec2::new(x as f32, y as f32) + 0.5 - slot.origin.as_vec2()) / slot.size.as_vec2();
                    let texel = source.as_ref().map(|source| source.average(chart.low + span * within, footprint));
                    let texel = encoded_bytes(map.baked(chart.material, texel, brightest), map.role());
                    row[x * channels..][..channels].copy_from_slice(&texel[..channels]);
                }
                progress.check()
            })?;
        }
        Ok(Image::from_bytes(side, side, map.role(), bytes))
    }
}

/// Each corner's place in its material's texture, with each face shifted by whole repeats toward the origin.
fn texture_coordinates(mesh: &Mesh, charts: &mut [Chart], of_faces: &[usize]) -> Vec<Vec2> {
    let sets = Vec::from_iter(charts.iter().map(|chart| mesh.attribute(&names::uv(chart.textures.first()?.uv_set))));
    let mut uvs = vec![Vec2::ZERO; mesh.faces.corners.len()];
    for (face, &index) in of_faces.iter().enumerate() {
        let chart = &mut charts[index];
        let of_face = &mut uvs[mesh.faces.range(face)];
        if let Some((lead, set)) = chart.textures.first().zip(sets[index]) {
            for (uv, corner) in of_face.iter_mut().zip(mesh.faces.range(face)) {
                *uv = lead.transform.transform_point2(set.get(mesh.element(set.domain, face, corner)).xy());
            }
            let low = of_face.iter().copied().fold(Vec2::INFINITY, Vec2::min);
            let high = of_face.iter().copied().fold(Vec2::NEG_INFINITY, Vec2::max);
            let shift = Vec2::from([0, 1].map(|axis| match lead.wrap[axis] {
                Wrap::Repeat => (low[axis] + 1e-3).floor(),
                Wrap::Mirror => 2.0 * (low[axis] / 2.0 + 1e-3).floor(),
                Wrap::Clamp => 0.0,
            }));
            chart.repeats = chart.repeats.max(high - low);
            for uv in &mut *of_face {
                *uv -= shift;
            }
        }
        for &uv in &*of_face {
            chart.low = chart.low.min(uv);
            chart.high = chart.high.max(uv);
        }
    }
    uvs
}
