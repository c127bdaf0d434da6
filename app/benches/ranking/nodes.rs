//! Every node with its defaults, on a large input and on a tenth of that.

use std::panic::Location;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Result;
use kiln_graph::bake::FileList;
use kiln_graph::document::{Document, Edit, Node, NodeId, Socket};
use kiln_graph::eval::{Evaluator, Progress};
use kiln_graph::node::{Kind, NodeType};
use kiln_graph::value::Type;
use kiln_nodes::registry;
use serde_json::{Value as Json, json};

use crate::Row;

pub const HEADING: &str = "| Node | Time | Against a tenth | Longest without a check | Memory | Notes |";
/// A node that takes longer is cancelled.
const PATIENCE: Duration = Duration::from_secs(10);

/// A longer gap between checks is told with the lines that make them.
const LONG_GAP: Duration = Duration::from_millis(150);

struct Checks {
    last: Instant,
    last_place: &'static Location<'static>,
    longest_gap: Duration,
    long_gaps: String,
}

struct Measure {
    time: Duration,
    longest_gap: Duration,
    mebibytes: usize,
    notes: String,
}

/// What nodes are tried on.
struct Inputs {
    document: Document,
    side: usize,
    ball: Socket,
    /// Loose boxes, as a building or a heap has.
    heap: Socket,
    tree: Socket,
    noise: Socket,
    melt: Socket,
}

fn add(document: &mut Document, type_id: &str, values: Json, wires: &[(&str, &Socket)]) -> Result<Socket> {
    let id = document.free_id();
    let node = Node { values: serde_json::from_value(values)?, ..Node::new(type_id, [0, 0]) };
    document.apply(Edit::Add(id, node), registry())?;
    for &(input, from) in wires {
        document.apply(Edit::Connect { from: from.clone(), to: Socket::new(id, input) }, registry())?;
    }
    let output = document.node_type(id, registry()).and_then(|declared| declared.outputs.first());
    Ok(Socket::new(id, output.map_or("", |output| output.id)))
}

/// In MiB, from a line of Linux's status of this process.
fn memory(line: &str) -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.lines().find_map(|own| own.strip_prefix(line))?.split_whitespace().next()?;
    Some(kilobytes.parse::<usize>().ok()? >> 10)
}

fn measure(evaluator: &mut Evaluator, document: &Document, declared: &NodeType, node: NodeId) -> Measure {
    mimalloc::collect(true);
    std::fs::write("/proc/self/clear_refs", "5").ok();
    let before = memory("VmRSS:");
    let checks = Arc::new(Mutex::new(Checks {
        last: Instant::now(),
        last_place: Location::caller(),
        longest_gap: Duration::ZERO,
        long_gaps: String::new(),
    }));
    let shared = checks.clone();
    let progress = Progress::observed(move |progress: &Progress, place: &'static Location| {
        let checks = &mut *shared.lock().unwrap();
        let gap = std::mem::replace(&mut checks.last, Instant::now()).elapsed();
        let from = std::mem::replace(&mut checks.last_place, place);
        checks.longest_gap = checks.longest_gap.max(gap);
        if gap > LONG_GAP {
            checks.long_gaps += &format!("{} ms from {from} to {place}. ", gap.as_millis());
        }
        if progress.age() > PATIENCE {
            progress.cancel();
        }
    });
    let mut evaluation = evaluator.begin(document, registry(), 0.5, &progress);
    let outcome = match declared.outputs.first() {
        Some(output) => evaluation.key(&Socket::new(node, output.id)).map(drop),
        None => evaluation.export(node, &mut FileList::default()),
    };
    progress.check().ok();
    let checks = checks.lock().unwrap();
    let mebibytes = memory("VmHWM:").zip(before).map_or(0, |(peak, before)| peak.saturating_sub(before));
    let error = outcome.err().map(|error| error.to_string()).unwrap_or_default();
    Measure { time: progress.age(), longest_gap: checks.longest_gap, mebibytes, notes: error + &checks.long_gaps }
}

impl Inputs {
    /// A share of 1 is half a million faces, or 2048² texels.
    fn new(share: f64) -> Result<Self> {
        let mut document = Document::default();
        let mut add = |type_id, values, wires: &[(&str, &Socket)]| add(&mut document, type_id, values, wires);
        let along = |whole: f64| (whole * share.sqrt()) as usize;
        let side = along(2048.0);
        let ball = add("mesh.sphere", json!({"segments": along(1000.0), "rings": along(500.0)}), &[])?;
        let floor = add("mesh.plane", json!({"width": along(300.0), "length": along(300.0)}), &[])?;
        let brick = add("mesh.box", json!({"size": [0.5, 0.5, 0.5]}), &[])?;
        let count = json!({"count": (20_000.0 * share) as usize});
        let heap = add("mesh.scatter", count, &[("mesh", &floor), ("item", &brick)])?;
        let grown = add("tree.grow", json!({}), &[])?;
        let tree = add("tree.extract", json!({}), &[("mesh", &grown)])?;
        let noise = add("image.noise", json!({"size": side}), &[])?;
        let melt = add("lava.sim", json!({}), &[("texture", &noise)])?;
        Ok(Self { document, side, ball, heap, tree, noise, melt })
    }

    /// The best of three, unless the node is too slow for that to matter.
    fn quickest_try(&self, declared: &NodeType, is_loose: bool) -> Result<Measure> {
        let mut best = self.try_node(declared, is_loose)?;
        let retries = if best.time < PATIENCE / 4 { 2 } else { 0 };
        for _ in 0..retries {
            best = std::cmp::min_by_key(best, self.try_node(declared, is_loose)?, |measure| measure.time);
        }
        Ok(best)
    }

    fn try_node(&self, declared: &NodeType, is_loose: bool) -> Result<Measure> {
        let evaluator = &mut Evaluator::default();
        let mesh = match (declared.id.starts_with("tree."), is_loose) {
            (true, _) => &self.tree,
            (false, true) => &self.heap,
            (false, false) => &self.ball,
        };
        let (mut wires, mut values) = (Vec::new(), json!({}));
        for input in &declared.inputs {
            match (&input.kind, input.id) {
                (Kind::Wire(Type::Mesh), id) if !input.optional || wires.is_empty() => wires.push((id, mesh)),
                (Kind::Wire(Type::Image), id) => wires.push((id, &self.noise)),
                (Kind::Wire(Type::Melt), id) => wires.push((id, &self.melt)),
                (Kind::Number(range), "size" | "resolution") if range.whole => values[input.id] = self.side.into(),
                (Kind::Number(_), "level" | "count") => values[input.id] = 1.into(),
                (Kind::Choice(_), "engine") => values[input.id] = "godot".into(),
                _ => {}
            }
        }
        for (_, from) in &wires {
            evaluator.begin(&self.document, registry(), 0.5, &Progress::default()).output(from)?;
        }
        let mut document = self.document.clone();
        let node = add(&mut document, declared.id, values, &wires)?.node;
        Ok(measure(evaluator, &document, declared, node))
    }
}

pub fn rank(is_wanted: &dyn Fn(&str) -> bool) -> Result<Vec<Row>> {
    let (small, large) = (Inputs::new(0.1)?, Inputs::new(1.0)?);
    let mut rows = Vec::new();
    for declared in registry().iter().filter(|declared| !declared.part.is_relay()) {
        let takes_mesh = declared.inputs.iter().any(|input| matches!(input.kind, Kind::Wire(Type::Mesh)));
        for (is_loose, ending) in [(false, ""), (true, ", loose")] {
            let name = format!("node {}{ending}", declared.id);
            if !is_wanted(&name) || is_loose && (!takes_mesh || declared.id.starts_with("tree.")) {
                continue;
            }
            let tenth = small.quickest_try(declared, is_loose)?.time;
            let Measure { time, longest_gap, mebibytes, notes } = large.quickest_try(declared, is_loose)?;
            let (milliseconds, growth, gap) = (time.as_millis(), time.div_duration_f64(tenth), longest_gap.as_millis());
            rows.push((
                time,
                format!("| {name} | {milliseconds} ms | {growth:.1} | {gap} ms | {mebibytes} MiB | {notes} |"),
            ));
        }
    }
    Ok(rows)
}
