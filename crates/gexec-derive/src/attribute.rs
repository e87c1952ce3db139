//! `#[gexec::element]`, which adds a `repr` and derives to a struct.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Error, Fields, Ident, Member, Meta, Result, Token};

pub(crate) fn expand(arguments: &TokenStream, input: &DeriveInput) -> Result<TokenStream> {
    if !arguments.is_empty() {
        let message = "`#[gexec::element]` takes no arguments; \
                       put `#[gexec(rename = \"…\")]`, `#[repr(…)]` or `#[derive(…)]` below it";
        return Err(Error::new_spanned(arguments, message));
    }
    let Data::Struct(data) = &input.data else {
        let message = "only a struct can be an element; store an enum or a union as a `u32` field";
        return Err(Error::new_spanned(&input.ident, message));
    };
    let hints = listed_in("repr", &input.attrs)?;
    let has_hint = |hint: &str| hints.iter().any(|meta| meta.path().is_ident(hint));
    let is_generic = !input.generics.params.is_empty();
    if is_generic && !has_hint("transparent") && !has_hint("packed") {
        let message = "a generic element cannot be checked for padding; add \
                       `#[repr(transparent)]` if it has one field, or else `#[repr(packed)]`";
        return Err(Error::new_spanned(&input.generics, message));
    }

    let repr = (!has_hint("C") && !has_hint("transparent")).then(|| quote!(#[repr(C)]));
    let derives = missing_derives(&listed_in("derive", &input.attrs)?);
    let padding_checks = (!is_generic).then(|| padding_checks(&input.ident, &data.fields));
    // A helper attribute must come after the derive that reads it, which may be the user's own.
    let mut item = input.clone();
    item.attrs.push(syn::parse_quote!(#[bytemuck(crate = "::gexec::bytemuck")]));
    Ok(quote! {
        #padding_checks

        #repr
        #[derive(#(#derives),*)]
        #item
    })
}

/// The arguments of all attributes called `name`, such as `C` and `align(16)` for `repr`.
fn listed_in(name: &str, attributes: &[Attribute]) -> Result<Vec<Meta>> {
    let mut listed = Vec::new();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident(name)) {
        listed.extend(attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)?);
    }
    Ok(listed)
}

/// The derives that an element needs, without those that the user has `written`.
fn missing_derives(written: &[Meta]) -> Vec<TokenStream> {
    let is_written = |name: &str| {
        written.iter().filter_map(|meta| meta.path().segments.last()).any(|last| last.ident == name)
    };
    let needed = [
        ("Clone", quote!(::core::clone::Clone)),
        ("Copy", quote!(::core::marker::Copy)),
        ("Pod", quote!(::gexec::bytemuck::Pod)),
        ("Zeroable", quote!(::gexec::bytemuck::Zeroable)),
        ("GStruct", quote!(::gexec::GStruct)),
    ];
    needed.into_iter().filter(|(name, _)| !is_written(name)).map(|(_, path)| path).collect()
}

/// Compile-time assertions that no field is followed by padding. The derive of `Pod` refuses
/// padding too, but does not say where it is.
fn padding_checks(name: &Ident, fields: &Fields) -> TokenStream {
    // An attribute macro also sees the fields that `cfg` removes, so it cannot tell which is next.
    let mut attributes = fields.iter().flat_map(|field| &field.attrs);
    if attributes.any(|attribute| attribute.path().is_ident("cfg")) {
        return TokenStream::new();
    }
    let offset = |member: &Member| quote!(::core::mem::offset_of!(#name, #member));
    let next_offsets = fields.members().skip(1).map(|member| offset(&member));
    let ends = next_offsets.chain([quote!(::core::mem::size_of::<#name>())]);
    let checks = fields.iter().zip(fields.members()).zip(ends).map(|((field, member), end)| {
        let (ty, start) = (&field.ty, offset(&member));
        let field_name = match &member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        };
        let message = format!(
            "`{name}` has padding after its field `{field_name}`; \
             fill the gap with a field whose name starts with `_`, or reorder the fields"
        );
        let size = quote!(::core::mem::size_of::<#ty>());
        let condition = quote!(#start + #size == #end);
        quote_spanned!(ty.span()=> const _: () = ::core::assert!(#condition, #message);)
    });
    checks.collect()
}
