//! The searches that add a node, that find one, and that pick the socket for a wire.

use egui::{Pos2, vec2};
use kiln_graph::document::{Document, Edit, Node, NodeId, Socket};
use kiln_graph::node::layout::OUT;
use kiln_graph::node::{Category, Part};
use kiln_graph::value::Type;
use kiln_nodes::registry;

use super::arrange::clear_of;
use super::catalogue::{self, Addable};
use super::moving::settle_on_wire;
use super::sheet::{Card, End, Row, Sheet, whole};
use super::sockets::Loose;
use super::wires::WireDrag;
use crate::editor::library::{Entry, Library};
use crate::editor::naming;
use crate::editor::search::{AT_THE_TOP, Item, Search};
use crate::editor::session::{Session, Tone};
use crate::editor::theme;
use crate::editor::widgets::Outcome;
use crate::fields::Flow;

#[derive(Clone)]
enum Choice {
    Add(&'static Addable),
    Group(Entry),
    Reveal(NodeId),
    Join(Socket),
}

pub struct Picker {
    search: Search<Choice>,
    /// On the canvas.
    at: Pos2,
    wire: Option<WireDrag>,
}

/// A node as it would be added, at the origin.
fn fresh(session: &Session, addable: &Addable) -> Card {
    let node = Node { group: session.group, ..addable.node.clone() };
    let mut card = Card::new(session.document(), &Flow::default(), session.document().free_id(), node.into());
    card.rows.sort_by_key(|row| addable.output != Some(row.name));
    card
}

/// The group among the nodes that a library entry brings. It is the outermost group with the highest id.
fn group_in(piece: &Document) -> Option<Card> {
    let outermost =
        piece.nodes.iter().filter(|(id, node)| node.group.is_none() && piece.part(**id, registry()) == Part::Group);
    let (&id, node) = outermost.max_by_key(|(id, _)| **id)?;
    Some(Card::new(piece, &Flow::default(), id, node.clone()))
}

/// Lower is better. `None` if the wire does not fit.
fn fit_of(card: &Card, loose: Loose) -> Option<u8> {
    let best = *card.fitting(loose).first()?;
    let rank = 1 + u8::from(best.holds_value()) + 2 * u8::from(best.ty != loose.ty());
    Some(match card.part {
        part if part.is_port() => 0,
        // A reroute fits every wire, and is seldom what one is dropped for.
        part if part.is_relay() => u8::MAX,
        _ => rank,
    })
}

impl Picker {
    /// Lists the nodes and the library's groups; for a dropped wire, only those that it fits.
    pub fn of_nodes(on_screen: Pos2, at: Pos2, session: &Session, library: &Library, wire: Option<WireDrag>) -> Self {
        let loose = wire.as_ref().and_then(|wire| Loose::of(&Sheet::of(session), &wire.anchor));
        let mut found = Vec::new();
        for addable in catalogue::ALL.iter() {
            let declared = addable.declared;
            let fit = match loose {
                _ if declared.part == Part::Group || declared.part.is_port() && session.group.is_none() => None,
                Some(loose) => fit_of(&fresh(session, addable), loose),
                None => (!declared.part.is_relay()).then_some(0),
            };
            let group = if addable.is_plain { declared.category.name() } else { declared.label };
            let item = Item {
                synonyms: addable.synonyms,
                kind: addable
                    .is_plain
                    .then(|| if declared.part.is_port() { AT_THE_TOP } else { declared.category.name() }),
                ..Item::new(
                    addable.label,
                    group,
                    theme::category_color(declared.category),
                    declared.help,
                    Choice::Add(addable),
                )
            };
            found.extend(fit.map(|fit| (fit, item)));
        }
        found.sort_by_key(|(fit, _)| *fit);
        let mut entries = library.all();
        // A ready group and an example can share a name, and the group is the one to build with.
        entries.sort_by_key(|entry| matches!(entry, Entry::Example(_)));
        entries.retain(|entry| loose.is_none_or(|loose| takes(library, entry, loose)));
        let groups = entries.into_iter().map(|entry| {
            let (kind, category) = match entry {
                Entry::Example(_) => ("Examples", Category::Particles),
                _ => (entry.kind(), Category::Field),
            };
            let color = theme::category_color(category);
            let item = Item::new(entry.title(), kind, color, entry.summary(), Choice::Group(entry.clone()));
            Item { synonyms: entry.keywords(), kind: Some(kind), ..item }
        });
        let items = found.into_iter().map(|(_, item)| item).chain(groups);
        Self { search: Search::new(on_screen, "Add a node…", items.collect()), at, wire }
    }

    /// Lists the project's nodes, in every group.
    pub fn of_graph(on_screen: Pos2, session: &Session) -> Self {
        let document = session.document();
        let mut items = Vec::new();
        for (&id, node) in &document.nodes {
            let declared = registry().get(&node.type_id);
            if node.label.is_empty() && declared.is_some_and(|declared| declared.part.is_relay()) {
                continue;
            }
            let kind = declared.filter(|_| !node.label.is_empty()).map(|declared| declared.label.to_owned());
            let place = node.group.map(|group| format!("in {}", naming::node_path(document, group)));
            items.push(Item::new(
                node.title(registry()),
                Vec::from_iter(kind.into_iter().chain(place)).join(" "),
                declared.map_or(theme::FIELD, |declared| theme::category_color(declared.category)),
                declared.map_or("", |declared| declared.help),
                Choice::Reveal(id),
            ));
        }
        let is_port =
            |item: &Item<Choice>| matches!(item.choice, Choice::Reveal(id) if document.part(id, registry()).is_port());
        items.sort_by_cached_key(|item| (is_port(item), naming::natural_key(&item.label)));
        Self { search: Search::new(on_screen, "Find a node…", items), at: on_screen, wire: None }
    }

    pub fn of_sockets(on_screen: Pos2, card: &Card, rows: &[&Row], wire: WireDrag) -> Self {
        let item = |row: &&Row| {
            Item::new(&*row.label, card.title(), theme::type_color(row.ty), row.help, Choice::Join(row.socket()))
        };
        Self {
            search: Search::new(on_screen, "Connect to…", rows.iter().map(item).collect()),
            at: on_screen,
            wire: Some(wire),
        }
    }

    /// Gives itself back while it stays open.
    pub fn show(mut self, ctx: &egui::Context, session: &mut Session, library: &Library) -> Option<Self> {
        match self.search.show(ctx) {
            Outcome::Open => return Some(self),
            Outcome::Dismissed => {}
            Outcome::Chosen(Choice::Join(socket)) => self.wire?.drop_on(session, Some(socket)),
            Outcome::Chosen(Choice::Add(addable)) => {
                add_node(session, addable, self.at, self.wire.map(|wire| wire.anchor))
            }
            Outcome::Chosen(Choice::Reveal(id)) => session.reveal(id),
            Outcome::Chosen(Choice::Group(entry)) => add_group(
                session,
                library,
                &entry,
                whole(self.at - vec2(30.0, 12.0)),
                self.wire.map(|wire| wire.anchor),
            ),
        }
        None
    }
}

/// Whether a wire fits a group. To fold every example would take too long, but all give a mesh, and take one if they
/// read a model.
fn takes(library: &Library, entry: &Entry, loose: Loose) -> bool {
    match (entry, loose) {
        (Entry::Example(_), _) if loose.ty() != Type::Mesh => false,
        (Entry::Example(example), Loose::FromOutput(..)) => example.takes_a_model(),
        (Entry::Example(_), Loose::FromInput(_)) => true,
        _ => library.piece(entry).ok().and_then(|piece| fit_of(&group_in(&piece)?, loose)).is_some(),
    }
}

/// A wire from an output takes the place of the model that an example brings.
pub fn add_group(session: &mut Session, library: &Library, entry: &Entry, corner: [i32; 2], anchor: Option<End>) {
    let mut piece = match library.piece(entry) {
        Ok(piece) => piece,
        Err(error) => return session.tell(Tone::Error, error.to_string()),
    };
    let sheet = Sheet::of(session);
    let loose = anchor.as_ref().and_then(|anchor| Loose::of(&sheet, anchor));
    if let Some(group) = group_in(&piece).filter(|_| matches!(loose, Some(Loose::FromOutput(..)))) {
        piece = piece.extract(&[group.id].into());
    }
    let continues_view = anchor.as_ref().is_some_and(|anchor| Some(&anchor.socket) == session.document().view.as_ref());
    session.paste("Add Node", &piece, corner, |document, pasted| {
        let group = pasted.iter().rev().find(|&&id| document.part(id, registry()) == Part::Group);
        let Some(((anchor, loose), &id)) = anchor.zip(loose).zip(group) else { return Vec::new() };
        let card = Card::new(document, &Flow::default(), id, document.nodes[&id].clone());
        let wire = card.fitting(loose).first().map(|row| anchor.joined_to(row.socket()));
        let output = card.rows.iter().find(|row| row.name == OUT).filter(|_| continues_view);
        let view = output.map(|row| Edit::View(Some(row.socket())));
        let connect = wire.map(|(from, to)| Edit::Connect { from, to });
        [connect, view, Some(clear_of(&sheet, &card))].into_iter().flatten().collect()
    });
}

/// The new node is selected. It is viewed too if nothing is, or if it continues the viewed output.
fn add_node(session: &mut Session, addable: &Addable, at: Pos2, anchor: Option<End>) {
    let (document, card) = (session.document().clone(), fresh(session, addable));
    let before = Sheet::of(session);
    let joined = anchor.as_ref().and_then(|anchor| Some((anchor, *card.fitting(Loose::of(&before, anchor)?).first()?)));
    // A step away from the pointer, or the socket's tooltip would cover the new node.
    let socket = joined.and_then(|(anchor, row)| {
        Some(row.place()?.to_vec2() - vec2(if anchor.is_output { 18.0 } else { -18.0 }, 0.0))
    });
    let position = whole(at - socket.unwrap_or(vec2(30.0, 12.0)));
    let port = anchor.as_ref().zip(session.group).filter(|_| card.part.is_port());
    let port =
        port.and_then(|(anchor, group)| document.port_for(card.part, &anchor.socket, group, position, registry()));
    let mut edits = vec![Edit::Add(card.id, port.unwrap_or(Node { position, ..Node::clone(&card.node) }))];
    edits.extend(
        joined.map(|(anchor, row)| anchor.joined_to(row.socket())).map(|(from, to)| Edit::Connect { from, to }),
    );
    let continues_view = document.view.is_none()
        || anchor.as_ref().is_some_and(|anchor| anchor.is_output && document.view.as_ref() == Some(&anchor.socket));
    if let Some(output) = card.rows.iter().find(|row| row.input.is_none() && continues_view && card.part == Part::Work)
    {
        edits.push(Edit::View(Some(output.socket())));
    }
    session.history.close_step();
    if session.drag_all("Add Node", edits) {
        session.selection = [card.id].into();
        // The card's size is known only now that it has its wire.
        if anchor.is_some()
            && let Some(wired) = Sheet::of(session).card(card.id)
        {
            session.drag_all("Add Node", vec![clear_of(&before, wired)]);
        }
        settle_on_wire(session, "Add Node", card.id);
    }
    session.history.close_step();
}
