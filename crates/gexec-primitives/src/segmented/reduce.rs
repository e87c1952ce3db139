//! One pass that scans the segments and writes each total.

use gexec::{GBuffer, GStruct, Graph, Result};
use gexec_derive::GLayout;

use super::Segments;
use super::headed::Kernel;
use crate::aliases::require_distinct;
use crate::compact;
use crate::marks::Marks;
use crate::operator::Operator;
use crate::sort::Pairs;
use crate::stock::counted_output;
use crate::tiles::is_wide;
use crate::tuning::Tuning;

/// The storage bindings of a [`Reduction`], the counters of its two outputs, and the chain.
const BINDINGS_WITH_KEYS: u32 = 7;

/// Where the totals go.
#[derive(Clone, Copy)]
pub(super) enum Totals<T, K> {
    /// One after another.
    InOrder(GBuffer<T>),
    /// The same, of as many items as there are marks.
    OfRuns(GBuffer<T>),
    /// The same again, beside the first key of each segment.
    WithKeys(GBuffer<K>, GBuffer<T>),
    /// To the places that the marks name.
    Placed(GBuffer<T>),
}

#[derive(Clone, Copy, GLayout)]
struct Reduction<T, K> {
    input: GBuffer<T>,
    marks: GBuffer<K>,
    /// Only bound with keys.
    firsts: GBuffer<K>,
    output: GBuffer<T>,
}

pub(super) fn add_by_heads<T: GStruct>(
    graph: &mut Graph<'_>,
    operator: &Operator<T>,
    (input, heads): Segments<T>,
    given: Option<GBuffer<T>>,
) -> Result<GBuffer<T>> {
    graph.require_len(heads, input)?;
    let output = counted_output(graph, given, input)?;
    add(graph, operator, input, Marks::flags(heads), Totals::InOrder(output))?;
    Ok(output)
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
    if is_wide::<K>(graph) || Tuning::of(graph.gpu()).storage_bindings < BINDINGS_WITH_KEYS {
        // One kernel moves the keys, and another adds up the values.
        if let Some(outputs) = given {
            require_distinct(graph, outputs, Some(values))?;
        }
        let heads = Marks::flag_runs_of(graph, keys)?;
        graph.named("keys", |graph| compact::add_marked(graph, keys, heads, Some(firsts)))?;
        add(graph, operator, values, heads, Totals::OfRuns(output))?;
    } else {
        add(graph, operator, values, Marks::runs_of(keys), Totals::WithKeys(firsts, output))?;
    }
    Ok((firsts, output))
}

pub(super) fn add<T: GStruct, K: GStruct>(
    graph: &mut Graph<'_>,
    operator: &Operator<T>,
    input: GBuffer<T>,
    marks: Marks<K>,
    totals: Totals<T, K>,
) -> Result<()> {
    let (over, capacity, firsts, output) = match totals {
        Totals::WithKeys(firsts, output) => {
            (marks.buffer.length(), graph.capacity(marks.buffer)?, firsts, output)
        }
        Totals::OfRuns(output) => {
            (marks.buffer.length(), graph.capacity(marks.buffer)?, marks.buffer, output)
        }
        Totals::InOrder(output) | Totals::Placed(output) => {
            (input.length(), graph.capacity(input)?, marks.buffer, output)
        }
    };
    let always_fits = graph.capacity(output)?.min(graph.capacity(firsts)?) >= capacity;
    let layout = Reduction { input, marks: marks.buffer, firsts, output };
    let is_placed = matches!(totals, Totals::Placed(_));
    let counted = (!is_placed).then_some(output);
    Kernel { operator, marks, over, capacity, layout, counted }.add(graph, |builder| {
        let builder = builder
            .constant("HAS_KEYS", matches!(totals, Totals::WithKeys(..)))
            .constant("HAS_OFFSETS", is_placed)
            .helpers(gexec_shaders::segmented::REDUCE);
        let builder = match totals {
            Totals::InOrder(_) | Totals::OfRuns(_) => builder.overwrites("output"),
            Totals::WithKeys(..) => builder.overwrites("output").overwrites("firsts"),
            Totals::Placed(_) => builder.constant("SETS_LENGTH", false),
        };
        if always_fits { builder.never_overflows() } else { builder }
    })
}
