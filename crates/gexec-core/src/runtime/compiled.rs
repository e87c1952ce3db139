//! A lowered plan with its schedule, pipelines and scratch buffers.

use std::sync::Arc;

use wgpu::BufferUsages;

use super::bind::Bindings;
use super::commands::{self, PassCounts};
use super::exports::StoreHandles;
use super::params::ParamBuffer;
use super::scratch_reuse::{self, Supply};
use super::texture_pool::TexturePool;
use crate::base::arena::Arena;
use crate::base::error::Result;
use crate::base::{FastMap, FastSet};
use crate::codegen::{Lowered, Node};
use crate::device::{Gpu, Pipeline, PipelineRequest};
use crate::front::graph::Signature;
use crate::ir::{Label, Launch, Numbers, StoreId};
use crate::region::{GBufferRegion, allocate};
use crate::schedule::{Schedule, ScratchId, StepId};

/// The usages of each scratch buffer that is dispatched or drawn from.
const DRAWN_FROM: BufferUsages =
    BufferUsages::INDIRECT.union(BufferUsages::VERTEX).union(BufferUsages::INDEX);

/// What the device needs to run one node.
pub(super) struct PreparedNode {
    /// `None` for a command.
    pub(super) pipeline: Option<Arc<Pipeline>>,
    pub(super) name: Arc<str>,
}

pub(crate) struct Compiled {
    pub(crate) lowered: Arc<Lowered>,
    pub(crate) schedule: Schedule,
    pub(super) signature: Signature,
    /// One for each step of the schedule's order.
    pub(super) prepared: Vec<PreparedNode>,
    pool: Arena<ScratchId, wgpu::Buffer>,
    textures: TexturePool,
    pub(super) passes: PassCounts,
    pub(super) params: ParamBuffer,
    /// `None` if a run has nothing to report.
    pub(super) status: Option<wgpu::Buffer>,
    pub(super) bindings: Bindings,
    pub(super) buffers_created: u64,
}

impl Compiled {
    /// Shares those buffers of an `earlier` form of the plan that fit.
    pub(super) fn new(
        gpu: &Gpu,
        lowered: Lowered,
        signature: Signature,
        earlier: Option<&Self>,
    ) -> Result<Self> {
        let schedule = Schedule::new(&lowered.steps, &lowered.ir.resources(), &lowered.cycles);
        let passes = PassCounts::new(gpu, &lowered, &schedule)?;
        let earlier_textures = earlier.map(|earlier| &earlier.textures);
        let textures = TexturePool::new(gpu, &lowered.ir, &schedule.pool, earlier_textures)?;
        let prepared = prepare(gpu, &lowered, schedule.order.iter().copied())?;
        let earlier_pool = earlier.into_iter().flat_map(|earlier| earlier.pool.values());
        let (pool, fresh_buffers) = allocate_pool(gpu, &lowered, &schedule, earlier_pool)?;
        let params = ParamBuffer::new(gpu, &lowered, earlier.map(|earlier| &earlier.params))?;
        let has_new_params = !earlier.is_some_and(|it| it.params.shares_buffer_with(&params));
        let (status, has_new_status) = status_buffer(gpu, &lowered, earlier)?;
        Ok(Self {
            params,
            buffers_created: fresh_buffers
                + textures.created
                + u64::from(has_new_params)
                + u64::from(has_new_status),
            status,
            lowered: Arc::new(lowered),
            schedule,
            signature,
            prepared,
            pool,
            textures,
            passes,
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

    /// The texture of a scratch store that a node uses.
    pub(super) fn pooled_texture(&self, store: StoreId) -> &wgpu::Texture {
        let texture = self.schedule.pool.texture_of[self.lowered.ir.stores[store].resource];
        &self.textures.textures[texture.expect("a used transient has a texture")]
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

/// The buffer for the status words if the plan has any, and whether it is new.
fn status_buffer(
    gpu: &Gpu,
    lowered: &Lowered,
    earlier: Option<&Compiled>,
) -> Result<(Option<wgpu::Buffer>, bool)> {
    let bytes = 4 * lowered.status_words as u64;
    match earlier.filter(|earlier| earlier.lowered.status_words == lowered.status_words) {
        Some(earlier) => Ok((earlier.status.clone(), false)),
        None if bytes == 0 => Ok((None, false)),
        None => {
            let buffer = allocate(gpu, bytes, BufferUsages::empty(), || "gexec status".to_owned())?;
            Ok((Some(buffer), true))
        }
    }
}

/// The name and the pipeline of each node, in the order in which they run.
fn prepare(
    gpu: &Gpu,
    lowered: &Lowered,
    order: impl Iterator<Item = StepId>,
) -> Result<Vec<PreparedNode>> {
    let mut names: FastMap<Label, Arc<str>> = FastMap::default();
    let (mut requests, mut request_by_variant) = (Vec::new(), FastMap::default());
    let mut named = Vec::with_capacity(lowered.nodes.len());
    for node in order.map(|step| &lowered.nodes[step]) {
        let label = lowered.op(node).label;
        let name = names.entry(label).or_insert_with(|| lowered.ir.labels.path(label).into());
        let Some(variant) = &node.variant else {
            named.push((name.clone(), None));
            continue;
        };
        let request = *request_by_variant.entry(variant.serial).or_insert_with(|| {
            requests.push(PipelineRequest {
                name: name.clone(),
                variant,
                shader: node.shader.as_ref(),
            });
            requests.len() - 1
        });
        named.push((name.clone(), Some(request)));
    }
    let pipelines = gpu.pipelines().get_all(gpu, &requests)?;
    let with_pipeline = |(name, request): (_, Option<usize>)| PreparedNode {
        pipeline: request.map(|request| pipelines[request].clone()),
        name,
    };
    Ok(named.into_iter().map(with_pipeline).collect())
}

/// Makes the pipelines of all nodes, which the device then keeps.
pub(super) fn make_pipelines(gpu: &Gpu, lowered: &Lowered) -> Result<()> {
    prepare(gpu, lowered, lowered.nodes.ids()).map(drop)
}

/// Makes the pipelines of all nodes of several `plans`, in parallel.
pub(super) fn make_pipelines_of_all<'a>(
    gpu: &Gpu,
    plans: impl Iterator<Item = &'a Lowered>,
) -> Result<()> {
    let (mut requests, mut seen) = (Vec::new(), FastSet::default());
    for lowered in plans {
        for node in lowered.nodes.values() {
            let Some(variant) = node.variant.as_ref().filter(|it| seen.insert(it.serial)) else {
                continue;
            };
            let name = lowered.ir.labels.path(lowered.op(node).label).into();
            requests.push(PipelineRequest { name, variant, shader: node.shader.as_ref() });
        }
    }
    gpu.pipelines().get_all(gpu, &requests).map(drop)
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
        if let Launch::Indirect(arguments) = node.first.launch {
            buffer_of(arguments).into_iter().for_each(|buffer| usages[buffer] = DRAWN_FROM);
        }
    }
    for buffer in commands::drawn_transients(lowered).filter_map(|(store, _)| buffer_of(store)) {
        usages[buffer] = DRAWN_FROM;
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
    let supplies = scratch_reuse::choose(gpu, &pool.sizes, &usages, earlier);
    let mut created = 0;
    let buffers = supplies.iter().map(|(id, supply)| {
        let bytes = match supply {
            Supply::Earlier(buffer) => return Ok(buffer.clone()),
            &Supply::New { bytes } => bytes,
        };
        created += 1;
        let name = || names[id].map(|store| ir.name_of(store)).unwrap_or_default();
        allocate(gpu, bytes, usages[id], || format!("the transient `{}`", name()))
    });
    Ok((buffers.collect::<Result<_>>()?, created))
}
