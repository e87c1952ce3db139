// A fill that shares its dispatch with other ops.
words[i] = settings.word;
