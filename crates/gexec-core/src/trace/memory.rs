//! Traces transients, fills and copies.

use super::arithmetic::Items;
use super::{Builder, View, lengths, run};
use crate::base::error::Result;
use crate::ir::{
    Address, Amount, Buffer, BufferId, Initially, Label, Length, OpKind, OpOrigin, Part, StoreId,
    WordRange, Work,
};

/// Makes the buffer that `store` was made with.
pub(crate) fn add_own_buffer(
    builder: &mut Builder,
    store: StoreId,
    stride: u32,
    capacity: u64,
    length: Length,
) -> BufferId {
    let block = builder.ir.stores[store].block;
    let buffer = Buffer { store, stride, capacity, length, may_start_past_capacity: false, block };
    let buffer = builder.ir.buffers.push(buffer);
    builder.ir.stores[store].own_buffer = Some(buffer);
    if let Length::Fixed(items) = length {
        builder.ir.stores[store].visible_words = Some(builder.scaled(items, stride, 4));
    }
    buffer
}

fn add_transient(
    builder: &mut Builder,
    stride: u32,
    capacity: u64,
    length: Length,
    initially: Initially,
) -> View {
    let store = builder.ir.add_scratch(capacity.saturating_mul(stride.into()), builder.block);
    builder.ir.stores[store].initially = initially;
    View { buffer: add_own_buffer(builder, store, stride, capacity, length), stride }
}

/// A transient of `len` items.
pub(crate) fn fixed(builder: &mut Builder, stride: u32, len: u64, initially: Initially) -> View {
    let length = Length::Fixed(Amount::Host(builder.ir.values.constant(len)));
    add_transient(builder, stride, len, length, initially)
}

/// A transient with the capacity of `other`, and the length that `other` has now.
pub(crate) fn like(builder: &mut Builder, stride: u32, other: View, initially: Initially) -> View {
    let size = Items::of(builder, other);
    sized(builder, stride, size, initially)
}

/// A transient whose length and capacity are `size`.
pub(crate) fn sized(builder: &mut Builder, stride: u32, size: Items, initially: Initially) -> View {
    add_transient(builder, stride, size.capacity, Length::Fixed(size.length), initially)
}

/// An empty transient with a counter. `grown_bytes` gives the room that earlier runs have needed
/// under a growth key.
pub(crate) fn counted(
    builder: &mut Builder,
    stride: u32,
    capacity: u64,
    initially: Initially,
    grown_bytes: impl FnOnce(&str) -> u64,
) -> View {
    let label = builder.helper_label("counted");
    let key = builder.path(label);
    let capacity = capacity.max(grown_bytes(&key).div_ceil(stride.into()));
    let counter = builder.ir.add_scratch(4, builder.block);
    builder.ir.stores[counter].initially = Initially::Zero;
    let length = Length::Counted(Address::start_of(counter));
    let view = add_transient(builder, stride, capacity, length, initially);
    let store = builder.buffer(view).store;
    builder.ir.stores[store].growth_key = Some(key);
    view
}

/// Whether the items of `view` are all the items of its store's own buffer, which is counted.
pub(super) fn is_whole_counted_buffer(builder: &Builder, view: View) -> bool {
    let buffer = builder.buffer(view);
    buffer.counter().is_some()
        && builder.ir.stores[buffer.store].own_buffer == Some(view.buffer)
        && buffer.stride.is_multiple_of(view.stride)
}

/// The first `words` of `view`, which are all of its items.
pub(super) fn range_of(builder: &Builder, view: View, words: Amount) -> WordRange {
    let range = WordRange::new(builder.buffer(view).store, words);
    match is_whole_counted_buffer(builder, view) {
        true => WordRange { part: Part::Counted, ..range },
        false => range,
    }
}

/// Sets each item within the length of `view` to `pattern`.
pub(crate) fn fill(builder: &mut Builder, name: &str, view: View, pattern: &[u8]) -> Result<()> {
    let (label, words) = (builder.label(name), builder.words(view));
    let destination = range_of(builder, view, words);
    append_move(builder, label, OpKind::Fill { destination, pattern: pattern.into() })
}

/// Copies the items of `source` to the start of `destination`, which is fitted to them.
pub(crate) fn copy(builder: &mut Builder, source: View, destination: View) -> Result<()> {
    let (label, items) = (builder.label("copy"), builder.length(source));
    let destination = lengths::fit(builder, destination, items, label)?;
    // After an overflow the destination is the shorter of the two.
    let words = builder.words(destination);
    let (source, destination) =
        (builder.buffer(source).store, range_of(builder, destination, words));
    append_move(builder, label, OpKind::Copy { source, destination })
}

/// Appends a fill or a copy.
pub(super) fn append_move(builder: &mut Builder, label: Label, kind: OpKind) -> Result<()> {
    let op = builder.op(label, OpOrigin::User, kind);
    let work: Work = op.kind.work().expect("a fill or a copy has work");
    run::append_checked(builder, op, work).map(drop)
}
