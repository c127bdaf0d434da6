//! Mutation fuzzing of every reader, and of the nodes behind it. The tests run a short seeded round. For a long one, set
//! `KILN_FUZZ_ROUNDS`, and `KILN_FUZZ_FILES` to a folder of further files to start from.

use std::io::Cursor;
use std::path::Path;

use kiln_graph::document::project;
use kiln_graph::value::Role;
use kiln_nodes::formats::{extension, image as images, mesh as meshes};
use kiln_nodes::registry;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::json;

use crate::rig::Rig;

const LARGEST_SEED: u64 = 200_000;
const NUMBERS: [&str; 14] = [
    "0",
    "-1",
    "1",
    "3",
    "255",
    "65536",
    "2147483647",
    "-2147483648",
    "4294967295",
    "18446744073709551615",
    "1e38",
    "1e-45",
    "nan",
    "",
];

fn rounds(usual: usize) -> usize {
    std::env::var("KILN_FUZZ_ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}

fn mutated(bytes: &[u8], random: &mut TestRng) -> Vec<u8> {
    let (mut bytes, mut below) = (bytes.to_vec(), |end: usize| random.next_u64() as usize % end.max(1));
    for _ in 0..1 + below(3) {
        // Headers decide the most.
        let span = if below(3) == 0 { bytes.len().min(1500) } else { bytes.len() };
        let (start, other) = (below(span), below(bytes.len()));
        let until = |start: usize, length: usize| (start + length).min(bytes.len());
        let (range, new): (_, Vec<u8>) = match below(12) {
            0 => (start..bytes.len(), Vec::new()),
            1 => (start..until(start, below(40)), Vec::new()),
            2 => (start..start, bytes[other..until(other, below(200))].to_vec()),
            3 | 4 => (start..until(start, 1), vec![below(256) as u8]),
            5 | 6 => (
                start..until(start, 4),
                [0, 1, u32::MAX, 0x7FFF_FFFF, 0x7FC0_0000, 0x7F7F_FFFF][below(6)].to_le_bytes().into(),
            ),
            kind => {
                let start = start + bytes[start..].iter().position(u8::is_ascii_digit).unwrap_or(0);
                let end =
                    start + bytes[start..].iter().take_while(|byte| byte.is_ascii_digit() || **byte == b'.').count();
                // Keeping the length keeps a binary file's offsets right.
                (
                    start..end,
                    if kind < 9 {
                        (start..end).map(|_| b'0' + below(10) as u8).collect()
                    } else {
                        NUMBERS[below(NUMBERS.len())].into()
                    },
                )
            }
        };
        bytes.splice(range, new);
    }
    bytes
}

fn files_under(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let read = |path: std::path::PathBuf| match path.metadata().unwrap() {
        own if own.is_dir() => files_under(&path),
        own if own.len() <= LARGEST_SEED => vec![(extension(&path), std::fs::read(&path).unwrap())],
        _ => Vec::new(),
    };
    paths.into_iter().flat_map(read).collect()
}

/// Mutates each seed, and fails with the files that `faults` finds something in.
fn fuzz(
    mut seeds: Vec<(String, Vec<u8>)>,
    kinds: &[&str],
    usual_rounds: usize,
    mut faults: impl FnMut(&str, &[u8]) -> Vec<String>,
) {
    seeds.extend(std::env::var_os("KILN_FUZZ_FILES").into_iter().flat_map(|folder| files_under(folder.as_ref())));
    seeds.retain(|(kind, _)| kinds.contains(&kind.as_str()));
    let (mut random, mut found) =
        (TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]), std::collections::BTreeMap::new());
    for (round, (kind, seed)) in seeds.iter().cycle().take(rounds(usual_rounds)).enumerate() {
        let bytes = mutated(seed, &mut random);
        for fault in faults(kind, &bytes) {
            found.entry(fault.replace(|c: char| c.is_ascii_digit(), "")).or_insert_with(|| {
                let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fuzz-{round}.{kind}"));
                std::fs::write(&kept, &bytes).unwrap();
                format!("{}: {fault}", kept.display())
            });
        }
    }
    assert!(!seeds.is_empty() && found.is_empty(), "{}", found.into_values().collect::<Vec<_>>().join("\n"));
}

fn fixtures() -> Vec<(String, Vec<u8>)> {
    files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures"))
}

#[test]
fn damaged_meshes_are_read_or_refused() {
    let mut rig = Rig::new();
    let cube = rig.source("cube.obj", include_bytes!("../fixtures/cube.obj"));
    rig.write("cube.mtl", include_bytes!("../fixtures/cube.mtl"));
    let mut seeds = fixtures();
    seeds.push(("glb".into(), meshes::gltf::write_glb(&rig.mesh(cube)).unwrap()));
    let mut binary = Cursor::new(Vec::new());
    openusd::usdc::CrateWriter::write(
        &openusd::usda::parse(include_str!("../fixtures/tent.usda")).unwrap(),
        &mut binary,
    )
    .unwrap();
    assert_eq!(rig.read("tent.usdc", binary.get_ref()).unwrap().faces.len(), 10);
    seeds.push(("usdc".into(), binary.into_inner()));
    let behind = [
        ("destruction.merge", json!({})),
        ("mesh.simplify", json!({})),
        ("mesh.atlas", json!({"size": 64})),
        ("tree.extract", json!({})),
        ("subdivision.quadrangulate", json!({})),
        ("subdivision.subdivide", json!({"level": 1})),
        ("subdivision.bake", json!({"level": 1, "resolution": 16})),
        ("export.mesh", json!({"file": "out.glb"})),
        ("export.mesh", json!({"file": "out.obj"})),
    ];
    let nodes = behind.map(|(type_id, inputs)| rig.then(cube, type_id, inputs).0);
    fuzz(seeds, &[meshes::EXTENSIONS, &["mtl"]].concat(), 1500, |kind, bytes| {
        let file = rig.write(&format!("{}.{kind}", if kind == "mtl" { "cube" } else { "mutant" }), bytes);
        rig.set(cube, json!({"file": if kind == "mtl" { rig.path("cube.obj") } else { file }}));
        rig.faults(&nodes)
    });
}

#[test]
fn damaged_images_are_read_or_refused() {
    use image::ImageFormat::{Bmp, Hdr, Jpeg, Png, Tga, Tiff, WebP};
    let picture =
        image::DynamicImage::from(image::RgbImage::from_fn(19, 11, |x, y| image::Rgb([13 * x as u8, 20 * y as u8, 7])));
    let saved = |format: image::ImageFormat| {
        let (picture, mut file) =
            (if format == Hdr { picture.to_rgb32f().into() } else { picture.clone() }, Cursor::new(Vec::new()));
        picture.write_to(&mut file, format).unwrap();
        (format.extensions_str()[0].to_owned(), file.into_inner())
    };
    let mut seeds = Vec::from([Png, Jpeg, Tga, WebP, Bmp, Hdr, Tiff].map(saved));
    seeds.extend(crate::authored::image_files::files().into_iter().map(|(file, _)| ("dds".to_owned(), file)));
    let floats = images::encode(&images::decode(&seeds[0].1, "png", Role::Data).unwrap(), images::Format::Exr);
    seeds.push(("exr".into(), floats.unwrap()));
    let mut rig = Rig::new();
    let source = rig.add("texture.source", json!({}));
    let behind =
        [("lava.sim", json!({})), ("image.resize", json!({"width": 8, "height": 8})), ("export.image", json!({}))];
    let nodes = behind.map(|(type_id, inputs)| rig.filter(source, type_id, inputs).0);
    fuzz(seeds, images::EXTENSIONS, 1500, |kind, bytes| {
        rig.set(source, json!({"file": rig.write(&format!("mutant.{kind}"), bytes)}));
        rig.faults(&nodes)
    });
}

#[test]
fn damaged_projects_are_read_or_refused() {
    let (mut rig, folder) = (Rig::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures"));
    fuzz(fixtures(), &["kiln"], 300, |_, bytes| {
        let Ok(document) = project::from_json(&String::from_utf8_lossy(bytes), &folder, registry()) else {
            return Vec::new();
        };
        let nodes: Vec<_> = document.nodes.keys().copied().collect();
        assert_eq!(
            project::from_json(&project::to_json(&document, &folder, registry()), &folder, registry())
                .unwrap()
                .nodes
                .len(),
            nodes.len()
        );
        rig.document = document;
        rig.faults(&nodes)
    });
}
