//! Spreads input that arrives during one slow frame over several.

use egui::{Context, Event, RawInput};

/// A field that has been opened takes the focus within this many frames.
const FOCUS_FRAMES: u32 = 4;

#[derive(Default)]
pub struct Pacing {
    held: Vec<Event>,
    waited: u32,
}

impl Pacing {
    /// A tap on a trackpad is pressed and released between two frames, and widgets that watch for a button being down
    /// would miss it. Keys typed after the shortcut that opens a field would run as shortcuts. So what follows a press
    /// waits for the next frame, or for the field.
    pub fn hold_back(&mut self, ctx: &Context, input: &mut RawInput, is_field_open: bool) {
        allow_for_slow_frames(ctx, input);
        input.events.splice(0..0, self.held.drain(..));
        let is_typing = ctx.text_edit_focused();
        self.waited = if is_field_open && !is_typing { self.waited + 1 } else { 0 };
        let events = &input.events;
        let after_press = |(index, event): (usize, &Event)| match event {
            Event::PointerButton { pressed: true, .. } => Some(index + 1),
            // A key's text belongs with it. The repeats of a held key pass together, or they would pile up.
            Event::Key { key, pressed: true, .. } if !is_typing && !ctx.input(|input| input.key_down(*key)) => {
                Some(index + 1 + usize::from(matches!(events.get(index + 1), Some(Event::Text(_)))))
            }
            _ => None,
        };
        let now = if (1..FOCUS_FRAMES).contains(&self.waited) {
            Some(0)
        } else {
            events.iter().enumerate().find_map(after_press)
        };
        if let Some(now) = now.filter(|&now| now < input.events.len()) {
            self.held = input.events.split_off(now);
            ctx.request_repaint();
        }
    }
}

/// egui times a press by the frames that bring its start and its end, so on a slow frame no press would be a click.
fn allow_for_slow_frames(ctx: &Context, input: &RawInput) {
    let frame_seconds = input.time.map_or(0.0, |now| now - ctx.input(|last| last.time));
    let longest = egui::InputOptions::default().max_click_duration + frame_seconds;
    ctx.options_mut(|options| options.input_options.max_click_duration = longest);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_click_counts_when_each_frame_takes_two_seconds() {
        let (ctx, mut pacing) = (Context::default(), Pacing::default());
        let button = |pressed| Event::PointerButton {
            pos: egui::pos2(5.0, 5.0),
            button: egui::PointerButton::Primary,
            pressed,
            modifiers: Default::default(),
        };
        let mut clicks = 0;
        for (time, events) in [(0.0, vec![]), (2.0, vec![button(true), button(false)]), (4.0, vec![])] {
            let mut input = RawInput { time: Some(time), events, ..Default::default() };
            pacing.hold_back(&ctx, &mut input, false);
            ctx.begin_pass(input);
            clicks += usize::from(ctx.input(|input| input.pointer.primary_clicked()));
            ctx.end_pass().textures_delta.clear();
        }
        assert_eq!(clicks, 1);
    }
}
