//! The 3D view: orbit, pan, zoom and frame, and what lies under the pointer.

use egui::{PointerButton, Response, Ui};
use egui_phosphor::regular as icon;
use glam::{Vec2, Vec3};
use kiln_graph::text::{counted, grouped};
use kiln_graph::value::mesh::names;
use kiln_nodes::collapse::SUPPORT;
use kiln_nodes::destruction::effect::VisibilityEffect;
use kiln_nodes::geometry::column;
use kiln_nodes::lava::effect::LavaEffect;
use kiln_nodes::particles;

use super::flat::Subject;
use super::tools::{Pointing, Tools};
use super::{gizmo, overlay, vector};
use crate::editor::session::{Coloring, Session};
use crate::editor::widgets::{Scroll, icon_button, name_widget};
use crate::fields::is_field_view;
use crate::render::pose::{Pose, is_another_subject};
use crate::render::{Camera, Light, Lighting, Model, Paint, Shot};

const HINT: &str = "Drag or middle drag: orbit   ·   Shift drag or right drag: pan   ·   Wheel: zoom   ·   F: frame   ·   Shift right drag: sun";
/// How far the sun moves in a drag as long as the picture is high.
const SUN_DEGREES: Vec2 = Vec2::new(200.0, -120.0);

pub struct SceneState {
    pub tools: Tools,
    /// The camera and the switches.
    shot: Shot,
    /// The bounds of the last model, to tell a new subject from an edited one.
    bounds: Option<[Vec3; 2]>,
    wants_frame: bool,
    /// The camera was aimed at a new model in this frame.
    has_just_faced: bool,
}

impl Default for SceneState {
    fn default() -> Self {
        Self {
            tools: Tools::default(),
            shot: Shot::new(Camera::default(), 0.0),
            bounds: None,
            wants_frame: false,
            has_just_faced: false,
        }
    }
}

impl SceneState {
    pub fn frame(&mut self) {
        self.wants_frame = true;
    }

    /// A new model can resize the strips around the picture, and the camera must then frame it again.
    pub fn picture_changed(&mut self) {
        self.wants_frame |= self.has_just_faced;
    }

    pub fn camera(&self) -> &Camera {
        &self.shot.camera
    }

    pub fn camera_mut(&mut self) -> &mut Camera {
        &mut self.shot.camera
    }

    pub fn switches(&self) -> Shot {
        self.shot
    }

    pub fn hint(&self) -> String {
        let with_tool =
            |tool| format!("{tool}   ·   Drag beside the model, Alt drag or middle drag: orbit   ·   Wheel: zoom");
        self.tools.hint().map_or(HINT.to_owned(), with_tool)
    }

    pub fn buttons(&mut self, ui: &mut Ui, session: &mut Session, model: Option<&Model>) {
        let shot = &mut self.shot;
        shot.grid ^= icon_button(ui, icon::GRID_FOUR, "Grid", shot.grid).clicked();
        let Some(model) = model else { return };
        shot.wireframe ^= icon_button(ui, icon::POLYGON, "Wireframe", shot.wireframe).clicked();
        if model.mesh.effect::<VisibilityEffect>().is_some() {
            shot.ghosts ^= icon_button(ui, icon::GHOST, "Ghosts of destroyed parts", shot.ghosts).clicked();
        }
        if model.mesh.has_particles() {
            let view = &mut session.particle_view;
            view.overdraw ^=
                icon_button(ui, icon::STACK, "Overdraw: red is 8 layers, and yellow 40", view.overdraw).clicked();
            if icon_button(ui, icon::INFINITY, "Carry it around, to see how it trails", view.carried).clicked() {
                view.carried = !view.carried;
                session.playing |= view.carried;
            }
        }
        let is_tree = model.geometry.branches.is_some();
        if is_tree {
            shot.skeleton ^= icon_button(ui, icon::TREE_STRUCTURE, "Skeleton and pivots", shot.skeleton).clicked();
        } else if model.structure().is_some() {
            shot.skeleton ^= icon_button(ui, icon::GRAPH, "Bonds", shot.skeleton).clicked();
        }
        if is_field_view(&model.mesh) {
            shot.paint = Paint::Material;
            return;
        }
        let paints = [
            (Paint::Material, "Material", true),
            (Paint::Part, "Part", model.geometry.parts.is_some()),
            (Paint::Branch, "Branch", is_tree),
            (Paint::Depth, "Depth", is_tree),
            (Paint::CurveU, "curve_u", is_tree),
            (Paint::AttachU, "attach_u", is_tree),
            (Paint::Radius, "Radius", is_tree),
            (Paint::BendWeight, "Bend weight", is_tree && model.mesh.attribute(names::BEND_WEIGHT).is_some()),
        ];
        let paints: Vec<_> = paints.into_iter().filter(|&(.., applies)| applies).collect();
        let attribute =
            session.live.view.as_ref().and_then(|view| view.legend.as_ref()).map(|legend| legend.name.clone());
        shot.paint = if attribute.is_some() { Paint::Material } else { shot.paint };
        let current = attribute
            .as_deref()
            .unwrap_or(paints.iter().find(|(paint, ..)| *paint == shot.paint).unwrap_or(&paints[0]).1);
        let menu = egui::ComboBox::from_id_salt("paint")
            .height(420.0)
            .selected_text(format!("{} {current}", icon::PALETTE))
            .show_ui(ui, |ui| {
                for &(paint, name, _) in &paints {
                    if ui.selectable_label(attribute.is_none() && shot.paint == paint, name).clicked() {
                        (shot.paint, session.coloring) = (paint, Coloring::Off(session.document().view.clone()));
                    }
                }
                ui.separator();
                for name in column::names_in(&model.mesh) {
                    let row =
                        ui.selectable_label(attribute.as_deref() == Some(name), egui::RichText::new(name).monospace());
                    name_widget(&row, &format!("Attribute {name}"));
                    row.clicked().then(|| session.coloring = Coloring::Attribute(name.to_owned()));
                }
            });
        name_widget(&menu.response.on_hover_text("Colour by"), "Colour by");
    }

    pub fn interact(
        &mut self,
        ui: &Ui,
        response: &Response,
        session: &mut Session,
        model: Option<&Model>,
        lighting: &Lighting,
        readouts: &mut Vec<String>,
    ) -> Shot {
        let (rect, aspect) = (response.rect, response.rect.aspect_ratio());
        overlay::axes(ui, rect, &mut self.shot.camera);
        drag_sun(ui, response, session, lighting);
        let Some(model) = model else {
            self.tools.withdraw();
            self.navigate(ui, response, None);
            gizmo::show(ui, rect, session, &self.shot.camera, Vec3::ZERO);
            return self.shot;
        };
        let geometry = &model.geometry;
        self.follow(model, session, aspect, ui.input(|input| input.pointer.any_down()));

        let mut shot = Shot { time: if model.follows_time() { session.time } else { 0.0 }, ..self.shot };
        shot.skeleton |= model.structure().is_some() && session.is_at_hand(SUPPORT);
        let pointing = Pointing::at(response.hover_pos(), response, model, &shot);
        let contact = pointing.contact;
        if !self.tools.interact(ui, session, pointing, &mut shot, readouts) {
            self.navigate(ui, response, contact.map(|contact| contact.point));
        }

        let [min, max] = model.rest_bounds();
        session.pose = Some(Pose::new(self.shot.camera, [min, max], aspect));
        gizmo::show(ui, rect, session, &self.shot.camera, min.midpoint(max));

        match model.mesh.effect::<LavaEffect>() {
            Some(lava) => {
                let uv = contact.and_then(|contact| geometry.uv_at(&contact, 0));
                readouts.extend(uv.map(|uv| Subject::Melt(&lava.melt, session.time).describe(uv)));
            }
            None => readouts.push(counts(model)),
        }
        Shot { camera: self.shot.camera, ..shot }
    }

    /// Frames a model that is plainly another thing. One that a drag is resizing leaves the camera alone.
    fn follow(&mut self, model: &Model, session: &Session, aspect: f32, is_dragging: bool) {
        let framed = || model.framed(session.time, Some(session.document().timeline.seconds));
        let bounds = model.rest_bounds();
        self.has_just_faced = false;
        match (self.bounds.replace(bounds), session.pose) {
            (None, Some(saved)) if saved.suits(bounds) => self.shot.camera = saved.camera(),
            (Some(old), _) if is_dragging || !is_another_subject(old, bounds) => {}
            _ => {
                self.shot.camera = Camera::facing(framed(), aspect);
                self.has_just_faced = true;
            }
        }
        if std::mem::take(&mut self.wants_frame) {
            self.shot.camera.frame(framed(), aspect);
        }
    }

    /// Blender's bindings, and the left and right buttons too for those with no middle one.
    fn navigate(&mut self, ui: &Ui, response: &Response, under_pointer: Option<Vec3>) {
        let (modifiers, height) = (ui.input(|input| input.modifiers), response.rect.height());
        let mut delta = vector(response.drag_delta()) / height;
        if response.hovered() {
            let scroll = Scroll::take(ui);
            delta += vector(scroll.slide) / height;
            if scroll.zoom != 1.0 {
                self.shot.camera.zoom(scroll.zoom, under_pointer.unwrap_or(self.shot.camera.focus));
            }
        }
        if delta == Vec2::ZERO || is_dragging_sun(ui, response) {
        } else if modifiers.shift || response.dragged_by(PointerButton::Secondary) {
            self.shot.camera.pan(delta);
        } else if modifiers.command {
            self.shot.camera.zoom((-3.0 * delta.y).exp(), self.shot.camera.focus);
        } else {
            self.shot.camera.orbit(delta);
        }
    }
}

fn is_dragging_sun(ui: &Ui, response: &Response) -> bool {
    response.dragged_by(PointerButton::Secondary) && ui.input(|input| input.modifiers.shift)
}

fn drag_sun(ui: &Ui, response: &Response, session: &mut Session, lighting: &Lighting) {
    let degrees = vector(response.drag_delta()) / response.rect.height() * SUN_DEGREES;
    if is_dragging_sun(ui, response) && degrees != Vec2::ZERO {
        let sun = lighting.sun();
        let sun = Some(sun.at(sun.azimuth + degrees.x, sun.elevation + degrees.y));
        session.set_light(&Light { sun, ..session.light() });
    }
}

fn counts(model: &Model) -> String {
    let all = || model.with_companions().map(|own| &own.geometry.vertices);
    let triangles = all().map(|own| own.triangles.len()).sum();
    let mut counts =
        vec![counted(triangles, "triangle"), counted(all().map(|own| own.batches.len()).sum(), "draw call")];
    match particles::count(&model.mesh) {
        0 => {}
        count => counts.push(format!("up to {}", counted(count, "particle"))),
    }
    if let Some(parts) = model.mesh.attribute(names::PART).map(|parts| parts.labels().len()) {
        counts.push(counted(parts, "part"));
        let destroyed = model
            .mesh
            .effect::<VisibilityEffect>()
            .map(|mask| (0..parts as u32).filter(|&part| mask.record.health(part) == 0.0).count());
        counts.extend(destroyed.map(|destroyed| format!("{} destroyed", grouped(destroyed))));
    }
    counts.extend(model.mesh.hierarchy.as_ref().map(|hierarchy| counted(hierarchy.branches.len(), "branch")));
    counts.join("   ·   ")
}
