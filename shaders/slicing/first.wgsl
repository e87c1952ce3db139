output[i] = items[i];
