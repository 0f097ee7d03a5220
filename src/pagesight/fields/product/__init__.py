"""A module for each of a product's fields that needs more than its type gives. It has the field's name."""
