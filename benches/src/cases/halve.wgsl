// The mean of four texels. It is right only for even sides.
@group(0) @binding(0) var finer: texture_2d<f32>;
@group(0) @binding(1) var coarser: texture_storage_2d<r32float, write>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(coarser)) {
        return;
    }
    let at = 2u * id.xy;
    let upper = textureLoad(finer, at, 0) + textureLoad(finer, at + vec2(1u, 0u), 0);
    let lower = textureLoad(finer, at + vec2(0u, 1u), 0) + textureLoad(finer, at + 1u, 0);
    textureStore(coarser, id.xy, 0.25 * (upper + lower));
}
