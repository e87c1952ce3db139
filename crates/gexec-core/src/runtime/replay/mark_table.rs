//! The marks of all resources during a replay.
//!
//! A node that reads anything tainted taints all that it may write. A node whose inputs are clean
//! ends the marks on what it is sure to overwrite, on the buffers that it empties, and on truncated
//! items whose counter has been reset. `cure` has the other cases.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::cure::{CleanWrite, Rerun};
use super::replaced::{self, Replaced};
use crate::base::arena::Arena;
use crate::base::texture::Layers;
use crate::codegen::Lowered;
use crate::device::taint::{Author, Cause, Mark, MarkKind, Marks, Taint};
use crate::ir::{
    Amount, BufferOperand, Effect, GpuCount, Ir, Numbers, Op, OpKind, Operand, Part, ProgramRun,
    ScalarOp, StoreId, Via, Work,
};
use crate::schedule::{Lifetime, ResourceId, Role};

/// A store that outlives a run, with the taint of its resource and its offset there.
pub(in crate::runtime) struct Lasting {
    pub(in crate::runtime) store: StoreId,
    pub(in crate::runtime) taint: Taint,
    pub(in crate::runtime) offset: u64,
}

impl Lasting {
    /// Its bytes within its resource. A texture counts as a whole.
    pub(in crate::runtime) fn bytes(&self, ir: &Ir) -> Range<u64> {
        let store = &ir.stores[self.store];
        match store.texture {
            Some(_) => Layers::ALL_UNITS,
            None => self.offset..self.offset + store.bytes,
        }
    }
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
    run: Rerun,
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
        run: Rerun,
    ) -> Self {
        let ir = &lowered.ir;
        let mut this = Self {
            ir,
            numbers,
            run,
            marks: Arena::filled(ir.resource_count(), Marks::default()),
            offsets: lasting.iter().map(|lasting| (lasting.store, lasting.offset)).collect(),
            counters: HashMap::new(),
            written: lowered.written_stores(),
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

    /// Ends all marks on the resource of `store`.
    pub(super) fn forget(&mut self, store: StoreId) {
        self.marks[self.ir.stores[store].resource] = Marks::default();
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
    pub(super) fn write(&mut self, op: &Op, effects: &[Effect], inputs: &Inputs, author: Author) {
        let writes = || effects.iter().filter(|effect| effect.writes);
        for effect in writes().filter(|effect| !effect.reads) {
            if let Some(part) =
                effect.overwrites.and_then(|part| self.known_part(effect.store, part))
            {
                let (resource, bytes) = self.locate(effect.store, part);
                self.marks[resource].remove(&bytes);
                // A transient's first clear may come after a view has written its items.
                if inputs.are_clean() && op.role != Role::Prepare && self.writes_zeros(&op.kind) {
                    self.empty_buffers_counted_in(resource, &bytes);
                }
            }
        }
        if !inputs.are_clean() {
            return self.taint_writes(effects, inputs, author);
        }
        if let OpKind::Run(_) = op.kind {
            writes().for_each(|effect| self.reset_counters(effect, author));
        }
        // This comes first, because it goes by the marks that the op's node has left.
        writes().for_each(|effect| self.cure_by_running_again(&op.kind, effect, author));
        if let OpKind::Run(run) = &op.kind {
            writes().for_each(|effect| self.end_marks_on_replaced(run, effect));
        }
    }

    fn end_marks_on_replaced(&mut self, run: &ProgramRun, effect: &Effect) {
        let (resource, bytes) = self.locate(effect.store, effect.reach);
        match replaced::by_program(self.ir, run, effect.via, self.numbers) {
            Some(Replaced::FirstBytes(count)) => {
                self.marks[resource].remove(&(bytes.start..bytes.end.min(bytes.start + count)));
            }
            Some(Replaced::Texture) => self.marks[resource].remove(&bytes),
            Some(Replaced::CounterWithZero) => self.empty_buffers_counted_in(resource, &bytes),
            None => {}
        }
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
                    self.marks[resource].spread(read, &bytes, self.run.serial);
                }
            } else {
                self.mark(effect.store, written_part(effect), author, MarkKind::Computed, cause);
            }
        }
    }

    /// Applies an op that wrote nothing, because `inputs` closed its gate or gave it no items.
    pub(super) fn skip(&mut self, effects: &[Effect], inputs: &Inputs, author: Author) {
        for effect in effects.iter().filter(|effect| effect.writes) {
            let part = written_part(effect);
            if let Some(cause) = &inputs.cause {
                self.mark(effect.store, part, author, MarkKind::Skipped, cause);
            } else {
                let (resource, bytes) = self.locate(effect.store, part);
                self.marks[resource].remove_if(&bytes, |mark| {
                    mark.kind == MarkKind::Skipped && self.run.is_earlier_mark_of(author, mark)
                });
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
        self.marks[resource]
            .add(Mark { author, kind, cause: cause.clone(), run: self.run.serial }, bytes);
    }

    /// Ends the marks that `author` has left on `part` of `store` in earlier runs.
    pub(super) fn end_own_marks(&mut self, store: StoreId, part: Part, author: Author) {
        let (resource, bytes) = self.locate(store, part);
        self.marks[resource].remove_if(&bytes, |mark| self.run.is_earlier_mark_of(author, mark));
    }

    fn cure_by_running_again(&mut self, op: &OpKind, effect: &Effect, author: Author) {
        let (resource, bytes) = self.locate(effect.store, written_part(effect));
        if self.marks[resource].find(&bytes).is_none() {
            return;
        }
        let operand = match (op, effect.via) {
            (OpKind::Run(run), Via::Field(field)) => Some(&run.operands[field]),
            _ => None,
        };
        let has_clean_counter = match operand {
            Some(&Operand::Buffer(BufferOperand {
                counter: Some(GpuCount { address, .. }),
                ..
            })) => self.inputs([(address.store, Part::Word(address.word))]).are_clean(),
            _ => false,
        };
        let write = CleanWrite {
            author,
            has_tainted_them: self.marks[resource].has_mark_of(author, &bytes),
            covers_them: operand
                .zip(op.work())
                .is_some_and(|(operand, work)| self.covers(work, operand)),
        };
        self.marks[resource].remove_if(&bytes, |mark| {
            self.run.ends(&write, mark) || (mark.kind == MarkKind::Truncated && has_clean_counter)
        });
    }

    /// Whether `work` has an item for each one of `operand`.
    fn covers(&self, work: Work, operand: &Operand) -> bool {
        let items = match work {
            Work::Grid(grid) => {
                grid.into_iter().map(|side| self.numbers[side]).fold(1, u64::saturating_mul)
            }
            Work::Counted(count) => self.upper_bound(Amount::Gpu(count)),
            Work::Workgroups(_) | Work::Indirect(_) => return false,
        };
        match *operand {
            Operand::Buffer(buffer) => items >= self.upper_bound(buffer.length),
            Operand::Texture(texture) => {
                let size = texture.view.grid(self.ir.stores[texture.store].desc());
                items >= size.into_iter().map(u64::from).product()
            }
            _ => false,
        }
    }

    /// A program that writes a counter from clean inputs is taken to reset it, if it can reach no
    /// other word.
    fn reset_counters(&mut self, effect: &Effect, author: Author) {
        let (resource, reach) = self.locate(effect.store, written_part(effect));
        for (counter, _) in self.counters.get(&resource).into_iter().flatten() {
            if reach.contains(&counter.start) {
                self.marks[resource].remove_if(counter, |mark| {
                    reach == *counter || self.run.resets_counter(author, mark)
                });
            }
        }
    }

    fn writes_zeros(&self, op: &OpKind) -> bool {
        match *op {
            OpKind::Fill { ref pattern, .. } => pattern.iter().all(|&byte| byte == 0),
            OpKind::Scalar(ScalarOp::StoreCount { count, .. }) => self.upper_bound(count) == 0,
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

    fn upper_bound(&self, amount: Amount) -> u64 {
        match amount {
            Amount::Host(value) => self.numbers[value],
            Amount::Gpu(count) => {
                self.numbers[count.bound].saturating_mul(count.times.into()) / u64::from(count.per)
            }
        }
    }

    /// The bytes of its resource that `part` of `store` may cover.
    fn locate(&self, id: StoreId, part: Part) -> (ResourceId, Range<u64>) {
        let store = &self.ir.stores[id];
        let words = match part {
            Part::Layers(layers) => return (store.resource, layers.units()),
            Part::All | Part::Counted => 0..u64::MAX,
            Part::Word(word) => word.into()..u64::from(word) + 1,
            Part::Words(words) => 0..self.upper_bound(words),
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
