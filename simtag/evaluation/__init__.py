"""Scores, comparisons, learning curves and explanations."""
