"""What raw text tells training: the thesaurus, further vectors, and each word's neighbours."""
