//! Fields as an artist sees them: which wires carry one, and how one looks on a mesh.

mod flow;
mod view;

pub use flow::{Carried, Flow};
pub use view::{Fallback, FieldView, Viewer, is_field_view};
