use serde_json::{Value, json};

use crate::program::{files_in, kiln, preset, presets, succeed, write_arena};

#[test]
fn every_preset_bakes_and_renders() {
    let folder = tempfile::tempdir().unwrap();
    for path in presets() {
        let baked = kiln(folder.path(), &["bake", path.to_str().unwrap(), "--out", "out"]);
        assert!(
            baked.status.success() && baked.stderr.is_empty(),
            "{path:?}: {}",
            String::from_utf8_lossy(&baked.stderr)
        );
        succeed(
            folder.path(),
            &["render", path.to_str().unwrap(), "--out", "p.png", "--size", "160x90", "--time", "1"],
        );
        let picture = image::open(folder.path().join("p.png")).unwrap().into_rgb8();
        let bright = picture.pixels().filter(|pixel| pixel.0.into_iter().max() > Some(90)).count();
        assert!(picture.dimensions() == (160, 90) && bright > 300, "{path:?} shows {bright} bright pixels");
    }
}

#[test]
fn set_time_only_and_dry_run_do_what_they_say() {
    let folder = tempfile::tempdir().unwrap();
    write_arena(&folder.path().join("my arena.png"), 8);
    let lava = preset("lava.kiln");
    let words =
        ["bake", lava.to_str().unwrap(), "--out", "out", "--set", "texture=my arena.png", "--set", "melt_value=1"];
    assert_eq!(succeed(folder.path(), &[&words[..], &["--dry-run"]].concat()).lines().count(), 2);
    assert!(!folder.path().join("out").exists());

    succeed(folder.path(), &[&words[..], &["--only", "lava.png", "--time", "0.5"]].concat());
    assert!(files_in(&folder.path().join("out")).keys().eq(["lava.png"]));
    // Beside a straight shore one texel wide, the heat is 1 + 2 × 0.75, for ten steps.
    assert_eq!(
        image::open(folder.path().join("out/lava.png")).unwrap().into_rgba8().get_pixel(1, 4).0,
        [230, 0, 0, 255]
    );
}

#[test]
fn bad_input_exits_with_1_and_bad_usage_with_2() {
    let (folder, lava) = (tempfile::tempdir().unwrap(), preset("lava.kiln"));
    for (flag, value, code, named) in [
        ("--set", "texture=gone.png", 1, "gone.png"),
        ("--set", "threshold=1.5", 1, "threshold"),
        ("--set", "melt_value=-1", 1, "melt_value"),
        ("--set", "treshold=1", 1, "did you mean \"threshold\""),
        ("--only", "lava.jpg", 1, "lava.jpg"),
        ("--set", "threshold", 2, "NAME=VALUE"),
        ("--time", "nan", 2, "--time"),
    ] {
        let output = kiln(folder.path(), &["bake", lava.to_str().unwrap(), "--out", "out", flag, value]);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(code) && message.contains(named), "{value}: {message}");
        assert!(files_in(folder.path()).is_empty());
    }
}

#[test]
fn inspect_describes_an_image() {
    let folder = tempfile::tempdir().unwrap();
    write_arena(&folder.path().join("a.png"), 16);
    let facts: Value = serde_json::from_str(&succeed(folder.path(), &["inspect", "a.png", "--json"])).unwrap();
    assert_eq!(
        [&facts["width"], &facts["height"], &facts["mean"]],
        [&json!(16), &json!(16), &json!([0.875, 0.0, 0.0, 1.0])]
    );
}
