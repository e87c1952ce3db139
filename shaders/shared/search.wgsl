// Binary search in `sorted`. It ends, and stays in its range, even if that is not sorted.

// The first index from `first` up to `end` whose item is at least `least`, or else `end`.
fn sorted_search(least: u32, first: u32, end: u32) -> u32 {
    var low = first;
    var high = end;
    while low < high {
        let middle = low + (high - low) / 2u;
        if sorted[middle] < least {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return low;
}
