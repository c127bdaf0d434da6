//! The command line. It exits with 0 on success, 1 for bad input and 2 for bad usage.

mod bake;
mod batch;
mod check;
mod child;
mod inputs;
mod inspect;
mod job;
mod listings;
mod render;
mod report;
mod staging;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand};
use kiln_graph::document::{Document, project};
use kiln_graph::error::suggestion;
use kiln_graph::guard::Guard;
use kiln_nodes::registry;

use child::Role;

/// A node-graph editor for real-time effects. With no command, it opens the editor.
#[derive(Parser)]
#[command(name = "kiln", version, args_conflicts_with_subcommands = true)]
struct Cli {
    /// The project to open, or an image or mesh to try in the example that fits
    project: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Write the files of every export node; needs no display and no GPU
    Bake(bake::Arguments),
    /// Save the viewport's picture or a clip of it, with no window
    Render(render::Arguments),
    /// Describe an image or mesh as Kiln reads it
    Inspect(inspect::Arguments),
    /// Evaluate every node of a project, and list its errors and warnings
    Check(Snapshot),
    /// List the parameters that a project exposes to --set
    Parameters {
        /// The project file
        project: PathBuf,
        /// Print them as JSON
        #[arg(long)]
        json: bool,
    },
    /// List the node types, or describe one
    Nodes {
        /// A node's id, or a word to look for
        filter: Option<String>,
        /// Print them as JSON, with every socket
        #[arg(long)]
        json: bool,
    },
    /// Write the example projects and their assets into a folder
    Examples {
        /// The folder, which is created. Files that are there already are kept
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Write a small playable scene of the examples, for Godot and for three.js
    Showcase {
        /// A new or an empty folder
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Print a script that completes kiln's commands in a shell
    Completions { shell: clap_complete::Shell },
}

impl Command {
    /// The file that it works on, if that may take more memory than there is. A bake starts its own children.
    fn heavy_subject(&self) -> Option<&Path> {
        match self {
            Self::Render(render::Arguments { snapshot, .. }) | Self::Check(snapshot) => Some(&snapshot.project),
            Self::Inspect(arguments) => Some(&arguments.file),
            _ => None,
        }
    }
}

/// A project at a moment, with its parameters set.
#[derive(Args)]
struct Snapshot {
    /// The project file
    project: PathBuf,
    /// Override a parameter that the project exposes; vectors are x,y,z, switches true or false, tables JSON
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = setting)]
    settings: Vec<(String, String)>,
    /// The time to evaluate at; 0 by default, wherever the project's playhead is
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    time: Option<f64>,
}

impl Snapshot {
    fn time(&self) -> f64 {
        self.time.unwrap_or(0.0)
    }

    /// Without `--time` the files are of 0 s, while the editor exports at the playhead. This notes the difference.
    fn tell_of_playhead(&self, document: &Document) {
        if let (None, Ok(playhead)) = (self.time, document.playhead())
            && playhead > 0.0
        {
            eprintln!("note: this is the moment 0 s. For the project's playhead, add --time {playhead}");
        }
    }

    /// The guard keeps the project and its sources, those that `--set` stands in for too.
    fn load(&self) -> Result<(Document, Guard<'static>)> {
        let mut document = project::load(&self.project, registry())?;
        let mut guard = Guard::new(registry());
        guard.keep_project(&self.project);
        guard.keep_sources(&document);
        for (name, value) in &self.settings {
            document.override_parameter(name, value, registry())?;
        }
        guard.keep_sources(&document);
        Ok((document, guard))
    }
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.trim().to_owned(), value.to_owned())).ok_or("write it as NAME=VALUE")
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|time: &f64| time.is_finite() && *time >= 0.0).ok_or("give a number of seconds, 0 or more")
}

/// Prints a line. A reader that has gone away, as `head` does, is no error.
fn print(line: impl std::fmt::Display) {
    writeln!(std::io::stdout(), "{line}").ok();
}

fn print_warnings(warnings: &[String]) {
    warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
}

fn write_examples(folder: &Path) -> Result<()> {
    crate::examples::write_all(folder)?.iter().for_each(|project| print(project.display()));
    Ok(())
}

fn write_showcase(folder: &Path) -> Result<()> {
    let progress = bake::interruptible();
    let games = bake::with_bar(&progress, || crate::showcase::write(&mut Default::default(), folder, &progress))?;
    games.iter().for_each(|game| print(game.display()));
    Ok(())
}

fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "kiln", &mut script);
    print(String::from_utf8(script)?);
    Ok(())
}

/// A mistyped command reads as a project to open, so that clap would blame the word after it.
fn refuse_unknown_command() {
    let Some(word) = std::env::args_os().nth(1).and_then(|word| word.into_string().ok()) else { return };
    let is_a_name = word.starts_with(char::is_alphabetic) && !word.contains(['.', '/', '\\']);
    if is_a_name && word != "help" && !Command::has_subcommand(&word) && !Path::new(&word).exists() {
        let mut cli = Cli::command();
        cli.build();
        let hint = suggestion(&word, cli.get_subcommands().map(clap::Command::get_name));
        cli.error(ErrorKind::InvalidSubcommand, format!("no command is named \"{word}\"; {hint}")).exit();
    }
}

pub fn run() -> ExitCode {
    let outcome = match Role::current() {
        Some(Role::Bake) => job::serve().map(|()| ExitCode::SUCCESS),
        Some(Role::Command) => {
            child::end_with_parent();
            run_here(Cli::parse()).map(|()| ExitCode::SUCCESS)
        }
        None => {
            refuse_unknown_command();
            let cli = Cli::parse();
            match cli.command.as_ref().and_then(Command::heavy_subject) {
                Some(subject) => child::run_command(subject),
                None => run_here(cli).map(|()| ExitCode::SUCCESS),
            }
        }
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run_here(cli: Cli) -> Result<()> {
    match cli.command {
        None => match cli.project {
            Some(path) if !path.exists() => Err(anyhow::anyhow!("{}: there is no such file", path.display())),
            project => crate::editor::run(project),
        },
        Some(Command::Bake(arguments)) if arguments.batch.is_wanted() => batch::run(&arguments),
        Some(Command::Bake(arguments)) => bake::run(&arguments),
        Some(Command::Render(arguments)) => render::run(&arguments),
        Some(Command::Inspect(arguments)) => inspect::run(&arguments),
        Some(Command::Check(snapshot)) => check::run(&snapshot),
        Some(Command::Parameters { project, json }) => listings::parameters(&project, json),
        Some(Command::Nodes { filter, json }) => listings::nodes(filter.as_deref().unwrap_or_default(), json),
        Some(Command::Examples { folder }) => write_examples(&folder),
        Some(Command::Showcase { folder }) => write_showcase(&folder),
        Some(Command::Completions { shell }) => print_completions(shell),
    }
}
