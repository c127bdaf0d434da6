//! The button that goes with a warning when a node would mend it.

use egui::{Button, RichText, Ui};
use egui_phosphor::regular as icon;
use kiln_graph::document::NodeId;
use kiln_nodes::registry;

use super::session::Session;
use super::theme;
use super::widgets::name_widget;

/// Shows the first offer of any of `nodes`. A click takes it, as one undo step.
pub fn button(ui: &mut Ui, session: &mut Session, nodes: impl IntoIterator<Item = NodeId>) {
    let offer_of = |id| Some((id, session.live.offers.get(&id)?.clone()));
    let Some((id, offer)) = nodes.into_iter().find_map(offer_of) else { return };
    let Some(offered) = registry().get(offer.type_id) else { return };
    // The status lags behind the document for as long as the new node takes to compute.
    let document = session.document();
    let feeding = document.nodes.get(&id).and_then(|node| node.wires_into(offer.before).first());
    if feeding.and_then(|from| document.nodes.get(&from.node)).is_none_or(|source| source.type_id == offer.type_id) {
        return;
    }
    let name = format!("Add {}", offered.label);
    let text = RichText::new(format!("{} {name}", icon::WRENCH)).color(theme::GAP);
    let button = ui.add(Button::new(text).fill(theme::WARNING));
    name_widget(&button, &name);
    if button.on_hover_text(offered.help).clicked()
        && let Some((new, edits)) = document.take_offer(id, &offer, registry())
        && session.edit_all("Add Node", edits)
        && session.document().nodes[&new].group == session.group
    {
        session.selection = [new].into();
    }
}
