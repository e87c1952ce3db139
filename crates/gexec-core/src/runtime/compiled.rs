//! A lowered graph with its schedule, pipelines and scratch buffers.

use std::collections::HashMap;
use std::sync::Arc;

use wgpu::BufferUsages;

use super::params::Params;
use super::pipelines::Pipeline;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::graph::{Arg, Label, Launch, Lowered, Node};
use crate::plan::Schedule;
use crate::region::{GBufferRegion, allocate};

/// One node that runs.
pub(super) struct Dispatch {
    pub(super) pipeline: Arc<Pipeline>,
    pub(super) name: Arc<str>,
}

pub(crate) struct Compiled {
    pub(crate) lowered: Arc<Lowered>,
    pub(crate) schedule: Schedule,
    /// One for each step of the schedule's order.
    pub(super) dispatches: Vec<Dispatch>,
    pub(super) pool: Vec<wgpu::Buffer>,
    pub(super) params: Params,
    /// `None` if no node that runs reports anything.
    pub(super) status: Option<wgpu::Buffer>,
    pub(super) buffers_created: u64,
}

impl Compiled {
    /// Takes over those of the `earlier` scratch buffers that fit.
    pub(super) fn new(gpu: &Gpu, lowered: Lowered, earlier: &[wgpu::Buffer]) -> Result<Self> {
        let schedule = Schedule::new(&lowered.steps, &lowered.resources());
        let live = || schedule.order.iter().map(|&step| &lowered.nodes[step]);
        let mut names: HashMap<Label, Arc<str>> = HashMap::new();
        let dispatches = live().map(|node| {
            let name = names
                .entry(node.label)
                .or_insert_with(|| lowered.labels.path(node.label).into())
                .clone();
            Ok(Dispatch {
                pipeline: gpu.pipelines().get(gpu, &name, &node.shader, &node.variant)?,
                name,
            })
        });
        let dispatches = dispatches.collect::<Result<_>>()?;
        let pool = allocate_pool(gpu, &lowered, &schedule, earlier)?;
        let params = Params::new(gpu, &lowered, live())?;
        let reports = live().any(|node| node.args.iter().any(|arg| matches!(arg, Arg::Status)));
        let status_bytes = 4 * u64::from(lowered.status.words());
        let status = reports.then(|| {
            allocate(gpu, status_bytes, BufferUsages::empty(), || "gexec status".to_owned())
        });
        let fresh = pool.iter().filter(|buffer| !earlier.contains(buffer)).count();
        let buffers_created = fresh as u64 + 1 + u64::from(reports);
        Ok(Self {
            lowered: Arc::new(lowered),
            schedule,
            dispatches,
            pool,
            params,
            status: status.transpose()?,
            buffers_created,
        })
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.schedule.order.iter().map(|&step| &self.lowered.nodes[step])
    }

    /// The buffer of a scratch store that a node uses.
    pub(super) fn pooled(&self, store: usize) -> &wgpu::Buffer {
        &self.pool[self.schedule.pool.buffer_of[store].expect("a used transient has a buffer")]
    }

    /// Whether lowering again would give the same graph.
    pub(super) fn fits(&self, region: &GBufferRegion) -> bool {
        let (mut resources, mut identities) = (HashMap::new(), HashMap::new());
        self.lowered.signature.iter().enumerate().all(|(index, (id, shape, resource))| {
            let (Ok(slot), Ok(identity)) = (region.slot(*id), region.identity(*id)) else {
                return false;
            };
            // The same handles must share a wgpu resource as before.
            let shares_with =
                resource.map_or(index, |resource| *resources.entry(resource).or_insert(index));
            slot.resource.shape() == *shape
                && *identities.entry(identity).or_insert(index) == shares_with
        })
    }
}

fn allocate_pool(
    gpu: &Gpu,
    lowered: &Lowered,
    schedule: &Schedule,
    earlier: &[wgpu::Buffer],
) -> Result<Vec<wgpu::Buffer>> {
    let pool = &schedule.pool;
    let mut usages = vec![BufferUsages::empty(); pool.sizes.len()];
    for &step in &schedule.order {
        if let Launch::Indirect(store) = lowered.nodes[step].launch {
            pool.buffer_of[store]
                .into_iter()
                .for_each(|buffer| usages[buffer] = BufferUsages::INDIRECT);
        }
    }
    let mut largest_store = vec![0; pool.sizes.len()];
    for (store, &buffer) in pool.buffer_of.iter().enumerate() {
        if let Some(buffer) =
            buffer.filter(|&buffer| lowered.stores[store].bytes.max(16) == pool.sizes[buffer])
        {
            largest_store[buffer] = store;
        }
    }
    let mut spare: HashMap<(u64, BufferUsages), Vec<&wgpu::Buffer>> = HashMap::new();
    for buffer in earlier {
        spare
            .entry((buffer.size(), buffer.usage() & BufferUsages::INDIRECT))
            .or_default()
            .push(buffer);
    }
    let buffers = pool.sizes.iter().zip(usages).zip(largest_store).map(
        |((&bytes, usages), store)| match spare.get_mut(&(bytes, usages)).and_then(Vec::pop) {
            Some(buffer) => Ok(buffer.clone()),
            None => allocate(gpu, bytes, usages, || {
                format!("the transient `{}`", lowered.name_of(store))
            }),
        },
    );
    buffers.collect()
}
