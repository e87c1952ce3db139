//! Puts a plan's result into the region.
//!
//! Tracing again makes new handles, but the application holds those of the first time. So results
//! are matched by their place in the layout.

use std::collections::{HashMap, HashSet};
use std::mem::discriminant;
use std::sync::Arc;

use super::commands;
use crate::base::error::{Error, Result};
use crate::base::handle::{GBuffer, Handle, HandleId, TextureHandle};
use crate::codegen::Lowered;
use crate::device::Signal;
use crate::ir::{Export, ExportedBuffer, Ir, Numbers, Owner, StoreId};
use crate::passes::Tap;
use crate::region::{GBufferRegion, Lease, ResultStorage, Shrinking};
use crate::schedule::Lifetime;

/// The handles under which the region holds the plan's own stores that outlive a run.
#[derive(Debug, Default)]
pub(super) struct StoreHandles(HashMap<StoreId, HandleId>);

impl StoreHandles {
    /// The handle of `store`, unless it is scratch.
    pub(super) fn of(&self, ir: &Ir, store: StoreId) -> Option<HandleId> {
        match (ir.stores[store].owner, ir.stores[store].lifetime) {
            (_, Lifetime::Scratch) => None,
            (Owner::Region(id), _) => Some(id),
            _ => self.0.get(&store).copied(),
        }
    }
}

/// The plan's hold on a handle that it made, and on the counter that the handle may need.
#[derive(Debug)]
struct Leases {
    result: Arc<Lease>,
    counter: Arc<Lease>,
}

#[derive(Debug)]
pub(super) struct Exports {
    /// The handles of the execution's result, and then those of the taps.
    handles: Vec<HandleId>,
    /// The handles of the execution's result in full.
    result: Vec<Handle>,
    /// For each of them that the plan made and has published.
    leases: HashMap<HandleId, Leases>,
    store_handles: StoreHandles,
}

impl Exports {
    pub(super) fn new(region: &GBufferRegion, ir: &Ir) -> Self {
        let handles = Vec::from_iter(ir.results.iter().map(|(handle, _)| handle.id()));
        let made = ir.results.iter().filter(|(_, export)| !matches!(export, Export::Region));
        let leases =
            made.map(|(handle, _)| (handle.id(), Leases::new(region, handle.id()))).collect();
        let result = ir.results.iter().map(|&(handle, _)| handle).collect();
        Self { result, handles, leases, store_handles: StoreHandles::default() }
    }

    pub(super) fn store_handles(&self) -> &StoreHandles {
        &self.store_handles
    }

    /// Frees the taps that are not among `taps`.
    pub(super) fn set_taps(&mut self, taps: &[Tap]) {
        for id in self.handles.split_off(self.result.len()) {
            if taps.iter().all(|tap| tap.id != id) {
                self.leases.remove(&id);
            }
        }
        self.handles.extend(taps.iter().map(|tap| tap.id));
    }

    /// Makes the region hold the results of `ir`.
    pub(super) fn publish(
        &mut self,
        region: &mut GBufferRegion,
        lowered: &Lowered,
        shrinking: Shrinking,
    ) -> Result<()> {
        let ir = &lowered.ir;
        for &id in &self.handles[self.result.len()..] {
            self.leases.entry(id).or_insert_with(|| Leases::new(region, id));
        }
        if !self.has_the_handles_of(ir) {
            let problem = "its execution returns other handles for the new capacities or texture \
                shapes, such as another buffer or a view of another level; compile it again, or \
                return a buffer or a whole texture that is there at every size";
            return Err(Error::invalid("a plan", problem));
        }
        for store in ir.stores.values() {
            if let (Owner::Region(id), Lifetime::Kept) = (store.owner, store.lifetime) {
                region.keep_transient(id)?;
            }
        }
        let mut store_handles = StoreHandles::default();
        let own = |store: StoreId| ResultStorage::Own(ir.stores[store].bytes);
        for ((id, export), (handle, _)) in self.results(ir).zip(&ir.results) {
            match export {
                Export::Region => {}
                &Export::Texture(store) => {
                    let Handle::Texture(TextureHandle { ty, .. }) = *handle else {
                        unreachable!("a handle's type is its resource's")
                    };
                    store_handles.0.insert(store, id);
                    region.export_texture(&self.leases[&id].result, ty, ir.stores[store].desc())?;
                }
                Export::Uniform(bytes) => region.export_uniform(&self.leases[&id].result, bytes),
                &Export::Buffer(ExportedBuffer { store, stride, capacity, .. }) => {
                    // The first handle to a store owns it, and the others are views.
                    store_handles.0.entry(store).or_insert(id);
                    let owner = store_handles.of(ir, store).filter(|&handle| handle != id);
                    let storage = owner.map_or(own(store), ResultStorage::Of);
                    region.export_buffer(
                        &self.leases[&id].result,
                        capacity,
                        stride,
                        storage,
                        shrinking,
                    )?;
                }
            }
        }
        let mut hidden_counters = HashSet::new();
        for (id, export) in self.results(ir) {
            let Export::Buffer(ExportedBuffer { counter: Some(counter), .. }) = *export else {
                continue;
            };
            // The counter gets a hidden handle, unless it lies within a handle that there is already.
            let owner = store_handles.of(ir, counter.store);
            let words_of = |owner| region.capacity(GBuffer::<u32>::new(owner));
            let handle = match owner {
                Some(owner) if words_of(owner)? > counter.word as usize => owner,
                _ => {
                    let (lease, words) =
                        (&self.leases[&id].counter, ir.stores[counter.store].bytes / 4);
                    let storage = owner.map_or(own(counter.store), ResultStorage::Of);
                    region.export_buffer(lease, words, 4, storage, shrinking)?;
                    store_handles.0.entry(counter.store).or_insert(lease.id);
                    hidden_counters.extend(owner.is_none().then_some(lease.id));
                    lease.id
                }
            };
            region.attach_counter(id, handle, counter.word, hidden_counters.contains(&handle))?;
        }
        for (store, usages) in commands::drawn_transients(lowered) {
            if let Some(id) = store_handles.of(ir, store) {
                region.add_usages(GBuffer::<u32>::new(id), usages)?;
            }
        }
        self.store_handles = store_handles;
        Ok(())
    }

    /// Gives the results the host-known lengths of `run`.
    pub(super) fn set_lengths(
        &self,
        region: &mut GBufferRegion,
        ir: &Ir,
        numbers: &Numbers,
        run: Option<&Arc<Signal>>,
    ) -> Result<()> {
        for (id, export) in self.results(ir) {
            if let Export::Buffer(buffer) = export {
                region.set_result_length(id, numbers[buffer.length], run)?;
            }
        }
        Ok(())
    }

    fn results<'a>(&self, ir: &'a Ir) -> impl Iterator<Item = (HandleId, &'a Export)> {
        self.handles.iter().copied().zip(ir.results.iter().map(|(_, export)| export))
    }

    /// Whether the application's handles can stand for the results of `ir`.
    fn has_the_handles_of(&self, ir: &Ir) -> bool {
        let mut first_exports: HashMap<HandleId, &Export> = HashMap::new();
        let agrees = |(&id, (handle, export)): (&HandleId, &(Handle, Export))| match export {
            Export::Region => id == handle.id(),
            _ => self.leases.contains_key(&id),
        };
        let mut texture_handles: HashMap<StoreId, HandleId> = HashMap::new();
        let is_same_view = |(first, (now, export)): (&Handle, &(Handle, Export))| match (first, now)
        {
            (Handle::Texture(first), Handle::Texture(now)) => {
                // Two textures of the application's cannot become one.
                let is_only_handle = !matches!(*export, Export::Texture(store)
                    if *texture_handles.entry(store).or_insert(first.id) != first.id);
                (first.ty, first.selection) == (now.ty, now.selection) && is_only_handle
            }
            _ => discriminant(first) == discriminant(now),
        };
        self.handles.len() == ir.results.len()
            && self.result.iter().zip(&ir.results).all(is_same_view)
            && self.handles.iter().zip(&ir.results).all(agrees)
            // One handle in two places cannot become two different results.
            && self.results(ir).all(|(id, export)| *first_exports.entry(id).or_insert(export) == export)
    }
}

impl Leases {
    fn new(region: &GBufferRegion, id: HandleId) -> Self {
        Self { result: region.lease(id), counter: region.lease(HandleId::new(region.id())) }
    }
}
