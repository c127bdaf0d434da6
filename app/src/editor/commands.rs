//! Everything that a menu or a key can do, with its name and its shortcuts.

use egui::{Key, KeyboardShortcut, Modifiers};

const PLAIN: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const SHIFT: Modifiers = Modifiers::SHIFT;
const CTRL_SHIFT: Modifiers = CTRL.plus(SHIFT);

macro_rules! commands {
    ($($name:ident $label:literal $(, $modifiers:ident $key:ident)*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Command { $($name),* }

        impl Command {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub fn label(self) -> &'static str {
                match self { $(Self::$name => $label),* }
            }

            /// Menus show the first.
            pub fn shortcuts(self) -> &'static [KeyboardShortcut] {
                match self { $(Self::$name => const { &[$(KeyboardShortcut::new($modifiers, Key::$key)),*] }),* }
            }
        }
    };
}

commands! {
    New "New", CTRL N;
    Open "Open…", CTRL O;
    Save "Save", CTRL S;
    SaveAs "Save As…", CTRL_SHIFT S;
    Export "Export…", CTRL E;
    ExportAgain "Export Again", CTRL_SHIFT E;
    Quit "Quit", CTRL Q;
    Undo "Undo", CTRL Z;
    Redo "Redo", CTRL_SHIFT Z, CTRL Y;
    AddNode "Add Node…", PLAIN Tab, SHIFT A;
    Duplicate "Duplicate", CTRL D, SHIFT D;
    Delete "Delete", PLAIN Delete, PLAIN Backspace, PLAIN X;
    SelectAll "Select All", CTRL A, PLAIN A;
    ViewNode "View Node", PLAIN V;
    ToggleInputs "Show or Hide Inputs", PLAIN H;
    Frame "Frame Selected", PLAIN F, PLAIN Period;
    FrameAll "Frame All", PLAIN Home;
    ResetLayout "Reset Panels";
    Play "Play or Pause", PLAIN Space;
    StepBack "Previous Frame", PLAIN ArrowLeft;
    StepForward "Next Frame", PLAIN ArrowRight;
    ToStart "Jump to Start", SHIFT ArrowLeft;
    ToEnd "Jump to End", SHIFT ArrowRight;
}

impl Command {
    pub fn shortcut_text(self, ctx: &egui::Context) -> String {
        self.shortcuts().first().map(|shortcut| ctx.format_shortcut(shortcut)).unwrap_or_default()
    }

    /// For a tooltip.
    pub fn hint(self, ctx: &egui::Context) -> String {
        format!("{} ({})", self.label(), self.shortcut_text(ctx))
    }

    /// Takes this frame's shortcuts out of the input. While the user types, only those of the File menu count.
    pub fn take_pressed(ctx: &egui::Context) -> Vec<Self> {
        if ctx.memory(|memory| memory.top_modal_layer().is_some()) {
            return Vec::new();
        }
        let is_typing = ctx.text_edit_focused();
        let for_files = [Self::New, Self::Open, Self::Save, Self::SaveAs, Self::Export, Self::ExportAgain, Self::Quit];
        let available = if is_typing { &for_files } else { Self::ALL };
        let mut pressed = Vec::new();
        ctx.input_mut(|input| {
            input.events.retain(|event| {
                let egui::Event::Key { key, modifiers, pressed: true, .. } = event else { return true };
                let fits = |shortcut: &KeyboardShortcut| {
                    shortcut.logical_key == *key && modifiers.matches_exact(shortcut.modifiers)
                };
                let command = available.iter().find(|command| command.shortcuts().iter().any(fits));
                pressed.extend(command);
                command.is_none()
            });
            if !pressed.is_empty() {
                input.events.retain(|event| !matches!(event, egui::Event::Text(_)));
            }
        });
        // A field commits as it loses the focus, which is before the command runs or the window closes.
        if is_typing && (!pressed.is_empty() || ctx.input(|input| input.viewport().close_requested())) {
            ctx.memory_mut(egui::Memory::stop_text_input);
        }
        if !pressed.is_empty() {
            // Tab and the arrows would also walk the keyboard focus.
            ctx.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        }
        pressed
    }
}
