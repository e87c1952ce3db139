// One word of the record that a sorted index names.
output[i] = input[indices[i / RECORD_WORDS] * RECORD_WORDS + i % RECORD_WORDS];
