output[i] = i;
