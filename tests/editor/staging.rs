//! The light, what is saved of the view, pictures and clips, and the bars around the picture.

use egui::accesskit::Role;
use egui::{Key, Modifiers, PointerButton, vec2};
use egui_kittest::kittest::Queryable;
use kiln::render::light::{Environment, Stage, Sun};
use serde_json::json;

use super::Artist;
use crate::program::{files_in, succeed};
use crate::sharing::gif_frames;

/// A box that rises for a second, as far as a game says.
fn with_rising_box() -> Artist {
    let keys = json!([{"time": 0, "value": 0}, {"time": 1, "value": 0.5}]);
    Artist::with_nodes(
        "4.mesh",
        json!([
            {"id": 1, "type": "mesh.box"},
            {"id": 2, "type": "field.game_value", "values": {"name": "rise"}, "keyframes": {"value": keys}},
            {"id": 4, "type": "field.set_position", "wires": {"mesh": ["1.mesh"], "offset": ["2.value"]}},
            {"id": 5, "type": "export.mesh", "wires": {"mesh": ["4.mesh"]}},
        ]),
    )
}

#[test]
fn a_reopened_project_has_its_camera_light_and_playhead_and_exports_the_same() {
    let mut artist = with_rising_box();
    let middle = artist.place("Picture");
    artist.drag(middle, middle + vec2(80.0, 20.0));
    artist.click("Current time");
    artist.enter("0.7");
    assert!(!artist.session().has_unsaved_changes(), "looking changes nothing");
    artist.command(Key::E);
    artist.enter(artist.path("out"));
    assert!(artist.shows("as at 0.70 s") && artist.session().has_unsaved_changes());

    let pose = artist.session().pose.unwrap();
    artist.in_one_step(|artist| {
        artist.drag_with(Modifiers::SHIFT, PointerButton::Secondary, middle, middle + vec2(60.0, 30.0))
    });
    let light = artist.session().light();
    let sun = light.sun.unwrap();
    assert!(sun.azimuth > Sun::default().azimuth && sun.elevation < Sun::default().elevation);
    artist.command(Key::S);
    let exported = files_in(&artist.path("out"));

    artist.command(Key::N);
    artist.drop_file(artist.path("given.kiln"));
    let session = artist.session();
    assert!(session.time == 0.7 && session.light() == light && !session.has_unsaved_changes());
    assert!(session.pose.unwrap().camera().eye().abs_diff_eq(pose.camera().eye(), 1e-4));
    artist.command(Key::E);
    artist.enter(artist.path("again"));
    assert_eq!(files_in(&artist.path("again")), exported);
}

#[test]
fn a_dropped_panorama_lights_the_picture_that_is_saved_and_travels_with_the_project() {
    let mut artist = with_rising_box();
    let elsewhere = tempfile::tempdir().unwrap();
    let sky = elsewhere.path().join("red.hdr");
    image::Rgb32FImage::from_pixel(16, 8, image::Rgb([1.0, 0.0, 0.0])).save(&sky).unwrap();
    artist.in_one_step(|artist| artist.drop_file(sky.clone()));
    artist.ask("Collect Sources");
    assert_eq!(artist.session().light().environment, Environment::File(artist.path("sources/red.hdr")));
    assert!(std::fs::read_to_string(artist.path("given.kiln")).unwrap().contains("\"sources/red.hdr\""));

    artist.press(Key::F12);
    for (side, pixels) in [("Width", "64"), ("Height", "48")] {
        artist.click(side);
        artist.enter(pixels);
    }
    artist.click("Save…");
    artist.enter(artist.path("mine"));
    let picture = image::open(artist.path("mine.png")).unwrap().into_rgb8();
    assert!(picture[(32, 24)][0] > 150 && picture[(32, 24)][1] < 10, "{:?}", picture[(32, 24)]);
    succeed(artist.folder.path(), &["render", "given.kiln", "--size", "64x48", "--out", "shell.png"]);
    let from_shell = image::open(artist.path("shell.png")).unwrap().into_rgb8();
    assert!(picture.iter().zip(from_shell.iter()).all(|(a, b)| a.abs_diff(*b) < 3));

    std::fs::remove_file(artist.path("sources/red.hdr")).unwrap();
    artist.wait_until(|artist| artist.shows("The studio stands in for"));
}

#[test]
fn a_stage_s_model_is_collected_with_its_materials() {
    let elsewhere = tempfile::tempdir().unwrap();
    let model = elsewhere.path().join("yard.obj");
    std::fs::write(&model, "mtllib yard.mtl\nv 0 0 0\nv 1 0 0\nv 0 0 1\nusemtl a\nf 1 3 2\n").unwrap();
    std::fs::write(elsewhere.path().join("yard.mtl"), "newmtl a\nKd 1 0 0\n").unwrap();
    let mut artist = with_rising_box();
    let project = artist.path("given.kiln");
    let mut saved: serde_json::Value = serde_json::from_slice(&std::fs::read(&project).unwrap()).unwrap();
    saved["light"] = json!({"stage": {"file": model}});
    let staged = artist.path("staged.kiln");
    std::fs::write(&staged, saved.to_string()).unwrap();
    artist.drop_file(staged);
    artist.ask("Collect Sources");
    assert_eq!(artist.session().light().stage, Stage::File(artist.path("sources/yard/yard.obj")));
    assert!(artist.path("sources/yard/yard.mtl").exists());
}

#[test]
fn save_clip_plays_the_timeline_into_a_gif() {
    let mut artist = with_rising_box();
    artist.command(Key::F12);
    for (name, value) in [("Width", "48"), ("Height", "32"), ("Clip length", "1"), ("Clip rate", "2")] {
        artist.click(name);
        artist.enter(value);
    }
    artist.click("Save…");
    artist.enter(artist.path("rise"));
    let frames = gif_frames(&artist.path("rise.gif"));
    assert!(frames.len() == 2 && frames[0].0 != frames[1].0 && frames[0].0.len() == 4 * 48 * 32);
}

#[test]
fn an_export_asks_about_test_clicks_and_can_leave_them_out() {
    let mut artist = Artist::with_nodes(
        "3.mesh",
        json!([
            {"id": 1, "type": "mesh.box"},
            {"id": 2, "type": "destruction.merge", "wires": {"meshes": ["1.mesh"]}},
            {"id": 3, "type": "destruction.visibility_mask", "wires": {"mesh": ["2.mesh"]}},
            {"id": 4, "type": "export.mesh", "wires": {"mesh": ["3.mesh"]}},
        ]),
    );
    let untouched = artist.document();
    artist.click_at(artist.place("Picture"));
    artist.command(Key::E);
    artist.enter(artist.path("out"));
    assert!(artist.shows("Export your 1 click too?") && !artist.path("out").exists());
    artist.click("Remove and Export");
    assert!(artist.document() == untouched && artist.shows("as at 0.00 s, to"));

    artist.command(Key::Z);
    artist.ask("Export Again");
    artist.click("Keep and Export");
    assert!(artist.shows("as at 0.00 s, after 1 event") && !artist.shows("Remove test clicks"));
}

#[test]
fn no_button_but_the_axes_lies_over_the_picture() {
    let mut artist = with_rising_box();
    artist.click("Light");
    assert!(artist.shows("Sun dial") && artist.shows("Game Value rise"));
    let picture = artist.harness.get_by_label("Picture").rect().shrink(1.0);
    for role in [Role::Button, Role::ComboBox, Role::SpinButton, Role::Slider, Role::CheckBox] {
        for widget in artist.harness.query_all_by_role(role) {
            assert!(!widget.rect().intersects(picture), "{widget:?}");
        }
    }
}
