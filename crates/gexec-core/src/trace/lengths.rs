//! Traces the setting and checking of lengths.

use super::{Builder, View};
use crate::base::error::{Error, Result};
use crate::ir::{
    Address, Amount, Buffer, BufferId, Failure, Fault, Label, Length, OpId, OpKind, Part,
    Requirement, ScalarOp, StoreId, TaintedAs, TaintedPart, Value,
};

/// The cure for a length that cannot be written.
pub(super) const NOT_COUNTED: &str = "its length is fixed for the run; make it with \
    `GBufferRegion::counted` or `Size::counted`, or give it a counter";

/// The node that an error in `method` names: the innermost group, which is the stock program or
/// the stage that called it.
pub(crate) fn caller(builder: &mut Builder, method: &str) -> Label {
    builder.naming.group().unwrap_or_else(|| builder.helper_label(method))
}

/// Gives `view` exactly `items`: by setting its counter, or else as a view of its first items.
pub(crate) fn fit(builder: &mut Builder, view: View, items: Amount, node: Label) -> Result<View> {
    if builder.length(view) == items {
        return Ok(view);
    }
    if builder.buffer(view).counter().is_some() {
        set_length(builder, view, items, node)?;
        return Ok(view);
    }
    require_items(builder, view, items, node)?;
    Ok(with_length(builder, view, Length::Fixed(items)))
}

/// A view that keeps the length which `view` has now.
pub(crate) fn with_present_length(builder: &mut Builder, view: View) -> View {
    let length = builder.length(view);
    with_length(builder, view, Length::Fixed(length))
}

fn with_length(builder: &mut Builder, view: View, length: Length) -> View {
    let buffer = Buffer {
        store: builder.buffer(view).store,
        stride: view.stride,
        capacity: builder.capacity(view),
        length,
        may_start_past_capacity: false,
        block: builder.block,
    };
    View { buffer: builder.ir.buffers.push(buffer), ..view }
}

/// A view of the items of `view` whose length is in `counter`.
pub(crate) fn counted_by(builder: &mut Builder, view: View, counter: Address) -> View {
    let buffer = builder.buffer(view);
    if buffer.counter() == Some(counter) && buffer.stride == view.stride {
        return view;
    }
    let counted = with_length(builder, view, Length::Counted(counter));
    // The counter can reach past the buffer's own length.
    builder.ir.stores[buffer.store].visible_words = None;
    builder.append_helper("counted by", OpKind::CountBy(counted.buffer));
    counted
}

/// Sets the counter of `view`, so that `view` has `items`.
pub(crate) fn set_length(
    builder: &mut Builder,
    view: View,
    items: Amount,
    node: Label,
) -> Result<()> {
    let buffer = builder.buffer(view);
    let Some(counter) = buffer.counter() else {
        let (name, place) = (builder.ir.name_of(buffer.store), builder.place("set_len"));
        return Err(Error::invalid(format!("`{name}`, given to {place}"), NOT_COUNTED));
    };
    let own_items = builder.scaled(items, view.stride, buffer.stride);
    if !view.stride.is_multiple_of(buffer.stride) {
        let in_whole_items = builder.scaled(own_items, buffer.stride, view.stride);
        let failure =
            Failure::PartialItem { node, buffer: builder.ir.name_of(buffer.store).into() };
        let taints = inputs(builder, buffer.store, items);
        require(builder, items, in_whole_items, failure, taints)?;
    }
    store_count(builder, own_items, counter, "set_len")
}

/// Lowers the counter of `view`, if it has one, to its capacity.
pub(crate) fn clamp(builder: &mut Builder, view: View) {
    let buffer = builder.buffer(view);
    if let Some(counter) = buffer.counter() {
        let capacity = builder.ir.values.constant(buffer.capacity);
        builder.append_helper(
            "clamp length",
            OpKind::Scalar(ScalarOp::Clamp { counter, capacity, only_if_at: None }),
        );
    }
}

pub(crate) fn store_count(
    builder: &mut Builder,
    count: Amount,
    into: Address,
    name: &str,
) -> Result<()> {
    builder.size.add_node()?;
    builder.append_helper(name, OpKind::Scalar(ScalarOp::StoreCount { count, into }));
    Ok(())
}

/// Makes a run fail if `view` has fewer items than `needed`.
pub(crate) fn require_items(
    builder: &mut Builder,
    view: View,
    needed: Amount,
    node: Label,
) -> Result<()> {
    require_items_of(builder, view, None, needed, node)
}

/// Like [`require_items`]. The error calls `view` by `name`, if there is one.
pub(crate) fn require_items_of(
    builder: &mut Builder,
    view: View,
    name: Option<&str>,
    needed: Amount,
    node: Label,
) -> Result<()> {
    let (found, store) = (builder.length(view), builder.buffer(view).store);
    if found != needed {
        let binding = name.map_or_else(|| builder.ir.name_of(store).into(), Into::into);
        let failure = Failure::TooShort { node, binding };
        let taints = inputs(builder, store, needed);
        require(builder, needed, found, failure, taints)?;
    }
    Ok(())
}

/// What is wrong to use if `store` does not suit the length `needed`: both of them.
pub(super) fn inputs(builder: &Builder, store: StoreId, needed: Amount) -> Vec<TaintedPart> {
    let part = builder.ir.stores[store].visible_words.map_or(Part::All, Part::Words);
    let length = needed.on_gpu().map(|count| (count.address.store, Part::All));
    let tainted = [(store, part)].into_iter().chain(length);
    tainted.map(|(store, part)| TaintedPart { store, part, kind: TaintedAs::Input }).collect()
}

/// Makes a run end in `failure` if `needed` passes `found`. Gives the op that checks this on the
/// GPU, if the host cannot.
pub(crate) fn require(
    builder: &mut Builder,
    needed: Amount,
    found: Amount,
    failure: Failure,
    taints: Vec<TaintedPart>,
) -> Result<Option<OpId>> {
    match (needed, found) {
        _ if needed == found => Ok(None),
        (Amount::Host(needed), Amount::Host(found)) => {
            require_on_host(builder, needed, found, builder.enabled(), failure).map(|()| None)
        }
        _ => check_on_gpu(builder, needed, found, Fault::Failure(failure), taints),
    }
}

/// Makes a run report an overflow if a node writes more items than the counted `buffer` can hold.
/// Gives the op that checks this, unless they are sure to fit.
pub(super) fn require_capacity(
    builder: &mut Builder,
    buffer: BufferId,
    needed: Amount,
) -> Result<Option<OpId>> {
    let ir = &mut builder.ir;
    let Buffer { store, capacity, .. } = ir.buffers[buffer];
    let most = needed.upper_bound(&mut ir.values);
    if ir.values.upper_bound(most).is_some_and(|most| most <= capacity) {
        return Ok(None);
    }
    let found = Amount::Host(ir.values.constant(capacity));
    let (name, growth) = (ir.name_of(store).into(), ir.growth_of(buffer));
    check_on_gpu(builder, needed, found, Fault::PastCapacity { buffer: name, growth }, Vec::new())
}

/// Appends a check that reports `fault` if `needed` passes `found`, unless it never can.
fn check_on_gpu(
    builder: &mut Builder,
    needed: Amount,
    found: Amount,
    fault: Fault,
    taints: Vec<TaintedPart>,
) -> Result<Option<OpId>> {
    let mut enabled = builder.enabled();
    if let Amount::Host(found) = found {
        let values = &mut builder.ir.values;
        let most = needed.upper_bound(values);
        let may_be_short = values.less(found, most);
        enabled = values.product(enabled, may_be_short);
    }
    if enabled == Value::ZERO {
        return Ok(None);
    }
    builder.size.add_node()?;
    let fault = builder.ir.status.faults.intern(fault);
    let check = ScalarOp::Check { needed, found, fault, excess: None, taints };
    let op = builder.append_helper("check length", OpKind::Scalar(check));
    builder.ir.ops[op].enabled = enabled;
    Ok(Some(op))
}

pub(super) fn require_on_host(
    builder: &mut Builder,
    needed: Value,
    found: Value,
    enabled: Value,
    failure: Failure,
) -> Result<()> {
    let ir = &mut builder.ir;
    ir.status.require(Requirement { needed, found, enabled, failure }, &mut ir.values, &ir.labels)
}

/// Makes a run end in `failure` if it gets here.
pub(crate) fn fail(builder: &mut Builder, failure: Failure) -> Result<()> {
    builder.size.add_node()?;
    let (needed, found) = (Amount::Host(Value::ONE), Amount::Host(Value::ZERO));
    let fault = builder.ir.status.failure(failure);
    let check = ScalarOp::Check { needed, found, fault, excess: None, taints: Vec::new() };
    builder.append_helper("fail", OpKind::Scalar(check));
    Ok(())
}
