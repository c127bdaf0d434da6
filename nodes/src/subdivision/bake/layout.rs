//! Where each patch lies in the maps: at the cage's own UVs if those will do, and else in an atlas.

use glam::{UVec2, Vec2, Vec4Swizzles};
use kiln_graph::eval::Progress;
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::value::{Mesh, Udim};
use kiln_graph::{Result, fail};

use super::coverage::Coverage;
use crate::choice::choice;
use crate::geometry::packing::pack;
use crate::geometry::unwrap::{Settings, unwrap};
use crate::subdivision::surface::{Scheme, Surface};

/// The size of a tile in the trial raster that looks for overlaps.
const TRIAL_SIDE: usize = 384;
const ATLAS_GUTTER: u32 = 2;
/// How far outside the square a UV may stray, and how many faces may have one: one in so many, or this number.
const STRAY: f32 = 0.1;
const STRAYING_SHARE: usize = 10;
const STRAYING_FACES: usize = 8;
const OFF_TILES: &str = "has UVs that run off their tiles";

choice! {
    pub enum Atlas {
        Patches("patches", "Patches"),
        Unwrap("unwrap", "Unwrap"),
    }
}

pub struct Layout {
    /// On the cage's corners.
    pub uvs: Attribute,
    pub udim: Udim,
    /// These are not the cage's own UVs.
    pub is_atlas: bool,
    /// Some lay just outside the square, and now lie on its edge.
    pub had_strays: bool,
}

impl Layout {
    /// At the cage's own UVs; or why those will not do.
    pub fn of_cage(surface: &Surface, cage: &Mesh) -> Result<Self, &'static str> {
        let uvs = surface.cage.on_corners(surface.cage.attribute(&names::uv(0)).ok_or("has no UVs")?);
        match Self::checked(surface, uvs) {
            Err(OFF_TILES) => {
                let layout = Self::checked(surface, without_strays(cage).ok_or(OFF_TILES)?)?;
                Ok(Self { had_strays: true, ..layout })
            }
            outcome => outcome,
        }
    }

    pub fn of_patches(surface: &Surface, resolution: usize) -> Result<Self> {
        Ok(Self { uvs: atlas(surface, resolution)?, udim: Udim::default(), is_atlas: true, had_strays: false })
    }

    /// `None` if a patch would get no texels. One with no area in the cage may still have some when it is smooth.
    pub fn unwrapped(surface: &Surface, resolution: usize, progress: &Progress) -> Result<Option<Self>> {
        // The tangent frame jumps at a hard edge, and a map cannot jump inside an island.
        let settings =
            Settings { resolution, gutter: 2 * ATLAS_GUTTER as usize, cuts_hard_edges: true, ..Settings::default() };
        let uvs = unwrap(&surface.cage, &settings, progress)?;
        let has_area = |&face: &u32| {
            let corners = &uvs[4 * face as usize..][..4];
            (corners[2] - corners[0]).perp_dot(corners[3] - corners[1]) != 0.0
        };
        if !surface.patches.iter().all(has_area) {
            return Ok(None);
        }
        let layout = Self::checked(surface, Attribute::floats(Domain::Corner, uvs)).ok();
        Ok(layout.map(|layout| Self { is_atlas: true, ..layout }))
    }

    fn checked(surface: &Surface, uvs: Attribute) -> Result<Self, &'static str> {
        let (mut tiles, mut collapsed) = (0u128, 0.0);
        for &face in &surface.patches {
            let corners = surface.corner_values(&uvs, face as usize).map(|uv| Vec2::new(uv.x, 1.0 - uv.y));
            let tile = (corners.iter().sum::<Vec2>() / 4.0).floor();
            if !corners.iter().all(|uv| (uv - tile - 0.5).abs().max_element() < 0.501)
                || tile.min_element() < 0.0
                || tile.max_element() > 9.0
            {
                return Err(OFF_TILES);
            }
            tiles |= 1 << (tile.x as u32 + 10 * tile.y as u32);
            if (corners[2] - corners[0]).perp_dot(corners[3] - corners[1]).abs() < 1e-12 {
                collapsed += surface.cage.face_vector(face as usize).length();
            }
        }
        if collapsed
            > 1e-4 * surface.patches.iter().map(|&face| surface.cage.face_vector(face as usize).length()).sum::<f32>()
        {
            return Err("has faces with no area in UV");
        }
        let layout = Self { uvs, udim: Udim::of_tiles(tiles), is_atlas: false, had_strays: false };
        if Coverage::new(surface, &layout, TRIAL_SIDE, 0, &Default::default()).is_ok_and(|trial| trial.overlaps) {
            Err("has UVs that overlap")
        } else {
            Ok(layout)
        }
    }

    /// A patch's corners, in texels of an image of all the tiles.
    pub fn texels(&self, surface: &Surface, face: usize, resolution: usize) -> [Vec2; 4] {
        let size = UVec2::new(self.udim.columns(), self.udim.rows()).as_vec2() * resolution as f32;
        surface.corner_values(&self.uvs, face).map(|uv| self.udim.to_image(uv.xy()) * size)
    }
}

/// The UVs held inside the square, if that moves only a few of them, and not far. They are moved before the cage is
/// split into quads, so that each face stays straight.
fn without_strays(cage: &Mesh) -> Option<Attribute> {
    let uvs = cage.on_corners(cage.attribute(&names::uv(0))?);
    let beyond = |corner: usize| (uvs.get(corner).xy() - 0.5).abs().max_element() - 0.5;
    let of_faces = (0..cage.faces.len()).map(|face| cage.faces.range(face).map(beyond).fold(0.0, f32::max));
    let strays = Vec::from_iter(of_faces.filter(|&beyond| beyond > 1e-3));
    if strays.len() > STRAYING_FACES.max(cage.faces.len() / STRAYING_SHARE) || strays.iter().any(|&far| far > STRAY) {
        return None;
    }
    let held = (0..cage.faces.corners.len()).map(|corner| uvs.get(corner).xy().clamp(Vec2::ZERO, Vec2::ONE));
    let mut mended = cage.clone();
    mended.set(names::uv(0), Attribute::floats(Domain::Corner, held.collect()));
    Surface::new(&mended, 1, Scheme::Bilinear, &Progress::default()).ok()?.cage.attributes.remove(&names::uv(0))
}

/// A rectangle for each patch, sized by its sides, with its corners on texel centres. It can neither overlap nor fold.
fn atlas(surface: &Surface, resolution: usize) -> Result<Attribute> {
    let size = |&face: &u32| {
        let [a, b, c, d] = [0, 1, 2, 3]
            .map(|side| surface.cage.positions[surface.cage.faces.corners[4 * face as usize + side] as usize]);
        Vec2::new(a.distance(b) + d.distance(c), a.distance(d) + b.distance(c))
    };
    let sizes = Vec::from_iter(surface.patches.iter().map(size));
    let Some(slots) = pack(&sizes, resolution as u32, ATLAS_GUTTER, f32::MAX) else {
        let count = sizes.len();
        fail!(
            "an atlas of {count} patches does not fit in a resolution of {resolution}; raise it, or give the cage UVs"
        );
    };
    let mut uvs = vec![[Vec2::ZERO; 4]; surface.cage.faces.len()];
    for (&face, slot) in surface.patches.iter().zip(slots) {
        let corner = |at: Vec2| (slot.origin.as_vec2() - 0.5 + at * (slot.size.as_vec2() + 1.0)) / resolution as f32;
        uvs[face as usize] = [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO].map(corner);
    }
    Ok(Attribute::floats(Domain::Corner, uvs.into_flattened()))
}
