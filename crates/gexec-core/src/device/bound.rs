//! What one binding is bound to, in a form that can be the key of a cache.

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Bound {
    Buffer { buffer: wgpu::Buffer, offset: u64, bytes: u64 },
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl Bound {
    pub(crate) fn resource(&self) -> wgpu::BindingResource<'_> {
        match self {
            Self::Buffer { buffer, offset, bytes } => {
                let size = wgpu::BufferSize::new(*bytes);
                wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: *offset, size })
            }
            Self::Texture(view) => wgpu::BindingResource::TextureView(view),
            Self::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
        }
    }
}
