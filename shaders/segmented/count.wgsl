// There is one more offset than there are segments.
segments[0] = max(offsets, 1u) - 1u;
