//! Break Up: parts of about one size from a whole model, with no set-up.

use std::sync::atomic::{AtomicUsize, Ordering};

use kiln_graph::eval::{Context, Progress};
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::text::{counted, grouped};
use kiln_graph::value::{Mesh, Type, Value};
use kiln_graph::{Result, fail, memory};
use rayon::prelude::*;

use super::assembly::{Piece, Source};
use super::closing::Closing;
use super::cutting::{Cutting, Lump};
use super::details::{SHORT_IF_THIN, hosts};
use super::glass::Web;
use super::inputs::{self, Defaults, Pattern, Settings, Substance, Tint, with_shared_inputs};
use super::loose::{Loose, loose_pieces};
use super::model::Model;
use super::seeds::{self, Region};
use super::shell::Shell;
use super::space::Bounds;
use crate::choice::choice;
use crate::destruction;
use crate::geometry::parts::Parts;
use crate::layers;
use crate::random::Random;

/// A model with this many objects has been divided by its maker.
const MANY_OBJECTS: usize = 8;
/// The usual size is that of this many squares with the model's area.
const USUAL_SQUARES: f64 = 600.0;
/// In piece sizes.
const USUAL_THICKNESS: f64 = 0.25;
const MAX_PIECES: usize = 100_000;

choice! {
    enum When {
        Auto("auto", "If it has few objects"),
        Always("always", "Always"),
        Never("never", "Never"),
    }
}

pub fn node() -> NodeType {
    let help =
        "Turns a whole model into solid parts of about one size: its loose pieces, with the large ones fractured.";
    let node =
        NodeType::new("destruction.break_up", "Break Up", Category::Destruction, help)
            .input(Input::wire("mesh", "Mesh", Type::Mesh).help("The model, which may be open and overlap itself."))
            .input(Input::choice("when", "When", When::OPTIONS).help(
                "The first breaks up a lone object, or among fewer than 8 the large ones that have loose pieces. \
             An object that is not broken up is one part.",
            ))
            .input(
                Input::number("size", "Size", 0.0, 0.0..=1e6)
                    .slider(0.0..=4.0)
                    .unit("m")
                    .help("About how wide a piece is. 0 suits it to the model, for some hundreds of parts."),
            )
            .input(inputs::seed())
            .input(Input::switch("hollow", "Hollow", true).help(
                "Leaves only walls of a thick block, as a house is modelled. Turn it off for a rock or a statue.",
            ));
    with_shared_inputs(node, Defaults { pattern: Pattern::Auto, roughness: 0.6, tint: Tint::Surface }).output(
        "mesh",
        "Mesh",
        Type::Mesh,
        "The parts, each named after its object.",
        run,
    )
}

fn run(cx: &mut Context) -> Result<Value> {
    let mesh = layers::solid_input(cx, "mesh")?;
    memory::check(mesh.faces.corners.len(), 300)?;
    let objects = Parts::by_object(&mesh);
    let when = When::read(cx, "when")?;
    if when == When::Never || when == When::Auto && objects.names.len() >= MANY_OBJECTS {
        return Ok(unbroken(cx, mesh, &objects));
    }
    let progress = cx.progress();
    let source = Source::new(layers::settled(mesh.clone()), objects);
    let model = &source.model;
    let loose = |object: usize| progress.check().map(|()| loose_pieces(&model.mesh, source.triangles.get(object)));
    let mut loose: Vec<Vec<Loose>> = (0..source.parts.names.len()).into_par_iter().map(loose).collect::<Result<_>>()?;
    if when == When::Auto && loose.len() > 1 {
        spare_plain_objects(&mut loose);
    }
    let area: f64 = loose.iter().flatten().map(|piece| piece.shell.area()).sum();
    if area == 0.0 {
        return Ok(unbroken(cx, mesh, &source.parts));
    }

    let settings = Settings::read(cx)?;
    let size = Some(f64::from(cx.float("size")?)).filter(|&size| size > 0.0).unwrap_or((area / USUAL_SQUARES).sqrt());
    let closing = Closing { longest_trim: SHORT_IF_THIN * size, ..settings.closing(USUAL_THICKNESS * size) };
    let breaker = Breaker { size, wall: cx.switch("hollow")?.then_some(closing.thickness), settings, model, progress };
    let mut shells = Vec::new();
    for of_object in loose {
        let mut closed = closing.close_all(of_object, model, progress)?;
        // By place, so that names do not follow the order of the file.
        closed.sort_by_cached_key(|shell| place(shell.bounds(), size));
        shells.push(closed);
    }

    let plans: Vec<Vec<Plan>> =
        shells.iter().map(|group| group.iter().map(|shell| breaker.plan(shell)).collect()).collect();
    let total = plans.iter().flatten().fold(0usize, |total, plan| total.saturating_add(plan.count));
    let cut_pieces = total - plans.iter().flatten().filter(|plan| plan.count == 1).count();
    if cut_pieces > MAX_PIECES {
        fail!(
            "the model would be cut into more than {} pieces; raise Size, which is {} m",
            grouped(MAX_PIECES),
            size as f32
        );
    }
    breaker.settings.check_triangles(cut_pieces)?;
    let done = AtomicUsize::new(0);
    let cut = |plan| {
        let lumps = breaker.cut(plan)?;
        progress.advance(done.fetch_add(lumps.len(), Ordering::Relaxed), total).map(|()| lumps)
    };
    let mut pieces = Vec::new();
    for (object, plans) in plans.iter().enumerate().filter(|(_, plans)| !plans.is_empty()) {
        let lumps: Vec<Vec<Lump>> = plans.par_iter().map(cut).collect::<Result<_>>()?;
        pieces.extend(breaker.pieces(lumps, object as u32, &source.parts.names[object])?);
    }
    let broken = source.assemble(cx, &pieces)?;
    cx.note(format!("{} of about {size:.2} m", counted(Parts::of(&broken).names.len(), "part")));
    Ok(broken.into())
}

fn unbroken(cx: &mut Context, mesh: Mesh, objects: &Parts) -> Value {
    cx.note(format!("{}, one for each object", counted(objects.names.len(), "part")));
    destruction::with_parts(cx, mesh, objects).into()
}

/// Empties the list of each object that is one piece, or small.
fn spare_plain_objects(objects: &mut [Vec<Loose>]) {
    let size = |pieces: &Vec<Loose>| Shell::bounds_of(pieces.iter().map(|piece| &piece.shell)).diagonal();
    let largest = objects.iter().map(size).fold(0.0, f64::max);
    let largest_in_pieces = objects.iter().filter(|pieces| pieces.len() > 1).map(size).fold(0.0, f64::max);
    // The largest of all may be the ground, so it counts for less.
    let least = (0.25 * largest_in_pieces).max(0.1 * largest);
    for pieces in objects.iter_mut().filter(|pieces| pieces.len() < 2 || size(pieces) < least) {
        pieces.clear();
    }
}

/// Sorts from the ground up.
fn place(bounds: Bounds, size: f64) -> [i64; 4] {
    let centre = bounds.centre();
    [centre.y, centre.x, centre.z, bounds.diagonal()].map(|length| (length / size * 1e3).round() as i64)
}

struct Breaker<'a> {
    size: f64,
    wall: Option<f64>,
    settings: Settings,
    model: &'a Model,
    progress: &'a Progress,
}

/// How one loose piece breaks.
struct Plan<'a> {
    shell: &'a Shell,
    substance: Substance,
    wall: Option<f64>,
    count: usize,
}

impl Breaker<'_> {
    fn plan<'a>(&self, shell: &'a Shell) -> Plan<'a> {
        let size = self.size;
        let substance = self.settings.substance(shell, self.model);
        let wall =
            self.wall.filter(|&wall| substance != Substance::Glass && !shell.is_card && shell.thickness() > 1.5 * wall);
        let [length, width, _] = shell.axes().lengths.map(|length| length / size);
        let by_length = if substance.grain().is_some() { length / 2.0 } else { length / 1.2 };
        let squares = shell.area() / (size * size);
        let by_bulk = match wall {
            Some(_) => squares / 1.5,
            None => (squares / 3.0).min(2.0 * length * width).max(shell.volume() / (size * size * size)),
        };
        // A ring or an arch has little bulk, but its hull would be large.
        let by_span = if width > 1.2 { (length + width) / 1.2 } else { 0.0 };
        let is_small = length < 1.5;
        let count = if is_small { 1 } else { (by_length.max(by_bulk).max(by_span).round() as usize).max(1) };
        let count = if substance == Substance::Glass && count > 1 { count.max(8) } else { count };
        Plan { shell, substance, wall: wall.filter(|_| count > 8), count }
    }

    fn cut<'a>(&self, plan: &Plan<'a>) -> Result<Vec<Lump<'a>>> {
        let &Plan { shell, substance, wall, count } = plan;
        if count == 1 {
            return Ok(vec![Lump::whole(shell)]);
        }
        let mix = |seed: u64, word: i64| Random::new(seed ^ word as u64).bits();
        let seed = place(shell.bounds(), self.size).into_iter().fold(self.settings.seed, mix);
        let random = &mut Random::new(seed);
        let shells = std::slice::from_ref(shell);
        let cells = if substance == Substance::Glass {
            let bounds = shell.bounds();
            let impact = bounds.centre() + 0.2 * (bounds.max - bounds.min) * random.in_cube().as_dvec3();
            Web::new(shell, count, impact, 0.0, random, self.progress)?.cut(shells, self.progress)?
        } else {
            let region = if wall.is_some() { Region::Surface } else { Region::Volume };
            let seeds = seeds::even(shell, count, region, substance.grain(), random, self.progress)?;
            let cutting = Cutting { seeds, grain: substance.grain(), roughness: self.settings.roughness(), wall, seed };
            cutting.cut(shells, self.progress)?
        };
        Ok(cells.into_par_iter().flatten().flat_map_iter(Lump::separated).collect())
    }

    /// The parts of an object, from the lumps of each of its loose pieces.
    fn pieces<'a>(&self, of_shells: Vec<Vec<Lump<'a>>>, object: u32, name: &str) -> Result<Vec<Piece<'a>>> {
        let mut pieces = Vec::new();
        for (shell, lumps) in of_shells.into_iter().enumerate() {
            let is_whole = lumps.len() == 1;
            for (index, lump) in lumps.into_iter().enumerate() {
                let name = if is_whole { format!("{name}_{shell}") } else { format!("{name}_{shell}_{index}") };
                pieces.push(Piece { name, source: object, lumps: vec![lump] });
            }
        }
        let solids = Vec::from_iter(pieces.iter().map(|piece| &piece.lumps[0].solid));
        for (detail, host) in hosts(&solids, self.size, self.progress)?.into_iter().enumerate() {
            if host != detail {
                let lumps = std::mem::take(&mut pieces[detail].lumps);
                pieces[host].lumps.extend(lumps);
            }
        }
        pieces.retain(|piece| !piece.lumps.is_empty());
        if let [only] = &mut pieces[..] {
            name.clone_into(&mut only.name);
        }
        Ok(pieces)
    }
}
