"""Errors, limits, progress, opening and replacing files, and the archive of a saved file."""
