var item: output_item;
if i < first_len() {
    item = first[i];
} else {
    item = second[i - first_len()];
}
output[i] = item;
