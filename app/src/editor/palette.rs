//! The command palette: every command and example, found by typing.

use egui::vec2;

use super::commands::Command;
use super::files::{EXAMPLES, Example, Leave};
use super::search::{Item, Outcome, Search};
use super::{Editor, theme};

#[derive(Clone)]
pub enum Action {
    Run(Command),
    Open(&'static Example),
}

impl Editor {
    pub(super) fn open_palette(&mut self, ctx: &egui::Context) {
        let listed = Command::ALL
            .iter()
            .filter(|&&command| self.can(command) && !matches!(command, Command::Palette | Command::AddOrEnter));
        let commands = listed.map(|&command| Item {
            label: command.label().to_owned(),
            group: command.shortcut_text(ctx),
            color: theme::SLIDER,
            help: "",
            choice: Action::Run(command),
        });
        let examples = EXAMPLES.iter().map(|example| Item {
            label: example.title.to_owned(),
            group: "Example".to_owned(),
            color: theme::ACCENT,
            help: example.summary,
            choice: Action::Open(example),
        });
        self.palette = Some(Search::new(
            ctx.content_rect().center_top() + vec2(-136.0, 90.0),
            "Run a command…",
            commands.chain(examples).collect(),
        ));
    }

    pub(super) fn show_palette(&mut self, ctx: &egui::Context) {
        let Some(mut palette) = self.palette.take() else { return };
        match palette.show(ctx) {
            Outcome::Open => self.palette = Some(palette),
            Outcome::Dismissed => {}
            Outcome::Chosen(Action::Run(command)) => self.run(ctx, command),
            Outcome::Chosen(Action::Open(example)) => {
                self.files.leave(ctx, &mut self.session, Leave::Example(example, None))
            }
        }
    }
}
