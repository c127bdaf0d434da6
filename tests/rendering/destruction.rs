use glam::{Vec2, Vec3, vec3};
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Attribute, Domain, Faces, names};
use kiln_nodes::destruction::effect::{VisibilityEffect, health_of_texel};
use kiln_nodes::geometry::shapes::plane;

use super::Studio;

fn with_health(mesh: &Mesh, health: impl Fn(usize) -> u8) -> Mesh {
    let mut mesh = mesh.clone();
    let health = (0..2048).map(|part| health_of_texel(f32::from(health(part)) / 255.0)).collect();
    let mask = VisibilityEffect::new(health, Vec::new(), Default::default(), 0.0);
    kiln_nodes::layers::add(&mut mesh, mask, Vec::new(), None).unwrap();
    mesh
}

fn each_face_a_part(mut mesh: Mesh) -> Mesh {
    mesh.set(names::PART, Attribute::ids(Domain::Face, (0..mesh.faces.len() as u32).collect()));
    mesh
}

#[test]
fn hiding_parts_removes_just_those_and_uploads_only_the_table() {
    const HIDDEN: [usize; 4] = [0, 255, 256, 1024];
    let (mut studio, tiles) = (Studio::from_above(56.0), each_face_a_part(plane(Vec2::splat(33.0), 33, 33)));
    studio.draw(&with_health(&tiles, |_| 255));
    let before = studio.renderer.gpu.uploads();
    let picture = studio.draw(&with_health(&tiles, |part| if HIDDEN.contains(&part) { 0 } else { 255 }));
    let centre = |part: usize| vec3((part % 33) as f32 - 16.0, 0.0, (part / 33) as f32 - 16.0);
    assert_eq!(
        (0..33 * 33).filter(|&part| studio.color_at(&picture, centre(part)).x < 0.4).collect::<Vec<_>>(),
        HIDDEN
    );
    let after = studio.renderer.gpu.uploads();
    assert_eq!((after.buffer_bytes - before.buffer_bytes, after.texture_bytes - before.texture_bytes), (0, 2048 * 4));
}

#[test]
fn a_hurt_part_cracks_and_stays_solid_until_it_goes_with_its_shadow() {
    let square =
        |half: f32, y: f32| [(-half, -half), (-half, half), (half, half), (half, -half)].map(|(x, z)| vec3(x, y, z));
    let mesh =
        each_face_a_part(Mesh::new([square(3.0, 0.0), square(0.5, 2.0)].concat(), Faces::uniform(4, (0..8).collect())));
    let mut studio = Studio::from_above(12.0);
    let [whole, hurt, dying, dead] = [255, 100, 32, 0].map(|health| {
        let picture = studio.draw(&with_health(&mesh, |part| if part == 1 { health } else { 255 }));
        let mean = |at: Vec3| {
            (0..49)
                .map(|k| studio.color_at(&picture, at + 0.05 * vec3((k % 7 - 3) as f32, 0.0, (k / 7 - 3) as f32)).x)
                .sum::<f32>()
                / 49.0
        };
        (mean(vec3(0.0, 2.0, 0.0)), mean(vec3(1.17, 0.0, -1.53)))
    });
    assert!(dying.0 < hurt.0 && hurt.0 < whole.0 - 0.03 && (hurt.1 - whole.1).abs() < 0.01, "{whole:?} {hurt:?}");
    assert!((whole.1 - dying.1).abs() < 0.01 && dying.1 < dead.1 - 0.1, "{whole:?} {dying:?} {dead:?}");
}
