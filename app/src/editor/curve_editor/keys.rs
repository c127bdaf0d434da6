//! The curves that the editor shows, and the edits that change their keyframes.

use std::collections::BTreeMap;

use egui::Color32;
use glam::DVec2;
use kiln_graph::document::{Document, Edit, Keyed, Keyframe, Socket};
use kiln_graph::node::Kind;
use kiln_nodes::registry;

use crate::editor::keyframes::keys;
use crate::editor::{naming, theme};

const AXIS_COLORS: [Color32; 3] = [theme::ERROR, theme::SUCCESS, Color32::from_rgb(0x74, 0xa6, 0xf5)];
const NUMBER_COLORS: [Color32; 3] = [theme::WARNING, theme::FROZEN, Color32::from_rgb(0xd9, 0xa3, 0xd8)];

/// An animated number, or one axis of a vector or colour.
#[derive(Clone, PartialEq)]
pub struct Channel {
    pub socket: Socket,
    pub axis: usize,
}

pub struct Curve {
    pub channel: Channel,
    pub name: String,
    pub color: Color32,
}

pub fn curves(document: &Document, sockets: &[Socket]) -> Vec<Curve> {
    let mut curves = Vec::new();
    for (index, socket) in sockets.iter().enumerate() {
        let axes: &[&str] = match document.input(socket, registry()).map(|input| &input.kind) {
            Some(Kind::Color) => &[" R", " G", " B"],
            Some(Kind::Vector) => &[" X", " Y", " Z"],
            _ => &[""],
        };
        curves.extend(axes.iter().enumerate().map(|(axis, letter)| Curve {
            channel: Channel { socket: socket.clone(), axis },
            name: format!("{}{letter}", naming::input_name(document, socket)),
            color: if axes.len() > 1 { AXIS_COLORS[axis] } else { NUMBER_COLORS[index % NUMBER_COLORS.len()] },
        }));
    }
    curves
}

impl Channel {
    pub fn of(&self, keyed: Keyed) -> f64 {
        match keyed {
            Keyed::Number(number) => number,
            Keyed::Triple(triple) => triple[self.axis],
        }
    }

    pub fn value_at(&self, document: &Document, time: f64) -> f64 {
        Keyframe::sample(keys(document, &self.socket), time).map_or(0.0, |keyed| self.of(keyed))
    }

    pub fn points<'a>(&'a self, document: &'a Document) -> impl Iterator<Item = DVec2> + 'a {
        keys(document, &self.socket).iter().map(|key| DVec2::new(key.time, self.of(key.value)))
    }

    /// Sets it to the nearest value that the input takes.
    fn set(&self, document: &Document, keyed: &mut Keyed, value: f64) {
        let value = match document.editable(&self.socket, registry()).map(|input| &input.kind) {
            Some(Kind::Number(range)) => {
                if range.whole { value.round() } else { value }.clamp(*range.hard.start(), *range.hard.end())
            }
            Some(Kind::Color) => value.max(0.0),
            _ => value,
        };
        match keyed {
            Keyed::Number(number) => *number = value,
            Keyed::Triple(triple) => triple[self.axis] = value,
        }
    }
}

/// A keyframe on one curve. It goes by its time, since its place in the list changes as it passes others.
#[derive(Clone, PartialEq)]
pub struct Handle {
    pub channel: Channel,
    pub time: f64,
}

impl Handle {
    pub fn key<'d>(&self, document: &'d Document) -> Option<&'d Keyframe> {
        keys(document, &self.channel.socket).iter().find(|key| key.is_at(self.time))
    }
}

/// The edits that `change` each chosen keyframe, once for each of its handles. It replaces any other that it lands on.
pub fn changing(document: &Document, chosen: &[Handle], change: impl Fn(&Handle, &mut Keyframe)) -> Vec<Edit> {
    let mut by_input = BTreeMap::<&Socket, Vec<&Handle>>::new();
    for handle in chosen {
        by_input.entry(&handle.channel.socket).or_default().push(handle);
    }
    let mut edits = Vec::new();
    for (socket, handles) in by_input {
        let is_chosen = |key: &Keyframe| handles.iter().any(|handle| key.is_at(handle.time));
        let (chosen, others): (Vec<Keyframe>, Vec<Keyframe>) =
            keys(document, socket).iter().partition(|key| is_chosen(key));
        let mut result: Vec<Keyframe> = Vec::new();
        let changed = chosen.into_iter().map(|before| {
            let mut key = before;
            handles.iter().filter(|handle| before.is_at(handle.time)).for_each(|handle| change(handle, &mut key));
            key
        });
        for key in changed.chain(others) {
            if !result.iter().any(|kept| kept.is_at(key.time)) {
                result.push(key);
            }
        }
        edits.push(Edit::SetKeyframes(socket.clone(), result));
    }
    edits
}

/// The edits that move keyframes by `seconds` and map their values, and the handles that they then have.
pub fn moving(
    document: &Document,
    chosen: &[Handle],
    seconds: f64,
    value: impl Fn(f64) -> f64,
) -> (Vec<Edit>, Vec<Handle>) {
    let earliest = chosen.iter().map(|handle| handle.time).fold(f64::INFINITY, f64::min);
    let seconds = seconds.max(-earliest.max(0.0));
    let later = |time: f64| if seconds == 0.0 { time } else { document.timeline.nearest_frame(time + seconds) };
    let edits = changing(document, chosen, |handle, key| {
        key.time = later(handle.time);
        let value = value(handle.channel.of(key.value));
        handle.channel.set(document, &mut key.value, value);
    });
    (edits, chosen.iter().map(|handle| Handle { time: later(handle.time), ..handle.clone() }).collect())
}

/// The edit that adds a keyframe at a point. The other axes keep their course.
pub fn adding(document: &Document, channel: &Channel, point: DVec2) -> Option<(Edit, Handle)> {
    let time = document.timeline.nearest_frame(point.x.max(0.0));
    let mut value = Keyframe::sample(keys(document, &channel.socket), time)?;
    channel.set(document, &mut value, point.y);
    let edit = document.keying(&channel.socket, &serde_json::to_value(value).ok()?, time)?;
    Some((edit, Handle { channel: channel.clone(), time }))
}
