//! When a mesh's mask destroys each part.

use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::Mesh;

use super::effect::VisibilityEffect;

/// What comes later than this many seconds is not looked for.
pub const HORIZON: f64 = 600.0;

/// For each part, the time of the first frame at `rate` in which it has no health. Empty for a mesh with no mask.
pub fn deaths(mesh: &Mesh, rate: f64, progress: &Progress) -> Result<Vec<Option<f64>>> {
    let Some(mask) = mesh.effect::<VisibilityEffect>() else { return Ok(Vec::new()) };
    let mut deaths = vec![None; mask.health.len()];
    for (frame, _) in changes(mask, rate).into_iter().enumerate().filter(|(_, changes)| *changes) {
        progress.check()?;
        let seconds = frame as f64 / rate;
        for (death, health) in deaths.iter_mut().zip(mask.health_at(seconds)) {
            if health == 0.0 {
                death.get_or_insert(seconds);
            }
        }
    }
    Ok(deaths)
}

/// For each frame, whether any health can differ from the frame before.
fn changes(mask: &VisibilityEffect, rate: f64) -> Vec<bool> {
    let mut changes = vec![false; (HORIZON * rate) as usize];
    changes[0] = true;
    for wound in mask.wounds.iter() {
        let [first, end] =
            [(wound.time - wound.span) * rate, wound.time * rate + 2.0].map(|frame| changes.len().min(frame as usize));
        changes[first..end].fill(true);
    }
    for harm in mask.harms.iter().filter(|harm| harm.amount.depends().time) {
        let mut earlier = harm.amount.at(0.0);
        for (frame, changes) in changes.iter_mut().enumerate() {
            let amount = harm.amount.at(frame as f64 / rate);
            *changes |= amount != earlier;
            earlier = amount;
        }
    }
    changes
}
