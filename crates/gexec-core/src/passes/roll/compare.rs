//! Sorts the iterations of one loop into classes that are alike.
//!
//! Each iteration is written out as bytes, its *description*, and equal descriptions are one class.
//! A description gives the loop's *local* stores, its blocks and its ops by their places relative to
//! the iteration, and all else by id. A store is local if it was made in the loop and is used only
//! by a few iterations in a row. It is *born* in the first of those.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};

use super::ids::{IdVisitor, visit_op, visit_shape, visit_store};
use super::uses::{StoreUse, Uses};
use crate::base::FastMap;
use crate::base::arena::{Arena, Id};
use crate::ir::{BlockId, BufferId, Ir, Op, OpId, OpKind, Owner, StoreId, TracedLoop, Value};

/// How many iterations after its birth a local store may still be used.
const LONGEST_LIFE: usize = 8;
/// Maps are not fused from one turn into the next. So where each iteration maps the result of the
/// last, a turn holds twice as many iterations as can be fused, for two dispatches that ping-pong.
const PERIOD_FOR_CHAINED_MAPS: usize = 32;

/// What all loops of a plan are compared by.
pub(super) struct Traced<'a> {
    pub(super) ir: &'a Ir,
    pub(super) uses: &'a Uses,
    /// What each value is in the first iteration of all loops.
    pub(super) in_first_iterations: &'a Arena<Value, Value>,
    /// The ops that must stay out of cycles, because a tap is of their iteration alone.
    pub(super) tapped: &'a HashSet<OpId>,
}

/// One iteration.
#[derive(Debug, Default)]
pub(super) struct Summary {
    /// Iterations that are alike have the same.
    pub(super) class: usize,
    /// The local stores that are born in it, in the order of their first uses.
    pub(super) born: Vec<StoreId>,
    /// The last iteration that uses each of those.
    pub(super) last_used_in: Vec<usize>,
    /// A turn needs this many iterations, or a store would be born again while it is still in use.
    pub(super) least_period: usize,
    /// It has an op that changes how the passes treat the ops of later iterations.
    pub(super) affects_later_ones: bool,
}

#[derive(Clone, Copy)]
struct Local {
    born_in: usize,
    /// Its index among the stores that are born there.
    ordinal: usize,
    /// Local stores that are alike, and live equally long, have the same.
    class: usize,
    least_period: usize,
}

/// The summary of each iteration of `traced_loop`. `ops` are those of the IR.
pub(super) fn summarise(
    traced: &Traced<'_>,
    ops: &mut Arena<OpId, Op>,
    traced_loop: &TracedLoop,
) -> Vec<Summary> {
    let mut describer = Describer {
        traced,
        traced_loop,
        locals: Vec::new(),
        iteration: 0,
        op: 0,
        least_period: 1,
        description: Description::default(),
        classes: FastMap::default(),
    };
    let first_use = |store: &StoreId| traced.uses.of_store[*store].map(|used| used.first);
    let first_used_before =
        |op: usize| traced.uses.in_order.partition_point(|store| first_use(store) < Some(op));
    let mut summaries = Vec::with_capacity(traced_loop.boundaries.len());
    for (iteration, ends) in traced_loop.boundaries.windows(2).enumerate() {
        let (start, end) = (ends[0], ends[1]);
        let mut summary = Summary::default();
        describer.iteration = iteration;
        let new = &traced.uses.in_order[first_used_before(start)..first_used_before(end)];
        describer.add_locals(new, ops, &mut summary);
        describer.least_period = 1;
        for id in (start..end).map(OpId::from_index) {
            describer.describe_op(id, &mut ops[id]);
            summary.affects_later_ones |=
                matches!(ops[id].kind, OpKind::CountBy(_) | OpKind::Materialize(_));
        }
        (summary.class, summary.least_period) = (describer.take_class(), describer.least_period);
        summaries.push(summary);
    }
    summaries
}

/// Keeps all that is hashed into it, so that equal descriptions prove equal things.
#[derive(Default)]
struct Description(Vec<u8>);

impl Hasher for Description {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("descriptions are compared whole")
    }
}

struct Describer<'a> {
    traced: &'a Traced<'a>,
    traced_loop: &'a TracedLoop,
    /// Each store from the loop's first on, if it is local and has been born so far.
    locals: Vec<Option<Local>>,
    /// The iteration that is being described, and the index of the op.
    iteration: usize,
    op: usize,
    /// The most that any local store in the description needs.
    least_period: usize,
    description: Description,
    classes: FastMap<Vec<u8>, usize>,
}

impl Describer<'_> {
    /// Notes those of the `new` stores, which this iteration is the first to use, that are local.
    fn add_locals(&mut self, new: &[StoreId], ops: &Arena<OpId, Op>, summary: &mut Summary) {
        let ir = self.traced.ir;
        for &id in new {
            let Some(life) = self.life_of(id, ops) else { continue };
            let is_chained_map = life > 0 && ir.stores[id].is_map;
            let least_period = if is_chained_map { PERIOD_FOR_CHAINED_MAPS } else { life + 1 };
            let (born_in, ordinal) = (self.iteration, summary.born.len());
            let index = id.index() - self.traced_loop.first_store.index();
            self.locals.resize(self.locals.len().max(index + 1), None);
            self.locals[index] = Some(Local { born_in, ordinal, class: 0, least_period });
            summary.born.push(id);
            summary.last_used_in.push(born_in + life);
        }
        // A store with a buffer may name one without, which holds its length, so those come first.
        for has_buffer in [false, true] {
            for (&id, &last) in summary.born.iter().zip(&summary.last_used_in) {
                if ir.stores[id].own_buffer.is_some() == has_buffer {
                    self.plain(last - self.iteration);
                    visit_store(&mut ir.stores[id].clone(), self);
                    let class = self.take_class();
                    self.local(id).into_iter().for_each(|local| local.class = class);
                }
            }
        }
    }

    /// How many iterations after this one still use `id`, or `None` if it is not local.
    fn life_of(&self, id: StoreId, ops: &Arena<OpId, Op>) -> Option<usize> {
        let (ir, TracedLoop { boundaries, first_store, .. }) = (self.traced.ir, self.traced_loop);
        let store = &ir.stores[id];
        if store.owner != Owner::Plan || store.outlives_the_run() || id < *first_store {
            return None;
        }
        let StoreUse { first, last, is_in_view } = self.traced.uses.of_store[id]?;
        let mut ends = boundaries[self.iteration + 1..].iter().take(LONGEST_LIFE + 1);
        let life = ends.position(|&end| last < end)?;
        if life == 0 {
            return Some(0);
        }
        // This store will share a resource with one of an earlier turn. The passes can tell where
        // one gives way to the other only if its first op uses it, and writes it if it has items.
        let effects = ir.effects(&ops[OpId::from_index(first)]);
        let mut own_effects = effects.iter().filter(|effect| effect.store == id);
        let begins_clearly = own_effects.any(|effect| match &store.texture {
            // Each layer of each level begins with its own first use.
            Some(texture) => {
                effect.writes && effect.reach.layers().is_some_and(|it| it.are_all_of(texture))
            }
            None => effect.writes || store.own_buffer.is_none(),
        });
        (begins_clearly && !is_in_view).then_some(life)
    }

    fn local(&mut self, id: StoreId) -> Option<&mut Local> {
        let index = id.index().checked_sub(self.traced_loop.first_store.index())?;
        self.locals.get_mut(index)?.as_mut()
    }

    fn describe_op(&mut self, id: OpId, op: &mut Op) {
        self.op = id.index();
        self.plain(self.traced.tapped.contains(&id).then_some(id));
        visit_op(op, self);
        for body in op.kind.blocks() {
            self.value(&mut { self.traced.ir.blocks[body].enabled });
        }
    }

    /// The class of the description so far, which starts again.
    fn take_class(&mut self) -> usize {
        let bytes = &mut self.description.0;
        let class = self.classes.get(bytes).copied().unwrap_or(self.classes.len());
        if class == self.classes.len() {
            self.classes.insert(bytes.clone(), class);
        }
        bytes.clear();
        class
    }
}

impl IdVisitor for Describer<'_> {
    fn store(&mut self, id: &mut StoreId) {
        match self.local(*id) {
            Some(&mut Local { born_in, ordinal, class, least_period }) => {
                self.plain((true, self.iteration - born_in, ordinal, class));
                self.least_period = self.least_period.max(least_period);
            }
            None => self.plain((false, *id)),
        }
    }

    fn buffer(&mut self, id: &mut BufferId) {
        let mut buffer = self.traced.ir.buffers[*id];
        self.store(&mut buffer.store);
        visit_shape(&mut buffer, self);
    }

    fn value(&mut self, value: &mut Value) {
        let is_own_iteration =
            self.traced.ir.values.is_iteration_at(*value, self.traced_loop.depth);
        let value = if is_own_iteration { Value::ZERO } else { *value };
        self.plain((is_own_iteration, self.traced.in_first_iterations[value]));
    }

    fn block(&mut self, block: &mut BlockId) {
        // A block that began before this iteration is the one that the loop is in, or lies round it.
        let start = self.traced_loop.boundaries[self.iteration];
        match self.traced.uses.holders[*block].and_then(|holder| holder.checked_sub(start)) {
            Some(offset) => self.plain((true, offset)),
            None => self.plain((false, *block)),
        }
    }

    fn op(&mut self, other: &mut OpId) {
        self.plain(other.index().wrapping_sub(self.op));
    }

    fn plain(&mut self, data: impl Hash) {
        data.hash(&mut self.description);
    }
}
