//! Warns of plain arithmetic on a whole 64-bit number.
//!
//! WGSL sees such a number as a `vec2<u32>`, so `a + b` compiles and adds each word on its own. Only
//! the Rust types tell it from a real pair of words.
//!
//! | Module | Job |
//! | --- | --- |
//! | `marks` | where the 64-bit numbers are within a value, and which values start with some |
//! | `flow` | follows them through naga's IR to the operations on them |
//! | `operation` | which operations are wrong, and what to write in their place |

mod flow;
mod marks;
mod operation;

use indexmap::IndexSet;

use super::reflect::Reflection;
use super::text::ProgramText;
use super::{Form, Spec};
use crate::wgsl::{ModuleText, quote_on_one_line};

/// A sentence for each such operation that `entry_point` reaches, in the order of the user's text.
/// `module` was parsed from `generated`, which was made from `text`.
pub(super) fn find(
    spec: &Spec,
    text: &ProgramText,
    generated: &ModuleText,
    Reflection { module, entry_point, .. }: &Reflection,
) -> Vec<String> {
    if spec.wide_numbers.is_empty() && !text.uses_library {
        return Vec::new();
    }
    let sources = marks::Sources::new(spec, text, module);
    let mut found = Vec::new();
    for misuse in flow::misuses(module, entry_point, sources) {
        if let Some(position) = generated.position_of(misuse.span)
            && let Some(advice) = misuse.operation.advice(misuse.number, spec.form == Form::Whole)
        {
            let place = quote_on_one_line(position, &spec.pieces);
            found.push((position, format!("{place}: {advice}")));
        }
    }
    found.sort();
    let distinct: IndexSet<_> = found.into_iter().map(|(_, sentence)| sentence).collect();
    distinct.into_iter().collect()
}
