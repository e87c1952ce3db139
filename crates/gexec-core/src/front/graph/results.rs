//! The end of tracing: the buffers and textures that an execution returns.

use super::Signature;
use super::tracer::{Resolved, Tracer, What};
use crate::base::arena::Id;
use crate::base::error::{Error, Result};
use crate::base::handle::{Handle, HandleId, TextureHandle};
use crate::front::layout::Visitor;
use crate::ir::{Address, Amount, Export, ExportedBuffer, Ir, Length, Owner, UniformData, Value};
use crate::schedule::Lifetime;
use crate::trace::Builder;

/// The IR of an execution that gives `result`, and what it has assumed of the region.
pub(crate) fn finish(mut tracer: Tracer<'_>, result: Visitor) -> Result<(Ir, Signature)> {
    for (handle, name) in result.handles.into_iter().zip(result.names) {
        let what = |_: &Builder| format!("`{name}` of the result");
        let export = match handle {
            Handle::Texture(texture) => export_texture(&mut tracer, texture, &what)?,
            _ => export(&mut tracer, handle.id(), &what)?,
        };
        tracer.builder.ir.results.push((handle, export));
    }
    tracer.finish()
}

fn export_texture(
    tracer: &mut Tracer<'_>,
    handle: TextureHandle,
    what: What<'_>,
) -> Result<Export> {
    let id = tracer.texture(handle, what)?.store;
    let store = &mut tracer.builder.ir.stores[id];
    if store.owner != Owner::Plan {
        return Ok(Export::Region);
    }
    store.lifetime = Lifetime::Kept;
    Ok(Export::Texture(id))
}

/// Makes what `id` reaches outlive a run.
fn export(tracer: &mut Tracer<'_>, id: HandleId, what: What<'_>) -> Result<Export> {
    let view = match tracer.resolve(id, what)? {
        Resolved::Uniform(UniformData::Bytes(bytes)) => return Ok(Export::Uniform(bytes)),
        Resolved::Buffer(_) => tracer.view(id, 4, what)?,
        _ => return Ok(Export::Region),
    };
    let (builder, is_the_regions) = (&mut tracer.builder, tracer.region.slot(id).is_ok());
    let buffer = builder.buffer(view);
    let (length, counter) = match buffer.length {
        Length::Fixed(Amount::Host(length)) => (length, None),
        Length::Fixed(Amount::Gpu(count)) => {
            (Value::ZERO, Some(Address::start_of(builder.snapshot(count))))
        }
        Length::Counted(counter) => (Value::ZERO, Some(counter)),
    };
    for store in [buffer.store].into_iter().chain(counter.map(|counter| counter.store)) {
        let store = &mut builder.ir.stores[store];
        if !store.outlives_the_run() {
            store.lifetime = Lifetime::Kept;
        }
    }
    let (store, stride, capacity) = (buffer.store, buffer.stride, buffer.capacity);
    Ok(match is_the_regions {
        true => Export::Region,
        false => Export::Buffer(ExportedBuffer { store, stride, capacity, length, counter }),
    })
}

/// Fails if `output` holds a buffer or a texture that was made and written after the first `earlier_stores`.
pub(crate) fn check_discard(
    tracer: &Tracer<'_>,
    output: &Visitor,
    earlier_stores: usize,
) -> Result<()> {
    let Builder { ir, .. } = &tracer.builder;
    for id in output.handles.iter().filter_map(|handle| tracer.known_store(handle.id())) {
        if let (Owner::Plan, Some(node)) = (ir.stores[id].owner, ir.stores[id].last_writer)
            && id.index() >= earlier_stores
        {
            return Err(Error::DiscardedOutput { node: ir.labels.path(node) });
        }
    }
    Ok(())
}
