// Takes a counter back to a capacity if it is still the count that a check found past that.
if words[settings.word] == status[settings.excess_slot] {
    words[settings.word] = min(words[settings.word], settings.capacity);
}
