// Sets the length of `output` for a kernel that has no binding to spare for it.
output_set_len(count[0]);
