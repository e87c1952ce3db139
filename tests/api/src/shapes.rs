//! The promises that an addition can break, and those that `public-api` does not render.
//!
//! A new variant breaks a `match`, a new field breaks a struct expression, and a new required
//! method breaks an `impl`. So each such set of names is one line, which an addition changes.

use rustdoc_types::{Attribute, Crate, Id, Item, ItemEnum, StructKind, VariantKind};

/// What to append to the line of `item`, for each further promise that it makes.
pub(crate) fn of(item: &Item, docs: &Crate) -> Vec<String> {
    let names = |ids: &[Id]| {
        let mut names: Vec<_> = ids.iter().filter_map(|id| docs.index[id].name.clone()).collect();
        names.sort();
        names.join(", ")
    };
    let exactly = |ids: &[Id]| vec![format!("has exactly {{{}}}", names(ids))];
    if item.attrs.contains(&Attribute::NonExhaustive) {
        return Vec::new();
    }
    match &item.inner {
        ItemEnum::Enum(choice) if !choice.has_stripped_variants => exactly(&choice.variants),
        ItemEnum::Variant(variant) => match &variant.kind {
            VariantKind::Struct { fields, has_stripped_fields: false } => exactly(fields),
            _ => Vec::new(),
        },
        ItemEnum::Struct(record) => match &record.kind {
            StructKind::Plain { fields, has_stripped_fields: false } => exactly(fields),
            StructKind::Unit => vec!["is a unit struct".to_owned()],
            _ => Vec::new(),
        },
        ItemEnum::Trait(definition) => {
            let mut required = definition.items.clone();
            required.retain(|id| is_required(&docs.index[id]));
            let mut promises = vec![format!("requires {{{}}}", names(&required))];
            if definition.is_dyn_compatible {
                promises.push("is dyn compatible".to_owned());
            }
            promises
        }
        ItemEnum::ProcMacro(derive) => {
            derive.helpers.iter().map(|helper| format!("takes #[{helper}]")).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether a member of a trait has no default.
fn is_required(member: &Item) -> bool {
    match &member.inner {
        ItemEnum::Function(function) => !function.has_body,
        ItemEnum::AssocConst { value, .. } => value.is_none(),
        ItemEnum::AssocType { type_, .. } => type_.is_none(),
        _ => false,
    }
}
