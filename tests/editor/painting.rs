use egui::{PointerButton, vec2};
use kiln_graph::value::{Image, Value};
use kiln_nodes::lava::effect::LavaEffect;
use serde_json::json;

use super::Artist;

fn painted(artist: &Artist) -> Image {
    let Value::Image(image) = artist.output("Paint", "image") else { panic!("not an image") };
    image
}

#[test]
fn a_drag_in_the_2d_view_is_one_stroke_where_the_pointer_went() {
    let mut artist = Artist::with_nodes("1.image", json!([{"id": 1, "type": "image.paint"}]));
    let centre = artist.place("Picture");
    artist.in_one_step(|artist| artist.drag(centre, centre + vec2(120.0, 0.0)));
    let (image, strokes) = (painted(&artist), artist.node("Paint").values["strokes"].as_array().unwrap().len());
    let red = |u, v| image.stored(image.index_at(glam::vec2(u, v))).x;
    assert_eq!((strokes, [red(0.5, 0.5), red(0.7, 0.5), red(0.4, 0.5), red(0.7, 0.6)]), (1, [1.0, 1.0, 0.0, 0.0]));
}

#[test]
fn a_drag_on_the_surface_paints_by_uv_or_on_the_mesh_itself_if_that_is_wired() {
    for wires in [json!({}), json!({"mesh": ["1.mesh"]})] {
        let mut artist = Artist::with_nodes(
            "3.mesh",
            json!([
                {"id": 1, "type": "mesh.plane"},
                {"id": 2, "type": "image.paint", "position": [250, 60], "wires": wires},
                {"id": 3, "type": "mesh.material", "position": [500, 0], "wires": {"mesh": ["1.mesh"], "base_color_map": ["2.image"]}},
            ]),
        );
        artist.select("Paint");
        artist.click("Look along Y");
        let centre = artist.place("Picture");
        artist.in_one_step(|artist| artist.drag(centre, centre + vec2(90.0, 0.0)));
        let image = painted(&artist);
        let white: Vec<usize> = (0..image.texel_count()).filter(|&texel| image.stored(texel).x > 0.5).collect();
        assert!(white.len() > 1000 && white.iter().all(|texel| texel % 512 > 220), "{} texels", white.len());
        assert_eq!(artist.node("Paint").values["strokes"][0]["on_mesh"] == true, wires != json!({}));
    }
}

#[test]
fn a_click_with_the_pour_tool_turns_that_ground_to_lava_now() {
    let mut artist = Artist::with_example("Vanishing Floor");
    let floor = |artist: &Artist| {
        artist
            .session()
            .live
            .view
            .as_ref()
            .unwrap()
            .shown
            .model()
            .unwrap()
            .mesh
            .effect::<LavaEffect>()
            .unwrap()
            .melt
            .floor_left[0]
            .1
    };
    let before = floor(&artist);
    artist.click("Pour tool");
    artist.in_one_step(|artist| artist.click_at(artist.place("Picture") + vec2(55.0, 0.0)));
    assert!((100..160).contains(&(before - floor(&artist))), "a disc of 2.5% of 256 texels");
    let pours = artist.session().value(&artist.session().table_input(kiln_graph::node::Table::Pours).unwrap());
    let uv = pours.as_array().unwrap().last().unwrap()["uv"].as_array().unwrap();
    assert!(
        uv.iter().all(|along| (0.3..0.7).contains(&along.as_f64().unwrap())),
        "near the middle, whatever a tile's own UV is: {uv:?}"
    );
}

#[test]
fn curves_and_ramps_gain_move_and_lose_points() {
    let mut artist = Artist::with_nodes(
        "1.value",
        json!([{"id": 1, "type": "value.curve"}, {"id": 2, "type": "image.ramp", "position": [300, 0]}]),
    );
    artist.select("Curve");
    let pad =
        egui_kittest::kittest::Queryable::get_all_by_label(&artist.harness, "Curve editor").last().unwrap().rect();
    let pad = pad.shrink(6.0);
    artist.in_one_step(|artist| artist.drag(pad.center(), pad.lerp_inside(vec2(0.5, 0.25))));
    assert!(matches!(artist.output("Curve", "value"), Value::Number(0.74..0.76)));
    artist.select("Colour Ramp");
    let at = artist.place("Ramp editor") - vec2(60.0, 0.0);
    artist.in_one_step(|artist| artist.click_at(at));
    assert_eq!(artist.node("Colour Ramp").values["stops"].as_array().unwrap().len(), 4);
    artist.in_one_step(|artist| artist.click_with(at, PointerButton::Secondary));
    assert!(artist.node("Colour Ramp").values.is_empty());
}

#[test]
fn a_stroke_made_within_one_frame_keeps_its_corners() {
    let mut artist = Artist::with_nodes("1.image", json!([{"id": 1, "type": "image.paint"}]));
    let centre = artist.place("Picture");
    let button = |pos, pressed| egui::Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Default::default(),
    };
    let corners = [vec2(60.0, 60.0), vec2(120.0, 0.0), vec2(120.0, -90.0)].map(|offset| centre + offset);
    artist.hover(centre);
    artist.at_once(
        [button(centre, true)]
            .into_iter()
            .chain(corners.map(egui::Event::PointerMoved))
            .chain([button(corners[2], false)]),
    );
    assert_eq!(artist.node("Paint").values["strokes"][0]["points"].as_array().unwrap().len(), 2 * 4);
}
