//! The marks of all resources during a replay, and the rules by which a node changes them.
//!
//! A node that reads anything tainted taints all that it may write. A node whose inputs are clean
//! ends a mark in what it writes if:
//!
//! - it is sure to overwrite those bytes, or it empties their buffer;
//! - it made that mark itself, in an earlier run;
//! - its plan made the mark, and the overflow behind that has been cured by `grow` since;
//! - the bytes are a counter, which it resets;
//! - the bytes are truncated items, whose counter has been reset.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use crate::base::arena::Arena;
use crate::codegen::Lowered;
use crate::device::taint::{Author, Cause, Mark, MarkKind, Marks, Taint};
use crate::ir::{Amount, Effect, Ir, Numbers, OpKind, Part, ScalarOp, StoreId, Via};
use crate::schedule::{Lifetime, ResourceId};

/// A store that outlives a run, with the taint of its resource and its offset there.
pub(in crate::runtime) struct Lasting {
    pub(in crate::runtime) store: StoreId,
    pub(in crate::runtime) taint: Taint,
    pub(in crate::runtime) offset: u64,
}

/// What is tainted among the things that a node reads.
#[derive(Default)]
pub(super) struct Inputs {
    cause: Option<Arc<Cause>>,
    /// Empty if the cause is a fault of the node itself.
    tainted: Vec<(ResourceId, Range<u64>, MarkKind)>,
}

impl Inputs {
    pub(super) fn failed(cause: Arc<Cause>) -> Self {
        Self { cause: Some(cause), tainted: Vec::new() }
    }

    pub(super) fn are_clean(&self) -> bool {
        self.cause.is_none()
    }
}

pub(super) struct MarkTable<'a> {
    ir: &'a Ir,
    numbers: &'a Numbers,
    /// The serial number of the run.
    run: u64,
    marks: Arena<ResourceId, Marks>,
    offsets: HashMap<StoreId, u64>,
    /// The counters in each resource: the bytes of each, and the store whose items it counts.
    counters: HashMap<ResourceId, Vec<(Range<u64>, StoreId)>>,
    written: HashSet<StoreId>,
}

impl<'a> MarkTable<'a> {
    pub(super) fn load(
        lowered: &'a Lowered,
        numbers: &'a Numbers,
        lasting: &[Lasting],
        run: u64,
    ) -> Self {
        let ir = &lowered.ir;
        let effects = lowered.nodes.values().flat_map(|node| ir.effects(lowered.op(node)));
        let mut this = Self {
            ir,
            numbers,
            run,
            marks: Arena::filled(ir.resource_count(), Marks::default()),
            offsets: lasting.iter().map(|lasting| (lasting.store, lasting.offset)).collect(),
            counters: HashMap::new(),
            written: effects.filter(|effect| effect.writes).map(|effect| effect.store).collect(),
        };
        // A transient starts each run afresh, even if the result holds it.
        for Lasting { store, taint, .. } in lasting {
            if ir.stores[*store].lifetime == Lifetime::Persistent {
                this.marks[ir.stores[*store].resource] = taint.marks().clone();
            }
        }
        for buffer in
            ir.stores.values().filter_map(|store| store.own_buffer).map(|id| ir.buffers[id])
        {
            if let Some(counter) = buffer.counter() {
                let (resource, bytes) = this.locate(counter.store, Part::Word(counter.word));
                this.counters.entry(resource).or_default().push((bytes, buffer.store));
            }
        }
        this
    }

    /// Writes the marks back to the resources that outlive the run.
    pub(super) fn store(mut self, lasting: &[Lasting]) {
        let mut stored = HashSet::new();
        for Lasting { store, taint, .. } in lasting {
            let resource = self.ir.stores[*store].resource;
            if stored.insert(resource) {
                let mut marks = std::mem::take(&mut self.marks[resource]);
                marks.remove_if(&(0..u64::MAX), |mark| mark.kind == MarkKind::Misused);
                *taint.marks() = marks;
            }
        }
    }

    /// Whether any node of the plan writes `store`.
    pub(super) fn is_written(&self, store: StoreId) -> bool {
        self.written.contains(&store)
    }

    pub(super) fn inputs(&self, reads: impl IntoIterator<Item = (StoreId, Part)>) -> Inputs {
        let mut inputs = Inputs::default();
        for (resource, bytes) in reads.into_iter().map(|(store, part)| self.locate(store, part)) {
            if let Some(mark) = self.marks[resource].find(&bytes) {
                inputs.cause.get_or_insert_with(|| mark.cause.clone());
                inputs.tainted.push((resource, bytes, mark.kind));
            }
        }
        inputs
    }

    /// Applies the writes among the `effects` of an op that ran.
    pub(super) fn write(
        &mut self,
        op: &OpKind,
        effects: &[Effect],
        inputs: &Inputs,
        author: Author,
    ) {
        let writes = || effects.iter().filter(|effect| effect.writes);
        for effect in writes().filter(|effect| !effect.reads) {
            if let Some(part) =
                effect.overwrites.and_then(|part| self.known_part(effect.store, part))
            {
                let (resource, bytes) = self.locate(effect.store, part);
                self.marks[resource].remove(&bytes);
                if inputs.are_clean() && self.writes_zeros(op) {
                    self.empty_buffers_counted_in(resource, &bytes);
                }
            }
        }
        if !inputs.are_clean() {
            return self.taint_writes(effects, inputs, author);
        }
        if let OpKind::Run(_) = op {
            writes().for_each(|effect| self.reset_counters(effect, author));
        }
        writes().for_each(|effect| self.cure_by_running_again(op, effect, author));
    }

    /// Taints the writes among `effects`, unless `inputs` are clean.
    pub(super) fn taint_writes(&mut self, effects: &[Effect], inputs: &Inputs, author: Author) {
        let Some(cause) = &inputs.cause else { return };
        for effect in effects.iter().filter(|effect| effect.writes) {
            let (resource, bytes) = self.locate(effect.store, written_part(effect));
            // A node that only updates tainted data in place leaves it to its first author to cure.
            let is_in_place = |(other, _, kind): &(ResourceId, _, _)| {
                *other == resource && *kind != MarkKind::Misused
            };
            if effect.reads && !inputs.tainted.is_empty() && inputs.tainted.iter().all(is_in_place)
            {
                for (_, read, _) in &inputs.tainted {
                    self.marks[resource].spread(read, &bytes, self.run);
                }
            } else {
                self.mark(effect.store, written_part(effect), author, MarkKind::Computed, cause);
            }
        }
    }

    pub(super) fn mark(
        &mut self,
        store: StoreId,
        part: Part,
        author: Author,
        kind: MarkKind,
        cause: &Arc<Cause>,
    ) {
        let (resource, bytes) = self.locate(store, part);
        // Nothing runs again on a transient's old contents, so one mark serves for all authors.
        let is_persistent = self.ir.stores[store].lifetime == Lifetime::Persistent;
        let author = if is_persistent { author } else { Author::default() };
        self.marks[resource].add(Mark { author, kind, cause: cause.clone(), run: self.run }, bytes);
    }

    /// Ends the marks that `author` has left on `part` of `store`.
    pub(super) fn cure(&mut self, store: StoreId, part: Part, author: Author) {
        let (resource, bytes) = self.locate(store, part);
        self.marks[resource].remove_if(&bytes, |mark| mark.author == author);
    }

    fn cure_by_running_again(&mut self, op: &OpKind, effect: &Effect, author: Author) {
        let counter = match (op, effect.via) {
            (OpKind::Run(run), Via::Field(field)) => {
                run.buffer(field).and_then(|buffer| buffer.counter)
            }
            _ => None,
        };
        let has_clean_counter = counter.is_some_and(|counter| {
            self.inputs([(counter.address.store, Part::Word(counter.address.word))]).are_clean()
        });
        let ((resource, bytes), run) = (self.locate(effect.store, written_part(effect)), self.run);
        self.marks[resource].remove_if(&bytes, |mark| {
            mark.author == author
                || (mark.author.plan == author.plan && was_grown_before(mark, run))
                || (mark.kind == MarkKind::Truncated && has_clean_counter)
        });
    }

    /// A program that writes a counter from clean inputs is taken to reset it, though that is rarely
    /// proved. If it can reach other words too, the counter must be from an earlier run of its plan,
    /// or from before a `grow`.
    fn reset_counters(&mut self, effect: &Effect, author: Author) {
        let ((resource, reach), run) = (self.locate(effect.store, written_part(effect)), self.run);
        for (counter, _) in self.counters.get(&resource).into_iter().flatten() {
            if reach.contains(&counter.start) {
                self.marks[resource].remove_if(counter, |mark| {
                    reach == *counter
                        || (mark.author.plan == author.plan && mark.run != run)
                        || was_grown_before(mark, run)
                });
            }
        }
    }

    fn writes_zeros(&self, op: &OpKind) -> bool {
        match *op {
            OpKind::Fill { ref pattern, .. } => pattern.iter().all(|&byte| byte == 0),
            OpKind::Scalar(ScalarOp::StoreCount { count: Amount::Host(count), .. }) => {
                self.numbers[count] == 0
            }
            _ => false,
        }
    }

    fn empty_buffers_counted_in(&mut self, resource: ResourceId, zeros: &Range<u64>) {
        for (counter, items) in self.counters.get(&resource).into_iter().flatten() {
            if zeros.contains(&counter.start) {
                let (resource, bytes) = self.locate(*items, Part::All);
                self.marks[resource].remove(&bytes);
            }
        }
    }

    /// `part`, or `None` if only the GPU knows where it ends.
    fn known_part(&self, store: StoreId, part: Part) -> Option<Part> {
        match part {
            Part::Words(words @ Amount::Gpu(_)) => {
                (self.ir.stores[store].visible_words == Some(words)).then_some(Part::All)
            }
            _ => Some(part),
        }
    }

    /// The bytes of its resource that `part` of `store` may cover.
    fn locate(&self, id: StoreId, part: Part) -> (ResourceId, Range<u64>) {
        let store = &self.ir.stores[id];
        let words = match part {
            _ if store.is_texture => return (store.resource, 0..1),
            Part::All | Part::Counted => 0..u64::MAX,
            Part::Word(word) => word.into()..u64::from(word) + 1,
            Part::Words(Amount::Host(words)) => 0..self.numbers[words],
            Part::Words(Amount::Gpu(count)) => {
                0..self.numbers[count.bound].saturating_mul(count.times.into())
                    / u64::from(count.per)
            }
        };
        let offset = self.offsets.get(&id).copied().unwrap_or(0);
        let byte = |word: u64| offset + word.saturating_mul(4).min(store.bytes);
        (store.resource, byte(words.start)..byte(words.end))
    }
}

/// What a write may leave wrong. A length on the GPU may be truncated, and then the items past it
/// should have been written too.
fn written_part(effect: &Effect) -> Part {
    match effect.reach {
        Part::Words(Amount::Gpu(_)) => Part::All,
        part => part,
    }
}

fn was_grown_before(mark: &Mark, run: u64) -> bool {
    mark.cause.grown_at.get().is_some_and(|&grown_at| grown_at < run)
}
