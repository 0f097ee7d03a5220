"""A module for each type of value: where a page may have one, and what tells the right one from the others."""
