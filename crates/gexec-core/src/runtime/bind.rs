//! Bind groups, shared between nodes and remembered across changes of imports.

use super::Compiled;
use super::commands::{self, BoundCommand};
use super::exports::StoreHandles;
use crate::base::FastMap;
use crate::base::error::Result;
use crate::base::texture::ViewDesc;
use crate::codegen::{Arg, Node};
use crate::device::{Bound, Gpu};
use crate::front::resources::Raw;
use crate::ir::{Numbers, StoreId, Value};
use crate::region::{GBufferRegion, REMEMBERED_IMPORTS, SlotContents};
use crate::shader::Binding;

struct Cached<T> {
    object: T,
    /// The last generation in which it is kept.
    expires: usize,
}

type Views = FastMap<(wgpu::Texture, ViewDesc), Cached<wgpu::TextureView>>;

#[derive(Default)]
pub(super) struct Bindings {
    /// The bind groups of all dispatches in order, as many for each as its pipeline has layouts.
    groups: Vec<wgpu::BindGroup>,
    /// The index of each node's first group.
    first_groups: Vec<usize>,
    /// The sizes that were bound, for those that follow a length.
    measured: FastMap<Value, u64>,
    cache: FastMap<(wgpu::BindGroupLayout, Vec<Bound>), Cached<wgpu::BindGroup>>,
    views: Views,
    /// By their positions in the order.
    commands: FastMap<usize, BoundCommand>,
    /// How often the plan has been bound.
    generation: usize,
}

impl Bindings {
    /// Whether the bound sizes are right for a run with these `numbers`.
    pub(super) fn fit(&self, numbers: &Numbers) -> bool {
        self.measured.iter().all(|(&value, &bytes)| numbers[value] == bytes)
    }

    /// The groups of all dispatches of the node at this `position` of the order, and of those after it.
    pub(super) fn groups_from(&self, position: usize) -> &[wgpu::BindGroup] {
        &self.groups[self.first_groups[position]..]
    }

    /// The resources of the command at this `position` of the order.
    pub(super) fn command_at(&self, position: usize) -> &BoundCommand {
        &self.commands[&position]
    }

    /// Finds or makes the groups, and tells how many it made.
    pub(super) fn bind(
        &mut self,
        region: &GBufferRegion,
        compiled: &Compiled,
        store_handles: &StoreHandles,
        numbers: &Numbers,
    ) -> Result<u64> {
        self.generation += 1;
        let known = self.cache.len();
        let mut finder = ResourceFinder {
            region,
            compiled,
            store_handles,
            numbers,
            measured: FastMap::default(),
            may_return: false,
            views: std::mem::take(&mut self.views),
            generation: self.generation,
        };
        let gpu = region.gpu();
        let groups =
            gpu.scoped(|| "binding a plan".to_owned(), || self.groups_for(gpu, &mut finder));
        // A failed bind group is an invalid object, which must not be found again.
        self.groups = groups.flatten().inspect_err(|_| self.cache.clear())?;
        (self.measured, self.views) = (finder.measured, finder.views);
        self.views.retain(|_, cached| cached.expires >= self.generation);
        let created = self.cache.len() - known;
        self.cache.retain(|_, cached| cached.expires >= self.generation);
        Ok(created as u64)
    }

    fn groups_for(
        &mut self,
        gpu: &Gpu,
        finder: &mut ResourceFinder<'_>,
    ) -> Result<Vec<wgpu::BindGroup>> {
        let compiled = finder.compiled;
        let mut groups = Vec::with_capacity(compiled.prepared.len());
        self.first_groups.clear();
        for (position, (node, prepared)) in compiled.nodes().zip(&compiled.prepared).enumerate() {
            self.first_groups.push(groups.len());
            let Some(pipeline) = &prepared.pipeline else {
                self.commands.entry(position).or_default().raw = finder.raw_resources(node)?;
                continue;
            };
            let layouts_of = |dispatch| pipeline.layouts.iter().map(move |each| (dispatch, each));
            for (dispatch, (group, layout)) in node.dispatches().flat_map(layouts_of) {
                let members =
                    || node.bindings(dispatch).filter(|(binding, _)| binding.group == *group);
                finder.may_return = false;
                let bound = members()
                    .map(|(binding, &arg)| finder.resolve(arg, binding.min_bytes))
                    .collect::<Result<_>>()?;
                let cached =
                    self.cache.entry((layout.clone(), bound)).or_insert_with_key(|(_, bound)| {
                        let entry =
                            |((binding, _), bound): ((&Binding, _), _)| wgpu::BindGroupEntry {
                                binding: binding.index,
                                resource: Bound::resource(bound),
                            };
                        let entries: Vec<_> = members().zip(bound).map(entry).collect();
                        let descriptor = wgpu::BindGroupDescriptor {
                            label: Some(&prepared.name),
                            layout,
                            entries: &entries,
                        };
                        Cached { object: gpu.device().create_bind_group(&descriptor), expires: 0 }
                    });
                cached.expires =
                    self.generation + if finder.may_return { REMEMBERED_IMPORTS } else { 0 };
                groups.push(cached.object.clone());
            }
        }
        Ok(groups)
    }
}

struct ResourceFinder<'a> {
    region: &'a GBufferRegion,
    compiled: &'a Compiled,
    store_handles: &'a StoreHandles,
    numbers: &'a Numbers,
    measured: FastMap<Value, u64>,
    /// Whether the group has an import or a size that the application may switch back to.
    may_return: bool,
    views: Views,
    generation: usize,
}

impl ResourceFinder<'_> {
    /// What stands behind each argument of a command.
    fn raw_resources(&mut self, node: &Node) -> Result<Vec<Raw>> {
        let find = |&arg: &Arg| match arg {
            Arg::Texture { store, .. } => self.texture(store).cloned().map(Raw::Texture),
            _ => self.resolve(arg, 0).map(Raw::Other),
        };
        let raw = node.first.args.iter().map(find).collect::<Result<Vec<_>>>()?;
        commands::check_usages(&self.compiled.lowered.ir, node.op, &raw).map(|()| raw)
    }

    fn texture(&self, store: StoreId) -> Result<&wgpu::Texture> {
        match self.store_handles.of(&self.compiled.lowered.ir, store) {
            Some(id) => Ok(&self.region.texture_slot(id)?.texture),
            None => Ok(self.compiled.pooled_texture(store)),
        }
    }

    fn resolve(&mut self, arg: Arg, min_bytes: u64) -> Result<Bound> {
        let Compiled { lowered, params, status, .. } = self.compiled;
        let (buffer, offset, bytes) = match arg {
            Arg::Buffer { store, offset: window, bytes: size } => {
                let bytes = self.numbers[size];
                if lowered.ir.values.as_constant(size).is_none() {
                    self.measured.insert(size, bytes);
                    self.may_return = true;
                }
                let (buffer, offset) = match self.store_handles.of(&lowered.ir, store) {
                    Some(id) => {
                        self.may_return |= self.region.is_imported(id)?;
                        self.region.backing(id).map(|backing| (&backing.buffer, backing.offset))?
                    }
                    None => (self.compiled.pooled(store), 0),
                };
                // wgpu binds no empty range. A node whose buffer is empty is not dispatched anyway.
                (buffer, offset + window, bytes.max(min_bytes))
            }
            Arg::Status => {
                let status =
                    status.as_ref().expect("a plan with a node that reports has status words");
                (status, 0, status.size())
            }
            Arg::Uniform(id) => params.place(lowered, id),
            Arg::Texture { store, view } => return self.view(store, view).map(Bound::Texture),
            Arg::Sampler(id) => match &self.region.slot(id)?.contents {
                SlotContents::Sampler { sampler, .. } => {
                    return Ok(Bound::Sampler(sampler.clone()));
                }
                _ => unreachable!("a handle's type is its resource's"),
            },
        };
        Ok(Bound::Buffer { buffer: buffer.clone(), offset, bytes })
    }

    fn view(&mut self, store: StoreId, view: ViewDesc) -> Result<wgpu::TextureView> {
        let texture = &self.texture(store)?.clone();
        self.may_return = true;
        let new = || Cached { object: view.create(texture), expires: 0 };
        let cached = self.views.entry((texture.clone(), view)).or_insert_with(new);
        cached.expires = self.generation + REMEMBERED_IMPORTS;
        Ok(cached.object.clone())
    }
}
