"""What on a page could be a value, and where it comes from. Choosing among candidates is left to a model."""
