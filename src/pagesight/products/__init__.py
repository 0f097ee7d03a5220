"""What is particular to products: offers, stock, identifiers and variants. Nothing here knows a model."""
