//! What the worker tells the UI.

use std::collections::BTreeMap;
use std::sync::mpsc::Sender;

use kiln_graph::Result;
use kiln_graph::document::{NodeId, Offer, Socket};
use kiln_graph::eval::{Cause, Status};
use kiln_graph::value::Value;

use super::Preview;

pub(super) enum Update {
    View { result: Option<Result<Preview>>, uses_time: bool },
    Probed(Vec<(Socket, Result<Value>)>),
    Thumbnail(NodeId, Option<Preview>),
    Statuses(BTreeMap<NodeId, Status>, BTreeMap<NodeId, Offer>),
    Frozen(BTreeMap<NodeId, Cause>),
    Finished { uses_time: bool, cached_bytes: usize, runs: u64 },
    SourcesChanged,
}

/// Carries updates to the UI, and wakes it.
#[derive(Clone)]
pub(super) struct UpdateSender {
    /// The number of the request that the updates answer.
    pub serial: u64,
    pub channel: Sender<(u64, Update)>,
    pub ctx: egui::Context,
}

impl UpdateSender {
    pub fn send(&self, update: Update) {
        self.channel.send((self.serial, update)).ok();
        self.ctx.request_repaint();
    }
}
