//! One layout of the atlas: a chart for each material, and the UVs that lead there.
//!
//! Maps that lie alike on the mesh share a sheet. One with UVs of its own, such as baked occlusion over a tiling colour,
//! gets another.

use glam::{UVec2, Vec2, Vec4Swizzles};
use kiln_graph::eval::{Context, Progress};
use kiln_graph::value::mesh::names;
use kiln_graph::value::{Image, Material, Mesh, Texture, Wrap};
use kiln_graph::{Result, fail};
use rayon::prelude::*;

use crate::geometry::packing::{Slot, pack};
use crate::images::maps::Map;
use crate::images::resize::resize;
use crate::images::texels::encoded_bytes;

const GUTTER: u32 = 4;
/// The size in texels of a material that is one colour.
const SWATCH: f32 = 8.0;
/// A texture that repeats more often than this across one face is stretched, or it would be left with no texels.
const MOST_REPEATS: f32 = 8.0;

/// The maps that the materials need, grouped into sheets. The first holds the base colour.
pub fn share_sheets(materials: &[&Material]) -> Vec<Vec<Map>> {
    let lie_alike = |a: Map, b: Map| {
        let mut pairs = materials.iter().filter_map(|material| a.of(material).zip(b.of(material)));
        pairs.all(|(a, b)| a.uv_set == b.uv_set && a.transform == b.transform && a.wrap == b.wrap)
    };
    let mut sheets: Vec<Vec<Map>> = Vec::new();
    for map in Map::ALL.into_iter().filter(|map| materials.iter().any(|material| map.is_needed_by(material))) {
        match sheets.iter_mut().find(|sheet| sheet.iter().all(|&other| lie_alike(map, other))) {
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
            Chart { material, textures, low: Vec2::INFINITY, high: Vec2::NEG_INFINITY }
        };
        let mut charts = Vec::from_iter(materials.iter().map(chart));
        let mut uvs = texture_coordinates(cx, mesh, &mut charts, of_faces);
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
            // Shrunk first, so that sampling it does not alias.
            let source = map.of(chart.material).filter(|_| chart.low.is_finite()).map(|texture| {
                let whole = UVec2::new(texture.image.width as u32, texture.image.height as u32);
                let size = (slot.size.as_vec2() / span).ceil().as_uvec2().clamp(UVec2::ONE, whole);
                Texture { image: resize(&texture.image, size.x as usize, size.y as usize), ..texture.clone() }
            });
            let first = slot.origin - GUTTER;
            let end = slot.origin + slot.size + GUTTER;
            let rows = bytes.par_chunks_mut(side * channels).enumerate().take(end.y as usize).skip(first.y as usize);
            rows.try_for_each(|(y, row)| {
                for x in first.x as usize..end.x as usize {
                    let within = (Vec2::new(x as f32, y as f32) + 0.5 - slot.origin.as_vec2()) / slot.size.as_vec2();
                    let texel = source.as_ref().map(|texture| texture.sample(chart.low + span * within));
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
fn texture_coordinates(cx: &mut Context, mesh: &Mesh, charts: &mut [Chart], of_faces: &[usize]) -> Vec<Vec2> {
    let sets = Vec::from_iter(charts.iter().map(|chart| mesh.attribute(&names::uv(chart.textures.first()?.uv_set))));
    let mut uvs = vec![Vec2::ZERO; mesh.faces.corners.len()];
    for (face, &index) in of_faces.iter().enumerate() {
        let chart = &mut charts[index];
        let own = &mut uvs[mesh.faces.range(face)];
        if let Some((lead, set)) = chart.textures.first().zip(sets[index]) {
            for (uv, corner) in own.iter_mut().zip(mesh.faces.range(face)) {
                *uv = lead.transform.transform_point2(set.get(mesh.element(set.domain, face, corner)).xy());
            }
            let low = own.iter().copied().fold(Vec2::INFINITY, Vec2::min);
            let high = own.iter().copied().fold(Vec2::NEG_INFINITY, Vec2::max);
            let shift = Vec2::from([0, 1].map(|axis| match lead.wrap[axis] {
                Wrap::Repeat => (low[axis] + 1e-3).floor(),
                Wrap::Mirror => 2.0 * (low[axis] / 2.0 + 1e-3).floor(),
                Wrap::Clamp => 0.0,
            }));
            let squeeze = (MOST_REPEATS / (high - low).max_element()).min(1.0);
            if squeeze < 1.0 {
                let name = &chart.material.name;
                cx.warn(format!("\"{name}\" repeats over {MOST_REPEATS} times across a face, and is stretched there"));
            }
            for uv in &mut *own {
                *uv = low - shift + (*uv - low) * squeeze;
            }
        }
        for &uv in &*own {
            chart.low = chart.low.min(uv);
            chart.high = chart.high.max(uv);
        }
    }
    uvs
}
