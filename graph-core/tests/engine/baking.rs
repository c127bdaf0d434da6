use std::collections::BTreeMap;
use std::path::Path;

use kiln_graph::bake::{Baked, Options, bake};
use kiln_graph::eval::Progress;
use kiln_graph::{Error, Result};

use crate::toys::{Graph, registry};

fn writing(files: &[(&str, f64)]) -> Graph {
    let mut graph = Graph::default();
    for &(name, number) in files {
        let source = graph.constant(number);
        let export = graph.add("write", &[source]);
        graph.set(export, "file", name);
    }
    graph
}

fn run(graph: &mut Graph, out: &Path, options: &Options) -> Result<Baked> {
    bake(&mut graph.evaluator, &graph.document, registry(), out, options, &Progress::default())
}

fn contents(folder: &Path) -> BTreeMap<String, String> {
    let entries = std::fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries
        .map(|e| (e.file_name().into_string().unwrap(), std::fs::read_to_string(e.path()).unwrap_or("folder".into())))
        .collect()
}

#[test]
fn a_failed_bake_leaves_the_folder_as_it_was() {
    let out = tempfile::tempdir().unwrap();
    run(&mut writing(&[("a", 1.0), ("b/c", 2.0)]), out.path(), &Options::default()).unwrap();
    let before = contents(out.path());
    assert_eq!(before, [("a".into(), "1".into()), ("b".into(), "folder".into())].into());
    for (files, cause) in [
        ([("a", 5.0), ("new/d", 6.0), ("e", 13.0)], "e: unlucky"),
        ([("a", 5.0), ("new/d", 6.0), ("b", 7.0)], "in the way"),
    ] {
        let error = run(&mut writing(&files), out.path(), &Options::default()).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(contents(out.path()), before);
    }
}

#[test]
fn only_computes_one_file_and_a_dry_run_writes_none() {
    let root = tempfile::tempdir().unwrap();
    let (out, mut graph) = (root.path().join("out"), writing(&[("a", 1.0), ("b", 2.0)]));
    let only = Options { only: Some("b".into()), ..Options::default() };
    assert_eq!(run(&mut graph, &out, &Options { dry_run: true, ..only.clone() }).unwrap().files, ["b"]);
    assert_eq!((graph.evaluator.runs(), out.exists()), (1, false));
    run(&mut graph, &out, &only).unwrap();
    assert_eq!(contents(&out), [("b".into(), "2".into())].into());
}

#[test]
fn a_file_cannot_leave_the_export_folder_or_be_written_twice() {
    let root = tempfile::tempdir().unwrap();
    let outside = root.path().join("escaped");
    for name in [
        "../escaped",
        "a/../../escaped",
        "..\\escaped",
        outside.to_str().unwrap(),
        "C:/x",
        "",
        "A",
        "nul.png",
        "a/COM1/b",
        "//server/share",
    ] {
        assert!(
            run(&mut writing(&[("a", 1.0), (name, 1.0)]), &root.path().join("out"), &Options::default()).is_err(),
            "{name}"
        );
        assert!(contents(root.path()).is_empty());
    }
}

#[test]
fn a_cancelled_bake_writes_nothing() {
    let (out, mut graph, progress) = (tempfile::tempdir().unwrap(), writing(&[("a", 1.0)]), Progress::default());
    progress.cancel();
    let outcome = bake(&mut graph.evaluator, &graph.document, registry(), out.path(), &Options::default(), &progress);
    assert_eq!((outcome, contents(out.path()).len()), (Err(Error::Cancelled), 0));
}

#[test]
fn an_export_never_overwrites_a_source() {
    let (out, mut graph) = (tempfile::tempdir().unwrap(), Graph::default());
    std::fs::write(out.path().join("a.txt"), "mine").unwrap();
    let source = graph.add("length", &[]);
    graph.set(source, "file", out.path().join("a.txt").to_str().unwrap());
    let export = graph.add("write", &[source]);
    graph.set(export, "file", "a.txt");
    for _ in ["computed", "cached"] {
        assert!(
            run(&mut graph, &out.path().join("."), &Options::default())
                .unwrap_err()
                .to_string()
                .contains("is a source")
        );
    }
    assert_eq!(contents(out.path())["a.txt"], "mine");
}

#[cfg(unix)]
#[test]
fn links_that_came_with_a_project_do_not_lead_a_file_out() {
    let (out, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    std::fs::write(outside.path().join("mine"), "mine").unwrap();
    std::os::unix::fs::symlink(outside.path(), out.path().join("folder")).unwrap();
    std::os::unix::fs::symlink(outside.path().join("mine"), out.path().join("file")).unwrap();
    assert!(run(&mut writing(&[("folder/new/a", 1.0)]), out.path(), &Options::default()).is_err());
    run(&mut writing(&[("file", 1.0)]), out.path(), &Options::default()).unwrap();
    assert_eq!(contents(outside.path()), [("mine".into(), "mine".into())].into());
}
