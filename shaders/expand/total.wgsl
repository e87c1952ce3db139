// `sorted` holds where the outputs of each item end.
var total = 0u;
if sorted_len() > 0u {
    total = sorted[sorted_len() - 1u];
}
output_set_len(total);
