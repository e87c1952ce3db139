// Writes a count into one word of a buffer.
words[settings.word] = resolve(source[count.word], count);
