//! A closed solid that can be cut by planes and stays closed.
//!
//! Each face is flat, and is kept as a bag of directed edges rather than as a polygon, so it may be concave or have
//! holes. A cut gives every new edge to one old face and, reversed, to the cap. That keeps the solid closed by
//! construction, whatever rounding does to the geometry. Only at the end are the edges chained into polygons.

use std::ops::Range;

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

#[derive(Clone)]
pub struct Face {
    edges: Range<usize>,
    pub normal: DVec3,
    /// The triangle that it is a piece of; `None` for a cut face.
    pub source: Option<u32>,
}

#[derive(Clone, Default)]
pub struct Solid {
    pub points: Vec<DVec3>,
    edges: Vec<[u32; 2]>,
    pub faces: Vec<Face>,
}

impl Solid {
    /// The triangles must share their points.
    pub fn new(points: Vec<DVec3>, triangles: &[[u32; 3]]) -> Self {
        let mut solid = Self { points, ..Self::default() };
        for (source, &[a, b, c]) in (0..).zip(triangles).filter(|(_, [a, b, c])| a != b && b != c && c != a) {
            let [pa, pb, pc] = [a, b, c].map(|point| solid.points[point as usize]);
            solid.edges.extend([[a, b], [b, c], [c, a]]);
            solid.faces.push(Face {
                edges: solid.edges.len() - 3..solid.edges.len(),
                normal: (pb - pa).cross(pc - pa).normalize_or(DVec3::Y),
                source: Some(source),
            });
        }
        solid
    }

    /// Whether each edge has a twin that runs the other way.
    pub fn is_closed(&self) -> bool {
        let mut balance: FxHashMap<[u32; 2], i32> = FxHashMap::default();
        self.edges
            .iter()
            .for_each(|&[a, b]| *balance.entry([a.min(b), a.max(b)]).or_default() += if a < b { 1 } else { -1 });
        balance.values().all(|&surplus| surplus == 0)
    }

    /// What lies behind the plane through `origin`; `None` if that is all of it.
    pub fn cut(&self, origin: DVec3, normal: DVec3) -> Option<Self> {
        let heights: Vec<f64> = self.points.iter().map(|&point| (point - origin).dot(normal)).collect();
        if heights.iter().all(|&height| height <= 0.0) {
            return None;
        }
        let mut out = Self::default();
        let kept: Vec<Option<u32>> = (self.points.iter().zip(&heights))
            .map(|(&point, &height)| (height <= 0.0).then(|| out.add_point(point)))
            .collect();
        let mut crossings: FxHashMap<[u32; 2], u32> = FxHashMap::default();
        let (mut cap, mut exits, mut entries) = (Vec::new(), Vec::new(), Vec::new());
        for face in &self.faces {
            let first = out.edges.len();
            for &[a, b] in &self.edges[face.edges.clone()] {
                let mut crossing = |inside: u32, outside: u32| {
                    *crossings.entry([inside, outside]).or_insert_with(|| {
                        let (low, high) = (heights[inside as usize], heights[outside as usize]);
                        out.add_point(
                            self.points[inside as usize].lerp(self.points[outside as usize], low / (low - high)),
                        )
                    })
                };
                let edge = match (kept[a as usize], kept[b as usize]) {
                    (Some(a), Some(b)) => [a, b],
                    (Some(from), None) => [from, *exits.push_mut(crossing(a, b))],
                    (None, Some(to)) => [*entries.push_mut(crossing(b, a)), to],
                    (None, None) => continue,
                };
                out.edges.push(edge);
            }
            // Along the line where the face meets the plane, exits and entries alternate.
            let along = face.normal.cross(normal);
            for ends in [&mut exits, &mut entries] {
                ends.sort_by(|&a, &b| out.points[a as usize].dot(along).total_cmp(&out.points[b as usize].dot(along)));
            }
            for (exit, entry) in exits.drain(..).zip(entries.drain(..)) {
                out.edges.push([exit, entry]);
                cap.push([entry, exit]);
            }
            out.close_face(first, face.normal, face.source);
        }
        let first = out.edges.len();
        out.edges.extend(cap);
        out.close_face(first, normal, None);
        Some(out)
    }

    fn add_point(&mut self, point: DVec3) -> u32 {
        self.points.push(point);
        self.points.len() as u32 - 1
    }

    fn close_face(&mut self, first_edge: usize, normal: DVec3, source: Option<u32>) {
        if self.edges.len() > first_edge {
            self.faces.push(Face { edges: first_edge..self.edges.len(), normal, source });
        }
    }

    /// A face as simple polygons. Chains that do not close, which an open mesh gives, are left out.
    pub fn polygons(&self, face: &Face) -> Vec<Vec<u32>> {
        let mut edges = self.edges[face.edges.clone()].to_vec();
        edges.sort_unstable();
        let mut used = vec![false; edges.len()];
        let mut loops = Vec::new();
        for start in 0..edges.len() {
            let (mut chain, mut next) = (Vec::new(), Some(start).filter(|&start| !used[start]));
            while let Some(edge) = next {
                let [from, to] = edges[edge];
                used[edge] = true;
                chain.push(from);
                if to == chain[0] {
                    loops.extend((chain.len() >= 3).then_some(chain));
                    break;
                }
                next = (edges.partition_point(|other| other[0] < to)..edges.len())
                    .take_while(|&e| edges[e][0] == to)
                    .find(|&e| !used[e]);
            }
        }
        if loops.len() < 2 { loops } else { self.fill_around_holes(loops, face.normal) }
    }

    fn fill_around_holes(&self, loops: Vec<Vec<u32>>, normal: DVec3) -> Vec<Vec<u32>> {
        let across = normal.any_orthonormal_vector();
        let flat = |point: u32| {
            DVec2::new(self.points[point as usize].dot(across), self.points[point as usize].dot(normal.cross(across)))
        };
        let outline =
            |ring: &[u32]| crate::geometry::rebuild::sides(ring).map(|side| side.map(flat)).collect::<Vec<_>>();
        let area = |ring: &[u32]| outline(ring).into_iter().map(|[a, b]| a.perp_dot(b)).sum::<f64>();
        let holds = |ring: &[u32], at: DVec2| {
            let crosses = |[a, b]: &[DVec2; 2]| {
                (a.y > at.y) != (b.y > at.y) && at.x < a.x + (at.y - a.y) / (b.y - a.y) * (b.x - a.x)
            };
            outline(ring).into_iter().filter(crosses).count() % 2 == 1
        };
        let (mut outers, holes): (Vec<_>, Vec<_>) = loops.into_iter().partition(|ring| area(ring) >= 0.0);
        outers.sort_by(|a, b| area(a).total_cmp(&area(b)));
        let mut shapes: Vec<Vec<Vec<u32>>> = outers.into_iter().map(|outer| vec![outer]).collect();
        for hole in holes {
            match shapes.iter_mut().find(|shape| holds(&shape[0], flat(hole[0]))) {
                Some(shape) => shape.push(hole),
                None => shapes.push(vec![hole]),
            }
        }
        shapes.into_iter().flat_map(|rings| if rings.len() == 1 { rings } else { clip_ears(&rings, flat) }).collect()
    }
}

/// Fills the first ring around the others. Ear clipping skips points on straight lines, so those are put back.
fn clip_ears(rings: &[Vec<u32>], flat: impl Fn(u32) -> DVec2) -> Vec<Vec<u32>> {
    let points = rings.concat();
    let (mut starts, mut after) = (Vec::new(), Vec::new());
    for ring in rings {
        let start = after.len() as u32;
        starts.push(start);
        after.extend((1..=ring.len() as u32).map(|k| start + k % ring.len() as u32));
    }
    let mut ears: Vec<u32> = Vec::new();
    earcut::Earcut::new().earcut(points.iter().map(|&point| flat(point).to_array()), &starts[1..], &mut ears);
    let mut is_used = vec![false; points.len()];
    ears.iter().for_each(|&corner| is_used[corner as usize] = true);
    let polygon = |ear: &[u32; 3]| {
        let mut polygon = Vec::new();
        for [from, to] in crate::geometry::rebuild::sides(ear) {
            let onward = std::iter::successors(Some(after[from as usize]), |&corner| Some(after[corner as usize]));
            let skipped: Vec<u32> = onward.take_while(|&corner| !is_used[corner as usize]).collect();
            let lies_between = skipped.last().is_some_and(|&last| after[last as usize] == to);
            polygon.extend(
                [from]
                    .into_iter()
                    .chain(skipped.into_iter().filter(|_| lies_between))
                    .map(|corner| points[corner as usize]),
            );
        }
        polygon
    };
    ears.as_chunks().0.iter().map(polygon).collect()
}
