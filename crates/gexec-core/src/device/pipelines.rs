//! Compute pipelines, cached for each device.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::gpu::{Gpu, if_ready};
use crate::base::FastSet;
use crate::base::error::{Error, Limit, Result};
use crate::base::sync::lock;
use crate::shader::{Binding, BindingKind, Form, Shader, Source, Variant, missing_features};

#[derive(Debug)]
pub(crate) struct Pipeline {
    pub(crate) raw: wgpu::ComputePipeline,
    /// One for each group that has bindings, with its index.
    pub(crate) layouts: Vec<(u32, wgpu::BindGroupLayout)>,
    /// Keeps the shader interned, so that describing the program again finds this pipeline.
    _shader: Option<Arc<Shader>>,
    /// Likewise keeps the variant, and the maps that are fused into it.
    variant: Arc<Variant>,
}

/// A variant whose pipeline a plan needs.
pub(crate) struct PipelineRequest<'a> {
    /// The first node that needs it.
    pub(crate) name: Arc<str>,
    pub(crate) variant: &'a Arc<Variant>,
    /// The program whose fields the variant binds, if it is made from just one.
    pub(crate) shader: Option<&'a Arc<Shader>>,
}

#[derive(Debug, Default)]
pub(crate) struct Pipelines {
    /// By the serials of their variants.
    made: Mutex<HashMap<u64, Arc<Pipeline>>>,
    driver_cache: Mutex<Option<wgpu::PipelineCache>>,
}

impl Pipelines {
    pub(crate) fn len(&self) -> usize {
        lock(&self.made).len()
    }

    pub(crate) fn has(&self, variant: &Variant) -> bool {
        lock(&self.made).contains_key(&variant.serial)
    }

    pub(crate) fn clear(&self) {
        lock(&self.made).clear();
    }

    /// Forgets the pipelines that have code of a shader with one of these `serials`, fused or not.
    pub(crate) fn forget_shaders(&self, serials: &FastSet<u64>) {
        let is_forgotten = |serial: &u64| serials.contains(serial);
        lock(&self.made).retain(|_, pipeline| !pipeline.variant.shaders.iter().any(is_forgotten));
    }

    pub(crate) fn set_driver_cache(&self, cache: &wgpu::PipelineCache) {
        *lock(&self.driver_cache) = Some(cache.clone());
    }

    /// The pipeline for each of `requests`, whose variants must differ. Those that are not cached are
    /// made in parallel. If several fail, the error is that of the first in `requests`.
    pub(crate) fn get_all(
        &self,
        gpu: &Gpu,
        requests: &[PipelineRequest<'_>],
    ) -> Result<Vec<Arc<Pipeline>>> {
        let cached = |request: &PipelineRequest<'_>| {
            lock(&self.made).get(&request.variant.serial).cloned().map(Ok)
        };
        let mut pipelines = Vec::from_iter(requests.iter().map(cached));
        let mut missing = Vec::from_iter((0..requests.len()).filter(|&at| pipelines[at].is_none()));
        // Long modules are the slowest, so they start first and the threads end at about one time.
        missing.sort_by_key(|&at| Reverse(requests[at].variant.source.len()));

        let make = |&at: &usize| self.make(gpu, &requests[at]);
        let made: Vec<_> = match gpu.can_compile_on_other_threads() {
            #[cfg(not(target_family = "wasm"))]
            true => crate::base::parallel::map(&missing, make),
            _ => missing.iter().map(make).collect(),
        };
        for (at, pipeline) in missing.into_iter().zip(made) {
            pipelines[at] = Some(pipeline);
        }
        pipelines.into_iter().flatten().collect()
    }

    /// wgpu's error scopes belong to a thread, so this sees only the errors of its own pipeline.
    fn make(&self, gpu: &Gpu, request: &PipelineRequest<'_>) -> Result<Arc<Pipeline>> {
        let PipelineRequest { name, variant, shader } = request;
        check_features(gpu, name, *shader, variant)?;
        check_limits(gpu.limits(), name, variant)?;
        check_textures(gpu, name, *shader, variant)?;
        let module = compile(gpu, name, variant)?;
        let cache = lock(&self.driver_cache).clone();
        let pipeline = gpu
            .scoped(|| format!("node `{name}`"), || create(gpu, request, &module, cache.as_ref()))
            .map_err(with_cure_for_fxc)?;
        Ok(lock(&self.made).entry(variant.serial).or_insert(Arc::new(pipeline)).clone())
    }
}

/// FXC refuses some valid WGSL, and its messages do not say that there is another compiler.
fn with_cure_for_fxc(error: Error) -> Error {
    match error {
        Error::Device { what, message } if message.contains("FXC") => {
            let cure = "FXC is Direct3D's old shader compiler and refuses some valid WGSL; to use \
                        DXC instead, put `dxcompiler.dll` beside the program, or turn on wgpu's \
                        feature `static-dxc`";
            Error::device(what, format!("{message}\n{cure}"))
        }
        other => other,
    }
}

fn check_features(
    gpu: &Gpu,
    name: &str,
    shader: Option<&Arc<Shader>>,
    variant: &Variant,
) -> Result<()> {
    let missing = missing_features(variant.features, gpu.features());
    if missing.is_empty() {
        return Ok(());
    }
    let flags: Vec<_> =
        missing.iter_names().map(|(flag, _)| format!("`wgpu::Features::{flag}`")).collect();
    let mut problem = format!(
        "its shader needs {}, which this device lacks; if the adapter has that, add it to \
         `required_features` in `Gpu::request_with` or in your own `DeviceDescriptor`, and \
         otherwise write the shader without it",
        flags.join(" and ")
    );
    let is_whole = shader.is_some_and(|shader| shader.spec.form == Form::Whole);
    if missing.contains(wgpu::Features::SUBGROUP) && !is_whole {
        problem += ", or give it a second path with `@if(SUBGROUPS)` and `@else`";
    }
    Err(Error::device(format!("node `{name}`"), problem))
}

fn check_limits(limits: &wgpu::Limits, name: &str, variant: &Variant) -> Result<()> {
    macro_rules! check {
        ($($limit:ident >= $needed:expr;)*) => {$(
            Limit::device(stringify!($limit), limits.$limit).check($needed, || format!("node `{name}`"))?;
        )*};
    }
    let [x, y, z] = variant.workgroup_size.map(u64::from);
    check! {
        max_compute_workgroup_size_x >= x;
        max_compute_workgroup_size_y >= y;
        max_compute_workgroup_size_z >= z;
        max_compute_invocations_per_workgroup >= x.saturating_mul(y).saturating_mul(z);
        max_compute_workgroup_storage_size >= variant.workgroup_bytes;
        max_bind_groups >= variant.grouped_bindings().last().map_or(0, |binding| u64::from(binding.group) + 1);
        max_immediate_size >= variant.immediate_bytes().into();
        max_storage_buffers_per_shader_stage >= variant.storage_buffers();
        max_uniform_buffers_per_shader_stage >= variant.uniform_buffers();
        max_buffers_and_acceleration_structures_per_shader_stage >= variant.storage_buffers() + variant.uniform_buffers();
        max_sampled_textures_per_shader_stage >= variant.count(|kind| matches!(kind, BindingKind::Sampled(_)));
        max_storage_textures_per_shader_stage >= variant.count(|kind| matches!(kind, BindingKind::StorageTexture(..)));
        max_samplers_per_shader_stage >= variant.count(|kind| matches!(kind, BindingKind::Sampler(_) | BindingKind::ComparisonSampler));
    }
    Ok(())
}

fn check_textures(
    gpu: &Gpu,
    name: &str,
    shader: Option<&Arc<Shader>>,
    variant: &Variant,
) -> Result<()> {
    let features = gpu.features();
    let can_update = |format: wgpu::TextureFormat| {
        let flags = format.guaranteed_format_features(features).flags;
        flags.contains(wgpu::TextureFormatFeatureFlags::STORAGE_READ_WRITE)
            || features.contains(wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)
    };
    for binding in &variant.bindings {
        let BindingKind::StorageTexture(texture, access) = binding.kind else { continue };
        let is_volume = texture.view == wgpu::TextureViewDimension::D3;
        let problem = if is_volume && gpu.info().backend == wgpu::Backend::Gl {
            "on OpenGL, wgpu stores only to the first layer of a 3-D texture; install a Vulkan \
             driver, or use another back end"
                .to_owned()
        } else if access == wgpu::StorageTextureAccess::ReadWrite && !can_update(texture.format) {
            format!(
                "this device cannot both load and store {:?} in one program; read from one \
                 texture and write another",
                texture.format
            )
        } else {
            continue;
        };
        return Err(match (shader, binding.source) {
            (Some(shader), Source::Field(field)) => {
                Error::layout(name, &shader.spec.fields[field].name, problem)
            }
            _ => Error::device(format!("node `{name}`"), problem),
        });
    }
    Ok(())
}

/// The source is known to be valid, so this fails only where the back end cannot express it.
fn compile(gpu: &Gpu, name: &str, variant: &Variant) -> Result<wgpu::ShaderModule> {
    let source = wgpu::ShaderSource::Wgsl(variant.source.as_str().into());
    // wgpu 30 puts the label in the SPIR-V, where a NUL would end it early.
    let label = name.replace('\0', " ");
    let descriptor = wgpu::ShaderModuleDescriptor { label: Some(&label), source };
    let (what, mut failed) = (|| format!("node `{name}`"), None);
    let create = || failed.insert(gpu.device().create_shader_module(descriptor)).clone();
    gpu.scoped(what, create).map_err(|error| {
        if matches!(error, Error::DeviceLost { .. }) {
            return error;
        }
        // wgpu's error has no cause, and the module's own message quotes generated text.
        let info = failed.and_then(|module| if_ready(module.get_compilation_info()));
        let Some(first) = info.and_then(|info| info.messages.into_iter().next()) else {
            return error;
        };
        let cause = first.message.lines().rev().map(str::trim).find(|line| !line.is_empty());
        let cause = cause.unwrap_or_default().trim_start_matches("= ");
        Error::device(what(), format!("this device cannot run it: {cause}"))
    })
}

fn create(
    gpu: &Gpu,
    request: &PipelineRequest<'_>,
    module: &wgpu::ShaderModule,
    cache: Option<&wgpu::PipelineCache>,
) -> Pipeline {
    let (device, label, variant) = (gpu.device(), Some(&*request.name), request.variant);
    let layout_of = |bindings: &[Binding]| {
        let entries: Vec<_> = bindings.iter().map(|binding| layout_entry(gpu, binding)).collect();
        let descriptor = wgpu::BindGroupLayoutDescriptor { label, entries: &entries };
        (bindings[0].group, device.create_bind_group_layout(&descriptor))
    };
    let layouts: Vec<_> =
        variant.grouped_bindings().chunk_by(|a, b| a.group == b.group).map(layout_of).collect();
    let mut by_group = vec![None; layouts.last().map_or(0, |(group, _)| *group as usize + 1)];
    for (group, layout) in &layouts {
        by_group[*group as usize] = Some(layout);
    }
    let layout = wgpu::PipelineLayoutDescriptor {
        label,
        bind_group_layouts: &by_group,
        immediate_size: variant.immediate_bytes(),
    };
    let constants: Vec<_> =
        variant.overrides.iter().map(|(key, value)| (key.as_str(), *value)).collect();
    let raw = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: Some(&device.create_pipeline_layout(&layout)),
        module,
        entry_point: Some(&variant.entry_point),
        compilation_options: wgpu::PipelineCompilationOptions {
            constants: &constants,
            zero_initialize_workgroup_memory: variant.zero_workgroup_memory,
        },
        cache,
    });
    Pipeline { raw, layouts, _shader: request.shader.cloned(), variant: variant.clone() }
}

fn layout_entry(gpu: &Gpu, binding: &Binding) -> wgpu::BindGroupLayoutEntry {
    // With the size in the layout, wgpu checks it once and not at every dispatch.
    let min_binding_size = wgpu::BufferSize::new(binding.min_bytes);
    let has_dynamic_offset = binding.has_dynamic_offset;
    let buffer = |ty| wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size };
    let ty = match &binding.kind {
        BindingKind::Storage { writable } => {
            buffer(wgpu::BufferBindingType::Storage { read_only: !writable })
        }
        BindingKind::Uniform => buffer(wgpu::BufferBindingType::Uniform),
        BindingKind::Immediate => unreachable!("an immediate is in no bind group"),
        BindingKind::Sampled(texture) => wgpu::BindingType::Texture {
            sample_type: texture.sample_type(gpu.features()),
            view_dimension: texture.view,
            multisampled: texture.is_multisampled,
        },
        &BindingKind::StorageTexture(texture, access) => wgpu::BindingType::StorageTexture {
            access,
            format: texture.format,
            view_dimension: texture.view,
        },
        BindingKind::ComparisonSampler => {
            wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison)
        }
        BindingKind::Sampler(textures) => {
            let can_filter = textures.iter().all(|texture| texture.is_filterable(gpu.features()));
            wgpu::BindingType::Sampler(match can_filter {
                true => wgpu::SamplerBindingType::Filtering,
                false => wgpu::SamplerBindingType::NonFiltering,
            })
        }
    };
    wgpu::BindGroupLayoutEntry {
        binding: binding.index,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty,
        count: None,
    }
}
