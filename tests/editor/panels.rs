use egui::{Key, Modifiers, vec2};

use super::Artist;

#[test]
fn a_slider_drag_is_one_step_and_an_input_can_be_exposed_and_reset() {
    let mut artist = Artist::new();
    artist.click_at(artist.grip("Lava Material"));
    artist.scroll_to("Glow");
    let glow = artist.place("Glow");
    artist.in_one_step(|artist| artist.drag(glow, glow + vec2(400.0, 0.0)));
    assert_eq!(artist.node("Lava Material").values["glow"], 3.0, "a drag stops at the soft limit");
    artist.in_one_step(|artist| artist.click("Expose Glow as a parameter"));
    assert_eq!(artist.document().parameter("glow").unwrap().value, 3.0);
    artist.in_one_step(|artist| artist.click("Reset Glow"));
    assert_eq!(artist.document().parameter("glow").unwrap().value, 1.0);
}

#[test]
fn text_that_is_being_typed_is_kept_when_another_node_is_clicked() {
    let mut artist = Artist::new();
    artist.click_at(artist.grip("Plane"));
    artist.click("Label");
    artist.harness.event(egui::Event::Text("Floor".into()));
    artist.click_at(artist.grip("Lava Sim"));
    assert_eq!(artist.node("Floor").type_id, "mesh.plane");
    assert!(artist.shows("Threshold"));
}

#[test]
fn playback_evaluates_and_uploads_nothing_and_the_timeline_steps_and_scrubs() {
    let mut artist = Artist::new();
    artist.harness.run_steps(5);
    let (runs, uploads) = (artist.session().live.runs, artist.harness.state().gpu().uploads());
    artist.press(Key::Space);
    artist.harness.run_steps(5);
    assert!(artist.session().time > 0.2);
    assert_eq!((artist.session().live.runs, artist.harness.state().gpu().uploads()), (runs, uploads));

    artist.click("Timeline");
    assert_eq!((artist.session().time, artist.session().playing), (artist.document().timeline.seconds / 2.0, false));
    artist.press(Key::ArrowLeft);
    assert_eq!(artist.session().time, artist.document().timeline.seconds / 2.0 - 0.05);
    assert!(artist.harness.try_run().is_ok(), "an idle editor asks for no more frames");
}

#[test]
fn playing_a_graph_that_runs_at_each_frame_does_not_fill_the_cache() {
    let nodes = serde_json::json!([
        {"id": 1, "type": "value.time", "position": [0, 0], "values": {"offset": 1}},
        {"id": 2, "type": "mesh.sphere", "position": [240, 0], "wires": {"radius": ["1.seconds"]}},
    ]);
    let mut artist = Artist::with_nodes("2.mesh", nodes);
    let mut median_growth = |advance: fn(&mut Artist)| {
        let mut growth = [0; 9].map(|_| {
            let before = artist.session().live.cached_bytes;
            advance(&mut artist);
            artist.session().live.cached_bytes.saturating_sub(before)
        });
        *growth.select_nth_unstable(4).1
    };
    let stepped = median_growth(|artist| artist.press(Key::ArrowRight));
    let played = median_growth(|artist| {
        let runs = artist.session().live.runs;
        artist.harness.state_mut().session.playing = true;
        artist.wait_until(|artist| artist.session().live.runs > runs);
    });
    assert!(played < stepped / 5, "{played} bytes a frame when played, {stepped} when stepped");
}

#[test]
fn hovering_tells_the_ground_value_in_3d_and_the_texel_in_2d() {
    let mut artist = Artist::new();
    artist.click("Look along Y");
    artist.click("Frame (F)");
    artist.hover(artist.place("Picture"));
    assert!(artist.shows("Ground value 0   ·   inert"));
    artist.click("Lava Sim output Arrival");
    artist.hover(artist.place("Picture"));
    assert!(artist.shows("Value -1"));
}

#[test]
fn escape_takes_back_typing_and_ctrl_s_keeps_it() {
    let mut artist = Artist::new();
    for (finish, wanted) in [((Modifiers::NONE, Key::Escape), 2.0), ((Modifiers::COMMAND, Key::S), 7.0)] {
        artist.click("Melt value");
        artist.harness.event(egui::Event::Text("7".into()));
        artist.press_with(finish.0, finish.1);
        assert_eq!(artist.document().parameter("melt_value").unwrap().value, wanted);
    }
    assert!(artist.shows("Save the Project"));
}
