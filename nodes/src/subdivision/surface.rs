//! A subdivided surface: a cage of quads, each standing for a patch of n × n cells.

use glam::{Vec3, Vec4};
use kiln_graph::eval::Progress;
use kiln_graph::value::mesh::{Attribute, Domain, Values, names};
use kiln_graph::value::{Buffer, Footprint, Mesh, Stored};
use kiln_graph::{Result, fail, memory};
use rayon::prelude::*;

use super::net::{Net, Sharpness};
use super::refine::{Grid, step};

pub struct Surface {
    /// The source if that is all quads; else the source split once, linearly.
    pub cage: Mesh,
    pub net: Net,
    pub n: usize,
    /// In the grid's numbering.
    pub points: Buffer<Vec3>,
    pub sharpness: Sharpness,
    /// The cage's faces that are not holes.
    pub patches: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scheme {
    Smooth,
    Bilinear,
    /// Smooth, with open borders kept as they are.
    SmoothInside,
}

impl Stored for Surface {
    fn measure(&self, footprint: &mut Footprint) {
        self.cage.measure(footprint);
        footprint.add(&self.points);
        footprint.other_bytes += 40 * self.net.ends.len() + 4 * self.sharpness.segments.len();
    }
}

impl Surface {
    /// `level` is 1 or more.
    pub fn new(mesh: &Mesh, level: usize, scheme: Scheme, progress: &Progress) -> Result<Self> {
        if mesh.faces.is_empty() {
            fail!("the mesh has no faces");
        }
        Mesh::check_face_count((mesh.faces.corners.len() as u128) << (2 * (level - 1)))
            .map_err(|error| error.at(format_args!("level {level}")))?;
        // The tables of the cage and of its first split, and then the faces of the last.
        memory::check(mesh.faces.corners.len(), 260 + (100 << (2 * (level - 1))))?;
        let mut net = Net::new(mesh.positions.len(), &mesh.faces);
        let (mut sharpness, mut is_hole) = net.sharpness(mesh);
        let (mut cage, mut points, mut n) = (mesh.clone(), mesh.positions.clone(), 1);
        for name in [names::CREASE, names::CORNER_SHARPNESS, names::HOLE, names::TANGENT] {
            cage.attributes.remove(name);
        }
        for done in 0..level {
            progress.advance(1 << (2 * done), 1 << (2 * level))?;
            if scheme != Scheme::Bilinear {
                let (finer, softer) =
                    step(Grid { net: &net, n }, &points, &sharpness, mesh.rules, scheme == Scheme::SmoothInside);
                (points, sharpness) = (finer.into(), softer);
            }
            n *= 2;
            progress.check()?;
            if net.faces.uniform_size() != Some(4) {
                let quartered = net.quartered();
                // Normals are computed before the split, or a hard edge could run through the middle of a face.
                cage = quarter(&cage.with_normals(), &net, &quartered);
                is_hole = net.face_of.iter().map(|&face| is_hole[face as usize]).collect();
                progress.check()?;
                sharpness.points.resize(quartered.point_count(), 0.0);
                sharpness.segments.resize(quartered.edges.len(), 0.0);
                (net, n) = (quartered, 1);
            }
        }
        if scheme == Scheme::Bilinear {
            points = flat_points(Grid { net: &net, n }, &cage.positions).into();
        }
        let patches = (0..).zip(is_hole).filter(|(_, is_hole)| !is_hole).map(|(face, _)| face).collect();
        Ok(Self { cage, net, n, points, sharpness, patches })
    }

    pub fn grid(&self) -> Grid<'_> {
        Grid { net: &self.net, n: self.n }
    }

    pub fn patch_size(&self) -> usize {
        (self.n + 1).pow(2)
    }

    /// A value for each of each patch's own points. `fill` gets the patch's face.
    pub fn per_patch<T: bytemuck::Pod + Send>(
        &self,
        size: usize,
        fill: impl Fn(usize, &mut [T], &mut Vec<u32>) + Sync,
    ) -> Vec<T> {
        let mut all: Vec<T> = bytemuck::zeroed_vec(self.patches.len() * size);
        let blocks = all.par_chunks_mut(size).zip(&self.patches).with_min_len(2048 / size + 1);
        blocks.for_each_init(Vec::new, |scratch, (block, &face)| fill(face as usize, block, scratch));
        all
    }

    /// Values in the grid's numbering, copied out to each patch's own points.
    pub fn on_patches<T: bytemuck::Pod + Send + Sync>(&self, shared: &[T]) -> Vec<T> {
        self.per_patch(self.patch_size(), |face, block, indices| {
            self.grid().indices(face, indices);
            block.iter_mut().zip(indices.iter()).for_each(|(to, &index)| *to = shared[index as usize]);
        })
    }

    /// An attribute at the four corners of one of the cage's faces.
    pub fn corner_values(&self, attribute: &Attribute, face: usize) -> [Vec4; 4] {
        [0, 1, 2, 3].map(|side| attribute.get(self.cage.element(attribute.domain, face, 4 * face + side)))
    }

    /// The cage's own normals, or computed ones, on each patch's own points.
    pub fn flat_normals(&self) -> Vec<Vec3> {
        let blended = self.cage.with_normals().attribute(names::NORMAL).map(|normals| self.interpolated(normals));
        let normals = blended.as_ref().and_then(Attribute::as_floats::<Vec3>).unwrap_or_default();
        normals.iter().map(|normal| normal.normalize_or(Vec3::Y)).collect()
    }

    /// A float attribute of the cage, interpolated to each patch's own points.
    pub fn interpolated(&self, attribute: &Attribute) -> Attribute {
        let (n, width) = (self.n, attribute.width());
        fn fill<const WIDTH: usize>(block: &mut [f32], corners: [Vec4; 4], n: usize) {
            // Exact, since n is a power of two.
            let step = 1.0 / n as f32;
            for (row, values) in (0i32..).zip(block.as_chunks_mut::<WIDTH>().0.chunks_exact_mut(n + 1)) {
                for (column, value) in (0i32..).zip(values) {
                    value.copy_from_slice(
                        &bilinear(corners, column as f32 * step, row as f32 * step).to_array()[..WIDTH],
                    );
                }
            }
        }
        let fill = [fill::<1>, fill::<2>, fill::<3>, fill::<4>][width - 1];
        let data = self
            .per_patch(self.patch_size() * width, |face, block, _| fill(block, self.corner_values(attribute, face), n));
        Attribute { domain: Domain::Point, values: Values::Floats { width, data: data.into() } }
    }
}

/// Written so that two faces get the same bits along the edge that they share.
#[inline]
pub fn bilinear([a, b, c, d]: [Vec4; 4], across: f32, down: f32) -> Vec4 {
    (a * (1.0 - across) + b * across) * (1.0 - down) + (d * (1.0 - across) + c * across) * down
}

/// Values at a net's points, spread over its grid.
fn spread_linearly(grid: Grid, at: impl Fn(usize) -> Vec4 + Sync) -> Vec<Vec4> {
    let (net, n) = (grid.net, grid.n);
    let share = |steps: usize| steps as f32 / n as f32;
    let mut values: Vec<Vec4> = (0..net.point_count()).map(&at).collect();
    values.reserve(grid.len() - values.len());
    for ends in net.edges.iter().map(|edge| edge.map(|point| at(point as usize))) {
        values.extend((1..n).map(|steps| ends[0] * (1.0 - share(steps)) + ends[1] * share(steps)));
    }
    for points in net.faces.iter() {
        match *points {
            [a, b, c, d] => {
                let corners = [a, b, c, d].map(|point| at(point as usize));
                (1..n).for_each(|row| values.extend((1..n).map(|column| bilinear(corners, share(column), share(row)))));
            }
            _ => values.push(points.iter().map(|&point| at(point as usize)).sum::<Vec4>() / points.len() as f32),
        }
    }
    values
}

/// The points of a net that is split without being smoothed, in its grid's numbering.
pub fn flat_points(grid: Grid, positions: &[Vec3]) -> Vec<Vec3> {
    spread_linearly(grid, |point| positions[point].extend(0.0)).into_iter().map(Vec4::truncate).collect()
}

/// A float attribute of a net's points, spread over its grid.
pub fn spread_attribute(grid: Grid, attribute: &Attribute) -> Attribute {
    narrowed(Domain::Point, attribute.width(), spread_linearly(grid, |point| attribute.get(point)).into_iter())
}

fn narrowed(domain: Domain, width: usize, values: impl Iterator<Item = Vec4>) -> Attribute {
    let data = values.flat_map(|value| value.to_array().into_iter().take(width)).collect();
    Attribute { domain, values: Values::Floats { width, data } }
}

/// The mesh with a quad for each corner, and all of its attributes split linearly.
fn quarter(mesh: &Mesh, net: &Net, quartered: &Net) -> Mesh {
    let grid = Grid { net, n: 2 };
    let split = |attribute: &Attribute| match (attribute.domain, attribute.as_ids()) {
        (Domain::Face, _) => attribute.gather(Domain::Face, &net.face_of),
        (_, Some(_)) => mesh
            .on_corners(attribute)
            .gather(Domain::Corner, &(0..4 * net.ends.len() as u32).map(|corner| corner / 4).collect::<Vec<_>>()),
        (Domain::Point, None) => spread_attribute(grid, attribute),
        (_, None) => {
            let quads = (0..mesh.faces.len()).map(|face| mesh.faces.range(face)).flat_map(|corners| {
                let centre = corners.clone().map(|corner| attribute.get(corner)).sum::<Vec4>() / corners.len() as f32;
                let middle = move |a: usize, b: usize| (attribute.get(a) + attribute.get(b)) * 0.5;
                corners
                    .flat_map(move |c| [attribute.get(c), middle(c, net.next(c)), centre, middle(net.previous(c), c)])
            });
            narrowed(Domain::Corner, attribute.width(), quads)
        }
    };
    Mesh {
        positions: flat_points(grid, &mesh.positions).into(),
        faces: quartered.faces.clone(),
        attributes: mesh.attributes.iter().map(|(name, attribute)| (name.clone(), split(attribute))).collect(),
        ..mesh.clone()
    }
}
