//! The panels, which can be resized, and rearranged by their tabs.

use egui::{Color32, Stroke, Ui};
use egui_tiles::{Behavior, Linear, LinearDir, SimplificationOptions, TabState, TileId, Tiles, Tree, UiResponse};

use kiln_graph::value::Json;
use serde::{Deserialize, Serialize};

use super::theme;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pane {
    Viewport,
    Canvas,
    Inspector,
    Spreadsheet,
    Shader,
    Messages,
    Curves,
}

pub struct Dock {
    tree: Tree<Pane>,
    /// The panel that has the whole window for now.
    maximized: Option<Pane>,
}

impl Default for Dock {
    fn default() -> Self {
        let mut tiles = Tiles::default();
        let tabs: [&[Pane]; 3] = [
            &[Pane::Viewport, Pane::Spreadsheet, Pane::Messages],
            &[Pane::Canvas, Pane::Curves],
            &[Pane::Inspector, Pane::Shader],
        ];
        let [viewport, canvas, inspector] = tabs.map(|panes| {
            let panes = panes.iter().map(|&pane| tiles.insert_pane(pane)).collect();
            tiles.insert_tab_tile(panes)
        });
        // A graph is long, so it has the window's whole width.
        let upper = tiles.insert_container(Linear::new_binary(LinearDir::Horizontal, [viewport, inspector], 0.72));
        let root = tiles.insert_container(Linear::new_binary(LinearDir::Vertical, [upper, canvas], 0.45));
        Self { tree: Tree::new("dock", root, tiles), maximized: None }
    }
}

/// The panels that an older layout may lack, and the panel that each then goes behind.
const NEWER_PANES: [(Pane, Pane); 3] =
    [(Pane::Shader, Pane::Inspector), (Pane::Messages, Pane::Viewport), (Pane::Curves, Pane::Canvas)];

fn with_newer_panes(mut tree: Tree<Pane>) -> Tree<Pane> {
    for (pane, beside) in NEWER_PANES {
        let tabs = tree.tiles.find_pane(&beside).and_then(|beside| tree.tiles.parent_of(beside));
        if let Some(tabs) = tabs.filter(|_| tree.tiles.find_pane(&pane).is_none()) {
            let tile = tree.tiles.insert_pane(pane);
            if let Some(egui_tiles::Tile::Container(tabs)) = tree.tiles.get_mut(tabs) {
                tabs.add_child(tile);
            }
        }
    }
    tree
}

impl Dock {
    /// A saved layout that is damaged, or lacks a panel, gives the default.
    pub fn restore(saved: &Json) -> Self {
        let is_whole = |tree: &Tree<Pane>| {
            let shows = |pane| {
                tree.tiles.find_pane(&pane).is_some_and(|tile| {
                    std::iter::successors(Some(tile), |&tile| tree.tiles.parent_of(tile)).take(32).last() == tree.root()
                })
            };
            [Pane::Viewport, Pane::Canvas, Pane::Inspector, Pane::Spreadsheet]
                .into_iter()
                .chain(NEWER_PANES.map(|(pane, _)| pane))
                .all(shows)
        };
        let tree = Tree::deserialize(saved).ok().map(with_newer_panes);
        tree.filter(is_whole).map_or_else(Self::default, |tree| Self { tree, maximized: None })
    }

    pub fn saved(&self) -> Json {
        serde_json::to_value(&self.tree).unwrap_or_default()
    }

    pub fn toggle_maximized(&mut self, pane: Pane) {
        self.maximized = self.maximized.is_none().then_some(pane);
    }

    /// Brings a panel to the front, or `usual` back if it is there already.
    pub fn toggle(&mut self, pane: Pane, usual: Pane) {
        self.maximized = None;
        let is_shown = self.tree.tiles.find_pane(&pane).is_some_and(|tile| self.tree.active_tiles().contains(&tile));
        self.bring_forward(if is_shown { usual } else { pane });
    }

    pub fn bring_forward(&mut self, wanted: Pane) {
        self.maximized.take_if(|maximized| *maximized != wanted);
        self.tree.make_active(|_, tile| matches!(tile, egui_tiles::Tile::Pane(pane) if *pane == wanted));
    }

    pub fn show(&mut self, ui: &mut Ui, mut show_pane: impl FnMut(&mut Ui, Pane)) {
        match self.maximized {
            Some(pane) => show_pane(ui, pane),
            None => self.tree.ui(&mut DockBehavior(show_pane), ui),
        }
    }
}

struct DockBehavior<F>(F);

impl<F: FnMut(&mut Ui, Pane)> Behavior<Pane> for DockBehavior<F> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, pane: &mut Pane) -> UiResponse {
        (self.0)(ui, *pane);
        UiResponse::None
    }

    fn tab_title_for_pane(&mut self, pane: &Pane) -> egui::WidgetText {
        if *pane == Pane::Canvas { "Graph".into() } else { format!("{pane:?}").into() }
    }

    fn simplification_options(&self) -> SimplificationOptions {
        SimplificationOptions { all_panes_must_have_tabs: true, ..Default::default() }
    }

    fn gap_width(&self, _: &egui::Style) -> f32 {
        3.0
    }

    fn min_size(&self) -> f32 {
        120.0
    }

    fn tab_bar_height(&self, _: &egui::Style) -> f32 {
        22.0
    }

    fn tab_bar_color(&self, _: &egui::Visuals) -> Color32 {
        theme::GAP
    }

    fn tab_bg_color(&self, _: &egui::Visuals, _: &Tiles<Pane>, _: TileId, state: &TabState) -> Color32 {
        if state.active { theme::PANEL } else { theme::GAP }
    }

    fn tab_text_color(&self, _: &egui::Visuals, _: &Tiles<Pane>, _: TileId, state: &TabState) -> Color32 {
        if state.active { theme::TEXT } else { theme::WEAK }
    }

    fn tab_outline_stroke(&self, _: &egui::Visuals, _: &Tiles<Pane>, _: TileId, _: &TabState) -> Stroke {
        Stroke::NONE
    }

    fn tab_bar_hline_stroke(&self, _: &egui::Visuals) -> Stroke {
        Stroke::NONE
    }

    fn resize_stroke(&self, _: &egui::Style, state: egui_tiles::ResizeState) -> Stroke {
        Stroke::new(3.0, if state == egui_tiles::ResizeState::Idle { theme::GAP } else { theme::ACCENT })
    }
}
