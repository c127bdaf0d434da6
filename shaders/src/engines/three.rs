//! three.js: the program in GLSL and in WGSL, the modules that play it, and a demo page.

use include_dir::{Dir, include_dir};
use minijinja::{Error, context};
use serde::Serialize;

use super::{Package, Source};
use crate::library;

static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/engines/three");

/// The program for WebGPU, in the same pieces as the printed code. The player binds its globals, so it declares none.
#[derive(Default, Serialize)]
struct Wgsl {
    library: String,
    kiln_move: String,
    kiln_shade: String,
}

/// The name and the template of the printed run-time.
pub(super) const RUNTIME: (&str, &str) = ("runtime.js", include_str!("three/runtime.js.jinja"));

pub(super) fn sources(package: &Package) -> Result<Vec<Source>, Error> {
    let page = |script: &str| package.render(include_str!("three/index.html.jinja"), context! { script });
    let suffixes = Vec::from_iter(package.shaded().skip(1).map(Package::suffix));
    let far_shaders = package.render(include_str!("three/far_shaders.js.jinja"), context! { suffixes })?;
    let mut sources = vec![
        Source::new("README.md", package.render(include_str!("three/README.md.jinja"), context! {})?),
        Source::new("index.html", page("demo.js")?),
        Source::new("far_shaders.js", far_shaders),
    ];
    sources.extend(package.plain_files(&FOLDER, &[".js"]));
    for level in package.shaded() {
        let text = level.render(include_str!("three/shader.js.jinja"), context! { wgsl => wgsl(level) })?;
        sources.push(Source::new(format!("shader{}.js", level.suffix()), text));
    }
    if package.has_forest() {
        sources.push(Source::new("forest.html", page("forest.js")?));
    }
    Ok(sources)
}

/// Takes from the lowered program and the library the structs and functions that the printed code has.
fn wgsl(package: &Package) -> Wgsl {
    let source = library::source(Some(package.engine)) + "\n" + &package.program.code;
    let mut wgsl = Wgsl::default();
    for line in source.lines().filter(|line| line.starts_with("const ")) {
        wgsl.library.extend([line, "\n"]);
    }
    // Each piece ends in one struct or function.
    for piece in source.split_inclusive("\n}\n") {
        let Some(start) = piece.find("\nfn ").or_else(|| piece.find("\nstruct ")) else { continue };
        let item = &piece[start..];
        match item.split([' ', '(']).nth(1).unwrap_or_default() {
            "kiln_move" => wgsl.kiln_move += item,
            "kiln_shade" => wgsl.kiln_shade += item,
            name if package.code.structs.contains(&format!("struct {name} ")) => wgsl.library += item,
            name if package.code.library.contains(&format!(" {name}(")) => wgsl.library += item,
            _ => {}
        }
    }
    wgsl
}
