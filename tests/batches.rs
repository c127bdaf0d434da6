use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::program::{kiln, preset, write_arena};

fn words<'a>(lava: &'a Path, more: &[&'a str]) -> Vec<&'a str> {
    [&["bake", lava.to_str().unwrap(), "--out", "out", "--each", "texture"], more].concat()
}

/// The exit status, and each bake's folder and status from the report.
fn batch(folder: &Path, more: &[&str], report: &str) -> (i32, Vec<String>) {
    let code = kiln(folder, &words(&preset("lava.kiln"), more)).status.code().unwrap();
    let report: Value = serde_json::from_slice(&std::fs::read(folder.join("out").join(report)).unwrap()).unwrap();
    let line =
        |bake: &Value| format!("{} {}", &bake["folder"].as_str().unwrap()[4..], bake["status"].as_str().unwrap());
    (code, report["bakes"].as_array().unwrap().iter().map(line).collect())
}

fn arenas(names: &[&str]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (side, path) in (8..).zip(names.iter().map(|name| folder.path().join(name))) {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        write_arena(&path, side);
    }
    folder
}

#[test]
fn each_input_gets_its_own_folder_and_a_bad_one_fails_alone() {
    let folder = arenas(&["art/a.png", "art/b.png", "art/b.tga", "art/x/c.PNG", "art/y/C.png", "art/._a.png"]);
    std::fs::write(folder.path().join("art/bad.png"), "no picture").unwrap();
    let (code, bakes) = batch(folder.path(), &["art/**/*.png", "art/b.tga", "art/a.png", "gone.png"], "report.json");
    assert_eq!(code, 1);
    assert_eq!(bakes, ["a baked", "b_png baked", "bad failed", "x/c baked", "y/C baked", "b_tga baked", "gone failed"]);
    assert_eq!(image::open(folder.path().join("out/y/C/lava.png")).unwrap().width(), 12);
    let report: Value = serde_json::from_slice(&std::fs::read(folder.path().join("out/report.json")).unwrap()).unwrap();
    assert_eq!(
        [&report["baked"], &report["failed"], &report["bakes"][0]["files"]],
        [&json!(5), &json!(2), &json!(["lava.png", "arrival.exr"])]
    );
    assert!(
        report["bakes"][2]["error"].as_str().unwrap().contains("bad.png: not an image")
            && !folder.path().join("out/bad").exists()
    );
}

#[test]
fn a_list_as_windows_saves_it_is_split_into_shares() {
    let folder = arenas(&["art/a.png", "art/x/a.png", "art/my c.png"]);
    std::fs::write(folder.path().join("art/list.txt"), "\u{feff}# Arenas\r\na.png\r\n\r\nx\\a.png\r\n\"my c.png\"\r\n")
        .unwrap();
    assert_eq!(
        batch(folder.path(), &["@art/list.txt", "--share", "1/2"], "report-1-of-2.json").1,
        ["art_a baked", "my c baked"]
    );
    assert_eq!(batch(folder.path(), &["@art/list.txt", "--share", "2/2"], "report-2-of-2.json").1, ["x_a baked"]);
}

#[test]
fn a_bake_is_skipped_until_its_source_options_or_files_change() {
    let folder = arenas(&["a.png", "b.png"]);
    let again =
        |more: &[&str]| batch(folder.path(), &[&["**/*.png", "--skip-current"], more].concat(), "report.json").1;
    assert_eq!(again(&[]), ["a baked", "b baked"]);
    write_arena(&folder.path().join("a.png"), 8);
    assert_eq!(again(&[]), ["a current", "b current"], "the same bytes with a new date");
    write_arena(&folder.path().join("a.png"), 16);
    assert_eq!(again(&[]), ["a baked", "b current"]);
    std::fs::remove_file(folder.path().join("out/b/arrival.exr")).unwrap();
    assert_eq!(again(&[]), ["a current", "b baked"]);
    let moved = tempfile::tempdir().unwrap();
    std::fs::rename(folder.path(), moved.path().join("work")).unwrap();
    assert_eq!(
        batch(&moved.path().join("work"), &["**/*.png", "--skip-current"], "report.json").1,
        ["a current", "b current"]
    );
    std::fs::rename(moved.path().join("work"), folder.path()).unwrap();
    assert_eq!(again(&["--set", "threshold=90"]), ["a baked", "b baked"]);
    assert_eq!(again(&["--set", "threshold=90", "--time", "2"]), ["a baked", "b baked"]);
}

#[test]
fn watching_bakes_what_changes_appears_or_is_mended() {
    struct Running(std::process::Child);
    impl Drop for Running {
        fn drop(&mut self) {
            self.0.kill().and_then(|()| self.0.wait()).ok();
        }
    }
    let folder = arenas(&["a.png"]);
    std::fs::write(folder.path().join("b.png"), "half").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_kiln"));
    command
        .current_dir(folder.path())
        .args(words(&preset("lava.kiln"), &["*.png", "--watch"]))
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut watching = Running(command.spawn().unwrap());
    let (printed, (sender, lines)) = (BufReader::new(watching.0.stdout.take().unwrap()), std::sync::mpsc::channel());
    std::thread::spawn(move || printed.lines().try_for_each(|line| sender.send(line.unwrap())));
    let next = || lines.recv_timeout(std::time::Duration::from_secs(120)).unwrap();
    assert_eq!([next(), next()], ["a.png: 2 files in out/a", "1 baked, 0 current, 1 failed"]);
    for (name, count) in [("b", 2), ("c", 3), ("a", 3)] {
        write_arena(&folder.path().join(".new.png"), 32);
        std::fs::rename(folder.path().join(".new.png"), folder.path().join(format!("{name}.png"))).unwrap();
        assert_eq!(
            [next(), next()],
            [format!("{name}.png: 2 files in out/{name}"), format!("{count} baked, 0 current, 0 failed")]
        );
        assert_eq!(image::open(folder.path().join(format!("out/{name}/lava.png"))).unwrap().width(), 32);
    }
}

#[test]
fn a_batch_that_cannot_start_says_why() {
    let (folder, lava) = (arenas(&["a.png"]), preset("lava.kiln"));
    for (parameter, input, named) in [
        ("textur", "a.png", "did you mean"),
        ("threshold", "a.png", "does not take a file"),
        ("texture", "*.jpg", "no file matches *.jpg"),
    ] {
        let output = kiln(folder.path(), &["bake", lava.to_str().unwrap(), "--out", "out", "--each", parameter, input]);
        assert!(
            output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains(named),
            "{output:?}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn odd_names_and_links_fail_alone_and_a_loop_is_walked_once() {
    use std::os::unix::ffi::OsStrExt;
    let folder = arenas(&["art/a.png"]);
    write_arena(&folder.path().join(std::ffi::OsStr::from_bytes(b"art/caf\xe9.png")), 8);
    std::os::unix::fs::symlink("nowhere", folder.path().join("art/dangling.png")).unwrap();
    std::os::unix::fs::symlink(".", folder.path().join("art/loop")).unwrap();
    assert_eq!(
        batch(folder.path(), &["art/**/*.png"], "report.json").1,
        ["a baked", "caf\u{fffd} failed", "dangling failed"]
    );
}

#[test]
fn the_exports_of_a_batch_can_share_a_game_and_an_old_report_does_not_outlive_a_bad_run() {
    let folder = arenas(&["oak.png", "木.png", "森.png"]);
    batch(folder.path(), &["*.png", "--set", "engine=unity"], "report.json");
    let shader = |name: &str| {
        crate::program::files_in(&folder.path().join("out").join(name).join("unity"))
            .into_keys()
            .find(|file| file.ends_with(".shader"))
            .unwrap()
    };
    assert!(shader("oak") == "KilnLavaOak.shader" && shader("木") != shader("森"));
    assert!(!kiln(folder.path(), &words(&preset("lava.kiln"), &["*.png", "typo/*.png"])).status.success());
    assert!(std::fs::read_to_string(folder.path().join("out/report.json")).unwrap().contains("\"finished\": false"));
}

#[cfg(unix)]
#[test]
fn links_in_the_export_folder_lead_nothing_out_of_it() {
    let (folder, outside) = (arenas(&["a.png", "b.png"]), tempfile::tempdir().unwrap());
    std::fs::write(outside.path().join("mine"), "mine").unwrap();
    std::fs::create_dir_all(folder.path().join("out/a")).unwrap();
    for (link, target) in [("out/report.json", "mine"), ("out/a/.kiln-record.json", "mine"), ("out/b", "")] {
        std::os::unix::fs::symlink(outside.path().join(target), folder.path().join(link)).unwrap();
    }
    assert_eq!(batch(folder.path(), &["*.png", "--skip-current"], "report.json").1, ["a baked", "b failed"]);
    assert_eq!(crate::program::files_in(outside.path()), [("mine".into(), b"mine".into())].into());
}
