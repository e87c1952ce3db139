//! What the closure of a recorded node is given.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Mutex;

use crate::base::element::{GStruct, stride_of};
use crate::base::error::{Error, Result};
use crate::base::handle::texel::Format;
use crate::base::handle::{GBuffer, GTexture, GUniform, Handle, TextureHandle};
use crate::base::sync::lock;
use crate::base::texture::{Layers, ViewDesc};
use crate::device::{Bound, Gpu};
use crate::front::layout::{GLayout, Visitor};
use crate::ir::{Amount, DeclaredUse, Ir, Numbers, Operand};

type Record = dyn Fn(&mut wgpu::CommandEncoder, &Resources<'_>) -> Result<()> + Send + Sync;

/// The closure of a recorded node.
pub(crate) struct Recorder(pub(crate) Box<Record>);

/// What stands behind one declared handle.
pub(crate) enum Raw {
    Texture(wgpu::Texture),
    Other(Bound),
}

/// The views and bind groups that one node has asked for.
#[derive(Default)]
pub(crate) struct NodeCache {
    /// The flag is set for an attachment.
    views: Recent<(wgpu::Texture, ViewDesc, bool), wgpu::TextureView>,
    groups: Recent<(wgpu::BindGroupLayout, Vec<Bound>), wgpu::BindGroup>,
}

/// The wgpu resources behind the handles that a [recorded node](crate::NodeBuilder) has declared.
///
/// They can change from run to run, so ask for them in each. Views and bind groups are cached.
pub struct Resources<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) node: &'a str,
    pub(crate) ir: &'a Ir,
    pub(crate) numbers: &'a Numbers,
    pub(crate) uses: &'a [DeclaredUse],
    /// One for each of `uses`.
    pub(crate) raw: &'a [Raw],
    pub(crate) cache: &'a NodeCache,
}

impl<'a> Resources<'a> {
    /// The range of a wgpu buffer that holds the capacity of `buffer`, or one item if that is zero. The
    /// wgpu buffer may be larger, and the items past the length of a transient hold anything.
    pub fn buffer<T: GStruct>(&self, buffer: GBuffer<T>) -> Result<wgpu::BufferSlice<'a>> {
        self.slice(Handle::Buffer { id: buffer.id, stride: stride_of::<T>() })
    }

    /// The length of `buffer` in this run. It is an error if only the GPU knows it.
    pub fn len<T: GStruct>(&self, buffer: GBuffer<T>) -> Result<u32> {
        let (used, _) = self.find(Handle::Buffer { id: buffer.id, stride: stride_of::<T>() })?;
        let Operand::Buffer(operand) = used.operand else { unreachable!("it is a buffer's") };
        let Amount::Host(items) = operand.length else {
            let problem = "its length is on the GPU; put that into indirect arguments with \
                           `Graph::store_len`";
            return Err(self.invalid(format!("`{}`: {problem}", used.name)));
        };
        let items = self.numbers[items] * u64::from(operand.stride) / u64::from(stride_of::<T>());
        u32::try_from(items).map_err(|_| {
            self.invalid(format!("`{}`: its length passes `u32::MAX`; split it", used.name))
        })
    }

    /// The range of a uniform buffer that holds `uniform` as it was when the run was encoded.
    pub fn uniform<T: GStruct>(&self, uniform: GUniform<T>) -> Result<wgpu::BufferSlice<'a>> {
        self.slice(Handle::Uniform(uniform.id))
    }

    /// The wgpu texture behind `texture`. For a view, that is still the whole texture.
    pub fn texture<F: Format, const D: usize>(
        &self,
        texture: GTexture<F, D>,
    ) -> Result<&'a wgpu::Texture> {
        Ok(self.find_view(texture.untyped(), false)?.0)
    }

    /// A view of `texture` for a shader to bind. It may be any part of a declared texture.
    pub fn view<F: Format, const D: usize>(
        &self,
        texture: GTexture<F, D>,
    ) -> Result<wgpu::TextureView> {
        self.cached_view(texture.untyped(), false)
    }

    /// A view of `texture` for a render pass to draw or resolve to, with both depth and stencil if it
    /// has them. It is one layer of one level of a declared texture.
    ///
    /// A colour must be declared as written. A depth that is declared with
    /// [`reads`](crate::NodeBuilder::reads) can be a read-only attachment.
    pub fn attachment<F: Format, const D: usize>(
        &self,
        texture: GTexture<F, D>,
    ) -> Result<wgpu::TextureView> {
        self.cached_view(texture.untyped(), true)
    }

    /// A bind group with the declared `handles` at the bindings 0, 1, 2 and so on. A buffer is bound
    /// with its capacity, and a [`GLength`](crate::GLength) as a uniform `u32`.
    ///
    /// The node keeps its last 64 groups, so in the steady state this creates none.
    pub fn bind_group(
        &self,
        layout: &wgpu::BindGroupLayout,
        handles: &impl GLayout,
    ) -> Result<wgpu::BindGroup> {
        let bind = |handle| match handle {
            Handle::Texture(texture) => self.cached_view(texture, false).map(Bound::Texture),
            _ => self.find(handle).map(|(_, bound)| bound.clone()),
        };
        let bound = Visitor::of(handles).handles.into_iter().map(bind).collect::<Result<_>>()?;
        self.cache.groups.get_or_make((layout.clone(), bound), |(_, bound)| {
            let entry = |(binding, bound)| wgpu::BindGroupEntry {
                binding,
                resource: Bound::resource(bound),
            };
            let entries = &Vec::from_iter((0..).zip(bound).map(entry));
            let descriptor = wgpu::BindGroupDescriptor { label: Some(self.node), layout, entries };
            self.gpu.scoped(
                || format!("a bind group of node `{}`", self.node),
                || self.gpu.device().create_bind_group(&descriptor),
            )
        })
    }

    fn slice(&self, handle: Handle) -> Result<wgpu::BufferSlice<'a>> {
        match self.find(handle)?.1 {
            Bound::Buffer { buffer, offset, bytes } => Ok(buffer.slice(*offset..offset + bytes)),
            _ => unreachable!("a handle's type is its resource's"),
        }
    }

    /// The declaration of `handle`, which is no texture. A cast of a buffer stands for that buffer.
    fn find(&self, handle: Handle) -> Result<(&'a DeclaredUse, &'a Bound)> {
        let matching = self.uses.iter().zip(self.raw).filter_map(|(used, raw)| {
            let is_match = match (used.handle, handle) {
                (Handle::Buffer { id, .. }, Handle::Buffer { id: wanted, .. }) => id == wanted,
                (declared, wanted) => declared == wanted,
            };
            match raw {
                Raw::Other(bound) if is_match => Some((used, bound)),
                _ => None,
            }
        });
        // Gated arguments are a copy, which must be found even if the original is declared too.
        let found = matching.min_by_key(|(used, _)| !used.is_gated_copy);
        found.ok_or_else(|| self.undeclared("a handle that it has not declared"))
    }

    fn find_view(
        &self,
        handle: TextureHandle,
        must_be_written: bool,
    ) -> Result<(&'a wgpu::Texture, ViewDesc)> {
        let mut declared = self.uses.iter().zip(self.raw).filter_map(|(used, raw)| {
            let (Operand::Texture(operand), Raw::Texture(texture)) = (&used.operand, raw) else {
                return None;
            };
            let is_match = used.handle.id() == handle.id && (used.writes || !must_be_written);
            is_match.then_some((operand, texture))
        });
        let undeclared = || {
            self.undeclared(match must_be_written {
                true => "an attachment whose texels it has not all declared as written",
                false => "a texture whose texels it has not all declared",
            })
        };
        let all_declared = declared.clone().flat_map(|(operand, _)| operand.view.by_level());
        let (operand, texture) = declared.next().ok_or_else(undeclared)?;
        let view = handle.selection.view(handle.ty, self.ir.stores[operand.store].desc());
        let view = view.map_err(|problem| self.invalid(format!("a view is wrong: {problem}")))?;
        let is_declared = |wanted: Layers| {
            wanted.one_by_one().all(|layer| all_declared.clone().any(|it| it.contains(layer)))
        };
        if view.by_level().all(is_declared) { Ok((texture, view)) } else { Err(undeclared()) }
    }

    fn cached_view(&self, handle: TextureHandle, is_attachment: bool) -> Result<wgpu::TextureView> {
        let must_be_written = is_attachment && !handle.ty.format.is_depth_stencil_format();
        let (texture, view) = self.find_view(handle, must_be_written)?;
        if is_attachment && !texture.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT) {
            let format = texture.format();
            return Err(self.invalid(format!(
                "an attachment of {format:?} lacks the usage RENDER_ATTACHMENT; import a texture \
                 that has it, or use a format that can be drawn to"
            )));
        }
        if is_attachment && (view.levels > 1 || view.layers > 1) {
            let problem = "an attachment has one level and one layer; pass its `level(n)` and its \
                           `layer(n)`";
            return Err(self.invalid(problem));
        }
        self.cache.views.get_or_make((texture.clone(), view, is_attachment), |_| {
            let create = if is_attachment { ViewDesc::create_attachment } else { ViewDesc::create };
            self.gpu.scoped(|| format!("a view of node `{}`", self.node), || create(view, texture))
        })
    }

    fn undeclared(&self, what: &str) -> Error {
        self.invalid(format!("it asks for {what}; declare that before `record`"))
    }

    fn invalid(&self, problem: impl fmt::Display) -> Error {
        Error::invalid(format!("node `{}`", self.node), problem)
    }
}

impl fmt::Debug for Resources<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resources").field("node", &self.node).finish_non_exhaustive()
    }
}

/// The objects that were made last, oldest first.
struct Recent<K, V>(Mutex<VecDeque<(K, V)>>);

impl<K: PartialEq, V: Clone> Recent<K, V> {
    const MOST: usize = 64;

    fn get_or_make(&self, key: K, make: impl FnOnce(&K) -> Result<V>) -> Result<V> {
        let mut entries = lock(&self.0);
        if let Some((_, value)) = entries.iter().rfind(|(known, _)| *known == key) {
            return Ok(value.clone());
        }
        let value = make(&key)?;
        if entries.len() == Self::MOST {
            entries.pop_front();
        }
        entries.push_back((key, value.clone()));
        Ok(value)
    }
}

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}
