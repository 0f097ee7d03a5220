"""Watching prices: what each run saw, what changed since the one before, alerts, and the report."""
