output[i] = items[start + i];
