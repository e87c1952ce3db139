//! Puts a plan's result into the region.
//!
//! Lowering again makes new handles, but the user holds those of the first time. So results are
//! matched by their place in the layout.

use std::collections::HashMap;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::graph::{Export, Lowered, Origin};
use crate::handle::HandleId;
use crate::plan::Lifetime;
use crate::region::{BufferKind, BufferShape, GBufferRegion};

/// The handles under which the region holds the stores that outlive a run.
#[derive(Debug, Default)]
pub(super) struct Homes(HashMap<usize, HandleId>);

impl Homes {
    pub(super) fn of(&self, lowered: &Lowered, store: usize) -> Option<HandleId> {
        match (lowered.stores[store].origin, lowered.stores[store].lifetime) {
            (_, Lifetime::Scratch) => None,
            (Origin::Region(id), _) => Some(id),
            _ => self.0.get(&store).copied(),
        }
    }
}

/// One handle of the result.
#[derive(Debug)]
struct Place {
    id: HandleId,
    is_made: bool,
    /// For its counter, which the user holds no handle of.
    counter: HandleId,
    /// The region frees it when this is gone.
    owner: Arc<()>,
}

#[derive(Debug)]
pub(super) struct Exports {
    /// The execution's results, and then the taps.
    places: Vec<Place>,
}

impl Exports {
    pub(super) fn new(region: &GBufferRegion, lowered: &Lowered) -> Self {
        let owner = Arc::<()>::default();
        let places = lowered.results.iter().map(|(handle, export)| Place {
            id: handle.id(),
            is_made: !matches!(export, Export::Region),
            counter: HandleId::new(region.id()),
            owner: owner.clone(),
        });
        Self { places: places.collect() }
    }

    pub(super) fn add_tap(&mut self, id: HandleId) {
        let counter = HandleId::new(id.region);
        self.places.push(Place { id, is_made: true, counter, owner: Arc::default() });
    }

    pub(super) fn remove_tap(&mut self, id: HandleId) {
        self.places.retain(|place| place.id != id);
    }

    pub(super) fn publish(&self, region: &mut GBufferRegion, lowered: &Lowered) -> Result<Homes> {
        let is_same =
            |(place, (handle, export)): (&Place, &(crate::handle::Handle, Export))| match export {
                Export::Region => place.id == handle.id(),
                _ => place.is_made,
            };
        if self.places.len() != lowered.results.len()
            || !self.places.iter().zip(&lowered.results).all(is_same)
        {
            let problem =
                "its execution returns other handles for the new capacities; compile it again";
            return Err(Error::invalid("a plan", problem));
        }
        for store in &lowered.stores {
            if let (Origin::Region(id), Lifetime::Kept) = (store.origin, store.lifetime) {
                region.keep_transient(id)?;
            }
        }
        let mut homes = Homes::default();
        let results = || self.places.iter().zip(lowered.results.iter().map(|(_, export)| export));
        // The user's handles own the storage before any hidden one does.
        for (place, export) in results() {
            if let Export::Buffer { store, .. } = *export {
                homes.0.entry(store).or_insert(place.id);
            }
        }
        let shape = |capacity, stride| BufferShape::new(BufferKind::Exported, capacity, stride);
        for (place, export) in results() {
            match *export {
                Export::Region => {}
                Export::Uniform(ref bytes) => region.export_uniform(&place.owner, place.id, bytes),
                Export::Buffer { store, stride, capacity, counter, .. } => {
                    let home = homes.of(lowered, store).filter(|&home| home != place.id);
                    region.export_buffer(
                        &place.owner,
                        place.id,
                        &shape(capacity, stride),
                        home,
                        lowered.stores[store].bytes,
                    )?;
                    if let Some((store, _)) =
                        counter.filter(|&(store, _)| homes.of(lowered, store).is_none())
                    {
                        let bytes = lowered.stores[store].bytes;
                        region.export_buffer(
                            &place.owner,
                            place.counter,
                            &shape(bytes / 4, 4),
                            None,
                            bytes,
                        )?;
                        homes.0.insert(store, place.counter);
                    }
                }
            }
        }
        for (place, export) in results() {
            if let Export::Buffer { counter: Some((store, word)), .. } = *export
                && let Some(counter) = homes.of(lowered, store)
            {
                region.attach_counter(place.id, counter, word)?;
            }
        }
        Ok(homes)
    }

    /// Gives the results the host-known lengths of a run.
    pub(super) fn set_lengths(
        &self,
        region: &mut GBufferRegion,
        lowered: &Lowered,
        numbers: &[u64],
    ) -> Result<()> {
        for (place, (_, export)) in self.places.iter().zip(&lowered.results) {
            if let Export::Buffer { capacity, length, .. } = *export {
                region.buffer_slot_mut(place.id)?.length = length.of(numbers).min(capacity);
            }
        }
        Ok(())
    }

    /// The handles through which the region's reads reach `store`.
    pub(super) fn views_of<'a>(
        &'a self,
        lowered: &'a Lowered,
        store: usize,
    ) -> impl Iterator<Item = HandleId> + 'a {
        self.places.iter().zip(&lowered.results).filter_map(move |(place, (_, export))| {
            matches!(*export, Export::Buffer { store: own, .. } if own == store).then_some(place.id)
        })
    }
}
