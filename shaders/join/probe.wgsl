// Looks for hash `i` in its bucket of `table`. If `FINDS_RANGES`, the output is the index of the first
// match and the number of matches. Otherwise it is 1 if there is a match, and 0 if not.
let hash = hashes[i];
var bucket = vec2(0u);
if table_len() > 0u {
    bucket = directory[bucket_of(hash)];
}
var first = bucket.x;
var high = bucket.y;
// The search ends on a hash that it has loaded, or past the bucket, so it needs no further load.
var is_found = false;
while first < high {
    let middle = first + (high - first) / 2u;
    let other = table[middle];
    let is_less = ordinal_is_less(other, hash);
    is_found |= !is_less & !ordinal_is_less(hash, other);
    first = select(first, middle + 1u, is_less);
    high = select(middle, high, is_less);
}
@if(FINDS_RANGES) {
    var end = first + u32(is_found);
    high = select(end, bucket.y, is_found);
    while end < high {
        let middle = end + (high - end) / 2u;
        let is_greater = ordinal_is_less(hash, table[middle]);
        end = select(middle + 1u, end, is_greater);
        high = select(high, middle, is_greater);
    }
    output[i] = vec2(first, end - first);
}
@else output[i] = u32(is_found);
