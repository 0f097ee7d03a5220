"""What lets a few pages teach a field: the meanings of words, and how a candidate resembles the labelled ones."""
