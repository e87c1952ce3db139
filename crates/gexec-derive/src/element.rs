//! `#[derive(GStruct)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{DeriveInput, Error, GenericParam, Member, Result, parse_quote};

use crate::fields;

pub(crate) fn derive(input: &DeriveInput) -> Result<TokenStream> {
    let (name, fields) = (&input.ident, fields::of(input, "GStruct")?);
    if fields.is_empty() {
        return Err(Error::new_spanned(name, "a WGSL struct needs at least one field"));
    }
    let wgsl_name = fields::rename(&input.attrs)?.unwrap_or_else(|| name.unraw().to_string());
    let is_padding = |field: &fields::Field<'_>| {
        matches!(field.member, Member::Named(_)) && field.name().starts_with('_')
    };
    let seen = fields.iter().enumerate().filter(|(index, field)| *index == 0 || !is_padding(field));
    let members = seen.map(|(_, field)| {
        let (ty, member) = (field.ty, &field.member);
        let is_numbered = matches!(member, Member::Unnamed(_)) && field.rename.is_none();
        let name = if is_numbered { format!("_{}", field.name()) } else { field.name() };
        quote_spanned!(ty.span()=> .field::<#ty>(#name, ::core::mem::offset_of!(Self, #member)))
    });

    let mut generics = input.generics.clone();
    let mut name_arguments = Vec::new();
    for parameter in &input.generics.params {
        let bounds = &mut generics.make_where_clause().predicates;
        bounds.push(parse_quote!(Self: ::gexec::bytemuck::Pod));
        match parameter {
            GenericParam::Type(syn::TypeParam { ident, .. }) => {
                bounds.push(parse_quote!(#ident: ::gexec::GStruct));
                name_arguments.push(quote!(::gexec::WgslType::of::<#ident>()));
            }
            GenericParam::Const(syn::ConstParam { ident, .. }) => {
                name_arguments.push(quote!(#ident))
            }
            _ => return Err(Error::new_spanned(parameter, "an element cannot borrow")),
        }
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        impl #parameters ::gexec::GStruct for #name #arguments #bounds {
            fn wgsl_type() -> ::gexec::WgslType {
                ::gexec::WgslType::structure::<Self>(#wgsl_name)
                    #(.argument(#name_arguments))*
                    #(#members)*
                    .finish()
            }
        }
    })
}
