//! For every node on a large input: the longest time between two checks for cancellation, and the memory that it takes.
//! Words after `--` choose the nodes whose ids hold one of them.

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

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A node that takes longer is cancelled.
const PATIENCE: Duration = Duration::from_secs(10);
const SIDE: usize = 2048;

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

fn measure(evaluator: &mut Evaluator, document: &Document, declared: &NodeType, node: NodeId) -> String {
    mimalloc::collect(true);
    std::fs::write("/proc/self/clear_refs", "5").ok();
    let before = memory("VmRSS:");
    let last_and_longest = Arc::new(Mutex::new((Instant::now(), Duration::ZERO)));
    let shared = last_and_longest.clone();
    let progress = Progress::observed(move |progress| {
        let (last, longest) = &mut *shared.lock().unwrap();
        *longest = std::mem::replace(last, Instant::now()).elapsed().max(*longest);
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
    let longest = last_and_longest.lock().unwrap().1.as_millis();
    let taken = memory("VmHWM:").zip(before).map_or(0, |(peak, before)| peak.saturating_sub(before));
    let error = outcome.err().map(|error| error.to_string()).unwrap_or_default();
    format!("| {} | {} ms | {longest} ms | {taken} MiB | {error}", declared.id, progress.age().as_millis())
}

fn main() -> Result<()> {
    let words = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    let mut inputs = Document::default();
    let ball = add(&mut inputs, "mesh.sphere", json!({"segments": 1000, "rings": 500}), &[])?;
    let grown = add(&mut inputs, "tree.grow", json!({}), &[])?;
    let tree = add(&mut inputs, "tree.extract", json!({}), &[("mesh", &grown)])?;
    let noise = add(&mut inputs, "image.noise", json!({"size": SIDE}), &[])?;
    let melt = add(&mut inputs, "lava.sim", json!({}), &[("texture", &noise)])?;

    println!("| Node | Time | Longest without a check | Memory |");
    let mut evaluator = Evaluator::default();
    let is_wanted = |declared: &&NodeType| words.is_empty() || words.iter().any(|word| declared.id.contains(word));
    for declared in registry().iter().filter(is_wanted).filter(|declared| !declared.part.is_relay()) {
        let mut wires = Vec::new();
        let mut values = json!({});
        for input in &declared.inputs {
            match (&input.kind, input.id) {
                (Kind::Wire(Type::Mesh), id) => {
                    wires.push((id, if declared.id.starts_with("tree.") { &tree } else { &ball }))
                }
                (Kind::Wire(Type::Image), id) => wires.push((id, &noise)),
                (Kind::Wire(Type::Melt), id) => wires.push((id, &melt)),
                (Kind::Number(range), "size" | "resolution") if range.whole => values[input.id] = SIDE.into(),
                (Kind::Number(_), "level" | "count") => values[input.id] = 1.into(),
                _ => {}
            }
        }
        for (_, from) in &wires {
            evaluator.begin(&inputs, registry(), 0.5, &Progress::default()).output(from)?;
        }
        let mut document = inputs.clone();
        let node = add(&mut document, declared.id, values, &wires)?.node;
        println!("{}", measure(&mut evaluator, &document, declared, node));
    }
    Ok(())
}
