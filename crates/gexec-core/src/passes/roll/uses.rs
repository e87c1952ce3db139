//! Where the traced ops first and last name each store.

use super::ids::{IdVisitor, visit_op, visit_shape};
use crate::base::arena::{Arena, Id};
use crate::ir::{BlockId, BufferId, Export, Ir, Length, Op, OpId, StoreId};

/// The indices of the first and the last op that name a store. To name a store is also to name the
/// stores that hold its length.
#[derive(Clone, Copy, Debug)]
pub(super) struct StoreUse {
    pub(super) first: usize,
    pub(super) last: usize,
    /// `counted_by` makes a view of it, or takes a counter from it.
    pub(super) is_in_view: bool,
}

pub(super) struct Uses {
    /// `None` for a store that nothing names. The result names its stores after all ops.
    pub(super) of_store: Arena<StoreId, Option<StoreUse>>,
    /// The stores that are named, in the order of their first uses.
    pub(super) in_order: Vec<StoreId>,
    /// The index of the op that holds each block, and `None` for the root.
    pub(super) holders: Arena<BlockId, Option<usize>>,
}

impl Uses {
    /// `ops` are those of `ir`, which have been taken out of it.
    pub(super) fn find(ir: &Ir, ops: &mut Arena<OpId, Op>) -> Self {
        let uses = Self {
            of_store: Arena::filled(ir.stores.len(), None),
            in_order: Vec::with_capacity(ir.stores.len()),
            holders: Arena::filled(ir.blocks.len(), None),
        };
        let mut finder = Finder { ir, uses, index: 0 };
        for id in ops.ids() {
            finder.index = id.index();
            visit_op(&mut ops[id], &mut finder);
            ops[id].kind.blocks().for_each(|body| finder.uses.holders[body] = Some(id.index()));
        }
        finder.index = ops.len();
        for (_, export) in &ir.results {
            match export {
                Export::Buffer(buffer) => {
                    finder.note(buffer.store);
                    buffer.counter.iter().for_each(|counter| finder.note(counter.store));
                }
                Export::Texture(store) => finder.note(*store),
                Export::Region | Export::Uniform(_) => {}
            }
        }
        finder.uses
    }
}

struct Finder<'a> {
    ir: &'a Ir,
    uses: Uses,
    /// The index of the op that is being visited.
    index: usize,
}

impl Finder<'_> {
    fn note(&mut self, id: StoreId) {
        match &mut self.uses.of_store[id] {
            Some(known) if known.last == self.index => return,
            Some(known) => known.last = self.index,
            unknown => {
                *unknown =
                    Some(StoreUse { first: self.index, last: self.index, is_in_view: false });
                self.uses.in_order.push(id);
            }
        }
        let store = &self.ir.stores[id];
        let own_length = store.own_buffer.and_then(|own| match self.ir.buffers[own].length {
            Length::Fixed(items) => Some(items.on_gpu()?.address),
            Length::Counted(counter) => Some(counter),
        });
        let visible_length = store.visible_words.and_then(|words| Some(words.on_gpu()?.address));
        own_length.into_iter().chain(visible_length).for_each(|length| self.note(length.store));
    }
}

impl IdVisitor for Finder<'_> {
    fn store(&mut self, id: &mut StoreId) {
        self.note(*id);
    }

    fn buffer(&mut self, id: &mut BufferId) {
        let mut view = self.ir.buffers[*id];
        self.note(view.store);
        visit_shape(&mut view, self);
        for store in view.counter().map(|counter| counter.store).into_iter().chain([view.store]) {
            self.uses.of_store[store].iter_mut().for_each(|known| known.is_in_view = true);
        }
    }
}
