"""Correcting one shop: what a user's right value looks like on its page, and finding its like on the shop's others."""
