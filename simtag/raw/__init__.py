"""What raw text teaches: counts, vectors, and the public Thesaurus."""
