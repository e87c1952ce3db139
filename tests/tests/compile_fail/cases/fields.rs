use gexec::prelude::*;

#[derive(Clone, GLayout)]
struct Settings {
    steps: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, GStruct)]
struct Pixel {
    red: u16,
}

fn main() {}
