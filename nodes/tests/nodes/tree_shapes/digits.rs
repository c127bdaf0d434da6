use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec3, vec3};
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::names;
use serde_json::json;

use super::model::{Model, branches, reading};
use crate::rig::Rig;

/// A trunk with limbs in a spiral. Every tenth limb has `twigs`.
fn pine(limbs: u8, twigs: u8) -> Model {
    let mut model = Model::with_trunk();
    for limb in 0..limbs {
        let (sin, cos) = (2.4 * f32::from(limb)).sin_cos();
        let base = Vec3::Y * (2.0 + 7.5 * f32::from(limb) / f32::from(limbs));
        let way = 3.0 * vec3(cos, 0.0, sin);
        model.tube(&[base, base + way], 0.03);
        for twig in (0..twigs).filter(|_| limb % 10 == 0) {
            let base = base + way * (0.3 + 0.6 * f32::from(twig) / f32::from(twigs));
            model.tube(&[base, base + 0.3 * vec3(-sin, 0.0, cos)], 0.01);
        }
    }
    model
}

/// The codes of each branch's points.
fn codes(packed: &Mesh) -> BTreeMap<u32, BTreeSet<u32>> {
    let mut codes = BTreeMap::<u32, BTreeSet<u32>>::new();
    for point in 0..packed.positions.len() {
        let code = packed.attribute(&names::uv(1)).unwrap().get(point).x;
        codes.entry(reading(packed, point).branch).or_default().insert(code as u32);
    }
    codes
}

#[test]
fn a_pine_of_a_hundred_limbs_fits_the_eight_uvs_and_comes_back() {
    for twigs in [0, 9] {
        let mut rig = Rig::new();
        let tree = pine(100, twigs).extract_in(&mut rig);
        let packed = rig.then(tree, "tree.encode", json!({"form": "eight_uv"}));
        let before = rig.mesh(packed);
        assert_eq!(rig.warnings, [""; 0]);
        assert_eq!(branches(&before).len(), 101 + 10 * usize::from(twigs));

        // A hit moves the codes that start with its own, which must be exactly its family.
        let codes = Vec::from_iter(codes(&before).values().flatten().map(u32::to_string));
        assert_eq!(codes.len(), branches(&before).len());
        for (index, branch) in branches(&before).iter().enumerate() {
            assert!(codes[index].len() <= 7 && !codes[index].contains('0'));
            let moved = (0..codes.len()).filter(|&other| codes[other].starts_with(&codes[index]));
            assert!(moved.eq(index..branch.family_end as usize), "{}", codes[index]);
        }

        let decoded = rig.then(packed, "tree.decode", json!({"form": "eight_uv"}));
        let after = rig.mesh(decoded);
        assert_eq!(branches(&after).len(), branches(&before).len());
        for (was, is) in branches(&before).iter().zip(branches(&after)) {
            assert_eq!((was.parent, was.attach_u, was.pivot), (is.parent, is.attach_u, is.pivot));
        }
    }
}

#[test]
fn a_chain_of_segments_is_kept_where_it_fits() {
    let mut rig = Rig::new();
    let tree = pine(12, 0).extract_in(&mut rig);
    let packed = rig.then(tree, "tree.encode", json!({"form": "eight_uv"}));
    let codes = Vec::from_iter(codes(&rig.mesh(packed)).into_values().flatten());
    assert_eq!(codes, [1, 19, 11, 12, 13, 14, 15, 16, 17, 18, 191, 192, 193, 194]);
}

#[test]
fn only_what_is_too_deep_for_seven_digits_rides_and_is_counted() {
    // A staircase of seven branches, each from the middle of the last, among sixty limbs.
    let mut model = pine(60, 0);
    let mut base = Vec3::Y * 1.5;
    for step in 0..7u8 {
        let way = if step % 2 == 0 { Vec3::X } else { Vec3::Z } * 3.0 * 0.8f32.powi(step.into());
        model.tube(&[base, base + way], 0.04 * 0.8f32.powi(step.into()));
        base += 0.5 * way;
    }
    let mut rig = Rig::new();
    let tree = model.extract_in(&mut rig);
    let packed = rig.then(tree, "tree.encode", json!({"form": "eight_uv"}));
    let distinct = BTreeSet::from_iter(codes(&rig.mesh(packed)).into_values().flatten());
    assert_eq!(distinct.len(), 1 + 60 + 6);
    assert!(rig.warnings.len() == 1 && rig.warnings[0].contains("cannot hold 1 of"), "{:?}", rig.warnings);
}
