//! Records the ops that lie between compute passes.

use super::Compiled;
use crate::base::error::{Error, Limit, Result};
use crate::base::texture::{TextureDesc, ViewDesc};
use crate::codegen::{Arg, Lowered};
use crate::device::{Bound, Gpu};
use crate::front::resources::{NodeCache, Raw, Recorder, Resources};
use crate::ir::{Command, Ir, Numbers, OpId, StoreId};
use crate::schedule::{Lifetime, Schedule};

/// Metal has a limit on the command buffers of one submission, and wgpu makes two for each pass.
const MOST_PASSES_ON_METAL: Limit = Limit {
    name: "the limit of passes in one run on Metal",
    allowed: 1000,
    cure: "use fewer recorded nodes and texture copies, and run the plan more often",
};

/// The resources of one command.
#[derive(Default)]
pub(super) struct BoundCommand {
    /// One for each argument of its node.
    pub(super) raw: Vec<Raw>,
    cache: NodeCache,
}

/// How a whole run is divided into passes. A command counts as one.
#[derive(Clone, Copy, Debug)]
pub(super) struct PassCounts {
    pub(super) compute: usize,
    pub(super) commands: usize,
}

impl PassCounts {
    pub(super) fn new(gpu: &Gpu, lowered: &Lowered, schedule: &Schedule) -> Result<Self> {
        if lowered.nodes.values().all(|node| node.variant.is_some()) {
            return Ok(Self { compute: schedule.pass_count, commands: 0 });
        }
        let (mut this, mut is_in_pass) = (Self { compute: 0, commands: 0 }, false);
        for position in lowered.cycles.unrolled(|range| range.most_turns) {
            let is_dispatch = lowered.nodes[schedule.order[position]].variant.is_some();
            if !is_dispatch {
                this.commands += 1;
            } else if !is_in_pass || schedule.splits_at(position) {
                this.compute += 1;
            }
            is_in_pass = is_dispatch;
        }
        if gpu.info().backend == wgpu::Backend::Metal {
            MOST_PASSES_ON_METAL.check(this.all() as u64, || "the plan, in passes,".to_owned())?;
        }
        Ok(this)
    }

    pub(super) fn all(self) -> usize {
        self.compute + self.commands
    }

    /// A bound on the passes that are left if only commands end a compute pass.
    pub(super) fn when_merged(self) -> usize {
        2 * self.commands + 1
    }
}

/// Fails if a buffer that the command `op` draws from lacks the usage for that.
pub(super) fn check_usages(ir: &Ir, op: OpId, raw: &[Raw]) -> Result<()> {
    let Some(Command::Recorded(node)) = ir.ops[op].kind.command() else { return Ok(()) };
    for (used, raw) in node.uses.iter().zip(raw) {
        if let Raw::Other(Bound::Buffer { buffer, .. }) = raw
            && !buffer.usage().contains(used.usages)
        {
            let what = format!("`{}` of node `{}`", used.name, ir.labels.path(ir.ops[op].label));
            let problem = format!(
                "the buffer lacks {:?}; give it that with `GBufferRegion::add_usages`, or import \
                 one that has it",
                used.usages
            );
            return Err(Error::invalid(what, problem));
        }
    }
    Ok(())
}

/// Each of the plan's own buffers that a recorded node draws from, with the usage that it needs. A
/// transient of the region counts as the plan's own.
pub(super) fn drawn_transients(
    lowered: &Lowered,
) -> impl Iterator<Item = (StoreId, wgpu::BufferUsages)> {
    let ir = &lowered.ir;
    let recorded =
        lowered.nodes.values().filter_map(|node| match lowered.op(node).kind.command() {
            Some(Command::Recorded(recorded)) => Some(recorded.uses.iter().zip(&node.first.args)),
            _ => None,
        });
    recorded.flatten().filter_map(|(used, arg)| match *arg {
        Arg::Buffer { store, .. } if ir.stores[store].lifetime != Lifetime::Persistent => {
            (!used.usages.is_empty()).then_some((store, used.usages))
        }
        _ => None,
    })
}

/// Records the command at this `position` of the order.
pub(super) fn encode(
    gpu: &Gpu,
    compiled: &Compiled,
    numbers: &Numbers,
    position: usize,
    encoder: &mut wgpu::CommandEncoder,
) -> Result<()> {
    let (ir, node) = (&compiled.lowered.ir, &*compiled.prepared[position].name);
    let BoundCommand { raw, cache } = compiled.bindings.command_at(position);
    let command = ir.ops[compiled.node_at(position).op].kind.command();
    // A debug group round a pass would span several command buffers, which crashes Mesa 22.3.
    encoder.insert_debug_marker(node);
    match (command.expect("a node without a pipeline is a command"), &raw[..]) {
        (Command::Recorded(recorded), _) => {
            let Recorder(record) = recorded.recorder.downcast_ref().expect("the graph made it");
            let resources = Resources { gpu, node, ir, numbers, uses: &recorded.uses, raw, cache };
            gpu.scoped(|| format!("node `{node}`"), || record(encoder, &resources)).flatten()
        }
        (Command::Clear(cleared), [Raw::Texture(texture)]) => {
            clear(encoder, node, texture, &cleared.view.create_attachment(texture));
            Ok(())
        }
        (&Command::Copy { source, destination }, [Raw::Texture(from), Raw::Texture(to)]) => {
            copy(encoder, (from, source.view), (to, destination.view));
            Ok(())
        }
        _ => unreachable!("the arguments of a clear or a copy are its textures"),
    }
}

/// Records a copy between two views of one level. It goes layer by layer, because wgpu panics if the
/// layers of one copy were last used in different ways.
fn copy(
    encoder: &mut wgpu::CommandEncoder,
    source: (&wgpu::Texture, ViewDesc),
    destination: (&wgpu::Texture, ViewDesc),
) {
    let extent = ViewDesc { layers: 1, ..source.1 }.copy_extent(&TextureDesc::of(source.0));
    for layer in 0..source.1.layers {
        let [from, to] = [source, destination].map(|(texture, view)| {
            let view = ViewDesc { first_layer: view.first_layer + layer, ..view };
            // A copy between textures takes depth and stencil together.
            wgpu::TexelCopyTextureInfo {
                aspect: wgpu::TextureAspect::All,
                ..view.copy_info(texture)
            }
        });
        encoder.copy_texture_to_texture(from, to, extent);
    }
}

/// Records a render pass that zeroes `view` of `texture`.
fn clear(
    encoder: &mut wgpu::CommandEncoder,
    label: &str,
    texture: &wgpu::Texture,
    view: &wgpu::TextureView,
) {
    fn zero<V: Default>() -> wgpu::Operations<V> {
        wgpu::Operations { load: wgpu::LoadOp::Clear(V::default()), store: wgpu::StoreOp::Store }
    }
    let format = texture.format();
    let colour = wgpu::RenderPassColorAttachment {
        view,
        depth_slice: None,
        resolve_target: None,
        ops: zero(),
    };
    let depth_stencil = wgpu::RenderPassDepthStencilAttachment {
        view,
        depth_ops: format.has_depth_aspect().then(zero),
        stencil_ops: format.has_stencil_aspect().then(zero),
    };
    let colours = [Some(colour)];
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments: if format.has_color_aspect() { &colours } else { &[] },
        depth_stencil_attachment: format.is_depth_stencil_format().then_some(depth_stencil),
        ..Default::default()
    });
}
