//! Going on with tainted data.

use crate::base::error::Result;
use crate::base::handle::{GLength, Handle};
use crate::front::execution::GExecution;
use crate::front::layout::{GLayout, Visitor};
use crate::region::GBufferRegion;

impl GBufferRegion {
    /// Goes on with the buffers and textures of `layout` as they are, although an overflow has
    /// tainted them. They can then be read, and they taint nothing that is computed from them.
    ///
    /// This suits state that is never written afresh, such as a history texture. It covers the work
    /// that has been submitted so far. A counter that is past its buffer's capacity is lowered to that.
    pub fn accept_taint(&mut self, layout: &impl GLayout) -> Result<()> {
        let handles = Visitor::of(layout).handles;
        self.clamp_counters(&handles)?;
        self.accept_taint_of(&handles)
    }

    /// A counter that stayed past its capacity would be an overflow again for the next reader.
    fn clamp_counters(&mut self, handles: &[Handle]) -> Result<()> {
        let mut lengths: Vec<GLength> = Vec::new();
        for handle in handles {
            if let Handle::Buffer { .. } | Handle::Length(_) = handle {
                lengths.extend(self.length_that_may_pass_capacity(handle.id())?);
            }
        }
        if lengths.is_empty() {
            return Ok(());
        }
        let clamp = GExecution::<(), Vec<GLength>>::build(|graph, _, lengths| {
            lengths.into_iter().try_for_each(|length| graph.tracer.clamp(length))
        });
        clamp.compile(self, &(), lengths)?.run(self).map(drop)
    }
}
