"""From a source to its result: the one path that every front end takes."""
