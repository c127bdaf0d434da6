use std::collections::HashMap;
use std::path::Path;

use glam::{Vec2, Vec3};
use kiln_graph::eval::files::{Sources, decode_text};
use kiln_graph::text::counted;
use kiln_graph::value::mesh::{Attribute, Domain, Faces, names};
use kiln_graph::value::{Mesh, srgb_to_linear};
use kiln_graph::{Error, Result, fail};

use super::tags::Tags;
use super::{for_each_statement, materials, number, words};
use crate::formats::mesh::scene::{Object, Standing};
use crate::formats::mesh::{Selection, flip_v};
use crate::geometry::rebuild::keep_faces;

const ABSENT: u32 = u32::MAX;

/// A name that holds for each face from here on. One that no face uses gets no id.
#[derive(Default)]
struct Naming {
    current: String,
    id: Option<u32>,
    names: Vec<String>,
    by_name: HashMap<String, u32>,
    of_faces: Vec<u32>,
}

impl Naming {
    fn set(&mut self, name: &str) {
        (self.current, self.id) = (name.to_owned(), None);
    }

    /// With `rejoins`, a name that comes up again means the same thing.
    fn add_face(&mut self, rejoins: bool) {
        let id = *self.id.get_or_insert_with(|| {
            let fresh = self.names.len() as u32;
            let id = if rejoins { *self.by_name.entry(self.current.clone()).or_insert(fresh) } else { fresh };
            self.names.extend((id == fresh).then(|| self.current.clone()));
            id
        });
        self.of_faces.push(id);
    }
}

#[derive(Default)]
struct Reader {
    positions: Vec<Vec3>,
    colors: Vec<[f32; 4]>,
    painted: Vec<[f32; 4]>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    sizes: Vec<u32>,
    /// For each corner, the index of its point, its UV and its normal.
    indices: [Vec<u32>; 3],
    objects: Naming,
    groups: Naming,
    materials: Naming,
    libraries: Vec<String>,
    tags: Tags,
    /// How many points the whole file has, since a face may come before its points.
    point_count: usize,
    /// The file's numbers of the faces that had under three corners.
    skipped: Vec<usize>,
}

pub fn read(sources: &mut dyn Sources, path: &Path, bytes: &[u8], selection: &Selection) -> Result<Mesh> {
    let text = decode_text(bytes);
    let mut reader = Reader::default();
    let mut face_count = 0;
    for_each_statement(&text, |keyword, _| {
        reader.point_count += usize::from(keyword == "v");
        face_count += u128::from(keyword == "f");
        Ok(())
    })?;
    Mesh::check_face_count(face_count)?;
    for_each_statement(&text, |keyword, rest| reader.statement(keyword, rest, face_count as usize))?;
    chosen_objects(reader.finish(sources, path)?, selection, sources)
}

fn chosen_objects(mesh: Mesh, selection: &Selection, sources: &mut dyn Sources) -> Result<Mesh> {
    let labels = mesh.attribute(names::OBJECT).map(Attribute::labels).unwrap_or_default();
    let object = |(id, name): (usize, &String)| Object {
        name: name.clone(),
        standing: Standing::default().named(name),
        source: id,
    };
    let chosen = selection.choose(labels.iter().enumerate().map(object).collect(), sources)?;
    if chosen.len() == labels.len() {
        return Ok(mesh);
    }
    let mut new_ids = vec![ABSENT; labels.len()];
    for (new_id, object) in (0..).zip(&chosen) {
        new_ids[object.source] = new_id;
    }
    let old_ids = mesh.ids(names::OBJECT, Domain::Face).unwrap_or_default();
    let mut kept = keep_faces(&mesh, |face| new_ids[old_ids[face] as usize] != ABSENT);
    let ids = old_ids.iter().map(|&id| new_ids[id as usize]).filter(|&id| id != ABSENT).collect();
    kept.set(
        names::OBJECT,
        Attribute::labelled(Domain::Face, ids, chosen.into_iter().map(|object| object.name).collect()),
    );
    Ok(kept)
}

/// Up to `N` numbers, and how many there were.
fn numbers<const N: usize>(text: &str) -> Result<([f32; N], usize)> {
    let (mut values, mut count) = ([0.0; N], 0);
    for (value, word) in values.iter_mut().zip(words(text)) {
        *value = number(word).ok_or_else(|| Error::Failed(format!("\"{word}\" is not a number")))?;
        count += 1;
    }
    Ok((values, count))
}

impl Reader {
    fn statement(&mut self, keyword: &str, rest: &str, face_count: usize) -> Result<()> {
        match keyword {
            "v" => self.point(rest)?,
            // A broken UV or normal is mended later, and is no reason to refuse the mesh.
            "vt" => self.uvs.push(flip_v(numbers(rest).map_or(Vec2::ZERO, |(uv, _)| uv.into()))),
            "vn" => self.normals.push(numbers(rest).map_or(Vec3::ZERO, |(normal, _)| normal.into())),
            "f" => self.face(rest)?,
            "o" => self.objects.set(rest),
            "g" => self.groups.set(rest),
            "usemtl" => self.materials.set(rest),
            "mtllib" => self.libraries.push(rest.to_owned()),
            "t" => self.tags.read(rest, self.point_count, face_count)?,
            // ZBrush's polypaint: a mask byte and three colour bytes a point.
            "#MRGB" => self.painted.extend(rest.as_bytes().chunks_exact(8).map(|hex| {
                let [_, r, g, b] =
                    u32::from_str_radix(&String::from_utf8_lossy(hex), 16).unwrap_or(u32::MAX).to_be_bytes();
                [r, g, b, 255].map(|byte| srgb_to_linear(f32::from(byte) / 255.0))
            })),
            _ => {}
        }
        Ok(())
    }

    fn point(&mut self, text: &str) -> Result<()> {
        let ([x, y, z, r, g, b], count) = numbers(text)?;
        let position = Vec3::new(x, y, z);
        if count < 3 || !position.is_finite() {
            fail!("\"{text}\" is not a position of three finite numbers");
        }
        if count == 6 {
            self.colors.resize(self.positions.len(), [1.0; 4]);
            self.colors.push([r, g, b, 1.0]);
        }
        self.positions.push(position);
        Ok(())
    }

    fn face(&mut self, text: &str) -> Result<()> {
        let size = words(text).count();
        if size < 3 {
            self.skipped.push(self.sizes.len() + self.skipped.len());
            return Ok(());
        }
        let so_far = [self.positions.len(), self.uvs.len(), self.normals.len()];
        for word in words(text) {
            let mut fields = word.split('/');
            let [point, uv, normal] =
                so_far.map(|count| match fields.next().and_then(|field| field.parse::<i64>().ok()) {
                    Some(index @ 1..) => u32::try_from(index - 1).unwrap_or(ABSENT),
                    Some(back @ ..=-1) => u32::try_from(count as i64 + back).unwrap_or(ABSENT),
                    _ => ABSENT,
                });
            if point as usize >= self.point_count {
                fail!("the face's corner \"{word}\" names no point; the file has {}", self.point_count);
            }
            self.indices.iter_mut().zip([point, uv, normal]).for_each(|(list, index)| list.push(index));
        }
        self.sizes.push(size as u32);
        self.objects.add_face(false);
        self.groups.add_face(true);
        self.materials.add_face(true);
        Ok(())
    }

    fn finish(mut self, sources: &mut dyn Sources, path: &Path) -> Result<Mesh> {
        let [points, uvs, normals] = self.indices;
        let mut mesh = Mesh::new(self.positions, Faces::from_sizes(&self.sizes, points));
        if !self.skipped.is_empty() {
            sources
                .warn(format!("it leaves out {} with fewer than three corners", counted(self.skipped.len(), "face")));
        }
        fn on_corners<T: bytemuck::Pod + Default>(values: &[T], indices: &[u32]) -> Option<Attribute> {
            let at = |&index: &u32| values.get(index as usize).copied();
            let is_used = indices.iter().any(|index| at(index).is_some());
            is_used.then(|| {
                Attribute::floats(Domain::Corner, indices.iter().map(|index| at(index).unwrap_or_default()).collect())
            })
        }
        mesh.attributes.extend(on_corners(&self.uvs, &uvs).map(|uvs| (names::uv(0), uvs)));
        mesh.attributes.extend(on_corners(&self.normals, &normals).map(|normals| (names::NORMAL.to_owned(), normals)));

        let scale = if self.colors.iter().flatten().any(|&value| value > 2.0) { 255.0 } else { 1.0 };
        self.colors.iter_mut().for_each(|color| {
            color[..3].iter_mut().for_each(|value| *value = srgb_to_linear((*value / scale).min(1.0)))
        });
        let mut colors = if self.colors.is_empty() { self.painted } else { self.colors };
        if !colors.is_empty() {
            colors.resize(mesh.positions.len(), [1.0; 4]);
            mesh.set(names::COLOR, Attribute::floats(Domain::Point, colors));
        }

        // Maya and 3ds Max write each object as a group.
        let objects = if self.objects.names.iter().all(String::is_empty) { self.groups } else { self.objects };
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let labels = objects.names.into_iter().map(|name| if name.is_empty() { stem.to_string() } else { name });
        mesh.set(names::OBJECT, Attribute::labelled(Domain::Face, objects.of_faces, labels.collect()));
        if self.materials.names.iter().any(|name| !name.is_empty()) {
            let is_painted = mesh.attribute(names::COLOR).is_some();
            mesh.materials = materials::read(sources, path, &self.libraries, &self.materials.names, is_painted);
            mesh.set(names::MATERIAL, Attribute::ids(Domain::Face, self.materials.of_faces));
        }
        self.tags.apply(&mut mesh, &self.skipped, sources);
        Ok(mesh)
    }
}
