//! The layouts and programs that several topics use.

use gexec::prelude::*;
use gexec::{CompileOptions, Result, wgpu};
use gexec_tests::baseline;

pub(crate) type Words = GBuffer<u32>;

#[derive(Clone, Copy, GLayout)]
pub(crate) struct Step {
    pub(crate) input: Words,
    pub(crate) output: Words,
}

/// `body` for each item of `input`.
pub(crate) fn step(name: &str, body: &str) -> GProgram<(), Step> {
    GProgram::<(), Step>::each(name, |l| l.input, body).unwrap()
}

/// `body` for each item of `data`.
pub(crate) fn in_place(name: &str, body: &str) -> GProgram<(), Words> {
    GProgram::<(), Words>::each(name, |&data| data, body).unwrap()
}

pub(crate) fn add_one() -> GProgram<(), Step> {
    step("add_one", "output[i] = input[i] + 1u;")
}

pub(crate) fn push() -> GProgram<(), Step> {
    step("push", "output_push(input[i]);")
}

pub(crate) fn increment() -> GExecution<(), Words> {
    in_place("increment", "data[i] += 1u;").into_execution()
}

pub(crate) type Addition = (Words, GUniform<u32>);

pub(crate) fn add_uniform() -> GExecution<(), Addition> {
    GProgram::<(), Addition>::each("add", |l| l.0, "_0[i] += _1;").unwrap().into_execution()
}

pub(crate) fn new_region() -> GBufferRegion {
    GBufferRegion::new(baseline())
}

/// Compiles `build` with no layout: it captures the handles that it needs.
pub(crate) fn plan_of<R: GLayout>(
    region: &mut GBufferRegion,
    build: impl Fn(&mut Graph<'_>) -> Result<R> + Send + Sync + 'static,
) -> Result<GPlan<R>> {
    plan_with(region, &CompileOptions::default(), build)
}

/// Like [`plan_of`], with `options` for the compile.
pub(crate) fn plan_with<R: GLayout>(
    region: &mut GBufferRegion,
    options: &CompileOptions,
    build: impl Fn(&mut Graph<'_>) -> Result<R> + Send + Sync + 'static,
) -> Result<GPlan<R>> {
    let execution = GExecution::<(), ()>::build(move |graph, _, ()| build(graph));
    execution.compile_with(region, &(), (), options)
}

/// Runs `build` once, and reads the buffer that it gives.
pub(crate) fn evaluate<T: GStruct>(
    region: &mut GBufferRegion,
    build: impl Fn(&mut Graph<'_>) -> Result<GBuffer<T>> + Send + Sync + 'static,
) -> Result<Vec<T>> {
    rerun(&mut plan_of(region, build)?, region)
}

/// Runs `plan`, and reads its result.
pub(crate) fn rerun<T: GStruct>(
    plan: &mut GPlan<GBuffer<T>>,
    region: &mut GBufferRegion,
) -> Result<Vec<T>> {
    plan.run(region)?.wait()?;
    region.read(plan.output())?.wait()
}

pub(crate) fn encoder(region: &GBufferRegion) -> wgpu::CommandEncoder {
    region.gpu().device().create_command_encoder(&Default::default())
}

pub(crate) fn submit(region: &GBufferRegion, encoder: wgpu::CommandEncoder) {
    region.gpu().queue().submit([encoder.finish()]);
}

/// A buffer of the application's own.
pub(crate) fn own_buffer(gpu: &Gpu, words: &[u32], usage: wgpu::BufferUsages) -> wgpu::Buffer {
    use wgpu::util::{BufferInitDescriptor, DeviceExt};
    let contents = bytemuck::cast_slice(words);
    gpu.device().create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
}

pub(crate) const READABLE: wgpu::BufferUsages =
    wgpu::BufferUsages::STORAGE.union(wgpu::BufferUsages::COPY_SRC);

/// The baseline device with caches that no other test fills.
pub(crate) fn own_caches() -> Gpu {
    Gpu::from_device(baseline().device(), baseline().queue())
}

pub(crate) type Image = GTexture<texel::R32Uint, 2>;

/// Each texel of `_1` becomes one more than that of `_0`.
pub(crate) fn brighten() -> GProgram<(), [Image; 2]> {
    let body = "textureStore(_1, xy, textureLoad(_0, xy, 0) + 1u);";
    GProgram::<(), [Image; 2]>::each("brighten", |l| l[1], body).unwrap()
}

/// An image of one row.
pub(crate) fn image_of(region: &mut GBufferRegion, texels: &[u32]) -> Result<Image> {
    let image = region.texture([texels.len() as u32, 1])?;
    region.write_texture(image, texels).map(|()| image)
}

/// Points `image` at a new texture of one row.
pub(crate) fn resize(region: &mut GBufferRegion, image: Image, texels: &[u32]) -> Result<()> {
    let new = image_of(region, texels)?;
    region.reimport_texture(image, &region.raw_texture(new)?.clone())
}

pub(crate) fn texels<F: texel::Format, const D: usize>(
    region: &GBufferRegion,
    texture: GTexture<F, D>,
) -> Result<Vec<F::Texel>> {
    region.read_texture(texture)?.wait()
}

/// A 2-D texture of `R32Uint` with no usages, for the application to make.
pub(crate) fn descriptor_of(size: wgpu::Extent3d) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::R32Uint,
        usage: wgpu::TextureUsages::empty(),
        view_formats: &[],
        #[cfg(not(feature = "wgpu-30"))]
        texture_binding_view_dimension: None,
    }
}
