//! How far apart to read an offset to find the normals that it gives.
//!
//! A small step finds the slope of a smooth field. In an 8-bit image or a rounding it finds only flats and cliffs, which
//! no triangle shows. Those are read as far apart as the mesh's points are, so the normals lie as the faces do.

use rustc_hash::FxHashSet;

use crate::value::Mesh;
use crate::value::field::{Expr, Field, Op};

/// The faces that are measured.
const SAMPLE: usize = 1024;
/// On a mesh of few faces, the step is at most this many small ones.
const MAX_SMALL_STEPS: f32 = 50.0;

/// Whether it can jump from one place on the mesh to the next.
pub fn is_rough(field: &Field) -> bool {
    let mut rough = FxHashSet::default();
    for term in Field::terms([field]).into_iter().filter(|term| term.varies()) {
        let inherits = term.operands().iter().any(|operand| rough.contains(&operand.key()));
        let is_rough = match term.expr() {
            Expr::Op(Op::Floor | Op::Round | Op::Step | Op::Sign | Op::Fraction | Op::Modulo) => true,
            Expr::Op(Op::Multiply) => inherits && !term.operands().iter().any(Field::is_zero),
            Expr::Call(function) => inherits || !function.is_smooth,
            _ => inherits,
        };
        if is_rough {
            rough.insert(term.key());
        }
    }
    rough.contains(&field.key())
}

/// The usual length of the mesh's edges, and at least `small_step`.
pub fn step_between_points(mesh: &Mesh, small_step: f32) -> f32 {
    let mut lengths = Vec::new();
    for face in (0..mesh.faces.len()).step_by(mesh.faces.len() / SAMPLE + 1) {
        for ends in mesh.faces.points(face).windows(2) {
            lengths.push(mesh.positions[ends[0] as usize].distance(mesh.positions[ends[1] as usize]));
        }
    }
    lengths.sort_by(f32::total_cmp);
    let median = lengths.get(lengths.len() / 2).copied().unwrap_or_default();
    median.max(small_step).min(MAX_SMALL_STEPS * small_step)
}
