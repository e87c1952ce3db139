// Writes one pair of a join, for `expand/origins.wgsl`. Either output may have overflowed.
//
// Unless `LOOKS_UP`, `right` gets a place in the table, which `look_up.wgsl` then replaces.

fn emit(at: u32, item: u32, rank: u32) {
    if at < left_capacity() {
        left[at] = item;
    }
    if at < right_capacity() {
        let place = matches[item].x + rank;
        @if(LOOKS_UP) right[at] = rows[place];
        @else right[at] = place;
    }
}
