//! Where a graph bakes in what changes as it plays. A game sees that part frozen.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::document::NodeId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// The node computes its result anew for each moment.
    OwnTime,
    /// The node bakes a field that a game could change.
    OwnGameValues,
    /// The input with this label takes one value, and that changes with time.
    TimedInput(&'static str),
    /// The input with this label takes one value, and that comes from a Game Value.
    GameInput(&'static str),
}

impl Cause {
    pub fn explain(self) -> String {
        match self {
            Self::OwnTime => "it is computed anew for each moment, which a shader cannot do".to_owned(),
            Self::OwnGameValues => "it bakes a field that a game would change".to_owned(),
            Self::TimedInput(label) => format!("{label} changes with time, but this node reads it only once"),
            Self::GameInput(label) => format!("{label} comes from a Game Value, but this node reads it only once"),
        }
    }
}

/// The nodes at which a result froze.
#[derive(Clone, Default)]
pub(super) struct Frozen(Option<Arc<BTreeSet<(NodeId, Cause)>>>);

impl Frozen {
    pub fn at(node: NodeId, cause: Cause) -> Self {
        Self(Some(Arc::new([(node, cause)].into())))
    }

    pub fn and(&self, other: &Self) -> Self {
        match (&self.0, &other.0) {
            (Some(ours), Some(others)) if !Arc::ptr_eq(ours, others) => Self(Some(Arc::new(&**ours | &**others))),
            (ours, others) => Self(ours.clone().or(others.clone())),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn causes(&self) -> Vec<(NodeId, Cause)> {
        self.0.iter().flat_map(|causes| causes.iter().copied()).collect()
    }
}
