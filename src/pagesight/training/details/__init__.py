"""Training the models of facts, lists and long texts, beside what the default model points at on unseen shops."""
