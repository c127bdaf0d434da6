//! Where each part is and what shape it has.
//!
//! A spot is a place where a part can be found. Spot n is where part n stands. After a collapse there are as many
//! again, for where each comes to rest. A part's own space has its origin at the middle of its box.

use glam::{Affine3A, Quat, Vec3};
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::Mesh;
use kiln_shaders::engines::Engine;

use crate::collapse::PartMotion;
use crate::game::Tables;
use crate::geometry::boxes::{around, corners_of, is_empty};
use crate::geometry::hulls;
use crate::geometry::parts::Parts;

const SPOTS_A_LEAF: usize = 4;
/// A part's box is grown by this share of its diagonal, so that it holds a point where a ray has hit its hull.
const SLACK: f32 = 0.02;

/// `motions` is empty for a mesh with no collapse.
pub fn add(
    tables: &mut Tables,
    standing: &Mesh,
    parts: &Parts,
    motions: &[Option<PartMotion>],
    progress: &Progress,
) -> Result<()> {
    let engine = tables.engine;
    let bounds = parts.bounds(standing);
    let middles =
        Vec::from_iter(bounds.iter().map(|&own| if is_empty(own) { Vec3::ZERO } else { own[0].midpoint(own[1]) }));
    let mut roots = Vec::new();
    for (triangles, &middle) in parts.triangles(standing).iter().zip(&middles) {
        progress.check()?;
        let places = triangles.iter().map(|corners| corners.map(|point| standing.positions[point as usize] - middle));
        let root = tables.add_surface(places).root;
        let [min, max] = &mut tables.trees.boxes[root as usize];
        let slack = SLACK * min.distance(*max);
        *min -= slack;
        *max += slack;
        roots.push(root);
    }

    // Where each part's hulls start, and where each hull's points do. Both have one more entry, for the end.
    let mut first_hulls = vec![0];
    let mut first_hull_points = vec![0];
    let mut hull_points = Vec::new();
    let usual_length = hulls::usual_length(parts.bounds(standing));
    for (hulls, &middle) in hulls::of_parts(standing, parts, usual_length, progress)?.iter().zip(&middles) {
        for hull in hulls {
            hull_points.extend(hull.corners().map(|corner| engine.place(corner - middle)));
            first_hull_points.push(hull_points.len() as u32);
        }
        first_hulls.push(first_hull_points.len() as u32 - 1);
    }
    tables.integers("first_hulls", first_hulls);
    tables.integers("first_hull_points", first_hull_points);
    tables.vectors("hull_points", hull_points);

    let landed = |motion: &Option<PartMotion>| motion.map_or(Affine3A::IDENTITY, |own| own.transform_at(own.span()[1]));
    let moves = middles.iter().map(|_| Affine3A::IDENTITY).chain(motions.iter().map(landed));
    let mut spots = Vec::new();
    for (spot, moved) in moves.enumerate() {
        let part = spot % middles.len();
        let place = engine.place(moved.transform_point3(middles[part]));
        let rotation = in_engine(moved.to_scale_rotation_translation().1.normalize(), engine);
        tables.vectors("spot_places", [place]);
        tables.vectors("spot_axes", [rotation.xyz()]);
        tables.numbers("spot_scalars", [rotation.w.into()]);
        if !is_empty(bounds[part]) {
            let box_corners = corners_of(tables.trees.boxes[roots[part] as usize]);
            spots.push((around(box_corners.map(|corner| place + rotation * corner)), spot as u32));
        }
    }
    roots.push(tables.trees.add(&mut spots, SPOTS_A_LEAF, 0) as u32);
    tables.integers("part_roots", roots);
    tables.integers("spot_items", spots.iter().map(|(_, spot)| *spot));
    Ok(())
}

/// A mirror turns the other way round.
fn in_engine(rotation: Quat, engine: Engine) -> Quat {
    let axis = Vec3::from(engine.direction(rotation.xyz().into()));
    Quat::from_vec4((if engine.is_mirror() { -axis } else { axis }).extend(rotation.w))
}
