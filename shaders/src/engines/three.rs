//! three.js: GLSL for its standard material, the modules that play it, and a demo page.

use minijinja::Error;

use super::templates::NothingMore;
use super::{Package, Source};

pub(super) fn sources(package: &Package) -> Result<Vec<Source>, Error> {
    let made = |name: &str, template| Ok::<_, Error>(Source::new(name, package.render(template, NothingMore {})?));
    Ok(vec![
        made("README.md", include_str!("three/README.md.jinja"))?,
        made("shader.js", include_str!("three/shader.js.jinja"))?,
        made("index.html", include_str!("three/index.html.jinja"))?,
        Source::new("kiln.js", include_str!("three/kiln.js")),
        Source::new("part_shapes.js", include_str!("three/part_shapes.js")),
        Source::new("part_states.js", include_str!("three/part_states.js")),
        Source::new("parts.js", include_str!("three/parts.js")),
        Source::new("demo.js", include_str!("three/demo.js")),
    ])
}
