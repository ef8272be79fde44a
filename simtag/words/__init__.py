"""What is known of a word type: its spelling, its use in raw text, and its tags."""
