"""A shop's catalogue from its home page: which links to follow, in what order, and which pages show one product."""
