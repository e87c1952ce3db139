//! The methods of [`Graph`] that make, fill, copy and map buffers.

use super::tracer::Resolved;
use super::{Graph, Size, maps};
use crate::base::element::{GStruct, WgslType, stride_of};
use crate::base::error::Result;
use crate::base::handle::{GBuffer, GUniform};
use crate::front::program::Expression;
use crate::ir::{Initially, OpKind, UniformData};
use crate::region::check_uniform_size;
use crate::trace::{View, memory};

impl Graph<'_> {
    /// A buffer that the plan owns, whose items read as zero until they are written, in every
    /// run. It shares memory with other transients unless the execution's result holds it.
    pub fn transient<T: GStruct>(&mut self, size: impl Into<Size>) -> Result<GBuffer<T>> {
        self.add_transient(size.into(), Initially::Zero)
    }

    /// A [`transient`](Self::transient) whose items are never cleared, and hold anything until
    /// they are written.
    pub fn uninit<T: GStruct>(&mut self, size: impl Into<Size>) -> Result<GBuffer<T>> {
        self.add_transient(size.into(), Initially::Uninit)
    }

    /// A uniform that holds `value` in every run.
    pub fn uniform<T: GStruct>(&mut self, value: T) -> Result<GUniform<T>> {
        check_uniform_size::<T>(self.gpu())?;
        let data = UniformData::Bytes(bytemuck::bytes_of(&value).into());
        Ok(GUniform::new(self.tracer.add_handle(Resolved::Uniform(data))))
    }

    /// How many items `buffer` has room for. A change of capacity builds the graph again, so it
    /// is safe to choose programs and size scratch by it.
    pub fn capacity<T: GStruct>(&self, buffer: GBuffer<T>) -> Result<usize> {
        self.tracer.capacity(buffer)
    }

    /// Zeroes the items within the length of `buffer`. To empty it, see [`set_len`](Self::set_len).
    pub fn clear<T: GStruct>(&mut self, buffer: GBuffer<T>) -> Result<()> {
        let view = self.tracer.argument(buffer, "clear")?;
        memory::fill(&mut self.tracer.builder, "clear", view, &[0; 4])
    }

    /// Sets the items within the length of `buffer` to `value`.
    pub fn fill<T: GStruct>(&mut self, buffer: GBuffer<T>, value: T) -> Result<()> {
        check_uniform_size::<T>(self.gpu())?;
        let view = self.tracer.argument(buffer, "fill")?;
        memory::fill(&mut self.tracer.builder, "fill", view, bytemuck::bytes_of(&value))
    }

    /// Copies the items of `source` to the start of `destination`, which is
    /// [fitted](Self::fit) to them.
    pub fn copy<T: GStruct>(&mut self, source: GBuffer<T>, destination: GBuffer<T>) -> Result<()> {
        let source = self.tracer.argument(source, "copy")?;
        let destination = self.tracer.argument(destination, "copy")?;
        memory::copy(&mut self.tracer.builder, source, destination)
    }

    /// A buffer of `expression` for each item `x` of `input`, whose index is `i`. An
    /// [`Expression`] can also read further buffers, values that the GPU has computed, and uniforms.
    ///
    /// It is computed inside the loads of the `each` and `kernel` programs that read it, with no
    /// pass and no memory of its own. It is written out only if it is in the result, if a program
    /// writes it or needs a pointer to it, or if its source changes first. Its items have the same
    /// bits either way.
    pub fn map<U: GStruct>(
        &mut self,
        input: GBuffer<impl GStruct>,
        expression: impl Into<Expression>,
    ) -> Result<GBuffer<U>> {
        let inputs = [self.map_input(input)?];
        maps::add_map(&mut self.tracer, &inputs, &expression.into())
    }

    /// Like [`map`](Self::map), with the item of `second` as `y`. The result is as long as
    /// `first`, and `second` must be at least as long.
    pub fn map2<U: GStruct>(
        &mut self,
        first: GBuffer<impl GStruct>,
        second: GBuffer<impl GStruct>,
        expression: impl Into<Expression>,
    ) -> Result<GBuffer<U>> {
        let inputs = [self.map_input(first)?, self.map_input(second)?];
        maps::add_map(&mut self.tracer, &inputs, &expression.into())
    }

    /// Makes the nodes from here on read `buffer` from memory if it is a [map](Self::map), so that
    /// it is computed once. That suits a costly map with many readers. Any other buffer is left as
    /// it is.
    pub fn materialize<T: GStruct>(&mut self, buffer: GBuffer<T>) -> Result<()> {
        let view = self.tracer.argument(buffer, "materialize")?;
        let store = self.tracer.builder.buffer(view).store;
        self.tracer.builder.append_helper("materialize", OpKind::Materialize(store));
        Ok(())
    }

    fn map_input<T: GStruct>(&mut self, buffer: GBuffer<T>) -> Result<(View, WgslType)> {
        Ok((self.tracer.argument(buffer, "map")?, WgslType::of::<T>()))
    }

    fn add_transient<T: GStruct>(
        &mut self,
        size: Size,
        initially: Initially,
    ) -> Result<GBuffer<T>> {
        let (tracer, stride) = (&mut self.tracer, stride_of::<T>());
        let items = size.evaluate(tracer)?;
        let view = if size.is_counted {
            let grown_bytes = |key: &str| self.grown.get(key).copied().unwrap_or(0);
            memory::counted(&mut tracer.builder, stride, items.capacity, initially, grown_bytes)
        } else {
            memory::sized(&mut tracer.builder, stride, items, initially)
        };
        Ok(tracer.handle_of(view))
    }
}
