//! An export from the editor. It is the command line's bake, run on the worker so that it shares the cache.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};

use kiln_graph::bake::{Baked, Options, bake};
use kiln_graph::eval::Progress;
use kiln_graph::{Error, Result};
use kiln_nodes::registry;

use crate::editor::session::{Session, Tone};

pub struct Export {
    pub progress: Arc<Progress>,
    folder: PathBuf,
    outcome: Receiver<Result<Baked>>,
}

impl Export {
    pub fn start(ctx: &egui::Context, session: &mut Session, folder: PathBuf) -> Self {
        let (sender, outcome) = mpsc::channel();
        let (document, options) = (session.document().clone(), Options { time: session.time, ..Options::default() });
        let (out, ctx) = (folder.clone(), ctx.clone());
        let progress = session.live.run(move |evaluator, progress| {
            sender.send(bake(evaluator, &document, registry(), &out, &options, progress)).ok();
            ctx.request_repaint();
        });
        Self { progress, folder, outcome }
    }

    /// `None` while it runs. Success and cancellation go to the status bar.
    pub fn finish(&self, session: &mut Session) -> Option<Result<()>> {
        match self.outcome.try_recv() {
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => return Some(Err("internal error: the export stopped".into())),
            Ok(Err(Error::Cancelled)) => session.tell(Tone::Warning, "the export was cancelled, and wrote nothing"),
            Ok(Err(error)) => return Some(Err(error)),
            Ok(Ok(Baked { files, warnings })) => {
                let what = if files.len() > 3 { format!("{} files", files.len()) } else { files.join(", ") };
                let done = format!("Exported {what} to {}", self.folder.display());
                match warnings.first() {
                    None => session.tell(Tone::Done, done),
                    Some(warning) => session.tell(Tone::Warning, format!("{done}. {warning}")),
                }
            }
        }
        Some(Ok(()))
    }
}
