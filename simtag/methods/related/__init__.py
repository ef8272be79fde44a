"""Learning from the annotation of a related language."""
