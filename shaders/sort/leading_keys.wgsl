// One word of the key that a record starts with.
output[i] = input[i / KEY_WORDS * RECORD_WORDS + i % KEY_WORDS];
