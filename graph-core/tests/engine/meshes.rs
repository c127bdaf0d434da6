use glam::{Vec3, vec3};
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Faces, Vertices, names};

#[test]
fn a_concave_polygon_triangulates_without_overlap_from_any_first_corner() {
    // A U of area 7, with one corner on a straight edge.
    let outline = [(0, 0), (1, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)];
    let positions: Vec<Vec3> = outline.iter().map(|&(x, y)| vec3(x as f32, y as f32, 5.0)).collect();
    for first in 0..9 {
        let mesh = Mesh::new(positions.clone(), Faces::from_sizes(&[9], (0..9).map(|k| (first + k) % 9).collect()));
        let areas: Vec<f32> = (mesh.triangle_points(&mesh.triangles()).iter())
            .map(|triangle| triangle.map(|point| positions[point as usize]))
            .map(|[a, b, c]| (b - a).cross(c - a).z / 2.0)
            .collect();
        assert_eq!((areas.len(), areas.iter().sum::<f32>()), (7, 7.0));
        assert!(areas.iter().all(|&area| area >= 0.0));
    }
}

#[test]
fn points_split_into_vertices_only_at_hard_edges() {
    let hinge = |height: f32| {
        let positions =
            [0.0, 1.0].iter().flat_map(|&z| [vec3(-1.0, height, z), vec3(0.0, 0.0, z), vec3(1.0, height, z)]);
        let mesh = Mesh::new(positions.collect(), Faces::uniform(4, vec![0, 3, 4, 1, 1, 4, 5, 2])).with_normals();
        Vertices::new(&mesh, &[mesh.attribute(names::NORMAL).unwrap()]).points.len()
    };
    assert_eq!((hinge(0.1), hinge(1.0)), (6, 8));
}
