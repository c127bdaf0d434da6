//! Evaluates each frame of a recording, and draws it.

use std::f32::consts::TAU;

use glam::{UVec2, Vec2, Vec3};
use kiln_graph::bake::{explain, warnings};
use kiln_graph::document::Document;
use kiln_graph::eval::{Evaluation, Evaluator, Key, Progress};
use kiln_graph::guard::Guard;
use kiln_graph::value::{Image, Melt, Value};
use kiln_graph::{Error, Result, fail};
use kiln_nodes::lava::effect::LavaEffect;
use kiln_nodes::registry;

use super::aim::gone_round;
use super::{Motion, Recording};
use crate::fields::{Fallback, Viewer};
use crate::render::painted::painted;
use crate::render::{Camera, FlatView, Lighting, Model, Models, ParticleView, Renderer, Shot, value_range};

/// The sweep that a clip's frames are cached under. The editor's count up from 0, so they never meet it.
const SWEEP: u64 = u64::MAX;

/// How the viewed output is shown.
#[derive(Clone)]
pub struct Style {
    pub size: UVec2,
    pub lighting: Lighting,
    /// Only its switches are used. The camera and the time are the recording's.
    pub shot: Shot,
    /// The attribute that a mesh is coloured by.
    pub attribute: Option<String>,
    pub melt_as_texture: bool,
    pub particle_view: ParticleView,
    /// Which of an image's channels are shown.
    pub channels: [bool; 4],
}

impl Style {
    pub fn new(size: UVec2, lighting: Lighting) -> Self {
        let shot = Shot::new(Camera::default(), 0.0);
        Self {
            size,
            lighting,
            shot,
            attribute: None,
            melt_as_texture: false,
            particle_view: ParticleView::default(),
            channels: [true; 4],
        }
    }
}

#[derive(Clone)]
enum Subject {
    Model(Model),
    Image(Image),
    Melt(Melt),
}

/// All that one picture needs.
pub struct Frame {
    subject: Subject,
    style: Style,
}

impl Frame {
    pub fn camera(&self) -> Camera {
        self.style.shot.camera
    }

    pub fn draw(&self, renderer: &mut Renderer) -> Result<Image> {
        let Style { size, lighting, shot, channels, .. } = &self.style;
        let target = renderer.target((*size).into());
        let fitted = |width: usize, height: usize, range| FlatView {
            channels: *channels,
            ..FlatView::fitted(Vec2::new(width as f32, height as f32), size.as_vec2(), range)
        };
        let drawn = match &self.subject {
            Subject::Model(model) => renderer.draw_lit(Some(model), None, shot, lighting, &target),
            Subject::Melt(melt) => {
                renderer.draw_melt(melt, shot.time, &fitted(melt.width, melt.height, [0.0, 1.0]), &target)
            }
            Subject::Image(image) => {
                renderer.draw_image(image, &fitted(image.width, image.height, value_range(image)), &target);
                Ok(())
            }
        };
        drawn.and_then(|()| renderer.gpu.read(&target)).map_err(Error::from_cause)
    }
}

pub struct Frames<'a> {
    recording: &'a Recording,
    document: &'a Document,
    viewer: Viewer<'a>,
    models: Models,
    /// Most effects play in the shader, so one subject serves every frame.
    last: Option<(Key, Subject)>,
    /// The first frame's camera, and the bounds that it turns about.
    first_view: Option<(Camera, [Vec3; 2])>,
    pub warnings: Vec<String>,
}

impl<'a> Frames<'a> {
    pub fn new(recording: &'a Recording, document: &'a Document) -> Self {
        let viewer = Viewer::new(document);
        Self {
            recording,
            document,
            viewer,
            models: Models::default(),
            last: None,
            first_view: None,
            warnings: Vec::new(),
        }
    }

    pub fn make(
        &mut self,
        index: usize,
        evaluator: &mut Evaluator,
        guard: &mut Guard,
        progress: &Progress,
    ) -> Result<Frame> {
        let Recording { start, clip, aim, style, .. } = self.recording;
        let playing = clip.filter(|clip| clip.motion != Motion::Turntable);
        let turning = clip.filter(|clip| clip.motion != Motion::Timeline);
        let time = start + playing.map_or(0.0, |clip| index as f64 / clip.frames_per_second);

        let mut evaluation =
            evaluator.begin(self.document, registry(), time, progress).in_sweep(playing.map(|_| SWEEP));
        let subject = self.subject(&mut evaluation, progress);
        let subject = subject.map_err(|error| explain(error, &evaluation, self.document, registry()))?;
        guard.keep_read(evaluation.sources());
        for warning in warnings(&evaluation, self.document, registry()) {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }

        let mut style = style.clone();
        style.shot.time = time;
        match &subject {
            Subject::Model(model) => {
                let aspect = style.size.x as f32 / style.size.y as f32;
                let first_view = || {
                    // A model that only turns must do so about its own middle.
                    let stays_still = turning.is_some() && playing.is_none();
                    let bounds = model.framed(time, (!stays_still).then_some(self.document.timeline.seconds));
                    (aim.camera(model, time, bounds, aspect, turning.is_some()), bounds)
                };
                let (camera, bounds) = *self.first_view.get_or_insert_with(first_view);
                style.shot.camera = camera;
                if let Some(clip) = turning {
                    // The light goes round with the camera, so that it is the model that seems to turn.
                    let radians = -TAU * index as f32 / clip.frames() as f32;
                    let sun = style.lighting.sun();
                    style.lighting.light.sun = Some(sun.at(sun.azimuth + radians.to_degrees(), sun.elevation));
                    style.shot.camera = gone_round(camera, bounds, radians);
                }
            }
            _ if turning.is_some() => fail!("an image is viewed, and only a mesh can go on a turntable"),
            _ => {}
        }
        Ok(Frame { subject, style })
    }

    fn subject(&mut self, evaluation: &mut Evaluation, progress: &Progress) -> Result<Subject> {
        let view = self.document.view.as_ref().ok_or("no node is being viewed")?;
        let field = self.viewer.view(evaluation, view, Fallback::Model)?;
        let key = match &field {
            Some(field) => field.key,
            None => evaluation.key(view)?,
        };
        if let Some((_, subject)) = self.last.as_ref().filter(|(known, _)| *known == key) {
            return Ok(subject.clone());
        }
        let value = match field {
            Some(field) => Value::Mesh(field.mesh(evaluation)?),
            None => evaluation.output(view)?,
        };
        let subject = self.prepare(value, progress)?;
        self.last = Some((key, subject.clone()));
        Ok(subject)
    }

    fn prepare(&mut self, value: Value, progress: &Progress) -> Result<Subject> {
        let style = &self.recording.style;
        value.check_memory_to_show()?;
        let model = match style.particle_view.of(value)? {
            Value::Mesh(mesh) => match &style.attribute {
                Some(name) => self.models.of_mesh(painted(&mesh, name)?.0.into()),
                None => self.models.of_mesh(mesh),
            },
            Value::Melt(melt) => self.models.of_melt(melt),
            Value::Image(image) => return Ok(Subject::Image(image)),
            other => fail!("the viewed output is a {}, which has no picture", other.ty().name()),
        };
        if let Some(lava) = model.mesh.effect::<LavaEffect>().filter(|_| style.melt_as_texture) {
            return Ok(Subject::Melt(lava.melt.clone()));
        }
        if style.shot.skeleton {
            model.find_bonds(progress)?;
        }
        Ok(Subject::Model(model))
    }
}
