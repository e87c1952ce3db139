//! A mip pyramid of means, beside hand-written wgpu with one pass and cached bind groups.

use anyhow::{Result, ensure};
use gexec::prelude::*;
use gexec::pyramid::Reduction;
use gexec::texel::R32Float;
use gexec::{TextureShape, wgpu};

use crate::Contender;
use crate::data::random;

/// The image is a square whose side is a power of two, which is all that the peer can take.
pub(super) fn means(gpu: &Gpu, texels: usize) -> Result<Vec<Contender>> {
    let side = texels.isqrt().next_power_of_two();
    let image = Vec::from_iter(random(1, side * side, 256).into_iter().map(|word| word as f32));
    let mean = image.iter().copied().map(f64::from).sum::<f64>() / image.len() as f64;
    let shape = TextureShape::new([side as u32; 2]).with_all_levels();
    let mut region = GBufferRegion::new(gpu);
    let textures: [GTexture<R32Float, 2>; 2] =
        [region.texture_with(shape)?, region.texture_with(shape)?];
    textures.into_iter().try_for_each(|texture| region.write_texture(texture, &image))?;

    let mut plan = pyramid::in_place(Reduction::Mean).compile(&mut region, &(), textures[0])?;
    let mut plain = by_hand(gpu, region.raw_texture(textures[1])?);
    plan.run(&mut region)?;
    plain()?;
    for texture in textures {
        let last = region.read_texture(texture.level(shape.levels() - 1))?.wait()?;
        ensure!((f64::from(last[0]) - mean).abs() < 1e-3, "a pyramid's result is wrong");
    }
    Ok(vec![Contender::plan(region, plan), Contender::on(gpu, "wgpu", plain)])
}

fn by_hand(gpu: &Gpu, texture: &wgpu::Texture) -> impl FnMut() -> Result<()> + use<> {
    let (gpu, side) = (gpu.clone(), texture.width());
    let entry = |binding, ty| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty,
        count: None,
    };
    let view_dimension = wgpu::TextureViewDimension::D2;
    let (sample_type, format) =
        (wgpu::TextureSampleType::Float { filterable: false }, texture.format());
    let access = wgpu::StorageTextureAccess::WriteOnly;
    let layout = gpu.device().create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &[
            entry(
                0,
                wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false },
            ),
            entry(1, wgpu::BindingType::StorageTexture { access, format, view_dimension }),
        ],
    });
    let pipeline = gpu.device().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&gpu.device().create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        })),
        module: &gpu.device().create_shader_module(wgpu::include_wgsl!("halve.wgsl")),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let views = Vec::from_iter((0..texture.mip_level_count()).map(|base_mip_level| {
        let mip_level_count = Some(1);
        texture.create_view(&wgpu::TextureViewDescriptor {
            base_mip_level,
            mip_level_count,
            ..Default::default()
        })
    }));
    let groups = Vec::from_iter(views.windows(2).map(|pair| {
        let entries = &[0, 1].map(|binding| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::BindingResource::TextureView(&pair[binding as usize]),
        });
        gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries,
        })
    }));
    move || {
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        for (level, group) in (1..).zip(&groups) {
            let workgroups = (side >> level).div_ceil(16);
            pass.set_bind_group(0, group, &[]);
            pass.dispatch_workgroups(workgroups, workgroups, 1);
        }
        drop(pass);
        gpu.queue().submit([encoder.finish()]);
        Ok(())
    }
}
