//! Image files.

mod dds;
mod exr;
mod png;
mod read;
mod tiff;
mod write;

pub use read::{EXTENSIONS, decode, load};
pub use write::{Format, encode, portable};
