//! Finds the files that a mesh names, wherever they have ended up, and decodes its textures.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use kiln_graph::Result;
use kiln_graph::eval::files::Sources;
use kiln_graph::value::{Buffer, Image, Material, Role, Texture};

use super::surface::{Losses, SurfaceShader};
use crate::formats::{extension, image};

const TEXTURE_FOLDERS: [&str; 7] = ["textures", "texture", "tex", "maps", "images", "../textures", ".."];

/// Reads the file that `written` names, from a file in `folder`. It is tried as written, with ever more of a stale
/// path's folders dropped, and in the usual texture folders; in any letter case; and with the `other_endings`.
pub fn find(
    sources: &mut dyn Sources,
    folder: &Path,
    written: &str,
    other_endings: &[&str],
) -> Option<(PathBuf, Vec<u8>)> {
    let written = written.trim().trim_matches('"').trim_start_matches("file://").replace('\\', "/");
    let exact = folder.join(&written);
    if let Ok(bytes) = sources.read(&exact) {
        return Some((exact, bytes));
    }
    let decoded = percent_encoding::percent_decode_str(&written).decode_utf8_lossy();
    let steps: Vec<&str> = decoded.split('/').filter(|step| !matches!(*step, "" | ".")).collect();
    let name = *steps.last()?;
    let tails = (0..steps.len()).map(|skipped| steps[skipped..].to_vec());
    let exported_beside =
        sources.list(folder).into_iter().filter(|entry| extension(entry) == "fbm").collect::<Vec<_>>();
    let usual = TEXTURE_FOLDERS.into_iter().chain(exported_beside.iter().map(String::as_str));
    let routes: Vec<Vec<&str>> = tails.chain(usual.map(|place| place.split('/').chain([name]).collect())).collect();

    let simplified = |name: &str| name.to_lowercase().replace(' ', "_");
    for allows_other_ending in [false, true] {
        for route in &routes {
            let found = route.iter().enumerate().try_fold(folder.to_owned(), |place, (depth, &step)| {
                let is_stand_in = |entry: &str| {
                    let stem = |name: &str| Path::new(&simplified(name)).with_extension("");
                    allows_other_ending
                        && depth + 1 == route.len()
                        && other_endings.contains(&&*extension(entry))
                        && stem(entry) == stem(step)
                };
                let entries = if step == ".." { vec![step.to_owned()] } else { sources.list(&place) };
                let alike = entries.iter().filter(|entry| simplified(entry) == simplified(step) || is_stand_in(entry));
                Some(place.join(alike.min_by_key(|entry| *entry != step)?))
            });
            if let Some(read) = found.and_then(|path| Some((path.clone(), sources.read(&path).ok()?))) {
                return Some(read);
            }
        }
    }
    None
}

/// The textures of one mesh file. Each is decoded once, and one that fails is a warning.
pub struct Textures<'s> {
    pub sources: &'s mut dyn Sources,
    known: HashMap<String, Option<Texture>>,
    pub losses: Losses,
}

fn decoded(bytes: Vec<u8>, extension: &str) -> Result<Texture> {
    let image = image::decode(&bytes, extension, Role::Data)?;
    let is_portable = bytes.starts_with(b"\x89PNG") || bytes.starts_with(b"\xFF\xD8\xFF");
    Ok(Texture { file: is_portable.then(|| Buffer::from(bytes)), ..image.into() })
}

/// A readable image beside `path` whose name differs only in its ending, as one that was exported from a PSD does.
fn twin_of(sources: &mut dyn Sources, path: &Path) -> Option<(String, Texture)> {
    let stem_of = |name: &Path| name.file_stem().map(|stem| stem.to_string_lossy().to_lowercase());
    let mut twins = sources.list(path.parent()?);
    twins.retain(|name| stem_of(Path::new(name)) == stem_of(path) && extension(name) != extension(path));
    for ending in image::EXTENSIONS {
        for name in twins.iter().filter(|name| extension(name) == *ending) {
            if let Ok(texture) = sources.read(&path.with_file_name(name)).and_then(|bytes| decoded(bytes, ending)) {
                return Some((name.clone(), texture));
            }
        }
    }
    None
}

impl<'s> Textures<'s> {
    pub fn new(sources: &'s mut dyn Sources) -> Self {
        Self { sources, known: HashMap::new(), losses: Losses::default() }
    }

    /// Takes the first of `spellings` that leads to a file.
    pub fn open(&mut self, folder: &Path, spellings: &[&str], role: Role) -> Option<Texture> {
        let spellings: Vec<&str> = spellings.iter().copied().filter(|path| !path.is_empty()).collect();
        let name = *spellings.first()?;
        // Two material files in different folders can use one name for different images.
        self.remembered(&folder.join(name).to_string_lossy(), name, role, |sources| {
            let found = spellings.iter().find_map(|written| find(sources, folder, written, image::EXTENSIONS));
            let (path, bytes) = found.ok_or("it was not found")?;
            if spellings.iter().all(|written| extension(written.trim().trim_matches('"')) != extension(&path)) {
                let other = path.file_name().unwrap_or_default().to_string_lossy();
                sources.warn(format!("the texture \"{name}\" was not found, so Kiln uses \"{other}\""));
            }
            decoded(bytes, &extension(&path)).or_else(|error| {
                let (twin, texture) = twin_of(sources, &path).ok_or(error)?;
                sources.warn(format!("Kiln cannot read the texture \"{name}\", and uses \"{twin}\" beside it"));
                Ok(texture)
            })
        })
    }

    /// Makes a source of a texture that the file names, though Kiln may not show it. No write replaces a source.
    pub fn mention(&mut self, folder: &Path, written: &str) {
        if !self.known.contains_key(&*folder.join(written).to_string_lossy()) && !written.is_empty() {
            find(self.sources, folder, written, &[]);
        }
    }

    /// `read` gives the extension and the bytes, and is called only for a `name` that is new.
    pub fn get(&mut self, name: &str, role: Role, read: impl FnOnce() -> Option<(String, Vec<u8>)>) -> Option<Texture> {
        self.remembered(name, name, role, |_| {
            let (extension, bytes) = read().ok_or("it was not found")?;
            decoded(bytes, &extension)
        })
    }

    fn remembered(
        &mut self,
        key: &str,
        name: &str,
        role: Role,
        load: impl FnOnce(&mut dyn Sources) -> Result<Texture>,
    ) -> Option<Texture> {
        let texture = self.known.entry(key.to_owned()).or_insert_with(|| {
            let loaded = load(self.sources);
            loaded.inspect_err(|error| self.sources.warn(format!("the texture \"{name}\" is left out: {error}"))).ok()
        });
        texture.clone().map(|texture| Texture { image: Image { role, ..texture.image }, ..texture })
    }

    pub fn pack(&mut self, surface: SurfaceShader, name: &str) -> Material {
        surface.packed(name, &mut self.losses)
    }

    pub fn warn_of_losses(self) {
        for warning in self.losses.warnings("Kiln") {
            self.sources.warn(warning);
        }
    }
}
