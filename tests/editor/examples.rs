//! Every example opens whole and legible in a small window, judged by what is painted.
//! `TIDY=name,other` first folds those examples' export nodes, lays them out, and saves them.

use std::path::Path;

use egui::epaint::{Shape, TextShape};
use egui::{Event, Key, Rect, Vec2, vec2};
use egui_kittest::kittest::Queryable;
use kiln_graph::document::{Edit, project};
use kiln_graph::node::Part;
use kiln_nodes::registry;

use super::Artist;
use crate::program::presets;

/// On screen, in points.
const MIN_TEXT: f32 = 9.9;

/// No card's place depends on the evaluation, which would take most of the time.
fn draw_unevaluated(artist: &mut Artist) {
    for _ in 0..3 {
        artist.harness.step();
        artist.harness.state_mut().session.live.cancel();
    }
}

fn open(artist: &mut Artist, path: &Path) {
    artist.harness.state_mut().session.open(project::load(path, registry()).unwrap(), "Example", None);
    draw_unevaluated(artist);
}

fn cards(artist: &Artist) -> Vec<Rect> {
    let is_card = |label: String| label.ends_with(" node");
    artist.harness.query_all_by(|node| node.label().is_some_and(is_card)).map(|card| card.rect()).collect()
}

/// In the order of painting.
fn on_canvas(artist: &Artist) -> Vec<Shape> {
    let canvas = artist.canvas().expand(1.0);
    let inside = artist.harness.output().shapes.iter().filter(|shape| canvas.contains_rect(shape.clip_rect));
    inside.map(|shape| shape.shape.clone()).collect()
}

fn texts(artist: &Artist) -> Vec<TextShape> {
    let text = |shape| if let Shape::Text(text) = shape { Some(text) } else { None };
    on_canvas(artist).into_iter().filter_map(text).filter(|text| !text.galley.text().is_empty()).collect()
}

/// The zoom scales a text's rows, and leaves its glyphs' measures as they were.
fn size_on_screen(text: &TextShape) -> f32 {
    let row = &text.galley.rows[0];
    let nominal = row.glyphs[row.glyphs.len() - 1].max_x();
    text.galley.job.sections[0].format.font_id.size * row.size.x / nominal
}

/// Whether each texel of its first letter covers one pixel.
fn is_sharp(text: &TextShape) -> bool {
    let corners = &text.galley.rows[0].visuals.mesh.vertices;
    ((corners[3].pos - corners[0].pos) - (corners[3].uv - corners[0].uv)).length() < 0.05
}

fn faults(artist: &Artist) -> Vec<String> {
    let (document, cards, texts) = (artist.document(), cards(artist), texts(artist));
    let mut faults = Vec::new();
    let outermost: Vec<_> = document.nodes.iter().filter(|(_, node)| node.group.is_none()).collect();
    if cards.iter().filter(|card| artist.canvas().contains_rect(**card)).count() < outermost.len() {
        faults.push("it is cut off".to_owned());
    }
    if cards.iter().enumerate().any(|(index, card)| cards[..index].iter().any(|other| other.intersects(*card))) {
        faults.push("cards overlap".to_owned());
    }
    if let Some(small) = texts.iter().find(|text| size_on_screen(text) < MIN_TEXT || !is_sharp(text)) {
        let size = size_on_screen(small);
        faults.push(format!("{:?} is blurred or small, at {size:.1} points; group some nodes", small.galley.text()));
    }
    for (&id, node) in outermost {
        let mut words = match document.part(id, registry()) {
            Part::Note => vec![node.values["text"].as_str().unwrap()],
            Part::Reroute => Vec::new(),
            _ => vec![node.title(registry())],
        };
        let ports = [Part::GroupInput, Part::GroupOutput].map(|part| document.ports(id, part, registry()));
        words.extend(ports.iter().flatten().map(|port| document.nodes[port].title(registry())));
        for words in words {
            if !texts.iter().any(|text| text.galley.text() == words && !text.galley.elided) {
                faults.push(format!("{words:?} is not shown whole"));
            }
        }
        if document.node_type(id, registry()).unwrap().export.is_some() {
            faults.push(format!("{} is not in a group", node.title(registry())));
        }
    }
    if document.view.as_ref().and_then(|view| document.stand_in(view.node, None)).is_none() {
        faults.push("nothing is viewed".to_owned());
    }

    // Wires are painted before any text. Those of fields are dashes.
    let mut pieces = Vec::new();
    for shape in on_canvas(artist).into_iter().take_while(|shape| !matches!(shape, Shape::Text(_))) {
        match shape {
            Shape::Path(path) if !path.closed => pieces.extend(path.points.windows(2).map(|pair| [pair[0], pair[1]])),
            Shape::LineSegment { points, .. } => pieces.push(points),
            _ => {}
        }
    }
    assert!(!pieces.is_empty(), "no wire was found");
    let mut points = pieces.iter().flat_map(|[from, to]| (0..=32u8).map(|step| from.lerp(*to, f32::from(step) / 32.0)));
    if points.any(|at| !artist.canvas().contains(at) || cards.iter().any(|card| card.shrink(2.0).contains(at))) {
        faults.push("a wire runs under a card, or off the canvas".to_owned());
    }
    faults
}

fn lay_out(artist: &mut Artist) {
    artist.harness.state_mut().session.selection.clear();
    artist.harness.key_press(Key::L);
    draw_unevaluated(artist);
}

/// Gives the open canvas's notes a width, and the height that their words then need.
fn shape_notes(artist: &mut Artist, width: f32) {
    let (document, group) = (artist.document(), artist.session().group);
    let notes =
        document.nodes.iter().filter(|(id, node)| node.group == group && document.part(**id, registry()) == Part::Note);
    for (&id, note) in notes {
        let (words, font) = (note.values["text"].as_str().unwrap().to_owned(), egui::FontId::proportional(17.0));
        let galley =
            artist.harness.ctx.fonts_mut(|fonts| fonts.layout(words, font, egui::Color32::WHITE, width - 30.0));
        artist.harness.state_mut().session.edit(Edit::Resize(id, [width as i32, galley.size().y as i32 + 20]));
    }
}

fn tidy(artist: &mut Artist, path: &Path) {
    artist.harness.key_press(Key::F3);
    draw_unevaluated(artist);
    artist.harness.event(Event::Text("Group Export Nodes".to_owned()));
    artist.harness.key_press(Key::Enter);
    draw_unevaluated(artist);
    let document = artist.document();
    let groups = document.nodes.keys().copied().filter(|&id| document.part(id, registry()) == Part::Group);
    for canvas in groups.map(Some).chain([None]) {
        artist.harness.state_mut().session.enter(canvas);
        if !document.nodes.iter().any(|(&id, node)| node.group == canvas && document.part(id, registry()) == Part::Note)
        {
            lay_out(artist);
            continue;
        }
        let mut extent_with = |width: f32| {
            shape_notes(artist, width);
            lay_out(artist);
            let note = artist.harness.query_all_by_label("Note node").next();
            note.map_or(0, |note| (100.0 * width / note.rect().width()).round() as u32)
        };
        let best = [424.0, 660.0, 896.0, 300.0].into_iter().min_by_key(|&width| extent_with(width));
        extent_with(best.unwrap());
    }
    project::save(&artist.document(), path, registry()).unwrap();
}

fn small_window() -> Artist {
    let mut artist = Artist::with_empty_graph();
    artist.harness.set_size(vec2(1280.0, 720.0));
    artist.settle();
    artist
}

#[test]
fn every_example_opens_whole_and_legible() {
    let (mut artist, mut found) = (small_window(), Vec::new());
    let untidy = std::env::var("TIDY").unwrap_or_default();
    for path in presets() {
        let name = path.file_stem().unwrap().to_str().unwrap();
        if untidy.split(',').any(|untidy| untidy == name) {
            open(&mut artist, &path);
            tidy(&mut artist, &path);
        }
        open(&mut artist, &path);
        found.extend(faults(&artist).into_iter().map(|fault| format!("{name}: {fault}")));
    }
    assert!(found.is_empty(), "{}\nTIDY=name lays an example out.", found.join("\n"));
}

#[test]
fn every_ready_group_reads_as_a_lesson() {
    let (mut artist, mut found) = (small_window(), Vec::new());
    artist.harness.set_size(vec2(2560.0, 1440.0));
    let untidy = std::env::var("TIDY").unwrap_or_default();
    for entry in std::fs::read_dir(crate::program::preset("groups")).unwrap() {
        let path = entry.unwrap().path();
        let name = format!("groups/{}", path.file_stem().unwrap().display());
        open(&mut artist, &path);
        if untidy.split(',').any(|untidy| untidy == name) {
            tidy(&mut artist, &path);
        }
        let document = artist.document();
        let (&group, _) = document.nodes.iter().find(|(_, node)| node.group.is_none()).unwrap();
        artist.harness.state_mut().session.enter(Some(group));
        draw_unevaluated(&mut artist);
        let (cards, texts) = (cards(&artist), texts(&artist));
        if cards.iter().enumerate().any(|(index, card)| cards[..index].iter().any(|other| other.intersects(*card))) {
            found.push(format!("{name}: cards overlap"));
        }
        let notes = Vec::from_iter(document.nodes.values().filter_map(|node| node.values.get("text")?.as_str()));
        let is_whole = |note: &&str| texts.iter().any(|text| text.galley.text() == *note && !text.galley.elided);
        if notes.is_empty() || !notes.iter().all(is_whole) {
            found.push(format!("{name}: it has no note, or that is cut off"));
        }
        let inputs = document
            .nodes
            .values()
            .filter(|node| node.type_id == "field.expression")
            .flat_map(|node| node.wires.keys());
        found.extend(inputs.filter(|input| input.len() == 1).map(|input| format!("{name}: {input} has no name")));
    }
    assert!(found.is_empty(), "{}\nTIDY=groups/name lays a group out.", found.join("\n"));
}

#[test]
fn a_graph_that_is_too_long_is_found_at_fault_until_the_window_grows() {
    let mut artist = small_window();
    open(&mut artist, &crate::program::preset("tree.kiln"));
    let mut document = kiln_graph::document::Document::clone(&artist.document());
    let moves = document.nodes.iter().map(|(&id, node)| (id, node.moved_by([node.position[0], 0]))).collect();
    document.apply(Edit::Move(moves), registry()).unwrap();
    artist.harness.state_mut().session.open(document, "Long", None);
    draw_unevaluated(&mut artist);
    assert!(!faults(&artist).is_empty());
    artist.harness.set_size(vec2(2560.0, 720.0));
    draw_unevaluated(&mut artist);
    assert_eq!(faults(&artist), Vec::<String>::new());
}

#[test]
fn titles_stay_readable_from_afar_and_text_is_sharp_at_every_zoom() {
    let mut artist = Artist::with_chain();
    artist.hover(artist.place("Box node") + Vec2::X);
    let mut zoom = artist.harness.get_by_label("Box node").rect().width() / 188.0;
    for wanted in [2.3, 1.37, 0.8, 0.6, 0.45, 0.31, 0.2] {
        artist.harness.event(Event::Zoom(wanted / std::mem::replace(&mut zoom, wanted)));
        artist.settle();
        let texts = texts(&artist);
        let title = texts.iter().find(|text| text.galley.text() == "Box").expect("the title is drawn");
        assert!(size_on_screen(title) >= MIN_TEXT, "at a zoom of {zoom}");
        assert!(texts.iter().all(is_sharp), "at a zoom of {zoom}");
    }
}
