//! The shortcut sheet: every key, from the commands themselves, and every gesture.

use egui::{Align, Key, Layout, RichText, ScrollArea, Ui};

use super::commands::Command;
use super::theme;
use super::widgets::dialog;

const GESTURES: [(&str, &[(&str, &str)]); 3] = [
    (
        "Graph",
        &[
            ("Pan", "Middle drag, two fingers"),
            ("Zoom", "Wheel, pinch"),
            ("Add a node", "Right click"),
            ("Add to the selection", "Shift+click"),
            ("View a node", "Double click"),
            ("Insert a node", "Drop it on a wire"),
            ("Cut wires", if cfg!(target_os = "macos") { "Cmd+right drag" } else { "Ctrl+right drag" }),
            ("Reroute wires", "Shift+right drag"),
            ("Reroute one wire", "Double-click it"),
            ("See a value", "Hover its socket"),
        ],
    ),
    (
        "Viewport",
        &[
            ("Orbit", "Drag, two fingers"),
            ("Pan", "Shift+drag, right drag"),
            ("Zoom", "Wheel, pinch"),
            ("Orbit with a tool on", "Alt+drag"),
            ("Brush size", "[  ]"),
        ],
    ),
    ("Inputs", &[("Add a keyframe", "I over its field"), ("Remove it", "Alt+I"), ("Cancel a drag", "Escape")]),
];

fn line(ui: &mut Ui, what: &str, how: &str) {
    ui.horizontal(|ui| {
        ui.label(what);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.label(RichText::new(how).small().color(theme::ACCENT))
        });
    });
}

/// Returns whether it stays open.
pub fn show(ctx: &egui::Context) -> bool {
    let keyed: Vec<Command> = Command::ALL.iter().copied().filter(|command| !command.shortcuts().is_empty()).collect();
    let modal = dialog(ctx, "shortcuts").show(ctx, |ui| {
        ui.set_width((ctx.content_rect().width() - 80.0).min(960.0));
        ui.heading("Shortcuts");
        ScrollArea::vertical()
            .min_scrolled_height(ctx.content_rect().height() - 120.0)
            .max_height(ctx.content_rect().height() - 120.0)
            .show(ui, |ui| {
                (ui.spacing_mut().item_spacing, ui.spacing_mut().interact_size.y) = (egui::vec2(28.0, 3.0), 19.0);
                ui.columns_const(|[first, second, last]| {
                    for (ui, commands) in [first, second].into_iter().zip(keyed.chunks(keyed.len().div_ceil(2))) {
                        for command in commands {
                            let keys: Vec<String> =
                                command.shortcuts().iter().take(2).map(|keys| ctx.format_shortcut(keys)).collect();
                            line(ui, command.label().trim_end_matches('…'), &keys.join(",  "));
                        }
                    }
                    for (title, gestures) in GESTURES {
                        last.label(RichText::new(title.to_uppercase()).size(11.0).weak());
                        gestures.iter().for_each(|(what, how)| line(last, what, how));
                        last.add_space(8.0);
                    }
                });
            });
    });
    !modal.should_close() && !ctx.input(|input| input.key_pressed(Key::F1))
}
