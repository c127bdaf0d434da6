//! Trees of a known shape, each with something that misleads.

mod bark;
mod digits;
mod hits;
mod leaves;
mod model;
