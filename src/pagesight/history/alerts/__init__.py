"""Alerts: `rules` says what is news, `outbox` keeps it until an address has taken it, and `wording` keeps it text."""
