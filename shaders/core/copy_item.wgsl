// A copy that shares its dispatch with other ops.
destination[i] = source[i];
