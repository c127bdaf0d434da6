use glam::{Vec3, Vec3Swizzles};
use kiln_graph::value::Mesh;

use super::model::{Log, Model, branches, ending_at, outside, reading};

#[test]
fn a_child_thicker_than_its_parent_belongs_to_it_and_not_to_a_thick_neighbour() {
    let mut model = Model::with_trunk();
    model.stick(([0.0, 5.0, 0.0], [4.0, 5.0, 0.0], 0.06));
    model.stick(([0.0, 4.7, 0.0], [5.0, 4.8, 0.0], 0.25));
    model.stick(([2.0, 5.0, 0.0], [2.0, 7.0, 1.0], 0.15));
    let mesh = model.extracted();
    let child = &branches(&mesh)[ending_at(&mesh, [2.0, 7.0, 1.0]) as usize];
    assert_eq!(child.parent, Some(ending_at(&mesh, [4.0, 5.0, 0.0])));
    assert!((child.attach_u - 0.5).abs() < 1e-3);
}

#[test]
fn a_bush_s_stem_holds_thicker_limbs_that_start_at_the_ground() {
    let mut model = Model::default();
    model.stick(([0.0; 3], [0.0, 3.0, 0.0], 0.1));
    model.stick(([0.0, 0.05, 0.0], [2.0, 3.0, 0.0], 0.14));
    model.stick(([0.0, 0.1, 0.0], [-2.0, 3.0, 1.0], 0.13));
    let mesh = model.extracted();
    assert_eq!(ending_at(&mesh, [0.0, 3.0, 0.0]), 0);
    assert_eq!(Vec::from_iter(branches(&mesh).iter().map(|branch| branch.parent)), [None, Some(0), Some(0)]);
}

#[test]
fn a_twig_as_thin_as_a_hair_is_still_a_branch() {
    let mut model = Model::with_trunk();
    model.stick(([0.0, 1.0, 0.0], [1.0, 1.5, 0.0], 8e-6));
    let mesh = model.extracted();
    assert_eq!(branches(&mesh)[ending_at(&mesh, [1.0, 1.5, 0.0]) as usize].parent, Some(0));
}

/// One runs deeper than the rest, so the tree's lowest point is its tip.
const ROOTS: [Log; 3] = [
    ([0.0, 0.3, 0.0], [2.2, -0.5, 0.0], 0.2),
    ([0.0, 0.3, 0.0], [-1.0, 0.0, 1.4], 0.2),
    ([0.0, 0.3, 0.0], [-0.8, 0.0, -1.2], 0.2),
];

#[track_caller]
fn assert_stands_on_still_roots(mesh: &Mesh) {
    let [trunk] = branches(mesh) else { panic!("{:?}", branches(mesh)) };
    assert!(trunk.pivot.xz().length() < 0.06 && (0.0..0.7).contains(&trunk.pivot.y), "{}", trunk.pivot);
    assert!(trunk.direction.y > 0.99, "{}", trunk.direction);
    let roots = Vec::from_iter((0..mesh.positions.len()).filter(|&point| mesh.positions[point].xz().length() > 0.8));
    assert!(!roots.is_empty() && roots.iter().all(|&point| reading(mesh, point).curve_u == 0.0));
}

#[test]
fn a_trunk_s_pivot_is_in_the_middle_of_its_base_and_on_no_root() {
    let mut model = Model::default();
    model.skin(&[&ROOTS[..], &[([0.0, 0.4, 0.0], [0.0, 8.0, 0.0], 0.4)]].concat(), 0.1);
    assert_stands_on_still_roots(&model.extracted());
}

#[test]
fn roots_that_are_tubes_of_their_own_stay_still() {
    let mut model = Model::with_trunk();
    for root in ROOTS {
        model.stick(root);
    }
    assert_stands_on_still_roots(&model.extracted());
}

#[test]
fn a_spine_runs_smoothly_through_a_wide_fork() {
    let logs = [
        ([0.0, 0.0, 0.0], [0.0, 4.0, 0.0], 0.7),
        ([0.0, 4.0, 0.0], [1.6, 9.0, 0.0], 0.55),
        ([0.0, 4.0, 0.0], [-3.0, 8.0, 0.0], 0.45),
    ];
    let mut model = Model::default();
    model.skin(&logs, 0.15);
    let mesh = model.extracted();
    assert_eq!(branches(&mesh).len(), 2);
    let spine = mesh.hierarchy.as_ref().unwrap().spine(0);
    let headings: Vec<Vec3> = spine.windows(2).map(|pair| (pair[1].at - pair[0].at).normalize()).collect();
    // The wood itself turns by 18°.
    let sharpest = headings.windows(2).map(|pair| pair[0].angle_between(pair[1]).to_degrees()).fold(0.0, f32::max);
    assert!(sharpest < 18.0, "{sharpest}°");
    for sample in spine.iter().filter(|sample| (1.0..8.0).contains(&sample.at.y)) {
        let off_axis = logs[..2].iter().map(|&log| outside(log, sample.at).0 + log.2).fold(f32::MAX, f32::min);
        assert!(off_axis < 0.35, "{} is {off_axis} m off", sample.at);
    }
}
