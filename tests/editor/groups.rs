use egui::{Key, Modifiers};

use super::Artist;

#[test]
fn a_group_gets_sockets_is_entered_and_left_and_comes_apart() {
    let mut artist = Artist::with_chain();
    let before = artist.document();
    artist.select("Normals");
    artist.in_one_step(|artist| artist.command(Key::G));
    assert!(artist.shows("Group input Mesh") && artist.shows("Group output Mesh") && !artist.shows("Normals node"));
    artist.select("Group");
    artist.press(Key::Tab);
    assert!(artist.shows("Normals node") && !artist.shows("Box node"));
    artist.press(Key::Tab);
    artist.in_one_step(|artist| artist.press_with(Modifiers::COMMAND | Modifiers::ALT, Key::G));
    assert_eq!(artist.document(), before);
}

#[test]
fn a_group_with_an_input_of_its_own_goes_through_the_library_into_another_project() {
    let mut artist = Artist::with_chain();
    artist.select("Box");
    artist.press(Key::H);
    artist.command(Key::G);
    artist.press(Key::F2);
    artist.enter("Crate/1");
    artist.double_click_at(artist.grip("Crate/1"));
    artist.in_one_step(|artist| {
        artist.drag(artist.place("Box input Size"), artist.on_canvas(0.1, 0.7));
        artist.click("Choose Group Input");
    });
    artist.click("Go to given");
    artist.click("Size Y");
    artist.enter("6");
    artist.click("Save Group to Library");
    assert!(artist.path("data/library/Crate_1.kiln").exists());

    artist.command(Key::N);
    artist.click("Don't Save");
    artist.in_one_step(|artist| artist.add("crate", artist.on_canvas(0.3, 0.1)));
    let bounds = artist.session().live.view.as_ref().unwrap().shown.model().unwrap().geometry.bounds;
    assert_eq!(bounds[1].to_array(), [1.0, 3.0, 1.0]);
}

#[test]
fn uses_of_a_library_group_follow_an_edit_until_one_is_made_single() {
    let mut artist = Artist::with_nodes(
        "3.out",
        serde_json::json!([
            {"id": 1, "type": "layout.group", "label": "Ball"},
            {"id": 2, "type": "mesh.sphere", "group": 1},
            {"id": 3, "type": "layout.output.mesh", "position": [300, 0], "group": 1, "wires": {"in": ["2.mesh"]}},
        ]),
    );
    let radii = |artist: &Artist| -> Vec<f64> {
        let document = artist.document();
        let spheres = document.nodes.values().filter(|node| node.type_id == "mesh.sphere");
        spheres.map(|node| node.values.get("radius").map_or(0.0, |radius| radius.as_f64().unwrap())).collect()
    };
    let set_radius = |artist: &mut Artist, radius: &str| {
        artist.click("Enter Group");
        artist.select("Sphere");
        artist.click("Radius");
        artist.in_one_step(|artist| artist.enter(radius));
        artist.click("Go to given");
    };
    artist.select("Ball");
    artist.click("Save Group to Library");
    artist.click_at(artist.on_canvas(0.9, 0.9));
    artist.add("ball", artist.on_canvas(0.7, 0.1));
    set_radius(&mut artist, "3");
    assert!(radii(&artist) == [3.0, 3.0] && artist.shows("The library holds another version"));
    artist.click("Save Group to Library");
    assert!(!artist.shows("another version") && !artist.path("data/library/Ball 2.kiln").exists());

    set_radius(&mut artist, "4");
    artist.in_one_step(|artist| artist.click("Update from Library"));
    assert!(radii(&artist) == [3.0, 3.0] && artist.document().view.is_some());
    artist.in_one_step(|artist| artist.click("Make Single"));
    set_radius(&mut artist, "5");
    assert!(radii(&artist).contains(&3.0) && radii(&artist).contains(&5.0));
}
