//! Clips, cameras and lights from `kiln render`.

use std::path::Path;
use std::process::Command;

use image::RgbaImage;
use serde_json::{Value, json};

use crate::program::{files_in, kiln, succeed};

/// A box, longer than it is deep, that slides along X.
fn write_project(folder: &Path, extras: Value) {
    let keys = json!([{"time": 0, "value": [0, 0, 0], "ease": "linear"}, {"time": 1, "value": [1, 0, 0]}]);
    let mut project = json!({"kiln": 1, "view": "2.mesh", "timeline": {"seconds": 1, "frames_per_second": 3}, "nodes": [
        {"id": 1, "type": "mesh.box", "values": {"size": [2, 1, 1]}},
        {"id": 2, "type": "field.set_position", "wires": {"mesh": ["1.mesh"]}, "keyframes": {"offset": keys}},
        {"id": 3, "type": "export.mesh", "wires": {"mesh": ["2.mesh"]}},
    ]});
    project.as_object_mut().unwrap().extend(extras.as_object().unwrap().clone());
    std::fs::write(folder.join("p.kiln"), project.to_string()).unwrap();
}

fn words(options: &str) -> Vec<&str> {
    let size = if options.contains("--size") { &[][..] } else { &["--size", "63x48"] };
    [&["render", "p.kiln", "--no-grid"], size, &Vec::from_iter(options.split(' '))].concat()
}

fn picture(folder: &Path, options: &str) -> RgbaImage {
    succeed(folder, &words(&format!("--out one.png {options}")));
    image::open(folder.join("one.png")).unwrap().into_rgba8()
}

fn mean_difference(a: &[u8], b: &[u8]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| f32::from(a.abs_diff(*b))).sum::<f32>() / a.len() as f32
}

/// Each frame as it shows, and its delay.
pub fn gif_frames(path: &Path) -> Vec<(Vec<u8>, u16)> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(std::fs::File::open(path).unwrap()).unwrap();
    let mut canvas = vec![0; 4 * usize::from(decoder.width()) * usize::from(decoder.height())];
    let mut frames = Vec::new();
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        for (shown, new) in canvas.chunks_mut(4).zip(frame.buffer.chunks(4)).filter(|(_, new)| new[3] > 0) {
            shown.copy_from_slice(new);
        }
        frames.push((canvas.clone(), frame.delay));
    }
    frames
}

#[test]
fn a_sequence_a_gif_and_a_video_show_the_timeline_as_single_pictures_do() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    write_project(folder, json!({}));
    assert_eq!(succeed(folder, &words("--out frames/f_###.png")).lines().count(), 3);
    let frames =
        [1, 2, 3].map(|number| image::open(folder.join(format!("frames/f_00{number}.png"))).unwrap().into_rgba8());
    assert_eq!(frames[2], picture(folder, &format!("--time {}", 2.0 / 3.0)));
    assert!(mean_difference(&frames[0], &frames[2]) > 5.0);

    succeed(folder, &words("--out clip.gif"));
    let gif = gif_frames(&folder.join("clip.gif"));
    assert_eq!(Vec::from_iter(gif.iter().map(|(_, delay)| *delay)), [33, 34, 33]);
    assert!(gif.iter().zip(&frames).all(|((shown, _), frame)| mean_difference(shown, frame) < 1.0));

    for name in ["a:clip.mp4", "clip.webm"] {
        succeed(folder, &words(&format!("--out {name}")));
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.arg("-i").arg(folder.join(name)).args("-vf format=rgba,crop=63:48:0:0 -f rawvideo -".split(' '));
        let wanted = frames.each_ref().map(|frame| &frame.as_raw()[..]).concat();
        assert!(mean_difference(&ffmpeg.output().unwrap().stdout, &wanted) < 3.0, "{name}");
    }
}

#[test]
fn a_turntable_turns_the_model_once_under_a_still_light() {
    let folder = tempfile::tempdir().unwrap();
    write_project(folder.path(), json!({}));
    succeed(folder.path(), &words("--out t.gif --motion turntable --seconds 1 --fps 4"));
    let frames = gif_frames(&folder.path().join("t.gif"));
    assert_eq!(frames.len(), 4);
    // The box is the same after half a turn.
    assert!(mean_difference(&frames[0].0, &frames[2].0) < 1.0 && mean_difference(&frames[0].0, &frames[1].0) > 2.0);
}

#[test]
fn the_saved_camera_and_light_are_used_and_the_saved_playhead_is_only_told_of() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    write_project(folder, json!({}));
    let by_options = picture(folder, "--camera fit --environment sunset --exposure -1 --tone-map godot-agx");
    let camera = |subject| json!({"focus": [50, 0, 0], "distance": 3, "yaw": 0, "pitch": 0, "subject": subject});
    let light = json!({"environment": "sunset", "exposure": -1, "tone_map": "godot-agx"});

    write_project(folder, json!({"light": light, "playhead": 0.5, "camera": camera(json!([[40, 0, 0], [60, 9, 9]]))}));
    assert_eq!(picture(folder, "--color-by material"), by_options, "a camera for another model is passed over");
    assert!(picture(folder, "--camera saved").pixels().all(|pixel| pixel[0] < 50), "it looks past the box");

    let wide = json!({"focus": [0, 0, 0], "distance": 2.4, "yaw": 0, "pitch": 0, "aspect": 3});
    write_project(folder, json!({"playhead": 0.5, "camera": wide}));
    // Standing back just far enough, the box leaves the picture's top and bottom well clear.
    let stands_back = |options| picture(folder, options)[(15, 8)][0] < 50;
    assert!(stands_back("--size 30x48") && !stands_back("--size 30x48 --camera saved"));

    let told = kiln(folder, &["bake", "p.kiln", "--out", "plain"]).stderr;
    assert!(String::from_utf8_lossy(&told).contains("--time 0.5"));
    assert!(kiln(folder, &["bake", "p.kiln", "--out", "zero", "--time", "0"]).stderr.is_empty());
    assert_eq!(files_in(&folder.join("plain")), files_in(&folder.join("zero")));
}

#[test]
fn bad_clips_and_lights_are_refused_by_name_and_leave_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    RgbaImage::new(8, 4).save(folder.join("sky_01.png")).unwrap();
    let sky = json!({"light": {"environment": {"file": "sky_01.png"}}});
    for (extras, options, status, reason) in [
        (json!({}), "--out a.avi", 1, "a.avi"),
        (json!({}), "--out a.png --fps 10", 1, "need a clip"),
        (json!({}), "--out a.gif --fps 60", 1, "1 to 50"),
        (json!({}), "--out a.gif --seconds 1e300", 1, "limit of 10,000"),
        (json!({}), "--out a.gif --time 5", 1, "no length"),
        (json!({}), "--out a.png --camera 10,100", 2, "--camera"),
        (json!({}), "--out a.png --camera saved", 1, "no saved camera"),
        (json!({}), "--out a.png --environment gone.hdr", 1, "gone.hdr"),
        (json!({}), "--out sky_01.png --environment sky_01.png", 1, "would be overwritten"),
        (sky, "--out sky_##.png", 1, "would be overwritten"),
        (json!({"light": {"exposure": 1e30}}), "--out a.png", 1, "exposure must be"),
        (json!({"camera": 3}), "--out a.png", 1, "\"camera\""),
    ] {
        write_project(folder, extras);
        let before = files_in(folder);
        let output = kiln(folder, &words(options));
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(status) && said.contains(reason), "{options}: {said}");
        assert_eq!(files_in(folder), before);
    }
    write_project(folder, json!({}));
    let mut without_ffmpeg = Command::new(env!("CARGO_BIN_EXE_kiln"));
    let output = without_ffmpeg.current_dir(folder).env("PATH", folder).args(words("--out a.mp4")).output();
    assert!(String::from_utf8_lossy(&output.unwrap().stderr).contains("needs ffmpeg"));
}
