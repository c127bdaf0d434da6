//! The parts of a mesh: an id on each face, and a unique name for each id.

use glam::{Vec3, Vec4};
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::value::{Buffer, Json, Mesh, unit_to_byte};
use kiln_graph::{Result, fail};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;

use super::boxes::NO_BOUNDS;
use super::rebuild::{coincident_points, pieces, sides, weld_tolerance};

#[derive(Clone, Debug)]
pub struct Parts {
    /// `Attribute::NO_ID` for a face that no part owns.
    pub of_faces: Vec<u32>,
    pub names: Buffer<String>,
}

impl Parts {
    /// The mesh's own parts; else one for each of its objects.
    pub fn of(mesh: &Mesh) -> Self {
        Self::labelled(mesh, names::PART).unwrap_or_else(|| Self::by_object(mesh))
    }

    fn labelled(mesh: &Mesh, name: &str) -> Option<Self> {
        Some(Self { of_faces: mesh.ids(name, Domain::Face)?.to_vec(), names: mesh.attribute(name)?.labels() })
    }

    pub fn by_object(mesh: &Mesh) -> Self {
        let mut parts = Self::labelled(mesh, names::OBJECT)
            .unwrap_or(Self { of_faces: vec![Attribute::NO_ID; mesh.faces.len()], names: Buffer::default() });
        parts.of_faces.iter_mut().for_each(|id| *id = (*id).min(parts.names.len() as u32));
        parts.names = parts.names.iter().cloned().chain(["mesh".to_owned()]).collect();
        parts.tidied(mesh)
    }

    pub fn by_material(mesh: &Mesh) -> Self {
        let names: Vec<String> =
            mesh.materials.iter().map(|material| material.name.clone()).chain([String::new()]).collect();
        let last = mesh.materials.len().saturating_sub(1) as u32;
        let ids = mesh
            .ids(names::MATERIAL, Domain::Face)
            .map_or_else(|| vec![0; mesh.faces.len()], |ids| ids.iter().map(|&id| id.min(last)).collect());
        Self { of_faces: ids, names: names.into() }.tidied(mesh)
    }

    /// Entry N is branch N, so that one UV set serves both tables.
    pub fn by_branch(mesh: &Mesh) -> Result<Self> {
        let Some((hierarchy, branches)) = mesh.hierarchy.as_ref().zip(mesh.ids(names::BRANCH, Domain::Point)) else {
            fail!("the mesh has no hierarchy; put Extract Hierarchy or Hierarchy Decode before this node")
        };
        let of_faces = mesh.faces.iter().map(|points| branches[points[0] as usize]).collect();
        Ok(Self { of_faces, names: (0..hierarchy.branches.len()).map(|branch| format!("branch_{branch}")).collect() })
    }

    /// Faces of one object that touch, across UV seams and hard edges too. Each piece is named after its object.
    pub fn by_piece(mesh: &Mesh) -> Self {
        let objects = Self::by_object(mesh);
        let apart = super::rebuild::split_between(mesh, &objects.of_faces);
        let welded = coincident_points(&apart.positions, weld_tolerance(mesh));
        let mut first_at = FxHashMap::default();
        let mut links: Vec<[u32; 2]> = apart.faces.iter().flat_map(sides).collect();
        for (points, object) in apart.faces.iter().zip(&objects.of_faces) {
            links.extend(
                points.iter().map(|&point| [point, *first_at.entry((welded[point as usize], object)).or_insert(point)]),
            );
        }
        let (piece_of_point, count) = pieces(apart.positions.len(), links.into_iter());
        let of_faces: Vec<u32> = apart.faces.iter().map(|points| piece_of_point[points[0] as usize]).collect();
        let mut names = vec![String::new(); count];
        for (&piece, &object) in of_faces.iter().zip(&objects.of_faces) {
            names[piece as usize].clone_from(&objects.names[object as usize]);
        }
        Self { of_faces, names: names.into() }.tidied(mesh)
    }

    /// Reads the ids that [`Parts::colors`] wrote. `part_N` is table entry N.
    pub fn from_colors(mesh: &Mesh) -> Result<Self> {
        let Some(colors) = mesh.attribute(names::PART_COLOR).or(mesh.attribute(names::COLOR)) else {
            fail!("the mesh has no vertex colours")
        };
        let mut of_faces = Vec::with_capacity(mesh.faces.len());
        for face in 0..mesh.faces.len() {
            let mut ids =
                mesh.faces.range(face).map(|corner| entry_of(colors.get(mesh.element(colors.domain, face, corner))));
            let id = ids.next().unwrap_or(Attribute::NO_ID);
            if ids.any(|other| other != id) {
                fail!("the vertex colours change across face {face}, so they are not part ids");
            }
            of_faces.push(id);
        }
        let count = of_faces.iter().map(|id| id.wrapping_add(1)).max().unwrap_or(0) as usize;
        if count > 65_536.max(4 * mesh.faces.len()) {
            fail!(
                "the vertex colours name part {count} in a mesh of {} faces, so they are not part ids",
                mesh.faces.len()
            );
        }
        Ok(Self { of_faces, names: (0..count).map(|entry| format!("part_{entry}")).collect() })
    }

    /// Entry + 1 on each face, with the low byte in blue. 0 means no owner.
    pub fn colors(&self) -> Attribute {
        let color = |id: &u32| {
            let [_, r, g, b] = id.wrapping_add(1).to_be_bytes();
            [r, g, b, 255].map(|byte| f32::from(byte) / 255.0)
        };
        Attribute::floats(Domain::Face, self.of_faces.iter().map(color).collect())
    }

    /// Drops parts with no faces, and makes the names unique. Namesakes are numbered by their place in space, not in
    /// the file, so that each keeps its name when the file is written in another order.
    pub fn tidied(self, mesh: &Mesh) -> Self {
        let bounds = self.bounds(mesh);
        let used: Vec<usize> = (0..bounds.len()).filter(|&part| bounds[part][0].x <= bounds[part][1].x).collect();
        let mut new_id = vec![Attribute::NO_ID; bounds.len()];
        used.iter().zip(0..).for_each(|(&old, new)| new_id[old] = new);
        let mut names: Vec<String> = used
            .iter()
            .map(|&part| Some(&*self.names[part]).filter(|name| !name.is_empty()).unwrap_or("part").to_owned())
            .collect();

        let mut taken: FxHashSet<String> = names.iter().cloned().collect();
        if taken.len() < names.len() {
            let place = |part: usize| {
                (bounds[used[part]][0] + bounds[used[part]][1]).to_array().map(|x| (f64::from(x) * 1e4).round() as i64)
            };
            let mut order = Vec::from_iter(0..names.len());
            order.sort_by_cached_key(|&part| (names[part].clone(), place(part)));
            let groups: Vec<&[usize]> = order.chunk_by(|&a, &b| names[a] == names[b]).collect();
            for namesakes in groups {
                let (stem, mut numbers) = (names[namesakes[0]].clone(), 1..);
                for &part in &namesakes[1..] {
                    names[part] = numbers
                        .by_ref()
                        .map(|n| format!("{stem}.{n:03}"))
                        .find(|name| taken.insert(name.clone()))
                        .unwrap_or_default();
                }
            }
        }
        Self {
            of_faces: self.of_faces.iter().map(|&id| *new_id.get(id as usize).unwrap_or(&Attribute::NO_ID)).collect(),
            names: names.into(),
        }
    }

    /// A part with no faces has its least above its greatest.
    pub fn bounds(&self, mesh: &Mesh) -> Vec<[Vec3; 2]> {
        let mut bounds = vec![NO_BOUNDS; self.names.len()];
        for (points, &part) in mesh.faces.iter().zip(&self.of_faces) {
            if let Some([min, max]) = bounds.get_mut(part as usize) {
                for at in points.iter().map(|&point| mesh.positions[point as usize]) {
                    (*min, *max) = (min.min(at), max.max(at));
                }
            }
        }
        bounds
    }

    /// Each part's triangles, as points.
    pub fn triangles(&self, mesh: &Mesh) -> Vec<Vec<[u32; 3]>> {
        let triangles = mesh.triangles();
        let mut of_parts = vec![Vec::new(); self.names.len()];
        for (points, &face) in mesh.triangle_points(&triangles).into_iter().zip(&triangles.faces) {
            if let Some(of_part) = of_parts.get_mut(self.of_faces[face as usize] as usize) {
                of_part.push(points);
            }
        }
        of_parts
    }

    /// The mesh with these parts.
    pub fn given_to(&self, mesh: &Mesh) -> Mesh {
        let mut mesh = mesh.clone();
        mesh.set(names::PART, Attribute::labelled(Domain::Face, self.of_faces.clone(), self.names.clone()));
        mesh
    }
}

/// The parts of a mesh, in table order.
pub fn listing(mesh: &Mesh) -> Json {
    let parts = Parts::of(mesh);
    let rounded = |at: Vec3| at.to_array().map(|x| (f64::from(x) * 1e5).round() / 1e5);
    let table = kiln_shaders::table::Table::for_entries(parts.names.len());
    let entries = parts
        .names
        .iter()
        .zip(parts.bounds(mesh))
        .map(|(name, [min, max])| json!({"name": name, "min": rounded(min), "max": rounded(max)}));
    json!({"table_size": [table.width, table.height], "parts": entries.collect::<Vec<_>>()})
}

/// The table entry in a colour that [`Parts::colors`] wrote, or [`Attribute::NO_ID`].
pub fn entry_of(color: Vec4) -> u32 {
    let [r, g, b, _] = color.to_array().map(unit_to_byte);
    u32::from_be_bytes([0, r, g, b]).wrapping_sub(1)
}
