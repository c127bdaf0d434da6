//! What layers do, as fields that call the library.

pub mod bend;
pub mod displace;
pub mod frames;
pub mod lava;
mod lava_surroundings;
pub mod visibility;

use kiln_graph::Result;
use kiln_graph::value::field::{Field, Op};
use kiln_graph::value::layer::{Effect, Fields, Layer, Motion};
use kiln_graph::value::{Footprint, Mesh, Stored};

use crate::table::Table;

/// An artist's own fields.
#[derive(Clone, Debug)]
pub struct FieldEffect {
    pub name: &'static str,
    pub fields: Fields,
}

impl Effect for FieldEffect {
    fn name(&self) -> &'static str {
        self.name
    }

    fn fields(&self, _: &Mesh, _: &Layer) -> Result<Fields> {
        Ok(self.fields.clone())
    }

    fn hides_colors(&self) -> bool {
        matches!(self.fields.motion, Motion::Still)
    }

    fn follows_time(&self) -> bool {
        let Fields { motion, color, emission, roughness, metallic, alpha, normal, kept, .. } = &self.fields;
        let moves = matches!(motion, Motion::Stretch { offset, .. } if offset.depends().time);
        let surface = [color, emission, roughness, metallic, alpha, normal, kept];
        moves || surface.into_iter().flatten().any(|field| field.depends().time)
    }
}

impl Stored for FieldEffect {
    fn measure(&self, footprint: &mut Footprint) {
        footprint.other_bytes += size_of::<Self>();
    }
}

/// The entry that a table UV names.
fn table_entry(table: Table, uv: &Field) -> Field {
    let size = table.size();
    let column = (uv.component(0) * Field::number(size.x)).then(Op::Floor);
    let row = (uv.component(1) * Field::number(size.y)).then(Op::Floor);
    row * Field::number(size.x) + column
}
