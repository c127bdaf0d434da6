//! The transport buttons and the ruler.

use egui::{Align2, DragValue, FontId, Layout, Rect, Sense, Stroke, Ui, pos2, vec2};
use egui_phosphor::regular as icon;
use kiln_graph::document::{Edit, Timeline};
use kiln_graph::node::Table;
use kiln_nodes::collapse::COLLAPSE;
use kiln_nodes::lava::effect::LavaEffect;

use super::commands::Command;
use super::live::Shown;
use super::session::Session;
use super::theme;
use super::widgets::{icon_button, name_widget, round_spacing};

pub fn show(ui: &mut Ui, session: &mut Session) {
    let before = session.document().timeline;
    let mut timeline = before;
    ui.horizontal_centered(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let play = if session.playing { icon::PAUSE } else { icon::PLAY };
        for (symbol, action) in [
            (icon::SKIP_BACK, Command::ToStart),
            (icon::CARET_LEFT, Command::StepBack),
            (play, Command::Play),
            (icon::CARET_RIGHT, Command::StepForward),
            (icon::SKIP_FORWARD, Command::ToEnd),
        ] {
            let is_lit = action == Command::Play && session.playing;
            if icon_button(ui, symbol, &action.hint(ui.ctx()), is_lit).clicked() {
                session.asked.commands.push(action);
            }
        }
        timeline.looping ^= icon_button(ui, icon::REPEAT, "Loop", timeline.looping).clicked();
        ui.spacing_mut().item_spacing.x = 8.0;
        let time = DragValue::new(&mut session.time).range(0.0..=timeline.seconds).speed(0.02).fixed_decimals(2);
        let time =
            ui.add_sized([72.0, 22.0], time.suffix(" s").update_while_editing(false)).on_hover_text("The current time");
        name_widget(&time, "Current time");
        session.playing &= !time.has_focus() && !time.dragged();

        ui.with_layout(Layout::right_to_left(egui::Align::Center), |ui| {
            let rate = DragValue::new(&mut timeline.frames_per_second).range(Timeline::FRAMES_PER_SECOND).speed(0.2);
            ui.add(rate.max_decimals(2).suffix(" fps").update_while_editing(false))
                .on_hover_text("Frames a second, for stepping and scrubbing");
            let length = DragValue::new(&mut timeline.seconds).range(Timeline::SECONDS).speed(0.2).max_decimals(1);
            name_widget(&ui.add(length.prefix("End ").suffix(" s").update_while_editing(false)), "Timeline length");
            ruler(ui, session, &mut timeline);
        });
    });
    if timeline != before {
        session.drag(Edit::SetTimeline(timeline));
    }
}

fn ruler(ui: &mut Ui, session: &mut Session, timeline: &mut Timeline) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width().max(40.0), 28.0), Sense::click_and_drag());
    name_widget(&response, "Timeline");
    let (painter, track, seconds) = (ui.painter_at(rect), rect.shrink2(vec2(8.0, 0.0)), timeline.seconds);
    let x_of = |time: f64| track.left() + track.width() * (time / seconds) as f32;
    if let Some(pointer) =
        response.interact_pointer_pos().filter(|_| response.clicked() || ui.input(|input| input.pointer.primary_down()))
    {
        session.time = f64::from((pointer.x - track.left()) / track.width()) * seconds;
        session.step(0.0);
    }

    painter.rect_filled(rect, 4.0, theme::CANVAS);
    let head = x_of(session.time);
    painter.rect_filled(
        Rect::from_x_y_ranges(rect.left()..=head, rect.y_range()),
        4.0,
        theme::ACCENT.gamma_multiply(0.07),
    );
    let spacing = round_spacing(seconds * f64::from(64.0 / track.width()));
    for tick in 0..=(seconds / spacing * 5.0) as u32 {
        let time = f64::from(tick) * spacing / 5.0;
        let height = if tick % 5 == 0 { rect.height() } else { 5.0 };
        painter.vline(x_of(time), rect.bottom() - height..=rect.bottom(), Stroke::new(1.0, theme::LINE));
        if tick % 5 == 0 && x_of(time) < rect.right() - 24.0 {
            let text = format!("{}", (time * 1e3).round() / 1e3);
            painter.text(
                pos2(x_of(time) + 4.0, rect.top() + 2.0),
                Align2::LEFT_TOP,
                text,
                FontId::proportional(11.0),
                theme::WEAK,
            );
        }
    }

    let melt_end = session.live.view.as_ref().and_then(|view| match &view.shown {
        Shown::Model(model) => model.mesh.effect::<LavaEffect>().filter(|lava| lava.melt.clock.is_none()),
        _ => None,
    });
    if let Some(end) = melt_end.map(|lava| lava.melt.end_seconds()).filter(|&end| end > 0.0) {
        let span = Rect::from_x_y_ranges(track.left()..=x_of(end.min(seconds)), rect.bottom() - 3.0..=rect.bottom());
        painter.rect_filled(span, 1.0, theme::category_color(kiln_graph::node::Category::Lava));
        response
            .on_hover_text(format!("The melt ends at {end:.1} s. Right-click to fit the timeline to it."))
            .context_menu(|ui| {
                if ui.button("Fit the Timeline to the Melt").clicked() {
                    timeline.seconds = (end + 2.0).ceil().min(*Timeline::SECONDS.end());
                }
            });
    }
    for time in event_times(session).filter(|&time| time <= seconds) {
        painter.circle(
            pos2(x_of(time), rect.bottom() - 7.0),
            3.5,
            if time <= session.time { theme::ERROR } else { theme::WEAK },
            (1.0, theme::GAP),
        );
    }
    painter.vline(head, rect.y_range(), Stroke::new(2.0, theme::ACCENT));
    let tip = vec![pos2(head - 5.0, rect.top()), pos2(head + 5.0, rect.top()), pos2(head, rect.top() + 7.0)];
    painter.add(egui::Shape::convex_polygon(tip, theme::ACCENT, Stroke::NONE));
    super::keyframes::on_ruler(ui, track, session);
}

/// When each timed event that feeds the view happens.
fn event_times(session: &Session) -> impl Iterator<Item = f64> {
    let tables = [Table::Damage, Table::Hits, Table::Pours, Table::Bursts].map(|table| session.table_input(table));
    let blasts = session.nearest_input(|node_type, input| node_type == COLLAPSE && input.id == "blasts");
    let events = tables.into_iter().chain([blasts]).flatten().flat_map(|input| session.rows(&input));
    events.filter_map(|event| event["time"].as_f64())
}
