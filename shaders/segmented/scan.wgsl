// Writes the scan of each segment of `input` to `output`, on top of `loads.wgsl` and
// `scan/store.wgsl`.

fn scan_result(before: op_item, item: op_item, after: op_item) -> output_item {
    @if(IS_INCLUSIVE) return after.value;
    @else {
        var result = before.value;
        if item.heads != 0u {
            result = op_identity().value;
        }
        return result;
    }
}
