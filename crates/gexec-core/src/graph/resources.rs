//! The memory behind handles.
//!
//! A *store* is memory: one resource to the planner. A *buffer* is a store with a length, so
//! several can share a store. A *view* is a buffer with the item size of one handle.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::control::Scope;
use super::counts::Length;
use super::map::Recipe;
use super::node::Block;
use super::values::Input;
use super::{Graph, Label};
use crate::element::{GStruct, stride_of};
use crate::error::{Error, Result};
use crate::handle::{GBuffer, HandleId};
use crate::plan::Lifetime;
use crate::region::{BufferKind, BufferShape, Identity, Shape};

/// The store of the words in which a run reports.
pub(super) const STATUS: usize = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Status,
    Region(HandleId),
    Made,
}

#[derive(Debug)]
pub(crate) struct Store {
    pub(crate) origin: Origin,
    /// The first store of the same wgpu resource, which stands for all of them in hazards.
    pub(crate) resource: usize,
    pub(crate) bytes: u64,
    pub(crate) lifetime: Lifetime,
    pub(crate) name: Option<Arc<str>>,
    /// The node and field that first bound it, which name it if nothing else does.
    pub(crate) first_use: Option<(Label, Arc<str>)>,
    pub(super) last_writer: Option<Label>,
    /// How many nodes have written it so far.
    pub(super) version: u64,
    pub(super) scope: Scope,
    /// It must read as zero, and no node has used it yet.
    pub(super) needs_clear: bool,
    /// It is a transient that is never cleared, and that checked mode has not poisoned yet.
    pub(super) is_uninit: bool,
    /// The buffer whose length bounds what can be seen of it, if there is one.
    pub(super) extent: Option<usize>,
    /// The buffers whose lengths it holds.
    pub(super) counts: Vec<usize>,
    /// It can be bound as a uniform, which an import need not allow.
    pub(super) is_uniform: bool,
    pub(super) recipe: Option<Arc<Recipe>>,
    /// The key in `Options::capacities` of a counted transient.
    pub(super) growth_key: Option<String>,
}

impl Store {
    pub(super) fn new(origin: Origin, resource: usize, bytes: u64, lifetime: Lifetime) -> Self {
        Self {
            origin,
            resource,
            bytes,
            lifetime,
            name: None,
            first_use: None,
            last_writer: None,
            version: 0,
            scope: Scope::ROOT,
            needs_clear: false,
            is_uninit: false,
            extent: None,
            counts: Vec::new(),
            is_uniform: true,
            recipe: None,
            growth_key: None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Buffer {
    pub(super) store: usize,
    pub(super) stride: u32,
    pub(super) capacity: u64,
    pub(super) length: Length,
    pub(super) scope: Scope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct View {
    pub(super) buffer: usize,
    pub(super) stride: u32,
}

#[derive(Clone, Debug)]
pub(super) enum Known {
    Buffer(usize),
    Uniform(Block),
    Texture(usize),
    Sampler,
}

#[derive(Default)]
pub(super) struct Tables {
    pub(super) buffers: Vec<Buffer>,
    /// The buffers whose counters may have passed their capacities.
    pub(super) unclamped: BTreeSet<usize>,
    known: HashMap<HandleId, Known>,
    identities: HashMap<Identity, usize>,
    /// The region's buffers whose capacities were asked for before they were known.
    measured: RefCell<Vec<HandleId>>,
}

impl Graph<'_> {
    /// How many items `buffer` has room for. A change of capacity builds the graph again, so it
    /// is safe to choose programs and size scratch by it.
    pub fn capacity<T: GStruct>(&self, buffer: GBuffer<T>) -> Result<usize> {
        if let Some(&Known::Buffer(buffer)) = self.tables.known.get(&buffer.id) {
            let capacity = self.capacity_of(View { buffer, stride: stride_of::<T>() });
            return Ok(usize::try_from(capacity).unwrap_or(usize::MAX));
        }
        self.region.find(buffer.id, || format!("a buffer given to {}", self.place("capacity")))?;
        self.tables.measured.borrow_mut().push(buffer.id);
        self.region.capacity(buffer)
    }

    /// Puts the buffers whose capacities were asked for in the signature, used or not.
    pub(super) fn resolve_measured(&mut self) -> Result<()> {
        let what = |_: &Self| "a buffer given to `capacity`".to_owned();
        self.tables.measured.take().into_iter().try_for_each(|id| self.resolve(id, &what).map(drop))
    }

    pub(super) fn capacity_of(&self, view: View) -> u64 {
        let buffer = self.buffer(view);
        buffer.capacity.saturating_mul(buffer.stride.into()) / u64::from(view.stride)
    }

    pub(super) fn buffer(&self, view: View) -> Buffer {
        self.tables.buffers[view.buffer]
    }

    pub(super) fn resource(&self, store: usize) -> usize {
        self.out.stores[store].resource
    }

    pub(super) fn version(&self, store: usize) -> u64 {
        self.out.stores[self.resource(store)].version
    }

    /// The view of an argument of the graph's `method`.
    pub(super) fn view_for<T: GStruct>(
        &mut self,
        buffer: GBuffer<T>,
        method: &str,
    ) -> Result<View> {
        self.view(buffer.id, stride_of::<T>(), &|graph| {
            format!("a buffer given to {}", graph.place(method))
        })
    }

    pub(super) fn view(
        &mut self,
        id: HandleId,
        stride: u32,
        what: &dyn Fn(&Self) -> String,
    ) -> Result<View> {
        let Known::Buffer(buffer) = self.resolve(id, what)? else {
            unreachable!("a handle's type is its resource's")
        };
        if !self.is_in_scope(self.tables.buffers[buffer].scope) {
            let problem = "it was made inside a loop or a `when` that has ended, and may never have \
                           been written; make it outside, or return it in the carried state";
            return Err(Error::invalid(what(self), problem));
        }
        Ok(View { buffer, stride })
    }

    /// A handle for something that the graph made.
    pub(super) fn new_handle(&mut self, known: Known) -> HandleId {
        let id = HandleId::new(self.region.id());
        self.tables.known.insert(id, known);
        id
    }

    pub(super) fn new_buffer(&mut self, buffer: Buffer) -> usize {
        self.tables.buffers.push(buffer);
        let index = self.tables.buffers.len() - 1;
        self.register_counter(index);
        index
    }

    fn register_counter(&mut self, buffer: usize) {
        if let Length::Counted { store, .. } = self.tables.buffers[buffer].length {
            let resource = self.resource(store);
            self.out.stores[resource].counts.push(buffer);
        }
    }

    /// What `id` stands for. An error calls it `what`.
    pub(super) fn resolve(
        &mut self,
        id: HandleId,
        what: &dyn Fn(&Self) -> String,
    ) -> Result<Known> {
        if let Some(known) = self.tables.known.get(&id) {
            return Ok(known.clone());
        }
        let slot = self.region.find(id, || what(self))?;
        let shape = slot.resource.shape();
        let name = slot.name.clone().or_else(|| self.input_names.get(&id).cloned());
        let (known, store) = match &shape {
            Shape::Buffer(buffer) => {
                let store = self.region_store(id, buffer.bytes(), name)?;
                (Known::Buffer(self.region_buffer(id, store, buffer)), Some(store))
            }
            Shape::Texture { .. } => {
                let store = self.region_store(id, 0, name)?;
                (Known::Texture(store), Some(store))
            }
            Shape::Uniform => (Known::Uniform(Block::Uniform(id)), None),
            Shape::Sampler { .. } => (Known::Sampler, None),
        };
        self.tables.known.insert(id, known.clone());
        self.out.signature.push((id, shape.clone(), store.map(|store| self.resource(store))));
        if let (Known::Buffer(buffer), Shape::Buffer(shape)) = (&known, &shape) {
            // Known by now, so buffers that count each other do not recurse for ever.
            self.link_counters(*buffer, shape, what)
                .inspect_err(|_| drop(self.tables.known.remove(&id)))?;
        }
        Ok(known)
    }

    fn region_store(&mut self, id: HandleId, bytes: u64, name: Option<Arc<str>>) -> Result<usize> {
        let index = self.out.stores.len();
        let resource = *self.tables.identities.entry(self.region.identity(id)?).or_insert(index);
        let store = Store::new(Origin::Region(id), resource, bytes, Lifetime::Persistent);
        self.out.stores.push(Store { name, ..store });
        Ok(index)
    }

    fn region_buffer(&mut self, id: HandleId, store: usize, shape: &BufferShape) -> usize {
        let BufferShape { kind, capacity, stride, .. } = *shape;
        let length = Length::Host(self.out.values.input(Input::Length(id), capacity));
        let buffer =
            self.new_buffer(Buffer { store, stride, capacity, length, scope: Scope::ROOT });
        let store = &mut self.out.stores[store];
        store.extent = shape.counter.is_none().then_some(buffer);
        store.is_uniform = !matches!(kind, BufferKind::Imported | BufferKind::Exported);
        if let BufferKind::Transient { zeroed } = kind {
            (store.lifetime, store.needs_clear) = (Lifetime::Scratch, zeroed);
            store.is_uninit = !zeroed;
        }
        buffer
    }

    fn link_counters(
        &mut self,
        buffer: usize,
        shape: &BufferShape,
        what: &dyn Fn(&Self) -> String,
    ) -> Result<()> {
        if let Some((counter, word)) = shape.counter {
            let what = |graph: &Self| format!("the counter of {}", what(graph));
            let counter = self.view(counter, 4, &what)?;
            self.check_words(counter, u64::from(word) + 1, &what)?;
            self.tables.buffers[buffer].length =
                Length::Counted { store: self.buffer(counter).store, word };
            self.register_counter(buffer);
        }
        // A write to a counter is checked against the capacity of each buffer that it counts.
        shape.counts.iter().try_for_each(|&counted| self.resolve(counted, what).map(drop))
    }

    /// Fails unless `view` has room for `words` words.
    pub(super) fn check_words(
        &self,
        view: View,
        words: u64,
        what: &dyn Fn(&Self) -> String,
    ) -> Result<()> {
        let found = self.capacity_of(View { stride: 4, ..view });
        if found < words {
            let problem =
                format!("word {} is used, but it has {found} words; make it longer", words - 1);
            return Err(Error::invalid(what(self), problem));
        }
        Ok(())
    }

    /// The store and the index of `words[word]`, with `span` words from there on.
    pub(super) fn word_of(
        &mut self,
        words: GBuffer<u32>,
        word: usize,
        span: u32,
        what: &dyn Fn(&Self) -> String,
    ) -> Result<(usize, u32)> {
        let view = self.view(words.id, 4, what)?;
        let index = u32::try_from(word).unwrap_or(u32::MAX);
        self.check_words(view, (word as u64).saturating_add(span.into()), what)?;
        Ok((self.buffer(view).store, index))
    }
}
