use std::fmt;
use std::hash::{Hash, Hasher};

use gexec::{
    Declarations, Domain, Extent, GBuffer, GLayout, GLength, GStruct, Graph, Result, Size, Visitor,
};

use super::commit::{self, Parts};
use super::state::{COUNTER_WORD, State};

/// A lock-free ring of `T` on the GPU, with any number of producers and consumers.
///
/// Each item is delivered once, and those of earlier dispatches come first. A dispatch pops what
/// was there before it and pushes into the room that was free before it; its own pushes and pops
/// take effect when it ends. As a [`Domain`], a queue has as many items as it holds.
///
/// # In WGSL
///
/// A queue takes two storage bindings. For a field `work` of an `each` or `kernel` program:
///
/// | Name | Meaning |
/// | --- | --- |
/// | `work_push(item) -> bool` | pushes; what does not fit is reported as overflow |
/// | `work_try_push(item) -> bool` | pushes, or leaves the item to the caller if the queue is full |
/// | `work_pop(&item) -> bool` | pops into a `var`, unless the queue is empty |
/// | `work_peek(k)` | the item `k` places behind the oldest, for `k < work_len()` |
/// | `work_len()`, `work_capacity()` | the items when the dispatch starts, and the capacity |
/// | `work_item` | the item type |
///
/// All can be called any number of times, from any control flow. Both kinds of push count their
/// refusals in [`counts`](Self::counts).
pub struct GQueue<T> {
    /// Its length is the queue's, so the graph sizes dispatches and reports overflow by it.
    pub(super) ring: GBuffer<T>,
    pub(super) state: GBuffer<State>,
}

impl<T: GStruct> GQueue<T> {
    /// A queue that the plan owns, and that is empty at the start of every run.
    pub fn transient(graph: &mut Graph<'_>, capacity: usize) -> Result<Self> {
        commit::check_capacity(capacity)?;
        let (ring, state) = (graph.uninit(Size::counted(capacity))?, graph.transient::<State>(1)?);
        Ok(Self { ring: graph.counted_by(ring, state.cast(), COUNTER_WORD)?, state })
    }

    /// The number of items, as it is when a node uses it.
    #[must_use]
    pub fn length(self) -> GLength {
        self.ring.length()
    }

    pub(super) fn parts(self) -> Parts<T> {
        Parts { ring: self.ring, state: self.state }
    }
}

impl<T: GStruct> From<GQueue<T>> for GLength {
    fn from(queue: GQueue<T>) -> Self {
        queue.length()
    }
}

impl<T: GStruct> GLayout for GQueue<T> {
    fn declare(declarations: &mut Declarations) {
        Parts::<T>::declare(declarations);
        declarations.wgsl(gexec_shaders::queue::RING);
    }

    fn visit(&self, visitor: &mut Visitor) {
        let parts = self.parts();
        parts.visit(visitor);
        visitor.after_write(move |graph| commit::add(graph, parts));
    }
}

impl<T: GStruct> Domain for GQueue<T> {
    fn extent(&self) -> Extent {
        self.ring.extent()
    }
}

impl<T> Clone for GQueue<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for GQueue<T> {}

impl<T> PartialEq for GQueue<T> {
    fn eq(&self, other: &Self) -> bool {
        self.state == other.state
    }
}

impl<T> Eq for GQueue<T> {}

impl<T> Hash for GQueue<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.state.hash(hasher);
    }
}

impl<T> fmt::Debug for GQueue<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("GQueue").field(&self.ring).finish()
    }
}
