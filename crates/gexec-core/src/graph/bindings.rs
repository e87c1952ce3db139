//! What each binding of a node is bound to.

use std::sync::Arc;

use super::access::Uses;
use super::counts::{Amount, GpuCount};
use super::launch::Work;
use super::node::{Arg, Block, Call, Choice, Operand};
use super::resources::{STATUS, View};
use super::{Graph, Value};
use crate::error::{Error, Limit, Result};
use crate::handle::HandleId;
use crate::region::Shape;
use crate::runtime::can_filter;
use crate::shader::{Binding, BindingKind, Form, Source, Word};

impl Graph<'_> {
    pub(super) fn arg(
        &mut self,
        call: &Call<'_>,
        choice: &Choice,
        binding: &Binding,
        uses: &mut Uses,
    ) -> Result<Arg> {
        let operand = match binding.source {
            Source::Field(index) => call.operands[index].clone(),
            Source::Leaf(index) => choice.leaves[index].clone(),
            Source::Counter(index) => Operand::Store(self.written_counter(call, index)?.0),
            Source::Count(field) => {
                let Amount::Gpu(GpuCount { store, word, .. }) = self.counted_by_source(call, field)
                else {
                    unreachable!("the variant was chosen for a count on the GPU")
                };
                let is_bindable = word == 0
                    && self.out.stores[store].is_uniform
                    && !uses.excludes(self.resource(store));
                let raw = self.raw_count(store, word);
                Operand::Word(if is_bindable {
                    store
                } else {
                    self.snapshot_under(raw, call.gate)?
                })
            }
            Source::Params => {
                let words = choice.variant.words.iter().map(|&word| self.word(call, word));
                Operand::Block(Block::Words(words.collect::<Result<_>>()?))
            }
            Source::Gate => {
                Operand::Word(call.gate.flag.expect("the variant was chosen for a gate"))
            }
            Source::Status => Operand::Store(STATUS),
        };
        let (store, view) = match operand {
            Operand::Block(block) => {
                return Ok(Arg::Block(self.out.blocks.intern((block, binding.min_bytes))));
            }
            Operand::Texture(_, id) => {
                return self.check_texture(call, binding, id).map(|()| Arg::Texture(id));
            }
            Operand::Sampler(id) => {
                return self.check_sampler(call, binding, id).map(|()| Arg::Sampler(id));
            }
            Operand::Store(STATUS) => return Ok(Arg::Status),
            Operand::Word(store) => {
                uses.read(store);
                return Ok(Arg::Buffer { store, bytes: self.out.values.constant(4_u32) });
            }
            Operand::Unused => return Ok(self.spare(binding, uses)),
            Operand::Store(store) | Operand::Filled(store) => (store, None),
            Operand::Buffer(view) => (self.buffer(view).store, Some(view)),
        };
        let bytes = self.out.stores[store].bytes;
        Limit::device(
            "max_storage_buffer_binding_size",
            self.gpu().limits().max_storage_buffer_binding_size,
        )
        .check(bytes, || {
            let (buffer, node) = (self.out.name_of(store), self.path(call.label));
            format!("binding `{buffer}` to node `{node}`, in bytes,")
        })?;
        let measured = match view.filter(|_| call.shader.spec.form == Form::Whole) {
            Some(view) => self.whole_shader_bytes(call, binding, view)?,
            None => None,
        };
        if bytes < binding.min_bytes {
            return Ok(self.spare(binding, uses));
        }
        Ok(Arg::Buffer {
            store,
            bytes: measured.unwrap_or_else(|| self.out.values.constant(bytes)),
        })
    }

    /// Stands in for a buffer that is too small to bind, and so has no item to read or write.
    fn spare(&mut self, binding: &Binding, uses: &mut Uses) -> Arg {
        let store = self.scratch(binding.min_bytes);
        uses.hold(store);
        Arg::Buffer { store, bytes: self.out.values.constant(binding.min_bytes) }
    }

    /// Checks that a whole shader can see `view`, and gives the bytes that make its
    /// `arrayLength` right, if it asks.
    fn whole_shader_bytes(
        &mut self,
        call: &Call<'_>,
        binding: &Binding,
        view: View,
    ) -> Result<Option<Value>> {
        let measured = match self.amount(view) {
            Amount::Host(items) if binding.measured => Some(items),
            _ if binding.is_open_array => return Ok(None),
            _ => None,
        };
        let found = measured.unwrap_or_else(|| self.out.values.constant(self.capacity_of(view)));
        let needed = self.out.values.constant(binding.min_bytes.div_ceil(view.stride.into()));
        let groups = self.workgroups(call);
        let runs = self.out.values.volume(groups);
        let enabled = self.out.values.product(call.gate.host, runs);
        self.require_host_length(
            needed,
            found,
            enabled,
            call.label,
            self.binding_name(call, binding.source),
        )?;
        Ok(measured.map(|items| self.out.values.scale(items, view.stride, 1)))
    }

    fn counted_by_source(&mut self, call: &Call<'_>, field: Option<usize>) -> Amount {
        match field.map(|index| &call.operands[index]) {
            Some(&Operand::Buffer(view)) => self.amount(view),
            _ => self.items(call.work).unwrap_or(Amount::Host(Value::ZERO)),
        }
    }

    fn word(&mut self, call: &Call<'_>, word: Word) -> Result<Value> {
        Ok(match word {
            Word::Items(axis) => match call.work {
                Work::Grid(grid) => grid[axis],
                _ => self.counted_by_source(call, None).word(),
            },
            Word::Workgroups => {
                let groups = self.workgroups(call);
                self.out.values.volume(groups)
            }
            Word::WorkgroupsAlong(axis) => self.workgroups(call)[axis],
            Word::Folded => {
                let groups = self.workgroups(call);
                self.out.values.folded(groups)
            }
            Word::Length(field) => self.counted_by_source(call, Some(field)).word(),
            Word::Bound(field) => self.bound_word(call, field),
            Word::Capacity(field) => match call.operands[field] {
                Operand::Buffer(view) => self.out.values.constant(self.capacity_of(view)),
                _ => unreachable!("only buffers have capacities"),
            },
            Word::CounterIndex(field) => {
                let (_, word) = self.written_counter(call, field)?;
                self.out.values.constant(word)
            }
            Word::Iteration => self.out.values.constant(self.iteration),
            Word::CheckSlot(field) => {
                let (_, slot) = self.index_fault(call, field);
                self.out.values.constant(slot)
            }
        })
    }

    fn check_texture(&self, call: &Call<'_>, binding: &Binding, id: HandleId) -> Result<()> {
        let needed = match binding.kind {
            BindingKind::Sampled(_) => wgpu::TextureUsages::TEXTURE_BINDING,
            _ => wgpu::TextureUsages::STORAGE_BINDING,
        };
        match self.region.slot(id)?.resource.shape() {
            Shape::Texture { usages, .. } if !usages.contains(needed) => {
                let problem =
                    format!("the texture has the usages {usages:?}; create it with {needed:?}");
                Err(self.binding_error(call, binding.source, problem))
            }
            _ => Ok(()),
        }
    }

    fn check_sampler(&self, call: &Call<'_>, binding: &Binding, id: HandleId) -> Result<()> {
        match (self.region.slot(id)?.resource.shape(), &binding.kind) {
            (Shape::Sampler { filters: true }, BindingKind::Sampler(textures))
                if !can_filter(self.gpu(), textures) =>
            {
                let problem = "it filters a texture that this device cannot filter; use a nearest \
                               sampler or `Rgba16Float`, or ask for the feature FLOAT32_FILTERABLE";
                Err(self.binding_error(call, binding.source, problem))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn binding_name(&self, call: &Call<'_>, source: Source) -> Arc<str> {
        let field = |index: usize| call.shader.spec.fields[index].name.as_str();
        match source {
            Source::Field(index) => field(index).into(),
            Source::Counter(index) => format!("the counter of {}", field(index)).into(),
            _ => "the source of a map".into(),
        }
    }

    pub(super) fn binding_error(
        &self,
        call: &Call<'_>,
        source: Source,
        problem: impl std::fmt::Display,
    ) -> Error {
        Error::layout(&self.path(call.label), &self.binding_name(call, source), problem)
    }
}
