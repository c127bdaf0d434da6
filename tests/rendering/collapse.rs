use kiln_nodes::collapse;
use std::path::Path;
use std::sync::Arc;

use glam::{Vec3, vec3};
use kiln::render::Camera;
use kiln_graph::document::project;
use kiln_graph::eval::{Evaluator, Progress};
use kiln_graph::value::mesh::{Attribute, Domain, Faces, names};
use kiln_graph::value::{Mesh, Value};
use kiln_nodes::collapse::SupportSettings;
use kiln_nodes::layers::{self};
use kiln_nodes::registry;

use super::{Studio, difference};

/// The preset's tower after its last damage, without dust, and a camera on it.
fn tower() -> (Mesh, Studio) {
    let document =
        project::load(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../projects/collapse.kiln"), registry()).unwrap();
    let (mut evaluator, progress) = (Evaluator::default(), Progress::default());
    let mut evaluation = evaluator.begin(&document, registry(), 1.0, &progress);
    let Value::Mesh(mesh) = evaluation.output(document.view.as_ref().unwrap()).unwrap() else { panic!("not a mesh") };
    let mut studio = Studio::from_above(1.0);
    studio.shot.camera = Camera { focus: Vec3::Y * 5.0, distance: 24.0, yaw: 0.5, pitch: 0.3 };
    (Mesh { companions: Vec::new(), ..Mesh::clone(&mesh) }, studio)
}

#[test]
fn the_shader_moves_parts_as_the_cpu_does_and_scrubbing_uploads_nothing() {
    let (mesh, mut studio) = tower();
    let standing = studio.draw(&mesh);
    let before = studio.renderer.gpu.uploads();
    let pictures = [6.0, 2.95].map(|time| {
        studio.shot.time = time;
        studio.draw(&mesh)
    });
    let after = studio.renderer.gpu.uploads();
    assert_eq!((after.buffer_bytes, after.texture_bytes), (before.buffer_bytes, before.texture_bytes));
    let posed = studio.draw(&layers::pose_at(Arc::new(mesh), 2.95, &Progress::default()).unwrap());
    let [same, moved] = [&posed, &standing].map(|other| difference(&pictures[1], other));
    assert!(same < 0.15 * moved && moved > 0.01, "{same} {moved}");
}

#[test]
fn what_would_fall_without_the_lit_part_turns_red() {
    let square =
        |half: f32, y: f32| [(-half, -half), (-half, half), (half, half), (half, -half)].map(|(x, z)| vec3(x, y, z));
    // The two upper ones float, so each is tied to the one below it.
    let mut mesh = Mesh::new(
        [square(3.0, 0.0), square(2.0, 0.3), square(1.0, 0.5)].concat(),
        Faces::uniform(4, (0..12).collect()),
    );
    let names = ["ground", "middle", "top"].map(String::from).to_vec();
    mesh.set(names::PART, Attribute::labelled(Domain::Face, vec![0, 1, 2], names.into()));
    collapse::add_support(&mut mesh, &SupportSettings::default(), &Progress::default()).unwrap();
    let mut studio = Studio::from_above(12.0);
    let model = studio.models.of_mesh(Arc::new(mesh.clone()));
    model.find_bonds(&Progress::default()).unwrap();
    for (lit, wanted) in [(0, [false, true, true]), (1, [false, false, true]), (2, [false; 3])] {
        studio.shot.lit_parts = [lit, lit + 1];
        let picture = studio.draw(&mesh);
        let colors =
            [vec3(-2.5, 0.0, 0.0), vec3(-1.5, 0.3, 0.0), vec3(0.0, 0.5, 0.0)].map(|at| studio.color_at(&picture, at));
        assert_eq!(colors.map(|color| color.x > color.y + 0.15 && color.z >= color.y), wanted, "{colors:?}");
    }
}
