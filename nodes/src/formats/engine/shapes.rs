//! Where each part is and what shape it has, in an engine's axes and units.
//!
//! A spot is a place where a part can be found. Spot n is where part n stands. After a collapse there are as many
//! again, for where each comes to rest. A part's own space has its origin at the middle of its box.

use glam::{Affine3A, BVec3, Quat, Vec3};
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::Mesh;
use kiln_shaders::engines::Engine;
use rustc_hash::FxHashMap;

use super::tree::Trees;
use crate::geometry::boxes::{Bounds, around, is_empty};
use crate::geometry::hulls;
use crate::geometry::parts::Parts;
use crate::layers::PartMotion;

const SPOTS_A_LEAF: usize = 4;
const TRIANGLES_A_LEAF: usize = 16;
/// A part's box is grown by this share of its diagonal, so that it holds a point where a ray has hit its hull.
const SLACK: f32 = 0.02;

#[derive(Default)]
pub struct Shapes {
    /// For each spot, the part's place and then its rotation.
    pub poses: Vec<[f32; 7]>,
    /// A tree over each part's triangles, in its own space, and one over the spots.
    pub trees: Trees,
    /// Each part's tree, and last the spots'.
    pub roots: Vec<u32>,
    pub spots: Vec<u32>,
    /// Counter-clockwise from outside in the engine's own coordinates, even where those are a mirror of Kiln's.
    pub triangles: Vec<[u32; 3]>,
    pub points: Vec<Vec3>,
    /// Where each part's hulls start, and where each hull's points do. Both have one more entry, for the end.
    pub first_hulls: Vec<u32>,
    pub first_hull_points: Vec<u32>,
    pub hull_points: Vec<Vec3>,
}

impl Shapes {
    /// `motions` is empty for a mesh with no collapse.
    pub fn new(
        standing: &Mesh,
        parts: &Parts,
        motions: &[Option<PartMotion>],
        engine: Engine,
        progress: &Progress,
    ) -> Result<Self> {
        let bounds = parts.bounds(standing);
        let middle = |own: &Bounds| if is_empty(*own) { Vec3::ZERO } else { own[0].midpoint(own[1]) };
        let middles = Vec::from_iter(bounds.iter().map(middle));
        let mut shapes = Self { first_hulls: vec![0], first_hull_points: vec![0], ..Self::default() };
        for (triangles, &middle) in parts.triangles(standing).iter().zip(&middles) {
            progress.check()?;
            shapes.add_surface(triangles, |point| engine.place(standing.positions[point as usize] - middle), engine);
        }
        for (hulls, &middle) in hulls::of_parts(standing, parts, progress)?.iter().zip(&middles) {
            for hull in hulls {
                shapes.hull_points.extend(hull.corners().map(|corner| engine.place(corner - middle)));
                shapes.first_hull_points.push(shapes.hull_points.len() as u32);
            }
            shapes.first_hulls.push(shapes.first_hull_points.len() as u32 - 1);
        }

        let landed =
            |motion: &Option<PartMotion>| motion.map_or(Affine3A::IDENTITY, |own| own.transform_at(own.span()[1]));
        let moves = middles.iter().map(|_| Affine3A::IDENTITY).chain(motions.iter().map(landed));
        let mut spots = Vec::new();
        for (spot, moved) in moves.enumerate() {
            let part = spot % middles.len();
            let place = engine.place(moved.transform_point3(middles[part]));
            let rotation = in_engine(moved.to_scale_rotation_translation().1.normalize(), engine);
            shapes.poses.push([place.x, place.y, place.z, rotation.x, rotation.y, rotation.z, rotation.w]);
            if !is_empty(bounds[part]) {
                let own = corners(shapes.trees.boxes[shapes.roots[part] as usize]);
                spots.push((around(own.map(|corner| place + rotation * corner)), spot as u32));
            }
        }
        shapes.roots.push(shapes.trees.add(&mut spots, SPOTS_A_LEAF, &mut shapes.spots) as u32);
        Ok(shapes)
    }

    fn add_surface(&mut self, triangles: &[[u32; 3]], place_of: impl Fn(u32) -> Vec3, engine: Engine) {
        // Copies of a point along seams and hard edges are one here.
        let mut numbers = FxHashMap::default();
        let mut items = Vec::new();
        for triangle in triangles {
            let mut places = triangle.map(&place_of);
            if is_mirror(engine) {
                places.reverse();
            }
            let points = places.map(|place| {
                *numbers.entry(place.to_array().map(f32::to_bits)).or_insert_with(|| {
                    self.points.push(place);
                    self.points.len() as u32 - 1
                })
            });
            items.push((around(places), points));
        }
        let root = self.trees.add(&mut items, TRIANGLES_A_LEAF, &mut self.triangles);
        let [min, max] = self.trees.boxes[root];
        let slack = SLACK * min.distance(max);
        self.trees.boxes[root] = [min - slack, max + slack];
        self.roots.push(root as u32);
    }
}

fn is_mirror(engine: Engine) -> bool {
    matches!(engine, Engine::Unity | Engine::Unreal)
}

/// A mirror turns the other way round.
fn in_engine(rotation: Quat, engine: Engine) -> Quat {
    let axis = Vec3::from(engine.direction(rotation.xyz().into()));
    Quat::from_vec4((if is_mirror(engine) { -axis } else { axis }).extend(rotation.w))
}

fn corners([min, max]: Bounds) -> [Vec3; 8] {
    std::array::from_fn(|index| Vec3::select(BVec3::new(index & 1 != 0, index & 2 != 0, index & 4 != 0), max, min))
}
