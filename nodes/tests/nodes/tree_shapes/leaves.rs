use glam::{Vec3, vec3};

use super::model::{Model, Reading, ending_at, reading_at};

const TWIG_TIP: [f32; 3] = [4.0, 5.0, 0.0];

fn with_twig() -> Model {
    let mut model = Model::with_trunk();
    model.stick(([0.0, 5.0, 0.0], TWIG_TIP, 0.1));
    model
}

#[test]
fn a_leaf_hangs_by_its_stem_though_its_blade_touches_another_twig() {
    let mut model = with_twig();
    // Where the leaf ends, this twig's bark is 0.075 m from its axis.
    model.stick(([0.0, 6.07, 0.0], [4.0, 6.07, 0.0], 0.1));
    model.card(vec3(2.0, 5.0, 0.0), Vec3::Y, 0.4 * Vec3::Z);
    let mesh = model.extracted();
    let corner = reading_at(&mesh, vec3(2.0, 6.0, 0.4));
    assert_eq!(corner.branch, ending_at(&mesh, TWIG_TIP));
    assert!((corner.curve_u - 0.5).abs() < 1e-3 && (corner.from_stem - 1f32.hypot(0.4)).abs() < 1e-3, "{corner:?}");
}

#[test]
fn a_leaf_finds_its_twig_at_a_sharp_bend() {
    let mut model = Model::with_trunk();
    let knee = vec3(2.0, 6.0, 0.0);
    model.tube(&[vec3(0.0, 5.0, 0.0), knee, vec3(3.0, 4.0, 0.0)], 0.01);
    model.stick(([0.0, 7.03, 0.0], [4.0, 7.03, 0.0], 0.1));
    model.card(knee, Vec3::Y, 0.4 * Vec3::Z);
    let mesh = model.extracted();
    assert_eq!(reading_at(&mesh, vec3(2.0, 7.0, 0.4)).branch, ending_at(&mesh, [3.0, 4.0, 0.0]));
}

#[test]
fn crossed_cards_hang_as_one_though_each_is_nearest_to_another_twig() {
    let mut model = with_twig();
    model.stick(([0.0, 6.2, 0.0], [4.0, 6.2, 1.1], 0.03));
    let stem = vec3(2.0, 5.2, 0.0);
    for half_width in [0.4 * Vec3::X, 0.5 * Vec3::Z] {
        model.card(stem, Vec3::Y, half_width);
    }
    let mesh = model.extracted();
    let [first, second] = [vec3(2.4, 5.2, 0.0), vec3(2.0, 5.2, 0.5)].map(|corner| reading_at(&mesh, corner));
    assert_eq!((first.branch, first.curve_u), (second.branch, second.curve_u));
    assert!(first.branch > 0);
}

#[test]
fn low_leaves_hang_and_grass_stays_still() {
    let mut model = Model::with_trunk();
    model.stick(([0.0, 0.7, 0.0], [4.0, 1.5, 0.0], 0.1));
    // A shoot on the trunk, a long frond that trails on the ground, and grass at the trunk's foot and away from it.
    model.card(vec3(-0.29, 0.5, 0.0), vec3(-0.3, 0.1, 0.0), 0.1 * Vec3::Z);
    model.card(vec3(3.0, 1.3, 0.0), vec3(0.0, -1.3, 3.0), 0.5 * Vec3::X);
    let tufts = [vec3(0.0, 0.0, -0.35), vec3(-2.0, 0.0, 0.0)];
    for foot in tufts {
        model.card(foot, 0.6 * Vec3::Y, 0.2 * Vec3::X);
    }
    let mesh = model.extracted();
    let shoot = reading_at(&mesh, vec3(-0.59, 0.6, 0.1));
    assert!(shoot.branch == 0 && (shoot.curve_u - 0.05).abs() < 0.005 && shoot.from_stem > 0.29, "{shoot:?}");
    let frond = reading_at(&mesh, vec3(3.5, 0.0, 3.0));
    assert!(frond.branch == 1 && (frond.curve_u - 0.75).abs() < 0.005, "{frond:?}");
    for foot in tufts {
        assert_eq!(reading_at(&mesh, foot + vec3(0.2, 0.6, 0.0)), Reading { branch: 0, curve_u: 0.0, from_stem: 0.0 });
    }
}

#[test]
fn a_low_clump_of_the_crown_sways_though_it_touches_nothing_and_a_fallen_leaf_lies_still() {
    let mut model = with_twig();
    model.card(vec3(2.0, 5.0, 0.0), 2.0 * Vec3::Y, Vec3::Z);
    model.card(vec3(3.0, 0.7, 0.0), vec3(0.5, -0.6, 0.0), 0.3 * Vec3::Z);
    model.card(vec3(-2.0, 0.02, 0.0), 0.3 * Vec3::X, 0.1 * Vec3::Z);
    let mesh = model.extracted();
    let clump = reading_at(&mesh, vec3(3.5, 0.1, 0.3));
    assert!(clump.curve_u > 0.0 && clump.from_stem > 0.5, "{clump:?}");
    assert_eq!(reading_at(&mesh, vec3(-1.7, 0.02, 0.1)), Reading { branch: 0, curve_u: 0.0, from_stem: 0.0 });
}
