//! The render passes that tests record.

use gexec::wgpu;

/// What a pass clears its one attachment to.
#[derive(Clone, Copy, Debug)]
pub enum Clear {
    /// This value in all channels.
    Colour(f64),
    /// This depth.
    Depth(f32),
    /// This depth and this stencil.
    DepthAndStencil(f32, u32),
}

/// Records a pass that only clears `view`.
pub fn clear(encoder: &mut wgpu::CommandEncoder, view: &wgpu::TextureView, to: Clear) {
    let (depth, stencil) = match to {
        Clear::Colour(value) => {
            let colour = wgpu::Color { r: value, g: value, b: value, a: value };
            return drop(colour_pass(encoder, view, wgpu::LoadOp::Clear(colour)));
        }
        Clear::Depth(depth) => (depth, None),
        Clear::DepthAndStencil(depth, stencil) => (depth, Some(stencil)),
    };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(stored(wgpu::LoadOp::Clear(depth))),
            stencil_ops: stencil.map(|stencil| stored(wgpu::LoadOp::Clear(stencil))),
        }),
        ..Default::default()
    });
}

/// Begins a pass whose one attachment is `view`.
pub fn colour_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: stored(load),
        })],
        ..Default::default()
    })
}

fn stored<V>(load: wgpu::LoadOp<V>) -> wgpu::Operations<V> {
    wgpu::Operations { load, store: wgpu::StoreOp::Store }
}
