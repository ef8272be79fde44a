"""Benchmarks of simtag beside other taggers. Run each as `python -m eval.NAME CORPORA`."""
