//! Conversions between a type and its words, which let generic kernels shuffle any element or
//! pass it through atomics, and keep a driver from optimising across a fused map.

use crate::base::element::{Shape, WgslType};

/// The signature and body of `{alias}_to_words`.
pub(super) fn to_words(ty: &WgslType) -> String {
    let words = words_of(ty, "gexec_v");
    let (count, words) = (words.len(), words.join(", "));
    format!("(gexec_v: {ty}) -> array<u32, {count}> {{ return array({words}); }}")
}

/// The signature and body of `{alias}_from_words`.
pub(super) fn from_words(ty: &WgslType) -> String {
    format!("(gexec_w: array<u32, {}>) -> {ty} {{ return {}; }}", ty.size() / 4, constructor(ty, 0))
}

/// The signature and body of a function that gives the `to` with the same words as a `from`.
///
/// It assigns each scalar and calls no constructor. The types may be the user's, and naga refuses
/// an `array<u32, 4>` for a member that was declared as an array of an alias of `u32`.
pub(super) fn reinterpret(from: &WgslType, to: &WgslType) -> String {
    let (words, mut assignments) = (words_of(from, "gexec_v"), String::new());
    for_each_scalar(to, "gexec_r", 0, &mut |path, scalar, word| {
        assignments += &format!("{path} = bitcast<{scalar}>({}); ", words[word]);
    });
    format!("(gexec_v: {from}) -> {to} {{ var gexec_r: {to}; {assignments}return gexec_r; }}")
}

/// Which scalars of a value [`opaque`] hides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Hidden {
    Floats,
    /// For a value whose integers may be the bits of floats.
    All,
}

/// The signature and body of a function that gives its argument back, or `None` if `ty` has nothing
/// to hide. `zero` is the expression for [`Word::Zero`](super::Word::Zero).
///
/// Drivers contract and reassociate float operations wherever they can see both. They cannot see
/// through this function, so it rounds a value just as a store and a load would.
pub(super) fn opaque(
    ty: &WgslType,
    hidden: Hidden,
    zero: impl FnOnce() -> String,
) -> Option<String> {
    if hidden == Hidden::Floats && !ty.has_floats() {
        return None;
    }
    let mut statements = format!("let gexec_zero = {}; var gexec_r = gexec_v; ", zero());
    for_each_scalar(ty, "gexec_r", 0, &mut |path, scalar, _| {
        if hidden == Hidden::All || scalar == "f32" {
            statements +=
                &format!("{path} = bitcast<{scalar}>(bitcast<u32>({path}) ^ gexec_zero); ");
        }
    });
    Some(format!("(gexec_v: {ty}) -> {ty} {{ {statements}return gexec_r; }}"))
}

/// An expression for each word of `value`, which has the type `ty`. Padding becomes zero.
fn words_of(ty: &WgslType, value: &str) -> Vec<String> {
    let mut words = vec!["0u".to_owned(); ty.size() / 4];
    for_each_scalar(ty, value, 0, &mut |path, _, word| {
        words[word] = format!("bitcast<u32>({path})")
    });
    words
}

/// The direct parts of `ty`, each with its accessor and its first word.
fn parts(ty: &WgslType) -> Vec<(WgslType, String, usize)> {
    let repeated = |item: WgslType, count: usize| {
        (0..count).map(|at| (item.clone(), format!("[{at}]"), at * item.size() / 4)).collect()
    };
    match *ty.shape() {
        Shape::Scalar(_) | Shape::Atomic(_) => Vec::new(),
        Shape::Vector(scalar, size) => repeated(WgslType::new(Shape::Scalar(scalar), 4), size),
        Shape::Matrix { columns, rows } => repeated(WgslType::column(rows), columns),
        Shape::Array(ref item, count) => repeated(item.clone(), count),
        Shape::Struct { ref members, .. } => members
            .iter()
            .map(|member| (member.ty.clone(), format!(".{}", member.name), member.offset / 4))
            .collect(),
    }
}

/// Calls `visit` with the path, the type and the word of each scalar in `ty`.
fn for_each_scalar(
    ty: &WgslType,
    path: &str,
    first: usize,
    visit: &mut impl FnMut(&str, &str, usize),
) {
    if let Shape::Scalar(scalar) = ty.shape() {
        visit(path, scalar, first);
    }
    for (part, accessor, word) in parts(ty) {
        for_each_scalar(&part, &format!("{path}{accessor}"), first + word, visit);
    }
}

/// The expression that builds a `ty` from the words of `gexec_w` from `first` on.
fn constructor(ty: &WgslType, first: usize) -> String {
    if let Shape::Scalar(scalar) = ty.shape() {
        return format!("bitcast<{scalar}>(gexec_w[{first}])");
    }
    let parts: Vec<String> =
        parts(ty).iter().map(|(part, _, word)| constructor(part, first + word)).collect();
    format!("{ty}({})", parts.join(", "))
}
