//! Click the model or the ground for a burst of particles there, as a game's `emit` gives.

use glam::Vec3;
use kiln_graph::document::{NodeId, Socket};
use kiln_nodes::particles::{Burst, EMIT};

use super::{Pointing, now, rounded};
use crate::editor::session::Session;

/// The Emit nodes that feed the view and whose bursts are their own, the selected first.
fn bursting(session: &Session) -> Vec<NodeId> {
    let document = session.document();
    let mut nodes = document.view.as_ref().map(|view| document.upstream(view.node)).unwrap_or_default();
    nodes.retain(|id| {
        let Some(node) = document.nodes.get(id).filter(|node| node.type_id == EMIT) else { return false };
        // A click must not turn a stream into bursts.
        let bursts = !event_name(session, *id).is_empty() || !session.rows(&Socket::new(*id, "events")).is_empty();
        bursts && node.wires_into("events").is_empty() && !document.is_bypassed(*id)
    });
    nodes.sort_by_key(|id| !session.selection.contains(id));
    nodes
}

fn event_name(session: &Session, id: NodeId) -> &str {
    session.value(&Socket::new(id, "event")).as_str().unwrap_or_default().trim()
}

pub fn input(session: &Session) -> Option<Socket> {
    bursting(session).first().map(|&id| Socket::new(id, "events"))
}

/// The place under the pointer, and the way that it faces.
fn target(pointing: &Pointing) -> Option<(Vec3, Vec3)> {
    let (eye, direction) = pointing.ray?;
    let model = pointing.model;
    if !model.mesh.is_drawn_apart() {
        model.geometry.make_pickable();
        if let Some(contact) = model.pick(eye, direction) {
            let vertex = model.geometry.vertices.triangles[contact.triangle][0];
            return Some((contact.point, model.geometry.normals[vertex as usize]));
        }
    }
    // Toward the horizon the ground is too far away to be meant.
    let to_ground = -eye.y / direction.y;
    let to_origin = eye.length();
    let distance = if (0.0..3.0 * to_origin).contains(&to_ground) { to_ground } else { to_origin };
    Some((eye + direction * distance, Vec3::Y))
}

/// It takes clicks alone, so a drag still orbits. All systems that answer to one name burst together.
pub fn interact(session: &mut Session, socket: &Socket, pointing: &Pointing) {
    if !pointing.response.clicked() {
        return;
    }
    let Some((point, normal)) = target(pointing) else { return };
    let burst =
        Burst { time: now(session), point: rounded(point), direction: rounded(normal), strength: 1.0, radius: 0.0 };
    let mut nodes = bursting(session);
    nodes.retain(|id| event_name(session, *id) == event_name(session, socket.node));
    for id in nodes {
        session.try_event("Emit", &Socket::new(id, "events"), &burst);
    }
    session.playing = true;
}
