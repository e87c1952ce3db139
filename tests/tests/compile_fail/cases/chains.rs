use gexec::prelude::*;

fn misuse(words: GExecution<(), GBuffer<u32>>, floats: GExecution<(), GBuffer<f32>>) {
    // error: E0271
    // error: GBuffer<u32>
    // error: GBuffer<f32>
    let _ = words.then(floats);
}

fn main() {}
