//! The crate's top-level modules import each other in one direction only.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// For each top-level module, the others that it names.
type Imports = BTreeMap<String, BTreeSet<String>>;

/// A source without its comments, and without its re-exports, which give a path but use nothing.
fn code_of(source: &str) -> String {
    let mut code = String::new();
    let mut is_in_re_export = false;
    for line in source.lines() {
        let line = line.split_once("//").map_or(line, |(code, _)| code).trim();
        is_in_re_export |= line.starts_with("pub use ");
        if is_in_re_export {
            is_in_re_export = !line.ends_with(';');
        } else {
            code.push_str(line);
            code.push('\n');
        }
    }
    code
}

fn first_name(path: &str) -> String {
    path.trim_start().chars().take_while(|&letter| letter.is_alphanumeric() || letter == '_').collect()
}

/// The `a` of each `crate::a`, and the `b` and `c` of each `crate::{b::{x, y}, c}`.
fn modules_named_in(source: &str) -> BTreeSet<String> {
    let mut modules = BTreeSet::new();
    for path in code_of(source).split("crate::").skip(1) {
        if !path.starts_with('{') {
            modules.insert(first_name(path));
            continue;
        }
        let mut depth = 0;
        for (at, letter) in path.char_indices() {
            match letter {
                '{' => depth += 1,
                '}' => depth -= 1,
                _ => {}
            }
            if depth == 0 {
                break;
            }
            if depth == 1 && matches!(letter, '{' | ',') {
                modules.insert(first_name(&path[at + 1..]));
            }
        }
    }
    // A trailing comma is followed by no name.
    modules.remove("");
    modules
}

fn modules_named_under(path: &Path) -> BTreeSet<String> {
    let mut modules = BTreeSet::new();
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap() {
            modules.extend(modules_named_under(&entry.unwrap().path()));
        }
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        modules = modules_named_in(&fs::read_to_string(path).unwrap());
    }
    modules
}

/// A chain of imports that continues `trail` and comes back to its start.
fn cycle<'a>(imports: &'a Imports, trail: &[&'a str]) -> Option<Vec<&'a str>> {
    for next in imports.get(*trail.last()?)? {
        let longer = [trail, &[next.as_str()]].concat();
        if next == trail[0] {
            return Some(longer);
        }
        if !trail.contains(&next.as_str())
            && let Some(found) = cycle(imports, &longer)
        {
            return Some(found);
        }
    }
    None
}

#[test]
fn no_modules_import_each_other() {
    let mut imports = Imports::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_string_lossy().into_owned();
        let mut others = modules_named_under(&path);
        others.remove(&module);
        imports.entry(module).or_default().extend(others);
    }
    assert!(imports["formats"].contains("geometry"), "the imports were not read");
    for module in imports.keys() {
        if let Some(found) = cycle(&imports, &[module.as_str()]) {
            panic!("{}: move what they share into a lower module", found.join(" imports "));
        }
    }
}

#[test]
fn comments_and_re_exports_are_not_imports() {
    let source = "use crate::a::x; // crate::no\npub use crate::{\nnor,\n};\nuse crate::{b::{x, y}, c};\ncrate::d::x()";
    assert_eq!(Vec::from_iter(modules_named_in(source)), ["a", "b", "c", "d"]);
}

#[test]
fn a_cycle_through_three_modules_is_found() {
    let mut imports = Imports::new();
    for (from, to) in [("a", "b"), ("b", "c"), ("c", "a")] {
        imports.entry(from.into()).or_default().insert(to.into());
    }
    assert_eq!(cycle(&imports, &["a"]), Some(vec!["a", "b", "c", "a"]));
}
