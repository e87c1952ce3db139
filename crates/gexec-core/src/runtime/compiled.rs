//! A lowered plan with its schedule, pipelines and scratch buffers.

use std::sync::Arc;

use wgpu::BufferUsages;

use super::bind::Bindings;
use super::exports::StoreHandles;
use super::params::ParamBuffer;
use crate::base::FastMap;
use crate::base::arena::Arena;
use crate::base::error::Result;
use crate::codegen::{Lowered, Node};
use crate::device::{Gpu, Pipeline, PipelineRequest};
use crate::front::graph::Signature;
use crate::ir::{Label, Launch, Numbers, StoreId};
use crate::region::{GBufferRegion, allocate};
use crate::schedule::{Schedule, ScratchId};

/// What the device needs to run one node.
pub(super) struct Dispatch {
    pub(super) pipeline: Arc<Pipeline>,
    pub(super) name: Arc<str>,
}

pub(crate) struct Compiled {
    pub(crate) lowered: Arc<Lowered>,
    pub(crate) schedule: Schedule,
    pub(super) signature: Signature,
    /// One for each step of the schedule's order.
    pub(super) dispatches: Vec<Dispatch>,
    pool: Arena<ScratchId, wgpu::Buffer>,
    pub(super) params: ParamBuffer,
    /// `None` if a run has nothing to report.
    pub(super) status: Option<wgpu::Buffer>,
    pub(super) bindings: Bindings,
    pub(super) buffers_created: u64,
}

impl Compiled {
    /// Shares those scratch buffers of an `earlier` form of the plan that fit.
    pub(super) fn new(
        gpu: &Gpu,
        lowered: Lowered,
        signature: Signature,
        earlier: Option<&Self>,
    ) -> Result<Self> {
        let schedule = Schedule::new(&lowered.steps, &lowered.ir.resources(), &lowered.cycles);
        let dispatches = dispatches(gpu, &lowered, &schedule)?;
        let earlier = earlier.into_iter().flat_map(|earlier| earlier.pool.values());
        let (pool, fresh_buffers) = allocate_pool(gpu, &lowered, &schedule, earlier)?;
        let status_bytes = 4 * lowered.status_words as u64;
        let status = (status_bytes > 0).then(|| {
            allocate(gpu, status_bytes, BufferUsages::empty(), || "gexec status".to_owned())
        });
        Ok(Self {
            params: ParamBuffer::new(gpu, &lowered)?,
            buffers_created: fresh_buffers + 1 + u64::from(status.is_some()),
            status: status.transpose()?,
            lowered: Arc::new(lowered),
            schedule,
            signature,
            dispatches,
            pool,
            bindings: Bindings::default(),
        })
    }

    /// The nodes in the order in which they run.
    pub(super) fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.schedule.order.iter().map(|&step| &self.lowered.nodes[step])
    }

    /// The node at this `position` of the order.
    pub(super) fn node_at(&self, position: usize) -> &Node {
        &self.lowered.nodes[self.schedule.order[position]]
    }

    /// The buffer of a scratch store that a node uses.
    pub(super) fn pooled(&self, store: StoreId) -> &wgpu::Buffer {
        let buffer = self.schedule.pool.buffer_of[self.lowered.ir.stores[store].resource];
        &self.pool[buffer.expect("a used transient has a buffer")]
    }

    /// Finds or makes the bind groups for `region` as it is, and tells how many it made.
    pub(super) fn bind(
        &mut self,
        region: &GBufferRegion,
        store_handles: &StoreHandles,
        numbers: &Numbers,
    ) -> Result<u64> {
        let mut bindings = std::mem::take(&mut self.bindings);
        let created = bindings.bind(region, self, store_handles, numbers);
        self.bindings = bindings;
        created
    }
}

/// The name and the pipeline of each node, in the order in which they run.
fn dispatches(gpu: &Gpu, lowered: &Lowered, schedule: &Schedule) -> Result<Vec<Dispatch>> {
    let mut names: FastMap<Label, Arc<str>> = FastMap::default();
    let (mut requests, mut request_by_variant) = (Vec::new(), FastMap::default());
    let mut named = Vec::with_capacity(schedule.order.len());
    for node in schedule.order.iter().map(|&step| &lowered.nodes[step]) {
        let (label, variant) = (lowered.op(node).label, &node.variant);
        let name = names.entry(label).or_insert_with(|| lowered.ir.labels.path(label).into());
        let request = *request_by_variant.entry(variant.serial).or_insert_with(|| {
            requests.push(PipelineRequest {
                name: name.clone(),
                variant,
                shader: Some(&node.shader),
            });
            requests.len() - 1
        });
        named.push((name.clone(), request));
    }
    let pipelines = gpu.pipelines().get_all(gpu, &requests)?;
    let dispatch =
        |(name, request): (_, usize)| Dispatch { pipeline: pipelines[request].clone(), name };
    Ok(named.into_iter().map(dispatch).collect())
}

/// The scratch buffers, and how many of them are new.
fn allocate_pool<'a>(
    gpu: &Gpu,
    lowered: &Lowered,
    schedule: &Schedule,
    earlier: impl Iterator<Item = &'a wgpu::Buffer>,
) -> Result<(Arena<ScratchId, wgpu::Buffer>, u64)> {
    let (ir, pool) = (&lowered.ir, &schedule.pool);
    let buffer_of = |store: StoreId| pool.buffer_of[ir.stores[store].resource];
    let mut usages = Arena::filled(pool.sizes.len(), BufferUsages::empty());
    for node in lowered.nodes.values() {
        if let Launch::Indirect(arguments) = node.launch {
            buffer_of(arguments)
                .into_iter()
                .for_each(|buffer| usages[buffer] = BufferUsages::INDIRECT);
        }
    }
    // A buffer is named after the store that decides its size.
    let mut names = Arena::filled(pool.sizes.len(), None);
    for (id, store) in ir.stores.iter() {
        if let Some(buffer) =
            buffer_of(id).filter(|&buffer| store.bytes.max(16) == pool.sizes[buffer])
        {
            names[buffer] = Some(id);
        }
    }
    let mut unused: FastMap<(u64, BufferUsages), Vec<&wgpu::Buffer>> = FastMap::default();
    for buffer in earlier {
        unused
            .entry((buffer.size(), buffer.usage() & BufferUsages::INDIRECT))
            .or_default()
            .push(buffer);
    }
    let mut created = 0;
    let buffers = pool.sizes.iter().map(|(id, &bytes)| {
        if let Some(buffer) = unused.get_mut(&(bytes, usages[id])).and_then(Vec::pop) {
            return Ok(buffer.clone());
        }
        created += 1;
        let name = || names[id].map(|store| ir.name_of(store)).unwrap_or_default();
        allocate(gpu, bytes, usages[id], || format!("the transient `{}`", name()))
    });
    Ok((buffers.collect::<Result<_>>()?, created))
}
