//! Contacts between the ground and a hull. `parry` takes four corners of the face that looks down most, and a rough
//! piece's lowest corners are often on other faces, so it would sink in and tremble. These are all its low corners.

use rapier3d::parry::query::details::{NormalConstraints, ShapeCastOptions};
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifold, ContactManifoldsWorkspace, DefaultQueryDispatcher, NonlinearRigidMotion,
    PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit, ShapeDistance, ShapeIntersection, TrackedContact,
    Unsupported,
};
use rapier3d::parry::shape::{ConvexPolyhedron, HalfSpace, PackedFeatureId, Shape};
use rapier3d::prelude::{ContactData, ContactManifoldData, NarrowPhase, Pose, Vector};

type Manifold = ContactManifold<ContactManifoldData, ContactData>;

/// It leaves every other query to the next in its chain.
struct GroundContacts;

pub fn narrow_phase() -> NarrowPhase {
    NarrowPhase::with_query_dispatcher(GroundContacts.chain(DefaultQueryDispatcher))
}

/// `pose` is the hull's, as the ground has it. Where `is_flipped`, the hull is the first of the pair.
fn find(ground: &HalfSpace, hull: &ConvexPolyhedron, pose: &Pose, reach: f32, is_flipped: bool, found: &mut Manifold) {
    let earlier = std::mem::take(&mut found.points);
    for (index, &corner) in (0..).zip(hull.points()) {
        let placed = pose * corner;
        let height = placed.dot(ground.normal);
        if height <= reach {
            let below = placed - ground.normal * height;
            let (plane, vertex) = (PackedFeatureId::face(0), PackedFeatureId::vertex(index));
            found.points.push(TrackedContact::flipped(below, corner, plane, vertex, height, is_flipped));
        }
    }
    let down = pose.rotation.inverse() * -ground.normal;
    (found.local_n1, found.local_n2) = if is_flipped { (down, ground.normal) } else { (ground.normal, down) };
    found.match_contacts(&earlier);
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for GroundContacts {
    fn contact_manifolds(
        &self,
        pose: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        reach: f32,
        manifolds: &mut Vec<Manifold>,
        _: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        let is_flipped = first.as_halfspace().is_none();
        let (ground, hull) = if is_flipped { (second, first) } else { (first, second) };
        let (ground, hull) = ground.as_halfspace().zip(hull.as_convex_polyhedron()).ok_or(Unsupported)?;
        let pose = if is_flipped { pose.inverse() } else { *pose };
        manifolds.resize_with(1, Manifold::new);
        find(ground, hull, &pose, reach, is_flipped, &mut manifolds[0]);
        Ok(())
    }

    fn contact_manifold_convex_convex(
        &self,
        _: &Pose,
        _: &dyn Shape,
        _: &dyn Shape,
        _: Option<&dyn NormalConstraints>,
        _: Option<&dyn NormalConstraints>,
        _: f32,
        _: &mut Manifold,
    ) -> Result<(), Unsupported> {
        Err(Unsupported)
    }
}

impl QueryDispatcher for GroundContacts {
    fn intersection_test(&self, _: &Pose, _: &dyn Shape, _: &dyn Shape) -> Result<ShapeIntersection, Unsupported> {
        Err(Unsupported)
    }

    fn distance(&self, _: &Pose, _: &dyn Shape, _: &dyn Shape) -> Result<ShapeDistance, Unsupported> {
        Err(Unsupported)
    }

    fn contact(&self, _: &Pose, _: &dyn Shape, _: &dyn Shape, _: f32) -> Result<Option<Contact>, Unsupported> {
        Err(Unsupported)
    }

    fn closest_points(&self, _: &Pose, _: &dyn Shape, _: &dyn Shape, _: f32) -> Result<ClosestPoints, Unsupported> {
        Err(Unsupported)
    }

    fn cast_shapes(
        &self,
        _: &Pose,
        _: Vector,
        _: &dyn Shape,
        _: &dyn Shape,
        _: ShapeCastOptions,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        Err(Unsupported)
    }

    fn cast_shapes_nonlinear(
        &self,
        _: &NonlinearRigidMotion,
        _: &dyn Shape,
        _: &NonlinearRigidMotion,
        _: &dyn Shape,
        _: f32,
        _: f32,
        _: bool,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        Err(Unsupported)
    }
}
