// Writes the scan of `input` to `output`, on top of `store.wgsl`.

fn scan_result(before: op_item, item: op_item, after: op_item) -> output_item {
    @if(IS_INCLUSIVE) return after;
    @else return before;
}
