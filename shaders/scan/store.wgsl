// Writes four items to `output`, or those of them that are within the domain.
fn output_store_within(quad: u32, four: array<output_item, 4>) {
    if 4u * quad + 4u <= item_count() {
        output_store4(quad, four);
    } else {
        @unroll for (var k = 0u; k < 3u; k++) {
            if 4u * quad + k < item_count() {
                output[4u * quad + k] = four[k];
            }
        }
    }
}
