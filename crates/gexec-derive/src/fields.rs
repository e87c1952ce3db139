//! What both derives read from a struct.

use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, Error, LitStr, Member, Result, Type};

pub(crate) struct Field<'a> {
    pub(crate) member: Member,
    pub(crate) ty: &'a Type,
    /// Empty for a flattened field.
    pub(crate) rename: Option<String>,
}

impl Field<'_> {
    /// Its name in WGSL. A tuple struct's fields go by their indices.
    pub(crate) fn name(&self) -> String {
        self.rename.clone().unwrap_or_else(|| match &self.member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        })
    }
}

pub(crate) fn of<'a>(input: &'a DeriveInput, derive: &str) -> Result<Vec<Field<'a>>> {
    let Data::Struct(data) = &input.data else {
        return Err(Error::new_spanned(
            &input.ident,
            format!("`{derive}` can be derived only for a struct"),
        ));
    };
    let fields = data.fields.iter().zip(data.fields.members());
    fields
        .map(|(field, member)| {
            Ok(Field { member, ty: &field.ty, rename: name_in(&field.attrs, derive == "GLayout")? })
        })
        .collect()
}

/// The name in `#[gexec(rename = "…")]`.
pub(crate) fn rename(attributes: &[Attribute]) -> Result<Option<String>> {
    name_in(attributes, false)
}

fn name_in(attributes: &[Attribute], may_flatten: bool) -> Result<Option<String>> {
    let mut name = None;
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("gexec")) {
        attribute.parse_nested_meta(|meta| {
            if may_flatten && meta.path.is_ident("flatten") {
                name = Some(String::new());
                return Ok(());
            }
            if !meta.path.is_ident("rename") {
                return Err(meta.error("expected `rename = \"…\"`"));
            }
            name = Some(meta.value()?.parse::<LitStr>()?.value());
            Ok(())
        })?;
    }
    Ok(name)
}
