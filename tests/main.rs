//! Tests of the whole program. They fail without the Vulkan driver and the tools that `scripts/test` installs.

mod command_line;
mod editor;
mod engines;
mod graphs;
mod program;
mod rendering;
