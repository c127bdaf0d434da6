//! An environment made ready to light with. The sun of a photograph is taken out of it, so that it can cast shadows.

use std::f32::consts::PI;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use glam::{Vec3, vec3};
use kiln_graph::eval::files::Disk;
use kiln_graph::value::{Image, Role};
use kiln_graph::{Result, fail};
use kiln_nodes::formats::image;
use kiln_nodes::staging::Sky;

use super::{Environment, Light, Sphere, Sun, reflections};

const WIDEST_BACKDROP: usize = 2048;
const LUMINANCE: Vec3 = vec3(0.2126, 0.7152, 0.0722);
/// What is this many times as bright as the mean, near the brightest place, is the sun.
const SUN_CONTRAST: f32 = 12.0;
const SUN_DEGREES: f32 = 10.0;
/// Far above any real sun. It keeps sums finite.
const BRIGHTEST: f32 = 1e9;

pub struct Panorama {
    pub backdrop: Sphere,
    /// From a mirror's to the roughest.
    pub glossy: Vec<Sphere>,
    pub matt: [Vec3; 9],
    /// It is in neither `glossy` nor `matt`.
    pub sun: Sun,
}

impl Panorama {
    /// The built-in ones are computed once.
    pub fn of(environment: &Environment) -> Result<Arc<Self>> {
        if let Environment::File(path) = environment {
            return Ok(Arc::new(Self::read(path)?));
        }
        Ok(Self::built_in(environment))
    }

    pub fn studio() -> Arc<Self> {
        Self::built_in(&Environment::Studio)
    }

    fn built_in(environment: &Environment) -> Arc<Self> {
        const COUNT: usize = Environment::BUILT_IN.len();
        static KNOWN: [OnceLock<Arc<Panorama>>; COUNT] = [const { OnceLock::new() }; COUNT];
        let index = Environment::BUILT_IN.iter().position(|built_in| built_in == environment).unwrap_or(0);
        KNOWN[index].get_or_init(|| Arc::new(Self::computed(Sky::of(environment).unwrap_or(Sky::STUDIO)))).clone()
    }

    fn read(path: &Path) -> Result<Self> {
        let image = image::load(&mut Disk::default(), path, Role::Color)?;
        Self::from_image(&image).map_err(|error| error.at(path.display()))
    }

    pub fn from_image(image: &Image) -> Result<Self> {
        if image.width.abs_diff(2 * image.height) > image.width / 16 {
            fail!("a panorama is twice as wide as it is high, and this is {} × {}", image.width, image.height);
        }
        let finite = |value: f32| if value > 0.0 { value.min(BRIGHTEST) } else { 0.0 };
        let width = image.width.next_power_of_two().clamp(reflections::WIDTH, WIDEST_BACKDROP);
        let backdrop =
            Sphere::averaged(width, [image.width, image.height], |index| image.linear(index).truncate().map(finite));
        let mut mirror = backdrop.resized(reflections::WIDTH);
        let sun = take_sun(&mut mirror);
        Ok(Self::new(backdrop, mirror, sun))
    }

    fn computed(sky: Sky) -> Self {
        let backdrop = Sphere::from_directions(2 * reflections::WIDTH, sky.light());
        let mirror = backdrop.resized(reflections::WIDTH);
        Self::new(backdrop, mirror, sky.sun())
    }

    fn new(backdrop: Sphere, mirror: Sphere, sun: Sun) -> Self {
        Self { backdrop, matt: reflections::matt(&mirror), glossy: reflections::glossy(mirror), sun }
    }
}

/// Where nothing stands out, the sun has no strength, and stands at the brightest place.
fn take_sun(sphere: &mut Sphere) -> Sun {
    let all = 0..sphere.texels.len();
    let brightness = |index: usize| sphere.texels[index].dot(LUMINANCE);
    let mean = all.clone().map(|index| brightness(index) * sphere.solid_angle(index)).sum::<f32>() / (4.0 * PI);
    let above_horizon = 0..all.len() / 2;
    let brightest = above_horizon.max_by(|&a, &b| brightness(a).total_cmp(&brightness(b))).unwrap_or(0);
    let peak = sphere.direction(brightest);

    let mut power = Vec3::ZERO;
    let mut middle = Vec3::ZERO;
    for index in all {
        let light = sphere.texels[index];
        let excess = 1.0 - SUN_CONTRAST * mean / light.dot(LUMINANCE);
        if excess > 0.0 && sphere.direction(index).dot(peak) > SUN_DEGREES.to_radians().cos() {
            let taken = light * excess * sphere.solid_angle(index) / PI;
            power += taken;
            middle += sphere.direction(index) * taken.dot(LUMINANCE);
            sphere.texels[index] *= 1.0 - excess;
        }
    }
    let direction = middle.normalize_or(peak);
    let strength = power.max_element();
    let color = if strength > 0.0 { (power / strength).min(Vec3::ONE) } else { Vec3::ONE };
    let sun = Sun { strength: strength.min(*Light::STRENGTH.end()), color: color.into(), ..Sun::default() };
    sun.at(direction.x.atan2(direction.z).to_degrees(), direction.y.min(1.0).asin().to_degrees())
}
