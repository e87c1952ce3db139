//! What each handle stands for in the IR.
//!
//! A handle of the region becomes a store when the execution first uses it.

use std::cell::RefCell;
use std::sync::Arc;

use super::Signature;
use crate::base::FastMap;
use crate::base::element::{GStruct, stride_of};
use crate::base::error::{Error, Result};
use crate::base::handle::{GBuffer, GLength, Handle, HandleId, TextureHandle};
use crate::front::layout::Visitor;
use crate::ir::{
    Address, Amount, BlockId, BufferId, Initially, Input, Ir, Length, Operand, Owner, Store,
    StoreId, TextureOperand, UniformData, Value,
};
use crate::region::{
    AssumedSizes, BufferKind, BufferShape, GBufferRegion, Identity, ResourceShape,
};
use crate::schedule::{Lifetime, ResourceId};
use crate::trace::{Builder, View, lengths, memory};

/// What an error calls a handle. Only an error pays for the text.
pub(super) type What<'a> = &'a dyn Fn(&Builder) -> String;

#[derive(Clone, Debug)]
pub(super) enum Resolved {
    Buffer(BufferId),
    Uniform(UniformData),
    Texture(StoreId),
    Sampler(Operand),
}

/// A [`Builder`] that takes handles.
pub(crate) struct Tracer<'a> {
    pub(crate) builder: Builder,
    pub(super) region: &'a GBufferRegion,
    assumed: &'a AssumedSizes,
    resolved: FastMap<HandleId, Resolved>,
    resources: FastMap<Identity, ResourceId>,
    signature: Signature,
    /// The fields of the layout that is being compiled.
    input_names: FastMap<HandleId, Arc<str>>,
    /// The region's buffers whose capacities were asked for before they were resolved.
    measured: RefCell<Vec<HandleId>>,
}

impl<'a> Tracer<'a> {
    pub(super) fn new(region: &'a GBufferRegion, assumed: &'a AssumedSizes) -> Self {
        Self {
            builder: Builder::new(region.target()),
            region,
            assumed,
            resolved: FastMap::default(),
            resources: FastMap::default(),
            signature: Signature::default(),
            input_names: FastMap::default(),
            measured: RefCell::default(),
        }
    }

    /// Lets errors and reports call the handles of `layout` by their fields.
    pub(crate) fn name_inputs(&mut self, layout: Visitor) {
        for (handle, name) in layout.handles.into_iter().zip(layout.names) {
            self.input_names.entry(handle.id()).or_insert_with(|| name.into());
        }
    }

    pub(super) fn finish(mut self) -> Result<(Ir, Signature)> {
        // A capacity that was asked for belongs in the signature, even if its buffer was not used.
        for id in self.measured.take() {
            self.resolve(id, &|_| "a buffer given to `capacity`".to_owned())?;
        }
        Ok((self.builder.ir, self.signature))
    }

    /// A handle for something that the graph made.
    pub(super) fn add_handle(&mut self, resolved: Resolved) -> HandleId {
        let id = HandleId::new(self.region.id());
        self.resolved.insert(id, resolved);
        id
    }

    pub(super) fn handle_of<T: GStruct>(&mut self, view: View) -> GBuffer<T> {
        GBuffer::new(self.add_handle(Resolved::Buffer(view.buffer)))
    }

    /// The store of a buffer or a texture that the execution has made or used.
    pub(super) fn known_store(&self, id: HandleId) -> Option<StoreId> {
        match *self.resolved.get(&id)? {
            Resolved::Buffer(buffer) => Some(self.builder.ir.buffers[buffer].store),
            Resolved::Texture(store) => Some(store),
            Resolved::Uniform(_) | Resolved::Sampler(_) => None,
        }
    }

    fn known_buffer(&self, id: HandleId) -> Option<BufferId> {
        match self.resolved.get(&id) {
            Some(&Resolved::Buffer(buffer)) => Some(buffer),
            _ => None,
        }
    }

    pub(super) fn capacity<T: GStruct>(&self, handle: GBuffer<T>) -> Result<usize> {
        if let Some(buffer) = self.known_buffer(handle.id) {
            let capacity = self.builder.capacity(View { buffer, stride: stride_of::<T>() });
            return Ok(usize::try_from(capacity).unwrap_or(usize::MAX));
        }
        self.region
            .find(handle.id, || format!("a buffer given to {}", self.builder.place("capacity")))?;
        self.measured.borrow_mut().push(handle.id);
        let ResourceShape::Buffer(shape) = self.shape(handle.id)? else {
            unreachable!("a handle's type is its resource's")
        };
        Ok((shape.bytes() / u64::from(stride_of::<T>())) as usize)
    }

    /// The shape that the region's handle `id` is traced for.
    fn shape(&self, id: HandleId) -> Result<ResourceShape> {
        Ok(self.assumed.apply(id, self.region.shape(id)?))
    }

    /// Lowers the counter of `length` to its buffer's capacity.
    pub(crate) fn clamp(&mut self, length: GLength) -> Result<()> {
        let view = self.view(length.id, length.stride, &|_| "a buffer to accept".to_owned())?;
        lengths::clamp(&mut self.builder, view);
        Ok(())
    }

    /// Makes each buffer of `inputs` that has the counter of another one in `outputs` stand for a view
    /// with its present length. It gives what they stood for, for [`Self::restore`].
    pub(super) fn freeze_shared_lengths(
        &mut self,
        inputs: &[Handle],
        outputs: &[Handle],
    ) -> Result<Vec<(HandleId, BufferId)>> {
        let mut buffers = |handles: &[Handle]| -> Result<Vec<(HandleId, BufferId)>> {
            let mut found = Vec::new();
            for id in handles.iter().map(|handle| handle.id()) {
                let what =
                    |builder: &Builder| format!("a buffer given to {}", builder.place("add"));
                if let Resolved::Buffer(buffer) = self.resolve(id, &what)? {
                    found.push((id, buffer));
                }
            }
            Ok(found)
        };
        let (mut inputs, outputs) = (buffers(inputs)?, buffers(outputs)?);
        let counter_of = |buffer: BufferId| self.builder.ir.buffers[buffer].counter();
        inputs.retain(|input| {
            let counter = counter_of(input.1);
            let is_shared = outputs.iter().any(|output| counter_of(output.1) == counter);
            counter.is_some() && is_shared && !outputs.contains(input)
        });
        for &(id, buffer) in &inputs {
            let view = View { buffer, stride: self.builder.ir.buffers[buffer].stride };
            let frozen = lengths::with_present_length(&mut self.builder, view);
            self.resolved.insert(id, Resolved::Buffer(frozen.buffer));
        }
        Ok(inputs)
    }

    pub(super) fn restore(&mut self, handles: Vec<(HandleId, BufferId)>) {
        self.resolved
            .extend(handles.into_iter().map(|(id, buffer)| (id, Resolved::Buffer(buffer))));
    }

    /// The view of an argument of the graph's `method`.
    pub(super) fn argument<T: GStruct>(
        &mut self,
        buffer: GBuffer<T>,
        method: &str,
    ) -> Result<View> {
        let what = |builder: &Builder| format!("a buffer given to {}", builder.place(method));
        self.view(buffer.id, stride_of::<T>(), &what)
    }

    pub(super) fn view(&mut self, id: HandleId, stride: u32, what: What<'_>) -> Result<View> {
        let Resolved::Buffer(buffer) = self.resolve(id, what)? else {
            unreachable!("a handle's type is its resource's")
        };
        self.check_scope(self.builder.ir.buffers[buffer].block, what)?;
        let ir = &mut self.builder.ir;
        ir.stores[ir.buffers[buffer].store].last_mention = Some(ir.ops.len());
        Ok(View { buffer, stride })
    }

    /// The levels and layers that `handle` stands for.
    pub(super) fn texture(
        &mut self,
        handle: TextureHandle,
        what: What<'_>,
    ) -> Result<TextureOperand> {
        let Resolved::Texture(id) = self.resolve(handle.id, what)? else {
            unreachable!("a handle's type is its resource's")
        };
        let store = &self.builder.ir.stores[id];
        self.check_scope(store.block, what)?;
        let view = handle.selection.view(handle.ty, store.desc());
        let view = view.map_err(|problem| Error::invalid(what(&self.builder), problem))?;
        Ok(TextureOperand::new(id, view))
    }

    /// Fails unless what was made in `block` can be used now.
    fn check_scope(&self, block: BlockId, what: What<'_>) -> Result<()> {
        if self.builder.is_in_scope(block) {
            return Ok(());
        }
        let problem = "it was made inside a loop or a `when` that has ended, and may never have \
                       been written; make it outside, or return it in the carried state";
        Err(Error::invalid(what(&self.builder), problem))
    }

    /// The address of `words[word]`, which must have `span` words from there on.
    pub(super) fn address(
        &mut self,
        words: GBuffer<u32>,
        word: usize,
        span: u32,
        what: What<'_>,
    ) -> Result<Address> {
        let view = self.view(words.id, 4, what)?;
        let (needed, found) =
            ((word as u64).saturating_add(span.into()), self.builder.capacity(view));
        if found < needed {
            let problem =
                format!("word {} is used, but it has {found} words; make it longer", needed - 1);
            return Err(Error::invalid(what(&self.builder), problem));
        }
        let word = u32::try_from(word).unwrap_or(u32::MAX);
        Ok(Address { store: self.builder.buffer(view).store, word })
    }

    /// A uniform or a sampler.
    pub(super) fn operand(&mut self, id: HandleId, what: What<'_>) -> Result<Operand> {
        match self.resolve(id, what)? {
            Resolved::Uniform(data) => Ok(Operand::Uniform(data)),
            Resolved::Sampler(operand) => Ok(operand),
            Resolved::Buffer(_) | Resolved::Texture(_) => {
                unreachable!("a handle's type is its resource's")
            }
        }
    }

    /// The words of a uniform, as values.
    pub(super) fn uniform_words(&mut self, id: HandleId, what: What<'_>) -> Result<Vec<Value>> {
        let words_of = bytemuck::pod_collect_to_vec::<u8, u32>;
        let resolved = self.resolve(id, what)?;
        let values = &mut self.builder.ir.values;
        if let Resolved::Uniform(UniformData::Bytes(bytes)) = resolved {
            return Ok(words_of(&bytes).into_iter().map(|word| values.constant(word)).collect());
        }
        let words = words_of(self.region.uniform_bytes(id)?).into_iter().enumerate();
        Ok(words
            .map(|(index, word)| values.input(Input::UniformWord(id, index), word.into()))
            .collect())
    }

    pub(super) fn resolve(&mut self, id: HandleId, what: What<'_>) -> Result<Resolved> {
        if let Some(resolved) = self.resolved.get(&id) {
            return Ok(resolved.clone());
        }
        self.region.find(id, || what(&self.builder))?;
        let shape = self.shape(id)?;
        let (resolved, store) = match shape {
            ResourceShape::Buffer(ref shape) => {
                let store = self.add_store(id, shape.bytes())?;
                (Resolved::Buffer(self.add_buffer(id, store, shape)), Some(store))
            }
            ResourceShape::Texture(texture) => {
                let store = self.add_store(id, texture.bytes())?;
                self.builder.ir.stores[store].texture = Some(texture);
                (Resolved::Texture(store), Some(store))
            }
            ResourceShape::Uniform => (Resolved::Uniform(UniformData::Region(id)), None),
            ResourceShape::Sampler { filters } => {
                (Resolved::Sampler(Operand::Sampler { id, filters }), None)
            }
        };
        // It is resolved before its counter, so that buffers that count each other do not recurse.
        self.resolved.insert(id, resolved.clone());
        let resource = store.map(|store| self.builder.ir.stores[store].resource);
        self.signature.add(id, shape.clone(), resource);
        if let (&Resolved::Buffer(buffer), ResourceShape::Buffer(shape)) = (&resolved, &shape) {
            self.link_counters(buffer, shape, what)
                .inspect_err(|_| drop(self.resolved.remove(&id)))?;
        }
        Ok(resolved)
    }

    fn add_store(&mut self, id: HandleId, bytes: u64) -> Result<StoreId> {
        let ir = &mut self.builder.ir;
        let resource =
            *self.resources.entry(self.region.identity(id)?).or_insert_with(|| ir.add_resource());
        Ok(ir.stores.push(Store {
            owner: Owner::Region(id),
            lifetime: Lifetime::Persistent,
            name: self.region.slot(id)?.name.clone().or_else(|| self.input_names.get(&id).cloned()),
            ..Store::scratch(resource, bytes, BlockId::ROOT)
        }))
    }

    fn add_buffer(&mut self, id: HandleId, store: StoreId, shape: &BufferShape) -> BufferId {
        let length = self.builder.ir.values.input(Input::Length(id), shape.capacity);
        let length = Length::Fixed(Amount::Host(length));
        let buffer =
            memory::add_own_buffer(&mut self.builder, store, shape.stride, shape.capacity, length);
        let store = &mut self.builder.ir.stores[store];
        store.can_be_uniform = !matches!(shape.kind, BufferKind::Imported | BufferKind::Exported);
        store.can_be_copied = shape.can_be_copied;
        if let BufferKind::Transient { zeroed } = shape.kind {
            store.lifetime = Lifetime::Scratch;
            store.initially = if zeroed { Initially::Zero } else { Initially::Uninit };
        }
        buffer
    }

    fn link_counters(
        &mut self,
        buffer: BufferId,
        shape: &BufferShape,
        what: What<'_>,
    ) -> Result<()> {
        if let Some((counter, word)) = shape.counter {
            let what = |builder: &Builder| format!("the counter of {}", what(builder));
            let counter = self.address(GBuffer::new(counter), word as usize, 1, &what)?;
            let ir = &mut self.builder.ir;
            let lasts = ir.stores[counter.store].outlives_the_run();
            let buffer = &mut ir.buffers[buffer];
            buffer.length = Length::Counted(counter);
            buffer.may_start_past_capacity = shape.may_count_past_capacity && lasts;
            ir.stores[buffer.store].visible_words = None;
        }
        // A write to a counter is checked against the capacity of each buffer that it counts.
        shape.counts.iter().try_for_each(|&counted| self.resolve(counted, what).map(drop))
    }
}
