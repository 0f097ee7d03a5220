"""The record of one page."""
