"""Chromium, through Playwright and the DevTools protocol."""
