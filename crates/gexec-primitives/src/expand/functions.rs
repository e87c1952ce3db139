//! The two forms that stand beside the module, under its name.

use gexec::{GBuffer, GExecution, Size};

use super::{Origin, add};
use crate::stock::{stock, stock_into};

/// On counts: the origin of each output, with room for `capacity` of them. See
/// [the module](mod@crate::expand).
pub fn expand(capacity: usize) -> GExecution<(), GBuffer<u32>, GBuffer<Origin>> {
    stock("expand", move |graph, counts| {
        let output = graph.uninit(Size::counted(capacity))?;
        add(graph, counts, output)
    })
}

/// [`expand()`] on `(counts, output)`, whose output must be
/// [counted](gexec::GBufferRegion::counted).
pub fn expand_into() -> GExecution<(), (GBuffer<u32>, GBuffer<Origin>), GBuffer<Origin>> {
    stock_into("expand", |graph, (counts, output)| add(graph, counts, output))
}
