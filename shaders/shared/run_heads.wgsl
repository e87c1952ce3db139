// Writes out the marks of `key_marks.wgsl`.
heads[i] = marks_at(i);
