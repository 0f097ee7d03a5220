"""Models: what each offers, the default one, and their folders."""
