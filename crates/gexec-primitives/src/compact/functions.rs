//! The two forms that stand beside the module, under its name.

use gexec::{Expression, GBuffer, GExecution, GStruct};

use super::{add, flags_of};
use crate::stock::{stock, stock_into};

/// The items for which `predicate` holds, in their order: see [the module](mod@crate::compact).
pub fn compact<T: GStruct>(predicate: impl Into<Expression>) -> GExecution<(), GBuffer<T>> {
    let predicate = predicate.into();
    stock("compact", move |graph, input| {
        let flags = flags_of(graph, input, &predicate)?;
        add(graph, input, flags, None)
    })
}

/// [`compact()`] on `(input, output)`.
pub fn compact_into<T: GStruct>(
    predicate: impl Into<Expression>,
) -> GExecution<(), (GBuffer<T>, GBuffer<T>), GBuffer<T>> {
    let predicate = predicate.into();
    stock_into("compact", move |graph, (input, output)| {
        let flags = flags_of(graph, input, &predicate)?;
        add(graph, input, flags, Some(output))
    })
}
