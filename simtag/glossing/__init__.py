"""Cutting words into morphemes, and glossing them."""
