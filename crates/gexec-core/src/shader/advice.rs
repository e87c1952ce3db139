//! The cures for common errors in WGSL, which naga cannot give because it knows no layout.

use super::text::ProgramText;
use super::{Form, Spec};
use crate::base::element::Shape;
use crate::wgsl::{Token, WgslError, declarations, names};

const BARRIERS: [&str; 4] =
    ["workgroupBarrier", "storageBarrier", "textureBarrier", "workgroupUniformLoad"];

/// `error`, with its cure if there is a likely one.
pub(super) fn with_cure(spec: &Spec, mut error: WgslError) -> WgslError {
    if let Some(cure) = cure(spec, &error).filter(|_| spec.form != Form::Whole) {
        error.message += &format!("; {cure}");
    }
    error
}

fn cure(spec: &Spec, WgslError { message, position }: &WgslError) -> Option<String> {
    let message = names::as_written(message);
    let says = |words: &str| message.contains(words);
    let is_in_main = position.is_some_and(|position| position.piece == 0);
    let split = position.and_then(|at| spec.pieces[at.piece].text.split_at_checked(at.offset));
    let (before, from_here) = split.unwrap_or_default();
    let names_field = |name: &str| says(&format!("redefinition of `{name}`"));
    let cure = if says("no definition in scope") && is_in_main {
        return Some(names_in_scope(spec));
    } else if let (Form::Map { inputs }, true) = (spec.form, is_in_main && says("be assigned")) {
        return conversion_to_result(spec, inputs);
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

/// The cure for a map whose expression does not have the type of its result, the field `result`.
fn conversion_to_result(spec: &Spec, result: usize) -> Option<String> {
    let ty = spec.item_type(result)?;
    let mut cure =
        format!("the map's result has items of `{ty}`, so convert the expression to that");
    if *ty.shape() == Shape::Vector("u32", 2) {
        cure += "; Rust's `u64` is this type in WGSL, with the low word first, as in `vec2(x, 0u)`, \
                 and `u64_from`, `i64_from` and `from_f64` make one";
    }
    Some(cure)
}

fn names_in_scope(spec: &Spec) -> String {
    let (given, hidden_fields) = match spec.form {
        Form::Map { inputs } => {
            ([&spec.map_parameters(), spec.item_parameters()].concat(), inputs + 1)
        }
        Form::Each => (spec.item_parameters().to_vec(), 0),
        Form::Kernel | Form::Whole => (vec!["workgroup_index"], 0),
    };
    let fields = spec.fields.iter().skip(hidden_fields).map(|field| field.name.as_str());
    let names: Vec<_> = given.iter().copied().chain(fields).collect();
    format!("gexec declares `{}`", names.join("`, `"))
}

/// Whether `token` names a built-in at which all invocations of a workgroup must meet.
pub(super) fn is_barrier(token: &Token) -> bool {
    BARRIERS.iter().any(|name| token.refers_to(name))
}

/// Refuses a barrier in a per-item program, because the invocations past the last item never reach
/// it. naga lets that pass, browsers refuse it, and a native driver may hang.
///
/// Version 0.1.0 accepts a barrier in a map's helpers, so that stays allowed. Such a map is not
/// fused.
pub(super) fn refuse_barriers(spec: &Spec, text: &ProgramText) -> Result<(), WgslError> {
    let message = "items run apart here and cannot meet at a barrier; write a `kernel` program, or \
                   two programs";
    let helpers = if spec.form == Form::Each { &text.module_scope[..] } else { &[] };
    match text.body.iter().chain(helpers).find(|token| is_barrier(token)) {
        Some(barrier) if spec.is_per_item() => Err(WgslError::at(barrier, message)),
        _ => Ok(()),
    }
}

/// Refuses to convert a type with an `f16` to or from words, because naga has no `bitcast` for that.
pub(super) fn refuse_words_of_f16(spec: &Spec, text: &ProgramText) -> Result<(), WgslError> {
    let is_converted = |alias: &str| {
        text.needs(&format!("{alias}_to_words")) || text.needs(&format!("{alias}_from_words"))
    };
    match spec.aliases.iter().find(|(alias, ty)| ty.has_f16() && is_converted(alias)) {
        Some((_, ty)) => Err(WgslError::without_position(format!(
            "this program handles its items as words, and `{ty}` has an `f16`, which cannot be \
             converted to them; `map` the items to `f32` first, or `cast` the buffer to `u32`"
        ))),
        None => Ok(()),
    }
}

/// Refuses an entry point in the helpers of a per-item program, which would never run.
pub(super) fn refuse_entry_points(spec: &Spec, text: &ProgramText) -> Result<(), WgslError> {
    let message = "gexec writes the entry point of this program, so its helpers cannot have one; \
                   remove `@compute`, or write a `kernel` program";
    let tokens = &text.module_scope;
    match declarations(tokens).iter().find(|each| each.is_entry_point(tokens, "compute")) {
        Some(entry) if spec.is_per_item() => Err(WgslError::at(&tokens[entry.name_at], message)),
        _ => Ok(()),
    }
}
