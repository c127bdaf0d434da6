//! The list that opens at the pointer, to add a node, pick a socket or run a command.

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Area, Color32, FontId, Frame, Id, Key, Modifiers, Order, Pos2, Rect, ScrollArea, Sense, TextEdit, Ui, vec2,
};

use crate::editor::theme;
use crate::editor::widgets::name_widget;

const WIDTH: f32 = 300.0;
const ROW: f32 = 23.0;

pub struct Item<T> {
    pub label: String,
    /// Shown on the right.
    pub group: String,
    pub color: Color32,
    pub help: &'static str,
    pub choice: T,
}

pub enum Outcome<T> {
    Open,
    Dismissed,
    Chosen(T),
}

pub struct Search<T> {
    at: Pos2,
    prompt: &'static str,
    items: Vec<Item<T>>,
    query: String,
    highlighted: usize,
    age: u32,
}

impl<T: Clone> Search<T> {
    pub fn new(at: Pos2, prompt: &'static str, items: Vec<Item<T>>) -> Self {
        Self { at, prompt, items, query: String::new(), highlighted: 0, age: 0 }
    }

    pub fn show(&mut self, ctx: &egui::Context) -> Outcome<T> {
        let area =
            Area::new(Id::new("search")).order(Order::Foreground).fixed_pos(self.at - vec2(20.0, 18.0)).fade_in(false);
        let shown =
            area.show(ctx, |ui| Frame::popup(ui.style()).inner_margin(6).show(ui, |ui| self.contents(ui)).inner);
        let pressed_outside = ctx.input(|input| {
            input.pointer.any_pressed()
                && input.pointer.interact_pos().is_some_and(|at| !shown.response.rect.contains(at))
        });
        self.age += 1;
        let outcome = match shown.inner {
            Some(choice) => Outcome::Chosen(choice),
            None if self.age > 1 && pressed_outside || ctx.input(|input| input.key_pressed(Key::Escape)) => {
                Outcome::Dismissed
            }
            None => return Outcome::Open,
        };
        ctx.memory_mut(egui::Memory::stop_text_input);
        ctx.request_repaint();
        outcome
    }

    fn contents(&mut self, ui: &mut Ui) -> Option<T> {
        ui.set_width(WIDTH);
        let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter]
            .map(|key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        let id = Id::new("search text");
        ui.memory_mut(|memory| memory.request_focus(id));
        let field = ui.add(
            TextEdit::singleline(&mut self.query)
                .id(id)
                .hint_text(self.prompt)
                .desired_width(WIDTH)
                .margin(vec2(6.0, 4.0))
                .lock_focus(true),
        );
        name_widget(&field, "Search");

        let mut found: Vec<(u8, &Item<T>)> =
            self.items.iter().filter_map(|item| Some((rank(item, &self.query)?, item))).collect();
        found.sort_by_key(|(rank, _)| *rank);
        let count = found.len().max(1);
        self.highlighted =
            if field.changed() { 0 } else { (self.highlighted + count + usize::from(down) - usize::from(up)) % count };
        let mut chosen = found.get(self.highlighted).filter(|_| enter).map(|(_, item)| item.choice.clone());

        // A steady height keeps the list from jumping at the window's edge as the user types.
        let height = (self.items.len().max(1) as f32 * ROW).min(12.5 * ROW);
        ScrollArea::vertical().min_scrolled_height(height).max_height(height).auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (index, (_, item)) in found.iter().enumerate() {
                let (rect, row) = ui.allocate_exact_size(vec2(WIDTH, ROW), Sense::click());
                name_widget(&row, &format!("Choose {}", item.label));
                if row.hovered() && ui.input(|input| input.pointer.delta() != egui::Vec2::ZERO) {
                    self.highlighted = index;
                }
                if index == self.highlighted {
                    ui.painter().rect_filled(rect, 4.0, ui.visuals().selection.bg_fill);
                    (up || down || field.changed()).then(|| row.scroll_to_me(None));
                }
                let painter = ui.painter();
                painter.rect_filled(
                    Rect::from_center_size(rect.left_center() + vec2(10.0, 0.0), vec2(9.0, 9.0)),
                    2.0,
                    item.color,
                );
                let label = line(ui, &item.label, 13.0, WIDTH - 40.0);
                let group = line(ui, &item.group, 11.0, WIDTH - 44.0 - label.size().x);
                let corner = rect.right_center() - vec2(12.0 + group.size().x, group.size().y / 2.0);
                painter.galley(corner, group, theme::WEAK);
                painter.galley(rect.left_center() + vec2(22.0, -label.size().y / 2.0), label, theme::TEXT);
                chosen = row.clicked().then(|| item.choice.clone()).or(chosen.take());
            }
        });
        ui.separator();
        ui.allocate_ui(vec2(WIDTH, 44.0), |ui| {
            ui.set_min_height(44.0);
            ui.label(
                egui::RichText::new(found.get(self.highlighted).map_or("Nothing matches.", |(_, item)| item.help))
                    .small()
                    .weak(),
            );
        });
        chosen
    }
}

fn line(ui: &Ui, text: &str, size: f32, width: f32) -> std::sync::Arc<egui::Galley> {
    let mut job = LayoutJob::simple_singleline(text.to_owned(), FontId::proportional(size), Color32::PLACEHOLDER);
    job.wrap = TextWrapping::truncate_at_width(width);
    ui.painter().layout_job(job)
}

/// Lower is better: the label's start, its words' starts, its initials, anywhere in it, and last the group and help.
fn rank<T>(item: &Item<T>, query: &str) -> Option<u8> {
    let (label, query) = (item.label.to_lowercase(), query.trim().to_lowercase().replace("color", "colour"));
    let words = || label.split([' ', '-']);
    let initials: String = words().filter_map(|word| word.chars().next()).collect();
    let elsewhere = format!("{label} {} {}", item.group, item.help).to_lowercase();
    let tests = [
        label == query,
        label.starts_with(&query),
        query.split_whitespace().all(|typed| words().any(|word| word.starts_with(typed))),
        initials.starts_with(&query) || label.contains(&query),
        query.split_whitespace().all(|typed| elsewhere.contains(typed)),
    ];
    tests.iter().position(|&passed| passed).map(|rank| rank as u8)
}
