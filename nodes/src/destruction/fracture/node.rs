//! Fracture: a chosen number of pieces, shared among a mesh's parts.

use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{DVec3, Vec3};
use kiln_graph::eval::{Context, Progress};
use kiln_graph::node::{Category, Handle, Input, NodeType};
use kiln_graph::text::counted;
use kiln_graph::value::mesh::names;
use kiln_graph::value::{Mesh, Type, Value};
use kiln_graph::{Result, fail, memory};
use rayon::prelude::*;

use super::assembly::{Piece, Source};
use super::cutting::{Cutting, Lump};
use super::glass::Web;
use super::inputs::{self, Defaults, Pattern, Settings, Substance, Tint, with_shared_inputs};
use super::loose::loose_pieces;
use super::model::Model;
use super::seeds;
use super::shell::Shell;
use super::space::Bounds;
use crate::geometry::parts::Parts;
use crate::geometry::rebuild::triangulated;
use crate::layers;
use crate::random::Random;

/// A wall with no back gets this share of its part's diagonal as its thickness.
const USUAL_THICKNESS: f64 = 0.025;

pub fn node() -> NodeType {
    let help =
        "Breaks each part of a mesh into closed Voronoi pieces, like stone, wood or glass. Each piece is a part.";
    let node = NodeType::new("destruction.fracture", "Fracture", Category::Destruction, help)
        .input(Input::wire("mesh", "Mesh", Type::Mesh).help("The mesh, which may be concave, hollow or open."))
        .input(
            Input::whole("pieces", "Pieces", 24, 1..=100_000)
                .slider(1.0..=200.0)
                .help("How many in all. The parts share them by volume, and each has at least one."),
        )
        .input(inputs::seed())
        .input(
            Input::vector("impact", "Impact", [0.0; 3])
                .unit("m")
                .handle(Handle::Point)
                .help("The place that Focus gathers small pieces around, and that glass cracks from."),
        )
        .input(
            Input::number("focus", "Focus", 0.0, 0.0..=1.0)
                .help("0 makes even pieces; 1 shatters it most at the impact."),
        );
    with_shared_inputs(node, Defaults { pattern: Pattern::Stone, roughness: 0.0, tint: Tint::Color })
        .input(
            Input::switch("separate", "Separate", false)
                .help("Makes a part of each lump of a piece that is in several, which gives more than Pieces."),
        )
        .input(
            Input::switch("by_part", "Part by part", true)
                .help("Off, the mesh breaks as one solid, and a piece may span several parts."),
        )
        .input(
            Input::switch("keep_names", "Keep names", false)
                .help("Names each piece after the part that it was cut from, as in door_piece_0."),
        )
        .output("mesh", "Mesh", Type::Mesh, "The pieces, as parts named piece_0 and up.", run)
}

struct Blow {
    impact: Vec3,
    focus: f32,
}

fn run(cx: &mut Context) -> Result<Value> {
    let mesh = layers::settled(layers::solid_input(cx, "mesh")?);
    memory::check(mesh.faces.corners.len(), 300)?;
    if mesh.faces.is_empty() {
        fail!("the mesh has no faces");
    }
    let settings = Settings::read(cx)?;
    let blow = Blow { impact: cx.vector("impact")?, focus: cx.float("focus")? };
    let wanted = cx.count("pieces")?;
    settings.check_triangles(wanted)?;
    let separates = cx.switch("separate")?;
    let keeps_names = cx.switch("keep_names")?;
    let mut parts = parts_of_all_faces(&mesh);
    if !cx.switch("by_part")? || objects_break_as_one(&mesh, parts.names.len(), wanted) {
        parts = Parts { of_faces: vec![0; mesh.faces.len()], names: parts.names[..1].to_vec().into() };
    }
    let progress = cx.progress();
    let source = Source::new(mesh, parts);
    let part_count = source.parts.names.len();

    let close = |part: usize| {
        let loose = loose_pieces(&source.model.mesh, source.triangles.get(part));
        let bounds = Shell::bounds_of(loose.iter().map(|piece| &piece.shell));
        settings.closing(USUAL_THICKNESS * bounds.diagonal()).close_all(loose, &source.model, progress)
    };
    let shells: Vec<Vec<Shell>> = (0..part_count).map(close).collect::<Result<_>>()?;
    let counts =
        share_out(wanted, &Vec::from_iter(shells.iter().map(|of_part| claim(of_part, &blow, source.model.bounds))));

    let done = AtomicUsize::new(0);
    let pieces_of = |part: usize| {
        progress.advance(done.fetch_add(counts[part], Ordering::Relaxed), wanted)?;
        let name = &source.parts.names[part];
        let seed = if part_count == 1 { settings.seed } else { name.bytes().fold(settings.seed, mixed) };
        let mut cells = cut(&shells[part], counts[part], seed, &blow, &settings, &source.model, progress)?;
        if separates {
            cells = cells.into_iter().flatten().flat_map(Lump::separated).map(|lump| vec![lump]).collect();
        }
        let is_whole = cells.len() == 1;
        let piece = |(index, lumps)| {
            let name = if is_whole { name.clone() } else { format!("{name}_piece_{index}") };
            Piece { name, source: part as u32, lumps }
        };
        Ok(Vec::from_iter(cells.into_iter().enumerate().map(piece)))
    };
    let pieces: Vec<Vec<Piece>> = (0..part_count).into_par_iter().map(pieces_of).collect::<Result<_>>()?;
    let mut pieces = Vec::from_iter(pieces.into_iter().flatten());
    if !keeps_names {
        for (index, piece) in pieces.iter_mut().enumerate() {
            piece.name = format!("piece_{index}");
        }
    }
    let mut broken = source.assemble(cx, &pieces)?;

    cx.note(counted(Parts::of(&broken).names.len(), "piece"));
    if wanted < part_count {
        cx.warn(format!("none of the {} is cut; raise Pieces, or turn off Part by part", counted(part_count, "part")));
    }
    if part_count == 1 {
        // The pieces of a lone solid are objects too, so that files list them.
        let parts = broken.attribute(names::PART).cloned();
        broken.attributes.extend(parts.map(|parts| (names::OBJECT.to_owned(), parts)));
    }
    Ok(broken.into())
}

/// A part's seed follows its name, so that it breaks the same way when the file is written in another order.
fn mixed(seed: u64, byte: u8) -> u64 {
    Random::new(seed ^ u64::from(byte)).bits()
}

/// The mesh's parts, and one more for the faces that have none.
fn parts_of_all_faces(mesh: &Mesh) -> Parts {
    let mut parts = Parts::of(mesh);
    for part in &mut parts.of_faces {
        *part = (*part).min(parts.names.len() as u32);
    }
    parts.names = parts.names.iter().cloned().chain(["mesh".to_owned()]).collect();
    parts.tidied(mesh)
}

/// Objects that nobody has made parts of are not kept apart where that would leave them all uncut, or open.
fn objects_break_as_one(mesh: &Mesh, objects: usize, pieces: usize) -> bool {
    objects > 1 && mesh.attribute(names::PART).is_none() && (pieces < objects || is_one_solid(mesh))
}

/// Some files make an object of each patch of one closed surface.
fn is_one_solid(mesh: &Mesh) -> bool {
    let triangles = triangulated(mesh);
    let loose = loose_pieces(&triangles, &Vec::from_iter(0..triangles.faces.len() as u32));
    matches!(&loose[..], [only] if only.shell.open_edges().is_empty() && only.shell.triangles().len() == triangles.faces.len())
}

/// A part's claim on the pieces: its volume, which counts for more near the impact.
fn claim(shells: &[Shell], blow: &Blow, scene: Bounds) -> f64 {
    let bounds = Shell::bounds_of(shells);
    let volume = |shell: &Shell| if shell.is_card { 1e-3 * shell.area() * bounds.diagonal() } else { shell.volume() };
    let impact: DVec3 = blow.impact.as_dvec3().clamp(scene.min, scene.max);
    let distance = bounds.distance_squared(impact).sqrt() / scene.diagonal();
    let claim = shells.iter().map(volume).sum::<f64>() * libm::exp(-8.0 * f64::from(blow.focus) * distance);
    if claim.is_finite() { claim.max(f64::MIN_POSITIVE) } else { f64::MIN_POSITIVE }
}

/// Shares in proportion to the claims, of at least one each, that add up to `total` if it is enough for that.
fn share_out(total: usize, claims: &[f64]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..claims.len());
    order.sort_by(|&a, &b| claims[a].total_cmp(&claims[b]));
    let mut of_this_and_larger = vec![0.0; claims.len() + 1];
    for (place, &part) in order.iter().enumerate().rev() {
        of_this_and_larger[place] = of_this_and_larger[place + 1] + claims[part];
    }
    // The small parts go first, so that the large ones make up for their rounding.
    let mut shares = vec![1; claims.len()];
    let mut left = total;
    for (&part, all) in order.iter().zip(of_this_and_larger) {
        shares[part] = ((left as f64 * (claims[part] / all)).round() as usize).max(1);
        left = left.saturating_sub(shares[part]);
    }
    shares
}

fn cut<'a>(
    shells: &'a [Shell],
    count: usize,
    seed: u64,
    blow: &Blow,
    settings: &Settings,
    model: &Model,
    progress: &Progress,
) -> Result<Vec<Vec<Lump<'a>>>> {
    if shells.is_empty() {
        return Ok(Vec::new());
    }
    if count == 1 {
        return Ok(vec![shells.iter().map(Lump::whole).collect()]);
    }
    let joined = (shells.len() > 1).then(|| Shell::joined(shells));
    let whole = joined.as_ref().unwrap_or(&shells[0]);
    let substance = settings.substance(whole, model);
    let random = &mut Random::new(seed);
    if substance == Substance::Glass {
        return Web::new(whole, count, blow.impact.as_dvec3(), blow.focus.into(), random, progress)?
            .cut(shells, progress);
    }
    let seeds = seeds::scattered(whole, count, blow.impact, blow.focus, random, progress)?;
    Cutting { seeds, grain: substance.grain(), roughness: settings.roughness(), wall: None, seed }.cut(shells, progress)
}
