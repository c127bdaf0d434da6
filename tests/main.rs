//! Tests of the whole program. Those that draw need a Vulkan driver, and fail without one.

mod command_line;
mod editor;
mod program;
mod rendering;
