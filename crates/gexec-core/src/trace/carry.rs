//! Copies the state of a loop or a gate back into the buffers that were passed in.
//!
//! All fields move as if at once. So their lengths are taken first, then their items are copied in
//! an order that overwrites no source too early, and their counters are set last.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Builder, View, lengths, memory};
use crate::base::error::{Error, Result};
use crate::ir::{Address, Amount, Failure, GpuCount, Initially, Label, OpKind, StoreId, WordRange};
use crate::schedule::ResourceId;

/// One buffer of the state. It stays where it is if `source` is `destination`.
#[derive(Clone, Debug)]
pub(crate) struct CarriedBuffer {
    pub(crate) name: Arc<str>,
    pub(crate) source: View,
    pub(crate) destination: View,
}

/// The copy of one field's items.
struct Move {
    label: Label,
    source: StoreId,
    destination: WordRange,
}

/// The length that a counted field must have afterwards.
struct NewLength<'a> {
    field: &'a CarriedBuffer,
    items: Amount,
    /// `None` if the field stays, and has that length already.
    label: Option<Label>,
}

/// Gives each destination the items and the length of its source.
pub(crate) fn carry(builder: &mut Builder, fields: &[CarriedBuffer]) -> Result<()> {
    let (mut moves, mut new_lengths) = (Vec::new(), Vec::new());
    for field in fields.iter().filter(|field| field.source != field.destination) {
        let label = builder.label(&format!("carry {}", field.name));
        let (source, destination) = (field.source, field.destination);
        let words = if has_carried_counter(builder, field, fields) {
            // The counter may describe items anywhere in the buffer, as that of a ring does.
            let [found, needed] = [destination, source]
                .map(|view| Amount::Host(builder.ir.values.constant(builder.capacity(view))));
            let failure = Failure::TooShort { node: label, binding: field.name.clone() };
            lengths::require(builder, needed, found, failure.clone(), Vec::new())?;
            lengths::require(builder, found, needed, failure, Vec::new())?;
            let pair = [source, destination].map(|view| builder.ir.growth_of(view.buffer));
            builder.ir.status.grow_together.insert(pair);
            builder.scaled(needed, source.stride, 4)
        } else if builder.buffer(destination).counter().is_some() {
            let items = builder.length(source);
            new_lengths.push(NewLength { field, items, label: Some(label) });
            let fitting = at_most(builder, items, builder.capacity(destination));
            builder.scaled(fitting, source.stride, 4)
        } else {
            require_equal_lengths(builder, field, label)?;
            builder.words(source)
        };
        let (source, destination) =
            (builder.buffer(source).store, memory::range_of(builder, destination, words));
        moves.push(Move { label, source, destination });
    }
    if !new_lengths.is_empty() {
        for field in fields.iter().filter(|field| field.source == field.destination) {
            let items = builder.length(field.source);
            new_lengths.push(NewLength { field, items, label: None });
        }
    }
    copy_items(builder, moves)?;
    set_lengths(builder, &new_lengths)
}

/// Whether the counter of `field` moves in the same way as another field.
fn has_carried_counter(builder: &Builder, field: &CarriedBuffer, fields: &[CarriedBuffer]) -> bool {
    let [Some(from), Some(to)] =
        [field.source, field.destination].map(|view| builder.buffer(view).counter())
    else {
        return false;
    };
    let moves_counter = |other: &CarriedBuffer| {
        let stores = [other.source, other.destination].map(|view| builder.buffer(view).store);
        other.source != other.destination && stores == [from.store, to.store]
    };
    from.word == to.word && fields.iter().any(moves_counter)
}

/// `items`, but no more than `capacity`.
fn at_most(builder: &mut Builder, items: Amount, capacity: u64) -> Amount {
    let capacity = builder.ir.values.constant(capacity);
    match items {
        Amount::Host(items) => Amount::Host(builder.ir.values.min(items, capacity)),
        Amount::Gpu(count) if count.is_scaled() => {
            let unscaled = builder.frozen(count);
            at_most(builder, unscaled, builder.ir.values.estimate(capacity))
        }
        Amount::Gpu(count) => {
            Amount::Gpu(GpuCount { bound: builder.ir.values.min(count.bound, capacity), ..count })
        }
    }
}

/// A destination without a counter keeps its length, so a shorter source would leave a stale tail.
fn require_equal_lengths(builder: &mut Builder, field: &CarriedBuffer, label: Label) -> Result<()> {
    if builder.buffer(field.source).counter().is_some() {
        let problem = format!("the body changes its length, but {}", lengths::NOT_COUNTED);
        return Err(Error::invalid(format!("the carried {}", builder.place(&field.name)), problem));
    }
    let [source, destination] = [field.source, field.destination].map(|view| builder.length(view));
    lengths::require_items(builder, field.source, destination, label)?;
    lengths::require_items(builder, field.destination, source, label)
}

fn copy_items(builder: &mut Builder, mut moves: Vec<Move>) -> Result<()> {
    let resource = |builder: &Builder, store: StoreId| builder.ir.stores[store].resource;
    // How many of the remaining moves read each resource.
    let mut readers: HashMap<ResourceId, usize> = HashMap::new();
    for each in &moves {
        *readers.entry(resource(builder, each.source)).or_default() += 1;
    }
    while !moves.is_empty() {
        let is_free = |each: &Move| {
            readers.get(&resource(builder, each.destination.store)).is_none_or(|&count| count == 0)
        };
        let source = match moves.iter().position(is_free) {
            Some(index) => {
                let Move { label, source, destination } = moves.remove(index);
                memory::append_move(builder, label, OpKind::Copy { source, destination })?;
                source
            }
            None => break_cycle(builder, &mut moves)?,
        };
        readers.entry(resource(builder, source)).and_modify(|count| *count -= 1);
    }
    Ok(())
}

/// Copies a source that another move overwrites to a transient, and gives that source.
///
/// It takes the last such source. The first fields tend to be the ones that are read afterwards,
/// and then the copies into the others are dead code.
fn break_cycle(builder: &mut Builder, moves: &mut [Move]) -> Result<StoreId> {
    let resource = |store: StoreId| builder.ir.stores[store].resource;
    let is_overwritten = |each: &Move| {
        moves.iter().any(|other| resource(other.destination.store) == resource(each.source))
    };
    let last = moves.iter().rposition(is_overwritten).expect("the moves form a cycle");
    let (source, words) = (moves[last].source, moves[last].destination.words);
    let aside = memory::fixed(builder, 4, builder.ir.stores[source].bytes / 4, Initially::AsItIs);
    let aside = builder.buffer(aside).store;
    builder.ir.stores[aside].visible_words = Some(words);
    let copy = OpKind::Copy { source, destination: WordRange::new(aside, words) };
    let label = builder.label("set aside");
    memory::append_move(builder, label, copy)?;
    moves[last].source = aside;
    Ok(source)
}

/// Sets each counter once. Fields that share one must agree on its value.
fn set_lengths(builder: &mut Builder, new_lengths: &[NewLength<'_>]) -> Result<()> {
    let mut set: HashMap<Address, (&CarriedBuffer, Amount, Label)> = HashMap::new();
    for &NewLength { field, items, label } in new_lengths {
        let buffer = builder.buffer(field.destination);
        let Some(counter) = buffer.counter() else { continue };
        let own_items = builder.scaled(items, field.destination.stride, buffer.stride);
        match (set.get(&counter), label) {
            (Some(&(first, first_items, node)), _) => {
                let fields = [first.name.clone(), field.name.clone()];
                let failure = Failure::UnequalLengths { node, fields };
                for (a, b) in [(own_items, first_items), (first_items, own_items)] {
                    let taints = lengths::inputs(builder, counter.store, a);
                    lengths::require(builder, a, b, failure.clone(), taints)?;
                }
            }
            (None, Some(label)) => {
                lengths::set_length(builder, field.destination, items, label)?;
                set.insert(counter, (field, own_items, label));
            }
            (None, None) => {}
        }
    }
    Ok(())
}
