//! What the worker does for one request: the viewed output, the probes, and then every other node.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use kiln_graph::bake::FileList;
use kiln_graph::document::{Document, NodeId, Socket};
use kiln_graph::error::contain_panic;
use kiln_graph::eval::{Evaluation, Evaluator, Key, Progress};
use kiln_graph::value::{Image, Type, Value};
use kiln_graph::{Error, Result};
use kiln_nodes::images::resize::resize;
use kiln_nodes::registry;

use super::updates::{Update, UpdateSender};
use super::{PanelNeeds, Preview, Shown, preview_socket};
use crate::fields::{Fallback, FieldView, Viewer};
use crate::render::painted::painted;
use crate::render::{Models, ParticleView, value_range};

/// An evaluation younger than this is left to finish when a newer edit arrives, so that a drag shows as it goes.
const PATIENCE: Duration = Duration::from_millis(300);
/// A larger mesh gets words for a thumbnail.
const MAX_THUMBNAIL_TRIANGLES: usize = 600_000;
const MAX_THUMBNAIL_SIDE: usize = 352;

pub(super) struct Job {
    pub document: Arc<Document>,
    pub time: f64,
    pub sweep: Option<u64>,
    pub needs: PanelNeeds,
    /// What the UI has already, which need not be made again. Without `thumbnails`, only the view is evaluated.
    pub view: Option<Preview>,
    pub thumbnails: Option<HashMap<NodeId, Key>>,
    pub models: Arc<Mutex<Models>>,
    pub sender: UpdateSender,
}

impl Job {
    pub fn run(&self, evaluator: &mut Evaluator, progress: &Progress) -> Result<()> {
        progress.spare_for(PATIENCE);
        let mut evaluation = evaluator.begin(&self.document, registry(), self.time, progress).in_sweep(self.sweep);
        let viewer = Viewer::new(&self.document);
        let result = self.document.view.as_ref().map(|socket| self.view(&mut evaluation, &viewer, socket, progress));
        if let Some(Err(Error::Cancelled)) = result {
            return Err(Error::Cancelled);
        }
        let probed: Vec<_> =
            self.needs.probes.iter().map(|socket| (socket.clone(), evaluation.output(socket))).collect();
        if !probed.iter().any(|(_, value)| matches!(value, Err(Error::Cancelled))) {
            self.sender.send(Update::Probed(probed));
        }
        self.sender.send(Update::Statuses(evaluation.statuses(), evaluation.offers()));
        self.sender.send(Update::View { result: result.clone(), uses_time: evaluation.used_time() });

        progress.spare_for(Duration::ZERO);
        if let Some(known) = &self.thumbnails {
            if let Some(Ok(Preview { shown: Shown::Model(model), .. })) = &result
                && model.is_worth_picking()
            {
                progress.check()?;
                model.geometry.make_pickable();
            }
            self.visit_all(&mut evaluation, &viewer, known, progress)?;
        }
        let uses_time = evaluation.used_time();
        self.sender.send(Update::Finished {
            uses_time,
            cached_bytes: evaluator.cached_bytes(),
            runs: evaluator.runs(),
        });
        Ok(())
    }

    fn view(
        &self,
        evaluation: &mut Evaluation,
        viewer: &Viewer,
        socket: &Socket,
        progress: &Progress,
    ) -> Result<Preview> {
        let (mut key, field) = viewer.view(evaluation, socket, Fallback::Model)?;
        if field.is_none() {
            key = key.then(Key::of((&self.needs.attribute, self.needs.particle_view)));
        }
        if let Some(view) = self.view.as_ref().filter(|view| view.key == key) {
            return Ok(view.clone());
        }
        if let Some(field) = field {
            return Ok(Preview { key, shown: self.prepare_field(evaluation, &field, false)?, legend: None });
        }
        let value = evaluation.output(socket)?;
        let mut value = contain_panic(|| self.needs.particle_view.of(value))?;
        let mut legend = None;
        if let (Value::Mesh(mesh), Some(name)) = (&value, &self.needs.attribute)
            && let Ok((mesh, key)) = painted(mesh, name)
        {
            value = mesh.into();
            legend = Some(key);
        }
        let shown = self.prepare(value, false)?;
        // Bonds that are past a limit are not drawn, and an export says why.
        if let Some(Err(Error::Cancelled)) = shown.model().map(|model| model.find_bonds(progress)) {
            return Err(Error::Cancelled);
        }
        Ok(Preview { key, shown, legend })
    }

    fn visit_all(
        &self,
        evaluation: &mut Evaluation,
        viewer: &Viewer,
        known: &HashMap<NodeId, Key>,
        progress: &Progress,
    ) -> Result<()> {
        let mut files = FileList::default();
        let mut frozen = BTreeMap::new();
        for &id in self.document.nodes.keys().filter(|&&id| !self.document.part(id, registry()).is_relay()) {
            let socket = preview_socket(&self.document, id).map(|first| viewer.output_in_use(first));
            let known = known.get(&id).copied();
            let thumbnail = socket.as_ref().map(|socket| self.thumbnail(evaluation, viewer, socket, known));
            progress.check()?;
            match thumbnail {
                Some(Ok(None)) => {}
                Some(Ok(preview)) => self.sender.send(Update::Thumbnail(id, preview)),
                _ if known.is_some() => self.sender.send(Update::Thumbnail(id, None)),
                _ => {}
            }
            // Only meshes reach a game, so what is frozen elsewhere does no harm yet.
            if let Some(mesh) =
                socket.filter(|socket| self.document.output_type(socket, registry()) == Some(Type::Mesh))
            {
                frozen.extend(evaluation.frozen(&mesh).unwrap_or_default());
            }
            // An export node's errors arrive with the statuses.
            evaluation.export(id, &mut files).ok();
            progress.check()?;
        }
        self.sender.send(Update::Frozen(frozen));
        self.sender.send(Update::Statuses(evaluation.statuses(), evaluation.offers()));
        Ok(())
    }

    /// `None` if the thumbnail is still the `known` one, which the UI has.
    fn thumbnail(
        &self,
        evaluation: &mut Evaluation,
        viewer: &Viewer,
        socket: &Socket,
        known: Option<Key>,
    ) -> Result<Option<Preview>> {
        let (key, field) = viewer.view(evaluation, socket, Fallback::Ball)?;
        if known == Some(key) {
            return Ok(None);
        }
        let shown = match &field {
            Some(field) => self.prepare_field(evaluation, field, true)?,
            None => self.prepare(ParticleView::default().of(evaluation.output(socket)?)?, true)?,
        };
        Ok(Some(Preview { key, shown, legend: None }))
    }

    fn prepare_field(&self, evaluation: &mut Evaluation, field: &FieldView, small: bool) -> Result<Shown> {
        match contain_panic(|| field.mesh(evaluation)) {
            Ok(mesh) => self.prepare(Value::Mesh(mesh), small),
            // It is no fault of the field's node that the mesh which stands in lacks an attribute.
            Err(Error::Failed(_)) if small => {
                Ok(Shown::Words("It shows once it ends on a mesh that has its data".into()))
            }
            Err(Error::Failed(cause)) => Ok(Shown::Words(format!("This field cannot be shown here:\n{cause}"))),
            Err(error) => Err(error),
        }
    }

    fn prepare(&self, value: Value, small: bool) -> Result<Shown> {
        let mut models = self.models.lock().unwrap_or_else(PoisonError::into_inner);
        contain_panic(|| {
            if !small {
                value.check_memory_to_show()?;
            }
            Ok(match value {
                Value::Mesh(mesh) if !small || mesh.faces.triangle_count() <= MAX_THUMBNAIL_TRIANGLES => {
                    Shown::Model(models.of_mesh(mesh))
                }
                Value::Melt(melt) => Shown::Model(models.of_melt(melt)),
                Value::Image(image) => {
                    let image = if small { shrink_for_thumbnail(&image) } else { image };
                    let range = value_range(&image);
                    Shown::Image(image, range)
                }
                Value::Data(data) if !small => {
                    let text = serde_json::to_string_pretty(&*data).unwrap_or_default();
                    Shown::Words(text.lines().take(2000).collect::<Vec<_>>().join("\n"))
                }
                other => Shown::Words(other.summary()),
            })
        })
    }
}

fn shrink_for_thumbnail(image: &Image) -> Image {
    let factor = image.width.max(image.height).div_ceil(MAX_THUMBNAIL_SIDE);
    resize(image, image.width.div_ceil(factor), image.height.div_ceil(factor))
}
