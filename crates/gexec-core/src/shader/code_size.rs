//! Estimates how much code a driver makes of a function, and so how long it takes to compile.

use naga::{AddressSpace, Block, Handle, Module, Statement, Type, TypeInner};

use crate::wgsl::inner_blocks;

const TOKENS_IN_AN_EXPRESSION: usize = 2;
/// A driver may keep an array in registers, and then indexes it by choosing among all of them.
const TOKENS_FOR_A_WORD_OF_AN_ARRAY: usize = 50;
/// No threshold is near this, and sums of it cannot overflow.
const MOST_TOKENS: usize = 1 << 20;

/// The size of the function `name` in tokens, with all its calls inlined.
pub(super) fn code_size(module: &Module, name: &str) -> usize {
    let private = module.global_variables.iter().map(|(_, variable)| variable);
    let private = private.filter(|variable| variable.space == AddressSpace::Private);
    let of_private = capped_sum(private.map(|variable| size_of_arrays(module, variable.ty)));
    // naga puts a function after all that it calls.
    let mut sizes = Vec::with_capacity(module.functions.len());
    for (_, function) in module.functions.iter() {
        let locals = function.local_variables.iter();
        let size = capped_sum([
            TOKENS_IN_AN_EXPRESSION * function.expressions.len(),
            capped_sum(locals.map(|(_, local)| size_of_arrays(module, local.ty))),
            size_of_calls(&function.body, &sizes),
        ]);
        if function.name.as_deref() == Some(name) {
            return size + of_private;
        }
        sizes.push(size);
    }
    0
}

fn size_of_calls(block: &Block, sizes: &[usize]) -> usize {
    capped_sum(block.iter().map(|statement| match statement {
        Statement::Call { function, .. } => sizes[function.index()],
        _ => capped_sum(inner_blocks(statement).into_iter().map(|each| size_of_calls(each, sizes))),
    }))
}

/// What the arrays in a variable of this type add.
fn size_of_arrays(module: &Module, ty: Handle<Type>) -> usize {
    match &module.types[ty].inner {
        array @ TypeInner::Array { .. } => {
            let words = array.size(module.to_ctx()) as usize / 4;
            words.min(MOST_TOKENS) * TOKENS_FOR_A_WORD_OF_AN_ARRAY
        }
        TypeInner::Struct { members, .. } => {
            capped_sum(members.iter().map(|member| size_of_arrays(module, member.ty)))
        }
        _ => 0,
    }
}

fn capped_sum(sizes: impl IntoIterator<Item = usize>) -> usize {
    sizes.into_iter().fold(0, |sum, size| (sum + size).min(MOST_TOKENS))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn size(source: &str) -> usize {
        code_size(&naga::front::wgsl::parse_str(source).unwrap(), "item")
    }

    #[test]
    fn a_function_counts_once_for_each_call() {
        let helpers = "fn a(x: u32) -> u32 { return x * x + x / 3u + x % 7u; }
            fn b(x: u32) -> u32 { return a(a(a(a(x)))); }";
        let once = size(&format!("{helpers} fn item(i: u32) {{ _ = a(i); }}"));
        let nested = size(&format!("{helpers} fn item(i: u32) {{ if i > 0u {{ _ = b(b(i)); }} }}"));
        assert!(nested > 6 * once, "{nested} and {once}");
    }

    #[test]
    fn local_and_private_arrays_count_by_their_words() {
        let local = "fn item(i: u32) { var z: array<vec2u, 16>; z[i].x = 1u; }";
        let private = "struct Z { z: array<u32, 32> } var<private> z: Z; fn item(i: u32) {}";
        assert!([local, private].map(size).iter().all(|size| (1600..1700).contains(size)));
    }
}
