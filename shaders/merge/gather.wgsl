// `sources` has indices into the first `a_keys` items of `a`, followed by those of `b`.
let source = sources[i];
var item: output_item;
if source < a_keys {
    item = a[source];
} else {
    item = b[source - a_keys];
}
output[i] = item;
