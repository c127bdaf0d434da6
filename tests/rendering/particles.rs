use glam::Vec3;
use kiln::render::ParticleView;
use kiln_graph::eval::Progress;
use kiln_graph::value::{Mesh, Value};
use kiln_nodes::layers::shown_now;
use serde_json::json;

use super::{Studio, difference};
use crate::graphs::chain;

#[test]
fn the_viewport_draws_tumbling_items_where_a_bake_puts_them_and_scrubbing_uploads_nothing() {
    let mesh = chain(&[
        ("mesh.box", json!({})),
        ("particles.emit", json!({"rate": 40, "spread": 70, "velocity": [0, 5, 0]})),
        ("particles.forces", json!({"drag": 0.5})),
        ("particles.ground", json!({})),
        ("particles.flutter", json!({})),
        ("particles.draw", json!({"item": "@1.mesh", "tumble": 300, "size": 0.15})),
    ]);
    let mut studio = Studio::from_above(16.0);
    let early = studio.draw(&mesh);
    let before = studio.renderer.gpu.uploads();
    studio.shot.time = 4000.3;
    let played = studio.draw(&mesh);
    let after = studio.renderer.gpu.uploads();
    assert_eq!((after.buffer_bytes, after.texture_bytes), (before.buffer_bytes, before.texture_bytes));
    let baked = studio.draw(&shown_now(mesh.into(), 4000.3, &Progress::default()).unwrap());
    let [same, other] = [&baked, &early].map(|picture| difference(&played, picture));
    assert!(same < 0.2 * other && other > 0.01, "{same} {other}");
}

#[test]
fn far_sprites_are_thinned_to_the_same_light_and_a_bake_keeps_them_all() {
    // The same area in all, in sprites of about two pixels and of a tenth of one.
    let [near, far] = [(100, 0.2), (40_000, 0.01)].map(|(rate, size)| {
        let emit = json!({"rate": rate, "lifetime": 1, "lifetime_spread": 0, "velocity": [0, 0, 0], "starts_full": true, "shape": "box", "size": [12, 0, 12]});
        let draw = json!({"size": size, "shape": "square", "facing": "flat", "blending": "add", "color": [0.4, 0.4, 0.4], "fade_in": 0, "fade_out": 0});
        chain(&[("particles.emit", emit), ("particles.draw", draw)])
    });
    let mut studio = Studio::from_above(25.0);
    studio.shot.time = 0.3;
    let empty = studio.draw(&Mesh::default());
    let baked = shown_now(far.clone().into(), 0.3, &Progress::default()).unwrap();
    let sides = Vec::from_iter(
        baked.faces.iter().map(|face| baked.positions[face[0] as usize].distance(baked.positions[face[1] as usize])),
    );
    assert!(sides.len() >= 39_999 && sides.iter().all(|side| (0.009..0.015).contains(side)));
    let [near, thinned, whole] = [&near, &far, &*baked].map(|mesh| difference(&studio.draw(mesh), &empty));
    assert!((thinned / whole - 1.0).abs() < 0.12 && thinned > 0.5 * near, "{near} {thinned} {whole}");
}

#[test]
fn a_sprite_faces_the_camera_and_overdraw_heats_up_with_each_layer() {
    let sprites = |rate: u32| {
        let emit =
            json!({"rate": rate, "lifetime": 1, "lifetime_spread": 0, "velocity": [0, 0, 0], "starts_full": true});
        chain(&[("particles.emit", emit), ("particles.draw", json!({"size": 1, "shape": "square", "alpha": 0}))])
    };
    let mut studio = Studio::from_above(5.0);
    let [few, many] = [2, 30].map(|rate| {
        let view = ParticleView { overdraw: true, carried: false };
        let Ok(Value::Mesh(heated)) = view.of(sprites(rate).into()) else { panic!("not a mesh") };
        let picture = studio.draw(&Mesh::clone(&heated));
        [0.45, 0.6].map(|z| studio.color_at(&picture, Vec3::new(0.45, 0.0, z)).x)
    });
    assert!(few[1] + 0.2 < few[0] && few[0] + 0.2 < many[0], "{few:?} {many:?}");
}
