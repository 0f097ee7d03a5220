"""The questions that are put to a page: a module for each kind, with the model's votes and a layout's answers."""
