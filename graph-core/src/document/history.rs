//! The open document, with undo and redo.

use std::sync::Arc;

use super::Document;
use crate::Result;
use crate::node::Registry;

const MAX_STEPS: usize = 10_000;

#[derive(Debug)]
struct Step {
    label: &'static str,
    document: Arc<Document>,
}

/// Each step keeps a whole snapshot, which shares its unchanged nodes with the others.
#[derive(Debug, Default)]
pub struct History {
    current: Arc<Document>,
    undo: Vec<Step>,
    redo: Vec<Step>,
    /// The newest step still takes in further edits.
    step_is_open: bool,
}

impl History {
    pub fn new(document: Document) -> Self {
        Self { current: Arc::new(document), ..Self::default() }
    }

    pub fn document(&self) -> &Arc<Document> {
        &self.current
    }

    /// Makes all of a change or none of it, in every use of a linked group. It must leave the document valid. All that
    /// is changed before [`History::close_step`] is undone as one step.
    pub fn change(
        &mut self,
        label: &'static str,
        registry: &Registry,
        change: impl FnOnce(&mut Document) -> Result<()>,
    ) -> Result<()> {
        let mut changed = Document::clone(&self.current);
        change(&mut changed)?;
        changed.follow_links(&self.current, registry)?;
        if changed == *self.current {
            return Ok(());
        }
        let before = std::mem::replace(&mut self.current, Arc::new(changed));
        self.redo.clear();
        match self.undo.last_mut() {
            Some(step) if self.step_is_open => step.label = label,
            _ => self.undo.push(Step { label, document: before }),
        }
        self.step_is_open = true;
        if self.undo.len() > MAX_STEPS {
            self.undo.remove(0);
        }
        Ok(())
    }

    /// Ends a gesture. One that ended where it began leaves no step.
    pub fn close_step(&mut self) {
        if std::mem::take(&mut self.step_is_open) {
            self.undo.pop_if(|step| step.document == self.current);
        }
    }

    /// Takes back the gesture under way, if there is one.
    pub fn cancel_step(&mut self) {
        if let Some(step) = self.undo.pop_if(|_| std::mem::take(&mut self.step_is_open)) {
            self.current = step.document;
        }
    }

    /// Changes every version of the document alike, with no step to undo.
    pub fn rewrite(&mut self, change: impl Fn(&mut Document)) {
        let steps = self.undo.iter_mut().chain(&mut self.redo).map(|step| &mut step.document);
        steps.chain([&mut self.current]).for_each(|document| change(Arc::make_mut(document)));
    }

    pub fn undo_label(&self) -> Option<&'static str> {
        self.undo.last().map(|step| step.label)
    }

    pub fn redo_label(&self) -> Option<&'static str> {
        self.redo.last().map(|step| step.label)
    }

    pub fn undo(&mut self) -> bool {
        self.close_step();
        Self::travel(&mut self.current, &mut self.undo, &mut self.redo)
    }

    pub fn redo(&mut self) -> bool {
        self.close_step();
        Self::travel(&mut self.current, &mut self.redo, &mut self.undo)
    }

    fn travel(current: &mut Arc<Document>, from: &mut Vec<Step>, to: &mut Vec<Step>) -> bool {
        let Some(Step { label, document }) = from.pop() else { return false };
        to.push(Step { label, document: std::mem::replace(current, document) });
        true
    }
}
