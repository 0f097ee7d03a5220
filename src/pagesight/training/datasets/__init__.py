"""Labelled pages: reading the labels, and rendering each page once."""
