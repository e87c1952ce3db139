//! Each form of segmented reduction, in terms of [spans](super::spans).

use gexec::unstable::GraphHooks;
use gexec::{Flag, GBuffer, GStruct, Graph, Result, Size};

use super::spans::{self, Boundaries};
use super::{BAD_OFFSETS, Segments};
use crate::aliases::require_distinct;
use crate::compact;
use crate::marks::Marks;
use crate::operator::Operator;
use crate::sort::Pairs;
use crate::stock::{Through, counted_output, length_of, output_like};
use crate::tiles::is_wide;

pub(super) fn add_by_heads<T: GStruct>(
    graph: &mut Graph<'_>,
    operator: &Operator<T>,
    (input, heads): Segments<T>,
    given: Option<GBuffer<T>>,
) -> Result<GBuffer<T>> {
    graph.require_len(heads, input)?;
    let output = counted_output(graph, given, input)?;
    let ranks = compact::add_ranks(graph, input, Marks::heads(heads))?;
    spans::add(graph, operator, input, Boundaries::Ranks(ranks), output)?;
    ranks.set_len(graph, output).map(|()| output)
}

pub(crate) fn add_by_key<K: GStruct, T: GStruct>(
    graph: &mut Graph<'_>,
    operator: &Operator<T>,
    (keys, values): Pairs<K, T>,
    given: Option<Pairs<K, T>>,
) -> Result<Pairs<K, T>> {
    graph.require_len(values, keys)?;
    let (given_keys, given_totals) = given.unzip();
    let firsts = counted_output(graph, given_keys, keys)?;
    let output = counted_output(graph, given_totals, keys)?;
    if let Some(outputs) = given {
        require_distinct(graph, outputs, Some(values))?;
    }
    let ranks = if is_wide::<K>(graph) {
        let heads = Marks::flag_runs_of(graph, keys)?;
        compact::add_with_ranks(graph, keys, heads, firsts)?
    } else {
        compact::add_with_ranks(graph, keys, Marks::runs_of(keys), firsts)?
    };
    spans::add(graph, operator, values, Boundaries::Ranks(ranks), output)?;
    ranks.set_len(graph, output).map(|()| (firsts, output))
}

pub(crate) fn add_by_offsets<T: GStruct>(
    graph: &mut Graph<'_>,
    operator: &Operator<T>,
    (input, offsets): Segments<T>,
    given: Option<GBuffer<T>>,
) -> Result<GBuffer<T>> {
    let segments = length_of(graph, Size::from(offsets) - 1)?;
    let output = output_like(graph, given, segments)?;
    let is_disordered = graph.uninit(1)?;
    spans::add(graph, operator, input, Boundaries::Offsets { offsets, is_disordered }, output)?;
    graph.ensure_unless_overflowed(!Flag::from(is_disordered), BAD_OFFSETS).map(|()| output)
}

/// Writes the total of all of `input` to `output`, as that of a single segment.
pub(crate) fn add_as_one_segment<T: GStruct>(
    graph: &mut Graph<'_>,
    operator: &Operator<T>,
    Through { input, output }: Through<T>,
) -> Result<()> {
    let (offsets, is_disordered) = (graph.transient(2)?, graph.uninit(1)?);
    graph.store_len(input, offsets, 1)?;
    spans::add(graph, operator, input, Boundaries::Offsets { offsets, is_disordered }, output)
}
