"""Formats of lines and tabs, which are read as arrays by compiled loops."""
