//! What the editors of a curve and of a ramp share. A click adds a point, a drag moves it and a right click removes it.

use egui::{DragValue, Id, PointerButton, Pos2, Rect, Sense, Ui, vec2};
use egui_phosphor::regular as icon;

use super::field::HEIGHT;
use crate::editor::widgets::{cell, icon_button, name_widget};

const HINT: &str = "Click: add a point.  Drag: move it.  Right click: remove it.";
const REACH: f32 = 9.0;
pub const MARGIN: f32 = 6.0;

pub enum Gesture {
    Add([f64; 2]),
    Move(usize, [f64; 2]),
    Remove(usize),
}

/// An area with points in it, at places from 0 to 1 with y up. It grows to hold a point that is typed higher.
pub struct Pad {
    id: Id,
    pub rect: Rect,
    /// The y of its upper edge.
    pub top: f64,
    /// The point that was last pressed.
    pub chosen: usize,
    /// The point that the fields show. The click that ends typing may choose another before the text is taken.
    pub edited: usize,
    pub gesture: Option<Gesture>,
}

impl Pad {
    /// With `is_level`, only a point's x counts.
    pub fn new(ui: &mut Ui, id: Id, name: &str, outer: Rect, points: &[[f64; 2]], is_level: bool) -> Self {
        let response = ui.interact(outer, id, Sense::click_and_drag());
        name_widget(&response, name);
        let chosen = ui.data(|data| data.get_temp(id)).unwrap_or(0);
        let highest = points.iter().map(|[_, y]| *y).fold(1.0, f64::max);
        let top = ui.data_mut(|data| data.remove_temp(id.with("top"))).unwrap_or(highest);
        let mut pad = Self { id, rect: outer.shrink(MARGIN), top, chosen, edited: chosen, gesture: None };
        if let Some(pointer) = response.interact_pointer_pos() {
            // The pad's upper edge is fixed during a drag. Otherwise it would rescale under the point that is dragged.
            ui.data_mut(|data| data.insert_temp(id.with("top"), top));
            let at = pad.point(pad.rect.clamp(pointer)).map(|number| (number.abs() * 1e3).round() / 1e3);
            let away = |index: &usize| {
                let offset = pad.place(points[*index]) - pointer;
                if is_level { offset.x.abs() } else { offset.length() }
            };
            let nearest =
                (0..points.len()).min_by(|a, b| away(a).total_cmp(&away(b))).filter(|index| away(index) < REACH);
            if ui.input(|input| input.pointer.primary_pressed()) {
                pad.chosen = nearest.unwrap_or(points.len());
                pad.gesture = nearest.is_none().then_some(Gesture::Add(at));
            } else if response.dragged_by(PointerButton::Primary) && pad.chosen < points.len() {
                pad.gesture = Some(Gesture::Move(pad.chosen, at));
            } else if response.secondary_clicked() && points.len() > 1 {
                pad.gesture = nearest.map(Gesture::Remove);
            }
            ui.data_mut(|data| data.insert_temp(id, pad.chosen));
        }
        pad.edited = ui.data_mut(|data| data.remove_temp(id.with("typing"))).unwrap_or(pad.chosen);
        response.on_hover_text(HINT);
        pad
    }

    pub fn place(&self, [x, y]: [f64; 2]) -> Pos2 {
        self.rect.lerp_inside(vec2(x as f32, 1.0 - (y / self.top) as f32))
    }

    pub fn point(&self, place: Pos2) -> [f64; 2] {
        let share = (place - self.rect.left_bottom()) / self.rect.size();
        [share.x.into(), f64::from(-share.y) * self.top]
    }

    /// A field of the edited point. Gives whether it has changed.
    pub fn number(&self, ui: &mut Ui, place: Rect, [name, prefix]: [&str; 2], value: &mut f64, most: f64) -> bool {
        let field = DragValue::new(value).range(0.0..=most).clamp_existing_to_range(false).update_while_editing(false);
        let response = cell(ui, place, |ui| {
            ui.spacing_mut().button_padding.x = 2.0;
            ui.add_sized(place.size() - vec2(2.0, 0.0), field.speed(0.004 * most.sqrt()).max_decimals(3).prefix(prefix))
        });
        if ui.memory(|memory| memory.has_focus(response.id)) || response.lost_focus() {
            ui.data_mut(|data| data.insert_temp(self.id.with("typing"), self.edited));
        }
        name_widget(&response, name);
        response.on_hover_text(name).changed()
    }
}

/// Parts the available room into the pad, some rows of fields, and the menu at the end of the last of those.
pub fn layout(ui: &Ui, rows: f32) -> [Rect; 3] {
    let whole = ui.max_rect();
    let (pad, fields) = whole.split_top_bottom_at_y(whole.bottom() - rows * (HEIGHT + 2.0));
    let menu = Rect::from_min_max(whole.max - vec2(HEIGHT, HEIGHT), whole.max);
    [pad, fields.with_min_y(fields.top() + 2.0), menu]
}

/// `row` draws each preset's button, and gives whether that is clicked.
pub fn presets<'a, T>(
    ui: &mut Ui,
    place: Rect,
    name: &str,
    all: &'a [T],
    row: impl Fn(&mut Ui, &T) -> bool,
) -> Option<&'a T> {
    let button = cell(ui, place, |ui| icon_button(ui, icon::CARET_DOWN, name, false));
    let menu = egui::Popup::menu(&button).show(|ui| all.iter().filter(|preset| row(ui, preset)).last());
    menu?.inner
}
