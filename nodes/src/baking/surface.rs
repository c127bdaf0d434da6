//! A mesh that is ready for rays, and what it holds at any place.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};
use kiln_graph::eval::Progress;
use kiln_graph::value::mesh::{Attribute, Triangles, names};
use kiln_graph::value::{Alpha, Footprint, Material, Mesh, Stored, Texture};
use kiln_graph::{Result, fail, memory};

use crate::geometry::bvh::Contact;
use crate::geometry::ray_packets::{Obstacles, Opacity};
use crate::geometry::ray_tree::RayTree;
use crate::geometry::rebuild::weld_tolerance;
use crate::images::cover::Cover;
use crate::images::maps::{Map, used_materials};
use crate::images::mipmapped::{Mipmapped, Parallelogram};

/// A place on a surface.
#[derive(Clone, Copy)]
pub struct Site {
    pub triangle: u32,
    pub weights: Vec3,
}

impl From<Contact> for Site {
    fn from(contact: Contact) -> Self {
        Self { triangle: contact.triangle as u32, weights: contact.weights }
    }
}

pub struct TracedMesh {
    /// It has normals.
    pub mesh: Mesh,
    pub triangles: Triangles,
    pub points: Vec<[u32; 3]>,
    pub tree: RayTree,
    /// The diagonal of its box.
    pub size: f32,
    /// A ray that starts this far above a triangle does not meet it by rounding.
    pub lift: f32,
    /// Those that faces use.
    pub materials: Vec<Arc<Material>>,
    opacities: Vec<Opacity>,
    /// For each material, in the order of [`Map::ALL`].
    maps: Vec<[Option<Mipmapped>; Map::ALL.len()]>,
    material_of_triangles: Vec<u32>,
    normals: Option<Attribute>,
    tangents: Option<Attribute>,
    colors: Option<Attribute>,
    uvs: [Option<Attribute>; names::MAX_UV_SETS],
}

impl Stored for TracedMesh {
    fn measure(&self, footprint: &mut Footprint) {
        self.mesh.measure(footprint);
        footprint.other_bytes += 100 * self.points.len();
        footprint.other_bytes += self.maps.iter().flatten().flatten().map(Mipmapped::bytes).sum::<usize>();
    }
}

/// Whether a material leaves holes in faces that are otherwise solid.
pub fn has_holes(material: &Material) -> bool {
    let Alpha::Cutout(cutoff) = material.alpha else { return false };
    let is_patchy = |map: &Texture| Cover::of_alpha(&map.image) != Cover::Solid;
    material.base_color.w < cutoff || material.base_color_map.as_ref().is_some_and(is_patchy)
}

impl TracedMesh {
    /// `label` names the mesh in an error.
    pub fn new(mesh: &Mesh, label: &str, progress: &Progress) -> Result<Self> {
        let size = mesh.bounds().map_or(0.0, |[min, max]| min.distance(max));
        if !size.is_normal() {
            fail!("{label} has no surface");
        }
        memory::check(mesh.faces.triangle_count(), 160)?;
        let mesh = mesh.with_normals();
        progress.check()?;
        let triangles = mesh.triangles();
        let points = mesh.triangle_points(&triangles);
        let tree = RayTree::new(&mesh.positions, &points, progress)?;

        let (materials, of_faces) = used_materials(&mesh);
        let opacity = |material: &Arc<Material>| {
            if material.is_see_through() || has_holes(material) { Opacity::Patchy } else { Opacity::Solid }
        };
        Ok(Self {
            material_of_triangles: triangles.faces.iter().map(|&face| of_faces[face as usize] as u32).collect(),
            opacities: materials.iter().map(opacity).collect(),
            maps: materials.iter().map(|material| Map::ALL.map(|map| Mipmapped::of(material, map))).collect(),
            normals: mesh.attribute(names::NORMAL).cloned(),
            tangents: mesh.attribute(names::TANGENT).cloned(),
            colors: mesh.attribute(names::COLOR).filter(|colors| colors.width() == 4).cloned(),
            uvs: std::array::from_fn(|set| mesh.attribute(&names::uv(set)).cloned()),
            lift: (2e-5 * size).max(4.0 * weld_tolerance(&mesh)),
            materials,
            size,
            tree,
            points,
            triangles,
            mesh,
        })
    }

    pub fn corners(&self, triangle: u32) -> [Vec3; 3] {
        self.points[triangle as usize].map(|point| self.mesh.positions[point as usize])
    }

    /// A triangle's normal times twice its area.
    pub fn area_vector(&self, triangle: u32) -> Vec3 {
        let [a, b, c] = self.corners(triangle);
        (b - a).cross(c - a)
    }

    pub fn material(&self, triangle: u32) -> &Material {
        &self.materials[self.material_of_triangles[triangle as usize] as usize]
    }

    pub fn at_corners(&self, attribute: &Attribute, triangle: u32) -> [Vec4; 3] {
        let face = self.triangles.faces[triangle as usize] as usize;
        let element = |corner: u32| self.mesh.element(attribute.domain, face, corner as usize);
        self.triangles.corners[triangle as usize].map(|corner| attribute.get(element(corner)))
    }

    pub fn blend(&self, attribute: &Attribute, site: Site) -> Vec4 {
        let [a, b, c] = self.at_corners(attribute, site.triangle);
        a * site.weights.x + b * site.weights.y + c * site.weights.z
    }

    /// The site's position, a little way in from the edges, where a ray could slip along the next face.
    pub fn inner_place(&self, site: Site) -> Vec3 {
        let [a, b, c] = self.corners(site.triangle);
        let place = a * site.weights.x + b * site.weights.y + c * site.weights.z;
        place.move_towards((a + b + c) / 3.0, 4.0 * self.lift)
    }

    pub fn normal(&self, site: Site) -> Vec3 {
        self.normals.as_ref().map_or(Vec3::Y, |normals| self.blend(normals, site).xyz().normalize_or(Vec3::Y))
    }

    /// The triangle's own normal, and the smooth one unless that leans too far from it to aim rays by.
    pub fn facing_and_normal(&self, site: Site) -> (Vec3, Vec3) {
        let normal = self.normal(site);
        let facing = self.area_vector(site.triangle).normalize_or(normal);
        (facing, if normal.dot(facing) > 0.3 { normal } else { facing })
    }

    pub fn tint(&self, site: Site) -> Vec4 {
        self.colors.as_ref().map_or(Vec4::ONE, |colors| self.blend(colors, site))
    }

    /// The most light that vertex colours give, which is what they have above 1.
    pub fn brightest_tint(&self) -> f32 {
        let colors = self.colors.as_ref().and_then(Attribute::as_floats::<[f32; 4]>).unwrap_or_default();
        colors.iter().map(|&color| Vec4::from(color).xyz().max_element() - 1.0).fold(0.0, f32::max)
    }

    fn map_uvs(&self, texture: &Texture, triangle: u32) -> [Vec2; 3] {
        let uvs = self.uvs.get(texture.uv_set).and_then(Option::as_ref);
        let uvs = uvs.map_or([Vec4::ZERO; 3], |uvs| self.at_corners(uvs, triangle));
        uvs.map(|uv| texture.transform.transform_point2(uv.xy()))
    }

    /// The triangle's least height, which is the size of the finest detail that it can be.
    pub fn thinness(&self, triangle: u32) -> f32 {
        let [a, b, c] = self.corners(triangle);
        let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a)).sqrt();
        (b - a).cross(c - a).length() / longest
    }

    /// One of the material's maps, averaged over a square whose side is `blur` metres.
    pub fn texel(&self, map: Map, site: Site, blur: f32) -> Option<Vec4> {
        let map = self.maps[self.material_of_triangles[site.triangle as usize] as usize][map as usize].as_ref()?;
        let uvs = self.map_uvs(&map.texture, site.triangle);
        let uv = uvs[0] * site.weights.x + uvs[1] * site.weights.y + uvs[2] * site.weights.z;
        if blur == 0.0 {
            return Some(map.texture.sample(uv));
        }
        Some(map.average(uv, uvs_a_metre(self.corners(site.triangle), uvs).map(|side| side * blur)))
    }

    /// The normal that it is shaded with, after its normal map.
    pub fn bumped_normal(&self, site: Site, blur: f32) -> Vec3 {
        let normal = self.normal(site);
        let material = self.material(site.triangle);
        let Some(texture) = &material.normal_map else { return normal };
        let slope = Map::Normal.baked(material, self.texel(Map::Normal, site, blur), 1.0).xyz() * 2.0 - 1.0;
        let [right, up] = match &self.tangents {
            Some(tangents) => tangent_frame(self.blend(tangents, site), normal),
            None => {
                let [a, b, c] = self.corners(site.triangle);
                let [at_a, at_b, at_c] = self.map_uvs(texture, site.triangle);
                let [to_b, to_c] = [at_b - at_a, at_c - at_a];
                let sign = to_b.perp_dot(to_c).signum();
                let along_u = (b - a) * to_c.y - (c - a) * to_b.y;
                let along_v = (c - a) * to_b.x - (b - a) * to_c.x;
                // Green points up the image, where V falls.
                [along_u, -along_v].map(|along| (along * sign).reject_from_normalized(normal).normalize_or_zero())
            }
        };
        (right * slope.x + up * slope.y + normal * slope.z).normalize_or(normal)
    }

    /// From 0 in a hole to 1, as a bake shows it for a square whose side is `blur` metres.
    pub fn alpha(&self, site: Site, blur: f32) -> f32 {
        let material = self.material(site.triangle);
        if material.alpha == Alpha::Opaque {
            return 1.0;
        }
        let texel = self.texel(Map::BaseColor, site, blur).unwrap_or(Vec4::ONE) * self.tint(site);
        Map::BaseColor.baked(material, Some(texel), 1.0).w
    }
}

impl Obstacles for TracedMesh {
    fn tree(&self) -> &RayTree {
        &self.tree
    }

    fn opacity(&self, triangle: u32) -> Opacity {
        self.opacities[self.material_of_triangles[triangle as usize] as usize]
    }

    /// As in the viewport's shadows, what lets through more than half of the light stops none.
    fn stops(&self, triangle: u32, weights: Vec3) -> bool {
        let site = Site { triangle, weights };
        let clearness = Map::Transmission.baked(self.material(triangle), self.texel(Map::Transmission, site, 0.0), 1.0);
        self.alpha(site, 0.0) * (1.0 - clearness.x) >= 0.5
    }
}

/// What a square metre of a triangle covers in UV. The square is turned so that its sides stay at right angles there,
/// and so give the greatest and the least stretch.
fn uvs_a_metre([a, b, c]: [Vec3; 3], [at_a, at_b, at_c]: [Vec2; 3]) -> Parallelogram {
    let (along, length) = (b - a).normalize_and_length();
    let first = (at_b - at_a) / length;
    let second = (at_c - at_a - first * along.dot(c - a)) / along.cross(c - a).length();
    let double_turn = Vec2::new(first.length_squared() - second.length_squared(), 2.0 * first.dot(second));
    let turn = (double_turn.normalize_or(Vec2::X) + Vec2::X).normalize_or(Vec2::Y);
    let sides = [first * turn.x + second * turn.y, second * turn.x - first * turn.y];
    sides.map(|side| if side.is_finite() { side } else { Vec2::ZERO })
}

/// The directions of a normal map's red and green.
pub fn tangent_frame(tangent: Vec4, normal: Vec3) -> [Vec3; 2] {
    let right = tangent.xyz().reject_from_normalized(normal).normalize_or(normal.any_orthonormal_vector());
    [right, normal.cross(right) * tangent.w.signum()]
}
