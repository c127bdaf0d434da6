//! Turns a surface into meshes, with the cage's attributes carried through.

use glam::{Vec2, Vec3};
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::mesh::{Attribute, Domain, Faces, names};
use kiln_graph::value::{Buffer, Mesh};
use rustc_hash::FxHashMap;

use super::surface::{Scheme, Surface, spread_attribute};
use crate::geometry::rebuild::{Origins, rebuild};

impl Surface {
    /// Each cell's four corners, from the numbers that `number` gives a patch's own points.
    fn quads(&self, number: impl Fn(usize, &mut Vec<u32>) + Sync) -> Vec<u32> {
        let n = self.n;
        let quads = self.per_patch(n * n, |face, block: &mut [[u32; 4]], indices| {
            number(face, indices);
            for (row, quads) in block.chunks_exact_mut(n).enumerate() {
                let (upper, lower) = indices[row * (n + 1)..][..2 * (n + 1)].split_at(n + 1);
                for (quad, (a, b)) in quads.iter_mut().zip(upper.windows(2).zip(lower.windows(2))) {
                    *quad = [a[0], a[1], b[1], b[0]];
                }
            }
        });
        quads.into_flattened()
    }

    /// For each corner, its patch's own point.
    pub fn patch_corners(&self) -> Vec<u32> {
        self.quads(|face, indices| {
            let first = (self.patches.partition_point(|&other| (other as usize) < face) * self.patch_size()) as u32;
            indices.clear();
            indices.extend(first..first + self.patch_size() as u32);
        })
    }

    /// The cage's attribute on each cell, or on each patch's own points.
    fn carried(&self, attribute: &Attribute) -> Attribute {
        let n = self.n;
        match (attribute.domain, attribute.as_ids()) {
            (Domain::Face, _) if attribute.width() == 1 => {
                let words = attribute.words();
                attribute.with_words(Domain::Face, self.per_patch(n * n, |face, block, _| block.fill(words[face])))
            }
            (Domain::Face, _) => {
                attribute.gather(Domain::Face, &self.per_patch(n * n, |face, block, _| block.fill(face as u32)))
            }
            (_, None) => self.interpolated(attribute),
            (domain, Some(_)) => {
                let nearest = |index: usize| {
                    [[0, 1], [3, 2]][usize::from(index / (n + 1) > n / 2)][usize::from(index % (n + 1) > n / 2)]
                };
                let elements = self.per_patch(self.patch_size(), |face, block, _| {
                    block.iter_mut().enumerate().for_each(|(index, to)| {
                        *to = self.cage.element(domain, face, 4 * face + nearest(index)) as u32
                    });
                });
                attribute.gather(Domain::Point, &elements)
            }
        }
    }

    fn bare(&self, positions: Buffer<Vec3>, corners: Vec<u32>) -> Mesh {
        Mesh {
            positions,
            faces: Faces::uniform(4, corners),
            edges: Buffer::default(),
            attributes: Default::default(),
            ..self.cage.clone()
        }
    }

    /// Each patch with its own points, so that nothing lies on corners. `given` replaces attributes, on those points.
    pub fn patch_mesh(&self, positions: Vec<Vec3>, given: Vec<(String, Attribute)>) -> Mesh {
        let mut mesh = self.bare(positions.into(), self.patch_corners());
        mesh.attributes.extend(given);
        for (name, attribute) in self.cage.attributes.iter().filter(|(name, _)| *name != names::NORMAL) {
            mesh.attributes.entry(name.clone()).or_insert_with(|| self.carried(attribute));
        }
        mesh
    }

    /// One connected mesh, on `positions` in the grid's numbering. `given` is as for [`Surface::patch_mesh`].
    pub fn connected_mesh(&self, positions: Buffer<Vec3>, given: Vec<(String, Attribute)>) -> Mesh {
        let mut mesh = self.bare(positions, self.quads(|face, indices| self.grid().indices(face, indices)));
        let corners = std::cell::LazyCell::new(|| self.patch_corners());
        let on_corners = |attribute: Attribute| {
            if attribute.domain == Domain::Face { attribute } else { attribute.gather(Domain::Corner, &corners) }
        };
        mesh.attributes.extend(given.into_iter().map(|(name, attribute)| (name, on_corners(attribute))));
        for (name, attribute) in self.cage.attributes.iter().filter(|(name, _)| *name != names::NORMAL) {
            mesh.attributes.entry(name.clone()).or_insert_with(|| match (attribute.domain, attribute.as_ids()) {
                (Domain::Point, None) => spread_attribute(self.grid(), attribute),
                _ => on_corners(self.carried(attribute)),
            });
        }
        mesh
    }

    /// Gives a connected mesh the sharpness that is left, so that subdividing it again carries on alike.
    pub fn pass_on_sharpness(&self, mesh: &mut Mesh) {
        let (grid, n) = (self.grid(), self.n);
        let sharp = self.sharpness.segments.iter().enumerate().filter(|&(_, &left)| left > 0.0);
        let inner = sharp.filter(|&(index, _)| self.net.corners_at_edge.get(index / n).len() == 2);
        mesh.set_creases(inner.map(|(index, &left)| {
            ([0, 1].map(|end| grid.along(2 * (index / n) as u32, index % n + end) as u32), left)
        }));
        if self.sharpness.points.iter().any(|&left| left > 0.0) {
            let mut corners = self.sharpness.points.clone();
            corners.resize(mesh.positions.len(), 0.0);
            mesh.set(names::CORNER_SHARPNESS, Attribute::floats(Domain::Point, corners));
        }
    }

    /// A UV set of `source`, subdivided like the surface with its islands' outlines kept, on each patch's own points.
    pub fn smooth_uvs(&self, source: &Mesh, uvs: &Attribute, level: usize, progress: &Progress) -> Result<Attribute> {
        let uvs = source.on_corners(uvs);
        let mut known = FxHashMap::default();
        let mut origins = Vec::new();
        let mut firsts = Vec::new();
        let number = |(corner, (&point, uv)): (usize, (&u32, &[u32]))| {
            *known.entry((point, [uv[0], uv[1]])).or_insert_with(|| {
                origins.push(point);
                firsts.push(corner);
                origins.len() as u32 - 1
            })
        };
        let corners = source.faces.corners.iter().zip(uvs.words().chunks(2)).enumerate().map(number).collect();
        let origins = Origins { points: Some(&origins), ..Default::default() };
        let mut unwrapped = rebuild(source, source.faces.with_corners(corners), &origins);
        unwrapped.positions = firsts.into_iter().map(|corner| uvs.get(corner).truncate()).collect();
        let smooth =
            Self { patches: self.patches.clone(), ..Self::new(&unwrapped, level, Scheme::SmoothInside, progress)? };
        let on_patches: Vec<Vec2> = smooth.on_patches(&smooth.points).into_iter().map(Vec3::truncate).collect();
        Ok(Attribute::floats(Domain::Point, on_patches))
    }
}
