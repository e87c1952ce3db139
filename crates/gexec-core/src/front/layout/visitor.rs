use std::fmt;
use std::ops::Range;

use super::{FieldPath, GLayout};
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::front::graph::Graph;

type AfterWrite = Box<dyn FnOnce(&mut Graph<'_>) -> Result<()>>;

/// Collects the handles of a layout, for [`GLayout::visit`].
pub struct Visitor {
    pub(crate) handles: Vec<Handle>,
    /// One for each handle, if names were asked for.
    pub(crate) names: Vec<String>,
    /// Each step with the handles whose writing triggers it.
    pub(crate) steps: Vec<(Range<usize>, AfterWrite)>,
    path: Option<FieldPath>,
    field_start: usize,
}

/// The end of a step's range until its field has been left.
const NOT_YET_KNOWN: usize = usize::MAX;

impl Visitor {
    pub(crate) fn of(layout: &impl GLayout) -> Self {
        Self::walk(layout, None)
    }

    pub(crate) fn with_names(layout: &impl GLayout) -> Self {
        Self::walk(layout, Some(FieldPath::default()))
    }

    fn walk(layout: &impl GLayout, path: Option<FieldPath>) -> Self {
        let mut this = Self {
            handles: Vec::new(),
            names: Vec::new(),
            steps: Vec::new(),
            path,
            field_start: 0,
        };
        this.enclose(layout);
        this
    }

    /// Visits a field.
    pub fn field(&mut self, name: &str, value: &impl GLayout) {
        let mark = self.path.as_mut().map(|path| path.enter(name));
        self.enclose(value);
        if let (Some(path), Some(mark)) = (&mut self.path, mark) {
            path.leave(mark);
        }
    }

    /// Adds `step` to the graph after each program that writes to a handle of this layout. The
    /// step must bind those handles through another layout type, or it would trigger itself.
    pub fn after_write(
        &mut self,
        step: impl FnOnce(&mut Graph<'_>) -> Result<()> + Send + Sync + 'static,
    ) {
        self.steps.push((self.field_start..NOT_YET_KNOWN, Box::new(step)));
    }

    fn enclose(&mut self, value: &impl GLayout) {
        let outer_start = std::mem::replace(&mut self.field_start, self.handles.len());
        let first_step = self.steps.len();
        value.visit(self);
        for (range, _) in &mut self.steps[first_step..] {
            range.end = range.end.min(self.handles.len());
        }
        self.field_start = outer_start;
    }

    pub(crate) fn leaf(&mut self, handle: Handle) {
        self.handles.push(handle);
        self.names.extend(self.path.as_ref().map(|path| path.name().to_owned()));
    }
}

impl fmt::Debug for Visitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Visitor").field("handles", &self.handles).finish_non_exhaustive()
    }
}
