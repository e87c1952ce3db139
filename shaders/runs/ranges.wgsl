// The indices of key `i` in `sorted`.
let start = sorted_search(i, 0u, sorted_len());
output[i] = KeyRange(start, sorted_search(i + 1u, start, sorted_len()));
