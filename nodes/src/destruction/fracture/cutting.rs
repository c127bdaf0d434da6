//! Cuts closed shells along the Voronoi cells of some seeds.

use glam::{DMat3, DVec3};
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use rayon::prelude::*;

use super::rough::Roughness;
use super::seeds::squash;
use super::shell::Shell;
use super::solid::{Origin, Solid};
use super::space::Plane;
use super::voronoi::Diagram;

/// What one cell holds of one shell.
pub struct Lump<'a> {
    pub solid: Solid,
    pub shell: &'a Shell,
    pub grain: Option<DVec3>,
}

impl<'a> Lump<'a> {
    pub fn whole(shell: &'a Shell) -> Self {
        Self { solid: shell.solid(), shell, grain: None }
    }

    pub fn separated(self) -> impl Iterator<Item = Self> {
        let Self { solid, shell, grain } = self;
        solid.into_lumps().into_iter().map(move |solid| Self { solid, shell, grain })
    }
}

pub struct Cutting {
    pub seeds: Vec<DVec3>,
    /// Of wood.
    pub grain: Option<DVec3>,
    pub roughness: Option<Roughness>,
    /// Leaves only this much under the surface.
    pub wall: Option<f64>,
    pub seed: u64,
}

impl Cutting {
    /// The lumps of each cell that holds any. Shells may overlap, as each is cut by itself.
    pub fn cut<'a>(&self, shells: &'a [Shell], progress: &Progress) -> Result<Vec<Vec<Lump<'a>>>> {
        if self.seeds.len() < 2 {
            return Ok(vec![shells.iter().map(Lump::whole).collect()]);
        }
        let space = self.grain.map_or(DMat3::IDENTITY, squash);
        let squashed = self.grain.map(|_| Vec::from_iter(shells.iter().map(|shell| shell.transformed(space))));
        let in_space = squashed.as_deref().unwrap_or(shells);
        let seeds = Vec::from_iter(self.seeds.iter().map(|&seed| space * seed));
        let diagram = Diagram::new(&seeds, Shell::bounds_of(in_space), progress)?;

        let divide = |shell: &Shell| {
            let mut shares = diagram.divide(&shell.solid(), progress)?;
            if let Some(roughness) = self.roughness.filter(|_| !shell.is_card && shares.len() > 1) {
                roughness.apply(&mut shares, shell, |solid| back_of_wall(solid, self.wall?), self.seed, progress)?;
            }
            shares.par_iter_mut().for_each(|share| self.finish(&mut share.solid, space));
            Ok(shares)
        };
        let divided: Vec<_> = in_space.par_iter().map(divide).collect::<Result<_>>()?;
        let mut cells: Vec<Vec<Lump>> = seeds.iter().map(|_| Vec::new()).collect();
        for (shell, shares) in shells.iter().zip(divided) {
            for share in shares.into_iter().filter(|share| !share.solid.faces.is_empty()) {
                cells[share.cell as usize].push(Lump { solid: share.solid, shell, grain: self.grain });
            }
        }
        cells.retain(|lumps| !lumps.is_empty());
        Ok(cells)
    }

    fn finish(&self, solid: &mut Solid, space: DMat3) {
        if self.grain.is_some() {
            solid.transform(space.inverse());
        }
        let Some(wall) = self.wall else { return };
        if solid.faces.iter().all(|face| face.origin.triangle().is_none()) {
            *solid = Solid::default();
        } else if let Some(slab) = back_of_wall(solid, wall).and_then(|back| solid.cut(back, Origin::Inside)) {
            *solid = slab;
        }
    }
}

/// The plane that lies `wall` beneath all that a piece has of the outside. Cutting each piece there hollows the whole,
/// and cannot harm the outside, as moving a surface inward could. A corner becomes a wedge, which is convex.
fn back_of_wall(solid: &Solid, wall: f64) -> Option<Plane> {
    let outside = || solid.faces.iter().filter(|face| face.origin.triangle().is_some());
    let inward = -outside().map(|face| solid.area_vector(face)).sum::<DVec3>().try_normalize()?;
    let corners = outside().flat_map(|face| solid.edges(face)).map(|&edge| solid.ends(edge)[0]);
    let deepest = corners.max_by(|a, b| a.dot(inward).total_cmp(&b.dot(inward)))?;
    // Where the outside bends, the piece is deep already.
    let area: f64 = outside().map(|face| solid.area_vector(face).length()).sum();
    let flatness = -outside().map(|face| solid.area_vector(face).dot(inward)).sum::<f64>() / area;
    Some(Plane { origin: deepest + inward * wall * flatness * flatness, normal: inward })
}
