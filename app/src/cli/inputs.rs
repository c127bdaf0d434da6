//! The inputs of a batch, and the folder that each is baked into.

use std::collections::{BTreeSet, HashMap};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use kiln_graph::document::project::tidy;
use kiln_graph::eval::files::{decode_text, read_file};

const LARGEST_LIST: u64 = 64 << 20;

/// Each word is a file, a pattern, or `@` and a file that lists those, one a line and relative to itself.
pub fn expand(words: &[String]) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for word in words {
        let Some(list) = word.strip_prefix('@').map(Path::new).filter(|_| !Path::new(word).exists()) else {
            found.extend(matches(Path::new(""), word)?);
            continue;
        };
        let bytes = read_file(list, LARGEST_LIST).with_context(|| list.display().to_string())?;
        for line in decode_text(&bytes)
            .lines()
            .map(|line| line.trim().trim_matches('"'))
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
        {
            found.extend(matches(list.parent().unwrap_or(list), &line.replace('\\', "/"))?);
        }
    }
    let mut seen = BTreeSet::new();
    found.retain(|path| seen.insert(absolute(path)));
    Ok(found)
}

fn absolute(path: &Path) -> PathBuf {
    tidy(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}

/// A name with no wildcard stands for itself even if it is missing, so that it is reported.
fn matches(folder: &Path, word: &str) -> Result<Vec<PathBuf>> {
    let path = folder.join(word);
    if path.exists() || !word.contains(['*', '?', '[']) {
        return Ok(vec![path]);
    }
    let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(word);
    // Hidden files include the `._` ones that macOS leaves beside each file that it copies.
    let options = glob::MatchOptions {
        case_sensitive: false,
        require_literal_separator: true,
        require_literal_leading_dot: true,
    };
    let paths = glob::glob_with(&pattern.to_string_lossy(), options).with_context(|| format!("the pattern {word}"))?;
    Ok(paths.flatten().filter(|path| path.is_file()).collect())
}

/// An input's stem. Where that is shared, its extension or its folders are added until it is not.
pub fn folder_names(inputs: &[PathBuf]) -> Vec<String> {
    let choices: Vec<Vec<String>> = inputs.iter().map(|input| name_choices(&absolute(input))).collect();
    let mut uses = HashMap::<String, usize>::new();
    choices.iter().flatten().for_each(|name| *uses.entry(name.to_lowercase()).or_default() += 1);
    let chosen = |(index, choices): (usize, &Vec<String>)| {
        let free = choices.iter().find(|name| uses[&name.to_lowercase()] == 1);
        free.cloned().unwrap_or_else(|| format!("{}_{}", choices.first().map_or("", String::as_str), index + 1))
    };
    choices.iter().enumerate().map(chosen).collect()
}

fn name_choices(input: &Path) -> Vec<String> {
    let text = |part: &std::ffi::OsStr| part.to_string_lossy().into_owned();
    // A stem of dots would name the folder above.
    let stem = input
        .file_stem()
        .map(text)
        .filter(|stem| !stem.trim_matches(['.', ' ']).is_empty())
        .unwrap_or_else(|| "input".into());
    let folders = input
        .components()
        .rev()
        .skip(1)
        .filter_map(|part| if let Component::Normal(name) = part { Some(text(name)) } else { None });
    let mut names = vec![stem];
    folders.for_each(|folder| names.push(format!("{folder}_{}", names[names.len() - 1])));
    let extension = input.extension().map(text).unwrap_or_default();
    names.into_iter().flat_map(|name| [format!("{name}_{extension}"), name].into_iter().rev()).collect()
}
