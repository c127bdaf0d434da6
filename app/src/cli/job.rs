//! One bake of the command line, in a process of its own, so that it fails alone.
//!
//! The child reads the job from a line of its input, asks leave to write, and ends with its outcome.

use std::io::{BufRead, BufReader, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use kiln_graph::bake::{Checker, Options, Record, bake_with_leave};
use kiln_graph::disk::FolderSnapshot;
use kiln_graph::document::{Document, Node, NodeId, Parameter, Timeline};
use kiln_graph::eval::{Evaluator, Key, Progress};
use kiln_graph::guard::{Guard, Plan};
use kiln_graph::{Error, Result, memory};
use kiln_nodes::registry;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::bake::{interruptible, with_bar};
use super::child::{Role, explain_end};

const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

#[derive(Serialize, Deserialize)]
pub struct Job {
    nodes: Vec<(NodeId, Node)>,
    /// Each with whether it is overridden, which a project does not save.
    parameters: Vec<(Parameter, bool)>,
    timeline: Timeline,
    options: Options,
    /// What its record names it by.
    key: Key,
}

#[derive(Serialize, Deserialize)]
pub struct Done {
    pub record: Record,
    pub error: Option<String>,
}

/// What the child says.
#[derive(Serialize, Deserialize)]
enum Message {
    AsksLeave(Plan),
    Done(Done),
}

impl Done {
    /// `sources` are those whose change is a reason to try again.
    pub fn failed(key: Key, folder: &Path, sources: &[PathBuf], error: &Error) -> Self {
        Self { record: Record::of_failure(key, folder, sources), error: Some(error.to_string()) }
    }
}

impl Job {
    pub fn new(document: &Document, options: Options, key: Key) -> Self {
        Self {
            nodes: document.nodes.iter().map(|(&id, node)| (id, Node::clone(node))).collect(),
            parameters: document.parameters.iter().map(|own| (own.clone(), own.overridden)).collect(),
            timeline: document.timeline,
            options,
            key,
        }
    }

    fn document(&self) -> Document {
        let parameter = |(own, overridden): &(Parameter, bool)| Parameter { overridden: *overridden, ..own.clone() };
        Document {
            nodes: self.nodes.iter().map(|(id, node)| (*id, node.clone().into())).collect(),
            parameters: self.parameters.iter().map(parameter).collect(),
            timeline: self.timeline,
            ..Document::default()
        }
    }

    /// For a process that is about to end: it leaves its cache unfreed, as freeing it would only delay that.
    fn run(&self, folder: &Path, progress: &Progress, leave: &mut dyn FnMut(Plan) -> Result<()>) -> Done {
        let document = self.document();
        let mut evaluator = ManuallyDrop::new(Evaluator::default());
        let baked = with_bar(progress, || {
            bake_with_leave(&mut evaluator, &document, registry(), folder, &self.options, progress, leave)
        });
        let error = baked.as_ref().err().map(Error::to_string);
        Done { record: Record::new(self.key, &evaluator, folder, baked.ok(), &mut Checker::default()), error }
    }

    pub fn run_apart(&self, Baker { folder, child }: Baker, guard: &mut Guard, progress: &Progress) -> Done {
        let before = FolderSnapshot::take(folder);
        let outcome = child.and_then(|mut child| {
            let done = self.attend(&mut child, guard, progress);
            let status = child.wait().map_err(Error::from_cause)?;
            done.ok_or_else(|| {
                before.clear_up_after(child.id());
                progress.check().err().unwrap_or_else(|| explain_end(status).into())
            })
        });
        outcome.unwrap_or_else(|error| {
            let sources = self.document().source_inputs(registry());
            Done::failed(self.key, folder, &Vec::from_iter(sources.into_iter().map(|source| source.path)), &error)
        })
    }

    /// `None` if the child ended with no outcome.
    fn attend(&self, child: &mut Child, guard: &mut Guard, progress: &Progress) -> Option<Done> {
        let messages = lines_of(child.stdout.take()?);
        let mut input = child.stdin.take();
        send(input.as_mut()?, self);
        loop {
            match messages.recv_timeout(POLL_INTERVAL) {
                Ok(line) => match parse(&line)? {
                    Message::Done(done) => return Some(done),
                    Message::AsksLeave(plan) => {
                        let refusal = guard.check_bake(&plan, progress).err().map(|error| error.to_string());
                        if let Some(input) = &mut input {
                            send(input, &refusal);
                        }
                    }
                },
                Err(RecvTimeoutError::Disconnected) => return None,
                Err(RecvTimeoutError::Timeout) => {}
            }
            if progress.check().is_err() {
                input = None;
            }
        }
    }
}

/// A child that waits for a job. It gets ready while its parent reads the project, and ends if it is dropped.
pub struct Baker<'a> {
    folder: &'a Path,
    child: Result<Child>,
}

impl<'a> Baker<'a> {
    pub fn start(folder: &'a Path) -> Self {
        let started = Role::Bake.command([folder]).and_then(|mut command| command.stdout(Stdio::piped()).spawn());
        let child = started.map_err(|error| Error::from_cause(error).at("a process for the bake did not start"));
        Self { folder, child }
    }
}

/// The child's side.
pub fn serve() -> anyhow::Result<()> {
    let progress = interruptible();
    let (sender, lines) = mpsc::channel();
    let closed = progress.clone();
    std::thread::spawn(move || {
        for line in std::io::stdin().lines().map_while(Result::ok) {
            sender.send(line).ok();
        }
        closed.cancel();
    });
    // The threads start, list the nodes and read the free memory while the job is on its way.
    rayon::spawn(|| _ = registry());
    rayon::spawn(|| _ = memory::free_at_start());
    let Ok(line) = lines.recv() else { return Ok(()) };
    let job: Job = serde_json::from_str(&line)?;
    let folder = PathBuf::from(std::env::args_os().nth(1).unwrap_or_default());
    let mut ask_leave = move |plan| {
        send(&mut std::io::stdout(), &Message::AsksLeave(plan));
        let answer = lines.recv().ok().and_then(|line| parse::<Option<String>>(&line));
        match answer.ok_or(Error::Cancelled)? {
            Some(refusal) => Err(refusal.into()),
            None => Ok(()),
        }
    };
    let (sender, outcome) = mpsc::channel();
    let own_progress = progress.clone();
    let bake = move || sender.send(job.run(&folder, &own_progress, &mut ask_leave)).is_ok();
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(bake)?;
    // A bake that is left behind ends with this process, and the parent clears up after it.
    let Some(done) = progress.wait_for(&outcome, || true) else { std::process::exit(1) };
    send(&mut std::io::stdout(), &Message::Done(done));
    Ok(())
}

/// A side that has gone away shows in what is read from it.
fn send(pipe: &mut impl Write, message: &impl Serialize) {
    writeln!(pipe, "{}", serde_json::to_string(message).unwrap_or_default()).ok();
}

fn parse<T: DeserializeOwned>(line: &str) -> Option<T> {
    serde_json::from_str(line).ok()
}

fn lines_of(pipe: impl std::io::Read + Send + 'static) -> Receiver<String> {
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || {
        BufReader::new(pipe).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    lines
}
