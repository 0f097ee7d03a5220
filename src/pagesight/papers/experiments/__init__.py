"""The papers' tables, rerun on any data set."""
