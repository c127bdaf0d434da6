//! A stroke across wires with the right button: with Ctrl it cuts them, and with Shift it reroutes them.

use egui::emath::TSTransform;
use egui::{Pos2, Rect, Shape, Stroke, Ui};
use kiln_graph::document::Edit;
use kiln_nodes::registry;

use super::sheet::{REROUTE, Sheet, whole};
use crate::editor::session::Session;
use crate::editor::theme;

pub struct Knife {
    cuts: bool,
    /// On the canvas.
    path: Vec<Pos2>,
    /// The wires that it has crossed, by their place in the sheet, and where.
    crossed: Vec<(usize, Pos2)>,
}

fn crossing([a, b]: [Pos2; 2], [c, d]: [Pos2; 2]) -> Option<Pos2> {
    let cross = |p: egui::Vec2, q: egui::Vec2| p.x * q.y - p.y * q.x;
    let [along, across] = [cross(c - a, d - c), cross(c - a, b - a)].map(|share| share / cross(b - a, d - c));
    ((0.0..=1.0).contains(&along) && (0.0..=1.0).contains(&across)).then(|| a.lerp(b, along))
}

/// Adds a reroute to each of the sheet's wires at its place.
pub fn reroute(session: &mut Session, sheet: &Sheet, places: &[(usize, Pos2)]) {
    let wires = places.iter().filter_map(|&(index, at)| Some((sheet.wires.get(index)?, whole(at - REROUTE / 2.0))));
    let wires: Vec<_> = wires.map(|(wire, at)| (wire.from.clone(), wire.to.clone(), at)).collect();
    session.edit_all("Add Reroute", sheet.document.reroute(&wires, sheet.group, registry()));
}

impl Knife {
    pub fn start(ui: &Ui, at: Pos2) -> Option<Self> {
        let (pressed, modifiers) = ui.input(|input| (input.pointer.secondary_pressed(), input.modifiers));
        (pressed && (modifiers.command || modifiers.shift)).then(|| Self {
            cuts: modifiers.command,
            path: vec![at],
            crossed: Vec::new(),
        })
    }

    pub fn marked(&self) -> Vec<usize> {
        self.crossed.iter().map(|(index, _)| *index).collect()
    }

    /// Follows the pointer, and is carried out when the button is let go. Gives itself back until then.
    pub fn follow(
        mut self,
        ui: &Ui,
        session: &mut Session,
        sheet: &Sheet,
        to_screen: TSTransform,
        clip: Rect,
    ) -> Option<Self> {
        let step = [*self.path.last()?, to_screen.inverse() * ui.input(|input| input.pointer.latest_pos())?];
        if step[0] != step[1] {
            self.path.push(step[1]);
            let known = self.marked();
            self.crossed.extend(sheet.wires.iter().enumerate().filter(|(index, _)| !known.contains(index)).filter_map(
                |(index, wire)| {
                    let path = wire.course.path_in(Rect::from_points(&step).expand(1.0), 1.0);
                    Some((index, path.windows(2).find_map(|pair| crossing(step, [pair[0], pair[1]]))?))
                },
            ));
        }
        if session.drag_is_cancelled {
            return None;
        }
        if ui.input(|input| input.pointer.secondary_down()) {
            let on_screen: Vec<Pos2> = self.path.iter().map(|&at| to_screen * at).collect();
            let painter = egui::Painter::new(
                ui.ctx().clone(),
                egui::LayerId::new(egui::Order::Foreground, ui.id().with("knife")),
                clip,
            );
            painter.extend(Shape::dashed_line(
                &on_screen,
                Stroke::new(1.5, if self.cuts { theme::ERROR } else { theme::TEXT }),
                6.0,
                4.0,
            ));
            return Some(self);
        }
        if self.cuts {
            let wires = self.crossed.iter().filter_map(|(index, _)| sheet.wires.get(*index));
            session.edit_all(
                "Cut Wires",
                wires.map(|wire| Edit::Disconnect { from: wire.from.clone(), to: wire.to.clone() }).collect(),
            );
        } else {
            reroute(session, sheet, &self.crossed);
        }
        ui.ctx().request_repaint();
        None
    }
}
