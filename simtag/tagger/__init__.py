"""The public Tagger: training, tagging files and saving."""
