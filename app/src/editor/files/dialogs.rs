//! The questions that opening, saving and exporting ask, and what follows each answer.

use std::path::PathBuf;

use egui::{Align, Button, Context, Layout, ViewportCommand};
use kiln_graph::Error;
use kiln_graph::document::Socket;
use kiln_graph::text::counted;
use kiln_nodes::formats::{extension, mesh};
use kiln_nodes::registry;

use super::autosave::Orphan;
use super::chooser::{self, Chooser};
use super::job::{Job, relinking};
use super::{Files, Leave, PROJECT, dropped, sharing};
use crate::editor::session::{Session, Tone};
use crate::editor::widgets::{Outcome, capitalized, dialog};
use crate::share::Recording;

/// How many folders down a search for missing files goes.
const SEARCH_DEPTH: usize = 12;

/// What a chosen path is for.
pub enum Purpose {
    Open,
    Save(Option<Leave>),
    Export,
    ExportLive,
    Showcase,
    Search,
    Source(Socket),
    Environment,
    Stage,
    Record(Box<Recording>),
}

pub enum Dialog {
    Choose(Box<Chooser>, Purpose),
    Unsaved(Leave),
    /// A save would replace a file that the user may not know of, for the reason given.
    Replace(PathBuf, &'static str, Option<Leave>),
    Share(Box<sharing::Form>),
    ReplaceRecording(Box<Recording>),
    /// An export would ship the clicks that tried the effect out.
    Trials,
    /// The editor is to close once the export has ended.
    Closing,
    Recover(Box<Orphan>),
    Failure(&'static str, Error),
}

impl Files {
    /// Shows the open dialog, and follows up on it and on the export.
    pub fn show(&mut self, ctx: &Context, session: &mut Session) {
        if ctx.input(|input| input.viewport().close_requested())
            && !self.may_close
            && (session.has_unsaved_changes() || self.export.is_some())
        {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            self.leave(ctx, session, Leave::Quit);
        }
        if let Some((outcome, failure)) = self.export.as_ref().and_then(|job| Some((job.finish(session)?, job.failure)))
        {
            self.export = None;
            (outcome == Ok(true)).then(|| self.save(ctx, session, None));
            self.report(failure, outcome.map(drop));
            ctx.request_repaint();
        }
        self.follow(ctx, session);
        self.autosave.follow(ctx, session);
        let Some(dialog) = self.dialog.take() else { return };
        match dialog {
            Dialog::Choose(mut chooser, purpose) => match chooser.show(ctx) {
                Outcome::Open => return self.dialog = Some(Dialog::Choose(chooser, purpose)),
                Outcome::Dismissed => {}
                Outcome::Chosen(path) => self.use_path(ctx, session, path, purpose),
            },
            Dialog::Unsaved(leave) => {
                let title = format!("Save the changes to {}?", session.name);
                match message(ctx, &title, "They are lost if you don't.", &["Save", "Don't Save", "Cancel"]) {
                    None => return self.dialog = Some(Dialog::Unsaved(leave)),
                    Some(0) => self.save(ctx, session, Some(leave)),
                    Some(1) => self.leave_now(ctx, session, leave),
                    Some(_) => {}
                }
            }
            Dialog::Replace(path, reason, then) => {
                match message(ctx, &format!("Replace {}?", path.display()), reason, &["Replace", "Cancel"]) {
                    None => return self.dialog = Some(Dialog::Replace(path, reason, then)),
                    Some(0) => self.write(ctx, session, path, then),
                    Some(_) => {}
                }
            }
            Dialog::Share(mut form) => match form.show(ctx, session) {
                Outcome::Open => return self.dialog = Some(Dialog::Share(form)),
                Outcome::Dismissed => {}
                Outcome::Chosen(()) => self.ask_where_to_record(ctx, session, *form),
            },
            Dialog::ReplaceRecording(recording) => {
                let title = format!("Replace {}?", recording.out.display());
                match message(ctx, &title, "That file exists.", &["Replace", "Cancel"]) {
                    None => return self.dialog = Some(Dialog::ReplaceRecording(recording)),
                    Some(0) => self.record(ctx, session, *recording),
                    Some(_) => {}
                }
            }
            Dialog::Trials => {
                let title = format!("Export your {} too?", counted(session.trial_count(), "click"));
                let text = "Each click in the viewport has become an event in the graph. If they are kept, a game \
                            starts with those up to the playhead, and plays the others on its timeline.";
                const KEEP: &str = "Keep and Export";
                const REMOVE: &str = "Remove and Export";
                // Enter keeps pours and damage, which may be meant as part of the effect. It removes impacts,
                // which a game adds as it plays.
                let buttons =
                    if session.has_tried_only_impacts() { [REMOVE, KEEP, "Cancel"] } else { [KEEP, REMOVE, "Cancel"] };
                match message(ctx, &title, text, &buttons).map(|index| buttons[index]) {
                    None => return self.dialog = Some(Dialog::Trials),
                    Some(KEEP) => session.keep_trials(),
                    Some(REMOVE) => session.remove_trials(),
                    Some(_) => return ctx.request_repaint(),
                }
                self.export_again(ctx, session);
            }
            Dialog::Closing if self.export.is_none() => self.leave_now(ctx, session, Leave::Quit),
            Dialog::Closing => {
                if message(ctx, "Finishing the export", "Kiln closes when it is done.", &["Stay Open"]).is_none() {
                    return self.dialog = Some(Dialog::Closing);
                }
            }
            Dialog::Recover(orphan) => {
                let text = "Kiln closed before these changes were saved.";
                match message(ctx, &format!("Recover {}?", orphan.origin.name), text, &["Recover", "Discard", "Later"])
                {
                    None => return self.dialog = Some(Dialog::Recover(orphan)),
                    Some(0) => self.leave(ctx, session, Leave::Recovered(orphan)),
                    Some(1) => {
                        orphan.discard();
                        self.offer_recovery(session);
                    }
                    Some(_) => {}
                }
            }
            Dialog::Failure(title, error) => {
                if message(ctx, title, &capitalized(&error.to_string()), &["Close"]).is_none() {
                    return self.dialog = Some(Dialog::Failure(title, error));
                }
            }
        }
        ctx.request_repaint();
    }

    fn use_path(&mut self, ctx: &Context, session: &mut Session, path: PathBuf, purpose: Purpose) {
        match purpose {
            Purpose::Open => self.leave(ctx, session, Leave::Project(path)),
            Purpose::Save(then) => match chooser::with_extension(path.clone(), PROJECT[0]) {
                // The system's dialog asked only about the name as it was typed.
                full if full != path && full.exists() => {
                    self.dialog = Some(Dialog::Replace(full, "That file exists.", then))
                }
                full => self.write(ctx, session, full, then),
            },
            Purpose::Source(socket) => {
                // Files that went missing together have mostly moved together.
                let mut paths = path
                    .parent()
                    .map(|folder| session.document().find_missing(folder, 0, registry()))
                    .unwrap_or_default();
                // A file that was missing is the same model, in another place.
                let old = session.value(&socket).as_str().map(PathBuf::from).unwrap_or_default();
                let is_another = old != path && (old.as_os_str().is_empty() || old.exists());
                let is_model = mesh::EXTENSIONS.contains(&&*extension(&path));
                let mut edits =
                    if is_another && is_model { dropped::clearing_events(session, socket.node) } else { Vec::new() };
                paths.push((socket, path));
                edits.extend(relinking(paths));
                session.edit_all("Choose File", edits);
            }
            Purpose::Stage => dropped::use_stage(session, &path),
            Purpose::Environment => dropped::use_environment(session, &path),
            Purpose::Record(recording) => self.record_to(ctx, session, recording, path),
            Purpose::Search => {
                let found = session.document().find_missing(&path, SEARCH_DEPTH, registry());
                let (count, missing) = (
                    found.len(),
                    session.document().source_inputs(registry()).iter().filter(|source| source.is_missing()).count(),
                );
                session.edit_all("Relink", relinking(found));
                session.tell(
                    if count == missing { Tone::Done } else { Tone::Warning },
                    format!("Found {count} of {missing} missing files"),
                );
            }
            Purpose::Showcase => self.export = Some(Job::showcase(ctx, session, path)),
            Purpose::ExportLive => {
                self.remember(session, Some(path));
                self.export_live(ctx, session);
            }
            Purpose::Export => {
                self.remember(session, Some(path));
                self.export_again(ctx, session);
            }
        }
    }
}

/// A question with buttons. Enter picks the first, and Escape the last.
fn message(ctx: &Context, title: &str, text: &str, buttons: &[&str]) -> Option<usize> {
    let modal = dialog(ctx, "message").show(ctx, |ui| {
        ui.set_width(420.0);
        ui.heading(title);
        ui.add(egui::Label::new(text).selectable(true));
        ui.add_space(8.0);
        let row = ui.allocate_ui_with_layout([420.0, 24.0].into(), Layout::right_to_left(Align::Center), |ui| {
            let mut chosen = ui.input(|input| input.key_pressed(egui::Key::Enter)).then_some(0);
            for (index, &label) in buttons.iter().enumerate() {
                chosen = ui.add(Button::new(label).selected(index == 0)).clicked().then_some(index).or(chosen);
            }
            chosen
        });
        row.inner
    });
    modal.inner.or(modal.should_close().then_some(buttons.len() - 1))
}
