"""What could be a field's value on a page, and the features and words that a ranker judges it by.

`types` has a module for each type of value, and `product` one for each of a product's fields that needs more.
"""
