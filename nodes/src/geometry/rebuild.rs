//! Changes to which faces and points a mesh has, with every attribute carried along.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash, Hasher};

use glam::Vec3;
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Attribute, Domain, Faces, Groups, Vertices};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

const NONE: u32 = u32::MAX;

/// For each element of a new mesh, the element of the old one that it copies. `None` where a domain is unchanged.
#[derive(Default)]
pub struct Origins<'a> {
    pub points: Option<&'a [u32]>,
    pub faces: Option<&'a [u32]>,
    pub corners: Option<&'a [u32]>,
}

/// A mesh with new `faces`, and all else from `old`. An edge with attributes follows each copy of it that a face has.
pub fn rebuild(old: &Mesh, faces: Faces, origins: &Origins) -> Mesh {
    let old_point = |point: u32| origins.points.map_or(point, |points| points[point as usize]);
    let known: FxHashMap<[u32; 2], u32> = old.edges.iter().map(|&[a, b]| undirected(a, b)).zip(0..).collect();
    let mut edges = BTreeMap::new();
    if !known.is_empty() {
        for [a, b] in faces.iter().flat_map(sides) {
            edges.extend(known.get(&undirected(old_point(a), old_point(b))).map(|edge| (undirected(a, b), *edge)));
        }
    }
    let edge_origins: Vec<u32> = edges.values().copied().collect();
    let carry = |attribute: &Attribute| {
        let elements = match attribute.domain {
            Domain::Point => origins.points,
            Domain::Face => origins.faces,
            Domain::Corner => origins.corners,
            Domain::Edge => Some(&edge_origins[..]),
        };
        elements.map_or_else(|| attribute.clone(), |elements| attribute.gather(attribute.domain, elements))
    };
    let positions = match origins.points {
        Some(points) => points.iter().map(|&point| old.positions[point as usize]).collect(),
        None => old.positions.clone(),
    };
    Mesh {
        positions,
        faces,
        edges: edges.into_keys().collect(),
        attributes: old.attributes.iter().map(|(name, attribute)| (name.clone(), carry(attribute))).collect(),
        ..old.clone()
    }
}

pub fn undirected(a: u32, b: u32) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

/// Each side of a polygon, from a corner to the next.
pub fn sides(points: &[u32]) -> impl Iterator<Item = [u32; 2]> + Clone {
    points.iter().zip(points[1..].iter().chain(&points[..1])).map(|(&a, &b)| [a, b])
}

/// New faces made of the old mesh's corners. Points that none of them uses are dropped.
pub fn from_corners(mesh: &Mesh, sizes: &[u32], corners: &[u32], faces: &[u32]) -> Mesh {
    let mut new_point = vec![NONE; mesh.positions.len()];
    corners.iter().for_each(|&corner| new_point[mesh.faces.corners[corner as usize] as usize] = 0);
    let points: Vec<u32> = (0..new_point.len() as u32).filter(|&point| new_point[point as usize] == 0).collect();
    points.iter().zip(0..).for_each(|(&old, new)| new_point[old as usize] = new);
    let new_corners = corners.iter().map(|&corner| new_point[mesh.faces.corners[corner as usize] as usize]).collect();
    let origins = Origins { points: Some(&points), faces: Some(faces), corners: Some(corners) };
    rebuild(mesh, Faces::from_sizes(sizes, new_corners), &origins)
}

pub fn keep_faces(mesh: &Mesh, keep: impl Fn(usize) -> bool) -> Mesh {
    let faces: Vec<u32> = (0..mesh.faces.len()).filter(|&face| keep(face)).map(|face| face as u32).collect();
    if faces.len() == mesh.faces.len() {
        return mesh.clone();
    }
    let (sizes, corners) = sizes_and_corners(mesh, &faces);
    from_corners(mesh, &sizes, &corners, &faces)
}

/// The size of each of these faces, and all their corners in a row.
pub fn sizes_and_corners(mesh: &Mesh, faces: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let ranges = faces.iter().map(|&face| mesh.faces.range(face as usize));
    (ranges.clone().map(|range| range.len() as u32).collect(), ranges.flatten().map(|corner| corner as u32).collect())
}

pub fn triangulated(mesh: &Mesh) -> Mesh {
    if mesh.faces.uniform_size() == Some(3) {
        return mesh.clone();
    }
    let triangles = mesh.triangles();
    let faces = Faces::uniform(3, mesh.triangle_points(&triangles).into_flattened());
    let corners = triangles.corners.as_flattened();
    rebuild(mesh, faces, &Origins { points: None, faces: Some(&triangles.faces), corners: Some(corners) })
}

/// A triangle mesh with its points split until every attribute of corners can lie on them.
pub fn as_vertices(mesh: &Mesh) -> Mesh {
    let on_corners = |attribute: &&Attribute| {
        attribute.domain == Domain::Corner || attribute.domain == Domain::Face && attribute.as_ids().is_none()
    };
    let vertices = Vertices::new(mesh, &mesh.attributes.values().filter(on_corners).collect::<Vec<_>>());
    // The vertices are sorted by material, but the faces keep their order.
    let mut corners = vec![[0; 3]; mesh.faces.len()];
    for (&face, &triangle) in vertices.triangle_faces.iter().zip(&vertices.triangles) {
        corners[face as usize] = triangle;
    }
    let origins = Origins { points: Some(&vertices.points), ..Origins::default() };
    let mut split = rebuild(mesh, Faces::uniform(3, corners.into_flattened()), &origins);
    for attribute in split.attributes.values_mut().filter(|attribute| on_corners(&&**attribute)) {
        *attribute = vertices.gather(attribute).unwrap_or_else(|| attribute.clone());
    }
    split
}

/// Turns the faces over. Each keeps its first corner.
pub fn flipped(mesh: &Mesh) -> Mesh {
    let ranges = (0..mesh.faces.len()).map(|face| mesh.faces.range(face));
    let order: Vec<u32> =
        ranges.flat_map(|range| [range.start].into_iter().chain(range.skip(1).rev())).map(|c| c as u32).collect();
    let faces = mesh.faces.with_corners(order.iter().map(|&corner| mesh.faces.corners[corner as usize]).collect());
    rebuild(mesh, faces, &Origins { corners: Some(&order), ..Origins::default() })
}

/// Copies the points that faces of different groups share, so that the groups come apart. Other points keep their numbers.
pub fn split_between(mesh: &Mesh, group_of_face: &[u32]) -> Mesh {
    let mut owner = vec![None; mesh.positions.len()];
    let mut points = Vec::from_iter(0..mesh.positions.len() as u32);
    let mut copies = FxHashMap::default();
    let mut corners = Vec::with_capacity(mesh.faces.corners.len());
    for (face, &group) in mesh.faces.iter().zip(group_of_face) {
        corners.extend(face.iter().map(|&point| match *owner[point as usize].get_or_insert(group) == group {
            true => point,
            false => *copies.entry((point, group)).or_insert_with(|| {
                points.push(point);
                points.len() as u32 - 1
            }),
        }));
    }
    if copies.is_empty() {
        return mesh.clone();
    }
    rebuild(mesh, mesh.faces.with_corners(corners), &Origins { points: Some(&points), ..Origins::default() })
}

/// Copies each point whose corners differ in one of `attributes`. Other points keep their numbers.
pub fn split_by(mesh: &Mesh, attributes: &[Attribute]) -> Mesh {
    let mut points = Vec::from_iter(0..mesh.positions.len() as u32);
    let mut is_taken = vec![false; points.len()];
    let mut known: FxHashMap<(u32, u64), u32> = FxHashMap::default();
    let mut corners = Vec::with_capacity(mesh.faces.corners.len());
    for face in 0..mesh.faces.len() {
        for corner in mesh.faces.range(face) {
            let point = mesh.faces.corners[corner];
            let mut hasher = FxBuildHasher.build_hasher();
            for attribute in attributes {
                let first = mesh.element(attribute.domain, face, corner) * attribute.width();
                attribute.words()[first..][..attribute.width()].hash(&mut hasher);
            }
            corners.push(*known.entry((point, hasher.finish())).or_insert_with(|| {
                if !std::mem::replace(&mut is_taken[point as usize], true) {
                    return point;
                }
                points.push(point);
                points.len() as u32 - 1
            }));
        }
    }
    if points.len() == mesh.positions.len() {
        return mesh.clone();
    }
    rebuild(mesh, mesh.faces.with_corners(corners), &Origins { points: Some(&points), ..Origins::default() })
}

/// For each point, the first point within about `tolerance` of it, which may be itself.
pub fn coincident_points(positions: &[Vec3], tolerance: f32) -> Vec<u32> {
    // Sorting finds the many points that lie alone, well inside a wide cell, and spares them the search.
    let cell_of = |at: Vec3| cell_at(at, 256.0 * tolerance);
    let key = |(&at, point): (&Vec3, u32)| {
        let is_inside = cell_of(at - tolerance) == cell_of(at + tolerance);
        (FxBuildHasher.hash_one(cell_of(at)), point, is_inside)
    };
    let mut keys: Vec<_> = positions.par_iter().zip(0..positions.len() as u32).map(key).collect();
    keys.par_sort_unstable_by_key(|key| key.0);
    let crowded = keys.chunk_by(|a, b| a.0 == b.0).filter(|cell| !matches!(cell, [(.., true)]));
    let mut others: Vec<u32> = crowded.flatten().map(|&(_, point, _)| point).collect();
    others.par_sort_unstable();

    let twins = first_twins(&Vec::from_iter(others.iter().map(|&point| positions[point as usize])), tolerance);
    let mut firsts = Vec::from_iter(0..positions.len() as u32);
    others.iter().zip(twins).for_each(|(&point, twin)| firsts[point as usize] = others[twin as usize]);
    firsts
}

fn cell_at(at: Vec3, width: f32) -> [i64; 3] {
    // Offset, so that round coordinates do not lie on the walls.
    (at.as_dvec3() / f64::from(width).max(1e-30) + 0.37).floor().to_array().map(|x| x as i64)
}

fn first_twins(positions: &[Vec3], tolerance: f32) -> Vec<u32> {
    // Cells are much wider than the tolerance, so that most points need to look in only one.
    let cell_of = |at: Vec3| cell_at(at, 16.0 * tolerance);
    // Cells that hash alike share a list of points. A true map would be eight times the size, and miss the cache.
    let lists = (2 * positions.len()).next_power_of_two();
    let list_of = |cell: [i64; 3]| FxBuildHasher.hash_one(cell) as usize & (lists - 1);
    let some = |point: u32| (point != NONE).then_some(point);
    let mut newest = vec![NONE; lists];
    let mut older = vec![NONE; positions.len()];
    let firsts = positions.iter().zip(0u32..).map(|(&at, point)| {
        let (low, high) = (cell_of(at - tolerance), cell_of(at + tolerance));
        let span = |axis: usize| low[axis]..=high[axis].min(low[axis].saturating_add(1));
        let cells = span(0).flat_map(|x| span(1).flat_map(move |y| span(2).map(move |z| [x, y, z])));
        let mut near = cells
            .flat_map(|cell| std::iter::successors(some(newest[list_of(cell)]), |&point| some(older[point as usize])));
        let twin = near.find(|&other| (positions[other as usize] - at).abs().max_element() <= tolerance);
        drop(near);
        twin.unwrap_or_else(|| {
            older[point as usize] = std::mem::replace(&mut newest[list_of(cell_of(at))], point);
            point
        })
    });
    firsts.collect()
}

/// A tolerance for welding that suits the mesh's size, and the precision that its coordinates have.
pub fn weld_tolerance(mesh: &Mesh) -> f32 {
    mesh.bounds()
        .map_or(0.0, |[min, max]| (min.distance(max) * 1e-6).max(min.abs().max(max.abs()).max_element() * 1.5e-7))
}

/// Numbers the pieces that `links` join among `count` items, in order of their first item. Gives each item's piece.
pub fn pieces(count: usize, links: impl Iterator<Item = [u32; 2]>) -> (Vec<u32>, usize) {
    let mut parent = Vec::from_iter(0..count as u32);
    fn root(parent: &mut [u32], mut item: u32) -> u32 {
        while parent[item as usize] != item {
            parent[item as usize] = parent[parent[item as usize] as usize];
            item = parent[item as usize];
        }
        item
    }
    for [a, b] in links {
        let [low, high] = undirected(root(&mut parent, a), root(&mut parent, b));
        parent[high as usize] = low;
    }
    // A parent always comes before its child, so it has been numbered already.
    let mut total = 0;
    for item in 0..count {
        let is_root = parent[item] as usize == item;
        parent[item] = if is_root { total } else { parent[parent[item] as usize] };
        total += u32::from(is_root);
    }
    (parent, total as usize)
}

/// The faces of each id of a labelled attribute. Faces with no id form one more group, at the end.
pub fn faces_by_id(ids: &[u32], count: usize) -> Groups {
    Groups::new(count + 1, ids.iter().map(|&id| id.min(count as u32)))
}
