//! A radix select, which narrows the input down to a few candidates. It takes 11 bits at a time, as
//! the AIR top-k of CUB does.
//!
//! An item's *rank* is its key's ordinal followed by its index, so no two are equal. Each sweep counts
//! one digit of the ranks, from the top, and a pick then finds the digit of the last wanted item. As
//! soon as the items up to those digits fit the candidates' room, the next sweep collects them, and
//! the later ones do nothing.

use gexec::unstable::{Hooks, Reach};
use gexec::{Atomic, GBuffer, GLayout, GLength, GProgram, Graph, ProgramBuilder, Result, Size};
use gexec_derive::GLayout;
use gexec_shaders::top_k as wgsl;

use crate::operator::Operator;
use crate::sort::{Key, Order, Pairs, Sort};
use crate::stock::{items_in_a_binding, length_of, words_of};
use crate::tuning::Tuning;
use crate::workgroup::collectives_for;

const MOST_DIGIT_BITS: u32 = 11;
/// The word of the state that counts the candidates.
const FOUND: u32 = 6;
/// The word of the state at which the bins start.
const COUNTS: u32 = 8;
/// The workgroup memory that a sweep takes beside its bins, at most.
const TASK_BYTES: u32 = 64;
const PICK_THREADS: u32 = 256;
/// An input of up to this many times the candidates' room is sorted whole, which is as fast.
const MOST_SORTED_ROOMS: usize = 4;

#[derive(Clone, Copy, GLayout)]
struct Sweeping<K> {
    input: GBuffer<K>,
    state: GBuffer<Atomic<u32>>,
    keys: GBuffer<K>,
    indices: GBuffer<u32>,
}

#[derive(Clone, Copy, GLayout)]
struct Picking {
    state: GBuffer<u32>,
    items: GLength,
    wanted: GLength,
    room: GLength,
}

/// The keys and the indices of some items, in any order, among which are the `wanted` first of the
/// stable sort. It is `None` if selecting them would not pay.
pub(super) fn candidates<K: Key>(
    graph: &mut Graph<'_>,
    sort: Sort,
    input: GBuffer<K>,
    wanted: GBuffer<u32>,
) -> Result<Option<Pairs<K, u32>>> {
    let (order, tuning) = (Order::of::<K>(sort)?, Tuning::of(graph.gpu()));
    let (capacity, most_wanted) = (graph.capacity(input)?, graph.capacity(wanted)?);
    let bindable = items_in_a_binding::<K>(graph.gpu());
    let room = most_wanted.saturating_mul(2).max(tuning.top_k_room.max(1) as usize);
    let room = room.min(bindable).max(most_wanted + 1);
    if capacity <= room.saturating_mul(MOST_SORTED_ROOMS).min(bindable).max(room) {
        return Ok(None);
    }
    // The bins must fit a binding too.
    let most_bins = items_in_a_binding::<u32>(graph.gpu()).saturating_sub(COUNTS as usize);
    let digit_bits = most_bins.max(PICK_THREADS as usize).ilog2().min(MOST_DIGIT_BITS);
    let state = graph.transient::<u32>(COUNTS as usize + (1 << digit_bits))?;
    let (keys, indices) = (graph.uninit(room)?, graph.uninit(room)?);
    let sweeping = Sweeping { input, state: state.atomic(), keys, indices };
    let picking =
        Picking { state, items: input.length(), wanted: wanted.length(), room: keys.length() };
    let sweep = sweep::<K>(&tuning, order, digit_bits)?;
    let pick = pick(graph, &tuning, order, digit_bits)?;
    for _ in 0..most_digits(order, digit_bits, capacity, room - most_wanted) {
        graph.add(&sweep, sweeping)?;
        graph.add(&pick, picking)?;
    }
    graph.add(&sweep, sweeping)?;
    let found = length_of(graph, Size::counter(state, FOUND as usize, room))?;
    Ok(Some((graph.fit(keys, found)?, graph.fit(indices, found)?)))
}

/// The bits of the indices below `capacity`.
pub(super) fn index_bits(capacity: usize) -> u32 {
    (usize::BITS - capacity.saturating_sub(1).leading_zeros()).min(u32::BITS)
}

/// The digits after which the candidates fit, even if all keys are equal. They do once a bin spans no
/// more indices than the `spare` room beside the wanted items.
fn most_digits(order: Order, digit_bits: u32, capacity: usize, spare: usize) -> u32 {
    let of_index = index_bits(capacity).saturating_sub(spare.ilog2()).div_ceil(digit_bits);
    order.key_words * u32::BITS.div_ceil(digit_bits) + of_index
}

fn with_state<L: GLayout>(
    builder: ProgramBuilder<(), L>,
    digit_bits: u32,
) -> ProgramBuilder<(), L> {
    builder
        .constant("DIGIT_BITS", digit_bits)
        .constant("BINS", 1_u32 << digit_bits)
        .constant("FOUND", FOUND)
        .constant("COUNTS", COUNTS)
        .helpers(wgsl::STATE)
}

fn sweep<K: Key>(
    tuning: &Tuning,
    order: Order,
    digit_bits: u32,
) -> Result<GProgram<(), Sweeping<K>>> {
    let threads = tuning.top_k_threads.min(tuning.most_threads);
    let rows = (tuning.top_k_rows / words_of::<K>()).max(1);
    let fitting = tuning.workgroup_bytes.saturating_sub(TASK_BYTES) / (4 << digit_bits);
    order
        .declare_ordinals(with_state(GProgram::<(), Sweeping<K>>::builder("sweep"), digit_bits))
        .over(|_, layout| layout.input)
        .tile(4 * threads * rows)
        .workgroups(0..=tuning.top_k_workgroups)
        .constant("THREADS", threads)
        .constant("ROWS", rows)
        .constant("COPIES", 1_u32 << fitting.min(tuning.top_k_copies).max(1).ilog2())
        .uninit_workgroup_memory()
        .splits(1)
        .reaches("input", Reach::OwnItems)
        .kernel(wgsl::SWEEP)
}

fn pick(
    graph: &Graph<'_>,
    tuning: &Tuning,
    order: Order,
    digit_bits: u32,
) -> Result<GProgram<(), Picking>> {
    let builder = with_state(GProgram::<(), Picking>::builder("pick"), digit_bits);
    let threads = PICK_THREADS.min(tuning.most_threads);
    collectives_for(graph.gpu(), builder, &Operator::<u32>::sum(), threads)
        .over(|_, _| 1)
        .constant("KEY_WORDS", order.key_words)
        .kernel(wgsl::PICK)
}
