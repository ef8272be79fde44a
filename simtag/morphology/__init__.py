"""Lemmas, features and ePOS."""
