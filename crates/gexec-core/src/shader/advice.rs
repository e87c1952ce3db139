//! The cures for common faults in WGSL, which naga cannot give because it knows no layout.

use super::{Form, Spec};
use crate::wgsl::{Fault, Token};

const BARRIERS: [&str; 4] =
    ["workgroupBarrier", "storageBarrier", "textureBarrier", "workgroupUniformLoad"];

/// `fault`, with its cure if there is a likely one.
pub(super) fn with_cure(spec: &Spec, mut fault: Fault) -> Fault {
    if let Some(cure) = cure(spec, &fault).filter(|_| spec.form != Form::Whole) {
        fault.message += &format!("; {cure}");
    }
    fault
}

fn cure(spec: &Spec, Fault { message, origin }: &Fault) -> Option<String> {
    let says = |words: &str| message.contains(words);
    let is_in_main = origin.is_some_and(|origin| origin.piece == 0);
    let split = origin.and_then(|at| spec.pieces[at.piece].text.split_at_checked(at.offset));
    let (before, from_here) = split.unwrap_or_default();
    let names_field = |name: &str| says(&format!("redefinition of `{name}`"));
    let cure = if says("no definition in scope") && is_in_main {
        return Some(names_in_scope(spec));
    } else if spec.fields.iter().any(|field| names_field(&field.name)) {
        "gexec declares the layout's fields, so leave that out, or give a whole shader to `wgsl`"
    } else if says("expected assignment") && spec.form == Form::Each && is_in_main {
        let previous = before.split_whitespace().next_back()?;
        if !["fn", "struct", "alias", "override"].contains(&previous) {
            return None;
        }
        "`each` takes statements; put declarations in `helpers`, or give a whole shader to `wgsl`"
    } else if says("pointer to a non-atomic") {
        "make the field a `GBuffer<Atomic<u32>>`, which `buffer.atomic()` gives"
    } else if says("valid destination for a store") {
        "a uniform is read-only, so write to a buffer"
    } else if says("address space Uniform") && says("stride") {
        "use items of 16 bytes, such as `[f32; 4]`, or a `GBuffer`"
    } else if says("forbidden at this stage") {
        "a compute shader has no derivatives, so use `textureSampleLevel` for `textureSample`"
    } else if says("expected 2, found 3") && from_here.starts_with("textureLoad") {
        "a texture that the program stores to has no levels, so read from another"
    } else {
        return None;
    };
    Some(cure.to_owned())
}

fn names_in_scope(spec: &Spec) -> String {
    let (given, hidden_fields): (&[&str], _) = match (spec.form, spec.rank) {
        (Form::Map { inputs: 1 }, _) => (&["x", "i"], 2),
        (Form::Map { .. }, _) => (&["x", "y", "i"], 3),
        (Form::Each, 1) => (&["i"], 0),
        (Form::Each, 2) => (&["i", "xy"], 0),
        (Form::Each, _) => (&["i", "xyz"], 0),
        _ => (&["workgroup_index"], 0),
    };
    let fields = spec.fields.iter().skip(hidden_fields).map(|field| field.name.as_str());
    let names: Vec<_> = given.iter().copied().chain(fields).collect();
    format!("gexec declares `{}`", names.join("`, `"))
}

/// The invocations past the last item never reach a barrier in a per-item program. naga lets that
/// pass, browsers refuse it, and a native driver may hang.
pub(super) fn refuse_barriers<'a>(
    mut tokens: impl Iterator<Item = &'a Token>,
) -> Result<(), Fault> {
    let message = "items run apart here and cannot meet at a barrier; write a `kernel` program, or \
                   two programs";
    let barrier = tokens.find(|token| BARRIERS.iter().any(|name| token.is(name)));
    barrier.map_or(Ok(()), |barrier| Err(Fault::at(barrier, message)))
}
