//! The macros of gexec: the attribute `element`, and the derives `GLayout` and `GStruct`.
//! Applications use them through `gexec`.

#![forbid(unsafe_code)]

mod attribute;
mod element;
mod fields;
mod layout;

use proc_macro::TokenStream;
use quote::ToTokens;
use syn::{DeriveInput, parse_macro_input};

/// The attribute adds `#[repr(C)]` and derives `Clone`, `Copy`, `Pod`, `Zeroable` and `GStruct`.
/// The crate that uses it needs no dependency but gexec, and may forbid `unsafe` code.
///
/// - Put it above the struct's other attributes. Further derives, a `repr` such as `align(16)`,
///   and `#[gexec(rename = "…")]` on the struct or on a field all work below it.
/// - Every field must be an element. Padding that Rust would insert is a compile error, so fill it
///   with a field whose name starts with `_`, which WGSL does not see.
/// - The fields of a tuple struct are `_0`, `_1` and so on in WGSL.
/// - A generic struct needs `#[repr(transparent)]` or `#[repr(packed)]`, which rule out padding.
#[proc_macro_attribute]
pub fn element(arguments: TokenStream, input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let expanded = attribute::expand(&arguments.into(), &input).unwrap_or_else(|error| {
        // The type stays defined, so that its uses are not reported as errors too.
        let mut tokens = error.into_compile_error();
        input.to_tokens(&mut tokens);
        tokens
    });
    expanded.into()
}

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
/// [`#[gexec::element]`](macro@element) adds this derive and all that it needs.
///
/// A field whose name starts with `_` is padding, unless it is the first, and WGSL does not see
/// it. `#[gexec(rename = "…")]` on the struct or on a field gives it another name in WGSL. Type
/// arguments are appended to the name: `Pair<u32>` is `Pair_u32`.
#[proc_macro_derive(GStruct, attributes(gexec))]
pub fn derive_element(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    element::derive(&input).unwrap_or_else(syn::Error::into_compile_error).into()
}
