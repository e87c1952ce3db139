//! What a graph makes for itself, and when that is cleared.

use std::sync::Arc;

use super::control::{Gate, Scope};
use super::counts::{Amount, Length};
use super::node::Block;
use super::resources::{Buffer, Known, Origin, Store, View};
use super::{Graph, Value};
use crate::element::{GStruct, stride_of};
use crate::error::{Error, Result};
use crate::handle::{GBuffer, GLength, GUniform};
use crate::layout::{GLayout, Visitor};
use crate::plan::Lifetime;
use crate::region::check_uniform_size;

/// The size of a graph's [transient](Graph::transient).
///
/// | From | Length | Capacity |
/// | --- | --- | --- |
/// | a `usize` | that number | the same |
/// | a [`GBuffer`] or [`GLength`] | as that has now, on the host or on the GPU | as that has |
/// | [`Size::counted`] | 0, until a program changes it | as given |
#[derive(Clone, Copy, Debug)]
pub struct Size(SizeKind);

#[derive(Clone, Copy, Debug)]
enum SizeKind {
    Fixed(usize),
    Like(GLength),
    Counted(usize),
}

impl Size {
    /// Empty, with room for `capacity` items and a length on the GPU that programs change.
    /// [`GPlan::grow`](crate::GPlan::grow) raises the capacity after an overflow.
    pub fn counted(capacity: usize) -> Self {
        Self(SizeKind::Counted(capacity))
    }
}

impl From<usize> for Size {
    fn from(len: usize) -> Self {
        Self(SizeKind::Fixed(len))
    }
}

impl From<GLength> for Size {
    fn from(length: GLength) -> Self {
        Self(SizeKind::Like(length))
    }
}

impl<T: GStruct> From<GBuffer<T>> for Size {
    fn from(buffer: GBuffer<T>) -> Self {
        buffer.length().into()
    }
}

impl Graph<'_> {
    /// A buffer that the plan owns, whose items read as zero until they are written, in every
    /// run. It shares memory with other transients unless the execution's result holds it.
    pub fn transient<T: GStruct>(&mut self, size: impl Into<Size>) -> Result<GBuffer<T>> {
        self.made(size.into(), true)
    }

    /// A [`transient`](Self::transient) whose items are never cleared, and hold anything until
    /// they are written.
    pub fn uninit<T: GStruct>(&mut self, size: impl Into<Size>) -> Result<GBuffer<T>> {
        self.made(size.into(), false)
    }

    /// A uniform that holds `value` in every run.
    pub fn uniform<T: GStruct>(&mut self, value: T) -> Result<GUniform<T>> {
        check_uniform_size::<T>(self.gpu())?;
        Ok(GUniform::new(
            self.new_handle(Known::Uniform(Block::Bytes(bytemuck::bytes_of(&value).into()))),
        ))
    }

    fn made<T: GStruct>(&mut self, Size(size): Size, zeroed: bool) -> Result<GBuffer<T>> {
        let stride = stride_of::<T>();
        let buffer = match size {
            SizeKind::Fixed(len) => {
                let length = Length::Host(self.out.values.constant(len as u64));
                self.made_buffer(stride, len as u64, length)
            }
            SizeKind::Like(GLength { id, stride: like_stride }) => {
                let what = |graph: &Self| format!("the size given to {}", graph.place("transient"));
                let like = self.view(id, like_stride, &what)?;
                self.made_like(stride, like)?
            }
            SizeKind::Counted(capacity) => self.made_counted(stride, capacity as u64),
        };
        let store = &mut self.out.stores[self.tables.buffers[buffer].store];
        (store.needs_clear, store.is_uninit) = (zeroed, !zeroed);
        Ok(GBuffer::new(self.new_handle(Known::Buffer(buffer))))
    }

    pub(super) fn made_like(&mut self, stride: u32, like: View) -> Result<usize> {
        let amount = self.amount(like);
        let length = self.frozen(amount)?;
        Ok(self.made_buffer(stride, self.capacity_of(like), length))
    }

    fn made_counted(&mut self, stride: u32, capacity: u64) -> usize {
        let label = self.label(&"counted".into());
        let key = self.path(label);
        let capacity = capacity.max(self.options.capacities.get(&key).copied().unwrap_or(0));
        let counter = self.scratch(4);
        self.out.stores[counter].needs_clear = true;
        let buffer =
            self.made_buffer(stride, capacity, Length::Counted { store: counter, word: 0 });
        let store = &mut self.out.stores[self.tables.buffers[buffer].store];
        (store.extent, store.growth_key) = (None, Some(key));
        buffer
    }

    fn made_buffer(&mut self, stride: u32, capacity: u64, length: Length) -> usize {
        let store = self.scratch(capacity.saturating_mul(stride.into()));
        let buffer =
            self.new_buffer(Buffer { store, stride, capacity, length, scope: self.gate().scope });
        self.out.stores[store].extent = Some(buffer);
        buffer
    }

    /// A store that is never cleared.
    pub(super) fn scratch(&mut self, bytes: u64) -> usize {
        let index = self.out.stores.len();
        let store = Store::new(Origin::Made, index, bytes, Lifetime::Scratch);
        self.out.stores.push(Store { scope: self.gate().scope, ..store });
        index
    }

    /// The words of `store` that programs can see.
    pub(super) fn visible_words(&mut self, store: usize) -> Amount {
        match self.out.stores[store].extent {
            Some(buffer) => self.amount(View { buffer, stride: 4 }),
            None => Amount::Host(self.out.values.constant(self.out.stores[store].bytes / 4)),
        }
    }

    /// Clears `store` if this is its first use. The clear belongs to the gate in which the store
    /// was made, because the first use may be skipped while a later one is not.
    pub(super) fn initialise(&mut self, store: usize) -> Result<()> {
        self.initialise_if(store, Value::ONE)
    }

    /// Like [`Self::initialise`], for the runs in which `needed` is not zero.
    pub(super) fn initialise_if(&mut self, store: usize, needed: Value) -> Result<()> {
        self.poison_uninit(store)?;
        if !std::mem::take(&mut self.out.stores[store].needs_clear) || needed == Value::ZERO {
            return Ok(());
        }
        let Scope { depth, .. } = self.out.stores[store].scope;
        let gate = self.gates[depth];
        let gate = Gate { host: self.out.values.product(gate.host, needed), ..gate };
        self.clear_first(store, gate)
    }

    /// Where the stores made from now on start, for [`Self::check_discard`].
    pub(crate) fn resource_mark(&self) -> usize {
        self.out.stores.len()
    }

    /// Fails if `output` holds a buffer that was made and written since `mark`.
    pub(crate) fn check_discard(&mut self, output: &impl GLayout, mark: usize) -> Result<()> {
        if self.out.stores[mark..].iter().all(|store| store.origin != Origin::Made) {
            return Ok(());
        }
        for handle in Visitor::of(output).handles {
            let what = |graph: &Self| format!("a result given to {}", graph.place("add_program"));
            let Known::Buffer(buffer) = self.resolve(handle.id(), &what)? else { continue };
            let index = self.tables.buffers[buffer].store;
            if let Store { origin: Origin::Made, last_writer: Some(node), .. } =
                self.out.stores[index]
                && index >= mark
            {
                return Err(Error::DiscardedOutput { node: self.path(node) });
            }
        }
        Ok(())
    }

    /// The bytes of a uniform, as they are now.
    pub(super) fn bytes_of(&self, block: &Block) -> Result<Arc<[u8]>> {
        match block {
            Block::Uniform(id) => self.region.uniform_bytes(*id).map(Arc::from),
            Block::Bytes(bytes) => Ok(bytes.clone()),
            Block::Words(_) => unreachable!("no handle stands for a node's own words"),
        }
    }
}
