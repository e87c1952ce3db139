use gexec::prelude::*;

#[derive(Clone, Copy, GLayout)]
struct Double {
    input: GBuffer<f32>,
}

fn misuse(region: &mut GBufferRegion, words: GBuffer<u32>, scale: GUniform<f32>) {
    // error: E0308
    // error: GBuffer<u32>
    // error: GBuffer<f32>
    let _ = Double { input: words };
    // error: E0308
    // error: `u32`
    // error: `f32`
    let _ = region.write(words, &[1.5_f32]);
    // error: E0308
    // error: `u32`
    // error: `f32`
    let _ = region.set(scale, 1_u32);
}

fn main() {}
