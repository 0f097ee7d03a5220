"""Models: what each offers, the default one, and their folders."""

BOOSTED = "boosted"  # the default architecture
