//! Image files.

mod exr;
mod png;
mod read;
mod write;

pub use read::{EXTENSIONS, decode, load};
pub use write::{Format, encode, portable};
