//! The corners of a mesh's box, as constants that stay marked, so that an attached effect can measure the game's model.

use glam::Vec3;

use super::{Expr, Field, Function, Meaning, Uniform};

/// Each is named after the uniform that takes its place. No shader calls one, since its argument is a constant.
static CORNERS: [Function; 2] = [corner("kiln_least"), corner("kiln_greatest")];

const fn corner(name: &'static str) -> Function {
    Function {
        name,
        result: &[("", 3)],
        on_cpu: Some(|numbers, _, result| result.copy_from_slice(numbers)),
        is_smooth: true,
        ..Function::PLAIN
    }
}

impl Field {
    pub fn extent([least, greatest]: [Vec3; 2]) -> [Self; 2] {
        [Self::call(&CORNERS[0], [Self::triple(least)]), Self::call(&CORNERS[1], [Self::triple(greatest)])]
    }

    /// This field, with a uniform that a player sets in place of each corner.
    pub fn measuring_host(&self) -> Self {
        self.rewritten(Self::extent_uniform)
    }

    /// For a corner that [`Self::extent`] gave: the uniform by which a player sets it.
    pub fn extent_uniform(&self) -> Option<Self> {
        let Expr::Call(function) = self.expr() else { return None };
        let is_corner = CORNERS.iter().any(|corner| corner.name == function.name);
        is_corner.then(|| Uniform::vector(function.name, Meaning::Metres, self.at(0.0).truncate()))
    }
}
