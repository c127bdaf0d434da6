//! The ways to look at particles that only the viewport has.

use std::sync::Arc;

use kiln_graph::Result;
use kiln_graph::value::Value;
use kiln_nodes::particles;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, clap::Args)]
pub struct ParticleView {
    /// Carry the effect around a figure of eight, to show how its particles trail
    #[arg(long = "carry")]
    pub carried: bool,
    /// Colour each pixel by how many particles are drawn over it
    #[arg(long)]
    pub overdraw: bool,
}

impl ParticleView {
    /// Particles that have not been drawn yet become dots. What has no particles stays as it is.
    pub fn of(self, value: Value) -> Result<Value> {
        let value = if let Value::Particles(recipe) = &value { particles::preview(recipe)? } else { value };
        let Value::Mesh(mut mesh) = value else { return Ok(value) };
        if mesh.with_companions().any(|mesh| mesh.is_drawn_apart()) {
            if self.carried {
                mesh = Arc::new(particles::carried_around(&mesh)?);
            }
            if self.overdraw {
                mesh = Arc::new(particles::overdrawn(&mesh)?);
            }
        }
        Ok(Value::Mesh(mesh))
    }
}
