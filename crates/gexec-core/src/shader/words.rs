//! Conversions between a type and its words, which let generic kernels shuffle any element or
//! pass it through atomics.

use crate::element::{Shape, WgslType};

/// The signature and body of `{alias}_to_words`. Padding becomes zero.
pub(super) fn to_words(ty: &WgslType) -> String {
    let mut words = vec!["0u".to_owned(); ty.size() / 4];
    scalars(ty, "gexec_v", 0, &mut |path, word| words[word] = format!("bitcast<u32>({path})"));
    format!(
        "(gexec_v: {ty}) -> array<u32, {}> {{ return array({}); }}",
        words.len(),
        words.join(", ")
    )
}

/// The signature and body of `{alias}_from_words`.
pub(super) fn from_words(ty: &WgslType) -> String {
    format!("(gexec_w: array<u32, {}>) -> {ty} {{ return {}; }}", ty.size() / 4, built(ty, 0))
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

fn scalars(ty: &WgslType, path: &str, first: usize, visit: &mut impl FnMut(&str, usize)) {
    if let Shape::Scalar(_) = ty.shape() {
        visit(path, first);
    }
    for (part, accessor, word) in parts(ty) {
        scalars(&part, &format!("{path}{accessor}"), first + word, visit);
    }
}

fn built(ty: &WgslType, first: usize) -> String {
    if let Shape::Scalar(scalar) = ty.shape() {
        return format!("bitcast<{scalar}>(gexec_w[{first}])");
    }
    let parts: Vec<String> =
        parts(ty).iter().map(|(part, _, word)| built(part, first + word)).collect();
    format!("{ty}({})", parts.join(", "))
}
