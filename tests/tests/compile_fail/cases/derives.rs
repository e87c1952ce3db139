use gexec::prelude::*;

#[derive(Clone, GLayout)]
// error: `GLayout` can be derived only for a struct
enum Either {
    Left,
}

#[derive(Clone, GLayout)]
struct Misspelt {
    // error: expected `rename = "…"`
    #[gexec(name = "goal")]
    target: GBuffer<u32>,
}

#[derive(Clone, Copy, GStruct)]
// error: a WGSL struct needs at least one field
struct Empty {}

fn main() {}
