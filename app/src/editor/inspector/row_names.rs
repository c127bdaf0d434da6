//! What a row of a list of events or edits is about, in the words and numbers that the viewport uses.

use glam::Vec3;
use kiln_graph::document::Socket;
use kiln_graph::node::Table;
use kiln_graph::value::Json;
use kiln_nodes::tree::Action;
use serde::Deserialize;

use crate::editor::session::Session;

/// A point further from the mesh than this share of its size is on no branch.
const REACH: f32 = 0.02;

pub fn of(session: &Session, socket: &Socket, table: Table, row: &Json) -> String {
    let branch = |key: &str| branch_at(session, socket, &row[key]);
    match (table, Action::deserialize(&row["action"])) {
        (Table::HierarchyEdits, Ok(action)) => {
            let name = |key| branch(key).map_or("a branch".to_owned(), |index| format!("branch {index}"));
            // Branches have the numbers of the node's result, where a merged one is part of its parent.
            match action {
                Action::SetRoot => format!("Set root on {}", name("point")),
                Action::Reparent => format!("Reparent {} to {}", name("point"), name("target")),
                Action::Flip => format!("Flip {}", name("point")),
                Action::Merge => format!("Merge into {}", name("point")),
                Action::MarkAsLeaf => format!("Mark as a leaf of {}", name("point")),
            }
        }
        (Table::Hits, _) => branch("point").map(|index| format!("Branch {index}")).unwrap_or_default(),
        _ => {
            let words = row.as_object().into_iter().flatten().find_map(|(_, value)| value.as_str());
            words.unwrap_or_default().to_owned()
        }
    }
}

fn branch_at(session: &Session, socket: &Socket, point: &Json) -> Option<u32> {
    let point = Vec3::from(<[f32; 3]>::deserialize(point).ok()?);
    let mut previews = session.live.thumbnails.get(&socket.node).into_iter().chain(&session.live.view);
    let geometry = &previews.find_map(|preview| preview.shown.model())?.geometry;
    geometry.branches.as_ref()?;
    let contact = geometry.nearest(point, REACH * geometry.bounds[0].distance(geometry.bounds[1]))?;
    geometry.id_at(&geometry.branches, &contact)
}
