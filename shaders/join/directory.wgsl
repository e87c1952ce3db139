// The indices at which bucket `i` starts and ends in `table`.
let start = bucket_start(i, 0u, table_len());
// Most buckets are short, so a bound on the size is found by doubling.
var bound = 1u;
while bound <= table_len() - start && bucket_of(table[start + bound - 1u]) == i {
    bound *= 2u;
}
directory[i] = vec2(start, bucket_start(i + 1u, start + bound / 2u, min(start + bound - 1u, table_len())));
