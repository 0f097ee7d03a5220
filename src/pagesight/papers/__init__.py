"""WIERT and MoEEF with their baselines: the networks, their training, and the papers' experiments."""
