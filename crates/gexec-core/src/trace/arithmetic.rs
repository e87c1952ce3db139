//! Traces arithmetic on lengths, for the sizes of transients.

use super::{Builder, View, run};
use crate::base::element::WgslType;
use crate::base::error::{Limit, Result};
use crate::base::{Field, FieldKind};
use crate::ir::{
    Address, Amount, BufferOperand, GpuCount, OpKind, Operand, Part, ProgramRun, TextureOperand,
    Value, Work,
};
use crate::shader::{Form, Shader, Spec};
use crate::wgsl::Piece;

const GPU_LENGTH_LIMIT: Limit = Limit {
    name: "the limit of a length on the GPU",
    allowed: u32::MAX as u64,
    cure: "use smaller capacities, or divide before multiplying",
};

/// A length, and the most that it can be until the plan is traced again.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Items {
    pub(crate) length: Amount,
    pub(crate) capacity: u64,
}

impl Items {
    pub(crate) fn fixed(builder: &mut Builder, count: u64) -> Self {
        Self { length: Amount::Host(builder.ir.values.constant(count)), capacity: count }
    }

    /// The texels of the first level of `texture`, in all its layers.
    pub(crate) fn of_texels(builder: &mut Builder, texture: TextureOperand) -> Self {
        let grid = texture.view.grid(builder.ir.stores[texture.store].desc());
        Self::fixed(builder, grid.into_iter().map(u64::from).product())
    }

    /// The number that is at `counter` now, but at most `most`.
    pub(crate) fn counted_at(builder: &mut Builder, counter: Address, most: u32) -> Self {
        let bound = builder.ir.values.constant(most);
        Self { length: builder.frozen(GpuCount::new(counter, bound)), capacity: most.into() }
    }

    /// The length that `view` has now.
    pub(crate) fn of(builder: &mut Builder, view: View) -> Self {
        Self { length: builder.length(view), capacity: builder.capacity(view) }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Operation {
    Add,
    /// It stops at zero.
    Subtract,
    Multiply,
    Min,
}

pub(crate) fn apply(
    builder: &mut Builder,
    operation: Operation,
    [a, b]: [Items; 2],
) -> Result<Items> {
    let values = &mut builder.ir.values;
    let least_of_b = match b.length {
        Amount::Host(b) => values.as_constant(b).unwrap_or(0),
        Amount::Gpu(_) => 0,
    };
    let capacity = match operation {
        Operation::Add => a.capacity.saturating_add(b.capacity),
        Operation::Subtract => a.capacity.saturating_sub(least_of_b),
        Operation::Multiply => a.capacity.saturating_mul(b.capacity),
        Operation::Min => a.capacity.min(b.capacity),
    };
    let length = match (a.length, b.length) {
        (Amount::Host(a), Amount::Host(b)) => Amount::Host(match operation {
            Operation::Add => values.sum(a, b),
            Operation::Subtract => values.difference(a, b),
            Operation::Multiply => values.product(a, b),
            Operation::Min => values.min(a, b),
        }),
        _ => {
            GPU_LENGTH_LIMIT
                .check(capacity, || format!("the size given to {}", builder.place("transient")))?;
            on_gpu(builder, operation, [a.length, b.length], capacity)?
        }
    };
    Ok(Items { length, capacity })
}

/// `items / divisor`, rounded down. The divisor is not zero.
pub(crate) fn divide(builder: &mut Builder, items: Items, divisor: u32) -> Items {
    let length = builder.scaled(items.length, 1, divisor);
    Items { length, capacity: items.capacity / u64::from(divisor) }
}

/// Appends a program that works out a result of at most `capacity`.
fn on_gpu(
    builder: &mut Builder,
    operation: Operation,
    lengths: [Amount; 2],
    capacity: u64,
) -> Result<Amount> {
    let body = match operation {
        Operation::Add => "words[0] = a + b;",
        Operation::Subtract => "words[0] = a - min(a, b);",
        Operation::Multiply => "words[0] = a * b;",
        Operation::Min => "words[0] = min(a, b);",
    };
    let words = FieldKind::Buffer(WgslType::of::<u32>());
    let fields = [("a", FieldKind::Length), ("b", FieldKind::Length), ("words", words)];
    let fields = fields.map(|(name, kind)| Field { name: name.to_owned(), kind });
    let spec = Spec::new(Form::Each, fields.into(), vec![Piece::new("body", body)]);
    let shader = Shader::new("built-in", spec)?;

    let mut operands = Vec::from(lengths.map(|length| run::as_uniform(builder, length)));
    let result = builder.ir.add_scratch(4, builder.block);
    let overwrites = Some(Part::All);
    operands.push(Operand::Buffer(BufferOperand { overwrites, ..BufferOperand::words_of(result) }));
    let run = ProgramRun::new(&shader, &builder.target, Work::Grid([Value::ONE; 3]), operands);
    builder.size.add_node()?;
    builder.append_helper("compute length", OpKind::Run(run));
    let bound = builder.ir.values.constant(capacity);
    Ok(builder.frozen(GpuCount::new(Address::start_of(result), bound)))
}
