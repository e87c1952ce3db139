@group(0) @binding(0) var<storage, read> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> output: array<u32>;

// Binds what a working node would, and touches nothing.
@compute @workgroup_size(256)
fn main() {
    _ = arrayLength(&input);
    _ = arrayLength(&output);
}
