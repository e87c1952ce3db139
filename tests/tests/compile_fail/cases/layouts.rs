use gexec::prelude::*;

type Words = GExecution<(), GBuffer<u32>>;
type Floats = GExecution<(), GBuffer<f32>>;

fn misuse(words: Words, floats: Floats, region: &mut GBufferRegion, data: GBuffer<f32>) {
    // error: E0308
    // error: GBuffer<u32>
    // error: GBuffer<f32>
    let _ = words.add_program(&floats, |_| (), |&layout| layout);
    // error: E0308
    // error: GBuffer<u32>
    // error: GBuffer<f32>
    let _ = words.compile(region, &(), data);
    // error: E0308
    // error: GBuffer<u32>
    // error: GBuffer<f32>
    let _: Floats = words;
}

fn main() {}
