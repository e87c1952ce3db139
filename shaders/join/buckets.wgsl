// The buckets of `table`, which holds ascending hashes. There are as many buckets as hashes, and
// each has an equal part of all possible hashes.

// The high word of the product of the hash and the number of buckets.
fn bucket_of(hash: ordinal) -> u32 {
    @if(KEY_WORDS == 1u) let word = hash;
    @else let word = hash.y;
    let a = vec2(word & 0xffffu, word >> 16u);
    let b = vec2(table_len() & 0xffffu, table_len() >> 16u);
    let first = a.y * b.x + ((a.x * b.x) >> 16u);
    let second = a.x * b.y + (first & 0xffffu);
    return a.y * b.y + (first >> 16u) + (second >> 16u);
}

// The first index from `first` up to `end` that lies in `bucket` or a later one, or else `end`.
fn bucket_start(bucket: u32, first: u32, end: u32) -> u32 {
    var low = first;
    var high = end;
    while low < high {
        let middle = low + (high - low) / 2u;
        let is_earlier = bucket_of(table[middle]) < bucket;
        low = select(low, middle + 1u, is_earlier);
        high = select(middle, high, is_earlier);
    }
    return low;
}
