// Takes a counter back to its buffer's capacity.
words[settings.word] = min(words[settings.word], settings.capacity);
