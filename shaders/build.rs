//! The library holds the players' folders, and `include_dir` would not notice a new file there.

fn main() {
    println!("cargo::rerun-if-changed=src/engines");
}
