"""Distributional similarity on arrays: word ids, pair counts, logDice, neighbours and vectors."""
