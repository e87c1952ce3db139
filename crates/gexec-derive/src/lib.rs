//! The `GLayout` and `GStruct` derives of gexec. Applications use them through `gexec`.

#![forbid(unsafe_code)]

mod element;
mod fields;
mod layout;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

/// Makes a struct of handles and other layouts a layout.
///
/// Each field's name is its variable in WGSL. `#[gexec(rename = "…")]` on a field gives it
/// another, for WGSL's reserved words. `#[gexec(flatten)]` on a nested layout lets its fields go
/// by their own names, without its prefix.
#[proc_macro_derive(GLayout, attributes(gexec))]
pub fn derive_layout(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    layout::derive(&input).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Gives a `#[repr(C)]`, `Pod` struct a WGSL twin of the same name, so that it can be an element.
///
/// A field whose name starts with `_` is padding, unless it is the first, and WGSL does not see
/// it. `#[gexec(rename = "…")]` on the struct or on a field gives it another name in WGSL. Type
/// arguments are appended to the name: `Pair<u32>` is `Pair_u32`.
#[proc_macro_derive(GStruct, attributes(gexec))]
pub fn derive_element(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    element::derive(&input).unwrap_or_else(syn::Error::into_compile_error).into()
}
