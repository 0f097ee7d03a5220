"""Labels from what users already have: a table of values, the pages' own markup, or SWDE."""
