//! Saving and reading while the process, the disk or another program misbehaves.

use kiln_graph::document::project;
use kiln_graph::eval::files::read_settled;

use crate::toys::{Graph, registry};

#[test]
fn a_source_that_changes_while_it_is_read_is_read_again() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("source");
    std::fs::write(&path, "old old").unwrap();
    let mut torn = Some(b"old new".to_vec());
    let bytes = read_settled(&path, || {
        Ok(torn
            .take()
            .inspect(|_| std::fs::write(&path, "new new").unwrap())
            .unwrap_or_else(|| std::fs::read(&path).unwrap()))
    });
    assert_eq!(bytes.unwrap(), b"new new");
    let endless = read_settled(&path, || Ok(std::fs::write(&path, "new new").map(|()| Vec::new()).unwrap()));
    assert_eq!(endless.unwrap_err().to_string(), "another program keeps writing to it");
}

/// The test runs itself again under a limit on the size of files. Passing the limit kills a process in the middle of a
/// write, or with that signal ignored fails the write as a full disk does.
#[cfg(unix)]
#[test]
fn a_save_that_is_killed_or_fills_the_disk_leaves_the_old_project() {
    const TARGET: &str = "KILN_TEST_SAVES_TO";
    let mut graph = Graph::default();
    graph.constant(1.0);
    if let Some(path) = std::env::var_os(TARGET) {
        (0..500).for_each(|number| _ = graph.constant(number.into()));
        let error = project::save(&graph.document, path.as_ref(), registry()).unwrap_err();
        return assert!(error.to_string().contains("work.kiln"));
    }
    let folder = tempfile::tempdir().unwrap();
    let (path, files) = (folder.path().join("work.kiln"), || {
        std::fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path())
    });
    project::save(&graph.document, &path, registry()).unwrap();
    for (trap, is_killed) in [("trap '' XFSZ;", false), ("", true)] {
        let script = format!("{trap} ulimit -c 0; ulimit -f 4; exec \"$0\" a_save_that_is_killed");
        let ended = std::process::Command::new("sh")
            .args(["-c", &script])
            .arg(std::env::current_exe().unwrap())
            .env(TARGET, &path)
            .output()
            .unwrap();
        assert_eq!((ended.status.code(), files().count()), if is_killed { (None, 2) } else { (Some(0), 1) });
        assert_eq!(project::load(&path, registry()).unwrap(), graph.document);
    }
    files()
        .for_each(|file| std::fs::File::open(file).unwrap().set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap());
    project::save(&graph.document, &path, registry()).unwrap();
    assert!(files().eq([path]), "a later save clears the draft away");
}
