//! The editor alone. On Windows a program either opens a console or cannot print to one, so the package has both kinds.

#![windows_subsystem = "windows"]

mod allocator;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};

fn open_editor() -> Result<()> {
    let file = std::env::args_os().nth(1).map(PathBuf::from);
    if let Some(file) = &file
        && !file.exists()
    {
        bail!("{}: there is no such file. For the command line, run bin\\kiln.exe.", file.display());
    }
    kiln::editor::run(file)
}

fn main() -> ExitCode {
    allocator::release_when_memory_is_short();
    let Err(error) = open_editor() else { return ExitCode::SUCCESS };
    rfd::MessageDialog::new()
        .set_level(rfd::MessageLevel::Error)
        .set_title("Kiln")
        .set_description(format!("Error: {error:#}"))
        .show();
    ExitCode::FAILURE
}
