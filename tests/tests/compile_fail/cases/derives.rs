use gexec::prelude::*;

#[derive(Clone, GLayout)]
enum Either {
    Left,
}

#[derive(Clone, GLayout)]
struct Misspelt {
    #[gexec(name = "goal")]
    target: GBuffer<u32>,
}

#[derive(Clone, Copy, GStruct)]
struct Empty {}

fn main() {}
