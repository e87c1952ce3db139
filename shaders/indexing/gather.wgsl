let index = indices[i];
var item = output_item();
if index < items_len() {
    item = items[index];
}
output[i] = item;
