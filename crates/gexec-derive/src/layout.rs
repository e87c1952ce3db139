//! `#[derive(GLayout)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{DeriveInput, Error, Result, parse_quote};

use crate::fields;

pub(crate) fn derive(input: &DeriveInput) -> Result<TokenStream> {
    if fields::rename(&input.attrs)?.is_some() {
        return Err(Error::new_spanned(
            &input.ident,
            "a layout has no name in WGSL; rename its fields",
        ));
    }
    let fields = fields::of(input, "GLayout")?;
    let mut generics = input.generics.clone();
    if !generics.params.is_empty() {
        let bounds = &mut generics.make_where_clause().predicates;
        bounds.push(parse_quote!(Self: Clone + Send + Sync + 'static));
        for fields::Field { ty, .. } in &fields {
            bounds.push(parse_quote!(#ty: ::gexec::GLayout));
        }
    }
    let declarations = fields.iter().map(|field| {
        let (ty, name) = (field.ty, field.name());
        quote_spanned!(ty.span()=> _declarations.field::<#ty>(#name);)
    });
    let visits = fields.iter().map(|field| {
        let (member, name) = (&field.member, field.name());
        quote_spanned!(field.ty.span()=> _visitor.field(#name, &self.#member);)
    });
    let (name, (parameters, arguments, bounds)) = (&input.ident, generics.split_for_impl());
    Ok(quote! {
        #[automatically_derived]
        impl #parameters ::gexec::GLayout for #name #arguments #bounds {
            fn declare(_declarations: &mut ::gexec::Declarations) {
                #(#declarations)*
            }

            fn visit(&self, _visitor: &mut ::gexec::Visitor) {
                #(#visits)*
            }
        }
    })
}
