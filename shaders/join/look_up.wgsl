// `input` has the index on the right side of each place in the table.
output[i] = input[output[i]];
