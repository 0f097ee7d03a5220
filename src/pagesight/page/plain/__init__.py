"""A tree straight from HTML, with no browser: no scripts, no layout, and only the plainest styles."""
