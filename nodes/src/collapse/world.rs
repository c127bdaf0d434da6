//! The parts in `rapier3d`. Those that stand are fixed shapes, and those that cling together are one body: a clump.

use std::ops::Range;

use glam::{Quat, Vec3};
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use rapier3d::prelude::{
    Aabb, ActiveCollisionTypes, ActiveHooks, ColliderBuilder, ColliderHandle, ContactPair, PhysicsWorld, Pose,
    QueryFilter, RigidBody, RigidBodyBuilder, RigidBodyHandle, RigidBodyType, Rotation, SharedShape, Vector,
};

use super::overlaps::Overlaps;
use super::scene::{EARTH, Scene};
use crate::geometry::boxes::around;
use crate::geometry::hulls::Hull;

/// In place of a shape's number.
const GROUND: u32 = u32::MAX;
/// A part weighs at least this share of the usual one, since a solver crushes what is far lighter than its load.
const LIGHTEST: f32 = 0.1;
/// It stands for the resistance to rolling, which keeps rubble from rolling on.
const SPIN_DAMPING: f32 = 0.4;

pub fn to_rapier(vector: Vec3) -> Vector {
    Vector::from(vector.to_array())
}

pub fn from_rapier(vector: Vector) -> Vec3 {
    Vec3::from(vector.to_array())
}

fn pose(place: Vec3, rotation: Quat) -> Pose {
    Pose::from_parts(to_rapier(place), Rotation::from_array(rotation.to_array()))
}

/// One hull of a part, at rest.
pub struct Shape {
    pub part: u32,
    pub solid: SharedShape,
    pub pose: Pose,
    pub thickness: f32,
}

/// How a body moves.
#[derive(Clone, Copy, Debug, Default)]
pub struct Velocity {
    pub centre: Vec3,
    pub linear: Vec3,
    pub angular: Vec3,
}

impl Velocity {
    pub fn at(&self, point: Vec3) -> Vec3 {
        self.linear + self.angular.cross(point - self.centre)
    }

    /// That of its middle, or of its turning at `radius` if that is more.
    pub fn speed(&self, radius: f32) -> f32 {
        self.linear.length().max(self.angular.length() * radius)
    }

    /// Whether it goes the way that `earlier` went, and faster.
    pub fn outruns(&self, earlier: &Self, radius: f32) -> bool {
        let gain = (self.linear - earlier.linear).dot(earlier.linear);
        gain + (self.angular - earlier.angular).dot(earlier.angular) * radius * radius > 0.0
    }
}

/// Where a body is: the point that lay at `origin` in the mesh is at `place`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Placing {
    origin: Vec3,
    place: Vec3,
    pub rotation: Quat,
}

impl Placing {
    pub fn of(&self, point_at_rest: Vec3) -> Vec3 {
        self.place + self.rotation * (point_at_rest - self.origin)
    }

    /// About how far a point within `radius` of the body's middle can be from where `other` puts it.
    pub fn distance(&self, other: &Self, radius: f32) -> f32 {
        let turn = 2.0 * (self.rotation * other.rotation.inverse()).xyz().length();
        self.place.distance(other.place) + turn * radius
    }
}

pub struct Clump {
    pub parts: Vec<u32>,
    /// No point of it is further from its middle.
    pub radius: f32,
    pub has_broken_off: bool,
    origin: Vec3,
    body: RigidBodyHandle,
}

/// Where a part meets something.
pub struct Touch {
    pub part: u32,
    /// `None` for the ground.
    pub other: Option<u32>,
    pub point: Vec3,
    /// Toward the other.
    pub normal: Vec3,
    pub impulse: f32,
}

pub struct World<'a> {
    scene: &'a Scene<'a>,
    physics: PhysicsWorld,
    /// The solver's origin, in the mesh's space, where floats are finest.
    centre: Vec3,
    /// The median of the parts that fall.
    pub usual_mass: f32,
    shapes: Vec<Shape>,
    colliders: Vec<Option<ColliderHandle>>,
    overlaps: Overlaps,
    /// These two are for each part.
    shapes_of: Vec<Range<usize>>,
    clump_of: Vec<Option<usize>>,
    /// A clump that has broken or gone keeps its number, and has no parts.
    pub clumps: Vec<Clump>,
    /// The clumps that have lost a part, or touched one that has gone.
    disturbed: Vec<usize>,
    /// The clumps that have been frozen since the last step.
    newly_frozen: Vec<usize>,
}

fn solid(hull: &Hull) -> SharedShape {
    let points = Vec::from_iter(hull.points.iter().copied().map(to_rapier));
    let convex = if hull.is_box { None } else { SharedShape::convex_mesh(points, &hull.triangles) };
    convex.unwrap_or_else(|| SharedShape::cuboid(hull.half_size.x, hull.half_size.y, hull.half_size.z))
}

impl<'a> World<'a> {
    /// All parts stand. `moving` are those that will fall, and `unit` is their usual size.
    pub fn new(scene: &'a Scene<'a>, moving: &[u32], unit: f32, progress: &Progress) -> Result<Self> {
        let [min, max] = around(moving.iter().map(|&part| scene.pieces[part as usize].centre));
        let centre = min.midpoint(max).with_y(scene.ground);
        let mut shapes = Vec::new();
        let mut shapes_of = Vec::new();
        for (part, piece) in (0..).zip(&scene.pieces) {
            progress.check()?;
            shapes_of.push(shapes.len()..shapes.len() + piece.hulls.len());
            for hull in &piece.hulls {
                let pose = pose(hull.centre - centre, hull.rotation);
                shapes.push(Shape { part, solid: solid(hull), pose, thickness: 2.0 * hull.half_size.min_element() });
            }
        }
        let mut will_move = vec![false; scene.pieces.len()];
        for &part in moving {
            will_move[part as usize] = true;
        }
        let mut masses = Vec::from_iter(moving.iter().map(|&part| scene.pieces[part as usize].mass));
        masses.sort_by(f32::total_cmp);

        let mut physics = PhysicsWorld::new();
        physics.narrow_phase = super::ground::narrow_phase();
        physics.gravity = Vector::new(0.0, -scene.gravity, 0.0);
        let parameters = &mut physics.integration_parameters;
        parameters.length_unit = unit.min(1.0);
        parameters.normalized_max_corrective_velocity = 1.5;
        // Larger parts fall further, and so faster.
        parameters.normalized_max_linear_velocity = 400.0 * unit.max(1.0) / parameters.length_unit;
        let material = scene.pieces[moving[0] as usize].material;
        let ground = ColliderBuilder::new(SharedShape::halfspace(Vector::Y)).user_data(GROUND.into());
        physics.insert_collider(ground.friction(material.friction).restitution(material.bounce), None);

        let mut world = Self {
            scene,
            physics,
            centre,
            usual_mass: masses[masses.len() / 2],
            colliders: vec![None; shapes.len()],
            overlaps: Overlaps::find(&shapes, &will_move, progress)?,
            shapes,
            shapes_of,
            clump_of: vec![None; scene.pieces.len()],
            clumps: Vec::new(),
            disturbed: Vec::new(),
            newly_frozen: Vec::new(),
        };
        for part in 0..scene.pieces.len() as u32 {
            world.add_colliders(part, centre, None);
        }
        Ok(world)
    }

    fn add_colliders(&mut self, part: u32, origin: Vec3, body: Option<RigidBodyHandle>) {
        let piece = &self.scene.pieces[part as usize];
        let density = piece.material.weight * (LIGHTEST * self.usual_mass / piece.mass).max(1.0);
        // A frozen clump keeps its contacts, which tell what lies on what.
        let collides_with = if body.is_some() { ActiveCollisionTypes::all() } else { ActiveCollisionTypes::default() };
        for (shape, hull) in self.shapes_of[part as usize].clone().zip(&piece.hulls) {
            let is_filtered = self.overlaps.involve(shape as u32);
            let collider = ColliderBuilder::new(self.shapes[shape].solid.clone())
                .position(pose(hull.centre - origin, hull.rotation))
                .density(density)
                .friction(piece.material.friction)
                .restitution(piece.material.bounce)
                .active_hooks(if is_filtered { ActiveHooks::FILTER_CONTACT_PAIRS } else { ActiveHooks::empty() })
                .active_collision_types(collides_with)
                .user_data(shape as u128);
            self.colliders[shape] = Some(self.physics.insert_collider(collider, body));
        }
    }

    /// Takes parts out of the world, and out of their clumps.
    pub fn remove(&mut self, parts: &[u32]) {
        let mut changed = Vec::new();
        for &part in parts {
            self.disturbed.extend(self.clump_of(part));
            for shape in self.shapes_of[part as usize].clone() {
                let Some(collider) = self.colliders[shape].take() else { continue };
                for pair in self.physics.contact_pairs_with(collider) {
                    let clumps =
                        [pair.collider1, pair.collider2].map(|collider| self.clump_of(self.part_of(collider)?));
                    self.disturbed.extend(clumps.into_iter().flatten());
                }
                self.physics.remove_collider(collider);
            }
            changed.extend(self.clump_of[part as usize].take());
        }
        changed.sort_unstable();
        changed.dedup();
        for index in changed {
            let clump = &mut self.clumps[index];
            clump.parts.retain(|&part| self.clump_of[part as usize].is_some());
            if clump.parts.is_empty() {
                self.physics.remove_body(clump.body);
            } else {
                self.physics.bodies[clump.body].recompute_mass_properties_from_colliders(&self.physics.colliders);
            }
        }
    }

    /// Makes a clump of parts that are not in the world. With the default placing, they are where they stood.
    pub fn add_clump(&mut self, parts: Vec<u32>, placing: Placing) -> usize {
        let pieces = || parts.iter().map(|&part| &self.scene.pieces[part as usize]);
        let [min, max] = around(pieces().map(|piece| piece.centre));
        let origin = min.midpoint(max);
        let radius = pieces().map(|piece| piece.centre.distance(origin) + piece.size / 2.0).fold(1e-4, f32::max);
        let at = pose(placing.of(origin) - self.centre, placing.rotation);
        let body = RigidBodyBuilder::dynamic().pose(at).angular_damping(SPIN_DAMPING).gyroscopic_forces_enabled(false);
        let body = self.physics.insert_body(body);
        // Under little gravity, a fall starts slowly enough to be taken for rest.
        self.physics.bodies[body].activation_mut().normalized_linear_threshold *= (self.scene.gravity / EARTH).min(1.0);
        for &part in &parts {
            self.add_colliders(part, origin, Some(body));
            self.clump_of[part as usize] = Some(self.clumps.len());
        }
        self.physics.bodies[body].recompute_mass_properties_from_colliders(&self.physics.colliders);
        self.clumps.push(Clump { parts, radius, has_broken_off: false, origin, body });
        self.clumps.len() - 1
    }

    /// Lets a part that is not in the world pass through these for a moment.
    pub fn let_through(&mut self, part: u32, others: impl Iterator<Item = u32>) {
        for other in others.flat_map(|other| self.shapes_of[other as usize].clone()) {
            for own in self.shapes_of[part as usize].clone() {
                self.overlaps.add(own as u32, other as u32);
            }
        }
    }

    pub fn clump_of(&self, part: u32) -> Option<usize> {
        self.clump_of[part as usize]
    }

    /// `None` for the ground.
    fn part_of(&self, collider: ColliderHandle) -> Option<u32> {
        Some(self.shapes.get(self.physics.colliders.get(collider)?.user_data as usize)?.part)
    }

    fn body(&self, clump: usize) -> &RigidBody {
        &self.physics.bodies[self.clumps[clump].body]
    }

    /// The clumps that have parts and are not at rest.
    pub fn awake(&self) -> Vec<usize> {
        let is_awake = |body: &RigidBody| body.is_dynamic() && !body.is_sleeping();
        (0..self.clumps.len()).filter(|&clump| self.has_parts(clump) && is_awake(self.body(clump))).collect()
    }

    pub fn has_parts(&self, clump: usize) -> bool {
        !self.clumps[clump].parts.is_empty()
    }

    /// It stays where it is, whatever strikes it, until it is thawed.
    pub fn freeze(&mut self, clump: usize) {
        self.physics.bodies[self.clumps[clump].body].set_body_type(RigidBodyType::Fixed, false);
        self.newly_frozen.push(clump);
    }

    /// `rapier` goes on visiting a body that has turned fixed in each step, but not one that was fixed from the start.
    fn replace_body(&mut self, clump: usize) {
        let old = self.body(clump).clone();
        let new = self.physics.insert_body(old.clone());
        for &collider in old.colliders() {
            self.physics.colliders.set_parent(collider, Some(new), &mut self.physics.bodies);
        }
        self.physics.bodies[new].recompute_mass_properties_from_colliders(&self.physics.colliders);
        self.physics.remove_body(std::mem::replace(&mut self.clumps[clump].body, new));
    }

    pub fn is_frozen(&self, clump: usize) -> bool {
        self.has_parts(clump) && self.body(clump).is_fixed()
    }

    pub fn thaw(&mut self, clump: usize) {
        if self.is_frozen(clump) {
            self.physics.bodies[self.clumps[clump].body].set_body_type(RigidBodyType::Dynamic, true);
        }
    }

    /// The clumps that `remove` has changed or taken a neighbour from, since this was last called.
    pub fn take_disturbed(&mut self) -> Vec<usize> {
        let mut clumps = std::mem::take(&mut self.disturbed);
        clumps.sort_unstable();
        clumps.dedup();
        clumps.retain(|&clump| self.has_parts(clump));
        clumps
    }

    /// At least those within `reach` of a clump, some of them several times.
    pub fn clumps_near(&self, clump: usize, reach: f32) -> impl Iterator<Item = usize> {
        let half = Vector::splat(self.clumps[clump].radius + reach);
        let bounds = Aabb::from_half_extents(self.body(clump).translation(), half);
        let found = self.physics.intersect_aabb_conservative(bounds, QueryFilter::new());
        found.filter_map(|(collider, _)| self.clump_of(self.part_of(collider)?))
    }

    pub fn mass(&self, clump: usize) -> f32 {
        self.body(clump).mass()
    }

    pub fn placing(&self, clump: usize) -> Placing {
        let body = self.body(clump);
        let rotation = Quat::from_array(body.rotation().to_array());
        Placing { origin: self.clumps[clump].origin, place: from_rapier(body.translation()) + self.centre, rotation }
    }

    pub fn velocity(&self, clump: usize) -> Velocity {
        let body = self.body(clump);
        let centre = from_rapier(body.center_of_mass()) + self.centre;
        Velocity { centre, linear: from_rapier(body.linvel()), angular: from_rapier(body.angvel()) }
    }

    /// Only a clump that `wakes` starts its wait for sleep anew.
    pub fn set_velocity(&mut self, clump: usize, linear: Vec3, angular: Vec3, wakes: bool) {
        let body = &mut self.physics.bodies[self.clumps[clump].body];
        body.set_linvel(to_rapier(linear), wakes);
        body.set_angvel(to_rapier(angular), wakes);
    }

    pub fn step(&mut self, seconds: f32) {
        self.physics.integration_parameters.dt = seconds;
        self.physics.step_with_events(&self.overlaps, &());
        for clump in std::mem::take(&mut self.newly_frozen) {
            if self.is_frozen(clump) {
                self.replace_body(clump);
            }
        }
    }

    /// Lets shapes that began in one another collide, once they have come apart.
    pub fn forget_overlaps(&mut self) {
        let bounds = |shape: u32| Some(self.physics.colliders[self.colliders[shape as usize]?].compute_aabb());
        for shape in self.overlaps.forget_parted(bounds) {
            if let Some(collider) = self.colliders[shape as usize] {
                self.physics.colliders[collider].set_active_hooks(ActiveHooks::empty());
            }
        }
    }

    /// Where a clump pushed on something in the last step.
    pub fn touches(&self, clump: usize) -> Vec<Touch> {
        let pushing = self.pairs(clump).filter(|(pair, _)| pair.total_impulse_magnitude() > 0.0);
        pushing.filter_map(|(pair, own)| self.touch(pair, own)).collect()
    }

    /// Also where it did not push, as frozen clumps do not.
    pub fn contacts(&self, clump: usize) -> impl Iterator<Item = Touch> {
        let meeting = self.pairs(clump).filter(|(pair, _)| pair.has_any_active_contact());
        meeting.filter_map(|(pair, own)| self.touch(pair, own))
    }

    /// Each with the clump's own collider in it.
    fn pairs(&self, clump: usize) -> impl Iterator<Item = (&ContactPair, ColliderHandle)> {
        let pairs_of = |&own: &ColliderHandle| self.physics.contact_pairs_with(own).map(move |pair| (pair, own));
        self.body(clump).colliders().iter().flat_map(pairs_of)
    }

    fn touch(&self, pair: &ContactPair, own: ColliderHandle) -> Option<Touch> {
        let impulse = pair.total_impulse_magnitude();
        let (manifold, contact) = pair.find_deepest_contact()?;
        let first = self.physics.colliders.get(pair.collider1)?;
        let point = from_rapier(first.position() * contact.local_p1) + self.centre;
        let normal = from_rapier(first.position().rotation * manifold.local_n1);
        let (other, normal) = if own == pair.collider1 { (pair.collider2, normal) } else { (pair.collider1, -normal) };
        Some(Touch { part: self.part_of(own)?, other: self.part_of(other), point, normal, impulse })
    }
}
