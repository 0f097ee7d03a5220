"""A user's right value on one page, and its like on the shop's other pages."""
