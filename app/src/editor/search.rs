//! The list that opens at the pointer, to add a node, pick a socket or run a command.

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align2, Area, Color32, FontId, Frame, Id, Key, Modifiers, Order, Pos2, Rect, ScrollArea, Sense, TextEdit, Ui, vec2,
};
use egui_phosphor::regular as icon;

use crate::editor::theme;
use crate::editor::widgets::{Outcome, keep_focus, name_widget};

const WIDTH: f32 = 300.0;
const ROW: f32 = 23.0;
const MAX_ROWS: f32 = 17.5;
/// The kind of an item that is listed among the kinds.
pub const AT_THE_TOP: &str = "";

pub struct Item<T> {
    pub label: String,
    /// Shown on the right.
    pub group: String,
    pub color: Color32,
    pub help: &'static str,
    /// Other names that it is found by, with commas between.
    pub synonyms: &'static str,
    /// Where it is listed until something is typed. With `None` it is not.
    pub kind: Option<&'static str>,
    pub choice: T,
}

impl<T> Item<T> {
    pub fn new(
        label: impl Into<String>,
        group: impl Into<String>,
        color: Color32,
        help: &'static str,
        choice: T,
    ) -> Self {
        Self { label: label.into(), group: group.into(), color, help, synonyms: "", kind: None, choice }
    }
}

/// A line of the list.
#[derive(Clone, Copy)]
enum Line {
    /// With the first item of that kind.
    Kind(&'static str, usize),
    Back(&'static str),
    Item(usize),
}

pub struct Search<T> {
    at: Pos2,
    prompt: &'static str,
    items: Vec<Item<T>>,
    query: String,
    /// The kind whose items are listed.
    opened: Option<&'static str>,
    highlighted: usize,
    age: u32,
}

impl<T: Clone> Search<T> {
    pub fn new(at: Pos2, prompt: &'static str, items: Vec<Item<T>>) -> Self {
        Self { at, prompt, items, query: String::new(), opened: None, highlighted: 0, age: 0 }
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

    fn lines(&self) -> Vec<Line> {
        let all = || self.items.iter().enumerate();
        if !self.query.trim().is_empty() || self.items.iter().all(|item| item.kind.is_none()) {
            let ranked = |(index, item): (usize, &Item<T>)| {
                Some((rank(&item.label, item.synonyms, &format!("{} {}", item.group, item.help), &self.query)?, index))
            };
            let mut found = Vec::from_iter(all().filter_map(ranked));
            found.sort_unstable();
            return found.into_iter().map(|(_, index)| Line::Item(index)).collect();
        }
        if let Some(opened) = self.opened {
            let items = all().filter(|(_, item)| item.kind == Some(opened)).map(|(index, _)| Line::Item(index));
            return [Line::Back(opened)].into_iter().chain(items).collect();
        }
        let listed = || all().filter_map(|(index, item)| Some((index, item.kind?)));
        let is_short = listed().count() as f32 <= MAX_ROWS;
        let mut seen = std::collections::HashSet::new();
        let line = |(index, kind)| match kind {
            _ if is_short || kind == AT_THE_TOP => Some(Line::Item(index)),
            _ => seen.insert(kind).then_some(Line::Kind(kind, index)),
        };
        listed().filter_map(line).collect()
    }

    /// Its label, the words on its right, its colour and its help.
    fn look_of(&self, line: Line) -> (&str, &str, Option<Color32>, &'static str) {
        match line {
            Line::Kind(kind, first) => (kind, icon::CARET_RIGHT, Some(self.items[first].color), "Or type a name."),
            Line::Back(kind) => (kind, "Back", None, "Back to all kinds."),
            Line::Item(index) => {
                let item = &self.items[index];
                (&item.label, &item.group, Some(item.color), item.help)
            }
        }
    }

    fn contents(&mut self, ui: &mut Ui) -> Option<T> {
        ui.set_width(WIDTH);
        let take = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter].map(take);
        let [left, right] = [Key::ArrowLeft, Key::ArrowRight].map(|key| self.query.is_empty() && take(key));
        let id = Id::new("search text");
        keep_focus(ui, id);
        let field = TextEdit::singleline(&mut self.query).id(id).hint_text(self.prompt).lock_focus(true);
        let field = ui.add(field.desired_width(WIDTH).margin(vec2(6.0, 4.0)));
        name_widget(&field, "Search");

        let lines = self.lines();
        let count = lines.len().max(1);
        self.highlighted =
            if field.changed() { 0 } else { (self.highlighted + count + usize::from(down) - usize::from(up)) % count };
        let highlighted = lines.get(self.highlighted).copied();
        let mut chosen = highlighted.filter(|line| enter || right && matches!(line, Line::Kind(..)));
        if left {
            chosen = self.opened.map(Line::Back);
        }

        // A steady height keeps the list from jumping at the window's edge as the user types.
        let height = (self.items.len().max(1) as f32).min(MAX_ROWS) * ROW;
        let area = ScrollArea::vertical().id_salt(self.opened).min_scrolled_height(height).max_height(height);
        area.auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (index, &line) in lines.iter().enumerate() {
                let (rect, row) = ui.allocate_exact_size(vec2(WIDTH, ROW), Sense::click());
                if row.hovered() && ui.input(|input| input.pointer.delta() != egui::Vec2::ZERO) {
                    self.highlighted = index;
                }
                if index == self.highlighted {
                    ui.painter().rect_filled(rect, 4.0, ui.visuals().selection.bg_fill);
                    (up || down || field.changed()).then(|| row.scroll_to_me(None));
                }
                let (label, group, color, _) = self.look_of(line);
                name_widget(&row, &format!("Choose {label}"));
                if ui.is_rect_visible(rect) {
                    paint_row(ui, rect, label, group, color);
                }
                chosen = row.clicked().then_some(line).or(chosen);
            }
        });
        ui.separator();
        ui.allocate_ui(vec2(WIDTH, 44.0), |ui| {
            ui.set_min_height(44.0);
            let help = highlighted.map_or("Nothing matches.", |line| self.look_of(line).3);
            ui.label(egui::RichText::new(help).small().weak());
        });
        (self.opened, self.highlighted) = match chosen? {
            Line::Item(index) => return Some(self.items[index].choice.clone()),
            Line::Kind(kind, _) => (Some(kind), 1),
            Line::Back(_) => (None, 0),
        };
        ui.ctx().request_repaint();
        None
    }
}

/// A row with no colour is the one that leads back to the kinds, and gets an arrow in place of a swatch.
fn paint_row(ui: &Ui, rect: Rect, label: &str, group: &str, color: Option<Color32>) {
    let (painter, mark) = (ui.painter(), rect.left_center() + vec2(10.0, 0.0));
    if let Some(color) = color {
        painter.rect_filled(Rect::from_center_size(mark, vec2(9.0, 9.0)), 2.0, color);
    } else {
        painter.text(mark, Align2::CENTER_CENTER, icon::CARET_LEFT, FontId::proportional(13.0), theme::TEXT);
    }
    let label = line(ui, label, 13.0, WIDTH - 40.0);
    let group = line(ui, group, 11.0, WIDTH - 44.0 - label.size().x);
    painter.galley(rect.right_center() - vec2(12.0 + group.size().x, group.size().y / 2.0), group, theme::WEAK);
    painter.galley(rect.left_center() + vec2(22.0, -label.size().y / 2.0), label, theme::TEXT);
}

fn line(ui: &Ui, text: &str, size: f32, width: f32) -> std::sync::Arc<egui::Galley> {
    let mut job = LayoutJob::simple_singleline(text.to_owned(), FontId::proportional(size), Color32::PLACEHOLDER);
    job.wrap = TextWrapping::truncate_at_width(width);
    ui.painter().layout_job(job)
}

/// In small letters and one spelling.
fn plain(text: &str) -> String {
    const SPELLINGS: [(&str, &str); 6] = [
        ("colour", "color"),
        ("centre", "center"),
        ("metre", "meter"),
        ("grey", "gray"),
        ("lise", "lize"),
        ("maths", "math"),
    ];
    SPELLINGS.iter().fold(text.trim().to_lowercase(), |text, (british, other)| text.replace(british, other))
}

/// Lower is better: the whole name, its start, its words' starts, anywhere in it, and last the text `elsewhere`. At
/// each of those the label goes before a synonym. Spaces in a name do not count, as other tools run words together.
pub fn rank(label: &str, synonyms: &str, elsewhere: &str, query: &str) -> Option<usize> {
    let joined = |text: &str| text.replace([' ', '_'], "");
    let query = plain(query);
    if query.trim().is_empty() {
        return Some(0);
    }
    let rank_of = |name: &str| {
        let words = || name.split([' ', '-']);
        let initials: String = words().filter_map(|word| word.chars().next()).collect();
        let tests = [
            joined(name) == joined(&query),
            joined(name).starts_with(&joined(&query)),
            query.split_whitespace().all(|typed| words().any(|word| word.starts_with(typed))),
            initials.starts_with(&query) || name.contains(&query),
        ];
        tests.iter().position(|&passed| passed)
    };
    let of_label = rank_of(&plain(label)).map(|rank| 2 * rank);
    let others = synonyms.split(',').filter_map(|name| rank_of(&plain(name)).filter(|rank| *rank < 3));
    let everywhere = plain(&format!("{label} {synonyms} {elsewhere}"));
    let last = query.split_whitespace().all(|typed| everywhere.contains(typed)).then_some(usize::MAX);
    others.map(|rank| 2 * rank + 1).chain(of_label).chain(last).min()
}
