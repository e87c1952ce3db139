// Takes a counter back to its buffer's capacity if that buffer has overflowed.
if status[settings.slot] != 0u {
    words[settings.word] = min(words[settings.word], settings.capacity);
}
