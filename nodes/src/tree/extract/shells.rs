//! Splits a mesh into connected shells, across UV seams, and tells what each is made of.

use std::collections::HashMap;

use glam::Vec3;
use kiln_graph::value::mesh::{Domain, Groups, names};
use kiln_graph::value::{Alpha, Material, Mesh};
use rayon::prelude::*;

use crate::geometry::boxes::around;
use crate::geometry::edge_order::sort_by_edge;
use crate::geometry::rebuild::{coincident_points, pieces, sides, undirected, weld_tolerance};

const FOLIAGE_WORDS: [&str; 12] =
    ["leaf", "leav", "foliage", "needle", "frond", "blossom", "flower", "petal", "grass", "shrub", "canopy", "cluster"];
const BARK_WORDS: [&str; 5] = ["bark", "trunk", "wood", "stem", "stalk"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShellKind {
    Bark,
    Foliage,
    /// Made of bark's material but not shaped like a branch, as a cap or a knot is.
    Scrap,
}

/// An open border.
pub struct Border {
    /// The two ends of each edge.
    pub points: Vec<u32>,
    pub centre: Vec3,
    pub length: f32,
}

pub struct Shell {
    pub points: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// The mesh's number for each triangle.
    pub sources: Vec<u32>,
    /// The longest first.
    pub borders: Vec<Border>,
    pub bounds: [Vec3; 2],
    pub area: f32,
    /// Two points that are about as far apart as any, and that distance.
    pub far_ends: [Vec3; 2],
    pub span: f32,
    /// Of a shell that is about flat, as a card is.
    pub normal: Option<Vec3>,
    pub kind: ShellKind,
    /// Whether most of what is made of its material is high up, as leaves are and grass is not.
    pub is_like_crown: bool,
    material: usize,
    pub is_tube: bool,
    /// Long and thin, as a twig made of a flat strip is.
    is_slender: bool,
}

/// The mesh must be triangles. If `leaf_materials` names any, exactly those are foliage.
pub fn find(mesh: &Mesh, leaf_materials: &[&str]) -> Vec<Shell> {
    let hints: Vec<Option<ShellKind>> =
        mesh.materials.iter().map(|material| hint(material, leaf_materials)).chain([None]).collect();
    let ids = mesh.ids(names::MATERIAL, Domain::Face);
    let material_of =
        |triangle: usize| ids.map_or(0, |ids| ids[triangle] as usize).min(mesh.materials.len().saturating_sub(1));

    // A leaf that shares a point with its twig is still a shell of its own, so foliage has its own set of points.
    let welded = welded_points(mesh);
    let count = mesh.positions.len() as u32;
    let weld = |(triangle, points): (usize, &[u32; 3])| {
        points.map(|point| {
            welded[point as usize] + if hints[material_of(triangle)] == Some(ShellKind::Foliage) { count } else { 0 }
        })
    };
    let triangles: Vec<[u32; 3]> = mesh.faces.corners.as_chunks().0.iter().enumerate().map(weld).collect();
    let (piece_of, piece_count) = pieces(2 * count as usize, triangles.iter().flat_map(|&[a, b, c]| [[a, b], [a, c]]));
    let members = Groups::new(piece_count, triangles.iter().map(|triangle| piece_of[triangle[0] as usize]));

    let shell = |sources: &[u32]| {
        let mut used: Vec<u32> = sources.iter().flat_map(|&triangle| triangles[triangle as usize]).collect();
        used.sort_unstable();
        used.dedup();
        let local = sources.iter().map(|&triangle| {
            triangles[triangle as usize].map(|point| used.partition_point(|&other| other < point) as u32)
        });
        let points = used.iter().map(|&point| mesh.positions[(point % count) as usize]).collect();
        Shell::new(points, local.collect(), sources.to_vec(), material_of(sources[sources.len() / 2] as usize))
    };
    let mut shells: Vec<Shell> = (0..piece_count)
        .into_par_iter()
        .map(|piece| members.get(piece))
        .filter(|sources| !sources.is_empty())
        .map(shell)
        .collect();
    classify(&mut shells, &hints);
    mark_crown(&mut shells, hints.len());
    shells
}

/// For each point, the first at its place. Where that would close up an edge, as around a twig that is as thin as a
/// hair, only equal points are joined.
fn welded_points(mesh: &Mesh) -> Vec<u32> {
    let mut welded = coincident_points(&mesh.positions, weld_tolerance(mesh));
    let mut is_crushed = vec![false; welded.len()];
    for [a, b] in mesh.faces.iter().flat_map(sides).map(|edge| edge.map(|point| point as usize)) {
        if welded[a] == welded[b] && mesh.positions[a] != mesh.positions[b] {
            is_crushed[welded[a] as usize] = true;
        }
    }
    let mut firsts = HashMap::new();
    for (point, first) in welded.iter_mut().enumerate().filter(|(_, first)| is_crushed[**first as usize]) {
        // Adding zero makes -0 and 0 the same bits.
        *first = *firsts.entry((mesh.positions[point] + 0.0).to_array().map(f32::to_bits)).or_insert(point as u32);
    }
    welded
}

fn hint(material: &Material, leaf_materials: &[&str]) -> Option<ShellKind> {
    let name = material.name.to_lowercase();
    let says = |words: &[&str]| words.iter().any(|word| name.contains(word));
    match (says(&FOLIAGE_WORDS), says(&BARK_WORDS)) {
        _ if !leaf_materials.is_empty() => {
            Some(if leaf_materials.contains(&&*material.name) { ShellKind::Foliage } else { ShellKind::Bark })
        }
        (true, false) => Some(ShellKind::Foliage),
        (false, true) => Some(ShellKind::Bark),
        _ => (material.alpha != Alpha::Opaque && material.base_color_map.is_none()).then_some(ShellKind::Foliage),
    }
}

/// A material is foliage if its name says so, or if nearly all that is made of it is cards and blobs.
fn classify(shells: &mut [Shell], hints: &[Option<ShellKind>]) {
    let mut areas = vec![(0.0, 0.0); hints.len()];
    for shell in shells.iter() {
        let (tubes, all) = &mut areas[shell.material];
        (*tubes, *all) = (*tubes + if shell.is_tube { shell.area } else { 0.0 }, *all + shell.area);
    }
    let is_foliage = |material: usize| {
        hints[material].map_or(areas[material].0 < 0.15 * areas[material].1, |hint| hint == ShellKind::Foliage)
    };
    // Where one material serves for the whole tree, only shape is left to go by.
    let has_bark = shells.iter().any(|shell| shell.is_tube && !is_foliage(shell.material));
    let has_foliage = shells.iter().any(|shell| is_foliage(shell.material));
    for shell in shells {
        shell.kind = match (shell.is_tube, is_foliage(shell.material)) {
            (true, foliage) if !foliage || !has_bark => ShellKind::Bark,
            (_, false) if has_foliage || hints[shell.material] == Some(ShellKind::Bark) => {
                if shell.is_slender {
                    ShellKind::Bark
                } else {
                    ShellKind::Scrap
                }
            }
            _ => ShellKind::Foliage,
        };
    }
}

fn mark_crown(shells: &mut [Shell], materials: usize) {
    let [low, high] = around(shells.iter().flat_map(|shell| shell.bounds));
    let mut high_less_low = vec![0.0; materials];
    for shell in shells.iter().filter(|shell| shell.kind == ShellKind::Foliage) {
        let is_high = shell.bounds[0].y > low.y + 0.15 * (high.y - low.y);
        high_less_low[shell.material] += if is_high { shell.area } else { -shell.area };
    }
    for shell in shells {
        shell.is_like_crown = high_less_low[shell.material] > 0.0;
    }
}

impl Shell {
    fn new(points: Vec<Vec3>, triangles: Vec<[u32; 3]>, sources: Vec<u32>, material: usize) -> Self {
        // Two-sided cards often have each triangle twice.
        let sorted = |mut triangle: [u32; 3]| {
            triangle.sort_unstable();
            triangle
        };
        let mut single: Vec<[u32; 3]> =
            triangles.iter().copied().filter(|[a, b, c]| a != b && b != c && c != a).collect();
        single.sort_unstable_by_key(|&triangle| sorted(triangle));
        single.dedup_by_key(|triangle| sorted(*triangle));
        let corners = single.iter().map(|triangle| triangle.map(|point| points[point as usize] - points[0]));
        let (mut area, mut volume) = (0.0, 0.0);
        let (mut facing, mut one_sided) = (Vec3::ZERO, Vec3::ZERO);
        for [a, b, c] in corners {
            let vector = (b - a).cross(c - a) / 2.0;
            area += vector.length();
            volume += vector.dot(a) / 3.0;
            facing += vector;
            one_sided += vector * vector.dot(one_sided).signum();
        }
        let normal = one_sided.try_normalize().filter(|_| one_sided.length() > 0.8 * area);
        let bounds = around(points.iter().copied());
        let mut borders = borders(&points, &single);

        let far_from = |from: Vec3| {
            points
                .iter()
                .copied()
                .max_by(|a, b| a.distance_squared(from).total_cmp(&b.distance_squared(from)))
                .unwrap_or(from)
        };
        let far_ends = [far_from(points[0]), far_from(far_from(points[0]))];
        let span = far_ends[0].distance(far_ends[1]);
        // A flat sheet's border is at least as long as a circle's, for which this is 4π; a tube's are much shorter.
        let openness = borders.first().map_or(0.0, |border| border.length * border.length / area);
        let is_rolled_up = facing.length() < 0.15 * area && span * span > 4.0 * area && single.len() >= 12;
        // A ball has 1 of the volume that its area could hold, and a branch of five thicknesses 0.6.
        let is_blob =
            borders.is_empty() && volume.abs() * 10.635 > 0.55 * area * area.sqrt() && span * span < 0.8 * area;
        let is_sheet = borders.is_empty() && volume.abs() < 2e-3 * area * area / span.max(1e-20);
        let is_tube = single.len() >= 3 && area > 0.0 && !is_blob && !is_sheet && (openness < 9.0 || is_rolled_up);
        let is_slender = area > 0.0 && span * span > 7.0 * area;
        // A border that runs the whole length is a side, not an end.
        borders.retain(|border| !is_slender || border.length < span);
        Self {
            points,
            triangles,
            sources,
            borders,
            bounds,
            area,
            far_ends,
            span,
            normal,
            kind: ShellKind::Bark,
            is_like_crown: false,
            material,
            is_tube,
            is_slender,
        }
    }

    pub fn middle(&self) -> Vec3 {
        self.points.iter().sum::<Vec3>() / self.points.len() as f32
    }
}

fn borders(points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Border> {
    let mut edges: Vec<[u32; 2]> =
        triangles.iter().flat_map(|triangle| sides(triangle)).map(|[a, b]| undirected(a, b)).collect();
    sort_by_edge(&mut edges, |&edge| (edge, ()));
    let open: Vec<[u32; 2]> =
        edges.chunk_by(|a, b| a == b).filter(|same| same.len() == 1).map(|same| same[0]).collect();
    let (piece_of, count) = pieces(points.len(), open.iter().copied());
    let members = Groups::new(count, open.iter().map(|edge| piece_of[edge[0] as usize]));
    let border = |rim: &[u32]| {
        let ends = rim.iter().map(|&edge| open[edge as usize].map(|point| points[point as usize]));
        let (length, sum) = ends.fold((0.0, Vec3::ZERO), |(length, sum), [a, b]| {
            (length + a.distance(b), sum + a.midpoint(b) * a.distance(b))
        });
        (length > 0.0).then(|| Border {
            points: rim.iter().flat_map(|&edge| open[edge as usize]).collect(),
            centre: sum / length,
            length,
        })
    };
    let mut borders: Vec<Border> = members.iter().filter_map(border).collect();
    borders.sort_by(|a, b| b.length.total_cmp(&a.length));
    borders
}
