//! What a node reads and writes, and what follows from that: aliasing errors, checks of lengths,
//! and which clears can be dropped.

use super::checks::Check;
use super::counts::{Amount, Length};
use super::lengths::NOT_COUNTED;
use super::node::{Call, Choice, Operand};
use super::resources::{Buffer, STATUS, View};
use super::{Graph, Value};
use crate::error::{Error, Result};
use crate::plan::{Access, Write};
use crate::shader::{Binding, Form, Source};

#[derive(Clone, Copy, Debug)]
struct Use {
    store: usize,
    reads: bool,
    writes: bool,
    /// Not zero in the runs in which some of the earlier contents can be seen afterwards.
    survives: Value,
    /// The counter word that it writes, if it writes only that.
    word: Option<u32>,
}

#[derive(Debug, Default)]
pub(super) struct Uses {
    uses: Vec<Use>,
    /// The resources that are bound writable, and so cannot be bound again.
    exclusive: Vec<usize>,
}

impl Uses {
    pub(super) fn read(&mut self, store: usize) {
        self.uses.push(Use { store, reads: true, writes: false, survives: Value::ONE, word: None });
    }

    /// Keeps `store` alive during the node, whatever it holds.
    pub(super) fn hold(&mut self, store: usize) {
        self.uses.push(Use {
            store,
            reads: false,
            writes: false,
            survives: Value::ONE,
            word: None,
        });
    }

    pub(super) fn excludes(&self, resource: usize) -> bool {
        self.exclusive.contains(&resource)
    }

    /// Each written store once, with its one written word if there is only one.
    pub(super) fn written(&self) -> impl Iterator<Item = (usize, Option<u32>)> {
        let mut written: Vec<_> = self
            .uses
            .iter()
            .filter(|used| used.writes)
            .map(|used| (used.store, used.word))
            .collect();
        written.sort_unstable();
        written.dedup();
        written.into_iter()
    }
}

impl Graph<'_> {
    /// The uses through the program's own bindings.
    pub(super) fn uses(&mut self, call: &Call<'_>, choice: &Choice) -> Result<Uses> {
        let mut uses = Uses::default();
        let mut bound: Vec<(usize, &Binding)> = Vec::new();
        for binding in &choice.variant.bindings {
            let (store, word) = match binding.source {
                Source::Field(index) => (self.store_of(&call.operands[index]), None),
                Source::Leaf(index) => (self.store_of(&choice.leaves[index]), None),
                Source::Counter(index) => self
                    .written_counter(call, index)
                    .map(|(store, word)| (Some(store), Some(word)))?,
                Source::Status => (Some(STATUS), None),
                Source::Count(_) | Source::Params | Source::Gate => continue,
            };
            let Some(store) = store else { continue };
            let resource = self.resource(store);
            let clashes = |(other_resource, other): &&(usize, &Binding)| {
                *other_resource == resource
                    && other.source != binding.source
                    && (other.is_exclusive() || binding.is_exclusive())
            };
            if let Some((_, other)) = bound.iter().find(clashes) {
                let [first, second] = [other.source, binding.source]
                    .map(|source| self.binding_name(call, source).to_string());
                return Err(Error::Aliased { node: self.path(call.label), first, second });
            }
            bound.push((resource, binding));
            uses.exclusive.extend(binding.is_exclusive().then_some(resource));
            if self.out.stores[store].first_use.is_none() && !call.is_helper {
                self.out.stores[store].first_use =
                    Some((call.label, self.binding_name(call, binding.source)));
            }
            let (reads, survives) = self.coverage(call, choice, binding.source, store)?;
            // Reports flow into the status words, but nothing that is computed flows out.
            uses.uses.push(Use {
                store,
                reads: reads && store != STATUS,
                writes: binding.writes,
                survives,
                word,
            });
        }
        Ok(uses)
    }

    pub(super) fn store_of(&self, operand: &Operand) -> Option<usize> {
        match *operand {
            Operand::Buffer(view) => Some(self.buffer(view).store),
            Operand::Store(store) | Operand::Filled(store) | Operand::Texture(store, _) => {
                Some(store)
            }
            Operand::Word(_) | Operand::Block(_) | Operand::Sampler(_) | Operand::Unused => None,
        }
    }

    /// The counter that `field_push` or `field_set_len` writes.
    pub(super) fn written_counter(&self, call: &Call<'_>, field: usize) -> Result<(usize, u32)> {
        let Operand::Buffer(view) = call.operands[field] else {
            unreachable!("only buffers have counters")
        };
        let problem = match self.buffer(view) {
            Buffer { length: Length::Counted { store, word }, stride, .. }
                if stride == view.stride =>
            {
                return Ok((store, word));
            }
            Buffer { length: Length::Counted { .. }, .. } => {
                "it is a cast, and its counter counts items of another size"
            }
            _ => NOT_COUNTED,
        };
        Err(self.binding_error(
            call,
            Source::Field(field),
            format!("the program changes its length, but {problem}"),
        ))
    }

    /// Whether the node reads what `store` held, and when some of that survives the node.
    fn coverage(
        &mut self,
        call: &Call<'_>,
        choice: &Choice,
        source: Source,
        store: usize,
    ) -> Result<(bool, Value)> {
        let bindings = || choice.variant.bindings.iter().filter(|binding| binding.source == source);
        let (reads, writes) =
            (bindings().any(|binding| binding.reads), bindings().any(|binding| binding.writes));
        // A gate that the store has outlived may be closed.
        let is_certain = call.gate.scope.depth <= self.out.stores[store].scope.depth;
        let (Source::Field(field) | Source::Counter(field), true) = (source, writes && is_certain)
        else {
            return Ok((reads, Value::ONE));
        };
        let facts = &self.analysis(call).fields[field];
        let written = match call.operands[field] {
            // A push adds to the counter, and with no workgroups nothing sets it.
            _ if source != Source::Field(field) => match self.items(call.work) {
                _ if facts.pushes || !facts.declared_full => return Ok((reads, Value::ONE)),
                _ if call.shader.spec.workgroups.0 > 0 => Some(Amount::Host(Value::ONE)),
                Some(Amount::Host(items)) => {
                    Some(Amount::Host(self.out.values.less(Value::ZERO, items)))
                }
                _ => None,
            },
            Operand::Filled(_) => self.items(call.work),
            Operand::Buffer(_) if facts.declared_full && self.doubts_overwrites(store) => None,
            Operand::Buffer(view) if facts.declared_full => {
                let is_fresh = self.out.stores[store].needs_clear
                    && self.out.stores[store].growth_key.is_some();
                if is_fresh {
                    return Ok((false, Value::ZERO));
                }
                let is_counted = matches!(self.buffer(view).length, Length::Counted { .. });
                if is_counted { None } else { Some(self.words_of(view)?) }
            }
            Operand::Buffer(view) if facts.writes_every_item && !reads => {
                self.items(call.work).map(|items| self.scaled(items, view.stride, 4)).transpose()?
            }
            _ => None,
        };
        let survives = match (written, self.visible_words(store)) {
            (Some(written), visible) if written == visible => Value::ZERO,
            (Some(Amount::Host(written)), Amount::Host(visible)) => {
                self.out.values.less(written, visible)
            }
            _ => Value::ONE,
        };
        Ok((reads && !facts.declared_full, survives))
    }

    /// Checks that the buffers of which the node touches item `i` are long enough.
    pub(super) fn require_lengths(&mut self, call: &Call<'_>) -> Result<Vec<Check>> {
        // A map checks its inputs itself, because its node is culled when it is fused.
        let (Some(needed), Form::Each) = (self.items(call.work), call.shader.spec.form) else {
            return Ok(Vec::new());
        };
        let mut checks = Vec::new();
        for (index, facts) in self.analysis(call).fields.iter().enumerate() {
            let (&Operand::Buffer(view), true) = (&call.operands[index], facts.touches_every_item)
            else {
                continue;
            };
            let source = Source::Field(index);
            let only_writes = facts.writes && !facts.reads;
            let length = self.amount(view);
            if length != needed {
                let found = if only_writes { self.room(view) } else { length };
                checks.extend(self.require_length(
                    needed,
                    found,
                    call.label,
                    self.binding_name(call, source),
                )?);
            }
        }
        Ok(checks)
    }

    /// How many items can be written: a counted buffer can have its length set afterwards.
    pub(super) fn room(&mut self, view: View) -> Amount {
        match self.buffer(view).length {
            Length::Counted { .. } => {
                Amount::Host(self.out.values.constant(self.capacity_of(view)))
            }
            _ => self.amount(view),
        }
    }

    /// Adds the clears that must come before the node, and notes its writes.
    pub(super) fn commit_uses(
        &mut self,
        call: &Call<'_>,
        Uses { uses, .. }: &Uses,
    ) -> Result<Vec<Access>> {
        for used in uses {
            let is_read = uses.iter().any(|other| other.store == used.store && other.reads);
            self.initialise_if(used.store, if is_read { Value::ONE } else { used.survives })?;
        }
        let mut accesses: Vec<Access> = Vec::with_capacity(uses.len());
        for &Use { store, reads, writes, survives, .. } in uses {
            let resource = self.resource(store);
            let write = match (writes, survives) {
                (false, _) => Write::None,
                (true, Value::ZERO) => Write::Full,
                (true, _) => Write::Partial,
            };
            match accesses.iter_mut().find(|access| access.resource == resource) {
                Some(access) => {
                    (access.reads, access.write) = (access.reads || reads, access.write.max(write))
                }
                None => accesses.push(Access { resource, reads, write }),
            }
            if writes {
                self.out.stores[resource].version += 1;
                self.out.stores[store].last_writer = Some(call.label);
            }
        }
        Ok(accesses)
    }
}
