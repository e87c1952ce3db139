//! The two forms that stand beside the module, under its name.

use gexec::{Expression, GBuffer, GExecution, GStruct};

use super::{Parts, add};
use crate::compact::flags_of;
use crate::stock::{stock, stock_into};

/// The items for which `predicate` holds and then the others, with the number of the former: see
/// [the module](mod@crate::partition).
pub fn partition<T: GStruct>(
    predicate: impl Into<Expression>,
) -> GExecution<(), GBuffer<T>, Parts<T>> {
    let predicate = predicate.into();
    stock("partition", move |graph, input| {
        let flags = flags_of(graph, input, &predicate)?;
        add(graph, input, flags, None)
    })
}

/// [`partition()`] on `(input, (output, split))`.
pub fn partition_into<T: GStruct>(
    predicate: impl Into<Expression>,
) -> GExecution<(), (GBuffer<T>, Parts<T>), Parts<T>> {
    let predicate = predicate.into();
    stock_into("partition", move |graph, (input, parts)| {
        let flags = flags_of(graph, input, &predicate)?;
        add(graph, input, flags, Some(parts))
    })
}
