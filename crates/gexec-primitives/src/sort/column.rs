//! The buffers through which a sort moves its items, or its values.

use gexec::{GBuffer, GStruct, Graph, Result};

use crate::stock::output_like;

/// The items, or the values, of a sort.
#[derive(Clone, Copy)]
pub(super) struct Column<T> {
    pub(super) input: GBuffer<T>,
    pub(super) output: GBuffer<T>,
    /// Something reads the output after the sort, which is not so for the keys of an argsort.
    pub(super) is_wanted: bool,
    is_in_place: bool,
}

impl<T: GStruct> Column<T> {
    pub(super) fn new(
        graph: &mut Graph<'_>,
        input: GBuffer<T>,
        given: Option<GBuffer<T>>,
        keys: GBuffer<impl GStruct>,
    ) -> Result<Self> {
        let output = output_like(graph, given, keys)?;
        Ok(Self { input, output, is_wanted: true, is_in_place: given == Some(input) })
    }

    /// The same column, whose output may be left unfinished.
    pub(super) fn unwanted(self) -> Self {
        Self { is_wanted: false, ..self }
    }

    pub(super) fn cast<U: GStruct>(self) -> Column<U> {
        let Self { input, output, is_wanted, is_in_place } = self;
        Column { input: input.cast(), output: output.cast(), is_wanted, is_in_place }
    }

    /// The same column with an input that is not its output, which is a copy if it must be.
    pub(super) fn out_of_place(self, graph: &mut Graph<'_>) -> Result<Self> {
        if !self.is_in_place {
            return Ok(self);
        }
        let (input, copy) = (graph.fit(self.input, self.output)?, graph.uninit(self.output)?);
        graph.copy(input, copy)?;
        Ok(Self { input: copy, is_in_place: false, ..self })
    }

    /// The buffer before each of `passes` passes, and the output after the last.
    pub(super) fn stations(self, graph: &mut Graph<'_>, passes: u32) -> Result<Vec<GBuffer<T>>> {
        // With an odd number of passes the first one writes the output, and the spare is free until then.
        let first = if passes % 2 == 1 { self.out_of_place(graph)?.input } else { self.input };
        let spare = if first == self.input { graph.uninit(self.output)? } else { first };
        let later = (0..passes).rev().map(|left| if left % 2 == 0 { self.output } else { spare });
        Ok([first].into_iter().chain(later).collect())
    }
}
