use gexec::prelude::*;

#[derive(Clone, GLayout)]
struct Settings {
    // error: `u32` is not a layout
    // error: a layout is a handle such as
    steps: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, GStruct)]
#[bytemuck(crate = "gexec::bytemuck")]
struct Pixel {
    // error: `u16` cannot be an element of a GPU buffer or uniform
    red: u16,
}

#[gexec::element]
struct Switch {
    // error: `u8` cannot be an element of a GPU buffer or uniform
    // error: or a struct with `#[gexec::element]`
    level: u8,
}

fn main() {}
