// One key of each of as many equal parts as `output` has items. Its place in the part varies, so
// that keys which come back at a fixed period are not all missed.
let part = input_len() / item_count();
output[i] = input[i * part + ((i * 0x9e3779b9u) >> 8u) % part];
